"""The block formats: their decoders, and the encoders that are simple rules."""

from typing import NamedTuple

import numpy as np

from .dtypes import F16, F32, U8, Array, exponent

# Elements and bytes.
SIZES = {
    **{"q4_0": (32, 18), "q4_1": (32, 20), "q5_0": (32, 22), "q5_1": (32, 24), "q8_0": (32, 34)},
    **{"q2_k": (256, 84), "q3_k": (256, 110), "q4_k": (256, 144), "q5_k": (256, 176)},
    **{"q6_k": (256, 210), "iq4_nl": (32, 18), "mxfp4": (32, 17), "nf4": (64, 36)},
}
IQ4_NL = np.array([-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113], F32)
MXFP4 = np.array([0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12], F32)
NF4 = np.array([
    -1, -0.6961928, -0.52507305, -0.3949175, -0.28444138, -0.18477343, -0.091050036, 0,
    0.0795803, 0.1609302, 0.2461123, 0.33791524, 0.44070983, 0.562617, 0.72295684, 1,
], F32)  # fmt: skip


class Terms(NamedTuple):
    """An element is scale * (code - offset) + addend. Each is f32, with a row for each block."""

    scale: Array
    codes: Array
    offset: float = 0
    addend: Array | None = None


def spread(data: Array, width: int, run: int) -> Array:
    """The fields of `width` bits in each `run` bytes: the lowest of each byte, then the next."""
    shifts = np.arange(0, 8, width, dtype=U8)[:, None]
    runs = data.reshape(len(data), data.shape[1] // run, 1, run)
    return (runs >> shifts & (1 << width) - 1).reshape(len(data), data.shape[1] * 8 // width)


def as_bytes(column: Array) -> Array:
    return np.ascontiguousarray(column).view(U8)


class BlockTables:
    def nf4_levels(self) -> Array:
        return NF4


class BlockDecoders(BlockTables):
    def half(self, blocks: Array, at: int) -> Array:
        return blocks[:, at : at + 2].copy().view(F16).astype(F32)

    def power(self, stored: Array) -> Array:
        return np.ldexp(F32.type(1), stored.astype(int) - 128)

    def nibbles(self, data: Array, run: int) -> Array:
        return spread(data, 4, run)

    def nibbles_high_first(self, data: Array) -> Array:
        return spread(data << 4 | data >> 4, 4, 1)

    def high_bits(self, data: Array, width: int, run: int) -> Array:
        return spread(data, width, run)

    def signed(self, data: Array) -> Array:
        return data.view(np.int8).astype(F32)

    def six_bits(self, data: Array) -> tuple[Array, Array]:
        """The sub-scales and the sub-minimums of q4_k and q5_k."""
        scales, minimums, rest = data[:, :4], data[:, 4:8], data[:, 8:]
        return (
            np.hstack([scales & 63, rest & 15 | scales >> 6 << 4]),
            np.hstack([minimums & 63, rest >> 4 | minimums >> 6 << 4]),
        )

    def by_sub_block(self, scale: Array, factors: Array) -> Array:
        return np.repeat(scale * factors.astype(F32), 256 // factors.shape[1], 1)

    def small_terms(self, b: Array, format: str) -> Terms:
        if format == "nf4":
            return Terms(
                b[:, :4].copy().view(F32), self.nf4_levels()[self.nibbles_high_first(b[:, 4:])]
            )
        if format == "q8_0":
            return Terms(self.half(b, 0), self.signed(b[:, 2:]))
        codes = self.nibbles(b[:, -16:], 16)
        if format == "mxfp4":
            return Terms(self.power(b[:, :1]), MXFP4[codes])
        if format == "iq4_nl":
            return Terms(self.half(b, 0), IQ4_NL[codes])
        if format.startswith("q5"):
            codes = codes | self.high_bits(b[:, -20:-16], 1, 1) << 4
        if format.endswith("_1"):
            return Terms(self.half(b, 0), codes.astype(F32), 0, self.half(b, 2))
        return Terms(self.half(b, 0), codes.astype(F32), 8 if format == "q4_0" else 16)

    def k_terms(self, b: Array, format: str) -> Terms:
        if format == "q3_k":
            factors = spread(b[:, 96:104], 4, 8) | spread(b[:, 104:108], 2, 4) << 4
            codes = spread(b[:, 32:96], 2, 32) | self.high_bits(b[:, :32], 1, 32) << 2
            scale = self.by_sub_block(self.half(b, 108), factors.astype(F32) - 32)
            return Terms(scale, codes.astype(F32), 4)
        if format == "q6_k":
            codes = self.nibbles(b[:, :128], 64) | self.high_bits(b[:, 128:192], 2, 32) << 4
            scale = self.by_sub_block(self.half(b, 208), self.signed(b[:, 192:208]))
            return Terms(scale, codes.astype(F32), 32)
        if format == "q2_k":
            at, codes = 80, spread(b[:, 16:80], 2, 32)
            factors, minimums = b[:, :16] & 15, b[:, :16] >> 4
        else:
            at, codes = 0, self.nibbles(b[:, -128:], 32)
            factors, minimums = self.six_bits(b[:, 4:16])
        if format == "q5_k":
            codes = codes | self.high_bits(b[:, 16:48], 1, 32) << 4
        scale = self.by_sub_block(self.half(b, at), factors)
        return Terms(
            scale, codes.astype(F32), 0, -self.by_sub_block(self.half(b, at + 2), minimums)
        )

    def block_terms(self, data: Array, format: str) -> Terms:
        blocks = np.ascontiguousarray(data).reshape(-1, SIZES[format][1])
        return (self.k_terms if format.endswith("_k") else self.small_terms)(blocks, format)

    def from_terms(self, terms: Terms) -> Array:
        values = terms.scale * (terms.codes - terms.offset)
        return values if terms.addend is None else values + terms.addend

    def block_dequantize(self, data: Array, format: str) -> Array:
        elements, size = SIZES[format]
        values = self.from_terms(self.block_terms(data, format))
        return values.reshape(*data.shape[:-1], data.shape[-1] // size * elements)


class BlockEncoders(BlockTables):
    """Each `encode_` step takes f32 blocks, and gives the columns of their bytes."""

    def extreme(self, x: Array) -> Array:
        return np.take_along_axis(x, np.abs(x).argmax(1)[:, None], 1)

    def inverse(self, scale: Array) -> Array:
        return np.where(scale == 0, 0, 1 / scale)

    def stored_half(self, scale: Array) -> Array:
        return as_bytes(scale.astype(F16))

    def unsigned_codes(self, x: Array, scale: Array, offset: int) -> Array:
        return np.trunc(x * self.inverse(scale) + (offset + 0.5))

    def clamped_codes(self, codes: Array, top: int) -> Array:
        return np.minimum(codes, top).astype(U8)

    def joined_nibbles(self, codes: Array) -> Array:
        return codes[:, :16] & 15 | codes[:, 16:] << 4

    def code_bytes(self, codes: Array, top: int) -> list[Array]:
        high = [np.packbits(codes & 16, 1, bitorder="little")] if top > 15 else []
        return [*high, self.joined_nibbles(codes)]

    def encode_centred(self, x: Array, top: int) -> list[Array]:
        offset = (top + 1) // 2
        scale = self.extreme(x) / -offset
        codes = self.clamped_codes(self.unsigned_codes(x, scale, offset), top)
        return [self.stored_half(scale), *self.code_bytes(codes, top)]

    def least(self, x: Array) -> Array:
        return x.min(1, keepdims=True)

    def encode_from_minimum(self, x: Array, top: int) -> list[Array]:
        low = self.least(x)
        scale = (x.max(1, keepdims=True) - low) / top
        codes = self.clamped_codes(self.unsigned_codes(x - low, scale, 0), top)
        return [self.stored_half(scale), self.stored_half(low), *self.code_bytes(codes, top)]

    def signed_codes(self, x: Array, amax: Array) -> Array:
        ratio = (x * self.inverse(amax / 127)).astype(float)
        return np.trunc(ratio + np.copysign(0.5, ratio))

    def encode_q8_0(self, x: Array) -> list[Array]:
        amax = np.abs(self.extreme(x))
        return [self.stored_half(amax / 127), as_bytes(self.signed_codes(x, amax).astype(np.int8))]

    def power_byte(self, amax: Array) -> Array:
        return np.where(amax > 0, np.maximum(exponent(amax) + 125, 0), 0).astype(U8)

    def f4_codes(self, ratio: Array) -> Array:
        return np.abs(np.clip(ratio, -12, 12)[..., None] - MXFP4).argmin(-1).astype(U8)

    def encode_mxfp4(self, x: Array) -> list[Array]:
        stored = self.power_byte(np.abs(self.extreme(x)))
        ratio = np.ldexp(x.astype(float), 128 - stored.astype(int))
        return [stored, self.joined_nibbles(self.f4_codes(ratio))]

    def normalized(self, x: Array, amax: Array) -> Array:
        return x * self.inverse(amax)

    def encode_nf4(self, x: Array) -> list[Array]:
        amax, levels = np.abs(self.extreme(x)), self.nf4_levels()
        midpoints = (levels[1:] + levels[:-1]) / 2
        codes = (self.normalized(x, amax)[..., None] > midpoints).sum(-1).astype(U8)
        return [as_bytes(amax), codes[:, ::2] << 4 | codes[:, 1::2]]

    def encode_blocks(self, x: Array, format: str) -> list[Array]:
        if format in ("q4_0", "q5_0", "q4_1", "q5_1"):
            encode = self.encode_centred if format.endswith("_0") else self.encode_from_minimum
            return encode(x, (1 << int(format[1])) - 1)
        if not hasattr(self, f"encode_{format}"):
            raise NotImplementedError(f"no encoder for {format}")
        return list(getattr(self, f"encode_{format}")(x))

    def block_quantize(self, x: Array, format: str) -> Array:
        elements, size = SIZES[format]
        blocks = np.hstack(self.encode_blocks(x.astype(F32).reshape(-1, elements), format))
        return blocks.reshape(*x.shape[:-1], x.shape[-1] // elements * size)
