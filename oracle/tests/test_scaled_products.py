"""The oracle's `scaled_matmul` against fractions, and what its cases can tell apart."""

from fractions import Fraction

import numpy as np
import pytest

from dtcheck.oracle.cases import scaled_matmul
from dtcheck.oracle.compute import compute
from dtcheck.oracle.dtypes import BF16, E4M3, F32
from dtcheck.oracle.elementwise import numbers
from dtcheck.oracle.rounding import nearest
from dtcheck.oracle.tensor import Call

SAMPLE = ("f8e5m2/f8e4m3fn/f32", "f4e2m1/f4e2m1/f16", "u8/i8/bf16", "bf16/u4/f32")


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(case, id=case.id, marks=[pytest.mark.nightly] * (stem not in SAMPLE))
        for case in scaled_matmul.cases()
        for stem in ["/".join(case.id.split("/")[1:4])]
    ],
)
def checks(request):
    return [(call, answer) for call, (answer,) in request.param.checks() if answer.tensor.data.size]


def spread(call):
    """The operands as f64, and their scales with one for each element."""
    operands = [numbers(x) * 1.0 for x in call.inputs[:2]]
    scales = [np.atleast_2d(numbers(x)) for x in call.inputs[2:]]
    blocks = (
        np.array(x.shape) // np.maximum(s.shape, 1) for x, s in zip(operands, scales, strict=True)
    )
    return *operands, *(np.kron(s, np.ones(block)) for s, block in zip(scales, blocks, strict=True))


def nearest_to(value, dtype):
    """Rounds a fraction to even, with no end to the range."""
    exponent = dtype.emin
    while abs(value) >= Fraction(2) ** (exponent + 1):
        exponent += 1
    step = Fraction(2) ** (exponent - dtype.mantissa_bits)
    return round(value / step) * step


def passes(answer, values):
    actual, expected = nearest(values, answer.tensor.dtype).floats(), answer.tensor.floats()
    good = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    if "bounded" in answer.masks:
        near = np.abs(actual - answer.bounds["exact"]) <= answer.bounds["bound"]
        good |= answer.masks["bounded"] & near
    return good.all()


def test_scales_are_not_rounded_to_powers_of_two():
    inputs = nearest([[2]], E4M3), nearest([[4]], E4M3), nearest(0.75, F32), nearest(1.25, F32)
    (answer,) = compute(Call("scaled_matmul", inputs, dtype=BF16))
    assert (answer.tensor.floats().tolist(), answer.masks) == ([[7.5]], {})


def test_a_result_is_the_exact_sum_rounded_once(checks):
    for turn, (call, answer) in enumerate(checks):
        a, b, a_scale, b_scale = spread(call)
        for i, j in ((-1, -1), (turn % len(a), turn % b.shape[1])):
            terms = np.stack([a[i], a_scale[i], b[:, j], b_scale[:, j]], axis=1)
            result = answer.tensor.floats()[i, j]
            if not np.isfinite(terms).all():
                assert not np.isfinite(result)
                continue
            distinct, counts = np.unique(terms, axis=0, return_counts=True)
            products = (np.prod([Fraction(x) for x in term]) for term in distinct.tolist())
            exact = sum(int(n) * x for n, x in zip(counts, products, strict=True))
            rounded = nearest_to(exact, call.dtype)
            overflows = abs(rounded) > call.dtype.largest
            assert result == (np.copysign(np.inf, float(exact)) if overflows else float(rounded))


def product(a, b):
    return np.einsum("ik,kj->ij", a, b)


def dequantized(a, b, a_scale, b_scale):
    return product(a * a_scale, b * b_scale)


def by_blocks(scale_sum):
    def multiply(a, b, a_scale, b_scale):
        changes = np.any(np.diff(a_scale, axis=1), 0) | np.any(np.diff(b_scale, axis=0), 1)
        total = np.zeros((len(a), b.shape[1]), a.dtype)
        for ks in np.split(np.arange(len(b)), np.flatnonzero(changes) + 1) if len(b) else ():
            total += scale_sum(product(a[:, ks], b[ks]), a_scale[:, ks[:1]], b_scale[ks[:1]])
        return total

    return multiply


CORRECT = {
    "f64": (np.float64, dequantized),
    "dequantized": (np.float32, dequantized),
    "a_scale first": (np.float32, by_blocks(lambda total, of_a, of_b: total * of_a * of_b)),
    "b_scale first": (np.float32, by_blocks(lambda total, of_a, of_b: total * of_b * of_a)),
    "one scale": (np.float32, by_blocks(lambda total, of_a, of_b: total * (of_a * of_b))),
}


@np.errstate(all="ignore")
def test_the_usual_implementations_pass(checks):
    for number, (call, answer) in enumerate(checks):
        inputs = spread(call)
        for name, (dtype, multiply) in CORRECT.items():
            assert passes(answer, multiply(*(x.astype(dtype) for x in inputs))), (name, number)


def halved(values, dtype):
    fraction, exponent = np.frexp(values)
    bits = (dtype.precision + 1) // 2
    return np.ldexp(np.rint(np.ldexp(fraction, bits)), exponent - bits)


@pytest.mark.parametrize(
    "fault",
    [lambda x, _: x * 0, lambda x, _: x * 0 + x.flat[0], halved],
    ids=["zeros", "constant", "half precision"],
)
@np.errstate(all="ignore")
def test_a_gross_fault_fails(checks, fault):
    assert not all(
        passes(answer, fault(answer.tensor.floats(), call.dtype)) for call, answer in checks
    )
