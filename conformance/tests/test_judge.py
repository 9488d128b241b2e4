"""The judging library: what it depends on, and its agreement with the oracle."""

import re
import subprocess
import sys

import pytest

# Each takes about a second, so the sample has only these.
SCALED_SAMPLE = ("f8e5m2/f8e4m3fn/f32", "u8/i8/bf16", "bf16/f4e2m1/f16")


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.nightly)])
def test_the_judge_and_the_oracle_give_the_same_bounds(dtcheck, build, pack, sample, whole):
    every, scaled = sample(["*/values"], 1 if whole else 0.3), ["*"] if whole else SCALED_SAMPLE
    cases = [id for id in every if not id.startswith(("promote/", "scaled_matmul/"))]
    cases += dtcheck("list", *(f"scaled_matmul/{stem}/values" for stem in scaled)).stdout.split()
    done = subprocess.run(
        [build / "tests/bounds_agreement", pack, *cases], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[:3000] + done.stderr
    assert int(done.stdout) > 100_000


@pytest.mark.skipif(sys.platform != "linux", reason="the names are those of glibc")
def test_the_judge_has_no_process_backend_or_exit(build):
    def symbols(which):
        command = ["nm", "--format=just-symbols", which, build / "conformance/judge/libdt_judge.a"]
        return set(subprocess.check_output(command, text=True).split())

    needed = symbols("--undefined-only") - symbols("--defined-only")
    assert "dt_compute" in needed
    allowed = (
        r"dt_\w+|_GLOBAL_OFFSET_TABLE_|__stack_chk_fail|(__)?(mem(cpy|cmp|set|move)|v?snprintf)(_chk)?"
        r"|bcmp|(m|c|re)alloc|free"
        r"|exp2?|floor|fmin|fmax|fmod|frexp|hypot|ldexp|i?logb|log(1p)?|pow|sqrt"
    )
    assert [name for name in needed if not re.fullmatch(allowed, name)] == []
