"""Inputs for `sum`, `mean`, `max` and `min`."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from ..dtypes import BOOL, F16, F32, Dtype, Kind, Specials, accumulator_of
from ..ops import Op, original
from ..random_bits import Random
from ..tensor import Array, Call, Tensor, wrapped
from . import samples, shapes
from .addends import (
    cancelling,
    ceiling,
    drawn,
    held,
    level,
    level_rows,
    on_grid,
    peak_rows,
    small_unit,
    spare_digits,
    sparse_rows,
    within_range,
)
from .case import Case, Check, added_later, answered, case

LONG = 4096  # 64 lanes still have 64 terms each


def cases() -> Iterator[Case]:
    for op in original("reduce"):
        for dtype in op.takes:
            yield from cases_of(op, dtype)


def cases_of(op: Op, dtype: Dtype) -> Iterator[Case]:
    yield case((op.name, dtype, "values"), _values, op.name, dtype)
    yield case((op.name, dtype, "layout"), _layout, op.name, dtype)


def _along(op: str, rows: Tensor, both_axes: bool) -> Iterator[Check]:
    yield answered(Call(op, (rows,), axis=1))
    if both_axes:
        yield answered(Call(op, (Tensor(rows.dtype, rows.data.T),), axis=0))


def _values(op: str, dtype: Dtype) -> Iterator[Check]:
    random = Random("extremes" if op in ("max", "min") else "sums", dtype)
    if op in ("max", "min"):
        batches = extremes(dtype, random)
    elif dtype.is_a(Kind.WHOLE):
        batches = _integer_sums(op, dtype, random)
    else:
        batches = _float_sums(op, dtype, random)
    for rows in batches:
        yield from _along(op, rows, both_axes=rows.shape[1] >= 37)
        if rows.shape[1] >= 1000:
            yield answered(Call(op, (rows[0],)))
    if dtype is BOOL:
        yield answered(Call(op, (samples.STRAY_BOOLS,)))
    yield from added_later(_sparse_sums(op, dtype, (1000, LONG)))
    if op in ("sum", "mean") and not dtype.is_a(Kind.WHOLE):
        yield from added_later(_cancelling_sums(op, dtype))


def _cancelling_sums(op: str, dtype: Dtype) -> Iterator[Check]:
    """Exact with 23 fraction bits. With fewer they are wrong, even in a narrow result."""
    part = dtype.part
    bits = accumulator_of(dtype).mantissa_bits - (dtype.kind is Kind.COMPLEX)
    for length in (128, 1024) if part.bits <= 16 or dtype is F32 else (128,):
        least = part.least * length if op == "mean" else part.least_normal / 2
        unit = max(least, 2.0**-14 if part.bits > 8 else part.least_normal / 2)
        span = part.emax - round(math.log2(unit))
        values = peak_rows(length, span, bits)
        if length > 128:
            values += level_rows(dtype, Random("level rows"), length, min(span, 12))
        if values and span >= 1:
            rows = held(dtype, np.array(values) * unit)
            yield from _along(op, rows, both_axes=length == 128)
            yield answered(Call(op, (rows[len(peak_rows(length, span, bits)) - 1],)))


def _sparse_sums(op: str, dtype: Dtype, lengths: tuple[int, ...]) -> Iterator[Check]:
    """Long sums that are large beside their error bound, even that of a narrow accumulator."""
    if not dtype.is_a(Kind.WHOLE) and (op == "mean" or (op == "sum" and dtype.bits < 32)):
        for length in lengths:
            values = sparse_rows(dtype, length)
            if dtype.part.exponent_bits <= 3:  # the mean of those underflows
                values = np.concatenate([values, np.full((1, length), 2.0)])
            rows = held(dtype, values)
            yield from _along(op, rows, both_axes=True)
            yield answered(Call(op, (rows[0],)))


def _stacked(a: Tensor, b: Tensor) -> Tensor:
    return Tensor(a.dtype, np.stack([a.data, b.data], axis=-1))


def extremes(dtype: Dtype, random: Random) -> Iterator[Tensor]:
    marks = samples.landmarks(dtype)
    pairs = _stacked(*samples.crossed(marks, marks))
    numbers = samples.survey(dtype)
    if dtype.is_a(Kind.FLOATS):
        zeros = np.all(pairs.floats() == 0, axis=1)
        yield from (pairs[~zeros], pairs[zeros])
        numbers = numbers[np.abs(numbers.floats()) > 0]
    else:
        yield pairs
    for shape in ((256, 1), (256, 3), (64, 37), (2, 1000)):
        yield Tensor(dtype, random.choice(numbers.data, shape))
    if dtype.bits > 8:  # a detour through a float would not tell these apart
        middles = wrapped(dtype, random.words((64, 1)))
        if dtype.is_a(Kind.FLOATS):
            middles = samples.finite(random.scattered(-4, 4, middles.shape), dtype)
        yield samples.stepped(middles, random.integers(-9, 9, (64, 19)))


def _integer_sums(op: str, dtype: Dtype, random: Random) -> Iterator[Tensor]:
    """Sums wrap only at 64 bits. Those of a mean never do, and f64 holds its terms."""
    for shape in ((64, 1), (64, 2), (32, 4), (32, 7), (8, 64), (3, 1000)):
        rows = samples.random_elements(dtype, random, shape)
        yield wrapped(dtype, rows.integers() >> 12) if op == "mean" and dtype.bits == 64 else rows
    ends = [dtype.highest, dtype.lowest or 1]
    if op == "mean":
        ends = [max(-2047, min(end, 2047)) for end in ends]
    yield Tensor(dtype, np.repeat(samples.from_integers(dtype, ends).data[:, None], LONG, axis=1))


def _float_sums(op: str, dtype: Dtype, random: Random) -> Iterator[Tensor]:
    part = dtype.part

    def grid(count: int, length: int) -> Array:
        digits = min(spare_digits(dtype, length), part.precision + 4)
        return on_grid(dtype, random, (count, length), ceiling(dtype, length), digits)

    def tiny_integers(length: int) -> Array:
        return random.integers(-1, 2, (16, length)) * small_unit(dtype, length)

    # Exact in any accumulator; then in a wide one, with a last rounding that often ties.
    for length in (1, 2, 4):
        yield drawn(dtype, tiny_integers, length)
    yield drawn(dtype, lambda: grid(256, 2) * random.signs((256, 1)))
    yield drawn(dtype, lambda: grid(256, 8) * random.signs((256, 8)))
    yield drawn(dtype, lambda: cancelling(grid(8, 64), random))
    yield drawn(dtype, lambda: _long_rows(dtype, grid(3, LONG), random))
    for shape in ((32, 3), (8, 100), (2, 1000)):
        top = round(math.log2(ceiling(dtype, shape[1])))
        yield drawn(dtype, random.scattered, top - 6, top - 1, shape)
    if dtype.kind is not Kind.COMPLEX:
        yield from sum_edges(op, dtype)


def _long_rows(dtype: Dtype, grid: Array, random: Random) -> Array:
    """Two that cancel, one that grows, and a level one, at which an accumulator stalls."""
    positive = np.concatenate([grid[2:], np.full((1, LONG), level(dtype, LONG))])
    return np.concatenate([cancelling(grid[:2], random), within_range(dtype, positive)])


def sum_edges(op: str, dtype: Dtype) -> Iterator[Tensor]:
    if dtype.nan_code:
        rows = [[1, math.nan], [math.nan, 1], [1, 2]]
        if dtype.has_inf:
            rows += [[math.inf, 1], [1, -math.inf], [math.inf, -math.inf], [math.inf, math.inf]]
        yield held(dtype, np.array(rows))
    yield held(dtype, np.array([[-0.0, -0.0], [0.0, -0.0], [1, -1]]))
    normal = dtype.least_normal
    yield held(
        dtype, np.array([[2 * dtype.least] * 2, [normal / 2] * 2, [normal, 2 * dtype.least]])
    )
    if op == "sum":
        yield held(dtype, np.array([[dtype.largest] * 2, [-dtype.largest] * 2, [dtype.largest, 0]]))
    elif dtype is F16:  # the sum is past the range, although the mean is not
        yield held(dtype, np.array([[60000.0, 50016.0], [-40000.0, -30000.0]]))


def _peaked(dtype: Dtype, random: Random, length: int) -> Array:
    """A row whose greatest is last and whose least is midway. Floats all but cancel."""
    is_float = not dtype.is_a(Kind.WHOLE)
    inner = random.integers(1, 2, max(length - 2, 0))
    inner = cancelling(inner, random) if is_float else inner
    row = np.insert(
        inner, [inner.size // 2, inner.size], [-3 if is_float or dtype.lowest else 0, 3]
    )
    return np.asarray(row[row.size - length :])


@cache
def _lanes(dtype: Dtype, length: int) -> Tensor:
    """Rows in which every element counts, and one so sparse that any accumulator is exact."""
    random, ends = Random("lanes", length), np.isin(np.arange(length), (0, length - 1))
    if dtype is BOOL:
        last = np.arange(length) == length - 1
        return held(dtype, np.array([last, ~last, ends, ~ends, random.integers(0, 1, length)]))

    def draw() -> Array:
        peaked, positive = _peaked(dtype, random, length), random.integers(1, 3, length)
        negative = -positive if dtype.lowest or not dtype.is_a(Kind.WHOLE) else 4 + positive
        rows = np.array([peaked, peaked[::-1], positive, negative, ends])
        return np.asarray(rows * small_unit(dtype, length))

    return drawn(dtype, draw)


@cache
def _block(dtype: Dtype, shape: shapes.Shape) -> Tensor:
    random, count = Random("block", shape), math.prod(shape)
    if dtype is BOOL:
        return held(dtype, random.integers(0, 1, shape))
    unit = small_unit(dtype, count)
    return drawn(dtype, lambda: (_peaked(dtype, random, count) * unit).reshape(shape))


def _diagonals(op: str, dtype: Dtype) -> Iterator[Tensor]:
    """One element decides each row, from each position in turn."""
    size = shapes.AROUND_VECTORS[-1] if dtype.bits <= 32 else 67
    decisive, other = (0, 1) if op == "min" else (1, 0)
    yield held(dtype, np.where(np.eye(size, dtype=bool), decisive, other) * 1.0)
    if dtype.is_a(Kind.FLOATS) and dtype.nan_code:
        yield held(dtype, np.where(np.eye(size, dtype=bool), np.nan, 1.0))


def _layout(op: str, dtype: Dtype) -> Iterator[Check]:
    for length in shapes.lengths(dtype):
        yield answered(Call(op, (_lanes(dtype, length),), axis=1))
    for rows in _diagonals(op, dtype):
        yield from _along(op, rows, both_axes=True)
    flat = (math.prod(shapes.LATER_SPLIT),)
    for whole in ((), (0,), (5, 5), shapes.HIGH_RANK, shapes.SPLIT, flat):
        yield answered(Call(op, (_block(dtype, whole),)))
    long = _block(dtype, flat).reshape(shapes.LATER_SPLIT)
    yield from (answered(Call(op, (long,), axis=axis)) for axis in range(2))
    random, unit = Random("axes"), small_unit(dtype, 8)
    for shape, axis in shapes.WITH_AXES:
        x = drawn(dtype, random.choice, [0, 1] if dtype is BOOL else np.arange(4) * unit, shape)
        yield answered(Call(op, (x,), axis=axis))
    yield from added_later(_sparse_sums(op, dtype, flat))
    if dtype.specials is Specials.IEEE and dtype.exponent_bits <= 4:  # those means underflow
        yield from _sparse_sums(op, dtype, (1000, LONG))
