"""The bounded encoders. These are correct, and not the plain ones: their scales are symmetric."""

import ml_dtypes
import numpy as np

from .blocks import IQ4_NL, BlockEncoders
from .dtypes import F16, F32, U8, Array

E4M3 = np.dtype(ml_dtypes.float8_e4m3fn)
E2M1 = np.array([-6, -4, -3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 6], F32)


def gathered(fields: Array, width: int, run: int) -> Array:
    """The reverse of `spread`, for the low `width` bits of each field."""
    slots = 8 // width
    rows = fields.reshape(len(fields), fields.shape[1] // (slots * run), slots, run)
    shifted = (rows & (1 << width) - 1) << np.arange(0, 8, width, dtype=U8)[:, None]
    return shifted.sum(2, dtype=U8).reshape(len(fields), fields.shape[1] // slots)


def in_groups(x: Array, size: int) -> Array:
    return x.reshape(*x.shape[:-1], x.shape[-1] // size, size)


class BoundedEncoders(BlockEncoders):
    def pick_codes(self, ratio: Array, levels: Array) -> Array:
        """Places in a rising table of levels, for a block or sub-block on the last axis."""
        return np.searchsorted((levels[1:] + levels[:-1]) / 2, ratio)

    def coded_ratio(self, x: Array, step: Array, levels: Array) -> Array:
        codes = self.pick_codes(x * self.inverse(step), levels)
        return codes.reshape(len(x), int(np.prod(x.shape[1:]))).astype(U8)

    def half_scale(self, scale: Array) -> Array:
        return scale.astype(F16).astype(F32)

    def factors(self, sizes: Array, top: int) -> tuple[Array, Array]:
        """An f16 for each block, and the whole multiple of it for each sub-block."""
        scale = self.half_scale(sizes.max(1, keepdims=True) / top)
        return scale, np.clip(np.rint(sizes * self.inverse(scale)), 0, top).astype(U8)

    def stored_factors(self, factors: Array) -> Array:
        return factors

    def stored_scale(self, scale: Array) -> Array:
        return self.stored_half(scale)

    def code_nibbles(self, codes: Array, run: int) -> Array:
        return gathered(codes, 4, run)

    def depths(self, subs: Array) -> Array:
        return -subs.min(2, initial=0)

    def affine_fields(self, x: Array, size: int, top_code: int, top: int) -> list[Array]:
        """The bytes of the scale and the minimum, the factors of each, and the codes."""
        subs = in_groups(x, size)
        depths = self.depths(subs)
        scale, factors = self.factors((subs.max(2) + depths) / top_code, top)
        minimum, multiples = self.factors(depths, top)
        above, steps = subs + (minimum * multiples)[..., None], (scale * factors)[..., None]
        codes = self.coded_ratio(above, steps, np.arange(top_code + 1, dtype=F32))
        halves = np.hstack([self.stored_scale(scale), self.stored_scale(minimum)])
        return [halves, self.stored_factors(factors), multiples, codes]

    def symmetric_fields(self, x: Array, offset: int, top: int) -> list[Array]:
        subs = in_groups(x, 16)
        scale, factors = self.factors(np.abs(subs).max(2) / (offset - 1), top)
        levels = np.arange(-offset, offset, dtype=F32)
        codes = self.coded_ratio(subs, (scale * factors)[..., None], levels)
        return [self.stored_scale(scale), self.stored_factors(factors), codes]

    def six_bit_bytes(self, scales: Array, minimums: Array) -> list[Array]:
        return [
            *(each[:, :4] | each[:, 4:] >> 4 << 6 for each in (scales, minimums)),
            scales[:, 4:] & 15 | minimums[:, 4:] << 4,
        ]

    def encode_q2_k(self, x: Array) -> list[Array]:
        halves, scales, minimums, codes = self.affine_fields(x, 16, 3, 15)
        return [scales | minimums << 4, gathered(codes, 2, 32), halves]

    def encode_q3_k(self, x: Array) -> list[Array]:
        half, scales, codes = self.symmetric_fields(x, 4, 31)
        scale_bytes = gathered(scales + 32, 4, 8), gathered(scales + 32 >> 4, 2, 4)
        return [gathered(codes >> 2, 1, 32), gathered(codes, 2, 32), *scale_bytes, half]

    def encode_q4_k(self, x: Array) -> list[Array]:
        halves, scales, minimums, codes = self.affine_fields(x, 32, 15, 63)
        return [halves, *self.six_bit_bytes(scales, minimums), self.code_nibbles(codes, 32)]

    def encode_q5_k(self, x: Array) -> list[Array]:
        halves, scales, minimums, codes = self.affine_fields(x, 32, 31, 63)
        code_bytes = gathered(codes >> 4, 1, 32), self.code_nibbles(codes, 32)
        return [halves, *self.six_bit_bytes(scales, minimums), *code_bytes]

    def encode_q6_k(self, x: Array) -> list[Array]:
        half, scales, codes = self.symmetric_fields(x, 32, 127)
        return [self.code_nibbles(codes, 64), gathered(codes >> 4, 2, 32), scales, half]

    def encode_iq4_nl(self, x: Array) -> list[Array]:
        scale = self.half_scale(np.abs(self.extreme(x)) / IQ4_NL[-1])
        return [self.stored_scale(scale), self.code_nibbles(self.coded_ratio(x, scale, IQ4_NL), 16)]

    def e4m3_scale(self, ratio: Array) -> Array:
        return np.minimum(ratio, 448).astype(E4M3)

    def nvfp4_blocks(self, x: Array, tensor_scale: Array) -> tuple[Array, Array]:
        """The values of the elements of blocks on the last axis, and a scale for each."""
        return self.nvfp4_up_to(6, x, tensor_scale)

    def nvfp4_up_to(self, top: int, x: Array, tensor_scale: Array) -> tuple[Array, Array]:
        scales = self.e4m3_scale(np.abs(x).max(-1, keepdims=True) / top / tensor_scale)
        ratio = x * self.inverse(scales.astype(F32) * tensor_scale)
        return E2M1[self.pick_codes(ratio, E2M1)], scales

    def nvfp4_padding(self) -> float:
        return 0

    def nvfp4_quantize(self, x: Array, tensor_scale: Array, axis: int) -> tuple[Array, Array]:
        rows = np.moveaxis(x.astype(F32), axis, -1)
        widths = [(0, 0)] * (x.ndim - 1) + [(0, -rows.shape[-1] % 16)]
        padded = np.pad(rows, widths, constant_values=self.nvfp4_padding())
        values, scales = self.nvfp4_blocks(in_groups(padded, 16), tensor_scale)
        elements = values.reshape(padded.shape)[..., : rows.shape[-1]]
        return (
            np.moveaxis(elements.astype(ml_dtypes.float4_e2m1fn), -1, axis),
            np.moveaxis(scales[..., 0], -1, axis),
        )
