"""Blocks of hard values for any encoder. Each is [blocks, elements], in f64 and not yet rounded."""

import numpy as np

from ..dtypes import Dtype
from ..random_bits import Random
from ..tensor import Array
from .samples import finite, stepped


def led_by(leaders: Array, others: Array) -> Array:
    """Puts each leader in its row of `others`, at a place that changes from block to block."""
    blocks = others.copy()
    blocks[np.arange(len(blocks)), np.arange(len(blocks)) * 7 % blocks.shape[1]] = leaders
    return blocks


def with_maxima(leaders: Array, elements: int, random: Random) -> Array:
    """The other elements are spread evenly over the smaller magnitudes."""
    return led_by(leaders, leaders[:, None] * random.uniform(-0.98, 0.98, (leaders.size, elements)))


def weights(count: int, elements: int, random: Random) -> Array:
    """Bell-shaped values, with a size that changes from block to block."""
    bell = random.uniform(-1, 1, (3, count, elements)).sum(axis=0)
    return np.asarray(bell * random.scattered(-5, 2, (count, 1)))


def outliers(count: int, elements: int, random: Random) -> Array:
    """One element is 8 to 4096 times the size of the others."""
    leaders = random.scattered(0, 8, count)
    sizes = np.ldexp(leaders, -random.integers(3, 12, count))
    return led_by(leaders, sizes[:, None] * random.uniform(-1, 1, (count, elements)))


def equal_extremes(count: int, elements: int, random: Random) -> Array:
    """The largest magnitude comes with both signs, near each other or far apart."""
    leaders = np.abs(random.scattered(-2, 3, count)) * (1 - 2 * (np.arange(count) % 2))
    blocks = leaders[:, None] * random.uniform(-0.9, 0.9, (count, elements))
    first = random.integers(0, elements // 2 - 1, count)
    gaps = np.resize([1, 1, 4, 4, 7, 7, 8, 8, 15, 15, elements // 2, elements // 2], count)
    blocks[np.arange(count), first], blocks[np.arange(count), first + gaps] = leaders, -leaders
    return np.asarray(blocks)


def one_sided(count: int, elements: int, random: Random) -> Array:
    """All of one sign, and some far from zero for their spread."""
    spreads = np.ldexp(1.0, -(np.arange(count) // 2 % 6))[:, None]
    signs = 1 - 2 * (np.arange(count) % 2)[:, None]
    sizes = np.abs(random.scattered(-1, 5, (count, 1)))
    return np.asarray(signs * sizes * (1 - spreads * random.uniform(0, 0.99, (count, elements))))


def constants(elements: int) -> Array:
    return np.repeat(np.array([[1.0], [-1.0], [0.3], [-0.3], [1000.0], [-0.01]]), elements, axis=1)


def zeros(elements: int) -> Array:
    """Of each sign and of both, and then with one element that is not zero."""
    blocks = np.resize(np.array([[0.0], [-0.0]]).repeat(elements, axis=1), (5, elements))
    blocks[2, 1::2] = -0.0
    blocks[3, -1], blocks[4, 0] = 0.7, -3.0
    return blocks


def beside_powers(source: Dtype, exponents: Array, steps: Array) -> Array:
    """Not blocks but their maxima: the numbers that lie `steps` codes from each power of two."""
    return stepped(finite(np.ldexp(1.0, exponents)[:, None], source), steps).floats().ravel()


def with_nonfinite(blocks: Array) -> Array:
    """A NaN or an inf goes into every other block."""
    spoiled = blocks.copy()
    spoiled[::2] = led_by(np.resize([np.nan, np.inf, -np.inf], len(blocks[::2])), blocks[::2])
    return spoiled
