"""The cpu backend against the oracle, under each instruction set that this machine has."""

import platform

import pytest
from numpy._core._multiarray_umath import __cpu_features__

from dtcheck.oracle.block_formats import BLOCK_FORMATS
from dtcheck.oracle.rules import VALUES

ISAS = ["baseline", "avx2", "avx512", "neon"]
FOREIGN = "neon" if platform.machine().lower() in ("x86_64", "amd64") else "avx2"

# What the reference does wherever the specification leaves a choice or an open answer.
REFERENCE = {rule: values[0] for rule, values in VALUES.items()}

# The functions that use SLEEF or libmvec.
LIBRARY_CASES = [f"{op}/f32/values" for op in ("sin", "cos", "tan")]
LIBRARY_CASES += ["erf/f64/values", "gelu/f64/values", "erf/f16/values", "erf/bf16/values"]


def is_bounded(case):
    operation, *dtypes, _ = case["id"].split("/")
    is_complex = any(dtype in ("c64", "c128") for dtype in dtypes)
    if is_complex:
        return operation in ("multiply", "divide", "abs", "promote")
    if operation == "block_quantize":
        return BLOCK_FORMATS[dtypes[1]].searches
    return operation in ("var", "rms_norm", "layer_norm", "block_matmul")


def is_correctly_rounded(case):
    return case["accuracy"]["correctly_rounded"] == case["accuracy"]["measured"] > 0


def departures(case, isa):
    seen = [*case.get("choices", {}).items(), *case.get("open", {}).items()]
    if case["id"].startswith("block_matmul/"):
        quantizes = isa.startswith("avx") and "/nf4/" not in case["id"]
        has_vnni = isa == "avx512" and __cpu_features__["AVX512VNNI"]
        scheme = "q8_k" if "_k/" in case["id"] and not has_vnni else "q8_0"
        seen.remove(("block_activations", scheme if quantizes else "exact"))
    return [
        (case["id"], rule, value)
        for rule, value in seen
        if value not in ("reference", REFERENCE.get(rule))
        and not (value == "different" and is_bounded(case))
    ]


# The layouts take most of the time. A sample of these runs with each set, and all at night.
LAYOUTS = {
    "baseline": ("*/[fc]*[26]/layout", "*/[iu]*4/layout"),
    "avx2": ("*/*f16/layout", "*/f32/layout", "*/*8/layout", "*/f8e4m3fn/layout"),
    "avx512": ("*/*f16/layout", "*/f[36][24]/layout", "*/i*/layout", "*/f8e*n/layout"),
    "neon": ("*/layout",),
}
# The best set runs every `values` case. The others run these, and a sample of the rest.
ALWAYS = r"(\w+/b?f16|block_(de)?quantize/.*)/values"


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.nightly)])
def test_every_case_gives_the_references_result(dtcheck, results, sample, isa, whole):
    env = {"DTCHECK_CPU_ISA": isa}
    trial = dtcheck("run", "--backend", "cpu", "cast/f32/f16/values", status=None, env=env)
    if "this machine lacks" in trial.stderr:
        pytest.skip(f"this machine lacks {isa}")

    is_best = isa == results("--backend", "cpu", "cast/bool/u8/values")["backend"]["device"]
    share, always = (0.15, ".*/values") if is_best else (0.05, ALWAYS)
    selectors = () if whole else sample(("*/values", *LAYOUTS[isa]), share, always, seed=isa)
    found = results("--backend", "cpu", *selectors, env=env)

    assert found["backend"]["device"] == isa
    cases = found["cases"]
    assert [case["id"] for case in cases] == dtcheck("list", *selectors).stdout.split()
    assert [c["id"] for c in cases if c["status"] != "passed" or c.get("skipped_calls")] == []
    assert [entry for case in cases for entry in departures(case, isa)] == []
    assert found["promotion"]["nearest"] == "reference"
    assert found["promotion"]["differing"] == 0
    unary = [c for c in cases if c["id"].count("/") == 2]
    narrow = [c for c in unary if c.get("accuracy", {}).get("inputs") == "all"]
    assert len([c for c in narrow if c["id"].endswith("f16/values")]) >= 2 * 26
    assert [c["id"] for c in narrow if not is_correctly_rounded(c)] == []


@pytest.mark.parametrize("isa", ISAS[1:])
@pytest.mark.parametrize("library", ["sleef", "LibMVec", "none"])
def test_functions_conform_with_either_library_or_none(dtcheck, isa, library):
    ids = LIBRARY_CASES
    env = {"DTCHECK_CPU_ISA": isa, "DTCHECK_CPU_MATH": library}
    done = dtcheck("run", "--backend", "cpu", "--summary", *ids, status=None, env=env)
    if "this machine lacks" in done.stderr:
        pytest.skip(done.stderr)
    assert (done.returncode, f"{len(ids)} passed, 0 failed" in done.stdout) == (0, True)


def test_an_unknown_library_is_one_clear_line(dtcheck):
    done = dtcheck("run", "--backend", "cpu", "exp/f32", status=2, env={"DTCHECK_CPU_MATH": "mkl"})
    assert 'unknown library "mkl"; use sleef, libmvec or none' in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_the_instruction_set_may_be_in_any_case(results):
    found = results("--backend", "cpu", "cast/f32/f16/values", env={"DTCHECK_CPU_ISA": "BaseLine"})
    assert found["backend"]["device"] == "baseline"


@pytest.mark.parametrize(
    ("isa", "words"), [("sse9", 'unknown instruction set "sse9"'), (FOREIGN, f"lacks {FOREIGN}")]
)
def test_an_instruction_set_that_cannot_run_is_one_clear_line(dtcheck, isa, words):
    done = dtcheck("run", "--backend", "cpu", "cast/f32", status=2, env={"DTCHECK_CPU_ISA": isa})
    assert words in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_an_option_is_refused(dtcheck):
    done = dtcheck("run", "--backend", "cpu", "--option", "fast=1", "cast/f32", status=2)
    assert 'no option "fast=1"' in done.stderr
