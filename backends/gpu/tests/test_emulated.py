"""The GPU kernels, run on the host."""

import ctypes
import re

import pytest

from dtcheck.backends import abi

FAMILIES = "cuda", "mps"
REFERENCE_ANSWERS = {"reference", "saturate", "zero", "ordered", "fill"}
OF_THE_FIRST_RELEASE = {op.name for op in abi.OPS.values() if op.id <= abi.OPS["unpack"].id}
ANSWERS_FREELY = re.compile(r"pow/|matmul/|quantize.*/f4e2m1/|(multiply|divide|abs)/c(64|128)/")
# The kernels must cover these. A later row of the table may be skipped until it has its own.
REQUIRED = {op.name for op in abi.OPS.values() if op.id <= abi.OPS["cast_stochastic"].id}

COMMON = ["*cast/f32", "cast/*/f32/values", "*/f32/f32", "*/bf16/bf16/values", "*quantize*/values"]
COMMON += ["sum/*/values", "max/*f*/values", "choose_qparams", "*pack"]
# Each function in f32, and each block format, is a piece of code of its own.
ALWAYS = ["*/f32/values", "block_quantize/f32/*/values", "block_dequantize/*/values"]
ALWAYS += [f"{op}/f32/f32/values" for op in ("pow", "atan2", "hypot", "logaddexp")]
ALWAYS += ["fma/*/values"]
# These take seconds each, so a run that is not whole has only a few.
SLOW = re.compile(r"(scaled|block)_matmul/|matmul/.*/layout")
PRODUCTS = ["scaled_matmul/f8e5m2/f8e4m3fn/bf16/layout", "scaled_matmul/bf16/i2/f16/values"]
PRODUCTS += ["block_matmul/q5_1/f16/values"]


@pytest.fixture(params=FAMILIES)
def family(request, build):
    if not (build / f"lib/dtcheck/backends/{request.param}-emulated.so").exists():
        pytest.skip(f"{request.param}-emulated is not built")
    return request.param


@pytest.fixture
def some_cases(dtcheck, sample, family):
    drawn = sample([], 0.01, seed=family) + sample(COMMON, 0.15, seed=family)
    always = [each for each in dtcheck("list", *ALWAYS).stdout.split() if "cast/" not in each]
    return [each for each in drawn + always if not SLOW.match(each)] + PRODUCTS


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.nightly)])
def test_it_conforms_and_skips_only_what_its_device_lacks(results, some_cases, family, whole):
    profile = ("--profile", "cuda") if family == "cuda" else ()
    found = results("--backend", f"{family}-emulated", *profile, *(() if whole else some_cases))
    assert found["backend"]["evidence"] == "emulated"
    assert found["summary"]["passed"] > 400
    for case in found["cases"]:
        op = case["id"].split("/")[0]
        if case["status"] == "skipped":
            lacks_width = re.search("has no (.64|c128),", case["reason"])
            in_library = op == "matmul" and "MetalPerformanceShaders" in case["reason"]
            is_later = op not in {*REQUIRED, "promote"} and "no kernel" in case["reason"]
            assert is_later or (family == "mps" and (lacks_width or in_library)), case
        elif case["status"] != "passed":
            assert (op, case["status"]) == ("scaled_matmul", "declared"), case
        elif (
            family == "cuda" and op in OF_THE_FIRST_RELEASE and not ANSWERS_FREELY.match(case["id"])
        ):
            assert set(case.get("open", {}).values()) <= REFERENCE_ANSWERS, case


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.nightly)])
def test_products_reach_the_library_in_a_form_that_it_takes(results, build, family, whole):
    pairs = [f"{dtype}/{dtype}" for dtype in ("f32", "f16", "bf16", "f8e4m3fn", "c64", "i8")]
    ids = [f"matmul/{pair}/values" for pair in (*pairs, "f16/f32", "f32/bf16")]
    ids += ["matmul/f32/f32/layout", "matmul/f8e4m3fn/f8e4m3fn/layout"]
    ids += ["matmul/f64/f64/values"] * (family == "cuda")
    plugin = "cuda-emulated" if family == "cuda" else build / "tests/mps_with_products.so"
    found = results("--backend", plugin, "--profile", family, *(["matmul"] if whole else ids))
    status = {case["id"]: case["status"] for case in found["cases"]}
    flushes = [family == "mps" and re.search("f32|bf16", each) for each in ids]
    assert [status[each] for each in ids] == ["declared" if each else "passed" for each in flushes]


def test_an_emulated_backend_is_never_timed(dtcheck, build, family):
    if not (build / "lib/dtcheck/bench.so").exists():
        pytest.skip("dtcheck bench is not built")
    refusal = dtcheck("bench", "--backend", f"{family}-emulated", "cast/f32/f16", status=2)
    assert "is emulated" in refusal.stderr


def test_an_option_is_refused(dtcheck, family):
    flags = "--backend", f"{family}-emulated", "--option", "device=1"
    assert "takes no options" in dtcheck("run", *flags, "cast/f32/f16", status=2).stderr


@pytest.mark.parametrize(("start", "count"), [(0, 64), (3, 10), (0, 0)])
def test_the_hooks_that_only_benchmarks_call(build, family, start, count):
    library = ctypes.CDLL(build / f"lib/dtcheck/backends/{family}-emulated.so")
    library.dt_backend_entry.restype = ctypes.POINTER(abi.Backend)
    table = library.dt_backend_entry(abi.ABI_VERSION).contents
    block, seconds = ctypes.c_void_p(), ctypes.c_double(-1)
    sent, received = bytes(range(128)), ctypes.create_string_buffer(128)
    assert table.open(None, None) == table.allocate(128, ctypes.byref(block), None) == abi.OK
    assert table.upload(block, sent, 128, None) == table.start_timer(None) == abi.OK
    assert table.copy(block.value + 64, block.value + start, count, None) == abi.OK
    assert table.stop_timer(ctypes.byref(seconds), None) == abi.OK
    assert table.download(received, block, 128, None) == abi.OK
    table.release(block)
    assert received.raw == sent[:64] + sent[start : start + count] + sent[64 + count :]
    assert seconds.value >= 0
