"""Every operation reads its operands as 64-bit numbers, and writes its result through here."""

import numpy as np

from .dtypes import E8M0, F64, I64, U64, Array, Dtype, exponent, is_float, is_integer, limits


class Casts:
    def cast(self, x: Array, dtype: Dtype) -> Array:
        return self.write(self.read(x), dtype)

    def saturate_cast(self, x: Array, dtype: Dtype) -> Array:
        wide = self.read(x)
        return self.write(wide if dtype.kind == "b" else self.clamp(wide, dtype), dtype)

    def read(self, x: Array) -> Array:
        x = np.asarray(x)
        if x.dtype.kind == "c":
            return x.astype(np.complex128)
        if x.dtype.kind == "b":
            return self.read_bool(x)
        return self.read_float(x) if is_float(x.dtype) else self.read_integer(x)

    def read_bool(self, x: Array) -> Array:
        return (x.view(np.uint8) != 0).astype(I64)

    def read_float(self, x: Array) -> Array:
        return x.astype(F64)

    def read_integer(self, x: Array) -> Array:
        return x.astype(U64 if x.dtype == U64 else I64)

    def write(self, x: Array, dtype: Dtype) -> Array:
        x = np.asarray(x)
        if dtype.kind == "b":
            return self.write_bool(x)
        if dtype.kind == "c":
            return x.astype(dtype)
        x = x.real
        if is_integer(dtype):
            return self.wrap(self.to_integer(x, dtype) if x.dtype == F64 else x, dtype)
        if x.dtype != F64 and dtype != F64:
            x = self.keep_sticky(x)
        return self.write_float(x.astype(F64), dtype)

    def write_bool(self, x: Array) -> Array:
        return x != 0

    def wrap(self, x: Array, dtype: Dtype) -> Array:
        return x.astype(dtype)

    def clamp(self, x: Array, dtype: Dtype) -> Array:
        low, high = limits(dtype)[1:3]
        if is_integer(x.dtype) and is_integer(dtype):
            own = limits(x.dtype)
            return np.clip(x, max(low, own.lowest), min(high, own.highest))
        if is_integer(dtype):
            return x  # to_integer clamps
        return np.clip(self.keep_sticky(x) if is_integer(x.dtype) else x.real, low, high)

    def to_integer(self, x: Array, dtype: Dtype) -> Array:
        whole, (low, high) = self.drop_fraction(x), limits(dtype)[1:3]
        fits = (whole >= low) & (whole < float(high + 1))
        valid = np.where(fits, whole, 0).astype(U64 if dtype == U64 else I64)
        return np.where(fits, valid, self.invalid_integer(whole, dtype).astype(valid.dtype))

    def drop_fraction(self, x: Array) -> Array:
        return np.trunc(x)

    def invalid_integer(self, x: Array, dtype: Dtype) -> Array:
        low, high = np.array(limits(dtype)[1:3], U64 if dtype == U64 else I64)
        return np.where(x > 0, high, np.where(x < 0, low, 0))

    def keep_sticky(self, x: Array) -> Array:
        """An integer as an f64 that rounds as the integer does, to 24 bits or fewer."""
        # Past 2^53 the low 12 bits matter only in whether any is set, and bit 11 can say that.
        low = x & 0xFFF
        folded = (x - low) | ((low != 0).astype(x.dtype) << 11)
        return np.where(np.abs(x.astype(F64)) < 2.0**53, x, folded).astype(F64)

    def write_float(self, x: Array, dtype: Dtype) -> Array:
        if dtype == F64:
            return x
        if dtype == E8M0:
            power = np.ldexp(1.0, exponent(x))
            biased = np.maximum(exponent(x) + self.rounds_to_next_power(x / power) + 127, 0)
            valid = np.isfinite(x) & (x > 0)
            return np.where(valid, np.minimum(biased, 255), 255).astype(np.uint8).view(dtype)
        rounded = self.round_float(x, dtype)
        too_large = np.abs(rounded) > limits(dtype).highest
        if too_large.any():
            rounded = np.where(too_large, np.copysign(self.overflow(x, dtype), x), rounded)
        return rounded.astype(dtype)

    def rounds_to_next_power(self, significand: Array) -> Array:
        return significand >= 1.5

    def round_float(self, x: Array, dtype: Dtype) -> Array:
        own = limits(dtype)
        ulp = np.maximum(np.ldexp(1.0, exponent(x)), own.least_normal) * own.epsilon
        return self.round_whole(x / ulp) * ulp

    def round_whole(self, x: Array) -> Array:
        return np.rint(x)

    def overflow(self, x: Array, dtype: Dtype) -> Array:
        """The magnitude for an x that is too large. A format without inf stores that as NaN."""
        return np.inf if limits(dtype).bits >= 8 else limits(dtype).highest
