"""Hard rows for `cumulative_sum`, `prod`, `argmax` and `argmin`. docs/rows.md lists them."""

import math
from collections.abc import Iterator

import numpy as np

from ..dtypes import BF16, BOOL, F16, F32, Dtype, Kind, accumulator_of
from ..random_bits import Random, Shape
from ..tensor import Array, Tensor
from . import samples
from .addends import cancelling, ceiling, drawn, held, on_grid, small_unit, spare_digits
from .reductions import LONG, extremes, sum_edges
from .row_inputs import LONG_ROW


def contenders(dtype: Dtype) -> Iterator[Tensor]:
    """For `argmax` and `argmin` alike."""
    random = Random("extremes", dtype)
    yield from extremes(dtype, random)
    yield held(dtype, random.integers(0, 1 if dtype is BOOL else 2, (16, 37)) * 1.0)  # ties
    if dtype.is_a(Kind.FLOATS):
        tops = [dtype.largest, *([math.inf] if dtype.has_inf else [])]
        yield held(dtype, np.repeat(samples.both_signs(np.array(tops))[:, None], 37, axis=1))
        others = np.repeat([[-1.0], [1.0]], 8, axis=0)
        yield held(
            dtype, np.where(random.integers(0, 2, (16, 37)), 0.0 * random.signs((16, 37)), others)
        )
    else:
        ends = samples.from_integers(dtype, [dtype.lowest, dtype.highest])
        yield Tensor(dtype, np.repeat(ends.data[:, None], 37, axis=1))
    if dtype.is_a(Kind.FLOATS) and dtype.nan_code:
        places, rows = np.arange(37), random.uniform(-4, 4, (37, 37))
        yield held(dtype, np.where(places == places[:, None], np.nan, rows))
        yield held(dtype, np.where(places >= places[::6, None], np.nan, rows[::6]))
    # The indices are odd, and past what 8 bits, f16 and then 16 bits hold.
    for length in (2101, *([LONG_ROW] if dtype.bits > 8 or dtype.is_a(Kind.INTEGERS) else [])):
        row = np.ones((1, length))
        row[0, [-32, -4]], row[0, [-22, -2]] = 0, 2
        row -= dtype.name == "i2"  # which has no 2
        yield from (held(dtype, x) for x in ([row == 2, row > 0] if dtype is BOOL else [row]))


def addends(dtype: Dtype) -> Iterator[Tensor]:
    random = Random("addends", dtype)
    if not dtype.is_a(Kind.WHOLE):
        yield from _float_addends(dtype, random)
        return
    for shape in ((8, 1), (16, 2), (8, 7), (4, 67)):
        yield samples.random_elements(dtype, random, shape)
    ends = samples.from_integers(dtype, [dtype.highest, dtype.lowest or 1])
    yield Tensor(dtype, np.repeat(ends.data[:, None], 300, axis=1))
    if dtype.name in ("bool", "u8", "i32"):  # they share one array of results
        yield held(dtype, np.ones((1, LONG_ROW)))


def _float_addends(dtype: Dtype, random: Random) -> Iterator[Tensor]:
    def grid(count: int, length: int) -> Array:
        digits = min(spare_digits(dtype, length), dtype.part.precision + 4)
        return on_grid(dtype, random, (count, length), ceiling(dtype, length), digits)

    # Exact in any accumulator; then in a wide one, with a last rounding that often ties.
    yield drawn(dtype, lambda: random.integers(-1, 2, (8, 4)) * small_unit(dtype, 4))
    yield drawn(dtype, lambda: grid(32, 4) * random.signs((32, 4)))
    yield drawn(dtype, lambda: cancelling(grid(4, 64), random))
    for shape in ((4, 1), (16, 3), (2, 100)):
        top = round(math.log2(ceiling(dtype, shape[1])))
        yield drawn(dtype, random.scattered, top - 6, top - 1, shape)
    # A narrow accumulator stalls on these. The last sum must still be in range.
    length = LONG if dtype.part.bits > 8 else 128
    yield drawn(dtype, lambda: np.full((1, length), min(ceiling(dtype, length), 1.0)))
    if dtype in (BF16, F32):
        yield held(dtype, np.ones((1, LONG_ROW)))
    if dtype is F16:
        yield held(dtype, (np.arange(LONG_ROW)[None] % 37 == 0) * 1.0)
    if dtype.kind is not Kind.COMPLEX:
        yield from sum_edges("sum", dtype)


def plain_factors(dtype: Dtype, random: Random, shape: tuple[int, int]) -> Array:
    """Each element counts, by its sign at least, and every order is exact in any accumulator."""
    if dtype is BOOL:
        return np.asarray(random.integers(0, 2 * shape[1], shape) != 0)
    if dtype.is_a(Kind.WHOLE):  # odd, so that no product wraps to zero
        return random.choice([3, 5, 7, -3] if dtype.lowest else [3, 5, 7], shape)
    rows = random.signs(shape) * 1.0
    if shape[1]:
        rows[:, 0] *= 2
        rows[:, -1] *= 1.5
    return rows


def factors(dtype: Dtype) -> Iterator[Tensor]:
    random = Random("factors", dtype)
    yield held(dtype, plain_factors(dtype, random, (16, 3)))
    if dtype.is_a(Kind.WHOLE):
        for shape in ((16, 1), (64, 2), (32, 3), (16, 7)):
            yield samples.random_elements(dtype, random, shape)
    else:
        yield from (_clear_of_overflow(held(dtype, rows)) for rows in _float_factors(dtype, random))
    yield held(dtype, plain_factors(dtype, random, (4, 37)))
    yield held(dtype, plain_factors(dtype, random, (3, 1000)))
    yield held(dtype, np.where(np.eye(9, 19), 0, plain_factors(dtype, random, (9, 19))))


def _clear_of_overflow(rows: Tensor) -> Tensor:
    """In a described format of little range, the order may decide whether a product overflows."""
    size = np.abs(np.prod(rows.floats(), axis=1)) / rows.dtype.largest
    return rows[~((size > 1) & (size < 2))] if rows.dtype.is_described else rows


def _near_one(dtype: Dtype, random: Random, shape: Shape, digits: int, width: float) -> Array:
    """Of either sign, with so many digits, and within `width` of 1."""
    unit = 2.0 ** (1 - min(digits, dtype.precision))
    sizes = np.rint(random.uniform(1 - width, 1 + width, shape) / unit) * unit
    return np.asarray(sizes * random.signs(shape))


def _float_factors(dtype: Dtype, random: Random) -> Iterator[Array]:
    precision = accumulator_of(dtype).precision
    # Exact in a wide accumulator, and then not.
    for length in (2, 3, 4, 6):
        yield _near_one(dtype, random, (48, length), precision // length, 0.5)
    yield _near_one(dtype, random, (32, 3), precision, 0.5)
    if dtype.bits > 8:
        yield _near_one(dtype, random, (8, 40), precision, 0.125)
        yield _near_one(dtype, random, (1, LONG), precision, 0) * np.resize(
            [2.0, 0.5, *[1] * 700], LONG
        )
    yield np.array([[0.0, 2], [-0.0, 2], [0.0, -2], [-0.0, -2], [-0.0, -0.0], [-1, -1]])
    if dtype.nan_code:
        rows = [[1, math.nan], [math.nan, 0], [1, 2]]
        if dtype.has_inf:
            rows += [[math.inf, -2], [-math.inf, -math.inf], [0, math.inf], [0.5, math.inf]]
        yield np.array(rows)
    least, normal, top = dtype.least, dtype.least_normal, dtype.largest
    yield np.array([[normal, 0.5], [least, 2], [-least, 0.25], [top, 1], [top, 0.5]])
    yield np.array([[top, 2], [-top, 4], [1, 2]])
    if dtype.emax < F32.emax:  # a wide accumulator holds what the dtype does not
        big = 2.0 ** min(dtype.emax, -dtype.emin + dtype.mantissa_bits)
        yield np.array([[big, big, 1 / big], [1 / big, big, -big], [1 / big, 1 / big, big]])


def with_every_digit(dtype: Dtype, are_close: bool) -> Tensor:
    """Rows that a kernel of less precision gets wrong: by their last digits, if they are close."""
    random, shape = Random("every digit"), (24, 6)
    if dtype.is_a(Kind.WHOLE) and (dtype is BOOL or not are_close):
        return samples.random_elements(dtype, random, shape)
    if not are_close:
        return drawn(dtype, _near_one, dtype.part, random, shape, dtype.part.precision, 0.5)
    is_whole = dtype.is_a(Kind.WHOLE)
    start = (
        samples.from_integers(dtype, [dtype.highest - 3]) if is_whole else held(dtype, np.ones(1))
    )
    return samples.stepped(start, random.integers(0, 3, shape))
