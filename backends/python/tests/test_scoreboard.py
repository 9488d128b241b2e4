"""The scoreboard's own logic, on a made-up library."""

import sys
from dataclasses import replace

import pytest
from scoreboard import known, page
from scoreboard.column import Column
from scoreboard.library import Finding, Library

from dtcheck.oracle.selection import matches

WRONG = Finding("Halves are lost", ["cast/f32"], "got, exact = 1 // 2, 0.5\n", ["rounding=*"])
RIGHT = Finding("Sums are lost", ["sum"], "got, exact = 1 + 1, 2\n")
CAST = {"id": "cast/f32/bf16/values", "status": "failed", "cause": "rounding=down"}
SUM = {"id": "sum/f32/values", "status": "failed", "cause": "tail"}
RESULTS = {
    "backend": {"version": "1.0", "device": "cpu"},
    "machine": {"cpu": "a chip", "arch": "x86_64"},
}
FINE = [
    {"id": "cast/f32/f16/values", "status": "passed"},
    {"id": "cast/f32/u4/values", "status": "skipped"},
]


def column(*cases):
    results = {**RESULTS, "cases": cases}
    return Column(Library("toy", "import os\n", [WRONG, RIGHT]), sys.executable, lambda: results)


@pytest.mark.parametrize(
    ("cases", "problem"),
    [
        ([CAST, SUM], 'a false alarm? The reproducer of "Sums are lost" gives `2` for `2`'),
        (FINE, 'the suite missed "Halves are lost"'),
        ([CAST, {**CAST, "cause": "tail"}], "no finding covers cast/f32/bf16/values (tail)"),
    ],
)
def test_a_disagreement_is_a_problem(cases, problem):
    (found,) = column(*cases).problems()
    assert problem in found


@pytest.mark.parametrize(
    ("code", "ends", "wrong"),
    [
        ("os.abort()\n", "SIGABRT", True),
        ("os.abort()\n", "", False),
        ("1 / 0\n", "ZeroDivisionError", True),
        ("misspelt\n", "ZeroDivisionError", False),
        ("got, exact = 0.0, -0.0\n", "", True),
        ("got, exact = float('nan'), float('nan')\n", "", False),
    ],
)
def test_only_the_expected_ending_confirms_a_finding(code, ends, wrong):
    finding = Finding("", [], code, ends=ends)
    assert Library("toy", "import os\n", [finding]).reproduce(sys.executable)[finding][0] == wrong


def test_a_finding_with_an_option_runs_apart_and_is_not_listed():
    def run(*arguments):
        shown = arguments == ("--option", "mode=odd", "cast/f32")
        return {**RESULTS, "cases": [CAST] if shown else FINE}

    found = Column(Library("toy", "", [replace(WRONG, option="mode=odd")]), sys.executable, run)
    assert list(found.problems()) == []
    assert "`--option mode=odd`" in page.render([found])
    assert "| `cast` | 1/0/1 |" in page.render([found])
    assert "select" not in known.render(found)


def test_the_page_and_the_list():
    agreed = column(CAST, *FINE)
    assert list(agreed.problems()) == []
    text = page.render([agreed])
    assert "| `cast` | 1/1/1 |" in text
    assert "- toy 1.0 gives `0` for `0.5`; the case `cast/f32/bf16/values`." in text
    assert "Sums are lost" not in text
    assert known.render(agreed).endswith(
        '- select: ["cast/f32/bf16/values"]\n'
        '    cause: "rounding=down"\n    reason: "Halves are lost"\n'
    )


def test_a_cover_is_short_and_exact():
    ids = [f"{op}/{d}/{d}/values" for op in ("add", "pow") for d in ("i4", "i8", "f32")]
    wanted = [case for case in ids if "i4" in case or case.startswith("pow")]
    selectors = known.cover(wanted, sorted(set(ids) - set(wanted)))
    assert set().union(*matches(selectors, ids)) == set(wanted)
    assert len(selectors) == 2


def test_each_version_of_a_library_has_the_same_findings():
    assert Library.load("numpy").findings == Library.load("numpy").findings
