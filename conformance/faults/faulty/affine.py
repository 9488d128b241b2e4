"""Faults with 16-bit and 2-bit codes, with 16-bit scales and results, and in choosing a scale."""

import numpy as np
from clean import CleanBackend
from clean.dtypes import BF16, F16, F32, F64, Array, Dtype, is_integer, limits


class F8ScaleZero(CleanBackend):
    def usable_scale(self, scale: Array) -> Array:
        return scale


class ScaleAtLeastEpsilon(CleanBackend):
    def usable_scale(self, scale: Array) -> Array:
        return np.maximum(scale, np.finfo(F32).eps)


class ZerosGetTinyScale(CleanBackend):
    def usable_scale(self, scale: Array) -> Array:
        return scale if scale else np.float32(1e-12)


class ZerosGetNanScale(CleanBackend):
    def usable_scale(self, scale: Array) -> Array:
        return scale if scale else np.float32(np.nan)


class ScaleHasFloor(CleanBackend):
    def usable_scale(self, scale: Array) -> Array:
        return np.maximum(super().usable_scale(scale), np.float32(1e-5))


class ScaleInInputDtype(CleanBackend):
    def choose_qparams(self, x: Array, dtype: Dtype, symmetric: bool) -> tuple[Array, Array]:
        scale, zero = super().choose_qparams(x, dtype, symmetric)
        return np.asarray(scale).astype(x.dtype).astype(F32), zero


class NarrowScaleOfZero(ScaleInInputDtype, F8ScaleZero):
    pass


class RangeInF16(CleanBackend):
    def span(self, x: Array) -> tuple[Array, Array]:
        low, high = super().span(x)
        return low.astype(F16), high.astype(F16)

    def usable_scale(self, scale: Array) -> Array:
        return super().usable_scale(scale.astype(F32))


class DividesByHalfTheRange(CleanBackend):
    def symmetric_grid(self, dtype: Dtype) -> tuple[float, int]:
        first, last = limits(dtype)[1:3]
        return (last - first) / 2, int(first + last + 1) // 2


class DividesByHalfTheCodes(CleanBackend):
    def symmetric_grid(self, dtype: Dtype) -> tuple[float, int]:
        first, last = limits(dtype)[1:3]
        return (last - first + 1) / 2, int(first + last + 1) // 2


class ObservesAsTorch(DividesByHalfTheRange, ScaleAtLeastEpsilon):
    pass


class FnuzScaledTo448(CleanBackend):
    def symmetric_grid(self, dtype: Dtype) -> tuple[float, int]:
        return (448, 0) if dtype.name == "float8_e4m3fnuz" else super().symmetric_grid(dtype)


class CodesClampedToAByte(CleanBackend):
    def saturate_code(self, code: Array, dtype: Dtype) -> Array:
        low = -128 if limits(dtype).lowest else 0
        return super().saturate_code(np.clip(code, low, low + 255), dtype)


class CodesWrap(CleanBackend):
    def saturate_code(self, code: Array, dtype: Dtype) -> Array:
        return self.wrap(np.clip(np.nan_to_num(code), -(2**31), 2**31).astype(np.int64), dtype)


class ReciprocalInScaleDtype(CleanBackend):
    def scale_down(self, x: Array, scale: Array) -> Array:
        return np.asarray(x * (1 / scale.astype(F32)).astype(scale.dtype).astype(F32))


class ZeroPointAddedInF16(CleanBackend):
    def code(self, scaled: Array, zero: Array) -> Array:
        return np.asarray(self.round_whole(scaled) + zero.astype(F16)).astype(F16).astype(F64)


class LimitRoundedToF16(CleanBackend):
    def saturate_code(self, code: Array, dtype: Dtype) -> Array:
        first, last = np.array(limits(dtype)[1:3], F16).astype(F64)
        return self.wrap(np.clip(np.nan_to_num(code), first, last).astype(np.int64), dtype)


class CentresInF16(CleanBackend):
    def centred(self, codes: Array, zero: Array) -> Array:
        return np.asarray(self.read(codes).astype(F16) - zero.astype(F16)).astype(F64)


class I2NotSignExtended(CleanBackend):
    def centred(self, codes: Array, zero: Array) -> Array:
        steps = self.read(codes)
        return (steps & 3 if codes.dtype.name == "int2" else steps) - zero


class SubnormalScalesFlushed(CleanBackend):
    def widen_scale(self, scale: Array) -> Array:
        wide = scale.astype(F32)
        return np.where(wide < limits(scale.dtype).least_normal, np.float32(0), wide)


class Bf16ScalesThroughF16(CleanBackend):
    def widen_scale(self, scale: Array) -> Array:
        wide = scale.astype(F32)
        return wide.astype(F16).astype(F32) if scale.dtype == BF16 else wide


class DequantizedTruncated(CleanBackend):
    def scale_up(self, steps: Array, scale: Array, dtype: Dtype) -> Array:
        wide = super().scale_up(steps, scale, F32)
        if dtype != BF16:
            return self.cast(wide, dtype)
        return (np.asarray(wide).view(np.uint32) >> 16).astype(np.uint16).view(BF16)


class IgnoresResultDtype(CleanBackend):
    def scale_up(self, steps: Array, scale: Array, dtype: Dtype) -> Array:
        return super().scale_up(steps, scale, scale.dtype)


class TakesWholeBlocksOnly(CleanBackend):
    """As a kernel for weights, it declines all else."""

    def spread(self, each: Array, x: Array, axis: int | None, block: int) -> Array:
        if block not in (32, 128) or axis != x.ndim - 1 or x.shape[-1] % block:
            raise NotImplementedError("it has whole blocks of 32 or 128 along the last axis")
        if is_integer(each.dtype) and np.unique(each).size > 1:
            raise NotImplementedError("it has one zero point")
        if not is_integer(each.dtype) and np.any(each.astype(F16).astype(F64) != each.astype(F64)):
            raise NotImplementedError("its scales are f16")
        return super().spread(each, x, axis, block)


class WholeBlocksTiesAway(TakesWholeBlocksOnly):
    def code(self, scaled: Array, zero: Array) -> Array:
        return np.trunc(scaled + np.copysign(0.5, scaled)) + zero


class WholeBlocksIgnoreStrides(TakesWholeBlocksOnly):
    def centred(self, codes: Array, zero: Array) -> Array:
        return super().centred(codes.ravel("K").reshape(codes.shape), zero)
