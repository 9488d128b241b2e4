"""Finds the runs at which a noisy series moved to another level and stayed there."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

WINDOW = 8  # runs on each side of a step that give its levels
MIN_RUNS = 3  # on a shared machine, two outliers in a row are common
MIN_STEP = np.log(1.15)
# A year of 600 kernels offers 200,000 places for a step. Normal noise passes 6 standard errors
# at one place in 500 million, which leaves room for heavier tails.
MIN_ERRORS = 6
MAD_TO_DEVIATION = 1.4826

Series = NDArray[np.float64]


@dataclass(frozen=True)
class Step:
    """Run `at` is the first of the new level; `before` and `after` slice the runs of both."""

    at: int
    before: slice
    after: slice

    def ratio(self, values: Series) -> float:
        return float(np.median(values[self.after]) / np.median(values[self.before]))


def find_steps(values: Series) -> list[Step]:
    """The steps in a series of positive values, in order."""
    if len(values) < 2 * MIN_RUNS:
        return []
    return split(without_spikes(np.log(values)), 0, len(values), noise_of(values))


def noise_of(values: Series) -> float:
    """Neighbours differ by sqrt(2) deviations, and a few steps do not move the median of that."""
    jumps = np.abs(np.diff(np.log(values)))
    return float(MAD_TO_DEVIATION * np.median(jumps) / np.sqrt(2)) if len(jumps) else 0


def without_spikes(logs: Series) -> Series:
    """A running median drops what is too short to be a level, and leaves a step where it was."""
    padded = np.pad(logs, MIN_RUNS - 1, mode="reflect")
    smooth: Series = np.median(sliding_window_view(padded, 2 * MIN_RUNS - 1), axis=1)
    return smooth


def split(logs: Series, start: int, stop: int, noise: float) -> list[Step]:
    """Takes the clearest step in the range, then looks on each side of it."""
    at = np.arange(start + MIN_RUNS, stop - MIN_RUNS + 1)
    low, high = np.maximum(at - WINDOW, start), np.minimum(at + WINDOW, stop)
    sums = np.concatenate([[0], np.cumsum(logs)])
    size = np.abs((sums[high] - sums[at]) / (high - at) - (sums[at] - sums[low]) / (at - low))
    score = size / np.sqrt(1 / (high - at) + 1 / (at - low))
    if not np.any((size >= MIN_STEP) & (score >= MIN_ERRORS * noise)):
        return []
    best = int(np.argmax(score))
    place = int(at[best])
    earlier, later = split(logs, start, place, noise), split(logs, place, stop, noise)
    # A level ends where the next step begins.
    before = slice(max([int(low[best]), *(step.at for step in earlier)]), place)
    after = slice(place, min([int(high[best]), *(step.at for step in later)]))
    apart = logs[before].min() > logs[after].max() or logs[before].max() < logs[after].min()
    large = abs(np.median(logs[after]) - np.median(logs[before])) >= MIN_STEP
    return earlier + ([Step(place, before, after)] if apart and large else []) + later
