"""`cast` and `saturate_cast`."""

from fractions import Fraction

import numpy as np

from .dtypes import BOOL, DTYPES, F64, I32, I64, Dtype, Kind
from .rounding import encode, from_fraction, read, rounded_to, to_odd
from .rules import REFERENCE, Rules
from .tensor import Answer, Array, Tensor, from_parts, wrapped


@np.errstate(all="ignore")
def cast(x: Tensor, to: Dtype, rules: Rules = REFERENCE, saturate: bool = False) -> Answer:
    if to is BOOL:
        answer = Answer(wrapped(BOOL, truth(x, rules)))
    elif to.kind is Kind.COMPLEX:
        is_complex = x.dtype.kind is Kind.COMPLEX
        parts = x.parts() if is_complex else (x, wrapped(BOOL, 0))
        real, imaginary = (cast(part, to.part, rules, saturate).tensor for part in parts)
        answer = Answer(from_parts(to, real, imaginary))
    elif x.dtype.kind is Kind.COMPLEX:
        answer = cast(x.parts()[0], to, rules, saturate)
    elif to.is_a(Kind.FLOATS):
        answer = encode(_ready_to_round(x, to, rules), to, rules, saturate)
    elif x.dtype.is_a(Kind.FLOATS):
        answer = _truncate(read(x, rules), to, rules, saturate)
    else:
        clamps = saturate or rules.int_overflow == "saturate"
        answer = Answer(wrapped(to, _clamped(x.integers(), to) if clamps else x.integers()))
    return answer.mark("open", stray_bools(x))


def reaches(source: Dtype, target: Dtype) -> bool:
    """False if the target has no zero, and no number of the source is in its range, so that a
    cast of any is open."""
    part = source.part
    low, high = (part.least, part.largest) if part.is_a(Kind.FLOATS) else (1, part.highest)
    return target.has_zero or (target.least <= high and target.largest >= low)


def stray_bools(x: Tensor) -> Array:
    return x.data > 1 if x.dtype is BOOL else np.asarray(False)


def truth(x: Tensor, rules: Rules) -> Array:
    if x.dtype.kind is Kind.COMPLEX:
        real, imaginary = x.parts()
        return np.asarray(truth(real, rules) | truth(imaginary, rules))
    return np.asarray((read(x, rules) if x.dtype.is_a(Kind.FLOATS) else x.data) != 0)


def _clamped(integers: Array, to: Dtype) -> Array:
    limits = np.iinfo(integers.dtype)
    return np.asarray(np.clip(integers, max(to.lowest, limits.min), min(to.highest, limits.max)))


def _ready_to_round(x: Tensor, to: Dtype, rules: Rules) -> Array:
    via = DTYPES.get(rules.cast_via)
    if via and x.dtype is not to and to.precision < via.precision:
        source = Rules(subnormals=rules.subnormals)
        return rounded_to(_ready_to_round(x, via, source), via)
    if x.dtype.is_a(Kind.FLOATS):
        return read(x, rules)
    integers = x.integers()
    if x.dtype.bits < 64:
        return integers.astype(np.float64)
    if to is F64 and rules.rounding != "nearest_even":
        values = [from_fraction(Fraction(n), to, rules.rounding) for n in integers.ravel().tolist()]
        return np.array(values).reshape(x.shape)
    # Both halves are exact in f64, and so is the error of their sum.
    high, low = (integers >> 32) * 2.0**32, (integers & 0xFFFFFFFF) * 1.0
    total = np.asarray(high + low)
    return total if to is F64 else to_odd(total, low - (total - high))


def _truncate(values: Array, to: Dtype, rules: Rules, saturate: bool) -> Answer:
    """numpy's own answer to an invalid conversion varies with the CPU, so it is never asked."""
    whole = np.trunc(values)
    valid = _fits(whole, to)
    policy = "saturate" if saturate else rules.invalid_to_int
    if policy == "saturate":
        words = _low_bits(np.where(valid, whole, np.where(whole < 0, float(to.lowest), 0.0)))
        words = np.where(~valid & (whole > 0), np.uint64(to.highest), words)
    elif policy == "x86":
        register = I32 if to.highest <= I32.highest else I64
        words = _low_bits(np.where(valid | _fits(whole, register), whole, float(register.lowest)))
    else:
        words = _low_bits(np.fmod(np.where(np.isfinite(whole), whole, 0.0), 2.0**64))
    answer = Answer(wrapped(to, words))
    return answer if saturate else answer.mark("invalid_to_int", ~valid)


def _fits(whole: Array, to: Dtype) -> Array:
    return (whole >= float(to.lowest)) & (whole < float(to.highest + 1))


def _low_bits(whole: Array) -> Array:
    """Two's complement of integral values below 2^64 in magnitude."""
    size = np.abs(whole).astype(np.uint64)
    return np.where(whole < 0, -size, size)
