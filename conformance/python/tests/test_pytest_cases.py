"""`dtcheck.pytest_cases`, in a pytest of its own."""

import os
import re
import subprocess
import sys

import pytest

import dtcheck

TESTS = """
import dtcheck

def my_cast(x, dtype):
    if x.dtype == "int8":
        raise NotImplementedError("no i8 yet")
    return x.astype("float32").astype(dtype)

test_cast = dtcheck.pytest_cases(
    "cast/[iu]8/i32/values", "cast/[iu]32/i32/values", "cast/i16/i32",
    cast=my_cast, known="known.yaml", dense_operands=True, jobs=1,
)

class TestAdd:
    test_add = dtcheck.pytest_cases("add/u8/u8/values", backend="reference")
"""
KNOWN = """
format: dtcheck-known
version: 2
known:
  - {select: cast/u32/i32/values, cause: "CAUSE", reason: goes through f32}
  - {select: cast/u8/i32/values, cause: overflow, reason: was wrong once}
"""
OUTCOMES = {
    "cast/i8/i32/values": "SKIPPED",
    "cast/u8/i32/values": "XPASS",
    "cast/i16/i32/values": "PASSED",
    "cast/i16/i32/layout": "PASSED",
    "cast/i32/i32/values": "FAILED",
    "cast/u32/i32/values": "XFAIL",
    "add/u8/u8/values": "PASSED",
}


@pytest.fixture
def run_pytest(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_mine.py").write_text(TESTS)
    (tmp_path / "tests/known.yaml").write_text(KNOWN.replace("CAUSE", "above_2^24"))

    def run(*arguments):
        command = sys.executable, "-m", "pytest", "-v", "-rs", *arguments
        env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200"}
        env.pop("PYTEST_ADDOPTS", None)
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 1, done.stdout + done.stderr
        return done.stdout

    return run


def outcomes(output):
    lines = (line for line in output.splitlines() if line.endswith("%]") or "[gw" in line[:3])
    found = (
        (
            re.search(r"::test_\w+\[(.*?)\]", line),
            re.search("PASSED|FAILED|SKIPPED|XPASS|XFAIL", line),
        )
        for line in lines
    )
    return {case[1]: outcome[0] for case, outcome in found if case and outcome}


def test_each_case_is_a_test(run_pytest):
    output = run_pytest()
    assert outcomes(output) == OUTCOMES
    failure = output.partition("test_cast[cast/i32/i32/values] _")[2].partition("\n=")[0]
    assert failure.splitlines()[1] == "FAILED in 1 case: above_2^24"
    assert 'dtcheck.check("cast/i32/i32/values", cast=my_cast, dense_operands=True)' in failure
    assert "dtcheck/api" not in output
    assert re.search(r"SKIPPED \[1\] tests/test_mine.py:9: .*no i8 yet", output)
    assert "XFAIL (above_2^24: goes through f32" in output
    assert "UserWarning: dtcheck: unexpected pass: remove cast/u8/i32/values" in output
    assert "UserWarning: dtcheck: not all was checked: layouts" in output
    assert outcomes(run_pytest("--lf")) == {"cast/i32/i32/values": "FAILED"}


@pytest.mark.nightly
def test_under_xdist_and_a_selection(run_pytest):
    assert outcomes(run_pytest("-p", "xdist.plugin", "-n2")) == OUTCOMES
    assert outcomes(run_pytest("-k", "i32/i32")) == {"cast/i32/i32/values": "FAILED"}


@pytest.mark.parametrize(
    ("selector", "message"),
    [("cast/f32/bf61", "matches nothing"), ("add/u8/u8", "no selected case checks cast")],
)
def test_a_selection_that_checks_nothing_is_an_error(selector, message):
    with pytest.raises(dtcheck.Error, match=message):
        dtcheck.pytest_cases(selector, cast=lambda x, dtype: x)
