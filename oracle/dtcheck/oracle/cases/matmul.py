"""Inputs for `matmul`."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ..dtypes import DTYPES, F16, F32, I8, U8, Dtype, Kind
from ..ops import OPS
from ..random_bits import Random
from ..tensor import Array, Call, Tensor, wrapped
from . import samples, shapes, sizes
from .addends import (
    ceiling,
    drawn,
    held,
    level,
    on_grid,
    pairing,
    spare_digits,
    sparse_rows,
    within_range,
)
from .case import Case, Check, added_later, answered, case

Factors = Iterator[tuple[Tensor, Tensor]]

BATCHES = (
    ((2, 3, 4), (2, 4, 5)),
    ((2, 3, 4), (4, 5)),
    ((3, 4), (2, 4, 5)),
    ((2, 1, 3, 3), (3, 3, 3)),
    ((2, 1, 2, 1, 2, 3), (3, 1, 2, 3, 2)),
    ((0, 3, 4), (4, 2)),
    ((0, 4), (4, 3)),
)
# Rows, inner length and columns: vectors, squares, and more than one tile of a blocked kernel.
SIZES = ((1, 1, 1), (1, 67, 1), (67, 9, 1), (1, 9, 67), (8, 8, 8), (131, 2, 3), (67, 520, 37))
MIXED = [(U8, I8), (F16, F32), (F32, F16), (DTYPES["bf16"], F32), (F32, DTYPES["bf16"])]


def cases() -> Iterator[Case]:
    for a, b in [(dtype, dtype) for dtype in OPS["matmul"].takes] + MIXED:
        yield from cases_of(a, b)


def cases_of(a: Dtype, b: Dtype) -> Iterator[Case]:
    values = _integer_values if a.is_a(Kind.INTEGERS) else _float_values
    for check, factors in (("values", values), ("layout", _layout)):
        yield case(("matmul", a, b, check), _checks, factors, a, b)


def _factors(make: Callable[..., Factors], a: Dtype, b: Dtype) -> Factors:
    """`make` takes the narrower dtype first."""
    random = Random("matmul", a.kind.name)
    if a.bits <= b.bits:
        return make(a, b, random)
    return ((_transposed(right), _transposed(left)) for left, right in make(b, a, random))


def _transposed(x: Tensor) -> Tensor:
    return Tensor(x.dtype, x.data.swapaxes(-1, -2).copy())


def _checks(factors: Callable[..., Factors], a: Dtype, b: Dtype) -> Iterator[Check]:
    for pair in _factors(factors, a, b):
        yield answered(Call("matmul", pair))
    if b.is_a(Kind.FLOATS) and a is b and b.bits < 32:
        yield from added_later([_sparse_product(b, 1031 if factors is _layout else 4096)])
    if factors is not _layout:
        yield from added_later(map(answered, sizes.matmul_calls(a, b)))


def _sparse_product(dtype: Dtype, k: int) -> Check:
    """A long inner axis that can fail under `accumulate: narrow`."""
    rows, columns = sparse_rows(dtype, k), np.tile([1.0, -1.0], (k, 1))
    return answered(Call("matmul", (held(dtype, rows), held(dtype, columns))))


def _integer_values(a: Dtype, b: Dtype, random: Random) -> Factors:
    yield samples.landmarks(a).reshape((-1, 1)), samples.landmarks(b).reshape((1, -1))
    for k in (2, 7, 100, 1000):
        yield wrapped(a, random.words((6, k))), wrapped(b, random.words((k, 5)))
    yield held(a, random.integers(0, 1, (6, 5))), held(b, random.integers(0, 1, (5, 4)))
    # Two extreme products pass 16 bits, 1,031 pass the precision of f32, and 33,333 pass i32.
    for k in (2, 4, 64, 1031, *((33333,) if a is b is U8 else ())):
        rows, columns = (
            np.tile(samples.from_integers(d, [d.highest, d.lowest, d.highest - 1]).data, (k, 1))
            for d in (a, b)
        )
        yield Tensor(a, rows.T), Tensor(b, columns)


def _float_values(a: Dtype, b: Dtype, random: Random) -> Factors:
    for k in (1, 2, 3):  # exact in any accumulator
        yield drawn(a, random.choice, [1, -1, 0], (6, k)), drawn(b, random.choice, [1, -1], (k, 5))
    yield from _selections(a, b, random)
    for k in (8, 256, 4096):
        yield from _exact_when_wide(a, b, random, k)
    for k in (1, 7, 100, 1000):
        top = min(round(math.log2(ceiling(a, k))), 1)
        left = drawn(a, random.scattered, top - 4, top - 1, (12 if k < 100 else 3, k))
        yield left, drawn(b, random.scattered, -2, -1, (k, 11 if k < 100 else 4))
    if a.kind is not Kind.COMPLEX:
        yield from _edges(a, b)


def _selections(a: Dtype, b: Dtype, random: Random) -> Factors:
    """A permutation matrix must pass nearly every bit of the other operand through."""

    def full(dtype: Dtype) -> Array:
        digits = min(dtype.part.mantissa_bits, spare_digits(b, 1))
        fractions = random.integers(0, 2**digits - 1, (16, 16)) / 2**digits
        return np.asarray((1 + fractions) * random.signs((16, 16)))

    permutation = np.eye(16)[random.order(16)]
    yield drawn(a, full, a), held(b, permutation)
    yield held(a, permutation), drawn(b, full, b)


def _exact_when_wide(a: Dtype, b: Dtype, random: Random, k: int) -> Factors:
    top, (index, signs) = ceiling(a, k), pairing(random, k)
    digits = min(spare_digits(b, 2 * k) - 1, a.part.precision + 4)
    count = 16 if k == 8 else 3

    def rows() -> Array:
        return on_grid(a, random, (count, k), top, digits)

    def columns() -> Array:
        return random.choice([1, 0.5, -1, -0.5], (k, count - 1))

    if k == 8:  # the last rounding has work to do
        yield drawn(a, rows), drawn(b, columns)
    yield drawn(a, lambda: rows()[:, index] * signs), drawn(b, lambda: columns()[index])
    yield held(a, within_range(a, np.full((2, k), level(a, k)))), held(b, np.ones((k, 2)))


def _edges(a: Dtype, b: Dtype) -> Factors:
    mixer = held(b, np.array([[1.0, 0, -1, 1], [1, 1, 1, 0]]))  # a zero does not hide inf or NaN
    if a.nan_code:
        rows = [[math.nan, 1], [1, math.nan], [1, 2]]
        if a.has_inf:
            rows += [[math.inf, 1], [2, -math.inf], [math.inf, math.inf]]
        yield held(a, np.array(rows)), mixer
    yield held(a, np.array([[-0.0, -0.0], [1, 1]])), mixer
    yield held(a, np.array([[a.least], [a.least_normal / 2]])), held(b, np.array([[1.0, 2, -4]]))
    yield held(a, np.array([[0.5], [-1]])), held(b, np.array([[b.least_normal]]))
    yield held(a, np.array([[2.0], [-2], [1]])), held(b, np.array([[2.0**b.emax]]))


def _layout(a: Dtype, b: Dtype, random: Random) -> Factors:
    inner = shapes.lengths(a if a is b else U8)
    # The inner axis and the columns each take every length, in different orders.
    extents = [(2, k, n) for k, n in zip(inner, [1, *inner[:0:-1]], strict=True)]
    extents += [(3, 2, 0), *SIZES]
    for left, right in [((m, k), (k, n)) for m, k, n in extents] + list(BATCHES):
        if a.is_a(Kind.INTEGERS):
            yield wrapped(a, random.words(left)), wrapped(b, random.words(right))
            continue
        # Every third column has one term, so that even a narrow accumulator is exact there.
        row, column = np.indices(right[-2:])
        kept = (column % 3 != 1) | (row == right[-2] - 1 - column // 3 % max(right[-2], 1))
        unit = 2.0**-3 if a.nan_code and a.part.largest < 32 else 1.0  # or long sums overflow
        yield (
            drawn(a, random.choice, np.array([0.5, -0.5, 1, -1, 1.5, -1.5]) * unit, left),
            drawn(b, _thinned, random, right, kept),
        )


def _thinned(random: Random, shape: shapes.Shape, kept: Array) -> Array:
    return np.where(kept, random.choice([1.0, -1.0], shape), 0.0)
