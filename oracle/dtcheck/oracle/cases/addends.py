"""Rows of numbers to be summed, as f64 or c128 arrays of values that a dtype holds."""

import math
from collections.abc import Callable

import numpy as np

from ..complexes import combined
from ..dtypes import Dtype, Kind, Specials, accumulator_of
from ..random_bits import Random, Shape
from ..rounding import nearest
from ..tensor import Array, Tensor, from_parts, wrapped
from .samples import finite, unsigned_if_need_be


def held(dtype: Dtype, values: Array) -> Tensor:
    """The nearest elements of any dtype. Integers wrap, and NaN and inf stay."""
    if dtype.kind is Kind.COMPLEX:
        return from_parts(dtype, held(dtype.part, values.real), held(dtype.part, values.imag))
    if dtype.is_a(Kind.WHOLE):
        return wrapped(dtype, np.asarray(values).astype(np.int64))
    values = unsigned_if_need_be(values, dtype)
    return nearest(np.where(np.isinf(values), values, finite(values, dtype).floats()), dtype)


def drawn(dtype: Dtype, draw: Callable[..., Array], *arguments: object) -> Tensor:
    """A complex dtype draws twice."""
    values = draw(*arguments)
    return held(dtype, combined(values, draw(*arguments)) if dtype.kind is Kind.COMPLEX else values)


def ceiling(dtype: Dtype, length: int) -> float:
    """A power of two, so many of which overflow no accumulator that can overflow."""
    part = dtype.part
    if part.specials is Specials.FINITE:
        return 2.0 ** min(part.emax, 4)
    return 2.0 ** min(part.emax - length.bit_length(), 4)


def within_range(dtype: Dtype, rows: Array) -> Array:
    """Keeps only some terms, where so many of the least value would overflow."""
    length = rows.shape[-1]
    step = int(min(max(dtype.part.least / ceiling(dtype, length), 1), length))
    return rows if step == 1 else np.where(np.arange(length) % step == 0, rows, 0)


def level(dtype: Dtype, length: int) -> float:
    """The one value of a long row, at which a narrow accumulator stalls."""
    return max(min(ceiling(dtype, length), 1.0), dtype.part.least)


def spare_digits(dtype: Dtype, length: int) -> int:
    """How many bits the terms may span if their sum is to be exact in a wide accumulator."""
    return accumulator_of(dtype).precision - length.bit_length() - 2


def on_grid(dtype: Dtype, random: Random, shape: Shape, top: float, digits: int) -> Array:
    """Positive values of the dtype up to `top`, all multiples of top / 2^digits."""
    part = dtype.part
    unit = max(top * 2.0**-digits, part.least if part.bits <= 8 else part.least_normal)
    return finite(random.integers(1, max(int(top / unit), 1), shape) * unit, part).floats()


def pairing(random: Random, length: int) -> tuple[Array, Array]:
    """Indices and signs that deal a row out as opposite pairs, but for one or two elements.

    The total is then small while partial sums are not, so a single rounding on the way, or a
    single element dropped, shows in the result.
    """
    places = np.arange(length)
    paired = places < (length - 1) // 2 * 2
    order = random.order(length)
    return np.where(paired, places & ~1, places)[order], np.where(
        paired & (places % 2 == 1), -1, 1
    )[order]


def cancelling(rows: Array, random: Random) -> Array:
    index, signs = pairing(random, rows.shape[-1])
    return np.asarray(rows[..., index] * signs)


def sparse_rows(dtype: Dtype, length: int) -> Array:
    """Long rows of two terms, whose sum any accumulator gives exactly, in any order.

    The terms are about as large as the length, so that a mean does not underflow.
    """
    unit = 2.0 ** min(dtype.part.emax - 1, length.bit_length())
    rows = np.zeros((3, length))
    rows[0, [0, -1]] = 1, 2
    rows[1, [length // 3, length // 2]] = -2, -1
    rows[2, [1, -2]] = -1, 2
    return rows * unit


def _up_and_down(rising: Array, falling: Array) -> Array:
    """A row of four more terms, whose sum is 3. The ones meet the large partial sums."""
    return np.concatenate([rising[:1], [1], rising[1:], [1, 0], -falling[:0:-1], [1], -falling[:1]])


def peak_rows(length: int, span: int, bits: int) -> list[Array]:
    """Terms of up to 2^span rise to a power of two, and cancel. Each row needs one more fraction
    bit of an accumulator than the row before, and the last needs `bits` if the length allows."""
    half, rows = length // 2 - 2, []
    for power in range(bits - 15, bits + 1):
        if (count := 2 ** max(power - span, 0)) <= half:
            rising = np.where(np.arange(half) < count, 2.0**power / count, 0)
            rows.append(_up_and_down(rising, rising))
    return rows


def level_rows(dtype: Dtype, random: Random, length: int, span: int) -> list[Array]:
    """For each power of two from 8 to 2^(span + 1), many terms just below it. They overrun an
    accumulator that promotes less often than it says. Only rising terms are odd, so that what it
    loses does not cancel."""
    half, rows = length // 2 - 2, []
    odd = random.order(half)[: half // 16 * 2]
    for power in range(3, span + 2):
        level = 2.0**power - 2.0 ** max(power - dtype.part.precision, 1)
        rising, falling = np.full((2, half), level)
        rising[odd], falling[odd] = 1, np.arange(odd.size) % 2 * 2
        rows.append(_up_and_down(rising, falling))
    return rows


def small_unit(dtype: Dtype, length: int) -> float:
    """1, 2 and 3 times this are numbers of the dtype, and `length` of them do not overflow."""
    if dtype.is_a(Kind.WHOLE):
        return 1.0
    return max(min(math.ldexp(ceiling(dtype, length), -2), 1.0), dtype.part.least)
