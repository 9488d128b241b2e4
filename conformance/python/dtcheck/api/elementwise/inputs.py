"""The inputs of a function of which nothing is known but its reference."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from dtcheck.api.elementwise.edges import bisect, find_edges
from dtcheck.api.elementwise.reference import Interval, Reference
from dtcheck.oracle.cases import function_inputs, samples
from dtcheck.oracle.cases.elementwise import BROADCASTS
from dtcheck.oracle.dtypes import BOOL, F16, F32, F64, Dtype, Kind
from dtcheck.oracle.random_bits import Random
from dtcheck.oracle.tensor import Array, Tensor, all_codes, joined, wrapped

Inputs = tuple[Tensor, ...]  # one for each argument

MOST_COUNTED = 1 << 18  # as MOST_BITS in conformance/diagnose/accuracy_verdict.c
MOST_CROSSED = 1 << 14
DRAWN = 1 << 12  # of each construction
MIXED = 1 << 11


def as_float64(x: Tensor) -> Array:
    return x.floats() if x.dtype.is_a(Kind.FLOATS) else x.integers().astype(np.float64)


def columns_of(inputs: Inputs) -> list[Array]:
    return [x.ravel() for x in np.broadcast_arrays(*map(as_float64, inputs))]


def take(inputs: Inputs, index: Array) -> Inputs:
    return tuple(x[index] for x in inputs)


def _join(groups: Sequence[Inputs]) -> Inputs:
    return tuple(joined(*side) for side in zip(*groups, strict=True))


def _count(dtype: Dtype) -> int:
    return 2 if dtype is BOOL else 1 << dtype.bits


def can_be_counted(dtypes: Sequence[Dtype]) -> bool:
    return math.prod(map(_count, dtypes)) <= MOST_COUNTED


def _nearest(values: Array, dtype: Dtype) -> Tensor:
    values = np.nan_to_num(values)
    if dtype.is_a(Kind.FLOATS):
        return samples.finite(values, dtype)
    limits = max(dtype.lowest, -(2**53)), min(dtype.highest, 2**53)
    return wrapped(dtype, np.clip(np.rint(values), *limits).astype(np.int64))


def _exact_in_float64(x: Tensor) -> Tensor:
    if x.dtype.is_a(Kind.FLOATS) or x.dtype.bits < 64:
        return x
    return x[np.abs(as_float64(x)) < 2.0**53]


def _around(values: Array, dtype: Dtype) -> Tensor:
    """The nearest numbers, and others at every distance from them."""
    distances = np.unique([0, 3, *(1 << bit for bit in range(max(dtype.mantissa_bits - 6, 3)))])
    centres = samples.distinct(_nearest(values, dtype)).reshape((-1, 1))
    return joined(samples.stepped(centres, np.append(distances, -distances)))


@cache
def _hard_values(dtype: Dtype) -> Tensor:
    """Every value of up to 16 bits. Beyond that, what is hard for the built-in functions."""
    if dtype.bits <= 16 or not dtype.is_a(Kind.FLOATS):
        return _exact_in_float64(samples.survey(dtype))
    # One function of each family, with the inputs that are hard for it.
    families = ("exp", "sigmoid", "log", "log1p", "sin", "atan", "erf")
    wide = F64 if dtype is F64 else F32
    hard = joined(*(x for name in families for x in function_inputs.singles(name, wide)))
    if dtype is not wide:
        hard = _nearest(hard.floats(), dtype)
    return samples.distinct(joined(samples.landmarks(dtype), hard))


@cache
def _grid(dtype: Dtype) -> Array:
    """One number in each 128th of a binade of f32, and in each 4,096th from 2^-4 to 2^7."""
    random = Random("grid")
    parts = []
    for low, high, steps in ((-149, 128, 128), (-4, 7, 4096)):
        exponents = np.repeat(np.arange(low, high), steps)
        places = np.resize(np.arange(steps), exponents.size) + random.uniform(0, 1, exponents.size)
        parts.append(np.ldexp(1 + places / steps, exponents))
    return np.unique(_nearest(samples.both_signs(np.concatenate(parts)), dtype).floats())


def _in_domain(dtype: Dtype, domain: Interval | None, random: Random, count: int) -> Tensor:
    """Everyday numbers. Half are spread evenly over a domain, or lie near its finite end."""
    values = np.where(
        random.integers(0, 1, count), random.uniform(-8, 8, count), random.scattered(-5, 4, count)
    )
    if dtype is BOOL:
        values = random.integers(0, 1, count) * 1.0
    elif dtype.is_a(Kind.INTEGERS):
        values = np.abs(values) if dtype.lowest == 0 else values
    if domain:
        low, high = domain
        share = random.uniform(0, 1, count)
        others = (
            low * (1 - share) + high * share
            if np.isfinite(domain).all()
            else (low + np.abs(values) if math.isfinite(low) else high - np.abs(values))
        )
        stays = (values >= low) & (values <= high)
        values = np.where(stays & (random.integers(0, 1, count) == 1), values, others)
    return _nearest(values, dtype)


def everyday(reference: Reference, count: int, name: str = "everyday") -> Inputs:
    random = Random(name)
    pairs = zip(reference.dtypes, reference.domains, strict=True)
    return tuple(_in_domain(dtype, domain, random, count) for dtype, domain in pairs)


def _crossed(sides: Sequence[Tensor], most: int) -> Inputs:
    """Every combination, or `most` of them at random."""
    sizes = [x.data.size for x in sides]
    random = Random("crossed")
    places: Sequence[Array] = (
        np.unravel_index(np.arange(math.prod(sizes)), sizes)
        if math.prod(sizes) <= most
        else [random.integers(0, size - 1, most) for size in sizes]
    )
    return tuple(x[place] for x, place in zip(sides, places, strict=True))


def _with_side(inputs: Inputs, at: int, side: Tensor) -> Inputs:
    """The others are repeated to its length."""
    return tuple(
        side if i == at else Tensor(x.dtype, np.resize(x.data, side.shape))
        for i, x in enumerate(inputs)
    )


def _edges_along(reference: Reference, at: int, others: Inputs, grid: Array) -> Inputs:
    """`others` has one element for each argument."""
    dtype, fixed = reference.dtypes[at], columns_of(others)

    def function(x: Array) -> Array:
        return reference.values(
            [x if i == at else np.full(x.shape, y) for i, y in enumerate(fixed)]
        )

    edges = np.append(
        find_edges(function, grid, dtype, reference.result), reference.domains[at] or []
    )
    return _with_side(others, at, _around(edges, dtype))


def _of_one_argument(reference: Reference) -> Iterator[Inputs]:
    (dtype,) = reference.dtypes
    hard, usual = _hard_values(dtype), everyday(reference, 4 * DRAWN)
    yield from ((hard,), usual)
    if not dtype.is_a(Kind.FLOATS):
        yield (_nearest(np.arange(-(2.0**15), 2.0**16), dtype),)
        return
    # Thresholds are round numbers: those of a few bits, or of a few decimal digits.
    short = all_codes(F16)[::8].floats()
    decimal = np.append(
        np.arange(1, 1000) / 100, np.outer(np.arange(1, 100), 10.0 ** np.arange(-9, 5))
    )
    yield (_nearest(np.append(short, _grid(dtype)), dtype),)
    yield (samples.with_neighbours(_nearest(samples.both_signs(decimal), dtype)),)
    known = np.concatenate([_grid(dtype), hard.floats(), usual[0].floats()])
    yield _edges_along(
        reference, 0, take(usual, np.array([0])), np.unique(known[np.isfinite(known)])
    )


def _near_zeros(reference: Reference, at: int) -> Inputs:
    """Where the terms cancel: one input is moved until the result changes its sign."""
    inputs, other = everyday(reference, DRAWN, "zeros"), everyday(reference, DRAWN, "far side")

    def signs(rows: Inputs, x: Array) -> Array:
        columns = columns_of(rows)
        return np.asarray(np.sign(reference.values([*columns[:at], x, *columns[at + 1 :]])))

    low, high = inputs[at].floats(), other[at].floats()
    chosen = np.flatnonzero(signs(inputs, low) * signs(inputs, high) < 0)[: DRAWN // 8]
    rows, dtype = take(inputs, chosen), inputs[at].dtype
    zeros = bisect(lambda x: signs(rows, x), low[chosen], high[chosen], dtype.precision + 4)
    return _with_side(rows, at, samples.with_neighbours(_nearest(zeros, dtype)))


def _related(reference: Reference, first: int, second: int) -> Iterator[Inputs]:
    """Two inputs that are equal, opposite, neighbours or of like size, at any size."""
    random, usual = Random("related", first, second), everyday(reference, DRAWN // 4, "related")
    hard = _hard_values(reference.dtypes[first])
    side = joined(usual[first], hard[random.integers(0, hard.data.size - 1, DRAWN // 2)])
    inputs, x, dtype = _with_side(usual, first, side), as_float64(side), reference.dtypes[second]
    like = _nearest(x * random.signs(x.size), dtype)
    yield _with_side(inputs, second, like)
    if dtype.is_a(Kind.FLOATS):
        yield _with_side(inputs, second, samples.stepped(like, random.integers(-2, 2, x.size)))
        yield _with_side(inputs, second, _nearest(x * random.scattered(-3, 2, x.size), dtype))


def _of_several_arguments(reference: Reference, drawn: int) -> Iterator[Inputs]:
    dtypes, random = reference.dtypes, Random("several")
    usual = everyday(reference, 4 * drawn)
    yield usual
    yield _crossed(
        [_hard_values(x)[random.order(_hard_values(x).data.size)] for x in dtypes], 4 * drawn
    )
    for at, dtype in enumerate(dtypes):
        hard = _hard_values(dtype)
        yield _with_side(usual, at, hard)
        yield _with_side(usual, at, _exact_in_float64(joined(*[samples.landmarks(dtype)] * 8)))
        for later in range(at + 1, len(dtypes)):
            yield from _related(reference, at, later)
        if dtype.is_a(Kind.FLOATS):
            yield _near_zeros(reference, at)
            grid = np.unique(hard.floats()[np.isfinite(hard.floats())])
            for row in range(2 * (dtype.bits > 16)):
                yield _edges_along(reference, at, take(usual, np.array([row])), grid)


def _first_of_each(inputs: Inputs) -> Array:
    keys = [x.data for x in inputs]
    order = np.lexsort(keys[::-1])
    repeats = np.all([key[order][1:] == key[order][:-1] for key in keys], axis=0)
    return np.asarray(order[np.append(True, ~repeats)])


@np.errstate(all="ignore")
def value_inputs(reference: Reference, many: bool) -> tuple[Inputs, Inputs]:
    """Inputs of all sizes mixed, landmarks first; and the rest in order, since a vector kernel may
    take its short path only when every lane allows it. None recurs."""
    dtypes = reference.dtypes
    if can_be_counted(dtypes):
        groups = [_crossed([all_codes(dtype) for dtype in dtypes], MOST_COUNTED)]
    elif len(dtypes) == 1:
        groups = [*_of_one_argument(reference), everyday(reference, many * 128 * DRAWN, "many")]
    else:
        groups = list(_of_several_arguments(reference, (32 if many else 1) * DRAWN))
    marks = _crossed([_exact_in_float64(samples.landmarks(x)) for x in dtypes], MOST_CROSSED)
    rest = _join(groups)
    drawn = take(rest, Random("mixed").integers(0, rest[0].data.size - 1, MIXED // 2))
    mixed = _join([marks, drawn, everyday(reference, MIXED // 2)])
    inputs = _join([mixed, rest])
    places = _first_of_each(inputs)
    is_mixed = places < mixed[0].data.size
    return take(inputs, np.sort(places[is_mixed])), take(inputs, places[~is_mixed])


def broadcast_inputs(reference: Reference) -> Iterator[Inputs]:
    """With more than two arguments, each in turn has the first of a pair of shapes."""
    count = len(reference.dtypes)
    for turn, shapes in enumerate(BROADCASTS if count > 1 else ()):
        for lone in range(count if count > 2 else 1):
            own = [shapes[at != lone] for at in range(count)]
            drawn = everyday(reference, max(map(math.prod, own)), f"broadcast {turn} {lone}")
            yield tuple(x[: math.prod(s)].reshape(s) for x, s in zip(drawn, own, strict=True))
