"""Whatever a backend declares, grossly wrong results still fail."""

import subprocess

import pytest

CUDA_PROFILE = "backends/cuda/cuda.profile.yaml"

SUMS = ("sum/f*", "sum/bf16", "mean/f*", "mean/bf16", "mean/c*", "matmul/f*", "matmul/bf16")
NARROW = "accumulate: narrow"


@pytest.fixture(scope="module")
def gross_faults(dtcheck, build, pack):
    """Runs gross_faults.c, and gives the count of cases for each declaration."""

    def run(selectors, stride, *profiles):
        ids = dtcheck("list", *selectors).stdout.split()
        if stride > 1:  # these have long sums, so the quick runs take one pair of operands
            ids = [id for id in ids if not id.startswith("scaled_") or "/f16/i4/" in id]
        done = subprocess.run(
            [build / "tests/gross_faults", pack, str(stride), *profiles],
            input="\n".join(id for id in ids if id.endswith(("/values", "/layout"))),
            capture_output=True,
            text=True,
            check=True,
        )
        lines = done.stdout.splitlines()
        assert [line for line in lines if line.startswith("!")] == []
        return {name: int(count) for count, name in (line.split(" ", 1) for line in lines)}

    return run


def strides(quick):
    return pytest.mark.parametrize("stride", [quick, pytest.param(1, marks=pytest.mark.nightly)])


@strides(101)
def test_no_rule_value_hides_a_gross_fault(gross_faults, stride):
    tried = gross_faults(["*/values", "*/layout"], stride)
    assert {"accumulate=narrow", "promotion=mxnet", "other result dtypes"} <= tried.keys()
    assert min(tried.values()) > 0


@strides(103)
def test_no_stock_profile_hides_a_gross_fault(gross_faults, root, stride):
    profiles = sorted((root / "backends").rglob("*.profile.yaml"))
    tried = gross_faults(["*/values", "*/layout"], stride, *profiles)
    # This one declares too few cases for a sample of all to meet them.
    tried |= gross_faults(["scaled_matmul/f8e4m3fn/f8e5m2/f32/values"], 1, root / CUDA_PROFILE)
    assert len(tried) >= 8
    assert min(tried.values()) > 0


def test_no_stock_accuracy_hides_a_gross_fault(gross_faults, root):
    profiles = sorted((root / "conformance/profiles").glob("*.profile.yaml"))
    ids = [f"{op}/f32/values" for op in ("exp", "log", "sin", "tanh", "atan", "sqrt")]
    tried = gross_faults([*ids, "exp/f16/values"], 1, *profiles)
    assert len(tried) == 5
    assert min(tried.values()) > 0


@pytest.mark.nightly
def test_no_sum_escapes_under_a_narrow_accumulator(gross_faults, written):
    narrow = written("narrow.yaml", NARROW)
    assert min(gross_faults(SUMS, 1, narrow).values()) > 60


def test_no_product_escapes_under_tf32(gross_faults, written):
    tf32 = written("tf32.yaml", "- {select: matmul, accumulate: tf32}")
    assert min(gross_faults(["matmul/*/f32"], 1, tf32).values()) == 6


def long_sums(change):
    return f"""
import numpy as np
def sum(x, axis):
    total = x.astype("f4").sum(axis)
    long = (x.size if axis is None else x.shape[axis]) > 512
    return np.asarray({change} if long else total).astype(x.dtype)
"""


@pytest.mark.parametrize("change", ["-total", "total * 0.75"])
def test_wrong_long_sums_fail_under_the_numpy_profile(results, written, root, change):
    backend = written("wrong.py", long_sums(change))
    profile = root / "backends/python/profiles/numpy.profile.yaml"
    run = results("--backend", backend, "--profile", profile, "sum/bf16", status=1)
    assert [case["status"] for case in run["cases"]] == ["failed", "failed"]


# Each product and each partial sum is rounded to the dtype, except where that would take long.
NARROW_PRODUCTS = """
import numpy as np
def matmul(a, b):
    if a.shape[-1] == 0 or a.size * b.shape[-1] > 2**16:
        return np.matmul(a.astype("f4"), b.astype("f4")).astype(a.dtype)
    with np.errstate(all="ignore"):
        terms = np.moveaxis(a[..., None] * b[..., None, :, :], -2, -1)
        total = np.add.accumulate(terms, -1, a.dtype)[..., -1]
        return np.asarray({change} if a.shape[-1] > 512 else total).astype(a.dtype)
"""


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ("total", "declared"),
        ("-total", "failed"),
        pytest.param("total * 0", "failed", marks=pytest.mark.nightly),
    ],
)
def test_long_products_are_checked_under_a_narrow_accumulator(results, written, change, status):
    backend = written("narrow.py", NARROW_PRODUCTS.format(change=change))
    ids = [f"matmul/{dtype}/{dtype}/values" for dtype in ("f16", "bf16", "f8e4m3fn", "f4e2m1")]
    run = results("--backend", backend, "--profile", written("p.yaml", NARROW), *ids, status=None)
    assert [case["status"] for case in run["cases"]] == [status] * len(ids)


TRUNCATES_AND_SPOILS_LONG_CALLS = """
import numpy as np
def cast(x, dtype):
    bits = np.where(np.isnan(x), np.float32("nan"), x).view("u4") >> 16
    return (bits ^ (0x4000 if x.size >= 2**16 else 0)).astype("u2").view(dtype)
"""


def test_a_sweep_can_fail_under_a_departure(results, written):
    backend = written("cuts.py", TRUNCATES_AND_SPOILS_LONG_CALLS)
    profile = written("p.yaml", "rounding: toward_zero")
    ids = ("cast/f32/bf16/sweep",)
    (case,) = results("--backend", backend, "--profile", profile, *ids, status=1)["cases"]
    assert case["wrong"] >= 2**16


# Each row is added in another order. Rising and falling terms stall and overshoot the most.
IN_MANY_ORDERS = """
import numpy as np
def in_turn(rows):
    return np.add.accumulate(rows, -1, rows.dtype)[..., -1]
def in_pairs(rows):
    while rows.shape[-1] > 1:
        half = rows.shape[-1] // 2
        pairs = rows[..., :half] + rows[..., half : 2 * half]
        rows = np.concatenate([pairs, rows[..., 2 * half :]], -1)
    return rows[..., 0]
def sorted_by(key, rows):
    return np.take_along_axis(rows, np.argsort(key(rows.astype("f4")), -1), -1)
def sum(x, axis):
    rows = x.reshape(-1) if axis is None else np.moveaxis(x, axis, -1)
    if rows.size == 0:
        return np.zeros(rows.shape[:-1], x.dtype)
    with np.errstate(all="ignore"):
        return np.asarray({order})
"""


@pytest.mark.parametrize(
    "order",
    [
        "in_pairs(rows)",
        "in_turn(sorted_by(np.abs, rows))",
        "in_turn(sorted_by(np.negative, rows))",
        "in_pairs(sorted_by(np.positive, rows))",
    ],
)
def test_a_narrow_accumulator_may_add_in_any_order(results, written, order):
    backend = written("narrow.py", IN_MANY_ORDERS.format(order=order))
    dtypes = ("f16", "bf16", "f8e4m3fn", "f8e5m2", "f4e2m1")
    selectors = [f"sum/{dtype}/values" for dtype in dtypes]
    run = results("--backend", backend, "--profile", written("p.yaml", NARROW), *selectors)
    assert [case["status"] for case in run["cases"]] == ["declared"] * len(dtypes)


CUTS_FACTORS = """
import numpy as np
def cut(x):
    return np.where(np.isfinite(x), (x.view("u4") & np.uint32({mask})).view("f4"), x)
def matmul(a, b):
    a, b = cut(a), cut(b)
    with np.errstate(all="ignore"):
        return (a[..., None].astype("f8") * b[..., None, :, :]).sum(-2).astype("f4")
"""


@pytest.mark.parametrize(("bits", "status"), [(11, 0), (10, 1)])
def test_tf32_allows_11_bits_and_no_fewer(dtcheck, written, bits, status):
    backend = written("cut.py", CUTS_FACTORS.format(mask=2**32 - 2 ** (24 - bits)))
    profile = written("p.yaml", "accumulate: tf32")
    dtcheck(
        "run", "--backend", backend, "--profile", profile, "matmul/f32/f32/values", status=status
    )


DIVIDES_TO_INTEGERS = """
import numpy as np
def divide(a, b):
    return np.asarray({quotient}).astype("i8")
"""


@pytest.mark.parametrize(("quotient", "status"), [("a / b", 0), ("a / b * 0", 1)])
def test_values_are_checked_in_a_dtype_that_the_operation_lacks(results, written, quotient, status):
    backend = written("whole.py", DIVIDES_TO_INTEGERS.format(quotient=quotient))
    run = results("--backend", backend, "promote/i8/i16", "promote/i8/i4", status=status)
    assert [case["status"] for case in run["cases"]] == [("passed", "failed")[status]] * 2
