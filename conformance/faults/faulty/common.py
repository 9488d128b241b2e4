"""Helpers that several faults share."""

import numpy as np
from clean.dtypes import I32, I64, Array, Dtype, limits

LANES = 16


def in_body(x: Array) -> Array:
    """Which elements a vector loop would take, before a scalar loop takes the rest."""
    count = np.size(x)
    return (np.arange(count) < count - count % LANES).reshape(np.shape(x))


def half_away(x: Array) -> Array:
    """C's round()."""
    return np.where(np.abs(x - np.trunc(x)) == 0.5, x + np.copysign(0.5, x), np.rint(x))


def flushed(x: Array, dtype: Dtype) -> Array:
    return np.where(np.abs(x) < limits(dtype).least_normal, np.copysign(0.0, x), x)


def highest_where(chosen: Array, dtype: Dtype) -> Array:
    """An overflow that stops at the largest finite value in some places."""
    return np.where(chosen, limits(dtype).highest, np.inf)


def as_x86_converts(whole: Array, register: Dtype = I32) -> Array:
    low = limits(register).lowest
    return np.where((whole >= low) & (whole < -low), whole, low).astype(I64)
