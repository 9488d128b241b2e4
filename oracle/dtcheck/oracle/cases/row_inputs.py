"""Hard rows for the operations on rows, as f64 matrices. docs/rows.md lists them."""

import math
from collections.abc import Iterator

import numpy as np

from ..dtypes import F16, Dtype, accumulator_of
from ..random_bits import Random
from ..tensor import Array

LONG_ROW = 66_601  # past f16's largest number and past 2^16, and odd
EPSILONS = (1e-5, 1e-6, 1e-12, 0.25)
_ORDINARY_SHAPES = ((16, 5), (4, 1), (16, 2), (16, 3), (5, 37), (2, 150))


def _with_one(rows: Array, places: tuple[int, ...], values: Array | float) -> Array:
    """Each row has one element replaced, at each of the places in turn."""
    rows[np.arange(len(rows)), np.resize(places, len(rows))] = values
    return rows


def _with_nans(random: Random) -> Array:
    rows = random.uniform(-2, 2, (7, 19))
    _with_one(rows[1::2], (0, 9, 18), math.nan)
    return rows


def logits(dtype: Dtype) -> Iterator[Array]:
    random = Random("logits")
    yield from (random.uniform(-4, 4, shape) for shape in _ORDINARY_SHAPES)
    yield random.uniform(-1, 1, (1, 1100)) + np.arange(1100) / 512
    # Past where exp overflows or underflows: in f16, in f32, and in f64.
    offsets = np.outer([12, 100, 800, 20000], [1, -1]).reshape(-1, 1)
    yield random.uniform(-3, 3, (8, 19)) + offsets
    yield random.uniform(-1, 1, (6, 19)) * np.array([[2.0**-10], [8], [16], [32], [4000], [60000]])
    top = dtype.largest
    yield np.array(
        [[top, 0, top], [-top] * 3, [-top, 1, 2], [0, -top, -top], [-top / 4, -top, -top]]
    )
    yield _with_one(random.uniform(-1, 1, (9, 37)), (0, 20, 36), np.repeat([7, 20, 1000], 3))
    ramp = np.arange(67) / 8  # an online softmax finds a new maximum at each step of the first
    yield np.array([ramp, -ramp])
    yield np.repeat([[0], [7.3], [-1000]], 7, axis=1)
    yield from _masked(random)
    yield _with_nans(random)
    yield np.array([[-math.inf, math.nan, 1], [-math.inf, 0, 1], [-math.inf, math.nan, -math.inf]])
    # The weights of the last two are subnormal in f32, or else in f64.
    yield np.array([[0, -90, -100], [0, -720, -735]])
    yield np.array([[-math.inf] * 3, [1, 2, 3], [1, math.inf, 2]])


def _masked(random: Random) -> Iterator[Array]:
    """Whole blocks are -inf, so a kernel that works by blocks meets a maximum of -inf."""
    places = np.arange(131)
    masks = [places < 64, places < 130, places > 2, places % 2 == 0]
    offsets = np.array([[0], [-1000], [-30000], [100]])
    yield np.where(masks, -np.inf, random.uniform(-3, 3, (4, 131)) + offsets)
    row = np.full((1, 2100), -np.inf)
    row[0, 1030:1070] = random.uniform(-3, 3, 40)
    yield row


def long_logits() -> Array:
    """The weights add up to more than f16 holds, and the first blocks have a lower maximum."""
    is_low = (Random("long logits").integers(0, 9, (1, LONG_ROW)) == 0) | (
        np.arange(LONG_ROW) < 8192
    )
    return np.where(is_low, 0.9375, 1.0)


def long_peaked_logits() -> Array:
    """A few weights count, so the bound is narrow although the row is long."""
    row = np.full((1, LONG_ROW), -np.inf)
    row[0, [4100, 33000, 65520, 65540, -1]] = 1, 2, 1.5, 0.5, 3
    return row


def spreads(dtype: Dtype, has_epsilon: bool) -> Iterator[tuple[Array, float]]:
    """Rows for `var` and the norms, each with an epsilon."""
    random, usual = Random("spreads"), EPSILONS[0]
    yield from ((random.uniform(-1.5, 2.5, shape), usual) for shape in _ORDINARY_SHAPES)
    yield random.uniform(-1.5, 2.5, (1, 1100)), EPSILONS[1]
    yield from ((rows, usual) for rows in _far_from_zero(dtype, random))
    yield _large(dtype, random), usual
    for epsilon in EPSILONS:  # the variance lies below it, near it, and above it
        sizes = math.sqrt(epsilon) * np.array([[1 / 16], [1], [2], [16]])
        yield random.uniform(-1, 1, (4, 11)) * sizes, epsilon
    yield _with_one(random.uniform(-1, 1, (6, 37)), (0, 20, 36), np.repeat([30, -200], 3)), usual
    yield np.repeat([[0], [1], [0.1], [-3.14], [100.7]], 13, axis=1), usual
    if has_epsilon:  # which is all that keeps the first row from 0 / 0
        yield np.array([[0.0] * 3, [1, 2, 4]]), EPSILONS[2]
    yield _with_nans(random), usual
    yield np.array([[1, math.inf, 2], [1, 2, 4], [-math.inf, 1, 2]]), usual


def _far_from_zero(dtype: Dtype, random: Random) -> Iterator[Array]:
    """E[x^2] - E[x]^2 cancels on these. The step is an ulp, unless two passes would lose it too."""
    digits = min(dtype.precision, accumulator_of(dtype).precision // 2 + 1)
    step = 2.0 ** (8 - digits)
    for length in (7, 37):
        close = 245.7 + random.uniform(-3, 3, (4, length)) * step * np.array([[1], [1], [4], [16]])
        level = _with_one(np.full((3, length), 251.0), (0, 3, -1), 251 + step)
        yield np.concatenate([close, level]) * random.signs((7, 1))


def _large(dtype: Dtype, random: Random) -> Array:
    """The squares pass the range of f16 and, in f64, that of f32. So does the sum of the last."""
    top = 60000 if dtype is F16 else 2.0 ** min(dtype.emax // 2 - 5, 480)
    rows = random.uniform(-1, 1, (5, 19)) * np.array([[300], [top], [40], [40], [200]])
    _with_one(rows[2:4], (0, -1), 900)
    rows[-1] += 30000
    return np.asarray(rows)


def long_spread() -> Array:
    """Three elements have much of the variance, so that none can be dropped within the bound."""
    row = Random("long spread").integers(-8, 12, (1, LONG_ROW)) / 4
    row[0, [0, 65520, -1]] = 128, -144, 160
    return row


def weights(length: int) -> Array:
    """Those of a long row, like its biases, are an array that the pack has already."""
    if length == LONG_ROW:
        return np.asarray(long_logits()[0])
    return np.where(np.arange(length) == 8, 0, Random("weights").scattered(-2, 1, length))


def biases(length: int) -> Array:
    return weights(length) if length == LONG_ROW else Random("biases").uniform(-2, 2, length)
