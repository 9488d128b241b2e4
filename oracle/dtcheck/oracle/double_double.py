"""Numbers of about 104 bits, as the sum of two f64 arrays, and functions built on them.

numpy's own `power` gives other last bits on other machines. Addition, multiplication and division
give the same bits everywhere, so nothing else is used here.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from .tensor import Array

Pair = tuple[Any, Any]


def two_sum(a: Any, b: Any) -> Pair:
    """The rounded sum and its exact error (Knuth)."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _halves(a: Any) -> Pair:
    """Two numbers of 26 bits each, whose products are therefore exact (Veltkamp)."""
    scaled = a * (2.0**27 + 1)
    high = scaled - (scaled - a)
    return high, a - high


def add(x: Pair, y: Pair) -> Pair:
    total, error = two_sum(x[0], y[0])
    return two_sum(total, error + x[1] + y[1])


def multiply(x: Pair, y: Pair) -> Pair:
    (a, b), (c, d), product = _halves(x[0]), _halves(y[0]), x[0] * y[0]
    error = ((a * c - product) + a * d + b * c) + b * d
    return two_sum(product, error + (x[0] * y[1] + x[1] * y[0]))


def _constant(value: Fraction) -> Pair:
    return float(value), float(value - Fraction(float(value)))


def _polynomial(coefficients: list[Pair], x: Pair) -> Pair:
    total = coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        total = add(multiply(total, x), coefficient)
    return total


LN2 = sum((Fraction(1, k << k) for k in range(1, 120)), Fraction(0))
# Both series are cut where the next term is below 2^-72 of the first.
_LOG2_SERIES = [_constant(2 / LN2 / (2 * k + 1)) for k in range(14)]
_EXP2_SERIES = [_constant(LN2**k / math.factorial(k)) for k in range(17)]


def _log2(x: Array) -> Pair:
    """With x = m * 2^e and m near 1, ln m = 2 atanh(s) for s = (m - 1) / (m + 1)."""
    m, e = np.frexp(x)
    m, e = np.where(m < 0.707, 2 * m, m), np.where(m < 0.707, e - 1.0, e)
    divisor = two_sum(m, 1.0)
    first = (m - 1) / divisor[0]
    rest = add((m - 1, 0.0), multiply((-first, 0.0), divisor))
    s = two_sum(first, rest[0] / divisor[0])
    return add((e, 0.0), multiply(s, _polynomial(_LOG2_SERIES, multiply(s, s))))


def _split_exp2(x: Pair) -> tuple[Pair, Array]:
    # Past these limits the result is 0 or inf already.
    high, low = np.clip(x[0], -2000, 2000), np.where(np.abs(x[0]) < 2000, x[1], 0.0)
    whole = np.rint(high)
    return _polynomial(_EXP2_SERIES, two_sum(high - whole, low)), whole.astype(np.int32)


def power(x: Array, y: Array) -> Array:
    """x^y for finite y and finite x > 0, within 0.51 ulp of f64 (1 ulp if subnormal)."""
    logarithm = multiply(_log2(x), (np.clip(y, -(2.0**80), 2.0**80), 0.0))
    significand, exponent = _split_exp2(logarithm)
    return np.asarray(np.ldexp(significand[0], exponent))


def divide(x: Pair, y: Pair) -> Pair:
    first = x[0] / y[0]
    return two_sum(first, add(x, multiply((-first, 0.0), y))[0] / y[0])


def sqrt(x: Pair) -> Pair:
    first = np.sqrt(x[0])
    return two_sum(first, add(x, multiply((-first, 0.0), (first, 0.0)))[0] / (2 * first))


def scaled(x: Pair, exponent: Array) -> Pair:
    return np.ldexp(x[0], exponent), np.ldexp(x[1], exponent)


def exp(x: Pair) -> tuple[Pair, Array]:
    """A significand near 1 and an exponent of two, for a finite x of up to a few thousand."""
    return _split_exp2(multiply(x, _constant(1 / LN2)))


def log(x: Pair) -> Pair:
    """For a finite x > 0."""
    rest = x[1] / x[0]
    return add(multiply(_log2(x[0]), _constant(LN2)), (rest, -rest * rest / 2))
