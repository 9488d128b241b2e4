"""Builds the inputs of a `scaled_matmul` at one granularity, from operands of any shape."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..dtypes import Dtype, Kind
from ..random_bits import Random
from ..rounding import nearest
from ..tensor import Array, Tensor, wrapped
from .exact_terms import Factors
from .granularities import Blocks, Granularity

Inputs = tuple[Tensor, ...]
# Gives the scales of `a` (side 0) or `b` (side 1), in a shape. Terms lie along the rows of both.
Scales = Callable[[int, Dtype, tuple[int, ...]], Array]


def _round_up(count: int, unit: int) -> int:
    return -(-count // unit) * unit


def _resized(lines: Array, count: int, length: int) -> Array:
    """Further lines repeat the first ones. Zeros go on both sides, so the terms span two blocks."""
    resized, first = np.zeros((count, length)), (length - lines.shape[1]) // 2
    resized[:, first : first + lines.shape[1]] = lines[np.arange(count) % max(len(lines), 1)]
    return resized


def _held(dtype: Dtype, values: Array) -> Tensor:
    is_integer = dtype.is_a(Kind.INTEGERS)
    return wrapped(dtype, values.astype(np.int64)) if is_integer else nearest(values, dtype)


def _transposed(x: Tensor) -> Tensor:
    return Tensor(x.dtype, x.data.T.copy())


@dataclass(frozen=True)
class Product:
    """The operand dtypes and the granularity of some calls."""

    a: Dtype
    b: Dtype
    granularity: Granularity

    @property
    def sides(self) -> tuple[Blocks, Blocks]:
        return self.granularity.a, self.granularity.b

    def shape(self, m: int, k: int, n: int, blocks: int = 1) -> tuple[int, int, int]:
        """The least that fits, with so many blocks along M and N.

        K has two or more, or a backend could not tell the scales from those of whole rows.
        """
        rows, inner, columns = self.granularity.multiples
        a, b = self.sides
        return (
            _round_up(max(m, blocks * a.outer) if m else 0, rows),
            _round_up(max(k, 2 * a.inner, 2 * b.inner) if k else 0, inner),
            _round_up(max(n, blocks * b.outer) if n else 0, columns),
        )

    def inputs(self, factors: Factors, scales: Scales) -> Inputs:
        m, k, n = self.shape(len(factors.rows), factors.rows.shape[1], len(factors.columns))
        a, b = (
            _held(self.a, _resized(factors.rows, m, k)),
            _held(self.b, _resized(factors.columns, n, k)),
        )
        made = []
        for side, (blocks, outer) in enumerate(zip(self.sides, (m, n), strict=True)):
            shape = blocks.counts(outer, k)
            values = 1.0 if blocks.is_one else scales(side, blocks.dtype, shape)
            made.append(_held(blocks.dtype, np.broadcast_to(values, shape)))
        return a, _transposed(b), made[0], _transposed(made[1])

    def split(self, exponent: int) -> tuple[int, int]:
        """Exponents of the two scales that add up to this one, as far as their dtypes reach."""
        a, b = self.sides
        of_a = 0 if a.is_one else within(a.dtype, exponent // 2)
        return of_a, within(b.dtype, exponent - of_a)

    def shifted(self, factors: Factors, exponent: int, by: tuple[float, float] = (1, 1)) -> Inputs:
        """All scales of an operand are equal. They multiply the sum by `by` and 2^`exponent`."""
        # A kernel may scale its weights in 16 bits, so the activations take what could overflow.
        is_weight_only = self.granularity.a.is_one
        exponents = self.split(min(exponent, 0) if is_weight_only else exponent)
        if is_weight_only:
            factors = Factors(np.ldexp(factors.rows, exponent - exponents[1]), factors.columns)
        return self.inputs(factors, lambda side, *_: np.ldexp(by[side], exponents[side]))


def within(dtype: Dtype, exponent: int) -> int:
    return min(max(exponent, dtype.emin), dtype.emax)


def small_integers(dtype: Dtype, random: Random, shape: tuple[int, int]) -> Array:
    """None is zero, and every float holds them as normal numbers."""
    if dtype.bits == 2 and dtype.lowest:
        return random.choice([1.0, 1, -1, -2], shape)
    return random.choice(
        [1.0, 2, 3] if dtype.lowest == 0 and dtype.is_a(Kind.INTEGERS) else [1.0, -1, 2, -2, 3, -3],
        shape,
    )


def short_scales(random: Random, exponents: tuple[int, int] = (0, 0)) -> Scales:
    """Of up to three bits, so that sums of small integers stay pinned. Neighbours differ."""

    def draw(side: int, dtype: Dtype, shape: tuple[int, ...]) -> Array:
        options = [0.5, 4, 1, 2] if dtype.kind is Kind.SCALE else [0.75, 1.25, 0.5, 1.75, 1.5]
        rows, columns = shape or (1, 1)
        # Each step along a row or a column changes the scale, and the first is no power of two.
        steps = [random.integers(1, len(options) - 1, count) for count in (rows, columns)]
        down, across = (np.cumsum(each) - each[:1] for each in steps)
        chosen = np.array(options)[(side + down[:, None] + across) % len(options)]
        return np.asarray(np.ldexp(chosen, exponents[side]).reshape(shape))

    return draw
