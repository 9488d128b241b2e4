"""Inputs for `cast_stochastic`. The runner repeats those of a call that has `draws`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from ..dtypes import BF16, DTYPES, F16, F32, Dtype, Kind, of_kind
from ..random_bits import Random
from ..rounding import ulp
from ..stochastic import counts, fractions
from ..tensor import Array, Call, Tensor, joined, wrapped
from . import samples
from .case import Case, Check, answered, case, no_checks, split_by_openness

# What hardware takes comes first, since other checks start from the first call.
BIT_COUNTS = (16, 13, 8, 1, 2, 3, 4, 5, 6, 7, 32)
# AMD's CDNA3 takes as many as these formats drop of an f32.
LONG_BIT_COUNTS = {"f8e4m3fnuz": 20, "f8e4m3fn": 20, "f8e5m2fnuz": 21, "f8e5m2": 21}
WIDE_CALL = 1024


def cases() -> Iterator[Case]:
    for source in (F32, F16, BF16):
        for target in of_kind(Kind.FLOAT | Kind.SMALL_FLOAT):
            if target.precision < source.precision:
                yield from cases_of(source, target)


def cases_of(source: Dtype, target: Dtype) -> Iterator[Case]:
    stem = ("cast_stochastic", source, target)
    yield case((*stem, "values"), _checks, source, target)
    yield case((*stem, "layout"), no_checks)


def _checks(source: Dtype, target: Dtype) -> Iterator[Check]:
    long = LONG_BIT_COUNTS.get(target.name) if source is F32 else None
    for bit_count in (*BIT_COUNTS, long) if long else BIT_COUNTS:
        wide = _call(_wide_inputs(source, target), target, bit_count)
        yield from split_by_openness(wide)
        for x, draws in _repeated_inputs(source, target, bit_count):
            yield answered(_call(x, target, bit_count, draws))


def _call(x: Tensor, target: Dtype, bit_count: int, draws: int | None = None) -> Call:
    bits = Random("random bits", bit_count).words(x.shape) >> 64 - bit_count
    inputs = (x, wrapped(DTYPES["u32"], bits))
    return Call("cast_stochastic", inputs, dtype=target, bit_count=bit_count, draws=draws)


def drawn(seed: Call) -> Check:
    """The call that gives each input its `draws` random values, for a bench that has no runner."""
    assert seed.draws and seed.bit_count
    x, random = seed.inputs[0], Random("draws", seed.bit_count)
    inputs, rounds = np.divmod(random.order(x.data.size * seed.draws), seed.draws)
    takes_all = seed.draws == 2**seed.bit_count
    bits = rounds if takes_all else random.words(rounds.shape) >> 64 - seed.bit_count
    return answered(replace(seed, inputs=(x[inputs], wrapped(DTYPES["u32"], bits)), draws=None))


def _above(numbers: Array, parts: Array, source: Dtype, target: Dtype) -> Tensor:
    """Each number moved away from zero by a part of its ulp, and cut to what the source holds."""
    values = numbers + np.copysign(parts * ulp(numbers, target), numbers)
    spacing = ulp(values, source)
    return samples.finite(np.trunc(values / spacing) * spacing, source)


def _one(source: Dtype, target: Dtype) -> float:
    """1, or else the nearest power of two that is normal in a described target."""
    return 2.0 ** max(min(0, target.emax), target.emin, source.emin)


def _edges(source: Dtype, target: Dtype) -> Array:
    """Numbers of the target, after which come its binades' edges and the ends of its range."""
    step = 2.0**-target.mantissa_bits
    one = _one(source, target)
    normal = [one, one * (1 + step), one * (2 - step), 2 * one, target.least_normal, target.largest]
    subnormal = [0, target.least, target.least_normal - target.least]
    numbers = np.array(normal + subnormal)
    return np.asarray(numbers[numbers < source.largest])


@cache
def _wide_inputs(source: Dtype, target: Dtype) -> Tensor:
    """Many values, each with one random value."""
    random = Random("cast_stochastic", source, target)
    specials = samples.landmarks(source)
    odd = specials[~np.isfinite(specials.floats())]
    edges = samples.both_signs(_edges(source, target))
    beyond = samples.both_signs(target.largest * np.array([1.25, 2, 2.1, 1000]))
    hard = joined(
        specials,
        *[odd] * 4,
        samples.finite(np.append(edges, beyond), source),
        _above(edges.repeat(8), random.uniform(0, 1, edges.size * 8), source, target),
    )
    low, high = max(target.emin, source.emin), min(target.emax, source.emax)
    tiny = random.scattered(target.emin - target.precision - 2, target.emin - 1, 128)
    rest = random.scattered(low, high, WIDE_CALL - hard.data.size - tiny.size)
    return joined(hard, samples.finite(np.append(tiny, rest), source))


def _repeated_inputs(source: Dtype, target: Dtype, bit_count: int) -> Iterator[tuple[Tensor, int]]:
    room, one = _room(source, target, bit_count), _one(source, target)
    if room:
        yield _telling_inputs(source, target, bit_count)[:room], 2**bit_count
    if bit_count > 8:  # a sample of the random values, for each sign and range
        numbers = np.repeat([one, -one, target.least, -target.least], 3)
        yield _above(numbers, np.tile([0.124, 0.49, 0.88], 4), source, target), 2**10
    if not room:  # fractions just below 2^-5, 2^-7 and 2^-9, which too few bits never round away
        number = one if source is F32 else 0.0
        yield _above(np.array([number, -number]), np.array([0.031, 0.0077]), source, target), 2**13
        yield _above(np.array([number]), np.array([0.00194]), source, target), 2**15
        # Near 1 the draws vary little, so odds that are off by a few percent show soonest.
        yield _above(np.array([one, -one]), np.array([0.88, 0.88]), source, target), 2**15


def _room(source: Dtype, target: Dtype, bit_count: int) -> int:
    """How many inputs can have all the random values."""
    if bit_count <= 8:
        return {8: 96, 7: 32, 6: 64}.get(bit_count, 128)
    if source is not F32:
        return {13: 6, 16: 2}.get(bit_count, 0)
    return {13: 16, 16: 12 if target is BF16 else 4, 20: target.name == "f8e4m3fnuz"}.get(
        bit_count, 0
    )


def _telling_inputs(source: Dtype, target: Dtype, bit_count: int) -> Tensor:
    """The most telling come first, since a large bit count has room for few."""
    steps = np.array([0.25, 0.5, 1, 1.5, 1.75, 2.5, 2.75, 3]) * 2.0**-bit_count
    parts = np.concatenate([steps, 0.25 + steps, 0.75 - steps, 1 - steps, [0.5, 0]]) % 1
    numbers, parts = np.meshgrid(samples.both_signs(_edges(source, target)), parts)
    x = _above(numbers.ravel(), parts.ravel(), source, target)
    x = joined(
        x[Random("telling", source, target, bit_count).order(x.data.size)], _extremes(source)
    )
    values = x.floats()
    a, b, c = (counts(values, target, bit_count, variant) for variant in "abc")
    inexact, negative = fractions(values, target) > 0, np.signbit(values)
    subnormal, top = abs(values) < target.least_normal, abs(values) > target.largest
    often = (a > 2**bit_count / 8) & ~top
    wanted = (
        (a % 2 == 1) & (a != c) & ~top,  # an odd count needs the lowest random bit
        (b != c) & ~top,
        (a % 2 == 1) & ~top & negative,
        often & negative & subnormal,
        ~inexact & (values != 0) & ~top,
        often & ~negative & ~subnormal,
        np.isinf(values),
        inexact & top,
        often & ~negative & subnormal,
        often & negative & ~subnormal,
        (values == 0) & negative,
    )
    first = np.concatenate([np.flatnonzero(each)[:1] for each in wanted])
    return samples.distinct(joined(x[first], x))


def _extremes(source: Dtype) -> Tensor:
    """Both infinities, and both zeros."""
    marks = samples.landmarks(source)
    return marks[np.isinf(marks.floats()) | (marks.floats() == 0)]
