"""The inputs of the functions show the usual faults, and the bounds admit the usual formulas."""

import math
from functools import cache

import numpy as np
import pytest
from scipy.special import erf

from dtcheck.oracle.cases import function_inputs, triples
from dtcheck.oracle.compute import compute
from dtcheck.oracle.dtypes import BF16, E4M3, F16, F32, F64
from dtcheck.oracle.ops import OPS
from dtcheck.oracle.rounding import nearest, rounded_to
from dtcheck.oracle.tensor import Call, joined

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def inputs_of(op, dtype):
    if OPS[op].inputs == 2:
        return function_inputs.pairs(op, dtype)
    return (joined(*function_inputs.singles(op, dtype)),)


@cache
def finite_check(op, dtype):
    inputs = inputs_of(op, dtype)
    inputs = tuple(x[np.all([np.isfinite(y.floats()) for y in inputs], 0)] for x in inputs)
    return inputs, compute(Call(op, inputs))[0]


def failures(op, dtype, formula):
    """The first operands at which a formula, worked in f32 or f64, is wrong."""
    inputs, answer = finite_check(op, dtype)
    work = np.float64 if dtype is F64 else np.float32
    got = rounded_to(formula(*(x.floats().astype(work) for x in inputs)), dtype)
    expected = answer.tensor.floats()
    near = np.abs(got - answer.bounds["exact"]) <= answer.bounds["bound"]
    same = (got == expected) | (np.isnan(got) & np.isnan(expected))
    return inputs[0].floats()[~same & ~(near & answer.marked("bounded"))]


@pytest.mark.parametrize("dtype", [E4M3, F16, BF16], ids=repr)
def test_a_narrow_dtype_has_each_input_once(dtype):
    (x,) = inputs_of("exp", dtype)
    assert np.array_equal(np.sort(x.data), np.arange(1 << dtype.bits))


@pytest.mark.parametrize("dtype", [F32, F64], ids=repr)
def test_a_wide_dtype_has_every_binade_of_each_sign(dtype):
    values = inputs_of("atanh", dtype)[0].floats()
    values = values[np.isfinite(values)]
    for side in (values[values > 0], values[values < 0]):
        assert np.unique(np.frexp(side)[1]).size == dtype.emax - dtype.emin + dtype.precision


@pytest.mark.parametrize(
    ("dtype", "x"), [(F32, math.ldexp(16367173, 72)), (F64, math.ldexp(6381956970095103, 797))]
)
def test_the_angle_closest_to_a_quarter_turn_is_there(dtype, x):
    every = joined(*inputs_of("cos", dtype), *function_inputs.for_sweep("cos", dtype))
    assert x in np.abs(every.floats())


def sigmoid(x):
    small = np.exp(-np.abs(x))
    return np.where(x < 0, small, 1) / (1 + small)


def gelu_tanh(x):
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))


def logaddexp(a, b):
    return np.maximum(a, b) + np.log1p(np.exp(-np.abs(a - b)))


USUAL = {
    "sigmoid": sigmoid,
    "silu": lambda x: x * sigmoid(x),
    "gelu": lambda x: x / 2 * (1 + erf(x * math.sqrt(0.5))),
    "gelu_tanh": gelu_tanh,
    "softplus": lambda x: logaddexp(x, 0),
    "logaddexp": logaddexp,
}


@pytest.mark.parametrize("dtype", [F16, BF16, F32, F64], ids=repr)
@pytest.mark.parametrize("op", USUAL)
def test_the_usual_formula_passes(op, dtype):
    assert not failures(op, dtype, USUAL[op]).size


def bad_near(centre, function):
    """Wrong by 2^-16 on an interval of width 0.02."""
    return lambda x: function(x) * np.where(np.abs(x - centre) < 0.01, 1 + 2.0**-16, 1)


FAULTS = [
    ("expm1", lambda x: np.exp(x) - 1),
    ("log1p", lambda x: np.log(1 + x)),
    ("exp", lambda x: np.exp2(x / math.log(2))),
    ("exp", lambda x: np.where(np.exp(x) < np.finfo(x.dtype).tiny, 0, np.exp(x))),
    ("exp", bad_near(7.3, np.exp)),
    ("sin", lambda x: np.sin(np.where(np.abs(x) < 1e9, x, np.fmod(x, 2 * math.pi)))),
    ("cosh", lambda x: (np.exp(x) + np.exp(-x)) / 2),
    ("asinh", lambda x: np.where(np.abs(x) < 4, np.arcsinh(x), np.arcsinh(x) + 0 * (x * x))),
    ("acos", lambda x: math.pi / 2 - np.arcsin(x)),
    ("hypot", lambda a, b: np.sqrt(a * a + b * b)),
    ("sigmoid", lambda x: 1 / (1 + np.exp(-x))),
    ("softplus", lambda x: np.where(x > 10, x, logaddexp(x, 0))),
    ("softplus", lambda x: np.maximum(x, 0) + np.log(1 + np.exp(-np.abs(x)))),
    ("gelu", gelu_tanh),
    ("logaddexp", lambda a, b: np.log(np.exp(a) + np.exp(b))),
]


@pytest.mark.parametrize("dtype", [F32, F64], ids=repr)
@pytest.mark.parametrize(("op", "formula"), FAULTS)
def test_a_naive_formula_fails(op, formula, dtype):
    assert failures(op, dtype, formula).size


@pytest.mark.parametrize(("dtype", "wide"), [(F16, F32), (BF16, F32), (BF16, F64), (F32, F64)])
def test_fma_through_a_wider_format_fails(dtype, wide):
    inputs = triples.MAKERS["fma"](dtype)
    a, b, c = (x.floats() for x in inputs)
    expected = compute(Call("fma", inputs))[0].tensor
    twice = nearest(rounded_to(a * b + c, wide), dtype)
    assert np.count_nonzero(twice.data != expected.data) > 20
