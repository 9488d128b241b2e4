"""The usual implementation passes each case, and an answer that computes too little fails it."""

import subprocess

import pytest


@pytest.fixture(scope="module")
def ids(dtcheck, pack, later_operations):
    listed = dtcheck("list", "--oracle", pack, *later_operations).stdout.split()
    values = [each for each in listed if each.endswith("/values")]
    assert {each.split("/")[0] for each in values} == set(later_operations)
    return values


@pytest.mark.parametrize("share", [0.25, pytest.param(1, marks=pytest.mark.nightly)])
def test_the_usual_formulas_pass_every_case(run, sample, ids, share):
    ids = sample(ids, share)
    cases = run("numpy", *ids, status=0)["cases"]
    assert {case["id"]: case["status"] for case in cases} == dict.fromkeys(ids, "passed")
    assert not [case["id"] for case in cases if case.get("skipped_calls")]


def test_zeros_a_constant_the_input_and_half_the_precision_fail_every_case(build, pack, ids):
    done = subprocess.run(
        [build / "tests/trivial_answers", pack],
        input="\n".join(ids),
        capture_output=True,
        text=True,
        check=True,
    )
    *lines, count = done.stdout.splitlines()
    assert int(count) == len(ids)
    assert [line for line in lines if not line.startswith("=")] == []
    # An answer that is right is found to be so, and the check that finds it excuses no wide float.
    assert {"= relu/u8/values input", "= signbit/f32/values half"} <= set(lines)
    excused = [line.split()[1].split("/") for line in lines]
    wide = {name for name, dtype, *_ in excused if dtype in ("f16", "bf16", "f32", "f64")}
    assert wide == {"signbit", "isfinite"}
