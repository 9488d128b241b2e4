"""Quantization, block formats and packing."""

import numpy as np

from .casts import Casts
from .dtypes import E8M0, F32, F64, I32, U8, Array, Dtype, exponent, is_integer, limits

MX_BLOCK, NVFP4_BLOCK = 32, 16


def mx_unit(dtype: Dtype) -> float:
    """What a code of 1 stands for."""
    return 1 / 64 if is_integer(dtype) else 1


class Scaling(Casts):
    def spread(self, each: Array, x: Array, axis: int | None, block: int) -> Array:
        """Scales or zero points, so that they broadcast against x."""
        if axis is None:
            return each
        if block:
            return each.take(np.arange(x.shape[axis]) // block, axis)
        return each.reshape([-1] + [1] * (x.ndim - axis - 1))

    def quantize(
        self, x: Array, dtype: Dtype, scale: Array, zero: Array, axis: int | None, block: int = 0
    ) -> Array:
        scale, zero = (self.spread(each, x, axis, block) for each in (scale, zero))
        scaled = self.scale_down(self.read(x).astype(F32), scale)
        if not is_integer(dtype):
            return self.saturate_cast(scaled, dtype)
        return self.saturate_code(self.code(scaled.astype(F64), zero), dtype)

    def scale_down(self, x: Array, scale: Array) -> Array:
        return x / self.widen_scale(scale)

    def widen_scale(self, scale: Array) -> Array:
        return scale.astype(F32)

    def code(self, scaled: Array, zero: Array) -> Array:
        return self.round_whole(scaled) + zero

    def saturate_code(self, code: Array, dtype: Dtype) -> Array:
        return self.saturate_cast(code, dtype)

    def dequantize(
        self,
        codes: Array,
        scale: Array,
        zero: Array,
        axis: int | None,
        block: int = 0,
        *,
        dtype: Dtype | None = None,
    ) -> Array:
        scale, zero = (self.spread(each, codes, axis, block) for each in (scale, zero))
        return self.scale_up(
            self.centred(codes, zero), scale, scale.dtype if dtype is None else dtype
        )

    def scale_up(self, steps: Array, scale: Array, dtype: Dtype) -> Array:
        return self.write(steps * self.widen_scale(scale).astype(F64), dtype)

    def centred(self, codes: Array, zero: Array) -> Array:
        return self.read(codes) - zero

    quantize_blocked, dequantize_blocked = quantize, dequantize

    def span(self, x: Array) -> tuple[Array, Array]:
        return x.min(initial=0), x.max(initial=0)

    def symmetric_grid(self, dtype: Dtype) -> tuple[float, int]:
        """The steps up to the greatest magnitude, and the zero point."""
        return limits(dtype).highest, 0

    def usable_scale(self, scale: Array) -> Array:
        return scale if scale else np.float32(1)

    def choose_qparams(self, x: Array, dtype: Dtype, symmetric: bool) -> tuple[Array, Array]:
        (low, high), (first, last) = self.span(x.astype(F32)), limits(dtype)[1:3]
        steps, zero = self.symmetric_grid(dtype)
        scale = max(abs(low), abs(high)) / steps if symmetric else abs(high - low) / (last - first)
        scale = self.usable_scale(scale)
        zero = zero if symmetric else np.clip(np.rint(first - low / scale), first, last)
        return scale, np.array(zero).astype(I32)

    def block_maxima(self, x: Array, axis: int) -> Array:
        return np.maximum.reduceat(np.abs(x), np.arange(0, x.shape[axis], MX_BLOCK), axis)

    def scale_exponent(self, greatest: Array, highest: float) -> Array:
        return exponent(greatest) - exponent(highest)

    def mx_element(self, x: Array, dtype: Dtype) -> Array:
        return self.saturate_cast(self.round_whole(x) if is_integer(dtype) else x, dtype)

    def mx_quantize(self, x: Array, dtype: Dtype, axis: int) -> tuple[Array, Array]:
        wide, unit = self.read(x), mx_unit(dtype)
        power = self.scale_exponent(self.block_maxima(wide, axis), limits(dtype).highest * unit)
        scales = self.mx_scales(power)
        divisors = self.spread(self.mx_divisors(scales), x, axis, MX_BLOCK)
        return self.mx_element(wide / divisors / unit, dtype), self.write(scales, E8M0)

    def mx_scales(self, power: Array) -> Array:
        return np.ldexp(1.0, np.clip(power, -127, 127))

    def mx_divisors(self, scales: Array) -> Array:
        return scales

    def read_scales(self, scales: Array) -> Array:
        return self.read(scales)

    def mx_dequantize(self, elements: Array, scales: Array, axis: int) -> Array:
        scales = self.spread(self.read_scales(scales), elements, axis, MX_BLOCK)
        return self.write(self.read(elements) * mx_unit(elements.dtype) * scales, F32)

    def joint_scale(self, scales: Array, overall: Array) -> Array:
        return scales * overall

    def nvfp4_dequantize(self, elements: Array, scales: Array, overall: Array, axis: int) -> Array:
        scales = self.joint_scale(self.read_scales(scales), self.read(overall))
        return self.write(
            self.read(elements) * self.spread(scales, elements, axis, NVFP4_BLOCK), F32
        )

    def in_order(self, x: Array) -> Array:
        return x.ravel()

    def join_bits(self, bits: Array) -> Array:
        return np.packbits(bits, bitorder="little")

    def pack(self, x: Array) -> Array:
        codes = self.in_order(x).view(U8)[:, None]
        return self.join_bits(np.unpackbits(codes, 1, limits(x.dtype).bits, "little").ravel())

    def unpack(self, packed: Array, dtype: Dtype, count: int) -> Array:
        width = limits(dtype).bits
        bits = np.unpackbits(packed, count=count * width, bitorder="little").reshape(count, width)
        return np.packbits(bits, 1, "little").ravel().view(dtype)
