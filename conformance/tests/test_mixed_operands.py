"""Operands of two dtypes may be used as they stand, if a backend does so throughout a case."""

import pytest

CASE = "promote/f16/f32/values"

# A sum has the dtype of its first tensor. f64 holds each of these sums exactly, or near enough.
KEEPS_FIRST_DTYPE = """
import numpy as np
def add(a, b):
    tensors = [x for x in (a, b) if isinstance(x, np.ndarray | np.generic)]
    dtype = tensors[0].dtype
    with np.errstate(all="ignore"):
        if not ({exact}):
            a, b = np.asarray(a).astype(dtype), np.asarray(b).astype(dtype)
        return np.asarray(np.asarray(a, "{wide}") + np.asarray(b, "{wide}")).astype(dtype)
"""


@pytest.fixture
def adding(written):
    def flags(exact, wide="f8"):
        return "--backend", written("adds.py", KEEPS_FIRST_DTYPE.format(exact=exact, wide=wide))

    return flags


@pytest.mark.parametrize("exact", ["True", "len(tensors) == 2"])
def test_a_sum_rounded_from_the_exact_operands_is_a_reported_choice(results, adding, exact):
    (case,) = results(*adding(exact), CASE)["cases"]
    assert case["status"] == "passed"
    assert case["choices"]["mixed_operands"] == "exact"


@pytest.mark.parametrize(("case_id", "wide"), [(CASE, "f4"), ("promote/bf16/f64/values", "f8")])
def test_a_sum_rounded_from_the_wider_dtype_is_another(results, adding, case_id, wide):
    (case,) = results(*adding("True", wide), case_id)["cases"]
    assert case["choices"]["mixed_operands"] == "wide"


def test_operands_may_not_be_added_in_a_narrower_dtype(results, adding):
    (case,) = results(*adding("True", "f2"), "promote/bf16/f32/values", status=1)["cases"]
    assert case["wrong"] > 0


def test_casting_first_still_passes(results, adding):
    (case,) = results(*adding("False"), CASE)["cases"]
    assert case["status"] == "passed"
    assert "mixed_operands" not in case["choices"]


def test_one_case_may_not_do_both(results, adding):
    results(*adding("np.ndim(a) == 0"), CASE, status=1)


def test_a_profile_pins_the_choice(results, adding, written):
    profile = ("--profile", written("p.yaml", "mixed_operands: cast"))
    (case,) = results(*adding("True"), *profile, CASE, status=1)["cases"]
    assert case["cause"] == "mixed_operands=exact"


def test_a_host_scalar_may_stay_exact_beside_f32(results):
    backend = ("--backend", "reference", "--option", "scalar_precision=exact")
    run = results(*backend, *(f"{op}/f32/scalar/values" for op in ("add", "multiply", "less")))
    assert [case["choices"] for case in run["cases"]] == [{"scalar_precision": "exact"}] * 3


EVERY_OPERATION = """
import numpy as np
def rounded_once(function):
    def apply(a, b):
        dtype = (a if np.ndim(a) else b).dtype
        with np.errstate(all="ignore"):
            return np.asarray(function(np.asarray(a, "f8"), np.asarray(b, "f8"))).astype(dtype)
    return apply
add, subtract, multiply, divide, floor_divide, remainder, pow, minimum, maximum = map(
    rounded_once,
    (np.add, np.subtract, np.multiply, np.divide, np.floor_divide, np.remainder, np.power,
     np.minimum, np.maximum),
)
"""


def test_the_choice_covers_every_arithmetic_operation(results, written):
    pairs = ("f16/f32", "f16/f64", "bf16/f32", "bf16/f64")
    ids = [f"promote/{pair}/values" for pair in pairs]
    run = results("--backend", written("all.py", EVERY_OPERATION), *ids)
    assert [case["status"] for case in run["cases"]] == ["passed"] * len(ids)
    assert all("mixed_operands" in case["choices"] for case in run["cases"])
