"""Inputs for `cast` and `saturate_cast`."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

import numpy as np

from ..dtypes import BOOL, Dtype, Kind, of_kind
from ..random_bits import Random
from ..rounding import nearest, ulp
from ..tensor import Array, Call, Tensor, joined, wrapped
from . import samples
from .case import BODY_AND_TAIL, Case, Check, case, no_checks, split_by_openness


def cases() -> Iterator[Case]:
    dtypes = of_kind(Kind.UNQUANTIZED)
    return between(list(product(dtypes, dtypes)))


def between(pairs: Sequence[tuple[Dtype, Dtype]]) -> Iterator[Case]:
    for op in ("cast", "saturate_cast"):
        for source, target in pairs:
            yield case((op, source, target, "values"), _checks, op, source, target)
            yield case((op, source, target, "layout"), no_checks)


def _checks(op: str, source: Dtype, target: Dtype) -> Iterator[Check]:
    x = inputs(source, target.part)
    if source is BOOL:
        x = joined(x, samples.STRAY_BOOLS)
    if source.bits <= 3:  # so few elements cannot show a pattern in the mismatches
        x = x[np.arange(BODY_AND_TAIL) % x.data.size]
    return split_by_openness(Call(op, (x,), dtype=target))


@cache
def inputs(source: Dtype, target: Dtype) -> Tensor:
    if source.kind is Kind.COMPLEX:
        return samples.paired(source, inputs(source.part, target))
    if source.bits <= 16 or not target.is_a(Kind.FLOATS) or not _rounds(source, target):
        return samples.survey(source)
    random = Random("cast", source, target)
    make = _float_traps if source.is_a(Kind.FLOATS) else _integer_traps
    return samples.after_landmarks(joined(samples.survey(source), make(source, target, random)))


def _rounds(source: Dtype, target: Dtype) -> bool:
    if source.is_a(Kind.FLOATS):
        return not target.holds(source)
    return source.bits > target.precision


def grid(target: Dtype, random: Random) -> Array:
    """The target's finite magnitudes: all of them up to 16 bits, else some of each exponent."""
    if target.bits <= 16:
        return wrapped(target, np.arange(target.largest_code + 1)).floats()
    ones = (1 << target.mantissa_bits) - 1
    firsts = np.arange(0, target.largest_code, ones + 1)[:, None]
    ends = firsts + np.array([0, 1, ones - 1, ones])
    middles = firsts + random.integers(0, ones, (firsts.size, 4))
    subnormals = np.arange(2) + (1 << np.arange(target.mantissa_bits))[:, None]
    codes = np.concatenate([ends, middles, subnormals], axis=None)
    return wrapped(target, np.minimum(codes, target.largest_code)).floats()


def _float_traps(source: Dtype, target: Dtype, random: Random) -> Tensor:
    numbers = grid(target, random)
    midpoints = numbers + ulp(numbers, target) / 2
    ties = nearest(samples.both_signs(midpoints), source)
    # A tie broken by one bit, at each place in turn, finds a sticky bit that looks at too few
    # bits, and a detour through any format in between.
    places = np.arange(source.mantissa_bits - target.mantissa_bits - 1).repeat(32)
    chosen = Tensor(source, random.choice(ties.data, places.size))
    beyond = np.ldexp([[target.largest], [target.least]], np.arange(-3, 4))
    numbers = numbers if numbers.size <= 256 else random.choice(numbers, 256)
    return joined(
        samples.with_neighbours(ties),
        samples.stepped(chosen, random.signs(places.size) << places),
        samples.with_neighbours(nearest(samples.both_signs(np.append(numbers, beyond)), source)),
        nearest(random.scattered(target.emin - target.precision, target.emax + 1, 1024), source),
    )


def _integer_traps(source: Dtype, target: Dtype, random: Random) -> Tensor:
    """A midpoint is an odd number of precision + 1 bits, shifted left."""
    first, last = 1 << target.mantissa_bits, (1 << target.precision) - 1
    if target.bits <= 16:
        kept = np.arange(first, last + 1)
    else:
        kept = np.append([first, first + 1, last - 1, last], random.integers(first, last, 12))
    shifts = np.arange(max(min(source.bits, target.emax + 4) - target.precision, 1))
    ties = ((2 * kept + 1)[:, None] << shifts).ravel()
    places = np.arange(source.bits - target.precision).repeat(8)
    nudged = random.choice(ties, places.size) + (random.signs(places.size) << places)
    traps = np.concatenate([ties, ties + 1, ties - 1, nudged])
    if target.least_normal > first:  # whole numbers lie between its subnormals too
        numbers = grid(target, random)
        midpoints = numbers + ulp(numbers, target) / 2
        ties = midpoints[(midpoints < target.least_normal) & (midpoints < 2.0**62)].astype(np.int64)
        traps = np.concatenate([traps, ties, ties + 1, ties - 1])
    return wrapped(source, samples.both_signs(traps) if source.lowest else traps)
