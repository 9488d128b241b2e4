"""Operands whose products are chosen powers of two, so that a sum can be any chosen integer."""

from dataclasses import dataclass

import numpy as np

from ..dtypes import F32, Dtype, Kind
from ..tensor import Array

LADDER_LENGTH = 256  # its ends lie in different blocks of any matrix unit
RUN_POWERS = 18  # of the terms of a run: enough for 22 fraction bits, promoted every 16 terms
TOP = F32.mantissa_bits  # a sum is pinned below 2^(TOP + 1) units


@dataclass(frozen=True)
class Factors:
    """Values that the dtypes hold. The terms lie along the rows of both."""

    rows: Array
    columns: Array


def exponents(dtype: Dtype) -> range:
    """Of the powers of two that the dtype holds. Subnormals count where there are few others."""
    if dtype.is_a(Kind.INTEGERS):
        return range(dtype.highest.bit_length())
    return range(dtype.emin - (dtype.mantissa_bits if dtype.bits < 8 else 0), dtype.emax + 1)


def _middle(dtype: Dtype, span: int) -> range:
    """`span` + 1 exponents, as near to 0 as the dtype has them."""
    held = exponents(dtype)
    first = max(min(-(span // 2), held[-1] - span), held[0])
    return range(first, first + span + 1)


class ExactTerms:
    """Each term is 2^0 to 2^`span` units, and the unit is 2^`unit_exponent`."""

    def __init__(self, a: Dtype, b: Dtype) -> None:
        most_a, most_b = len(exponents(a)) - 1, len(exponents(b)) - 1
        self.span = min(most_a + most_b, TOP)
        span_b = min(most_b, max(self.span // 2, self.span - most_a))
        self._a, self._b = _middle(a, self.span - span_b), _middle(b, span_b)
        self.unit_exponent = self._a[0] + self._b[0]
        self._signed_rows = b.kind is Kind.UNSIGNED

    def _split(self, powers: Array) -> tuple[Array, Array]:
        """The two factors of terms of 2^`powers` units."""
        of_b = np.minimum(powers, len(self._b) - 1)
        return np.ldexp(1.0, self._a[0] + powers - of_b), np.ldexp(1.0, self._b[0] + of_b)

    def _signed(self, rows: Array, columns: Array, signs: Array) -> Factors:
        """Gives the sign of each term to an operand that can hold it."""
        return (
            Factors(rows * signs, columns) if self._signed_rows else Factors(rows, columns * signs)
        )

    def _digits(self, numbers: Array) -> tuple[Array, Array]:
        """Which terms add up to each number, and the power of each. The greatest one repeats."""
        span = min(self.span, int(numbers.max()).bit_length())
        repeats = np.arange(numbers.max() >> span)
        low = numbers[:, None] >> np.arange(span) & 1
        digits = np.hstack([low, repeats < numbers[:, None] >> span])
        return digits, np.concatenate([np.arange(span), np.full(len(repeats), span)])

    def sums(self, of_rows: Array, of_columns: Array) -> Factors:
        """Element (i, j) is `of_rows[i] + of_columns[j]` units, or the negative of that."""
        (left, powers), (right, more) = self._digits(of_rows), self._digits(of_columns)
        a, b = self._split(np.concatenate([powers, more]))
        rows = np.hstack([left, np.ones((len(left), len(more)))]) * a
        columns = np.hstack([np.ones((len(right), len(powers))), right]) * b
        if self._signed_rows:
            return Factors(rows * (-1.0) ** np.arange(len(rows))[:, None], columns)
        return Factors(rows, columns * (-1.0) ** (np.arange(len(columns))[:, None] // 3))

    def ladder(self) -> Factors:
        """Row F adds 2^F units, then one unit, and at last takes the 2^F away.

        An accumulator of fewer than F fraction bits gives 0 for 1. The columns differ in the place
        of the unit, for kernels that deal the terms out to lanes, and in its sign.
        """
        places = np.array([1, 2, 4, 8, 16, 32, 64, 128, 3, 7, 15, 31, 63, 127, 129, 254])
        powers = np.arange(1, self.span + 1)
        # `b` has one great factor for all rows, so the low rungs take a pair of terms of their own.
        is_low = powers < len(self._b) - 1
        rows, columns = np.zeros((len(powers), LADDER_LENGTH)), np.zeros((16, LADDER_LENGTH))
        rows[:, places], columns[np.arange(16), places] = self._split(np.asarray(0))
        signs = np.ones(LADDER_LENGTH)
        signs[places[8:]] = -1
        free = [k for k in range(5, LADDER_LENGTH) if k not in places]
        for row, power in enumerate(powers):
            ends = [free[row], free[-1 - row]] if is_low[row] else [0, LADDER_LENGTH - 1]
            rows[row, ends], columns[:, ends] = self._split(np.asarray(power))
            signs[ends[1]] = -1
        return self._signed(rows, columns, signs)

    def runs(self, longest: int) -> Factors:
        """Each column adds a run of equal terms that ends in one unit, and then takes the run away.

        No term is great, but the running sum is. So this shows how often partial sums move to f32,
        and many fraction bits in dtypes of little range. The terms are 1.5 times a power of two, so
        that a run passes a power of two which half of it does not reach.
        """
        top_a, top_b = len(self._a) - 1, len(self._b) - 1
        count = min(top_a, max(6, RUN_POWERS - top_b))
        halvings, shifts = np.divmod(np.arange(16)[:, None], 3)
        k, lengths = np.arange(longest), longest >> halvings
        is_unit = np.isin(k + 1, lengths)
        run_a = np.ldexp(1.5, self._a[0] + np.arange(1, count + 1))[:, None]
        run_b = np.ldexp(1.0, self._b[0] + np.minimum((2 - shifts) * count, top_b))
        run_b = np.where((k < lengths) & ~is_unit, run_b, 0)
        unit_a, unit_b = self._split(np.asarray(0))
        rows = np.hstack([np.where(is_unit, unit_a, run_a), np.where(is_unit, 0, run_a)])
        columns = np.hstack([np.where(k + 1 == lengths, unit_b, run_b), run_b])
        return self._signed(rows, columns, np.repeat([1, -1], longest))
