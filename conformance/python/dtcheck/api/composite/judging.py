"""Compares one call's outputs with their allowance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtcheck.api.composite.allowance import OutputAllowance
from dtcheck.api.composite.families import Draw
from dtcheck.api.composite.precision import as_float64, rms
from dtcheck.api.worst_calls import Array, Mask
from dtcheck.oracle.dtypes import Dtype, Kind

FEWEST_FOR_RMS = 64
HUGE = 1e300
ILL_CONDITIONED = 4  # times the allowance, which is a poor estimate where it exceeds the values


@dataclass(frozen=True, eq=False)
class Judged:
    """One output of one call."""

    dtype: Dtype
    expected: Array
    returned: Array
    actual: Array  # in float64
    error: Array  # inf for a NaN; 0 where the element cannot be judged
    allowance: Array
    share: float  # the largest error over its allowance
    informative: bool  # zeros would fail
    by_rms: bool = False

    @cached_property
    def wrong(self) -> Mask:
        return np.asarray(self.error > self.allowance)

    @property
    def visible(self) -> Mask:
        """The elements in which an error of their own size would be found."""
        return np.asarray(np.abs(self.expected) > self.allowance)

    @property
    def plainly_visible(self) -> bool:
        return bool((np.abs(self.expected) > 8 * self.allowance).mean() > 0.1)

    @property
    def not_finite(self) -> Mask:
        return np.asarray(np.isinf(self.error))

    @property
    def lost(self) -> Mask:
        """Where it gave NaN or inf for a number."""
        return np.asarray(self.not_finite & np.isfinite(self.expected))

    def tightened(self, allowance: Array | float) -> "Judged":
        """Under the limit of a test of the whole output, which it failed."""
        allowance = np.where(np.isfinite(self.allowance), allowance, np.inf)
        allowance = np.minimum(allowance, self.allowance)
        return replace(self, allowance=allowance, share=_share(self.error, allowance))


@dataclass(frozen=True, eq=False)
class Call:
    family: str
    draw: Draw
    inputs: tuple[Array, ...]
    outputs: list[Judged]
    # Of a call that gave no values, or that a test of its own failed:
    cause: str = ""
    explanation: str = ""
    expected: Sequence[Array] = ()

    @property
    def share(self) -> float:
        return max((output.share for output in self.outputs), default=math.inf)

    @property
    def failed(self) -> bool:
        return bool(self.cause) or self.share > 1

    @property
    def worst(self) -> int:
        return max(range(len(self.outputs)), key=lambda number: self.outputs[number].share)


def _share(error: Array, allowance: Array) -> float:
    return float(np.where(error > 0, error / allowance, 0).max(initial=0))


def _with_other_choices(allowance: Array, is_float: bool) -> Array:
    """Where one other choice was seen, a third may be as near, and as far off in its result."""
    if not is_float:
        return np.where(allowance >= 1, np.inf, allowance)
    if not allowance.ndim or not allowance.size:
        return allowance
    finite = np.where(np.isfinite(allowance), allowance, 0)
    return np.asarray(np.maximum(allowance, 1.5 * finite.mean(axis=-1, keepdims=True)))


def judge(
    estimate: OutputAllowance,
    returned: Array,
    draw: Draw,
    keeps_inf: bool,
    selects: bool,
    with_noise: bool = True,
) -> Judged:
    """With `keeps_inf` the reference's infinities are meant, as in a mask, and no overflow."""
    expected, actual, allowance = (
        estimate.expected,
        as_float64(returned),
        estimate.per_element(with_noise),
    )
    is_float = estimate.dtype.is_a(Kind.FLOATS)
    if selects:
        allowance = _with_other_choices(allowance, is_float)
    visible = estimate.magnitude > allowance
    significant = np.count_nonzero(estimate.magnitude > (estimate.floor if is_float else 0))
    informative = bool(np.count_nonzero(visible) >= max(1, significant / 10))
    if selects and draw.extreme:
        # Saturated values tie, and any choice among them is right. NaN is still wrong.
        informative, allowance = False, np.where(np.isinf(allowance), np.inf, HUGE)
    elif not informative and significant:
        allowance = allowance * ILL_CONDITIONED
    error = np.nan_to_num(np.abs(actual - expected), nan=np.inf, posinf=np.inf)
    if draw.degenerate:
        # These families are for sums. Where all terms cancel, only a gross error counts.
        cancelled = estimate.magnitude < 8 * allowance
        gross = np.where(np.isinf(error), np.inf, allowance * 4 * ILL_CONDITIONED)
        allowance = np.where(cancelled & is_float, gross, allowance)
        informative &= bool((estimate.magnitude > allowance).any())
    if keeps_inf:
        allowance = np.where(np.isinf(expected), 0, allowance)
    error = np.where(np.isfinite(allowance) & (actual != expected), error, 0)
    share = _share(error, allowance)
    judged = Judged(
        estimate.dtype, expected, returned, actual, error, allowance, share, informative
    )
    if not (draw.even and informative and is_float and share <= 1):
        return judged
    squares = np.square(error * estimate.weights)
    if not squares.sum() ** 2 > FEWEST_FOR_RMS * np.square(squares).sum():
        return judged  # a few elements have most of the error
    limit = estimate.for_rms()
    rms_share = rms(error * estimate.weights) / limit
    if rms_share > 1:
        return replace(judged.tightened(limit / estimate.weights), share=rms_share, by_rms=True)
    return replace(judged, share=max(share, rms_share))
