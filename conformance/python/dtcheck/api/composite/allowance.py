"""Estimates how far a correct kernel may be from the reference, for one set of inputs."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from dtcheck.api.composite import tracing
from dtcheck.api.composite.arguments import Argument, Random
from dtcheck.api.composite.families import Draw
from dtcheck.api.composite.noise import rounding_noise
from dtcheck.api.composite.precision import F32_ROUNDING, Precision, rms, ulp
from dtcheck.api.composite.reference import Outputs, replaced
from dtcheck.api.composite.subject import Subject, slice_shares, typical_size
from dtcheck.api.worst_calls import Array
from dtcheck.oracle.dtypes import Dtype, Kind

# In roundings, but for MARGIN and the last two. docs/composite.md gives the reason for each.
PERTURBATION = 1.5
MARGIN = 2
RELATIVE = 6
FLOOR = 4
JUMP_PERTURBATION = 5
NOISE_DEVIATIONS = 6.5
ROUNDS = 32


class OutputAllowance:
    def __init__(self, expected: Array, dtype: Dtype, precision: Precision) -> None:
        self.expected, self.dtype, self._precision = expected, dtype, precision
        self.magnitude = np.abs(expected)
        self.response = np.zeros(expected.shape)  # the largest change that a perturbation made
        self.response_rms = 0.0
        self.extra = np.zeros(expected.shape)
        self.noise_variance = np.zeros(expected.shape)
        self.usual_size = 0.0
        self.floor_share: Array | float = 1.0
        self.relative = RELATIVE * precision.rounding
        self.weights = np.nan_to_num(1 / (self.magnitude + rms(expected)), posinf=0)

    def change(self, perturbed: Array) -> Array:
        """Infinite where a perturbation leaves the reference's domain."""
        change = np.asarray(np.abs(perturbed - self.expected))
        if np.isnan(change.sum()):
            change = np.where(perturbed == self.expected, 0, np.nan_to_num(change, nan=np.inf))
        return change

    def record(self, perturbed: Array) -> None:
        change = self.change(perturbed)
        np.maximum(self.response, change, out=self.response)
        self.response_rms = max(self.response_rms, rms(change * self.weights))

    def record_noise(self, sample: Array, samples: int) -> None:
        precision = self._precision
        rounding = precision.rounding if precision.narrow else 4 * 2.0**-precision.dtype.precision
        noise = np.nan_to_num(np.abs(sample), posinf=0) * rounding
        self.noise_variance += np.square(noise) / samples

    def widen(self, extra: Array) -> None:
        np.fmax(self.extra, extra, out=self.extra)

    @property
    def floor(self) -> Array | float:
        """Constants inside the reference cancel too, and no change of an input shows that."""
        size = max(self.usual_size, typical_size(self.expected, self.response, self._precision))
        floor = max(FLOOR * self._precision.rounding * size, rms(self.response) / 2)
        return floor * self.floor_share

    def _final_rounding(self) -> Array | float:
        if 2.0**-self.dtype.precision > self._precision.rounding:
            return ulp(self.magnitude + MARGIN * self.response, self.dtype) / 2
        return 2 * self.dtype.least if self.dtype.bits <= 16 else self.dtype.least_normal

    def per_element(self, with_noise: bool = True) -> Array:
        """Infinite for an element that cannot be judged."""
        allowance = np.maximum(MARGIN * self.response, self.extra)
        if self.dtype.is_a(Kind.FLOATS):
            if with_noise:
                allowance = np.maximum(allowance, NOISE_DEVIATIONS * np.sqrt(self.noise_variance))
            allowance = np.maximum(
                allowance, np.maximum(self.relative * self.magnitude, self.floor)
            )
            allowance = allowance + self._final_rounding()
            allowance = np.where(self.magnitude + allowance > self.dtype.largest, np.inf, allowance)
        return np.where(np.isfinite(self.expected), allowance, np.inf)

    def for_rms(self) -> float:
        """The limit of the root mean square of the errors, each times its weight."""
        shape = self.expected.shape
        # The elements of a row may share a rounded factor, so few rows average out less.
        rows = self.expected.size // max(shape, default=1)
        relative = (2 + 4 / math.sqrt(rows)) * self._precision.rounding
        rest = np.maximum(relative * self.magnitude, np.maximum(self.extra, self.floor) / 2)
        rest = np.maximum(rest, 1.3 * np.sqrt(self.noise_variance))
        return max(self.response_rms, rms((rest + self._final_rounding()) * self.weights))


class Allowance:
    """It only grows as it is refined, so a kernel that is within it early need not wait."""

    def __init__(
        self,
        subject: Subject,
        draw: Draw,
        inputs: Sequence[Array],
        expected: Outputs,
        random: Random,
    ) -> None:
        self._subject, self._inputs, self._expected = subject, inputs, expected
        self._random, self._aligned = random, draw.aligned
        self._noise = rounding_noise(subject.reference, subject.arguments, inputs, expected, random)
        self.rounds = 0
        self.outputs = [
            OutputAllowance(y, dtype, subject.precision)
            for y, dtype in zip(expected, subject.results, strict=True)
        ]
        factors = tuple(
            1.0 if draw.full_floor or not argument.varies else _size(x, argument)
            for x, argument in zip(inputs, subject.arguments, strict=True)
        )
        usual = zip(self.outputs, subject.usual_sizes(factors), subject.usual_shares, strict=True)
        for output, size, shares in usual:
            output.usual_size = size
            if shares.shape == output.expected.shape and shares.min(initial=1) < 1 / 8:
                # A part of the output that is always small must not hide below the rest.
                shares = np.maximum(shares, slice_shares(output.expected))
                output.floor_share = np.minimum(1, 8 * shares.astype(np.float64))
            if draw.aligned:
                output.relative += subject.precision.terms * F32_ROUNDING

    def refine(self, rounds: int) -> None:
        subject, rounding = self._subject, PERTURBATION * self._subject.precision.rounding
        for number in range(self.rounds, rounds):
            for turn in range(4 * number, 4 * number + 4):
                moved = subject.perturbed(self._inputs, turn, rounding, self._random)
                self._record(self._attempt(moved))
            if number == 1:
                self._add_cancellation()
                self._add_positions()
            if number >= 1:
                self._record(
                    tracing.with_rounded_intermediates(
                        subject.reference,
                        subject.arguments,
                        self._inputs,
                        self._expected,
                        rounding,
                        self._random,
                    )
                )
            for samples in islice(self._noise, 2 if number >= 2 and subject.measures_noise else 0):
                for output, sample in self._pairs(samples):
                    # Equal terms share their roundings, which then add up.
                    output.record_noise(sample * (2 if self._aligned else 1), 2 * (ROUNDS - 2))
            if number >= ROUNDS // 2:
                self._add_jumps(number)
        self.rounds = max(self.rounds, rounds)

    def _attempt(self, inputs: Sequence[Array]) -> Outputs:
        return self._subject.reference.attempt(inputs, self._expected) or []

    def _pairs(self, results: Outputs | None) -> Iterator[tuple[OutputAllowance, Array]]:
        return zip(self.outputs, results or (), strict=False)

    def _record(self, results: Outputs | None) -> None:
        for output, y in self._pairs(results):
            output.record(y)

    def _add_cancellation(self) -> None:
        """1 + erf(x) is small for a negative x, and has the rounding error that it has for -x."""
        subject = self._subject
        for index, argument in enumerate(subject.arguments):
            if argument.rounded and not argument.affine:
                flipped = self._attempt(replaced(self._inputs, index, -self._inputs[index]))
                for output, y in self._pairs(flipped):
                    if output.dtype.is_a(Kind.FLOATS):
                        lost = np.minimum(output.magnitude, subject.precision.rounding * np.abs(y))
                        output.widen(MARGIN * lost)

    def _add_positions(self) -> None:
        """An angle in f32 is off by a few roundings of its position."""
        subject, error = self._subject, 6 * F32_ROUNDING
        for index, argument in enumerate(subject.arguments):
            if argument.quantity and subject.precision.dtype.bits <= 32:
                # Two steps, so that a comparison with a whole number falls the same way in both.
                once, twice = (
                    self._attempt(replaced(self._inputs, index, self._inputs[index] * (1 + step)))
                    for step in (error, 2 * error)
                )
                for output, y, z in zip(self.outputs, once, twice, strict=False):
                    output.widen(np.abs(z - y))
        if subject.precision.dtype.bits > 32:
            return
        for number, axes in enumerate(subject.position_axes):
            output = self.outputs[number]
            for axis, step in ((axis, step) for axis in axes for step in (1, -1)):
                extent = output.expected.shape[axis]
                if moved := self._attempt([_rolled(x, axis, extent, step) for x in self._inputs]):
                    slope = np.abs(np.roll(moved[number], -step, axis) - output.expected)
                    output.widen(slope * error * np.arange(extent).reshape(-1, *[1] * (-1 - axis)))

    def _add_jumps(self, number: int) -> None:
        """Finds the steps of the reference that are near, and that the smaller changes missed."""
        size = JUMP_PERTURBATION * self._subject.precision.rounding
        for turn in 0, 4 * number + 1 + number % 3:
            moved = self._subject.perturbed(self._inputs, turn, size, self._random)
            for index, argument in enumerate(self._subject.arguments):
                if self._subject.selects and argument.varies and not argument.bounded:
                    # Small values tie once they have gone through exp, or met a constant.
                    shift = self._random.uniform(-size, size, argument.shape) * argument.scale
                    moved[index] = np.asarray(moved[index] + shift)
            for output, y in self._pairs(self._attempt(moved)):
                change = output.change(y)
                smooth = 3 * JUMP_PERTURBATION / PERTURBATION * output.response
                smooth = np.maximum(smooth, 4 * output.floor * output.dtype.is_a(Kind.FLOATS))
                output.widen(np.where(change > smooth, 1.25 * change, 0))


def _size(x: Array, argument: Argument) -> float:
    """How much smaller than usual it is, as a power of 2."""
    ratio = rms(x) / argument.scale
    return float(2.0 ** round(math.log2(ratio))) if 0 < ratio < 0.5 else 1.0


def _rolled(x: Array, axis: int, extent: int, step: int) -> Array:
    if x.ndim >= -axis and x.shape[axis] == extent:
        return np.roll(x, step, axis)
    return np.roll(x, step, x.shape.index(extent)) if extent in x.shape else x
