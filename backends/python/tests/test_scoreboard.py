"""The scoreboard's own logic, on a made-up library."""

import json
import sys
from dataclasses import replace

import pytest
from scoreboard import known, page
from scoreboard.column import Column
from scoreboard.library import Finding, Library
from scoreboard.runs import Runs


def failed(case_id, *classes):
    cause = ",".join(each["cause"] for each in classes)
    return {"id": case_id, "status": "failed", "cause": cause, "classes": classes}


WRONG = Finding("Halves are lost", ["cast/f32"], "got, exact = 1 // 2, 0.5\n", ["rounding=*"])
RIGHT = Finding("Sums are lost", ["sum"], "got, exact = 1 + 1, 2\n")
SIGNS = Finding("Signs are lost", ["cast"], "got, exact = 0.0, -0.0\n", ["sign_*"])
DOWN = {"cause": "rounding=down", "wrong": 12, "worst_ulps": 1, "explanation": "It rounds down."}
TAIL = {"cause": "tail", "wrong": 3}
CAST = failed("cast/f32/bf16/values", DOWN)
SUM = failed("sum/f32/values", TAIL)
RESULTS = {
    "backend": {"version": "1.0", "device": "cpu"},
    "machine": {"cpu": "a chip", "arch": "x86_64"},
}
FINE = [
    {"id": "cast/f32/f16/values", "status": "passed"},
    {"id": "cast/f32/u4/values", "status": "skipped"},
]


def column(*cases, findings=(WRONG, RIGHT)):
    results = {**RESULTS, "cases": cases}
    return Column(Library("toy", "import os\n", [*findings]), sys.executable, lambda: results)


@pytest.mark.parametrize(
    ("cases", "problem"),
    [
        ([CAST, SUM], 'a false alarm? The reproducer of "Sums are lost" gives `2` for `2`'),
        (
            [CAST, {"id": "abs/f32/values", "status": "declared", "departures": {"a": "b"}}],
            "no finding covers abs/f32/values (a=b)",
        ),
        (FINE, 'the suite missed "Halves are lost"'),
        ([failed(CAST["id"], DOWN, TAIL)], "no finding covers cast/f32/bf16/values (tail)"),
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


def test_a_run_may_miss_a_finding_that_varies():
    assert list(column(*FINE, findings=[replace(WRONG, varies=True)]).problems()) == []


def test_the_page():
    agreed = column(CAST, *FINE)
    assert list(agreed.problems()) == []
    text = page.render([agreed])
    assert "| `cast` | 1/1/1 |" in text
    assert "- toy 1.0 gives `0` for `0.5`; the case `cast/f32/bf16/values`." in text
    assert "Sums are lost" not in text


def test_an_operation_that_a_library_did_not_run_is_blank():
    text = page.render([column(CAST), column({"id": "quantize/f32/u4/values", "status": "passed"})])
    assert "| `cast` | 0/1/0 |  |\n| `quantize` |  | 1/0/0 |" in text


def measured(case_id, max_ulp, inputs, bound_used=0.5, not_finite=0):
    accuracy = {"inputs": inputs, "bound_used": bound_used, "not_finite": not_finite}
    return {"id": case_id, "status": "passed", "max_ulp": max_ulp, "accuracy": accuracy}


@pytest.mark.parametrize(
    ("cases", "row"),
    [
        ([measured("exp/f16/values", 0.4996, "all")], "`exp` | 0.500"),
        ([measured("exp/f32/values", 0.4996, "some")], "`exp` | ≥0.499"),
        ([measured("atan2/f32/f32/values", 12389.0, "some", 9)], "`atan2` | **≥1.23e4**"),
        ([measured("exp/f16/values", 0.5, "all", not_finite=2)], "`exp` | **0.500†**"),
        (
            [measured("exp/f32/values", 0.7, "some"), measured("exp/f32/sweep", 0.9, "all")],
            "`exp` | 0.900",
        ),
        (
            [measured("exp/f8e5m2/values", 0.5, "all"), measured("exp/f4e2m1/values", 0.2, "some")],
            "`exp` | ≥0.500",
        ),
    ],
)
def test_the_table_of_worst_errors(cases, row):
    others = [measured(x, 99, "some") for x in ("sum/f32/values", "atan2/f32/scalar/values")]
    text = page.render([column(*cases, *others, findings=[])])
    assert f"| function | toy 1.0 |\n|---|---|\n| {row} |\n\n## By operation" in text


def test_only_the_selected_cases_run_again(build, tmp_path, monkeypatch):
    monkeypatch.setenv("DTCHECK_PROGRAM", str(build / "bin/dtcheck"))
    (tmp_path / "bin").symlink_to(build / "bin")
    runs, ids = Runs(tmp_path, "numpy", sys.executable), ["abs/i8/values", "sign/i8/values"]
    results = runs(*ids)
    (kept,) = tmp_path.glob("scoreboard/*.json")
    kept.write_text(json.dumps({**results, "cases": [failed(x, TAIL) for x in ids]}))
    again = replace(runs, resume=True, again=["sign", "exp"])(*ids)
    assert [case["status"] for case in again["cases"]] == ["failed", "passed"]
    assert json.loads(kept.read_text()) == again


def test_each_class_goes_to_its_own_finding():
    zeros = {"cause": "wrong_values", "also": ["sign_of_zero"], "wrong": 2}
    case = failed(CAST["id"], zeros, DOWN, {"cause": "rounding=up", "wrong": 1})
    found = column(case, findings=[WRONG, SIGNS])
    assert list(found.problems()) == []
    assert found.groups == {WRONG: [case], SIGNS: [case]}
    assert known.render(found).endswith('reason: "Signs are lost; Halves are lost"\n')


@pytest.mark.parametrize(
    "fault",
    [
        {"cause": "crash:SIGSEGV", "unit": "calls"},
        {"cause": "not_repeatable", "varies": True},
        {"cause": "threads"},
    ],
)
def test_a_crash_or_a_flaky_result_needs_a_finding_that_names_it(fault):
    case = failed(CAST["id"], DOWN, fault)
    (problem,) = column(case, findings=[replace(WRONG, causes=())]).problems()
    assert f"no finding covers cast/f32/bf16/values ({fault['cause']})" in problem
    assert list(column(case, findings=[replace(WRONG, causes=["*"])]).problems()) == []


def test_the_list_pins_counts_and_names_only_what_failed():
    flaky = {"cause": "rounding=up", "wrong": 4, "nans": 3, "varies": True, "unit": "calls"}
    cases = [
        CAST,
        failed("cast/f32/f8e5m2/values", {**DOWN, "wrong": 13}, flaky),
        failed("cast/f32/bf16/layout", {**DOWN, "explanation": "In other words."}),
        {"id": "cast/f32/i8/values", "status": "declared", "departures": {"rounding": "down"}},
    ]
    assert known.render(column(*cases, *FINE)).endswith(
        "version: 2\nknown:\n"
        '  - select: ["cast/f32/bf16/values", "cast/f32/bf16/layout"]\n'
        '    cause: "rounding=down"\n'
        '    classes: [{cause: "rounding=down", wrong: 12, worst_ulps: 1}]\n'
        '    reason: "Halves are lost"\n'
        '  - select: ["cast/f32/f8e5m2/values"]\n'
        '    cause: "rounding=down,rounding=up"\n'
        '    classes: [{cause: "rounding=down", wrong: 13, worst_ulps: 1},\n'
        '      {cause: "rounding=up", wrong: 4, nans: 3, varies: true}]\n'
        '    reason: "Halves are lost"\n'
    )


def test_each_version_of_a_library_has_the_same_findings():
    assert Library.load("numpy").findings == Library.load("numpy").findings
