"""The error of an activation's usual formula, when each step errs by its own bound.

docs/functions.md derives these. The inputs are finite, and `y` is the exact result.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .dtypes import Dtype, accumulator_of
from .estimates import exp, log1p, sigmoid, tanh_argument
from .tensor import Array


@dataclass(frozen=True)
class _Steps:
    """The dtype in which the formula is computed."""

    dtype: Dtype

    @property
    def roundoff(self) -> float:
        return 2.0**-self.dtype.precision

    def ulps(self, count: float, value: Array) -> Array:
        """No less than that many ulps at the value."""
        return np.asarray(count * (2 * self.roundoff * np.abs(value) + self.dtype.least))


def _sigmoid(steps: _Steps, y: Array, x: Array) -> Array:
    small = exp(-np.abs(x))
    return np.asarray(steps.ulps(4, small) / np.square(1 + small) + steps.ulps(1, y))


def _silu(steps: _Steps, y: Array, x: Array) -> Array:
    return np.asarray(np.abs(x) * _sigmoid(steps, sigmoid(x), x) + steps.ulps(0.5, y))


def _gelu(steps: _Steps, y: Array, x: Array) -> Array:
    z = x * math.sqrt(0.5)
    erf = 16 * steps.roundoff + steps.ulps(1, z) * 2 / math.sqrt(math.pi) * exp(-z * z)
    return np.asarray(np.abs(x) / 2 * erf + steps.ulps(1, y))


def _gelu_tanh(steps: _Steps, y: Array, x: Array) -> Array:
    z = tanh_argument(x)
    small = exp(-2 * np.abs(z))
    slope = 4 * small / np.square(1 + small)  # of tanh
    tanh = 5 * steps.roundoff + np.where(slope > 0, steps.ulps(3.5, z) * slope, 0)
    return np.asarray(np.abs(x) / 2 * tanh + steps.ulps(1, y))


def _log_of_sum(steps: _Steps, y: Array, gap: Array, gap_error: Array | float) -> Array:
    small = exp(-gap)
    exp_error = steps.ulps(4, small) + np.where(small > 0, small * gap_error, 0)
    return np.asarray(exp_error / (1 + small) + steps.ulps(2, log1p(small)) + steps.ulps(0.5, y))


_ERRORS: dict[str, Callable[..., Array]] = {
    "sigmoid": _sigmoid,
    "silu": _silu,
    "gelu": _gelu,
    "gelu_tanh": _gelu_tanh,
    "softplus": lambda steps, y, x: _log_of_sum(steps, y, np.abs(x), 0),
    "logaddexp": lambda steps, y, a, b: _log_of_sum(
        steps, y, np.abs(a - b), steps.ulps(0.5, a - b)
    ),
}


def formula_error(op: str, dtype: Dtype, y: Array, operands: list[Array]) -> Array:
    return _ERRORS[op](_Steps(accumulator_of(dtype)), y, *operands)
