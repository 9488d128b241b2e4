"""Measured errors in comparisons, the history and the report."""

import csv
import re
from pathlib import Path

import pytest


def measured(*errors, status="passed", inputs="all", **fields):
    """`errors` are those of the inputs below 0, and above."""
    bins = [[-80, -1e-3, errors[0], 4], [1e-3, 80, errors[-1], 4]]
    accuracy = {"measured": 8, "correctly_rounded": 6, "inputs": inputs, "bins": bins}
    return {
        "status": status,
        "checked": 8,
        "max_ulp": max(errors),
        "max_ulp_input": [1.25],
        "accuracy": accuracy | {"bound_used": max(errors) / 4},
        **fields,
    }


@pytest.fixture
def compared(results_file, command):
    def run(old, new, status, **fields):
        files = (
            results_file({"exp/f32/values": old}),
            results_file({"exp/f32/values": new}, **fields),
        )
        return command("compare", *files, status=status).out

    return run


def test_an_error_that_grows_within_its_bound_is_a_regression(compared):
    assert "0.501 ulp at 1.25 -> 0.873 ulp at 1.25" in compared(measured(0.501), measured(0.873), 1)
    assert "smaller errors" in compared(measured(0.873), measured(0.501), 0)
    assert "errors" not in compared(measured(0.873), measured(0.8731), 0)


def test_a_larger_error_elsewhere_hides_no_growth(compared):
    out = compared(measured(3, 0.6), measured(3, 2), 1)
    assert "0.600 -> 2.000 ulp for inputs from 0.001 to 80" in out


def test_a_known_failure_may_not_grow_either(compared):
    known = {"status": "known", "cause": "special_values", "explanation": "x", "wrong": 1}
    assert "larger errors" in compared(measured(1, **known), measured(2, **known), 1)


def test_results_with_no_errors_or_fewer_inputs_are_no_baseline_for_them(compared):
    compared({"status": "passed", "checked": 8}, measured(2), 0)
    more = measured(2, inputs="some", checked=9)
    assert "added calls" in compared(measured(1, inputs="some"), more, 0, oracle="later")
    compared(measured(1, inputs="some"), more, 1)


def test_the_history_finds_the_night_that_an_error_grew(results_file, command):
    nights = [results_file({"exp/f32/sweep": measured(e)}, n) for n, e in enumerate([1, 1, 2, 3])]
    command("history", "add", "h.db", *nights[:3])
    assert "2.000 ulp at 1.25 -> 3.000" in command("compare", "h.db", nights[3], status=1).out
    command("report", nights[2], "--history", "h.db", "--markdown", "r.md")
    assert re.search(r"2026-01-03.*\n.*larger errors", Path("r.md").read_text())


def test_the_report_has_a_table_and_plots(results_file, command):
    failed = {"status": "failed", "cause": "wrong_values", "explanation": "x"}
    mine = {"exp/f32/values": measured(0.6, inputs="some"), "exp/f32/sweep": measured(0.873)}
    other = {"exp/f32/values": measured(1, 9, inputs="some", **failed)}
    files = results_file(mine), results_file(other, backend="<other>")
    command("report", *files, "--html", "r.html", "--markdown", "r.md", "--csv", "r.csv")
    assert "| 0.873 |" in Path("r.md").read_text()
    assert "| **≥ 9.000** |" in Path("r.md").read_text()
    page = Path("r.html").read_text()
    assert "<other>" not in page
    bounds, errors, beyond = (
        [[float(y) for y in re.findall(r" ([\d.]+)H", path)] for path in paths]
        for paths in (
            re.findall(rf'class="{name}" d="(.*?)"', page) for name in ("bound", "error", "beyond")
        )
    )
    # Heights count down from the top.
    assert min(errors[0]) > bounds[0][0]
    assert errors[1][0] > bounds[1][0] > errors[1][1] == beyond[0][0]
    assert [len(path) for path in beyond] == [1]
    rows = list(csv.DictReader(Path("r.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["max_ulp"], row["max_ulp_input"]) for row in rows][1] == ("0.873", "1.25")
