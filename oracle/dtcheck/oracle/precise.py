"""The functions in MPFR, one element at a time."""

import math
from collections.abc import Callable
from typing import Any

import gmpy2
import numpy as np

from .dtypes import F64, Dtype
from .rounding import ulp
from .tensor import Array

BITS = 160  # logaddexp may cancel 70 of them
# atan2(a, b) differs from a / b by a third of its cube, and a / b may be 2^-1075.
TIE_BITS = 2400


def _sigmoid(x: Any) -> Any:
    return 1 / (1 + gmpy2.exp(-x))


def _gated(x: Any, share: Any) -> Any:
    return gmpy2.mpfr("-0") if x == -math.inf else x * share


def _gelu_tanh(x: Any) -> Any:
    """(1 + tanh z) / 2 is sigmoid(2 z), which does not cancel."""
    cubic = x * (1 + x * x * 44715 / 1000000)
    return _gated(x, _sigmoid(gmpy2.sqrt(8 / gmpy2.const_pi()) * cubic))


def _logaddexp(a: Any, b: Any) -> Any:
    if gmpy2.is_infinite(a) or gmpy2.is_infinite(b):
        return max(a, b) + gmpy2.mpfr(0)
    return max(a, b) + gmpy2.log1p(gmpy2.exp(-abs(a - b)))


# MPFR has the others by name, with the special values of C99.
_COMPOSED: dict[str, Callable[..., Any]] = {
    "pow": lambda a, b: a**b,
    "rsqrt": lambda x: 1 / gmpy2.sqrt(x),
    "sigmoid": _sigmoid,
    "silu": lambda x: _gated(x, _sigmoid(x)),
    "gelu": lambda x: _gated(x, gmpy2.erfc(-x / gmpy2.sqrt(2)) / 2),
    "gelu_tanh": _gelu_tanh,
    "softplus": lambda x: _logaddexp(x, gmpy2.mpfr(0)),
    "logaddexp": _logaddexp,
}


def _evaluate(op: str, operands: list[Array]) -> list[Any]:
    function = _COMPOSED.get(op) or getattr(gmpy2, op)
    return list(map(function, *(map(gmpy2.mpfr, x.tolist()) for x in operands)))


def _rests(values: list[Any], doubles: Array) -> Array:
    """What each of the doubles lacks, in its own ulps. An infinite one stands for the largest."""
    doubles = np.clip(doubles, -F64.largest, F64.largest)
    lacks = map(gmpy2.sub, values, doubles.tolist())
    return np.fromiter(map(gmpy2.div, lacks, ulp(doubles, F64).tolist()), np.float64, len(values))


def _in_bits(bits: int, op: str, operands: list[Array]) -> tuple[Array, Array]:
    with gmpy2.context(precision=bits):
        values = _evaluate(op, operands)
        nearest = np.fromiter(values, np.float64, len(values))
        return nearest, _rests(values, nearest)


def values(op: str, dtype: Dtype, operands: list[Array]) -> tuple[Array, Array]:
    """For 1-d operands, the nearest f64 to each result, and what that lacks, in its ulps.

    A result that seems to lie midway between two numbers of the dtype is computed again with
    enough bits to show its side.
    """
    nearest, rest = _in_bits(BITS, op, operands)
    if dtype is F64:
        ties = np.abs(rest) == 0.5
    else:
        ties = (np.abs(nearest / ulp(nearest, dtype)) % 1 == 0.5) & (np.abs(rest) < 2.0**-40)
    nearest[ties], rest[ties] = _in_bits(TIE_BITS, op, [x[ties] for x in operands])
    return nearest, rest


def rests(op: str, operands: list[Array], doubles: Array) -> Array:
    """The same for estimates of the results."""
    with gmpy2.context(precision=BITS):
        return _rests(_evaluate(op, operands), doubles)


def scaled_two_over_pi(shift: int) -> int:
    """The whole part of 2^shift * 2 / pi."""
    with gmpy2.context(precision=shift + 64):
        return int(gmpy2.floor(gmpy2.mul_2exp(2 / gmpy2.const_pi(), shift)))
