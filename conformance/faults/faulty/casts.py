"""Faults in reading and writing numbers. Each reaches every operation that takes that step."""

import numpy as np
from clean import CleanBackend
from clean.dtypes import F32, F64, I32, I64, U8, Array, Dtype, is_float, is_integer, limits

from .common import flushed, half_away, highest_where, in_body


class Truncates(CleanBackend):
    def round_whole(self, x: Array) -> Array:
        return np.trunc(x)

    def overflow(self, x: Array, dtype: Dtype) -> Array:
        return highest_where(np.isfinite(x), dtype)


class RoundsUp(CleanBackend):
    def round_whole(self, x: Array) -> Array:
        return np.ceil(x)

    def overflow(self, x: Array, dtype: Dtype) -> Array:
        return highest_where(np.isfinite(x) & (x < 0), dtype)


class RoundsDown(CleanBackend):
    def round_whole(self, x: Array) -> Array:
        return np.floor(x)

    def overflow(self, x: Array, dtype: Dtype) -> Array:
        return highest_where(np.isfinite(x) & (x > 0), dtype)


class TiesAway(CleanBackend):
    def round_whole(self, x: Array) -> Array:
        return half_away(x)


class TiesTowardZero(CleanBackend):
    def round_whole(self, x: Array) -> Array:
        return np.where(x % 1 == 0.5, np.trunc(x), np.rint(x))


class TiesUp(CleanBackend):
    def round_whole(self, x: Array) -> Array:
        return np.where(x > 0, half_away(x), np.where(x % 1 == 0.5, np.ceil(x), np.rint(x)))


class NoStickyBit(CleanBackend):
    def round_whole(self, x: Array) -> Array:
        return np.rint(np.trunc(x * 8) / 8)


class CastsViaF32(CleanBackend):
    def cast(self, x: Array, dtype: Dtype) -> Array:
        narrow = is_float(dtype) and limits(dtype).bits < 32
        return super().cast(np.asarray(x).astype(F32) if narrow else x, dtype)


class CastsViaF64(CleanBackend):
    def keep_sticky(self, x: Array) -> Array:
        return x.astype(F64)


class FlushesInputs(CleanBackend):
    def read_float(self, x: Array) -> Array:
        return flushed(super().read_float(x), x.dtype)


class FlushesOutputs(CleanBackend):
    def round_float(self, x: Array, dtype: Dtype) -> Array:
        return flushed(super().round_float(x, dtype), dtype)


class FlushesBoth(FlushesInputs, FlushesOutputs):
    pass


class TruncatesAndFlushes(Truncates, FlushesBoth):
    pass


class TiesAwayViaF32(TiesAway, CastsViaF32):
    pass


class TruncatesSubnormals(CleanBackend):
    def round_float(self, x: Array, dtype: Dtype) -> Array:
        tiny = np.abs(x) < limits(dtype).least_normal
        return np.where(tiny, Truncates().round_float(x, dtype), super().round_float(x, dtype))


class SubnormalsGainAOne(CleanBackend):
    def read_float(self, x: Array) -> Array:
        wide, normal = super().read_float(x), limits(x.dtype).least_normal
        tiny = (wide != 0) & (np.abs(wide) < normal)
        return np.where(tiny, (wide + np.copysign(normal, wide)) / 2, wide)


class NanBecomesInf(CleanBackend):
    def write_float(self, x: Array, dtype: Dtype) -> Array:
        return super().write_float(np.where(np.isnan(x), np.inf, x), dtype)


class NanIsFalse(CleanBackend):
    def write_bool(self, x: Array) -> Array:
        return (x < 0) | (x > 0)


class InfReadAsFinite(CleanBackend):
    def read_float(self, x: Array) -> Array:
        highest = limits(x.dtype).highest
        return np.clip(super().read_float(x), -highest, highest)


class OverflowClamps(CleanBackend):
    def overflow(self, x: Array, dtype: Dtype) -> Array:
        return limits(dtype).highest


class OverflowsEarly(CleanBackend):
    def round_float(self, x: Array, dtype: Dtype) -> Array:
        return np.where(np.abs(x) > limits(dtype).highest, x, super().round_float(x, dtype))


class F8SaturatesInBody(CleanBackend):
    def overflow(self, x: Array, dtype: Dtype) -> Array:
        return highest_where(in_body(x) & (limits(dtype).bits <= 8), dtype)


class SaturationWraps(CleanBackend):
    def clamp(self, x: Array, dtype: Dtype) -> Array:
        return x


class LosesNegativeZero(CleanBackend):
    def round_float(self, x: Array, dtype: Dtype) -> Array:
        return super().round_float(x, dtype) + 0.0


class FnuzKeepsNegativeZero(CleanBackend):
    def write_float(self, x: Array, dtype: Dtype) -> Array:
        written = super().write_float(x, dtype)
        if not dtype.name.endswith("fnuz"):
            return written
        return (written.view(U8) | np.signbit(x).astype(U8) << 7).view(dtype)


class RoundsToInteger(CleanBackend):
    def drop_fraction(self, x: Array) -> Array:
        return np.rint(x)


class FloorsToInteger(CleanBackend):
    def drop_fraction(self, x: Array) -> Array:
        return np.floor(x)


class SaturatesIntegers(CleanBackend):
    def wrap(self, x: Array, dtype: Dtype) -> Array:
        return self.clamp(x, dtype).astype(dtype)


class IntegersViaF32(CleanBackend):
    def read_integer(self, x: Array) -> Array:
        return super().read_integer(self.write(x.astype(F32).astype(F64), x.dtype))


class IntegersViaF64(CleanBackend):
    def read_integer(self, x: Array) -> Array:
        return super().read_integer(self.write(x.astype(F64), x.dtype))


class IntegersViaI32(CleanBackend):
    def read_integer(self, x: Array) -> Array:
        return x.astype(I32).astype(I64)


class I4NotSignExtended(CleanBackend):
    def read_integer(self, x: Array) -> Array:
        return x.view(U8).astype(I64) if limits(x.dtype).bits < 8 else super().read_integer(x)


class NibblesNotMasked(CleanBackend):
    def wrap(self, x: Array, dtype: Dtype) -> Array:
        return x.astype(U8).view(dtype) if limits(dtype).bits < 8 else super().wrap(x, dtype)


class NarrowingCastDropped(CleanBackend):
    def cast(self, x: Array, dtype: Dtype) -> Array:
        narrows = not is_integer(dtype) and dtype.itemsize < np.asarray(x).itemsize
        return x if narrows else super().cast(x, dtype)


class ZeroDGainsAnAxis(CleanBackend):
    def read(self, x: Array) -> Array:
        return np.atleast_1d(super().read(x))
