"""The functions against MPFR, by their definitions and with many more bits than the oracle uses."""

import math
from functools import cache

import gmpy2
import numpy as np
import pytest

from dtcheck.oracle.cases.catalog import entries
from dtcheck.oracle.compute import compute
from dtcheck.oracle.dtypes import BF16, DTYPES, F16, F32, F64, Specials
from dtcheck.oracle.estimates import RELATIVE_ERROR
from dtcheck.oracle.ops import OPS
from dtcheck.oracle.rounding import nearest, ulp
from dtcheck.oracle.tensor import Call

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

FUNCTIONS = [op.name for op in OPS.values() if op.is_function and op.name != "pow"]
INF, NAN = math.inf, math.nan


def gelu_tanh(x):
    z = gmpy2.sqrt(2 / gmpy2.const_pi()) * (x + gmpy2.mpfr("0.044715") * x**3)
    return x / 2 * (1 + gmpy2.tanh(z))


def logaddexp(a, b):
    top = max(a, b)
    return top + gmpy2.log(gmpy2.exp(a - top) + gmpy2.exp(b - top))


DEFINITIONS = {
    "rsqrt": lambda x: gmpy2.rec_sqrt(x) if x else 1 / x,
    "sigmoid": lambda x: (1 + gmpy2.tanh(x / 2)) / 2,
    "silu": lambda x: x * (1 + gmpy2.tanh(x / 2)) / 2,
    "gelu": lambda x: x * (1 + gmpy2.erf(x / gmpy2.sqrt(2))) / 2,
    "gelu_tanh": gelu_tanh,
    "softplus": lambda x: logaddexp(x, 0 * x),
    "logaddexp": logaddexp,
}


def true_value(op, dtype, *operands):
    """The activations cancel by as many bits as the dtype has binades below 1."""
    cancels = op in DEFINITIONS or op == "atan2"
    with gmpy2.context(precision=(2400 if dtype is F64 else 400) if cancels else 200):
        return (DEFINITIONS.get(op) or getattr(gmpy2, op))(*map(gmpy2.mpfr, operands))


def rounded(value, dtype):
    least = dtype.emin - dtype.mantissa_bits + 1
    result = gmpy2.context(precision=dtype.precision, emin=least, subnormalize=True).plus(value)
    if dtype.specials is Specials.FINITE:
        return (
            0.0 if gmpy2.is_nan(result) else float(np.clip(result, -dtype.largest, dtype.largest))
        )
    if abs(result) > dtype.largest:
        return gmpy2.sign(value) * INF if dtype.specials is Specials.IEEE else NAN
    return float(result) + 0.0 if dtype.specials is Specials.FNUZ else float(result)


@cache
def checks(op, dtype):
    return entries()["/".join([op, *[dtype.name] * OPS[op].inputs, "values"])].checks()


def elements(op, dtype, count):
    """About `count` of the case's elements: the inputs, the result, and what bounds it."""
    step = sum(call.inputs[0].data.size for call, _ in checks(op, dtype)) // count | 1
    for call, (answer,) in checks(op, dtype):
        answer = answer[::step]
        inputs = zip(*(x[::step].floats().tolist() for x in call.inputs), strict=True)
        bounded, results = answer.marked("bounded"), answer.tensor.floats().tolist()
        for at, operands in enumerate(inputs):
            bounds = {key: array[at] for key, array in answer.bounds.items() if bounded[at]}
            yield operands, results[at], bounds


def assert_element(op, dtype, operands, result, bounds):
    true = true_value(op, dtype, *operands)
    expected = rounded(true, dtype)
    # A definition that has cancelled to nothing has lost the sign.
    assert repr(result) == repr(expected) or (result == true == 0 and bounds), (dtype, operands)
    if not bounds:
        is_special = any(x in (0, 1, -1) or not math.isfinite(x) for x in operands)
        assert is_special or not abs(true) <= dtype.largest, (dtype, operands)
        return
    with gmpy2.context(precision=200):
        error = true - bounds["exact"]
        if dtype is F64:
            rest = error / float(ulp(bounds["exact"], F64))
            assert abs(rest - bounds["exact_rest"]) < 1e-9, operands
        else:
            assert abs(error) <= RELATIVE_ERROR / 2 * max(abs(true), F32.least), (dtype, operands)


@pytest.mark.parametrize("op", FUNCTIONS)
@pytest.mark.parametrize("count", [120, pytest.param(1 << 17, marks=pytest.mark.nightly)])
def test_a_function_matches_mpfr(op, count):
    few = [F16, BF16, F32, F64, DTYPES["f6e3m2"]]
    for dtype in few if count < 1000 else OPS[op].takes:
        for operands, result, bounds in elements(op, dtype, count):
            if OPS[op].accuracy.kind == "ulps" or all(map(math.isfinite, operands)):
                assert_element(op, dtype, operands, result, bounds)


def answer_at(op, dtype, *operands):
    return compute(Call(op, tuple(nearest([x], dtype) for x in operands)))[0]


@pytest.mark.parametrize("dtype", [F16, F32, F64], ids=repr)
@pytest.mark.parametrize(
    ("op", "operands", "result"),
    [
        ("exp", [-0.0], 1.0),
        ("exp", [-INF], 0.0),
        ("exp", [1000], INF),
        ("expm1", [-INF], -1.0),
        ("log", [1], 0.0),
        ("log", [-0.0], -INF),
        ("log", [-1], NAN),
        ("log1p", [-1], -INF),
        ("rsqrt", [-0.0], -INF),
        ("sin", [-0.0], -0.0),
        ("cos", [INF], NAN),
        ("acos", [1], 0.0),
        ("acosh", [1], 0.0),
        ("atanh", [-1], -INF),
        ("erf", [-INF], -1.0),
        ("atan2", [-0.0, 0], -0.0),
        ("atan2", [-3, INF], -0.0),
        ("hypot", [NAN, -INF], INF),
        ("hypot", [-3, 0], 3.0),
        ("sigmoid", [INF], 1.0),
        ("silu", [-INF], -0.0),
        ("gelu", [-INF], -0.0),
        ("gelu_tanh", [INF], INF),
        ("softplus", [-INF], 0.0),
        ("logaddexp", [-INF, 3], 3.0),
        ("logaddexp", [-INF, -INF], -INF),
        ("logaddexp", [INF, NAN], NAN),
    ],
)
def test_a_special_value_is_pinned(op, operands, result, dtype):
    answer = answer_at(op, dtype, *operands)
    assert (repr(answer.tensor.floats().item()), answer.masks) == (repr(result), {})


@pytest.mark.parametrize("dtype", [BF16, F32, F64], ids=repr)
def test_irrational_and_barely_overflowing_results_are_bounded(dtype):
    calls = [("atan", INF), ("acos", 0), ("acos", -1), ("asin", 1), ("atan2", 0, -1), ("gelu", 0)]
    calls += [("exp", -1e30), ("exp2", dtype.emax + 1)]
    for op, *operands in calls:
        assert answer_at(op, dtype, *operands).marked("bounded"), op


@pytest.mark.parametrize("dtype", [BF16, F32, F64], ids=repr)
def test_a_result_beside_a_tie_is_rounded_to_its_side(dtype):
    least = dtype.least
    for op in ("silu", "gelu", "gelu_tanh"):  # a little above x / 2
        assert answer_at(op, dtype, least).tensor.floats() == least
        assert answer_at(op, dtype, -3 * least).tensor.floats() == -least
    assert answer_at("atan2", dtype, 3 * least, 2).tensor.floats() == least
    assert answer_at("exp2", dtype, math.log2(least) - 1).tensor.floats() == 0  # a true tie


def test_pow_has_the_rest_of_its_exact_value():
    count = 0
    for operands, _, bounds in elements("pow", F64, 1000):
        if bounds:
            with gmpy2.context(precision=200):
                error = gmpy2.mpfr(operands[0]) ** operands[1] - bounds["exact"]
                assert abs(error / float(ulp(bounds["exact"], F64)) - bounds["exact_rest"]) < 1e-9
            count += 1
    assert count > 400
