"""Holds the framework profiles against the frameworks themselves."""

import itertools
import operator
import warnings

import ml_dtypes
import numpy as np
import pytest

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
STANDARD = ["bool", *INTEGERS, "float32", "float64", "complex64", "complex128"]
EIGHT_BIT = [f"float8_{name}" for name in ("e4m3fn", "e5m2", "e4m3fnuz", "e5m2fnuz", "e8m0fnu")]
TORCH = [*STANDARD, "float16", "bfloat16", *EIGHT_BIT]
JAX = [*TORCH, "float8_e3m4", "float8_e4m3", "float8_e4m3b11fnuz", "float4_e2m1fn"]
NUMPY = [*JAX, "float6_e2m3fn", "float6_e3m2fn"]
SCALARS = [True, 3, 300, -1, 2**63 + 3, 1.5, 1j]

OPERATORS = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "equal": operator.eq,
    "less": operator.lt,
    "bitwise_and": operator.and_,
    "bitwise_left_shift": operator.lshift,
}
FUNCTIONS = ["pow", "maximum", "logical_and", "where", "matmul"]
UNARY = ["sqrt", "negative", "abs", "sign", "floor", "isnan", "sum", "mean", "max"]


def calls(dtypes):
    tensors = [(dtype, 2) for dtype in dtypes]
    weak = [(dtype, 0) for dtype in dtypes] + SCALARS
    for op in UNARY:
        yield from ((op, [tensor]) for tensor in tensors)
    for op in [*OPERATORS, *FUNCTIONS]:
        yield from ((op, list(pair)) for pair in itertools.product(tensors, tensors))
    for op, tensor, other in itertools.product(OPERATORS, tensors, weak):
        yield op, [tensor, other]
        yield op, [other, tensor]


def dtcheck_takes(op, operands):
    """Whether dtcheck has the call: its operations take fewer kinds than some libraries'."""
    names = [o[0] if isinstance(o, tuple) else np.array(o).dtype.name for o in operands]
    if "bitwise" in op and not all("int" in name or name == "bool" for name in names):
        return False
    if "bool" in names and op in ("floor", "matmul", "bitwise_left_shift"):
        return False
    if "float8_e8m0fnu" in names and op in ("sum", "mean", "max", "matmul"):
        return False
    real = ("floor_divide", "remainder", "pow", "maximum", "less", "sqrt", "sign", "floor", "max")
    return op not in real or not any("complex" in name for name in names)


def differences(library, profile, dtypes, xp, run=lambda function, *values: function(*values)):
    """Where the profile and the namespace `xp` disagree, and how often the profile is silent."""
    rules = library.rules(promotion=profile, int_matmul="operand")
    arrays = {
        (name, rank): xp.ones((1,) * rank, dtype=getattr(xp, name, None) or np.dtype(name))
        for name in dtypes
        for rank in (0, 2)
    }
    wrong, silent = [], 0
    for op, operands in calls(dtypes):
        if not dtcheck_takes(op, operands):
            continue
        operands = [("bool", 2), *operands] if op == "where" else operands
        ours = library.result_dtype(rules, op, operands)
        if ours == "unsupported":
            silent += 1
            continue
        values = [arrays[o] if isinstance(o, tuple) else o for o in operands]
        try:
            with warnings.catch_warnings(action="ignore"):
                result = run(OPERATORS.get(op) or getattr(xp, op), *values)
            theirs = library.dtype(str(result.dtype).split(".")[-1])
        except NotImplementedError:  # a missing kernel says nothing about promotion
            continue
        except (TypeError, ValueError, OverflowError, RuntimeError) as error:
            theirs = repr(error)[:80]
        if ours != theirs and not (isinstance(ours, str) and isinstance(theirs, str)):
            wrong.append((op, operands, ours, theirs))
    return wrong, silent


def changed_since_0_5(operands):
    """Later ml_dtypes mixes one of its floats differently with another, or with a Python float."""
    names = {o[0] if isinstance(o, tuple) else o for o in operands}
    return len(names) == 2 and names <= {*NUMPY, 1.5} - {*STANDARD, "float16"}


def test_numpy(library):
    wrong, silent = differences(library, "numpy", NUMPY, np)
    if not ml_dtypes.__version__.startswith("0.5."):
        wrong = [d for d in wrong if not changed_since_0_5(d[1])]
    assert wrong == []
    assert silent < 1100


def test_array_api(library):
    xp = pytest.importorskip("array_api_strict")
    wrong, silent = differences(library, "array_api", STANDARD, xp)
    # Its matmul lets through the mixed kinds that the standard leaves open.
    assert [d for d in wrong if (d[0], d[2]) != ("matmul", "dtype")] == []
    assert silent == 0


def test_the_comparison_tells_profiles_apart(library):
    wrong, _ = differences(library, "jax", ["bool", "int32", "float32"], np)
    assert ("add", [("int32", 2), ("float32", 2)]) in [difference[:2] for difference in wrong]


@pytest.mark.nightly
def test_torch(library):
    wrong, silent = differences(library, "torch", TORCH, pytest.importorskip("torch"))
    # `scalar / tensor` is the tensor's reciprocal times the scalar, so it skips one refusal.
    assert [d for d in wrong if d[:2] != ("divide", [2**63 + 3, ("bool", 2)])] == []
    assert silent < 700


@pytest.mark.nightly
def test_jax(library):
    jax = pytest.importorskip("jax")

    def trace(function, *values):
        return jax.eval_shape(lambda: function(*values))

    with jax.enable_x64():
        assert differences(library, "jax", JAX, jax.numpy, trace) == ([], 0)
