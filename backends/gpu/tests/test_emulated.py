"""The GPU kernels, run on the host."""

import ctypes
import re

import pytest

from dtcheck.backends import abi

LIBRARIES = {"cuda": "cuBLAS", "mps": "MetalPerformanceShaders"}
BOUNDED = re.compile(r"pow/|(multiply|divide|abs)/c(64|128)/")
REFERENCE_ANSWERS = {"reference", "saturate", "zero", "ordered", "fill"}
# The kernels must cover these. A later row of the table may be skipped until it has its own.
REQUIRED = {"promote", *(op.name for op in abi.OPS.values() if op.id <= abi.OPS["unpack"].id)}
# Quantization with codes of 2 or 16 bits or f4, with a narrow scale or result, or ranges for f8.
LATER_CODES = re.compile(
    r"(quantize(_blocked)?/\w+|dequantize(_blocked)?|choose_qparams/\w+)/([iu](2|16)|f4e2m1)/"
    r"|(quantize(_blocked)?/\w+|dequantize(_blocked)?)/\w+/b?f\d+/|choose_qparams/\w+/f8"
)

COMMON = ["*cast/f32", "cast/*/f32/values", "*/f32/f32", "*/bf16/bf16/values", "*quantize*/values"]
COMMON += ["sum/*/values", "max/*f*/values", "choose_qparams", "*pack"]


@pytest.fixture(params=LIBRARIES)
def family(request, build):
    if not (build / f"lib/dtcheck/backends/{request.param}-emulated.so").exists():
        pytest.skip(f"{request.param}-emulated is not built")
    return request.param


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.nightly)])
def test_it_conforms_with_no_profile(results, sample, family, whole):
    cases = () if whole else sample([], 0.01, seed=family) + sample(COMMON, 0.15, seed=family)
    found = results("--backend", f"{family}-emulated", *cases)
    assert found["verdict"].split(";")[0] in ("conforms", "conforms where checked")
    assert found["backend"]["evidence"] == "emulated"
    assert found["summary"]["passed"] > 200
    for case in found["cases"]:
        if case["status"] == "skipped":
            lacks_width = family == "mps" and re.search("has no (.64|c128),", case["reason"])
            in_library = case["id"].startswith("matmul/") and LIBRARIES[family] in case["reason"]
            may_lack = case["id"].split("/")[0] not in REQUIRED or LATER_CODES.match(case["id"])
            lacks_kernel = may_lack and "no kernel" in case["reason"]
            assert lacks_width or in_library or lacks_kernel, case
        elif family == "cuda" and not BOUNDED.match(case["id"]):
            assert set(case.get("open", {}).values()) <= REFERENCE_ANSWERS, case


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.nightly)])
def test_products_reach_the_library_in_a_form_that_it_takes(results, build, family, whole):
    stems = [f"matmul/{dtype}/{dtype}" for dtype in ("f32", "f16", "bf16", "f8e4m3fn", "c64", "i8")]
    ids = [f"{stem}/values" for stem in stems]
    ids += [f"{stem}/layout" for stem in stems if whole or stem.endswith(("/f32", "/f8e4m3fn"))]
    plugin, env = build / f"tests/{family}_with_products.so", {"LD_LIBRARY_PATH": build / "tests"}
    found = results("--backend", plugin, *(["matmul"] if whole else ids), env=env)
    status = {case["id"]: case["status"] for case in found["cases"]}
    assert found["verdict"].split(";")[0] in ("conforms", "conforms where checked")
    assert [status[case_id] for case_id in ids] == ["passed"] * len(ids)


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
