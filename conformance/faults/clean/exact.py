"""Elementwise operations that are exact, or rounded once."""

from fractions import Fraction

import numpy as np

from .arithmetic import Arithmetic
from .dtypes import F64, I64, Array, is_float, limits


def rounded_to_odd(product: Array, addend: Array) -> Array:
    """Their sum as an f64 that rounds to 24 bits or fewer as the exact sum does."""
    total = product + addend
    back = total - product
    lost = (product - (total - back)) + (addend - back)
    is_even = np.asarray(total).view(I64) % 2 == 0
    moves = np.isfinite(total) & (lost != 0) & is_even
    return np.where(moves, np.nextafter(total, np.copysign(np.inf, lost)), total)


def fused_f64(a: float, b: float, c: float) -> float:
    if not np.isfinite([a, b]).all() or a == 0 or b == 0:
        return a * b + c
    if not np.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return exact.numerator / exact.denominator
    except OverflowError:
        return np.inf if exact > 0 else -np.inf


def bits_of(x: Array) -> Array:
    return x.view(f"u{x.itemsize}")


def sign_bit(x: Array) -> Array:
    return bits_of(x).dtype.type(1 << limits(x.dtype).bits - 1)


def has_one_zero(x: Array) -> bool:
    """Whether the bits of -0 are the dtype's one NaN."""
    return bool(x.dtype.name.endswith("fnuz"))


class Exact(Arithmetic):
    def square(self, x: Array) -> Array:
        return self.apply(np.square, x)

    def reciprocal(self, x: Array) -> Array:
        return self.apply(np.reciprocal, x)

    def fma(self, a: Array, b: Array, c: Array) -> Array:
        if self.common_dtype(a, b, c) == F64:
            return self.apply(np.vectorize(fused_f64, [F64]), a, b, c)
        return self.apply(lambda a, b, c: rounded_to_odd(a * b, c), a, b, c)

    def signbit(self, x: Array) -> Array:
        negative = bits_of(x) >= sign_bit(x)
        return negative & (bits_of(x) != sign_bit(x)) if has_one_zero(x) else negative

    def copysign(self, a: Array, b: Array) -> Array:
        a, b = self.tensors(a, b)
        size = bits_of(a) & (sign_bit(a) - 1)
        signed = np.where(self.signbit(b), size | sign_bit(a), size)
        return np.where(has_one_zero(a) & (size == 0), bits_of(a), signed).view(a.dtype)

    def isfinite(self, x: Array) -> Array:
        return np.isfinite(self.read(x))

    def nextafter(self, a: Array, b: Array) -> Array:
        a, b = self.tensors(a, b)
        x, toward, bits = self.read(a), self.read(b), bits_of(a)
        step = np.where((x < toward) == (x > 0), bits + 1, bits - 1)
        step = np.where(has_one_zero(a) & (step == sign_bit(a)), 0, step)
        step = np.where(x == 0, np.where(toward < 0, sign_bit(a) + 1, 1), step).astype(bits.dtype)
        stays = (x == toward) | np.isnan(toward)
        return np.where(np.isnan(x), bits, np.where(stays, bits_of(b), step)).view(a.dtype)

    def larger(self, a: Array, b: Array) -> Array:
        return np.maximum(a, b)

    def relu(self, x: Array) -> Array:
        return self.apply(lambda x: self.larger(x, np.zeros_like(x)), x)

    def clip(self, x: Array, low: Array, high: Array) -> Array:
        return self.apply(lambda x, low, high: np.minimum(self.larger(x, low), high), x, low, high)

    def fmod(self, a: Array, b: Array) -> Array:
        return self.apply(np.fmod, a, b)

    def trunc_divide(self, a: Array, b: Array) -> Array:
        if is_float(self.common_dtype(a, b)):
            return self.apply(np.trunc, self.divide(a, b))
        return self.apply(lambda a, b: (a - np.fmod(a, b)) // b, a, b)
