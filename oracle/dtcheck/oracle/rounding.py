"""Rounds f64 values to a float dtype, once.

A value that f64 cannot hold arrives rounded to odd: as whichever of its two f64 neighbours has an
odd last bit. That one is never a number or a midpoint of a narrower format, and lies on the same
side of each as the true value does, so rounding it again is harmless in every mode.

numpy and ml_dtypes are asked to convert only values that the target holds exactly.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from .codes import codes_of
from .dtypes import F64, Dtype, Kind, Specials, is_f8
from .rules import REFERENCE, Rules
from .tensor import Answer, Array, Tensor


def to_integral(values: Array, mode: str) -> Array:
    if mode == "ties_away":
        whole = np.trunc(values)
        return np.where(np.abs(values - whole) >= 0.5, whole + np.sign(values), whole)
    if mode == "ties_toward_zero":
        whole = np.trunc(values)
        return np.where(np.abs(values - whole) > 0.5, whole + np.sign(values), whole)
    step = {"nearest_even": np.rint, "toward_zero": np.trunc, "up": np.ceil, "down": np.floor}
    return np.asarray(step[mode](values))


def ulp(values: Array, dtype: Dtype) -> Array:
    """The spacing of the dtype's numbers around each value."""
    binade = (np.asarray(values).view(np.uint64) & 0x7FF << 52).view(np.float64)
    top = 2.0 ** min(max(dtype.emax + 1, dtype.emin), F64.emax)
    return np.asarray(np.clip(binade, dtype.least_normal, top) * 2.0**-dtype.mantissa_bits)


def to_odd(nearest: Array, residue: Array) -> Array:
    """Rounds to odd, given the nearest f64 and anything with the sign of what that one lacks."""
    even = np.asarray(nearest).view(np.uint64) & 1 == 0
    moves = even & (np.abs(residue) > 0) & np.isfinite(nearest)
    return np.where(moves, np.nextafter(nearest, np.copysign(np.inf, residue)), nearest)


def from_fraction(value: Fraction, dtype: Dtype, mode: str) -> float:
    """What `encode` needs for an exact value: rounded by `mode` for f64, and else to odd."""
    sign, size = -1 if value < 0 else 1, abs(value)
    outward = mode == ("up" if sign > 0 else "down")
    inward = dtype is not F64 or not (outward or mode.startswith(("nearest", "ties")))
    if size >= 1 << 1024:
        return sign * (F64.largest if inward else math.inf)
    below = F64.largest if size > F64.largest else float(size)
    if below > size:
        below = math.nextafter(below, 0)
    steps, rest = divmod(size, Fraction(math.ulp(below)))
    past_half = 2 * rest - Fraction(math.ulp(below))
    if dtype is not F64:
        bump = steps % 2 == 0
    elif inward or outward:
        bump = outward
    else:
        tie_goes_out = steps % 2 == 1 if mode == "nearest_even" else mode == "ties_away"
        bump = past_half > 0 or (past_half == 0 and tie_goes_out)
    return sign * (math.nextafter(below, math.inf) if bump and rest else below)


def flushed(values: Array, dtype: Dtype) -> Array:
    return np.where(np.abs(values) < dtype.least_normal, np.copysign(0.0, values), values)


def read(tensor: Tensor, rules: Rules) -> Array:
    """The values of a float operand."""
    return flushed(tensor.floats(), tensor.dtype) if rules.flushes_inputs else tensor.floats()


@np.errstate(all="ignore")
def encode(values: Array, dtype: Dtype, rules: Rules = REFERENCE, saturate: bool = False) -> Answer:
    """Writes values as `cast` does, or as `saturate_cast`. For f64 they are already rounded."""
    values = np.asarray(values)
    if dtype.kind is Kind.SCALE:
        return _encode_scale(values, dtype, rules, saturate)
    if not dtype.signed and np.any(negative := values < 0):
        held = np.where(negative, 0.0 if saturate else np.nan, values)
        return encode(held, dtype, rules, saturate).mark("open", negative)
    rounded = values if dtype is F64 else _to_grid(values, dtype, rules.rounding)
    if rules.flushes_outputs:
        rounded = flushed(rounded, dtype)

    nan, beyond = np.isnan(values), np.abs(rounded) > dtype.largest
    clamps = saturate or dtype.specials is Specials.FINITE
    if beyond.any():
        stays = clamps or _stays_finite(values, dtype, rules)
        rounded = np.where(
            beyond, np.copysign(np.where(stays, dtype.largest, np.inf), values), rounded
        )
    lost = nan if dtype.has_inf else ~np.isfinite(rounded)
    words = _words(np.where(lost, 0.0, rounded), dtype)
    words[lost] = dtype.nan_code

    answer = Answer(Tensor(dtype, words))
    if dtype.specials is Specials.FINITE:
        answer.mark("open", nan)
    return answer.mark("f8_overflow", beyond) if is_f8(dtype) and not clamps else answer


def _to_grid(values: Array, dtype: Dtype, mode: str) -> Array:
    """Rounds as if the exponent had no upper limit."""
    spacing = ulp(values, dtype)
    steps = values / spacing
    if dtype.least > 1:  # the quotient may underflow
        steps = np.where((steps == 0) & (values != 0), np.copysign(F64.least, values), steps)
    whole = to_integral(steps, mode)
    if mode == "nearest_even" and dtype.mantissa_bits == 0:
        # Every significand is 1, so a tie goes to the even code, as in IEEE P3109.
        is_even = (np.frexp(spacing)[1] - 1 + dtype.bias) % 2 == 0
        whole = np.where(is_even & (np.abs(steps) == 1.5), np.trunc(steps), whole)
    return np.asarray(whole * spacing)


def _words(values: Array, dtype: Dtype) -> Array:
    if dtype.is_described:
        return codes_of(values, dtype)
    return values.astype(dtype.numpy).view(dtype.storage)


def _stays_finite(values: Array, dtype: Dtype, rules: Rules) -> Any:
    """Where an overflow gives the largest finite value."""
    policy = rules.f8_overflow if is_f8(dtype) else "nonfinite"
    if policy == "saturate":
        return True
    if policy == "saturate_finite" or rules.rounding == "toward_zero":
        return np.isfinite(values)
    if rules.rounding in ("up", "down"):
        return np.isfinite(values) & (np.signbit(values) == (rules.rounding == "up"))
    return False


def _encode_scale(values: Array, dtype: Dtype, rules: Rules, saturate: bool) -> Answer:
    nan = np.isnan(values)
    clamps = saturate or dtype.specials is Specials.FINITE
    ceiling = dtype.largest * (1 if clamps else 2)  # the latter has the code of inf or NaN
    half, exponent = np.frexp(np.clip(np.where(nan, 1.0, values), dtype.least, ceiling))
    bump = {"nearest": half >= 0.75, "up": half > 0.5, "down": False}[rules.e8m0_rounding]
    lost = nan if saturate else ~(values > 0)
    codes = np.where(lost, dtype.nan_code, exponent - 1 + bump + dtype.bias)
    outside = (values < dtype.least) | ((values > dtype.largest) & (not saturate))
    outside |= nan & (dtype.specials is Specials.FINITE)
    answer = Answer(Tensor(dtype, codes.astype(dtype.storage)))
    return answer.mark("open", outside).mark("e8m0_rounding", (half > 0.5) & ~outside)


def nearest(values: Any, dtype: Dtype) -> Tensor:
    """The nearest numbers of a float dtype."""
    return encode(np.asarray(values, np.float64), dtype).tensor


def rounded_to(values: Array, dtype: Dtype) -> Array:
    """An intermediate result, which no rule touches."""
    return nearest(values, dtype).floats()
