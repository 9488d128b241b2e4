"""Elementwise arithmetic on bool and integers, whose values arrive as i64 or u64 arrays."""

from collections.abc import Callable

import numpy as np

from .dtypes import BOOL, Dtype
from .floats import Operation
from .rules import Rules
from .tensor import Answer, Array, wrapped


def _clamped(exact: Array, dtype: Dtype) -> Answer:
    """From an array of Python's integers."""
    numbers = np.asarray(np.clip(exact, dtype.lowest, dtype.highest) % 2**64, np.uint64)
    return Answer(wrapped(dtype, numbers))


def _plain(function: Callable[..., Array]) -> Operation:
    return lambda dtype, _, *operands: Answer(wrapped(dtype, function(*operands)))


def _overflowing(function: Callable[..., Array]) -> Operation:
    def operation(dtype: Dtype, rules: Rules, *operands: Array) -> Answer:
        if rules.int_overflow == "saturate":
            return _clamped(function(*(x.astype(object) for x in operands)), dtype)
        return Answer(wrapped(dtype, function(*operands)))

    return operation


def _too_large(dtype: Dtype, a: Array, b: Array) -> Array:
    return np.asarray((a == dtype.lowest) & (b == -1))


def floor_divide(dtype: Dtype, _: Rules, a: Array, b: Array) -> Answer:
    is_open = (b == 0) | _too_large(dtype, a, b)
    quotient = a // np.where(is_open, 1, b) * (b != 0)
    return Answer(wrapped(dtype, quotient)).mark("int_division", is_open)


def remainder(dtype: Dtype, _: Rules, a: Array, b: Array) -> Answer:
    rest = a % np.where((b == 0) | _too_large(dtype, a, b), 1, b)
    return Answer(wrapped(dtype, rest)).mark("int_division", b == 0)


def _truncating(dtype: Dtype, a: Array, b: Array) -> tuple[Array, Array, Array]:
    """C's quotient and remainder, and where C leaves them undefined."""
    is_open = (b == 0) | _too_large(dtype, a, b)
    divisor = np.where(is_open, 1, b)
    rest = np.fmod(a, divisor)
    return (a - rest) // divisor * (b != 0), rest, is_open


def trunc_divide(dtype: Dtype, _: Rules, a: Array, b: Array) -> Answer:
    quotient, __, is_open = _truncating(dtype, a, b)
    return Answer(wrapped(dtype, quotient)).mark("int_division", is_open)


def fmod(dtype: Dtype, _: Rules, a: Array, b: Array) -> Answer:
    rest, is_open = _truncating(dtype, a, b)[1:]
    return Answer(wrapped(dtype, rest)).mark("int_division", is_open)


def clip(dtype: Dtype, _: Rules, a: Array, low: Array, high: Array) -> Answer:
    return Answer(wrapped(dtype, np.minimum(np.maximum(a, low), high))).mark("open", low > high)


def pow(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    negative = b < 0
    # To a negative power, 1 and -1 go by its parity, and all else gives 0^1.
    unit = (a == 1) | (a == -1)
    base, exponent = a * (unit | ~negative), np.where(negative, np.where(unit, b & 1, 1), b)
    if rules.int_overflow == "saturate":
        enough = np.where(exponent > 66, 66 + (exponent & 1), exponent)
        answer = _clamped(base.astype(object) ** enough.astype(object), dtype)
    else:
        answer = Answer(wrapped(dtype, base.astype(np.uint64) ** exponent.astype(np.uint64)))
    return answer.mark("open", negative)


def _shift(function: Callable[[Array, Array], Array]) -> Operation:
    def operation(dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
        wide = (b < 0) | (b >= dtype.bits)
        values = function(a, b & dtype.bits - 1)
        if rules.wide_shift == "fill":
            all_out = function(function(a, np.full_like(a, 63)), np.ones_like(a))
            values = np.where(wide, all_out, values)
        return Answer(wrapped(dtype, values)).mark("wide_shift", wide)

    return operation


def bitwise_invert(dtype: Dtype, _: Rules, a: Array) -> Answer:
    return Answer(wrapped(dtype, a == 0 if dtype is BOOL else ~a))


OPERATIONS: dict[str, Operation] = {
    "add": _overflowing(np.add),
    "subtract": _overflowing(np.subtract),
    "multiply": _overflowing(np.multiply),
    "floor_divide": floor_divide,
    "remainder": remainder,
    "pow": pow,
    "minimum": _plain(np.minimum),
    "maximum": _plain(np.maximum),
    "negative": _overflowing(np.negative),
    "abs": _overflowing(np.abs),
    "sign": _plain(np.sign),
    **dict.fromkeys(("floor", "ceil", "trunc", "round"), _plain(np.positive)),
    "where": _plain(np.where),
    "bitwise_and": _plain(np.bitwise_and),
    "bitwise_or": _plain(np.bitwise_or),
    "bitwise_xor": _plain(np.bitwise_xor),
    "bitwise_invert": bitwise_invert,
    "bitwise_left_shift": _shift(np.left_shift),
    "bitwise_right_shift": _shift(np.right_shift),
    "square": _overflowing(lambda a: a * a),
    "relu": _plain(lambda a: np.maximum(a, 0)),
    "clip": clip,
    "trunc_divide": trunc_divide,
    "fmod": fmod,
}
