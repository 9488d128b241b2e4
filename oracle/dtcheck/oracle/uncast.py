"""Binary operations on operands that are not first cast to the result dtype.

Such operands may have more bits than `floats` can work with, so this goes through fractions.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from . import complexes, floats
from .dtypes import BOOL, F64, Dtype, Kind
from .ops import OPS, Gives
from .rounding import encode, from_fraction
from .rules import Rules
from .tensor import Answer, Array, from_parts, wrapped

EXACT: dict[str, Callable[[Fraction, Fraction], Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "minimum": min,
    "maximum": max,
}


def apply(op: str, dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    """The operands are i64, u64, f64 or c128. `dtype` is a float or complex."""
    if dtype.kind is Kind.COMPLEX:
        a, b = a.astype(np.complex128), b.astype(np.complex128)
    if OPS[op].gives is Gives.COMPARISON:  # Python compares an int with a float exactly
        return Answer(wrapped(BOOL, getattr(np, op)(a.astype(object), b.astype(object))))
    if dtype.kind is not Kind.COMPLEX:
        return _real(op, dtype, rules, a, b)
    if OPS[op].accuracy.roundoffs:
        return complexes.OPERATIONS[op](dtype, rules, a, b)
    parts = (_real(op, dtype.part, rules, part(a), part(b)).tensor for part in (np.real, np.imag))
    return Answer(from_parts(dtype, *parts))


def _real(op: str, dtype: Dtype, rules: Rules, a: Array, b: Array) -> Answer:
    x, y = a.astype(np.float64), b.astype(np.float64)
    if op not in EXACT or (op == "divide" and rules.division == "reciprocal"):
        return floats.OPERATIONS[op](dtype, rules, x, y)
    # f64 gives the special values and the sign of a zero.
    rough = floats.OPERATIONS[op](F64, Rules(rounding=rules.rounding), x, y)
    values = rough.tensor.floats().copy()
    divides = op in ("divide", "floor_divide", "remainder")
    for at in np.flatnonzero(np.isfinite(x) & np.isfinite(y) & ((y != 0) | (not divides))):
        exact = Fraction(EXACT[op](Fraction(a[at].item()), Fraction(b[at].item())))
        values[at] = from_fraction(exact, dtype, rules.rounding) if exact else values[at] * 0
    answer = encode(values, dtype, rules).mark("open", rough.marked("open"))
    return floats.either_zero(answer, rough.marked("zero_sign"))
