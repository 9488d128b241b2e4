"""Finds the values that each argument can take, and how the reference depends on it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from dtcheck.api.composite.arguments import Argument, Random, widen
from dtcheck.api.composite.noise import rounding_noise
from dtcheck.api.composite.precision import MASKED, Precision, rms
from dtcheck.api.composite.reference import Outputs, Reference, joined, replaced
from dtcheck.api.errors import Error
from dtcheck.api.worst_calls import Array
from dtcheck.oracle.dtypes import Kind

POSITIVE = (0, math.inf)
FRACTION = (2**-6, 1 - 2**-6)
LAST_POSITION = 8191  # past the whole numbers of f16
MAX_CONDITION = 7
MAX_NOISE = 2**16  # roundings of f64
STEP = 2.0**-7


def _inputs(arguments: Sequence[Argument], seed: int) -> list[Array]:
    random = np.random.default_rng([seed, 0])
    return [widen(argument.draw(random), argument) for argument in arguments]


def _same(a: Outputs | None, b: Outputs | None) -> bool:
    return a is not None and b is not None and np.array_equal(joined(a), joined(b), equal_nan=True)


def _with(arguments: Sequence[Argument], index: int, bounds: tuple[float, float]) -> list[Argument]:
    changed = list(arguments)
    changed[index] = replace(arguments[index], low=bounds[0], high=bounds[1])
    return changed


def _float_domains(arguments: list[Argument], reference: Reference, seed: int) -> list[Argument]:
    """Makes as few arguments positive, or fractions, as it takes to avoid NaN."""

    def undefined(candidate: Sequence[Argument]) -> float:
        outputs = reference.attempt(_inputs(candidate, seed))
        return math.inf if outputs is None else int(np.isnan(joined(outputs)).sum())

    free = [at for at, x in enumerate(arguments) if x.varies and not x.bounded]
    best, fewest = arguments, undefined(arguments)
    for bounds in POSITIVE, FRACTION:
        if not fewest:
            break
        candidate = arguments
        for index in free:
            candidate = _with(candidate, index, bounds)
        if (count := undefined(candidate)) < fewest:
            best, fewest = candidate, count
    for index in free if best is not arguments else ():
        for bounds in (-math.inf, math.inf), POSITIVE:
            # A small argument is often positive by chance, so it is tried as negative too.
            candidate = _with(best, index, bounds)
            extreme = _with(best, index, (1, math.inf) if bounds is POSITIVE else (-math.inf, 0))
            if max(undefined(candidate), undefined(extreme)) <= fewest:
                best = candidate
                break
    return best


def _is_quantity(reference: Reference, inputs: Sequence[Array], index: int) -> bool:
    """Whether the result follows a fractional change, as it does for a position and no index."""
    once, twice = (
        reference.attempt(replaced(inputs, index, inputs[index] + step)) for step in (0.125, 0.25)
    )
    return once is not None and twice is not None and not _same(once, twice)


def _integer_bounds(
    arguments: Sequence[Argument], index: int, reference: Reference, seed: int
) -> tuple[float, float]:
    argument, inputs = arguments[index], _inputs(arguments, seed)
    lowest, highest = max(argument.dtype.lowest, -(2**31)), min(argument.dtype.highest, 2**31 - 1)

    def filled(value: int) -> Outputs | None:
        return reference.attempt(replaced(inputs, index, np.full(argument.shape, value)))

    if _is_quantity(reference, inputs, index):
        return (lowest, highest) if argument.dtype.bits <= 8 else (0, LAST_POSITION)
    top, below = filled(highest), filled(highest // 4)
    if top is not None and below is not None and not _same(top, below):
        return lowest, highest  # packed bits
    extents = {extent for each in arguments for extent in each.shape}
    extents |= {extent for y in reference.attempt(inputs) or () for extent in y.shape}
    for extent in sorted((n for n in extents if 1 < n <= highest + 1), reverse=True):
        last = filled(extent - 1)
        if last is not None and not _same(last, filled(extent - 2)):
            whole = filled(extent)
            is_length = whole is not None and _same(whole, filled(extent + 1))
            # A length of 0 leaves nothing to average, and kernels differ on what that gives.
            return (1, extent) if is_length and _same(whole, top) else (0, extent - 1)
    return 0, 1


def find_domains(arguments: list[Argument], reference: Reference, seed: int) -> list[Argument]:
    integers = [at for at, x in enumerate(arguments) if x.dtype.is_a(Kind.INTEGERS) and not x.given]
    for index in integers:
        arguments = _with(arguments, index, (1, 1))
    if integers and reference.attempt(_inputs(arguments, seed)) is None:
        for index in integers:
            arguments = _with(arguments, index, (0, 0))
    arguments = _float_domains(arguments, reference, seed)
    for index in integers:
        arguments = _with(arguments, index, _integer_bounds(arguments, index, reference, seed))
    inputs = _inputs(arguments, seed)
    outputs = reference(inputs)
    for number, (y, dtype) in enumerate(zip(outputs, reference.dtypes, strict=True)):
        name = f"output {number} of the reference" if len(outputs) > 1 else "the reference's result"
        if y.size and np.isnan(y).all():
            raise Error(f"{name} is all NaN; bound its arguments with domain=")
        if dtype.kind in "iu" and np.abs(y).max(initial=0) > 2**53:
            raise Error(f"{name} has integers above 2^53; return their halves as two outputs")
    if not _same(outputs, reference(inputs)):
        again = reference.attempt(inputs, like=outputs)
        if again is None or rms(joined(again) - joined(outputs)) > 1e-9 * rms(joined(outputs)):
            raise Error("the reference gives different results for the same inputs")
    for index, (argument, x) in enumerate(zip(arguments, inputs, strict=True)):
        whole = argument.dtype.is_a(Kind.INTEGERS) or (argument.supply and (x == np.rint(x)).all())
        if whole and argument.dtype.kind is not Kind.BOOL:
            quantity = argument.is_float or _is_quantity(reference, inputs, index)
            arguments[index] = replace(argument, quantity=quantity)
    return arguments


def _scalings(arguments: Sequence[Argument]) -> Iterator[list[Argument]]:
    def fan_in(x: Argument) -> float:
        terms = max(x.shape) if len(x.shape) == 2 else max(x.size // x.shape[0], 1)
        return float(2.0 ** -round(math.log2(terms) / 2))

    def scaled(x: Argument, scale: float) -> Argument:
        return replace(x, scale=scale) if x.varies and x.dtype.bits > 8 else x

    first, *rest = arguments
    as_weights = [first, *(scaled(x, fan_in(x)) if x.varies and x.shape[1:] else x for x in rest)]
    yield list(arguments)
    yield as_weights
    for scale in 2**-2, 2**-4, 2**-7:
        yield [scaled(x, scale) for x in arguments]


def find_scales(
    arguments: list[Argument], reference: Reference, seed: int, largest: float
) -> list[Argument]:
    """Shrinks the inputs where standard normal ones saturate the reference or overflow it."""
    tried = []
    for candidate in _scalings(arguments):
        inputs, random = _inputs(candidate, seed), np.random.default_rng([seed, 1])
        moved = [
            x * (1 - 2 * STEP * random.integers(2, size=x.shape)) if argument.varies else x
            for x, argument in zip(inputs, candidate, strict=True)
        ]
        outputs = reference.attempt(inputs)
        if outputs is None or (nearby := reference.attempt(moved, like=outputs)) is None:
            continue
        if max(rms(y[y > MASKED]) for y in outputs) > largest / 64:
            continue
        # One sum may be near 0 by chance, so a few elements say nothing of the conditioning.
        pairs = [
            (y, z)
            for y, z in zip(outputs, nearby, strict=True)
            if y.size >= 16 and (y != np.rint(y)).any()
        ]
        conditions = [rms(z - y) / (STEP * rms(y)) if rms(y) else math.inf for y, z in pairs]
        if (condition := max(conditions, default=0)) <= MAX_CONDITION:
            return candidate
        tried.append((condition, candidate))
    best = min((condition for condition, _ in tried), default=0)
    return next((candidate for condition, candidate in tried if condition <= 2 * best), arguments)


def find_symmetries(arguments: list[Argument], reference: Reference, seed: int) -> list[Argument]:
    """Where the reference is affine in an argument, or ignores its mean, any size of it is fair."""
    inputs = _inputs(arguments, seed)
    outputs = reference(inputs)
    y, found = joined(outputs), list(arguments)
    for index, argument in enumerate(arguments):
        if not argument.varies:
            continue
        x = inputs[index]
        tried = [
            reference.attempt(replaced(inputs, index, value), like=outputs)
            for value in (x * 0, x / 256, x - 8)
        ]
        zero, small, shifted = (joined(each) if each else y * np.nan for each in tried)
        finite, noise = np.isfinite(y), 1e-4 * rms(y)
        bend, shift = ((small - zero) * 256 - (y - zero))[finite], (shifted - y)[finite]
        invariant = (np.minimum(np.abs(shift), np.abs(shift + 8)) <= noise).all()
        large, larger = (
            reference.attempt(replaced(inputs, index, x * factor), like=outputs) or []
            for factor in (32, 256)
        )
        sizes = zip(outputs, large, larger, strict=False)
        found[index] = replace(
            argument,
            affine=bool((np.abs(bend) <= noise).all()),
            shift_invariant=bool(invariant) and not argument.bounded,
            saturates=any(0 < rms(c) < 2 * rms(b) and (a != b).any() for a, b, c in sizes),
        )
    return found


def has_telling_noise(arguments: Sequence[Argument], reference: Reference, seed: int) -> bool:
    """Whether the reference's own rounding errors stand for those of a correct kernel.

    A product has only those of its accumulator, and a reference that works in f32 has far more.
    """
    if all(argument.affine for argument in arguments if argument.varies):
        return False
    inputs = _inputs(arguments, seed)
    outputs = reference(inputs)
    samples = rounding_noise(reference, arguments, inputs, outputs, np.random.default_rng(seed))
    return all(
        rms(noise) <= MAX_NOISE * rms(y)
        for sample in islice(samples, 4)
        for noise, y in zip(sample, outputs, strict=True)
    ) and all(dtype != np.float32 for dtype in reference.dtypes)


def _jumps(
    arguments: Sequence[Argument], reference: Reference, inputs: Sequence[Array], random: Random
) -> bool:
    outputs = reference.attempt(inputs) or []
    changes = {
        index: inputs[index] * random.uniform(-1, 1, argument.shape) / 64
        for index, argument in enumerate(arguments)
        if argument.varies
    }
    sides = (
        [np.asarray(x + sign * changes[at]) if at in changes else x for at, x in enumerate(inputs)]
        for sign in (1, -1)
    )
    up, down = (reference.attempt(side, like=outputs) or [] for side in sides)
    for y, a, b in zip(outputs, up, down, strict=False):
        # A jump is on one side only. A kink is too, but is no larger than the usual change.
        bend = np.abs(a + b - 2 * y)
        usual = rms(np.minimum(np.abs(a - y), np.abs(b - y)))
        least = np.clip(12 * usual, rms(y) / 8, rms(y) / 2)
        if ((bend > least) & (bend > np.abs(a - b) / 2) & np.isfinite(bend)).any():
            return True
    return False


def selects(arguments: Sequence[Argument], reference: Reference, seed: int) -> bool:
    """Whether small changes make a result jump by much of its size."""
    random = np.random.default_rng([seed, 1])
    # Large scores give all the weight to the first choice, which hides a change of the second.
    softened = [at for at, x in enumerate(arguments) if x.saturates and not x.bounded]
    for _ in range(1 if sum(x.size for x in arguments) > 1 << 16 else 6):
        inputs = [widen(argument.draw(random), argument) for argument in arguments]
        softer = (replaced(inputs, index, inputs[index] / 8) for index in softened)
        if any(_jumps(arguments, reference, each, random) for each in (inputs, *softer)):
            return True
    return False


def position_axes(
    arguments: Sequence[Argument], reference: Reference, precision: Precision, seed: int
) -> list[list[int]]:
    """For each output, the axes along which it oscillates although the inputs are constant."""
    random = np.random.default_rng([seed, 0])
    inputs = [widen(x.draw(random, np.ones(x.shape)), x) for x in arguments]
    return [
        [
            axis - y.ndim
            for axis, extent in enumerate(y.shape)
            if extent * 2.0**-24 > precision.rounding / 16
            and rms(np.diff(y, axis=axis)) > rms(y) / 32 > 0
        ]
        for y in reference.attempt(inputs) or ()
    ]
