"""Rows of numbers to be summed, as f64 or c128 arrays of values that a dtype holds."""

import math
from collections.abc import Callable

import numpy as np

from ..complexes import combined
from ..dtypes import F32, F64, Dtype, Kind, Specials
from ..random_bits import Random, Shape
from ..rounding import nearest
from ..tensor import Array, Tensor, from_parts, wrapped
from .samples import finite


def held(dtype: Dtype, values: Array) -> Tensor:
    """The nearest elements of any dtype. Integers wrap, and NaN and inf stay."""
    if dtype.kind is Kind.COMPLEX:
        return from_parts(dtype, held(dtype.part, values.real), held(dtype.part, values.imag))
    if dtype.is_a(Kind.WHOLE):
        return wrapped(dtype, np.asarray(values).astype(np.int64))
    return nearest(np.where(np.isinf(values), values, finite(values, dtype).floats()), dtype)


def drawn(dtype: Dtype, draw: Callable[..., Array], *arguments: object) -> Tensor:
    """A complex dtype draws twice."""
    values = draw(*arguments)
    return held(dtype, combined(values, draw(*arguments)) if dtype.kind is Kind.COMPLEX else values)


def ceiling(dtype: Dtype, length: int) -> float:
    """A power of two, so many of which overflow no accumulator that can overflow."""
    part = dtype.part
    if part.specials is Specials.FINITE:
        return 2.0**part.emax
    return 2.0 ** min(part.emax - length.bit_length(), 4)


def spare_digits(dtype: Dtype, length: int) -> int:
    """How many bits the terms may span if their sum is to be exact in a wide accumulator."""
    return (F64 if dtype.part is F64 else F32).precision - length.bit_length() - 2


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


def cancelling_rows(dtype: Dtype, random: Random, length: int, unit: float) -> Array:
    """Three units among terms that rise for half of the row, and cancel in the other half.

    In each row of the first kind those add up to a power of two, so that it needs one more bit of
    an accumulator than the row before. Those of the second kind have many terms of one size.
    """
    part, half = dtype.part, length // 2 - 2
    span = part.emax - int(math.log2(unit))
    bits = spare_digits(dtype, 1) + (1 if dtype.kind is Kind.COMPLEX else 2)
    rising = []
    for power in range(bits - 15, bits + 1):
        if (count := 2 ** max(power - span, 0)) <= half:
            rising.append(np.where(np.arange(half) < count, 2.0**power / count, 0))
    for power in range(2, min(span, bits - length.bit_length()) + 1):
        sizes = finite(random.integers(3 << power - 2, 1 << power, half) * unit, part).floats()
        rising.append(np.where(np.arange(half) % 8 == 7, 1, sizes / unit))
    first, ones = np.array(rising or np.ones((1, half))), np.ones((max(len(rising), 1), 1))
    second = -first[:, ::-1]
    pieces = first[:, :1], ones, first[:, 1:], ones, 0 * ones, second[:, :-1], ones, second[:, -1:]
    return np.asarray(np.concatenate(pieces, axis=1) * unit)


def small_unit(dtype: Dtype, length: int) -> float:
    """1, 2 and 3 times this are numbers of the dtype, and `length` of them do not overflow."""
    if dtype.is_a(Kind.WHOLE):
        return 1.0
    return max(min(math.ldexp(ceiling(dtype, length), -2), 1.0), dtype.part.least)
