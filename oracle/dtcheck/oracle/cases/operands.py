"""Operands that are hard for one elementwise operation."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..dtypes import C64, Dtype, Kind
from ..random_bits import Random
from ..rounding import ulp
from ..tensor import Array, Tensor, all_codes, from_parts, joined, wrapped
from .samples import (
    after_landmarks,
    both_signs,
    crossed,
    everyday,
    finite,
    from_integers,
    landmarks,
    random_elements,
    stepped,
    survey,
    with_neighbours,
)

Pairs = tuple[Tensor, Tensor]
Maker = Callable[[Dtype, Random], list[Pairs]]
COUNT = 256  # of each construction


@cache
def singles(op: str, dtype: Dtype) -> Tensor:
    random = Random("singles", dtype)
    if dtype.kind is Kind.COMPLEX:
        return joined(survey(dtype), moderate_complex(dtype, random, 4 * COUNT))
    if dtype.bits <= 16 or not dtype.is_a(Kind.FLOATS):
        return survey(dtype)
    if op == "sqrt":
        whole = random.integers(1, 1 << dtype.precision // 2, COUNT) * 1.0
        roots = finite(np.abs(random.scattered(-8, 8, COUNT)), dtype).floats()
        # The root of 1 + k ulp or 4 - k ulp, for odd k, is as near a tie as a root can be.
        steps = np.arange(32) * 2.0**-dtype.mantissa_bits
        hard = [whole * whole, roots * (roots + ulp(roots, dtype)), 1 + steps, 4 - 2 * steps]
    elif op in ("square", "reciprocal"):
        hard = _squares(dtype, random) if op == "square" else _reciprocals(dtype, random)
    else:
        halves = np.floor(random.scattered(0, dtype.mantissa_bits - 1, COUNT)) + 0.5
        hard = [halves, both_signs(np.arange(16) + 0.5)]
    extra = with_neighbours(finite(np.concatenate(hard), dtype))
    return after_landmarks(joined(survey(dtype), extra))


def _squares(dtype: Dtype, random: Random) -> list[Array]:
    """Roots of midpoints, and of the ends of the range."""
    bits = dtype.precision // 2 + 1
    odd = (random.integers(1 << bits - 1, (1 << bits) - 1, COUNT) | 1) * 2.0**-bits
    subnormal = np.sqrt(np.arange(1, 64) / 2) * np.sqrt(dtype.least)
    return [odd, subnormal, np.sqrt(_range_edges(dtype, random)) * random.signs(COUNT)]


def _reciprocals(dtype: Dtype, random: Random) -> list[Array]:
    """The reciprocal of 1 - k ulp, for small odd k, all but ties."""
    steps = np.arange(1, 64) * 2.0**-dtype.precision
    ends = [random.scattered(e - 2, e, COUNT // 2) for e in (dtype.emin, dtype.emax)]
    return [1 - steps, 1 + 2 * steps, 1 / both_signs(_range_edges(dtype, random)[:32]), *ends]


def pairs(op: str, dtype: Dtype) -> Pairs:
    """All pairs up to 8 bits. Landmarks come first."""
    makers = _INTEGER_MAKERS if dtype.is_a(Kind.WHOLE) else _FLOAT_MAKERS
    return _pairs(makers.get(op) if dtype.bits > 8 else None, dtype)


def values(op: str, dtype: Dtype, count: int) -> tuple[Tensor, ...]:
    """One tensor for each value operand. Those after the pairs are the second, shuffled."""
    if count == 1:
        return (singles(op, dtype),)
    a, b = pairs(op, dtype)
    random = Random("values", dtype)
    return a, b, *(b[random.order(b.data.size)] for _ in range(count - 2))


@cache
def _pairs(make: Maker | None, dtype: Dtype) -> Pairs:
    random = Random("pairs", dtype)
    if dtype.kind is Kind.COMPLEX:
        return _merged(_complex_pairs(make, dtype, random))
    found = [_shuffled(crossed(landmarks(dtype), landmarks(dtype)), random)]
    if dtype.bits <= 8:
        found.append(_shuffled(crossed(all_codes(dtype), all_codes(dtype)), random))
    else:
        rest = _any_pairs(dtype, random) + (make(dtype, random) if make else [])
        found.append(_shuffled(_merged(rest), random))
    return _merged(found)


def _merged(found: list[Pairs]) -> Pairs:
    return joined(*(a for a, _ in found)), joined(*(b for _, b in found))


def _shuffled(both: Pairs, random: Random) -> Pairs:
    order = random.order(both[0].data.size)
    return both[0][order], both[1][order]


def _beside(a: Tensor, b: Tensor) -> list[Pairs]:
    """The pairs, and those with `a` one step off."""
    return [(stepped(a, step), b) for step in (0, 1, -1)]


def _any_pairs(dtype: Dtype, random: Random) -> list[Pairs]:
    a, b = (random_elements(dtype, random, 3 * COUNT) for _ in range(2))
    x = a[:COUNT]
    one_bit = np.uint64(1) << random.integers(0, dtype.bits - 1, COUNT).astype(np.uint64)
    found = [(a, b), (x, wrapped(dtype, x.data ^ one_bit)), *_beside(x, x)]
    if dtype.is_a(Kind.FLOATS):
        a, b = (finite(everyday(dtype, random, 4, 3 * COUNT), dtype) for _ in range(2))
        found.append((a, b))
    return found


def _anywhere(dtype: Dtype, random: Random) -> Array:
    """Normal numbers: half of them everyday, half of any size."""
    half = COUNT // 2
    values = [everyday(dtype, random, 6, half), random.scattered(dtype.emin, dtype.emax, half)]
    return finite(np.concatenate(values), dtype).floats()


def _sums(dtype: Dtype, random: Random) -> list[Pairs]:
    a = _anywhere(dtype, random)
    a[:16] = dtype.largest * random.signs(16)
    half_ulps = ulp(a, dtype) / 2 * random.choice([1, -1, 1, -1, 3, -5, 0.5, -0.5], COUNT)
    x, ties = finite(a, dtype), _beside(finite(half_ulps, dtype), finite(a, dtype))
    gaps = random.scattered(-dtype.precision - 3, 0, COUNT)
    tiny = (random.scattered(dtype.emin - 3, dtype.emin + 1, COUNT) for _ in range(2))
    return [
        *ties,
        *((b, a) for a, b in ties),
        *_beside(finite(-a, dtype), x),
        (x, finite(a * gaps, dtype)),
        (finite(next(tiny), dtype), finite(next(tiny), dtype)),
    ]


def _odd_significands(dtype: Dtype, random: Random) -> list[int]:
    low = 1 << dtype.mantissa_bits
    return [int(n) | 1 for n in random.integers(low, 2 * low - 1, 2 * COUNT)]


def _rescaled(numbers: list[int], dtype: Dtype, random: Random) -> Tensor:
    shifts = random.integers(-3, 3, len(numbers)) - dtype.precision
    return finite(
        np.ldexp(np.array(numbers, np.float64), shifts) * random.signs(len(shifts)), dtype
    )


def _range_edges(dtype: Dtype, random: Random) -> Array:
    subnormal = dtype.least * random.integers(1, 1 << dtype.mantissa_bits, COUNT)
    edges = random.choice([dtype.largest, dtype.least_normal, dtype.least], COUNT)
    return np.where(random.integers(0, 3, COUNT) == 0, subnormal, edges)


def _subnormal_ties(dtype: Dtype, random: Random, factor: float) -> Pairs:
    odd = both_signs(np.append(np.arange(1, 16, 2), 2.0**dtype.precision - 1)) * dtype.least
    return finite(odd, dtype), finite(factor * random.signs(odd.size), dtype)


def _products(dtype: Dtype, random: Random) -> list[Pairs]:
    odd, modulus = _odd_significands(dtype, random), 1 << dtype.precision
    # The low half of the product is one unit away from a tie.
    partners = [(modulus // 2 + (n & 2) - 1) * pow(n, -1, modulus) % modulus for n in odd]
    x = _rescaled(odd, dtype, random)
    factors = finite(random.scattered(0, 6, COUNT), dtype).floats()
    edges = _range_edges(dtype, random)
    factors = np.where(edges > 1, factors, 1 / factors / 256)
    return [
        (x, _rescaled(partners, dtype, random)),
        (x, _rescaled([3 * modulus // 4] * len(odd), dtype, random)),  # half of these are ties
        *_beside(finite(edges / factors, dtype), finite(factors, dtype)),
        _subnormal_ties(dtype, random, 0.5),
    ]


def _quotients(dtype: Dtype, random: Random) -> list[Pairs]:
    odd, modulus = _odd_significands(dtype, random), 2 << dtype.precision
    # With m * n one unit away from a multiple of the modulus, the quotient all but ties at m.
    midpoints = [((n & 2) - 1) * pow(n, -1, modulus) % modulus for n in odd]
    dividends = [(m * n + 1) // modulus for m, n in zip(midpoints, odd, strict=True)]
    b, k = (random.integers(1, 1 << dtype.precision // 2, COUNT) * 1.0 for _ in range(2))
    divisors = finite(random.scattered(0, 6, COUNT), dtype).floats()
    edges = _range_edges(dtype, random)
    divisors = np.where(edges > 1, 1 / divisors, divisors)
    return [
        (_rescaled(dividends, dtype, random), _rescaled(odd, dtype, random)),
        (finite(b * k, dtype), finite(b, dtype)),
        *_beside(finite(edges * divisors, dtype), finite(divisors, dtype)),
        _subnormal_ties(dtype, random, 2),
    ]


def _near_multiples(dtype: Dtype, random: Random) -> list[Pairs]:
    b = finite(random.scattered(-8, 3, 3 * COUNT), dtype)
    factors = np.rint(random.scattered(0, dtype.precision + 3, 3 * COUNT))
    whole = (np.rint(random.scattered(0, top, COUNT)) for top in (dtype.precision + 2, 4))
    return [
        *_beside(finite(b.floats() * factors, dtype), b),
        (finite(next(whole), dtype), finite(next(whole), dtype)),
    ]


def _truncated_quotients(dtype: Dtype, random: Random) -> list[Pairs]:
    """Also divisors that are subnormal, or that leave a remainder which is."""
    tiny = finite(random.scattered(dtype.emin - dtype.mantissa_bits, dtype.emin + 2, COUNT), dtype)
    return [
        *_near_multiples(dtype, random),
        (finite(_anywhere(dtype, random), dtype), tiny),
        (tiny[::-1], tiny),
    ]


def _binade_edges(dtype: Dtype, random: Random) -> list[Pairs]:
    """Steps across a power of two, and steps that carry from one half of the code to the other."""
    powers = np.ldexp(random.signs(COUNT) * 1.0, random.integers(dtype.emin, dtype.emax, COUNT))
    halves = random_elements(dtype, random, COUNT).data >> dtype.bits // 2 << dtype.bits // 2
    starts = joined(finite(powers, dtype), Tensor(dtype, halves))
    return _beside(starts, random_elements(dtype, random, starts.shape))


def _powers(dtype: Dtype, random: Random) -> list[Pairs]:
    bases = np.abs(random.scattered(-4, 4, COUNT))
    whole = random.integers(-12, 12, COUNT) * 1.0
    # log2(1 + d) is about 1.44 d, so these results spread over the range and past both its ends.
    offsets = random.scattered(-dtype.mantissa_bits, -3, COUNT)
    spread = random.uniform(-0.8, 0.8, COUNT) * dtype.emax
    twos = np.linspace(dtype.emin - dtype.precision - 2, dtype.emax + 2, 64).round()
    odd = 2.0**dtype.precision - np.arange(1, 5)
    found = [
        (bases, random.uniform(-4, 4, COUNT)),
        (bases * random.signs(COUNT), whole),
        (random.integers(-20, 20, COUNT) * 1.0, np.abs(whole)),
        (1 + offsets, spread / offsets),
        (np.abs(_anywhere(dtype, random)), random.uniform(-1, 1, COUNT)),
        (np.full(twos.size, 2.0), twos),
        (np.full(odd.size, -1.0), odd),
    ]
    return [(finite(a, dtype), finite(b, dtype)) for a, b in found]


def _integer_multiples(dtype: Dtype, random: Random) -> list[Pairs]:
    a, b = (random_elements(dtype, random, 2 * COUNT) for _ in range(2))
    dividends, divisors = a.integers().tolist(), b.integers().tolist()
    multiples = [n - n % (d or 1) for n, d in zip(dividends, divisors, strict=True)]
    return _beside(wrapped(dtype, np.array([n % 2**64 for n in multiples], np.uint64)), b)


def _small_counts(dtype: Dtype, random: Random) -> list[Pairs]:
    """For shifts and powers."""
    values = joined(landmarks(dtype), random_elements(dtype, random, 12))
    return [crossed(values, from_integers(dtype, range(-2, dtype.bits + 3)))]


def moderate_complex(dtype: Dtype, random: Random, count: int) -> Tensor:
    """Inside the range where the bounds hold, out to its ends."""
    reach = random.choice([3, 3, 20, 59 if dtype is C64 else 499], count)
    parts = (
        np.ldexp(random.scattered(0, 0, count), random.integers(-4096, 4096, count) * reach // 4096)
        * (random.integers(0, 15, count) > 0)
        for _ in range(2)
    )
    return from_parts(dtype, *(finite(part, dtype.part) for part in parts))


def _complex_pairs(make: Maker | None, dtype: Dtype, random: Random) -> list[Pairs]:
    part = dtype.part
    few = joined(landmarks(part)[:2], landmarks(part)[4:14:2], finite(np.array([-np.inf]), part))
    corners = from_parts(dtype, *crossed(few, few))
    a, b = (x[::3] for x in _pairs(make if make is _sums else None, part))
    x, y = (moderate_complex(dtype, random, 3 * COUNT) for _ in range(2))
    real, imaginary = x[:COUNT].parts()
    zeros = Tensor(dtype, np.zeros(landmarks(dtype).shape, dtype.storage))
    # The squares of these underflow. The first are subnormal, yet have finite reciprocals.
    tiny = np.append(
        np.array([0.75, -0.5]) * part.least_normal,
        random.scattered(part.emin, part.emin // 2 - 16, 30),
    )
    small = from_parts(dtype, finite(tiny, part), finite(tiny * (np.arange(32) % 2), part))
    return [
        _shuffled(_merged([crossed(corners, corners), (x, y)]), random),
        (from_parts(dtype, a, a[::-1]), from_parts(dtype, b, b[::-1])),
        (x[:COUNT], from_parts(dtype, stepped(imaginary, 1), real)),  # a product's part cancels
        (x[:COUNT], from_parts(dtype, real, stepped(imaginary, 1))),  # a quotient's does
        (x[:COUNT], x[:COUNT]),
        (zeros, landmarks(dtype)),
        (zeros[:32], small),
    ]


_FLOAT_MAKERS: dict[str, Maker] = {
    "add": _sums,
    "subtract": _sums,
    "multiply": _products,
    "divide": _quotients,
    "floor_divide": _near_multiples,
    "remainder": _near_multiples,
    "pow": _powers,
    "trunc_divide": _truncated_quotients,
    "fmod": _truncated_quotients,
    "nextafter": _binade_edges,
}
_INTEGER_MAKERS: dict[str, Maker] = {
    "floor_divide": _integer_multiples,
    "remainder": _integer_multiples,
    "trunc_divide": _integer_multiples,
    "fmod": _integer_multiples,
    "pow": _small_counts,
    "bitwise_left_shift": _small_counts,
    "bitwise_right_shift": _small_counts,
}
