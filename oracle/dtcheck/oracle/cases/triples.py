"""Operands that are hard for `fma` and `clip`."""

from collections.abc import Callable

import numpy as np

from ..dtypes import Dtype, is_original
from ..elementwise import numbers
from ..random_bits import Random
from ..rounding import ulp
from ..tensor import Array, Tensor, all_codes, joined
from . import operands
from .operands import COUNT
from .samples import crossed, finite, landmarks, random_elements, stepped

Triples = tuple[Tensor, ...]


def _every_triple(x: Tensor, random: Random) -> Triples:
    count = x.data.size
    return tuple(x[places] for places in np.unravel_index(random.order(count**3), (count,) * 3))


def _pairs(op: str, dtype: Dtype) -> Triples:
    """No triples of 8 bits are exhaustive, so a later dtype takes a share of its pairs."""
    return tuple(x[:: 1 if is_original(dtype) else 5] for x in operands.pairs(op, dtype))


def _merged(found: list[Triples]) -> Triples:
    return tuple(joined(*side) for side in zip(*found, strict=True))


def _multiply_adds(dtype: Dtype) -> Triples:
    random = Random("fma", dtype)
    if dtype.bits <= 4:
        return _every_triple(all_codes(dtype), random)
    a, b = _pairs("multiply", dtype)
    if dtype.bits > 8:
        a, b = a[::2], b[::2]
    # c cancels the product, lies within its bits, or is anything.
    count = a.data.size
    cancelling = finite(-a.floats() * b.floats(), dtype)
    addends = [
        stepped(cancelling, random.choice([0, 0, 1, -1], count)),
        finite(cancelling.floats() * random.scattered(-dtype.precision - 1, 2, count), dtype),
        random_elements(dtype, random, count),
    ]
    c = Tensor(dtype, np.choose(random.integers(0, 2, count), [x.data for x in addends]))
    made = [*_near_ties(dtype, random), *_range_ends(dtype, random)]
    made.append(tuple(random.scattered(-2, 2, 2 * COUNT) for _ in range(3)))
    rounded = [tuple(finite(values, dtype) for values in triple) for triple in made]
    return _merged([_every_triple(landmarks(dtype)[:14], random), (a, b, c), *rounded])


def _near_ties(dtype: Dtype, random: Random) -> list[tuple[Array, ...]]:
    """Sums so near a midpoint that a wider format, rounded again, may go to the wrong side."""
    low = 1 << dtype.mantissa_bits
    odd = (random.integers(low, low + low // 3, COUNT) | 1) * random.signs(COUNT)
    # Three halves of each is a midpoint, which the least of numbers moves.
    ties = np.ldexp(odd * 1.0, random.integers(0, dtype.emax - 1, COUNT) - dtype.mantissa_bits)
    nudges = dtype.least * random.choice([1, -1, 3, -2], COUNT)
    # (1 + e) (1 - e) halves of an ulp fall short of a midpoint by e^2 of one.
    c = finite(random.scattered(2, min(dtype.emax, 20), COUNT), dtype).floats()
    e = random.integers(1, 3, COUNT) * 2.0**-dtype.mantissa_bits
    half_ulps = ulp(c, dtype) / 2 * random.signs(COUNT)
    return [(ties, np.full(COUNT, 1.5), nudges), (1 + e, (1 - e) * half_ulps, c)]


def _range_ends(dtype: Dtype, random: Random) -> list[tuple[Array, ...]]:
    """Products that overflow or underflow on their own."""
    signs, factors = random.signs(COUNT), random.uniform(1, 2, COUNT)
    large = dtype.largest * random.uniform(0.5, 1, COUNT) * signs
    root = np.sqrt(dtype.least)
    subnormal = dtype.least * random.integers(-4, 4, COUNT) * signs
    return [
        (large, factors, -signs * dtype.largest * random.choice([1, 0.75], COUNT)),
        (root * random.scattered(-2, 1, COUNT), root * factors, subnormal),
    ]


def _clipped(dtype: Dtype) -> Triples:
    """Each pair stands as the value and one of its limits. Few limits are in the wrong order."""
    random = Random("clip", dtype)
    if dtype.bits <= 4:
        return _every_triple(all_codes(dtype), random)
    x, limit = _pairs("maximum", dtype)
    other = limit[random.order(limit.data.size)]
    in_order = numbers(limit) <= numbers(other)
    low = Tensor(dtype, np.where(in_order, limit.data, other.data))
    high = Tensor(dtype, np.where(in_order, other.data, limit.data))
    marks = landmarks(dtype)[:14]
    value, only = crossed(marks, landmarks(dtype))
    return _merged([_every_triple(marks, random), (value, only, only), (x, low, high)])


MAKERS: dict[str, Callable[[Dtype], Triples]] = {"fma": _multiply_adds, "clip": _clipped}
