"""The reports read what `dtcheck run` and `dtcheck bench` write of backends that get worse."""

import csv
import json
from pathlib import Path

import pytest

CASE = "add/f32/f32/values"
BACKEND = """
import numpy as np
name = "mine"
def add(a, b):
    total = np.array(a + b)
    {}
    return total
"""
FEW_WRONG = "total[(a == 1) & (np.abs(b) < 1)] = 77"
MANY_WRONG = "total[np.abs(b) < 1] = 77"


@pytest.fixture
def backend(tmp_path):
    def write(name, line):
        path = tmp_path / f"{name}.py"
        path.write_text(BACKEND.format(line))
        return path

    return write


@pytest.fixture
def run(dtcheck, backend):
    def check(name, line, *arguments, status):
        path = backend(name, line)
        results = path.with_suffix(".json")
        dtcheck("run", "--backend", path, "--jobs", 1, "--json", results, *arguments, status=status)
        return results

    return check


def test_a_failure_that_spreads(command, run):
    old, new = run("old", FEW_WRONG, CASE, status=1), run("new", MANY_WRONG, CASE, status=1)
    few, many = (json.loads(path.read_text())["cases"][0]["wrong"] for path in (old, new))
    assert 0 < few < many
    out = command("compare", old, new, status=1).out
    assert f"{many:,} wrong" in out and "77.0; expected" in out
    command("compare", new, new)
    command("history", "add", "history.db", old)
    assert f"{many:,} wrong" in command("compare", "history.db", new, status=1).out


def test_more_declined_calls(command, run):
    case = "add/f32/f32/layout"
    old, new = (
        run(name, f"if total.size > {size}: raise NotImplementedError('too long')", case, status=0)
        for name, size in [("old", 1000), ("new", 50)]
    )
    few, many = (json.loads(path.read_text())["cases"][0]["skipped_calls"] for path in (old, new))
    assert f"{few} -> {many} calls declined" in command("compare", old, new, status=1).out
    command("report", new, "--markdown", "m", "--csv", "c")
    assert f"**Not checked:** {many} calls declined." in Path("m").read_text()
    (row,) = csv.DictReader(Path("c").read_text().splitlines())
    assert row["skipped_calls"] == str(many) and row["unchecked"]


def test_a_kernel_that_raises_at_a_size(command, dtcheck, backend, build):
    if not (build / "lib/dtcheck/bench.so").exists():
        pytest.skip("dtcheck was built without Google Benchmark")
    flags = "--elements", 4096, "--repetitions", 3, "--min-time", 0.001, "add/f32/f32"
    raises = "if total.size > 4000: raise RuntimeError('index overflow')"
    for name, line, status in ("old", "pass", 0), ("new", raises, 1):
        path = backend(name, line)
        dtcheck("bench", "--backend", path, "--json", f"{name}.json", *flags, status=status)
    assert "index overflow" in command("compare", "old.json", "new.json", status=1).out
