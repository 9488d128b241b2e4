"""Faults in quantization, block formats and packing."""

import numpy as np
from clean import CleanBackend
from clean.dtypes import E8M0, F32, F64, I32, U8, Array, Dtype, is_integer, limits
from clean.scaling import MX_BLOCK

from .casts import TiesTowardZero
from .common import as_x86_converts


class QuantizesByReciprocal(CleanBackend):
    def scale_down(self, x: Array, scale: Array) -> Array:
        return x * (1 / self.widen_scale(scale))


class ZeroPointFirst(CleanBackend):
    def code(self, scaled: Array, zero: Array) -> Array:
        return self.round_whole(scaled.astype(F32) + zero.astype(F32))


class ZeroPointFirstTiesAway(ZeroPointFirst):
    def round_whole(self, x: Array) -> Array:
        return np.trunc(x.astype(F64) + np.copysign(0.5, x))


class ConvertsBeforeClamping(CleanBackend):
    def code(self, scaled: Array, zero: Array) -> Array:
        return as_x86_converts(self.round_whole(scaled)) + zero


class NarrowCodeRange(CleanBackend):
    def saturate_code(self, code: Array, dtype: Dtype) -> Array:
        return super().saturate_code(np.maximum(code, -limits(dtype).highest), dtype)


class IgnoresZeroPoint(CleanBackend):
    def code(self, scaled: Array, zero: Array) -> Array:
        return self.round_whole(scaled)

    def centred(self, codes: Array, zero: Array) -> Array:
        return self.read(codes)


class CentresInCodeDtype(CleanBackend):
    def centred(self, codes: Array, zero: Array) -> Array:
        return self.read(self.write(super().centred(codes, zero), codes.dtype))


class ScalesAlongLastAxis(CleanBackend):
    def spread(self, each: Array, x: Array, axis: int | None, block: int) -> Array:
        if axis is None or block:
            return super().spread(each, x, axis, block)
        return np.resize(each, x.shape[-1])


class ShortBlockSharesScale(CleanBackend):
    def spread(self, each: Array, x: Array, axis: int | None, block: int) -> Array:
        if axis is None or not block:
            return super().spread(each, x, axis, block)
        last = max(x.shape[axis] // block - 1, 0)
        return each.take(np.minimum(np.arange(x.shape[axis]) // block, last), axis)


class RangeOmitsZero(CleanBackend):
    def span(self, x: Array) -> tuple[Array, Array]:
        return (x.min(), x.max()) if x.size else super().span(x)


class MxPadsWithOnes(CleanBackend):
    def block_maxima(self, x: Array, axis: int) -> Array:
        padding = [(0, -n % MX_BLOCK if i == axis else 0) for i, n in enumerate(x.shape)]
        return super().block_maxima(np.pad(x, padding, constant_values=1), axis)


class MxElementsOverflow(CleanBackend):
    def mx_element(self, x: Array, dtype: Dtype) -> Array:
        return self.cast(self.round_whole(x).astype(I32) if is_integer(dtype) else x, dtype)


class MxScaleIgnoresEmax(CleanBackend):
    def scale_exponent(self, greatest: Array, highest: float) -> Array:
        return super().scale_exponent(greatest, 1)


class MxScaleWraps(CleanBackend):
    def mx_scales(self, power: Array) -> Array:
        return np.ldexp(1.0, (power.astype(I32) + 127) % 256 - 127)


class MxRoundsLogarithm(CleanBackend):
    def scale_exponent(self, greatest: Array, highest: float) -> Array:
        power = np.exp2(np.floor(np.log2(greatest.astype(F64)).astype(F32)).astype(F64))
        return super().scale_exponent(power, highest)


class MxTinyScaleIsNan(CleanBackend):
    def mx_scales(self, power: Array) -> Array:
        return np.where(power < -127, np.nan, super().mx_scales(power))


class MxHalvesTinyBlocks(CleanBackend):
    def mx_divisors(self, scales: Array) -> Array:
        return np.maximum(scales, 2.0**-126)


class MxZeroesTinyBlocks(CleanBackend):
    def mx_divisors(self, scales: Array) -> Array:
        return np.where(scales < 2.0**-126, np.inf, scales)


class F4HasOneZero(CleanBackend):
    def read_float(self, x: Array) -> Array:
        wide = super().read_float(x)
        return wide + 0.0 if limits(x.dtype).bits == 4 else wide

    def round_float(self, x: Array, dtype: Dtype) -> Array:
        rounded = super().round_float(x, dtype)
        return rounded + 0.0 if limits(dtype).bits == 4 else rounded


class MxWrapsAsGgml(MxScaleWraps, F4HasOneZero, TiesTowardZero):
    pass


class MxHalvesWithOtherTies(MxHalvesTinyBlocks, F4HasOneZero, TiesTowardZero):
    pass


class Nvfp4ScaleIsUnsigned(CleanBackend):
    def read_scales(self, scales: Array) -> Array:
        byte = scales.view(U8)
        return np.select([byte == 0x7F, byte == 0xFF], [0.0, 480.0], np.abs(self.read(scales)))


class MxNanScaleIsANumber(CleanBackend):
    def read_scales(self, scales: Array) -> Array:
        if scales.dtype != E8M0:
            return super().read_scales(scales)
        return 2.0 ** (scales.view(U8) - 127.0)


class Nvfp4RoundsTwice(CleanBackend):
    def joint_scale(self, scales: Array, overall: Array) -> Array:
        return (scales * overall).astype(F32).astype(F64)


class HighNibbleFirst(CleanBackend):
    def pack(self, x: Array) -> Array:
        packed = super().pack(x)
        return packed << 4 | packed >> 4

    def unpack(self, packed: Array, dtype: Dtype, count: int) -> Array:
        return super().unpack(packed << 4 | packed >> 4, dtype, count)


class PackPadsWithOnes(CleanBackend):
    def join_bits(self, bits: Array) -> Array:
        return super().join_bits(np.append(bits, np.ones(-bits.size % 8, U8)))


class PacksInMemoryOrder(CleanBackend):
    def in_order(self, x: Array) -> Array:
        return x.ravel("A")
