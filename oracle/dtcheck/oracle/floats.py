"""Elementwise arithmetic on real floats, whose values arrive as f64 arrays of one shape.

For dtypes of up to 24 bits of precision, f64 holds a product exactly. A quotient or a root either
is exact too, or lies further from every 25-bit number than f64's rounding can move it. Only a sum
needs its error term. For f64 itself the hardware rounds to nearest even, and fractions do the rest.
They do all of it for a described format of more than 24 bits of precision.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from . import functions, precise
from .double_double import power, two_sum
from .dtypes import F32, F64, Dtype, accumulator_of
from .estimates import ESTIMATES
from .ops import OPS
from .rounding import encode, from_fraction, nearest, rounded_to, to_odd, ulp
from .rules import REFERENCE, Rules
from .tensor import Answer, Array, wrapped

Operation = Callable[..., Answer]


def root(square: Fraction) -> Fraction:
    """The square root, or a number that rounds to f64 as it does."""
    shift = 1200  # past the last bit of any f64
    scaled = square * 4**shift
    whole = math.isqrt(math.floor(scaled))
    return Fraction(2 * whole + (whole * whole != scaled), 2 << shift)


def _exactly(
    exact: Callable[..., Fraction],
    where: Array,
    dtype: Dtype,
    rules: Rules,
    values: Array,
    *operands: Array,
) -> Array:
    """The f64 `values`, with some computed again in fractions. A zero keeps its sign."""
    values = np.array(values)
    for index in np.flatnonzero(where):
        if result := exact(*(Fraction(float(x.flat[index])) for x in operands)):
            values.flat[index] = from_fraction(result, dtype, rules.rounding)
    return values


def _is_long(dtype: Dtype) -> bool:
    return dtype.precision > F32.precision


def _directed(
    exact: Callable[..., Fraction], dtype: Dtype, rules: Rules, values: Array, *operands: Array
) -> Array:
    if not _is_long(dtype) or (dtype is F64 and rules.rounding == "nearest_even"):
        return values
    ordinary = np.all([np.isfinite(x) & (x != 0) for x in operands], axis=0) & ~np.isnan(values)
    return _exactly(exact, ordinary, dtype, rules, values, *operands)


def _sum(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Array:
    total = a + b if dtype is F64 else to_odd(*two_sum(a, b))
    if rules.rounding == "down":
        total = np.where(total == 0, -(-a - b), total)
    return _directed(operator.add, dtype, rules, total, a, b) if dtype is F64 else total


def add(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    return encode(_sum(dtype, rules, a, b), dtype, rules)


def subtract(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    return add(dtype, rules, a, -b)


def multiply(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    return encode(_directed(operator.mul, dtype, rules, a * b, a, b), dtype, rules)


def divide(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    if rules.division == "reciprocal":
        step = accumulator_of(dtype)
        return encode(rounded_to(a * rounded_to(1 / b, step), step), dtype, rules)
    return encode(_directed(operator.truediv, dtype, rules, a / b, a, b), dtype, rules)


def sqrt(dtype: Dtype, rules: Rules, a: Array) -> Answer:
    return encode(_directed(root, dtype, rules, np.sqrt(a), a), dtype, rules)


def reciprocal(dtype: Dtype, rules: Rules, a: Array) -> Answer:
    return divide(dtype, rules.but(division="exact"), np.ones(a.shape), a)


def fma(dtype: Dtype, rules: Rules, a: Array, b: Array, c: Array) -> Answer:
    if rules.fma == "unfused":
        product = multiply(dtype, rules, a, b)
        return add(dtype, rules, product.tensor.floats(), c).mark_as(product)
    values = _sum(dtype, rules, a * b, c)
    if _is_long(dtype):
        ordinary = np.isfinite(a) & np.isfinite(b) & (a != 0) & (b != 0)
        values = np.where(ordinary & np.isinf(c), c, values)
        where = ordinary & np.isfinite(c)
        values = _exactly(lambda p, q, r: p * q + r, where, dtype, rules, values, a, b, c)
    return encode(values, dtype, rules)


def _within(op: str, where: Array, exact: Array, answer: Answer) -> Answer:
    """Bounds the answer as the operation's row says. A result that is out of range by more than
    the bound overflows, and stays pinned."""
    dtype = answer.tensor.dtype
    ulps, size = OPS[op].accuracy.ulps_in(dtype), np.minimum(np.abs(exact), dtype.largest)
    bound = ulps * ulp(size, dtype) + ulp(size, F64) / 2  # `exact` was itself rounded to f64
    near = where & (np.abs(exact) - bound <= dtype.largest)
    return answer.bound("bounded", near, exact=exact, bound=bound)


def floor_divide(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    is_open = ~(np.isfinite(a) & np.isfinite(b))
    ordinary = ~is_open & (b != 0)
    rest = np.fmod(a, b)
    # a - rest is a multiple of b. Below 2^50, two roundings move the factor by at most a quarter.
    toward_zero = np.rint((a - rest) / b)
    floor = np.copysign(toward_zero - ((rest != 0) & ((a < 0) != (b < 0))), a / b)
    large = ordinary & (np.abs(toward_zero) >= (2.0**50 if dtype is F64 else 2.0**21))
    if _is_long(dtype):
        floor = _exactly(lambda p, q: Fraction(p // q), large, dtype, rules, floor, a, b)
    answer = encode(np.where(ordinary, floor, a / b), dtype, rules)
    return _within("floor_divide", large, floor, answer.mark("open", is_open))


def _truncated_quotients(dtype: Dtype, rules: Rules, a: Array, b: Array) -> dict[str, Answer]:
    """Under each value of `trunc_quotient`."""
    quotient = a / b
    # Rounding to f64 may have carried the quotient up to a whole number, or past the last one.
    doubtful = np.isfinite(a) & np.isfinite(b) & (b != 0) & (quotient == np.trunc(quotient))
    if not _is_long(dtype):
        is_on_grid = 2 * quotient % ulp(quotient, dtype) == 0  # a number or a midpoint
        doubtful &= (np.fmod(a, b) != 0) & ((np.abs(quotient) < 2.0**53) | is_on_grid)
    whole = _exactly(
        lambda p, q: Fraction(int(p / q)), doubtful, dtype, rules, np.trunc(quotient), a, b
    )
    whole = np.where(np.abs(a) < np.abs(b), np.copysign(0, quotient), whole)
    rounded = divide(dtype, rules.but(division="exact"), a, b)
    wide = quotient if accumulator_of(dtype) is F64 else rounded_to(quotient, F32)
    return {
        "exact": encode(whole, dtype, rules),
        "rounded": encode(np.trunc(rounded.tensor.floats()), dtype, rules).mark_as(rounded),
        "wide": encode(np.trunc(wide), dtype, rules),
    }


def trunc_divide(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    others = _truncated_quotients(dtype, rules, a, b)
    answer = others.pop(rules.trunc_quotient)
    for other in others.values():
        answer.mark("trunc_quotient", other.tensor.data != answer.tensor.data).mark_as(other)
    return answer


def remainder(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    rest = np.fmod(a, b)
    rest = np.where(rest == 0, np.copysign(0.0, b), rest)
    values = np.where(np.signbit(rest) == np.signbit(b), rest, _sum(dtype, rules, rest, b))
    return either_zero(encode(values, dtype, rules), rest == 0)


def pow(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    size, fractional = np.abs(a), b != np.trunc(b)
    one = (b == 0) | (a == 1) | ((size == 1) & np.isinf(b))
    nan = np.isnan(a) | np.isnan(b) | ((a < 0) & np.isfinite(a) & fractional)
    ordinary = np.isfinite(a) & np.isfinite(b) & (a != 0) & ~one & ~nan
    values = np.where((size > 1) == (b > 0), np.inf, 0.0)
    values[ordinary] = power(size[ordinary], b[ordinary])
    values = np.where(np.signbit(a) & (np.abs(np.fmod(b, 2)) == 1), -values, values)
    values = np.where(one, 1.0, np.where(nan, np.nan, values))
    answer = functions.encode_estimates(values, ordinary, dtype, rules)
    if dtype is not F64:
        return _within("pow", ordinary, functions.in_range(values, ordinary), answer)
    bounded, rest = _within("pow", ordinary, values, answer).marked("bounded"), np.zeros(a.shape)
    rest[bounded] = precise.rests("pow", [a[bounded], b[bounded]], values[bounded])
    return answer.bound("bounded", bounded, exact_rest=rest)


def written(values: Array, dtype: Dtype, rules: Rules) -> Answer:
    """For an operation that does not round, so that `f8_overflow` leaves its inf alone."""
    if rules.f8_overflow != "nonfinite":
        rules = rules.but(f8_overflow="nonfinite")
    return encode(values, dtype, rules).unmark("f8_overflow")


def either_zero(answer: Answer, where: Array) -> Answer:
    return answer.mark("zero_sign", where) if answer.tensor.dtype.has_negative_zero else answer


def _has_zero(negative: bool, stack: Array, axis: int) -> Array:
    return np.asarray(np.any((stack == 0) & (np.signbit(stack) == negative), axis))


def _has_both_zeros(stack: Array, axis: int) -> Array:
    return np.asarray(_has_zero(False, stack, axis) & _has_zero(True, stack, axis))


def extreme(least: bool, stack: Array, axis: int, dtype: Dtype, rules: Rules) -> Answer:
    """The least or greatest along an axis, with -0 below +0."""
    stack = -stack if least else stack
    top = np.max(stack, axis)
    top = np.where(top == 0, np.where(_has_zero(False, stack, axis), 0.0, -0.0), top)
    answer = written(-top if least else top, dtype, rules)
    return either_zero(answer, (top == 0) & _has_both_zeros(stack, axis))


def relu(dtype: Dtype, rules: Rules, a: Array) -> Answer:
    return extreme(False, np.stack([a, np.zeros(a.shape)]), 0, dtype, rules)


def clip(dtype: Dtype, rules: Rules, a: Array, low: Array, high: Array) -> Answer:
    raised = extreme(False, np.stack([a, low]), 0, F64, REFERENCE).tensor.floats()
    answer = extreme(True, np.stack([raised, high]), 0, dtype, rules)
    # The two limits may be applied in either order.
    is_zero = np.minimum(raised, high) == 0
    either_zero(answer, is_zero & _has_both_zeros(np.stack([a, low, high]), 0))
    return answer.mark("open", low > high)


def copysign(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    answer = written(np.copysign(a, b), dtype, rules)
    answer.tensor.data[np.isnan(a) & np.signbit(b)] |= dtype.sign_bit
    return answer


def nextafter(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    """The codes of positive numbers are in order."""
    steps = np.where((a == 0) | ((b > a) == (a > 0)), 1, -1)
    codes = nearest(np.abs(a), dtype).data.astype(np.int64) + steps
    moved = np.copysign(wrapped(dtype, codes).floats(), np.where(a == 0, b, a))
    values = np.where(np.isnan(a) | np.isnan(b), np.nan, np.where(a == b, b, moved))
    return written(values, dtype, rules)


def sign(dtype: Dtype, rules: Rules, a: Array) -> Answer:
    return either_zero(written(np.where(a == 0, a, np.sign(a)), dtype, rules), a == 0)


def nearest_whole(dtype: Dtype, rules: Rules, a: Array) -> Answer:
    whole = np.rint(a)
    if rules.rounding == "ties_away":
        whole = np.where(np.abs(a - whole) == 0.5, a + np.copysign(0.5, a), whole)
    return written(whole, dtype, rules)


def _exact(function: Callable[..., Array]) -> Operation:
    return lambda dtype, rules, *operands: written(function(*operands), dtype, rules)


OPERATIONS: dict[str, Operation] = {
    "add": add,
    "subtract": subtract,
    "multiply": multiply,
    "divide": divide,
    "floor_divide": floor_divide,
    "remainder": remainder,
    "pow": pow,
    "minimum": lambda dtype, rules, *pair: extreme(True, np.stack(pair), 0, dtype, rules),
    "maximum": lambda dtype, rules, *pair: extreme(False, np.stack(pair), 0, dtype, rules),
    "sqrt": sqrt,
    "negative": _exact(np.negative),
    "abs": _exact(np.abs),
    "sign": sign,
    "floor": _exact(np.floor),
    "ceil": _exact(np.ceil),
    "trunc": _exact(np.trunc),
    "round": nearest_whole,
    "where": _exact(np.where),
    "square": lambda dtype, rules, a: multiply(dtype, rules, a, a),
    "reciprocal": reciprocal,
    "fma": fma,
    "copysign": copysign,
    "nextafter": nextafter,
    "relu": relu,
    "clip": clip,
    "trunc_divide": trunc_divide,
    "fmod": _exact(np.fmod),
    **{name: partial(functions.apply, name) for name in ESTIMATES},
}
