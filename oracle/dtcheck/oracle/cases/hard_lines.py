"""Rows and columns that hold a product to its full precision and range, with any of them beside
any other. A line is a row of `a` or a column of `b`.

Term k and term K - 1 - k of most lines are equal in size, and their products cancel. So partial
sums are large, and the result is a few small terms that the least loss on the way would change.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..dtypes import Dtype, Kind, Specials, accumulator_of
from ..random_bits import Random
from ..tensor import Array, Tensor
from .addends import held, level_rows

ROWS, COLUMNS = 0, 1
LEAST_LENGTH = 16
SHORT_FRACTION = 13  # the bits that the f8 units of Ada and H100 keep


def precision(dtype: Dtype) -> int:
    return dtype.highest.bit_length() if dtype.is_a(Kind.INTEGERS) else dtype.part.precision


def exponents(dtype: Dtype) -> tuple[int, int]:
    """Of the least normal power of two, and of the greatest."""
    if dtype.is_a(Kind.INTEGERS):
        return 0, precision(dtype) - 1
    if dtype.exponent_bits == 1:  # evenly spaced, as integers are
        return dtype.emin - dtype.mantissa_bits, dtype.emax
    return dtype.part.emin, dtype.part.emax


def cut(integers: Array, digits: int) -> Array:
    """Keeps the leading bits of each."""
    spare = np.maximum(np.frexp(integers)[1] - digits, 0)
    return np.asarray(np.ldexp(np.floor(np.ldexp(integers, -spare)), spare))


def _is_unsigned(dtype: Dtype) -> bool:
    return dtype.kind is Kind.UNSIGNED or not dtype.signed


@dataclass(frozen=True)
class Lines:
    """Makes lines of one length. Each method takes a side, ROWS or COLUMNS, and gives one line."""

    dtypes: tuple[Dtype, Dtype]
    result: Dtype
    length: int
    random: Random
    scale_bits: int = 0  # how many bits scales may add to the sum of a dense line

    # The places in every_kind of the rows, and of the columns, that stay exact under an odd scale.
    SPARE_BITS: ClassVar = ([4, 6, 13], [9, 11, 13])

    @property
    def wide(self) -> Dtype:
        return accumulator_of(self.result)

    @property
    def fraction_bits(self) -> int:
        """How far below the greatest partial sum the unit of an exact sum may lie."""
        counts_both_signs = (
            self.result.kind is Kind.COMPLEX or self.result.specials is Specials.FINITE
        )
        return self.wide.mantissa_bits - counts_both_signs

    @cached_property
    def _places(self) -> tuple[Array, Array, Array]:
        """The terms that do not cancel: of sparse rows, of sparse columns, and of the rest."""
        half = self.length // 2
        chosen = np.array([1, half - 1, 2, half // 2 + 1, 3, half // 2 + 2])
        mirrored = np.stack([chosen, self.length - 1 - chosen], axis=1)
        return mirrored[2:4].ravel(), mirrored[4:].ravel(), mirrored[:2].ravel()

    @property
    def sparse_places(self) -> Array:
        """The terms that must all have one scale. The first and the last are those of a step."""
        return np.concatenate([*self._places[:2], [0, self.length - 1]])

    @cached_property
    def _signs(self) -> tuple[Array, Array]:
        """Products are positive in the first half, and negative in the second."""
        shared = self._mirrored(Random("signs of lines").signs(self.length))
        halves = np.where(np.arange(self.length) < self.length // 2, 1, -1)
        if _is_unsigned(self.dtypes[ROWS]):
            return np.abs(shared), halves
        if _is_unsigned(self.dtypes[COLUMNS]):
            return halves, np.abs(shared)
        return shared * halves, shared

    def _mirrored(self, values: Array) -> Array:
        places = np.arange(self.length)
        made = values[np.minimum(places, places[::-1])]
        return np.where(places == places[::-1], 0, made)

    def _span(self, side: int, span: int) -> int:
        low, high = exponents(self.dtypes[side])
        return min(span, high - low)

    def _exponent(self, side: int, span: int) -> int:
        """Of the unit of a line, so that the product of two units does not underflow the result."""
        low, high = exponents(self.dtypes[side])
        return min(max(-span, -(-self.result.part.emin // 2), low), high - span)

    def _dense(self, side: int, integers: Array, span: int, rest: Array | None = None) -> Array:
        """From integers below 2^(span + 1). Any sparse line of the other side passes through it."""
        line = integers * 1.0
        line[self._places[side]], line[self._places[1 - side]] = 0, 1
        if rest is not None:
            line[self._places[2]] = rest
        return np.asarray(np.ldexp(line, self._exponent(side, span)) * self.random.signs(1))

    def _sparse(self, side: int, integers: list[int], exponent: int) -> Array:
        line = np.zeros(self.length)
        places = np.roll(self._places[side], self.random.integers(0, 3, 1))
        line[places[: len(integers)]] = np.ldexp(np.array(integers, float), exponent)
        return line

    def _magnitudes(self, side: int, span: int) -> Array:
        """Near the top of their binade. Where that leaves no odd ones, a few are 1."""
        dtype = self.dtypes[side]
        top = 2 ** (span + 1)
        drawn = cut(
            self.random.integers(top * 3 // 4 - 1 if span else 1, top - 1, self.length),
            precision(dtype),
        )
        if span >= precision(dtype):
            drawn[self.random.integers(0, 7, self.length) == 0] = 1
        return drawn

    def _cancelling(self, side: int, magnitudes: Array, span: int, rest: Array) -> Array:
        return self._dense(side, self._mirrored(magnitudes) * self._signs[side], span, rest)

    def signs(self, side: int) -> Array:
        """Nothing cancels by design."""
        return self._dense(side, self.random.signs(self.length), 0)

    def hill(self, side: int, span: int) -> Array:
        """Every term counts, and the sum rises for half of them."""
        span = self._span(side, span)
        rest = self.random.integers(1, 2 if span else 1, 4) * [1, 1, 1, 0]
        return self._cancelling(side, self._magnitudes(side, span), span, rest)

    def highest_hill(self, side: int) -> Array:
        spare = self.fraction_bits - self.scale_bits - 1 - (self.length // 2 - 1).bit_length()
        of_rows = self._span(ROWS, max(spare // 2, spare - self._span(COLUMNS, spare)))
        return self.hill(side, spare - of_rows if side else of_rows)

    def step(self, side: int, span: int) -> Array:
        """2^span, three ones, and -2^span. Two of these need the sum of their spans as F."""
        span = self._span(side, span)
        magnitudes = np.where(np.arange(self.length) == 0, 2.0**span, 0)
        return self._cancelling(side, magnitudes, span, np.array([1, 0, 1, 1]))

    def step_spans(self, fraction_bits: int) -> tuple[int, int]:
        """Of a row and a column, which together need so many bits, if the dtypes can."""
        total = min(fraction_bits, self.fraction_bits)
        of_rows = self._span(ROWS, max(total - total // 2, total - self._span(COLUMNS, total)))
        return of_rows, total - of_rows

    def digits(self, side: int) -> Array:
        """As many as stay exact beside a hill of span 1. A result of 16 bits has to round."""
        span = min(
            precision(self.dtypes[side]) - 1,
            self.fraction_bits - self.scale_bits - 2 - self.length.bit_length(),
        )
        span = self._span(side, span)
        signs = self._signs[1 - side] if self.result.bits > 8 else self.random.signs(self.length)
        return self._dense(
            side, self.random.integers(1, 2 ** (span + 1) - 1, self.length) * signs, span
        )

    def inexact(self, side: int) -> Array:
        dtype = self.dtypes[side]
        span = self._span(side, precision(dtype) + 2)
        drawn = cut(self.random.integers(1, 2 ** (span + 1) - 1, self.length), precision(dtype))
        line = self._dense(side, drawn * self.random.signs(self.length), span)
        line[self._places[1 - side]] *= 2.0 ** (span // 2)
        return line

    def _significand(self, side: int) -> tuple[int, int]:
        """An odd integer with every bit that stays exact, and its exponent."""
        span = self._span(side, min(precision(self.dtypes[side]) - 1, self.fraction_bits - 2))
        return 2**span | int(self.random.integers(0, 2**span - 1, 1)[0]) | 1, span

    def large(self, side: int) -> Array:
        value, span = self._significand(side)
        low, high = exponents(self.dtypes[side])
        top = min(high, self.result.part.emax - 1, self.wide.emax // 3)
        return self._sparse(side, [value], max(top - span, low))

    def small(self, side: int) -> Array:
        """Two neighbours that cancel, so that their last bit shows in a narrow result too."""
        value, span = self._significand(side)
        low, high = exponents(self.dtypes[side])
        return self._sparse(
            side, [value, 1 - value], min(max(low, self.result.part.emin // 2), high - span)
        )

    def subnormal(self, side: int) -> Array:
        dtype = self.dtypes[side]
        if dtype.is_a(Kind.INTEGERS):
            return self._sparse(side, [dtype.lowest or dtype.highest], 0)
        digits = min(dtype.part.mantissa_bits, 2)
        return self._sparse(side, [2**digits - 1], dtype.part.emin - digits)

    def tie(self, side: int, rounds_up: bool) -> Array:
        """Terms that add up to a tie of the result, so that a bias of any size changes it."""
        dtype = self.dtypes[side]
        low, high = exponents(dtype)
        bits = min(self.result.part.precision, self.fraction_bits - 2)
        span = self._span(side, bits)
        largest = (
            cut(np.array(2.0 ** (span + 1) - 1), precision(dtype))
            if span < high - low or dtype.is_a(Kind.INTEGERS)
            else 2**span
        )
        left, terms = 2**bits + (3 if rounds_up else 1), []
        for _ in range(4):
            terms.append(int(min(cut(np.array(left * 1.0), precision(dtype)), largest)))
            left -= terms[-1]
        return self._sparse(side, terms, min(max(-span // 2, low), high - span))

    def _tie_and_hill(self, side: int) -> tuple[Array, Array]:
        """A row and a column. Both ties are positive, so that one shows a bias of either sign."""
        rounds_up, bits = side == COLUMNS, self.result.part.precision
        side = side if self._span(side, bits) >= self._span(1 - side, bits) else 1 - side
        hill = self.hill(1 - side, 1)
        tie = self.tie(side, rounds_up) * np.sign(hill)
        return (hill, tie) if side else (tie, hill)

    def operands(self, rows: list[Array], columns: list[Array]) -> tuple[Tensor, Tensor]:
        made = [np.array(rows), np.array(columns)]
        if self.result.kind is Kind.COMPLEX:
            # The turns of a term cancel, so each result lies along one axis, through both parts.
            turns = self.random.choice([1, 1j], self.length)
            made = [
                x * t * self.random.choice([1, 1j], (len(x), 1))
                for x, t in zip(made, (turns, turns.conj()), strict=True)
            ]
        a, b = (
            held(d, np.abs(x) if _is_unsigned(d) else x)
            for d, x in zip(self.dtypes, made, strict=True)
        )
        return a, Tensor(b.dtype, b.data.T.copy())

    def every_kind(self) -> tuple[list[Array], list[Array]]:
        """Rows and columns. A product of one row and one column takes those of the same place."""
        pairs = [(self.highest_hill(ROWS), self.highest_hill(COLUMNS))]
        for bits in (self.fraction_bits, SHORT_FRACTION):
            of_rows, of_columns = self.step_spans(bits)
            pairs.append((self.step(ROWS, of_rows), self.step(COLUMNS, of_columns)))
        for side in (ROWS, COLUMNS):
            other = 1 - side
            own = [
                (self.digits(side), self.hill(other, 1)),
                (self.large(side), self.signs(other)),
                (self.small(side), self.hill(other, 0)),
                (self.subnormal(side), self.signs(other)),
            ]
            pairs += [(y, x) if side else (x, y) for x, y in own]
            pairs.append(self._tie_and_hill(side))
        pairs.append((self.inexact(ROWS), self.inexact(COLUMNS)))
        pairs.append((self.small(ROWS), self.small(COLUMNS)))  # zero, for any constant to show
        return [row for row, _ in pairs], [column for _, column in pairs]

    def graded_steps(self) -> tuple[list[Array], list[Array]]:
        """Among their products is one for each F from 8 up, which one bit fewer gets wrong."""
        of_rows, of_columns = self.step_spans(self.fraction_bits)
        rows = [self.step(ROWS, span) for span in (*range(of_rows, 0, -4), 0)]
        spans = {*range(of_columns, max(of_columns - 4, -1), -1), *range(of_columns, 0, -4)}
        return rows, [self.step(COLUMNS, span) for span in sorted(spans)]

    def graded_levels(self) -> tuple[list[Array], list[Array]]:
        """For an accumulator that promotes less often than it says. The dtypes are signed."""
        span = self._span(ROWS, 12)
        rows = level_rows(self.dtypes[ROWS], self.random, self.length, span)
        columns = np.array([[1], [3]]) * np.ones(self.length)
        return list(np.ldexp(rows, self._exponent(ROWS, span))), list(columns)
