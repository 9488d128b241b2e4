"""What `mps` refuses, and what it keeps although the GPU flushes subnormals."""

import ctypes
import platform

import pytest

from dtcheck.backends import abi


@pytest.fixture
def evaluate(dtcheck, build):
    if not (build / "lib/dtcheck/backends/mps-emulated.so").exists():
        pytest.skip("mps-emulated is not built")
    return lambda line, **how: dtcheck("eval", "--backend", "mps-emulated", *line.split(), **how)


@pytest.mark.parametrize(
    ("line", "dtype"),
    [
        ("cast f32:1 --to f64", "f64"),
        ("cast u64:1 --to u8", "u64"),
        ("negative c128:1,2", "c128"),
        ("sum i8:1 i8:2", "i64"),
        ("less i32:1 f32:2", "f64"),
    ],
)
def test_64_bits_are_refused_however_they_arise(evaluate, line, dtype):
    assert f"has no {dtype}, and never narrows it" in evaluate(line, status=2).stderr


@pytest.mark.parametrize(
    ("line", "bits"),
    [
        ("cast f32:0x00018000 --to bf16", "bf16:0x0002"),
        ("add f32:0x00000001 f32:0x00000002", "f32:0x00000003"),
        ("multiply f32:0x00800000 f32:0.25", "f32:0x00200000"),
        ("fma f32:0x00000003 f32:0.5 f32:0x00000001", "f32:0x00000002"),
        ("pow f32:2 f32:-127", "f32:0x00400000"),
        ("log2 f32:0x00000001", "f32:0xc3150000"),
    ],
)
def test_subnormals_are_kept(evaluate, line, bits):
    assert evaluate(line).stdout.split()[0] == bits


@pytest.mark.usefixtures("evaluate")
def test_the_stock_profile_declares_nothing_about_our_own_kernels(results):
    cases = "add/f32/f32/values", "cast/f32/bf16/values", "sum/f32/values", "matmul/c64/c64/values"
    found = results("--backend", "mps-emulated", "--profile", "mps", *cases)
    assert [case["status"] for case in found["cases"]] == ["passed"] * len(cases)


@pytest.mark.usefixtures("evaluate")
def test_a_product_in_panels_is_right(results, build):
    cases = "matmul/f32/f32/values", "matmul/f32/f32/layout", "matmul/f16/f16/values"
    found = results("--backend", build / "tests/mps_with_panels.so", "--profile", "mps", *cases)
    assert sorted(case["status"] for case in found["cases"]) == ["declared", "declared", "passed"]


@pytest.mark.usefixtures("evaluate")
def test_a_device_that_rounds_toward_zero_is_refused(build):
    library = ctypes.CDLL(build / "lib/dtcheck/backends/mps-emulated.so")
    library.dt_backend_entry.restype = ctypes.POINTER(abi.Backend)
    table, error = library.dt_backend_entry(abi.ABI_VERSION).contents, abi.Error()
    set_rounding = ctypes.CDLL(None).fesetround
    set_rounding(0xC00 if platform.machine() == "x86_64" else 0xC00000)  # FE_TOWARDZERO
    try:
        status = table.open(None, ctypes.byref(error))
    finally:
        set_rounding(0)
    assert status == abi.ERROR_DEVICE and b"does not round to nearest even" in error.message
