"""The functions in f64, for whole arrays of inputs that f32 holds.

numpy's own functions give other last bits on other machines. The four operations and the square
root give the same bits everywhere, so nothing else is used here. Within the range of f32, each
result is good to RELATIVE_ERROR, or else is NaN. The inputs are finite and inside the domain.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from .double_double import LN2 as _EXACT_LN2
from .precise import scaled_two_over_pi
from .tensor import Array

RELATIVE_ERROR = 2.0**-42
LN2, LN10 = float(_EXACT_LN2), 2.302585092994046


def _pieces(value: Fraction) -> list[float]:
    """Three numbers that add up to it. A whole number below 2^20 times the first two is exact."""
    first = Fraction(math.floor(value * 2**32), 2**32)
    second = Fraction(math.floor((value - first) * 2**64), 2**64)
    return [float(first), float(second), float(value - first - second)]


_LN2_PIECES = _pieces(_EXACT_LN2)
_HALF_PI_PIECES = _pieces(Fraction(1 << 200, scaled_two_over_pi(200)))

# Taylor series, each cut where the next term is below 2^-55 of the first.
_EXPM1 = [1 / math.factorial(k) for k in range(1, 15)]
_SIN = [(-1) ** k / math.factorial(2 * k + 1) for k in range(10)]
_COS = [(-1) ** k / math.factorial(2 * k) for k in range(10)]
_ATANH = [1 / (2 * k + 1) for k in range(13)]
_ERF = [2**k / math.prod(range(1, 2 * k + 2, 2)) for k in range(28)]


def _polynomial(coefficients: Sequence[float], x: Array) -> Array:
    total = np.full(x.shape, coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total *= x
        total += coefficient
    return total


def _reduced(x: Array, pieces: list[float]) -> tuple[Array, Array]:
    """The nearest count of a constant in x, and what is left."""
    count = np.rint(x / (pieces[0] + pieces[1]))
    for piece in pieces:
        x = x - count * piece
    return count.astype(np.int32), x


def exp(x: Array) -> Array:
    """This and `log1p` take any f64."""
    count, rest = _reduced(np.clip(x, -800, 700), _LN2_PIECES)
    return np.asarray(np.ldexp(1 + rest * _polynomial(_EXPM1, rest), count))


def _exp2(x: Array) -> Array:
    x = np.clip(x, -1000, 1000)
    return np.asarray(np.ldexp(exp((x - np.rint(x)) * LN2), np.rint(x).astype(np.int32)))


def _expm1(x: Array) -> Array:
    count, rest = _reduced(np.clip(x, -700, 700), _LN2_PIECES)
    scale = np.ldexp(1.0, count)
    return np.asarray(scale * (rest * _polynomial(_EXPM1, rest)) + (scale - 1))


def _logarithm(x: Array, per_binade: float, divisor: float) -> Array:
    """With x = m * 2^e and m near 1, ln m = 2 atanh(s) for s = (m - 1) / (m + 1)."""
    m, e = np.frexp(x)
    m, e = np.where(m < 0.707, 2 * m, m), e - (m < 0.707)
    s = (m - 1) / (m + 1)
    return np.asarray(e * per_binade + 2 * s * _polynomial(_ATANH, s * s) / divisor)


def log1p(x: Array) -> Array:
    rounded = 1 + x
    return np.asarray(_logarithm(rounded, LN2, 1) + (x - (rounded - 1)) / rounded)


def _sine(x: Array, quarter_turns: int) -> Array:
    is_small = np.abs(x) < 2.0**20
    count, rest = _reduced(np.where(is_small, x, 0), _HALF_PI_PIECES)
    count, square = count + quarter_turns, rest * rest
    size = np.where(count & 1, _polynomial(_COS, square), rest * _polynomial(_SIN, square))
    return np.where(is_small, np.where(count & 2, -size, size), np.nan)


def _atan2(a: Array, b: Array) -> Array:
    rise, run = np.abs(a), np.abs(b)
    slope = np.minimum(rise, run) / np.maximum(rise, run)
    for _ in range(2):  # each halves the angle
        slope = slope / (1 + np.sqrt(1 + slope * slope))
    angle = 4 * slope * _polynomial(_ATANH, -slope * slope)
    angle = np.where(rise > run, math.pi / 2 - angle, angle)
    return np.asarray(np.copysign(np.where(b < 0, math.pi - angle, angle), a))


def _odd(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda x: np.copysign(function(np.abs(x)), x)


def _sinh(x: Array) -> Array:
    grown = _expm1(x)
    return np.asarray((grown + grown / (grown + 1)) / 2)


def _tanh(x: Array) -> Array:
    grown = _expm1(2 * x)
    return np.asarray(grown / (grown + 2))


def _erf_and_erfc(x: Array, square: Array) -> tuple[Array, Array]:
    """For x >= 0. Below 1.5 a series gives erf, and from there a continued fraction gives erfc."""
    density, is_small = exp(-square) / math.sqrt(math.pi), x < 1.5
    erf = 2 * x * density * _polynomial(_ERF, np.minimum(square, 2.25))
    in_tail = ~is_small & (density > 0)
    tail = fraction = x[in_tail]
    for k in range(96, 0, -1):
        fraction = tail + k / 2 / fraction
    erfc = np.zeros(x.shape)
    erfc[in_tail] = density[in_tail] / fraction
    erf = np.where(is_small, erf, 1 - erfc)
    return erf, np.where(is_small, 1 - erf, erfc)


def sigmoid(x: Array) -> Array:
    small = exp(-np.abs(x))
    return np.asarray(np.where(x < 0, small, 1) / (1 + small))


def _gelu(x: Array) -> Array:
    erf, erfc = _erf_and_erfc(np.abs(x) * math.sqrt(0.5), x * x / 2)
    return np.asarray(x * np.where(x < 0, erfc, 1 + erf) / 2)


def tanh_argument(x: Array) -> Array:
    """Of `gelu_tanh`."""
    return np.asarray(math.sqrt(2 / math.pi) * x * (1 + 0.044715 * x * x))


def _logaddexp(a: Array, b: Array) -> Array:
    gain = log1p(exp(-np.abs(a - b)))
    total = np.maximum(a, b) + gain
    return np.where(np.abs(total) < gain / 4, np.nan, total)  # the sum has cancelled


ESTIMATES: dict[str, Callable[..., Array]] = {
    "exp": exp,
    "exp2": _exp2,
    "expm1": _expm1,
    "log": lambda x: _logarithm(x, LN2, 1),
    "log2": lambda x: _logarithm(x, 1, LN2),
    "log10": lambda x: _logarithm(x, LN2 / LN10, LN10),
    "log1p": log1p,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sin": lambda x: _sine(x, 0),
    "cos": lambda x: _sine(x, 1),
    "tan": lambda x: _sine(x, 0) / _sine(x, 1),
    "asin": lambda x: _atan2(x, np.sqrt((1 - x) * (1 + x))),
    "acos": lambda x: _atan2(np.sqrt((1 - x) * (1 + x)), x),
    "atan": lambda x: _atan2(x, np.ones(x.shape)),
    "sinh": _odd(_sinh),
    "cosh": lambda x: (exp(np.abs(x)) + exp(-np.abs(x))) / 2,
    "tanh": _odd(_tanh),
    "asinh": _odd(lambda x: log1p(x + x * x / (1 + np.sqrt(1 + x * x)))),
    "acosh": lambda x: log1p(x - 1 + np.sqrt((x - 1) * (x + 1))),
    "atanh": _odd(lambda x: log1p(2 * x / (1 - x)) / 2),
    "erf": _odd(lambda x: _erf_and_erfc(x, x * x)[0]),
    "atan2": _atan2,
    "hypot": lambda a, b: np.sqrt(a * a + b * b),
    "sigmoid": sigmoid,
    "silu": lambda x: x * sigmoid(x),
    "gelu": _gelu,
    "gelu_tanh": lambda x: x * sigmoid(2 * tanh_argument(x)),
    "softplus": lambda x: _logaddexp(x, np.zeros(x.shape)),
    "logaddexp": _logaddexp,
}
