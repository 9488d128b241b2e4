"""`cast_stochastic`, as hardware does it: a carry out of the sum rounds away from zero."""

import numpy as np

from .casts import Casts
from .dtypes import Array, Dtype, exponent, limits


class Stochastic(Casts):
    def cast_stochastic(self, x: Array, dtype: Dtype, random_bits: Array, bit_count: int) -> Array:
        wide, own = self.read(x), limits(dtype)
        ulp = np.maximum(np.ldexp(1.0, exponent(wide)), own.least_normal) * own.epsilon
        fraction, whole = np.modf(wide / ulp)
        is_subnormal = np.abs(wide) < own.least_normal
        away = self.rounds_away(fraction, is_subnormal, random_bits, bit_count)
        return self.write((whole + np.copysign(away, wide)) * ulp, dtype)

    def rounds_away(self, fraction: Array, is_subnormal: Array, bits: Array, count: int) -> Array:
        """`fraction` has the sign of the value, and `bits` are below 2^count."""
        return self.count_away(np.abs(fraction) * 2.0**count) + bits >= 2.0**count

    def count_away(self, share: Array) -> Array:
        return np.floor(share)
