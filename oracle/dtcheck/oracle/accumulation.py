"""Float sums of any order: the exact result, whether every order gives it, and else a bound."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from .complexes import combined
from .dtypes import F32, F64, Dtype, Kind, Specials, accumulator_of
from .rounding import encode, from_fraction, ulp
from .rules import Rules
from .tensor import Answer, Array, from_parts

TF32_PRECISION = 11


@dataclass(frozen=True)
class Terms:
    """Each output is a sum of `count` terms, over `divisor`. A term has one factor per operand."""

    operands: tuple[Array, ...]  # f64 or c128
    axes: tuple[int, ...]  # the one of each operand that is summed
    contract: Callable[..., Array]  # gives the sums, for arrays of any dtype
    divisor: int = 1
    allows_tf32: bool = True  # whether `accumulate: tf32` may cut the factors of an f32 product

    @property
    def count(self) -> int:
        return int(self.operands[0].shape[self.axes[0]])

    @property
    def counts(self) -> Array | int:
        """Of the terms that each output has."""
        return self.count

    def per_output(self, reduce: Callable[..., Array], arrays: list[Array], start: float) -> Array:
        """The product, over the operands, of a reduction of the factors that an output uses."""
        pairs = zip(arrays, self.axes, strict=True)
        return self.contract(*(reduce(x, axis, keepdims=True, initial=start) for x, axis in pairs))

    # These do not depend on the result dtype, so calls that differ only in that can share them.

    @cached_property
    def finite(self) -> list[Array]:
        return [np.where(np.isfinite(x), x, 0) for x in self.operands]

    @cached_property
    def specials(self) -> Array:
        return _specials(self)

    @cached_property
    def sums(self) -> list[tuple[Array, int]]:
        return _real_sums(self, self.finite)

    @cached_property
    def mass(self) -> Array:
        """The total of the terms' magnitudes."""
        return _rounded(_exact(self, list(map(_size, self.finite))), 1, F64, "nearest_even")

    @cached_property
    def unit(self) -> Array:
        """Every term is a multiple of it."""
        return self.per_output(np.min, [lowest_bit(x) for x in self.finite], 2.0**500)


def _size(values: Array) -> Array:
    is_complex = values.dtype.kind == "c"
    return np.asarray(np.abs(values.real) + np.abs(values.imag) if is_complex else np.abs(values))


def lowest_bit(values: Array) -> Array:
    """The greatest power of two that divides each finite value; inf for a zero."""
    if values.dtype.kind == "c":
        return np.asarray(np.minimum(lowest_bit(values.real), lowest_bit(values.imag)))
    fraction, exponent = np.frexp(values)
    digits = (fraction * 2.0**53).astype(np.int64)
    return np.where(values == 0, np.inf, np.ldexp((digits & -digits) * 1.0, exponent - 53))


def _as_integers(values: Array) -> tuple[Array, int]:
    """Integers, as i64 if they are small, and the exponent of their unit."""
    least = float(lowest_bit(values).min(initial=F64.largest))
    exponent = math.frexp(least)[1] - 1
    scaled = np.ldexp(values, -exponent)
    if np.abs(scaled).max(initial=0) < 2.0**62:
        return scaled.astype(np.int64), exponent
    bits = np.where(values == 0, least, lowest_bit(values))
    odd, shifts = (values / bits).astype(np.int64), np.frexp(bits)[1] - 1 - exponent
    numbers = np.asarray(odd).astype(object) << np.asarray(shifts).astype(object)
    return np.asarray(numbers, object), exponent


def _greatest(integers: Array) -> int:
    return int(np.abs(integers.ravel()).max(initial=0))


def _exact(terms: Terms, operands: list[Array]) -> tuple[Array, int]:
    """The sums of finite real operands, as integers and the exponent of their unit."""
    integers, exponents = zip(*map(_as_integers, operands), strict=True)
    reach = terms.count * math.prod(map(_greatest, integers))
    if reach >= 2**63:
        integers = tuple(x.astype(object) for x in integers)
    return terms.contract(*integers), sum(exponents)


def _to_odd(number: int) -> float:
    spare = max(number.bit_length() - F64.precision, 0)
    return math.ldexp(number >> spare | (number & (1 << spare) - 1 != 0), spare)


def _rounded(sums: tuple[Array, int], divisor: int, dtype: Dtype, rounding: str) -> Array:
    """Ready for `encode`."""
    integers, exponent = sums
    greatest = _greatest(integers)
    if greatest < 2**53 and (abs(exponent) < 900 or not greatest):
        values = np.ldexp(integers.astype(np.float64), exponent)
        if divisor.bit_count() == 1 or (dtype is F64 and rounding == "nearest_even"):
            return np.asarray(values / divisor)
    is_normal = greatest < 2**500 and abs(exponent) < 500
    if is_normal and divisor == 1 and (dtype is not F64 or rounding == "nearest_even"):
        numbers = map(float if dtype is F64 else _to_odd, integers.ravel().tolist())
        return np.asarray(np.ldexp(list(numbers), exponent)).reshape(integers.shape)
    unit = Fraction(2) ** exponent / divisor
    rounded = [from_fraction(n * unit, dtype, rounding) for n in integers.ravel().tolist()]
    return np.array(rounded).reshape(integers.shape)


def _real_sums(terms: Terms, finite: list[Array]) -> list[tuple[Array, int]]:
    """One for a real result, and two for a complex one."""
    if finite[0].dtype.kind != "c":
        return [_exact(terms, finite)]
    if len(finite) == 1:
        return [_exact(terms, [part]) for part in (finite[0].real, finite[0].imag)]
    a, b = finite
    left = np.concatenate([a.real, a.imag], terms.axes[0])
    rights = ([b.real, -b.imag], [b.imag, b.real])
    doubled = Terms((left,), terms.axes, terms.contract)
    return [_exact(doubled, [left, np.concatenate(right, terms.axes[1])]) for right in rights]


def _specials(terms: Terms) -> Array:
    """inf or NaN where a real sum is that. Finite factors count only by their signs."""
    if all(np.isfinite(x).all() for x in terms.operands):
        return np.asarray(0.0)
    signs = [np.where(np.isfinite(x), np.sign(x), x).astype(object) for x in terms.operands]
    return np.asarray(terms.contract(*signs), np.float64)  # as objects, out of reach of BLAS


def accumulate(terms: Terms, dtype: Dtype, rules: Rules) -> Answer:
    """Complex operands are finite."""
    part, specials = dtype.part, terms.specials
    sums, ordinary = terms.sums, np.isfinite(specials)
    values = [_rounded(s, terms.divisor, part, rules.rounding) for s in sums]
    answers = [encode(np.where(ordinary, v, specials), part, rules) for v in values]
    if dtype.kind is Kind.COMPLEX:
        answer = Answer(from_parts(dtype, answers[0].tensor, answers[1].tensor))
        exact = combined(*values)
    else:
        answer, exact = answers[0], values[0]
        ordinary = ordinary & np.isfinite(answer.tensor.floats())
        if dtype.specials is Specials.FINITE:
            exact = np.clip(exact, -dtype.largest, dtype.largest)
    if dtype.has_negative_zero:
        answer.mark("zero_sign", ordinary & np.any([total == 0 for total, _ in sums], axis=0))
    return _judged(answer, terms, ordinary, exact)


def _judged(answer: Answer, terms: Terms, where: Array, exact: Array) -> Answer:
    dtype = answer.tensor.dtype
    wide = accumulator_of(dtype)
    mass, unit, finite = terms.mass, terms.unit, terms.finite
    # No partial sum passes the total of the terms of one sign.
    is_real = dtype.kind is not Kind.COMPLEX and dtype.specials is not Specials.FINITE
    peak = (mass + np.abs(exact) * terms.divisor) / 2 if is_real else mass

    def is_exact_in(held: Dtype) -> Array:
        fits = (peak < unit * 2.0**held.precision) & (peak <= held.largest) & (unit >= held.least)
        return np.asarray((fits | (mass == 0)) & (terms.divisor.bit_count() == 1))

    def bound_in(held: Dtype) -> Array:
        # Each term suffers at most `count` roundings, in any order (Jeannerod and Rump, 2013).
        # Three more cover a conversion and a mean's division, and the factor complex products.
        roundings = (terms.counts + 3) * (3 if dtype.kind is Kind.COMPLEX else 1)
        error = roundings * (2.0**-held.precision * mass / terms.divisor + held.least)
        size = np.abs(exact.real) + np.abs(exact.imag) + error
        return np.asarray(error + ulp(size, dtype.part) + ulp(size, F64))

    bounds, missable = {"exact": exact, "bound": bound_in(wide)}, np.asarray(False)
    if dtype.part.bits < 32:
        bounds["bound_narrow"] = np.where(peak > dtype.largest, np.inf, bound_in(dtype))
        missable = ~is_exact_in(dtype)
    elif dtype.is_twin_of(F32) and len(finite) == 2 and terms.allows_tf32:
        sizes, bits = list(map(_size, finite)), list(map(lowest_bit, finite))
        # Cutting bits off a subnormal costs as much as cutting them off the least normal number.
        raised = [np.where(x > 0, np.maximum(x, F32.least_normal), 0) for x in sizes]
        reach = _rounded(_exact(terms, raised), 1, F64, "nearest_even")
        bounds["bound_tf32"] = bounds["bound"] + 2.01 * 2.0 ** (1 - TF32_PRECISION) * reach
        short = [size < bit * 2.0**TF32_PRECISION for size, bit in zip(raised, bits, strict=True)]
        missable = terms.per_output(np.min, [x * 1.0 for x in short], 1.0) == 0
    pinned = is_exact_in(wide)
    answer.bound("bounded", where & ~pinned, **bounds)
    return answer.bound("accumulate", where & pinned & missable, **bounds)
