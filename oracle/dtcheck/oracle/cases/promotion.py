"""Operands of two dtypes.

A backend may give another dtype than the reference does, and the runner then computes the result
in that one. So no value here is open, or overflows an f8, in any dtype that a library might choose.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from ..dtypes import BOOL, E8M0, Dtype, Kind, of_kind
from ..elementwise import numbers
from ..promotion import MixError
from ..random_bits import Random
from ..tensor import Answer, Array, Call, Tensor, joined, wrapped
from . import wider
from .addends import held
from .case import Case, Check, added_later, answered, case
from .samples import both_signs, distinct, finite, from_integers
from .scalars import Number, host_scalar, with_precision_choice

COUNT = 36


def cases() -> Iterator[Case]:
    for a in of_kind(Kind.UNQUANTIZED):
        for b in of_kind(Kind.UNQUANTIZED):
            yield case(("promote", a, b, "values"), _checks, a, b)


def _checks(a: Dtype, b: Dtype) -> Iterator[Check]:
    left, right = _pool(a, b), _pool(b, a)
    x, y = _dealt(left, right)
    for pair in ((x, y), (x, right[0]), (left[0], y)):
        yield _mixed("add", *pair)
    scalar = host_scalar(_scalar(a, b))
    for pair in ((x, scalar), (scalar, x)):
        call, answer = with_precision_choice(Call("add", pair))
        yield call, (answer,)
    yield _mixed("divide", *_dealt(*_divisible(left, right)))
    if Kind.COMPLEX not in (a.kind, b.kind):
        x, y = _dealt(_comparable(a, b), _comparable(b, a))
        both_whole = a.is_a(Kind.WHOLE) and b.is_a(Kind.WHOLE)
        yield _mixed("less", *(_with_neighbours(x, y) if both_whole else (x, y)))
    if wider.is_wider(b, a):
        yield from added_later(wider.checks(a, b))


def _with_neighbours(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Adds the greatest integers that both hold, one apart, which a float would take for equal."""
    top = min(x.dtype.highest, y.dtype.highest)
    upper = range(top, max(top - 4, 0), -1)
    lower = [n - 1 for n in upper]
    left, right = from_integers(x.dtype, [*lower, *upper]), from_integers(y.dtype, [*upper, *lower])
    return joined(x, left), joined(y, right)


def _mixed(op: str, x: Tensor, y: Tensor) -> Check:
    call = Call(op, (x, y))
    try:
        return answered(call)
    except MixError:
        if op == "less":  # whichever common dtype a backend finds, the answer is the same
            return call, (Answer(wrapped(BOOL, numbers(x) < numbers(y)), may_refuse=True),)
        shape = np.broadcast_shapes(x.shape, y.shape)
        return call, (Answer(wrapped(BOOL, np.zeros(shape, bool)), refused=True),)


def _dealt(left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
    """Each value meets the one at its own place in the other pool, and then some others."""
    places, random = np.arange(COUNT), Random("promote")
    others = np.where(places < COUNT // 2, places, random.integers(0, 1000, COUNT))
    return left[places % left.data.size], right[others % right.data.size]


def _limits(*dtypes: Dtype) -> tuple[float, float]:
    """Two values within these add up to a number that each small float among the dtypes spans."""
    high = min([d.largest / 2 for d in dtypes if d.kind is Kind.SMALL_FLOAT], default=math.inf)
    return (2.0**-20, min(high, 2.0**40)) if E8M0 in dtypes else (-high, high)


@cache
def _pool(dtype: Dtype, other: Dtype) -> Tensor:
    """Values that need all of the dtype's range or precision. The first stands alone, as 0-d."""
    low, high = _limits(dtype, other)
    if dtype.is_a(Kind.WHOLE):
        top = dtype.highest
        first = top if other.is_a(Kind.WHOLE) else min(top, 2051)  # finite, yet inexact, in f16
        wide = [2**bits + 1 for bits in (7, 8, 11, 15, 16, 24, 31, 32, 53)]
        integers = [first, top, dtype.lowest, 1, -1, 3, 0, -7, 2, 100, *wide, top // 3]
        return distinct(from_integers(dtype, (n for n in integers if low <= n <= high)))
    part = dtype.part
    values = [0.1, 1 + 2.0**-part.mantissa_bits, 3.14, 0.5, 2, 1000.7, 1e-3, 70000.3, 1e10, 1e60]
    reals = distinct(finite(both_signs(np.array(values)), part)).floats()
    reals = reals[(reals >= low) & (reals <= min(high, part.largest / 2))]
    return held(dtype, reals + 1j * np.roll(reals, 3) if dtype.kind is Kind.COMPLEX else reals)


def _scalar(a: Dtype, b: Dtype) -> Number:
    """Of b's kind, and within a's range."""
    if b is BOOL:
        return True
    if b.kind is Kind.COMPLEX:
        return 0.1 - 3.14j
    if b.is_a(Kind.FLOATS):
        return 0.5 if a is E8M0 else 0.1
    if a is E8M0:
        return 2
    if a.bits == 2 and a.lowest:
        return -2 if b.lowest else 1
    return -3 if b.lowest and (a.lowest or not a.is_a(Kind.WHOLE)) else 3


def _divisible(left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
    """Divisors of at least 1. A complex quotient is exact by any method, with no part zero."""
    if Kind.COMPLEX not in (left.dtype.kind, right.dtype.kind):
        return left, right[np.abs(numbers(right) * 1.0) >= 1]
    if left.dtype.kind is Kind.COMPLEX:
        left = held(left.dtype, np.array([1 + 2j, 0.5 - 1.5j, 3 + 1j, -2 + 0.5j, 1.5 + 3j]))
    else:
        size = np.abs(numbers(left) * 1.0)
        left = left[(size > 0) & (size < 2.0**40)]
    powers = np.array([1.0] if right.dtype is BOOL else [1.0, 2.0, 4.0])
    return left, held(
        right.dtype, powers * (1 + 1j) if right.dtype.kind is Kind.COMPLEX else powers
    )


def _kept_by(dtype: Dtype, values: Array) -> Array:
    if dtype.is_a(Kind.WHOLE):
        kept = (values >= dtype.lowest) & (values <= dtype.highest) & (values == np.trunc(values))
        return np.asarray(values[kept])
    return np.asarray(values[finite(values, dtype).floats() == values])


def _comparable(dtype: Dtype, other: Dtype) -> Tensor:
    """A result of bool does not show the common dtype, so every plausible one holds these."""
    if dtype.is_a(Kind.WHOLE) and other.is_a(Kind.WHOLE):
        shared = min(dtype.highest, other.highest)
        edges = [shared - (dtype.highest == shared), dtype.highest, dtype.lowest, -1, 0, 1, shared]
        return from_integers(dtype, edges)
    if dtype.is_a(Kind.FLOAT) and other.is_a(Kind.FLOAT):
        return finite(both_signs(np.array([0.1, 3.14, 1, 1e-3, 1000.7, 70000.3, 0])), dtype)
    values = _kept_by(dtype, np.array([1, 2, 0, -1, 4, -2, 3, 0.5, 1.5, -0.5, 6, -3, 100]))
    if other.is_a(Kind.FLOATS):
        values = _kept_by(other, values)
    return held(dtype, values)
