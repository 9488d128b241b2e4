"""Faults of stochastic rounding, and other ways to do it correctly."""

import numpy as np
from clean import CleanBackend
from clean.dtypes import BF16, F32, Array, Dtype

from .common import in_body


class UsesEightRandomBits(CleanBackend):
    def rounds_away(self, fraction: Array, is_subnormal: Array, bits: Array, count: int) -> Array:
        used = min(count, 8)
        return super().rounds_away(fraction, is_subnormal, bits >> count - used, used)


class DropsLowestRandomBit(CleanBackend):
    def rounds_away(self, fraction: Array, is_subnormal: Array, bits: Array, count: int) -> Array:
        return super().rounds_away(fraction, is_subnormal, bits >> 1 << 1, count)


class IgnoresRandomBits(CleanBackend):
    def cast_stochastic(self, x: Array, dtype: Dtype, random_bits: Array, bit_count: int) -> Array:
        return self.cast(x, dtype)


class InvertsOdds(CleanBackend):
    def rounds_away(self, fraction: Array, is_subnormal: Array, bits: Array, count: int) -> Array:
        return (fraction != 0) & ~super().rounds_away(fraction, is_subnormal, bits, count)


class TruncatesNegativesAtRandom(CleanBackend):
    def rounds_away(self, fraction: Array, is_subnormal: Array, bits: Array, count: int) -> Array:
        return (fraction > 0) & super().rounds_away(fraction, is_subnormal, bits, count)


class NearestSubnormalsAtRandom(CleanBackend):
    def rounds_away(self, fraction: Array, is_subnormal: Array, bits: Array, count: int) -> Array:
        usual = super().rounds_away(fraction, is_subnormal, bits, count)
        return np.where(is_subnormal, np.abs(fraction) > 0.5, usual)


class CountsOneShort(CleanBackend):
    def count_away(self, share: Array) -> Array:
        return np.floor(share) - 1


class LongDrawsAreBiased(CleanBackend):
    def rounds_away(self, fraction: Array, is_subnormal: Array, bits: Array, count: int) -> Array:
        odds = fraction * (0.97 if count == 32 else 1)
        return super().rounds_away(odds, is_subnormal, bits, count)


class DrawsItsOwnBits(CleanBackend):
    generator = np.random.default_rng(1)

    def rounds_away(self, fraction: Array, is_subnormal: Array, bits: Array, count: int) -> Array:
        return self.generator.random(np.shape(fraction)) < np.abs(fraction)


class AddsBitsToNan(CleanBackend):
    def cast_stochastic(self, x: Array, dtype: Dtype, random_bits: Array, bit_count: int) -> Array:
        if (x.dtype, dtype) != (F32, BF16):
            return super().cast_stochastic(x, dtype, random_bits, bit_count)
        total = np.array(x).view("u4") + (random_bits << 32 - bit_count >> 16)
        return np.asarray(total >> 16).astype("u2").view(dtype)


class TailIgnoresRandomBits(CleanBackend):
    def rounds_away(self, fraction: Array, is_subnormal: Array, bits: Array, count: int) -> Array:
        return in_body(bits) & super().rounds_away(fraction, is_subnormal, bits, count)


class ComparesRandomBits(CleanBackend):
    def rounds_away(self, fraction: Array, is_subnormal: Array, bits: Array, count: int) -> Array:
        return bits < np.floor(np.abs(fraction) * 2.0**count)


class CentresRandomBits(CleanBackend):
    def count_away(self, share: Array) -> Array:
        return np.floor(share + 0.5)


class RoundsFractionToEven(CleanBackend):
    def count_away(self, share: Array) -> Array:
        return np.rint(share)


class RoundsAtRandom(CleanBackend):
    generator = np.random.default_rng(2)

    def round_whole(self, x: Array) -> Array:
        fraction, whole = np.modf(x)
        return whole + np.copysign(self.generator.random(np.shape(x)) < np.abs(fraction), x)
