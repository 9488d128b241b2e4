"""Finds the inputs at which a function changes its ways, from its values alone."""

from collections.abc import Callable

import numpy as np

from dtcheck.oracle.dtypes import F32, Dtype, Kind
from dtcheck.oracle.tensor import Array

Function = Callable[[Array], Array]

MOST = 128  # of each kind of edge; a periodic function has no end of them
PARTS = 8


def _nearest_to_one(places: Array, grid: Array) -> Array:
    """Half of them; the rest are spread over the others."""
    places = places[np.argsort(np.abs(np.log2(np.abs(grid[places]))), kind="stable")]
    near, far = places[: MOST // 2], places[MOST // 2 :]
    return np.concatenate([near, far[:: 1 + far.size // (MOST // 2)]])


def _regions(values: Array, result: Dtype) -> Array:
    """A number for NaN, and for each sign and range of the result."""
    float_dtype = result if result.is_a(Kind.FLOATS) else F32
    ends = [5e-324, float_dtype.least / 2, float_dtype.least_normal, float_dtype.largest, np.inf]
    sizes = np.searchsorted(sorted(ends), np.abs(values), side="right")
    return np.where(np.isnan(values), len(ends) + 1, np.where(values < 0, -sizes, sizes))


def bisect(region_at: Function, low: Array, high: Array, bits: int) -> Array:
    """Closes in on a place in each interval where the region changes."""
    start = region_at(low)
    for _ in range(bits):
        middle = low / 2 + high / 2
        is_same = region_at(middle) == start
        low, high = np.where(is_same, middle, low), np.where(is_same, high, middle)
    return high


def _crossings(function: Function, grid: Array, values: Array, result: Dtype, bits: int) -> Array:
    places = _nearest_to_one(np.flatnonzero(np.diff(_regions(values, result))), grid)
    return bisect(lambda x: _regions(function(x), result), grid[places], grid[places + 1], bits)


def _kinks(function: Function, grid: Array, values: Array, bits: int) -> Array:
    """Jumps and poles too: where the slope changes far more than it does a few points away."""
    widths = np.diff(grid)
    slopes = np.diff(values) / widths
    spans = widths[:-1] + widths[1:]
    bends = np.abs(np.diff(slopes)) / spans
    noise = 2.0**-44 * np.abs(values[1:-1]) / np.minimum(widths[:-1], widths[1:]) / spans
    stands_out = bends > 4 * (np.roll(bends, 3) + np.roll(bends, -3)) + noise
    places = _nearest_to_one(np.flatnonzero(stands_out), grid)
    low, high, rows = grid[places], grid[places + 2], np.arange(places.size)
    for _ in range(bits // 2):
        points = np.linspace(low, high, PARTS + 1, axis=1)
        bends = np.abs(np.diff(function(points.ravel()).reshape(points.shape), 2))
        sharpest = np.argmax(np.nan_to_num(bends), axis=1)
        low, high = points[rows, sharpest], points[rows, sharpest + 2]
    return np.asarray(low / 2 + high / 2)


def find_edges(function: Function, grid: Array, dtype: Dtype, result: Dtype) -> Array:
    """Zeros, kinks, jumps, and where the result leaves a range. The grid is finite and sorted."""
    values, bits = function(grid), dtype.precision + 2
    crossings = _crossings(function, grid, values, result, bits)
    return np.concatenate([crossings, _kinks(function, grid, values, bits)])
