"""Inputs that are hard for the functions, such as `exp` and `gelu`."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from ..dtypes import F64, Dtype
from ..estimates import LN2, exp, log1p
from ..precise import scaled_two_over_pi
from ..random_bits import Random
from ..tensor import Array, Tensor, all_codes, joined
from . import operands
from .operands import COUNT, Pairs
from .samples import both_signs, distinct, finite, landmarks, stepped, with_neighbours

MIXED = 1024  # the elements of the first call, beside the landmarks
HUGE_ANGLE = 2.0**26
Maker = Callable[[Dtype, Random], list[Tensor]]


def singles(op: str, dtype: Dtype) -> list[Tensor]:
    """The input of each call. No element recurs.

    The first call mixes all sizes from lane to lane. The others are in order, since a vector kernel
    may take its short path only when every lane allows it.
    """
    if dtype.bits <= 8:
        return [operands.singles(op, dtype)]
    if dtype.bits <= 16:
        return _every_input(dtype)
    return _mixed_and_ordered(_hard_inputs(op, dtype))


def for_sweep(op: str, dtype: Dtype) -> list[Tensor]:
    """The huge f64 angles that need more bits of pi than the usual C libraries keep."""
    if dtype is not F64 or op not in _FAMILIES or _FAMILIES[op][2] is not _angles:
        return []
    closest = _nearest_to_quarter_turns(dtype, 0)
    return [finite(closest[closest >= HUGE_ANGLE], dtype)]


def _mixed_and_ordered(x: Tensor) -> list[Tensor]:
    drawn = x[Random("mixed").order(x.data.size)[:MIXED]]
    mixed = distinct(joined(landmarks(x.dtype), drawn))
    return [mixed, Tensor(x.dtype, np.setdiff1d(x.data, mixed.data))]


@cache
def _every_input(dtype: Dtype) -> list[Tensor]:
    """In calls by sign and size. Many then have equal arrays, which the pack stores once."""
    sign = 1 << dtype.bits - 1
    mixed = _mixed_and_ordered(all_codes(dtype))[0]
    mixed = distinct(joined(mixed, stepped(mixed, sign)))
    rest = Tensor(dtype, np.setdiff1d(all_codes(dtype).data[:sign], mixed.data))
    sizes = np.digitize(rest.floats(), [2.0**-54, 1, 2.0**10])
    parts = [rest[sizes == size] for size in np.unique(sizes)]
    return [mixed, *(stepped(part, steps) for part in parts for steps in (0, sign))]


def _hard_inputs(op: str, dtype: Dtype) -> Tensor:
    random = Random("function", op, dtype)
    low, high, make = _FAMILIES[op]
    count = 2048 if dtype is F64 else 4096
    return joined(
        _any_function(dtype), finite(_spread(low, high, count, random), dtype), *make(dtype, random)
    )


def _spread(low: float, high: float, count: int, random: Random) -> Array:
    """One number in each of `count` equal intervals."""
    return np.asarray(low + (np.arange(count) + random.uniform(0, 1, count)) * (high - low) / count)


def _beside(values: Array, dtype: Dtype, steps: int = 1) -> Tensor:
    x = finite(values, dtype)
    return joined(*(stepped(x, step) for step in range(-steps, steps + 1)))


def _exponents(dtype: Dtype) -> Array:
    return np.arange(dtype.emin - dtype.mantissa_bits, dtype.emax + 1)


@cache
def _any_function(dtype: Dtype) -> Tensor:
    """Every binade, small inputs, the usual cut-offs, and where a square or a cube is lost."""
    random, exponents = Random("binades", dtype), np.repeat(_exponents(dtype), 2)
    binades = np.ldexp(random.uniform(1, 2, exponents.size), exponents)
    ends = np.array([dtype.emax + 1, dtype.emin, dtype.emin - dtype.precision])
    roots = (np.concatenate([ends, ends // 2, ends // 3])[:, None] + np.arange(-1, 3)).ravel()
    powers = np.ldexp(1.0, np.concatenate([np.arange(-dtype.precision - 2, 32), roots]))
    cut_offs = np.concatenate([np.arange(1, 40) / 16, np.arange(3, 41), powers])
    return joined(
        finite(binades * np.resize([1, -1], binades.size), dtype),
        with_neighbours(finite(both_signs(cut_offs), dtype)),
        finite(both_signs(np.arange(1, 8) * dtype.least), dtype),
        finite(random.scattered(-dtype.precision // 2, 1, 3 * COUNT), dtype),
    )


def _exponentials(dtype: Dtype, random: Random, per_binade: float = LN2) -> list[Tensor]:
    """`per_binade` is the step of the input that doubles the result."""
    top, bottom = dtype.emax + 1, dtype.emin - dtype.precision
    ends = np.array([top, top + 1, top - 1, -dtype.emin, -bottom, -bottom - 1, dtype.precision + 1])
    binades = [
        both_signs(np.append(np.arange(1, 64), random.integers(64, -2 * bottom, 64))) / 2,
        both_signs(_spread(top - 2, top + 2, COUNT // 4, random)),
        _spread(bottom - 12, dtype.emin + 1, COUNT, random),  # silu underflows 10 binades later
        _spread(bottom, top, 3 * COUNT, random),
    ]
    return [
        _beside(both_signs(np.append(ends, ends / 2)) * per_binade, dtype, 3),
        _beside(binades[0] * per_binade, dtype),
        finite(np.concatenate(binades[1:]) * per_binade, dtype),
    ]


def _powers_of_two(dtype: Dtype, random: Random) -> list[Tensor]:
    whole = np.append(_exponents(dtype)[:64], np.arange(-160, 161))
    return [*_exponentials(dtype, random, 1), finite(whole, dtype)]


def _near_one(dtype: Dtype, random: Random) -> list[Tensor]:
    offsets = random.scattered(-dtype.precision, -2, 3 * COUNT)
    return [
        finite((1 + offsets) * random.signs(offsets.size), dtype),
        _beside(both_signs(np.array([1, math.sqrt(0.5), math.sqrt(0.75)])), dtype, 8),
    ]


def _logarithms(dtype: Dtype, random: Random, shift: float = 0) -> list[Tensor]:
    """Near 1, where the significand is usually split, and where the result is whole."""
    exponents = np.append(np.arange(-8, 9), random.choice(_exponents(dtype), 16))
    splits = np.ldexp(np.array([[1], [math.sqrt(0.5)], [2 / 3], [0.75]]), exponents).ravel()
    tens = np.array([float(10**k) for k in range(23)])
    near_one = 1 + random.scattered(-dtype.precision, -2, 3 * COUNT)
    anywhere = np.abs(random.scattered(-40, 40, 2 * COUNT))
    return [
        _beside(np.concatenate([splits, tens, 1 / tens]) + shift, dtype),
        _beside(np.array([1.0]), dtype, 8),
        finite(np.append(near_one, anywhere) + shift, dtype),
    ]


def _shifted_logarithms(dtype: Dtype, random: Random) -> list[Tensor]:
    return [*_logarithms(dtype, random, -1), *_near_one(dtype, random)]


@cache
def _nearest_to_quarter_turns(dtype: Dtype, least_gap: float) -> Array:
    """For each exponent e, the n * 2^e that is closest to a multiple of pi / 2.

    n is the last denominator that fits in the continued fraction of 2^e * 2 / pi. A huge angle
    stays `least_gap` quarter turns away.
    """
    bits, found = 4 * dtype.precision, []
    scaled = scaled_two_over_pi(max(dtype.emax + bits, 0))
    for exponent in range(1 - dtype.precision, dtype.emax - dtype.mantissa_bits + 1):
        a, b = 1 << bits, (scaled >> dtype.emax - exponent) % (1 << bits)
        before, last = 0, 1
        while b and (following := a // b * last + before) < 1 << dtype.precision:
            if a % b < least_gap * 2**bits and math.ldexp(following, exponent) >= HUGE_ANGLE:
                break
            a, b, before, last = b, a % b, last, following
        found.append(math.ldexp(last, exponent))
    return np.array(found)


def _angles(dtype: Dtype, random: Random) -> list[Tensor]:
    closest = _nearest_to_quarter_turns(dtype, 2.0**-36 if dtype is F64 else 0)
    eighths = np.append(both_signs(np.arange(1, 65)), np.rint(random.scattered(6, 30, COUNT // 2)))
    return [
        finite(closest * random.signs(closest.size), dtype),
        _beside(eighths * (math.pi / 4), dtype),
        finite(random.scattered(3, 40, 3 * COUNT), dtype),
    ]


def _slow_growth(dtype: Dtype, random: Random) -> list[Tensor]:
    """For functions that approach a constant or a logarithm."""
    eighth_turns = both_signs(math.sqrt(2) + np.array([-1, 1]))  # their tangents
    large = random.scattered(2, dtype.precision + 2, 3 * COUNT)
    return [*_near_one(dtype, random), _beside(eighth_turns, dtype), finite(large, dtype)]


def _tails(dtype: Dtype, random: Random) -> list[Tensor]:
    """Out to where erfc underflows in f64."""
    return [finite(_spread(-40, 40, 4 * COUNT, random), dtype)]


# The range in which a function is most used, and what else is hard for it.
_ROWS: tuple[tuple[str, float, float, Maker], ...] = (
    ("exp expm1 sinh cosh tanh", -10, 10, _exponentials),
    ("sigmoid silu softplus", -24, 24, _exponentials),
    ("exp2", -10, 10, _powers_of_two),
    ("log log2 log10 rsqrt", 0, 4, _logarithms),
    ("log1p", -1, 3, _shifted_logarithms),
    ("sin cos tan", -7, 7, _angles),
    ("asin acos atanh", -1, 1, _near_one),
    ("atan asinh", -5, 5, _slow_growth),
    ("acosh", 1, 5, _slow_growth),
    ("erf gelu gelu_tanh", -6, 6, _tails),
)
_FAMILIES = {name: row[1:] for row in _ROWS for name in row[0].split()}


def pairs(op: str, dtype: Dtype) -> Pairs:
    """All pairs up to 8 bits. Beyond that, everyday pairs come last, with no others among them."""
    usual = operands.pairs(op, dtype)
    if dtype.bits <= 8:
        return usual
    random = Random("function", op, dtype)
    count = 16 * COUNT if dtype.bits <= 16 else 4 * COUNT
    hard = (_sums_of_exponentials if op == "logaddexp" else _sides)(dtype, random)
    a, b = (np.concatenate(side) for side in zip(*hard, strict=True))
    swap = random.integers(0, 1, a.size) == 1
    sides = np.where(swap, b, a), np.where(swap, a, b)
    first, second = (
        joined(x, finite(np.append(side, random.uniform(-8, 8, count)), dtype))
        for x, side in zip(usual, sides, strict=True)
    )
    return first, second


def _sides(dtype: Dtype, random: Random) -> list[tuple[Array, Array]]:
    """Of a right triangle."""
    exponents = np.resize(_exponents(dtype), max(4 * COUNT, _exponents(dtype).size))
    anywhere = np.ldexp(random.scattered(0, 0, exponents.size), exponents)
    everyday = random.scattered(-3, 3, 2 * COUNT)
    turn = random.uniform(0, 1, COUNT)
    radius = random.choice([dtype.largest, dtype.least_normal], COUNT) * random.signs(COUNT)
    # m^2 - n^2 and 2 m n have the hypotenuse m^2 + n^2, which may be a midpoint.
    m, n = (random.integers(1, math.isqrt(1 << dtype.precision), COUNT) * 1.0 for _ in range(2))
    odd = both_signs(np.arange(1, 16, 2)) * dtype.least
    return [
        (anywhere, anywhere * random.scattered(-2, -1, anywhere.size)),
        (everyday, everyday * random.scattered(-dtype.precision - 2, 0, everyday.size)),
        (radius * turn, radius * np.sqrt(1 - turn * turn)),
        (m * m - n * n, 2 * m * n),
        (random.scattered(dtype.emin - dtype.precision, dtype.emin, COUNT), everyday[:COUNT]),
        (odd, np.full(odd.size, 2.0)),
    ]


def _sums_of_exponentials(dtype: Dtype, random: Random) -> list[tuple[Array, Array]]:
    reach = (dtype.precision - dtype.emin + 2) * LN2  # past this gap the lesser term underflows
    share = np.abs(random.scattered(-12, -2, COUNT))
    large = random.scattered(2, dtype.precision + 2, 4 * COUNT)
    everyday = random.scattered(-6, 3, 2 * COUNT)
    gaps = _spread(0, reach, 2 * COUNT, random)
    return [
        (-share, log1p(-exp(-share))),  # the result is near 0
        (large, large + random.uniform(-4, 4, large.size)),
        (everyday, everyday - _spread(0, 40, everyday.size, random)),
        (everyday, everyday * (1 + random.scattered(-dtype.precision, -1, everyday.size))),
        (exp(-gaps) * random.integers(0, 2, gaps.size), -gaps),
    ]
