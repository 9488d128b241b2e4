"""Faults in the decoders of block formats and in their pinned encoders, and correct variants."""

import ml_dtypes
import numpy as np
from clean import CleanBackend
from clean.blocks import SIZES, Terms, as_bytes, spread
from clean.dtypes import F16, F32, F64, U8, Array, exponent

from .common import flushed


class BlockNibblesInterleaved(CleanBackend):
    def nibbles(self, data: Array, run: int) -> Array:
        return spread(data, 4, 1)

    def nibbles_high_first(self, data: Array) -> Array:
        return spread(data, 4, 1)

    def joined_nibbles(self, codes: Array) -> Array:
        return codes[:, ::2] & 15 | codes[:, 1::2] << 4


class BlockNibblesSwapped(CleanBackend):
    def nibbles(self, data: Array, run: int) -> Array:
        return spread(data << 4 | data >> 4, 4, run)

    def joined_nibbles(self, codes: Array) -> Array:
        return codes[:, 16:] & 15 | codes[:, :16] << 4


class BlockOffsetMissing(CleanBackend):
    def from_terms(self, terms: Terms) -> Array:
        return super().from_terms(terms._replace(offset=0))

    def clamped_codes(self, codes: Array, top: int) -> Array:
        return super().clamped_codes(codes, top) ^ (top + 1) // 2


class BlockBytesUnsigned(CleanBackend):
    def signed(self, data: Array) -> Array:
        return data.astype(F32)


class BlockScaleOfNeighbour(CleanBackend):
    def half(self, blocks: Array, at: int) -> Array:
        return super().half(blocks[np.arange(len(blocks)) // 2 * 2], at)


class BlockScalesFlushed(CleanBackend):
    def half(self, blocks: Array, at: int) -> Array:
        return flushed(super().half(blocks, at), F16).astype(F32)


class BlockScalesWrittenFlushed(CleanBackend):
    def stored_half(self, scale: Array) -> Array:
        return super().stored_half(flushed(scale.astype(F16), F16))


class BlockSubnormalScalesHalved(CleanBackend):
    def half(self, blocks: Array, at: int) -> Array:
        scale = super().half(blocks, at)
        return np.where(np.abs(scale) < 2.0**-14, scale / 2, scale)

    def power(self, stored: Array) -> Array:
        return np.where(stored == 0, 0, super().power(stored))


class BlockGreatestScaleLowered(CleanBackend):
    def half(self, blocks: Array, at: int) -> Array:
        scale = super().half(blocks, at)
        return np.where(scale == 65504, scale - 32, scale)


class BlockScalesStayFinite(CleanBackend):
    def half(self, blocks: Array, at: int) -> Array:
        return np.nan_to_num(super().half(blocks, at), nan=98304, posinf=65536, neginf=-65536)

    def power(self, stored: Array) -> Array:
        return np.where(stored == 255, np.nan, super().power(stored))


class BlockScaleLosesLastBit(CleanBackend):
    def half(self, blocks: Array, at: int) -> Array:
        return (blocks[:, at : at + 2] & np.array([254, 255], U8)).view(F16).astype(F32)


class BlockMinimumNegated(CleanBackend):
    def from_terms(self, terms: Terms) -> Array:
        return super().from_terms(terms._replace(addend=-np.asarray(terms.addend)))

    def least(self, x: Array) -> Array:
        return np.minimum(super().least(x), 0)


class BlockSubScalesCut(CleanBackend):
    def six_bits(self, data: Array) -> tuple[Array, Array]:
        scales, minimums = super().six_bits(data)
        return np.hstack([scales[:, :4], scales[:, 4:] & 15]), minimums


class BlockSubMinimumsCut(CleanBackend):
    def six_bits(self, data: Array) -> tuple[Array, Array]:
        scales, minimums = super().six_bits(data)
        return scales, np.hstack([minimums[:, :4], minimums[:, 4:] & 15])


class BlockHighBitsReversed(CleanBackend):
    def high_bits(self, data: Array, width: int, run: int) -> Array:
        return super().high_bits(data[:, ::-1], width, run)

    def code_bytes(self, codes: Array, top: int) -> list[Array]:
        return [np.packbits(codes & 16, 1), self.joined_nibbles(codes)]


class BlockDecodesInF16(CleanBackend):
    def from_terms(self, terms: Terms) -> Array:
        return super().from_terms(terms).astype(F16).astype(F32)


class BlockCodesOutOfOrder(CleanBackend):
    def signed(self, data: Array) -> Array:
        return super().signed(data[:, np.arange(32).reshape(2, 4, 4).swapaxes(0, 1).ravel()])

    def signed_codes(self, x: Array, amax: Array) -> Array:
        order = np.arange(32).reshape(2, 4, 4).swapaxes(0, 1).ravel()
        return super().signed_codes(x, amax)[:, order]


class BlockTailIsZero(CleanBackend):
    def block_dequantize(self, data: Array, format: str) -> Array:
        values, unit = super().block_dequantize(data, format), 4 * SIZES[format][0]
        values[..., values.shape[-1] // unit * unit :] = 0
        return values


class Mxfp4HasNegativeZero(CleanBackend):
    def small_terms(self, b: Array, format: str) -> Terms:
        terms = super().small_terms(b, format)
        return terms._replace(codes=np.where(self.nibbles(b[:, 1:], 16) == 8, -0.0, terms.codes))


class Mxfp4ScaleWraps(CleanBackend):
    def power_byte(self, amax: Array) -> Array:
        return np.where(amax > 0, exponent(amax) + 125, 0).astype(U8)


class BlockCodesTieToEven(CleanBackend):
    def unsigned_codes(self, x: Array, scale: Array, offset: int) -> Array:
        return np.rint(x * self.inverse(scale)) + offset

    def signed_codes(self, x: Array, amax: Array) -> Array:
        return np.floor((x * self.inverse(amax / 127)).astype(F64) + 0.5)


class BlockEncoderDivides(CleanBackend):
    def unsigned_codes(self, x: Array, scale: Array, offset: int) -> Array:
        return np.trunc(np.where(scale == 0, 0, x / scale) + (offset + 0.5))


class BlockCodesTruncated(CleanBackend):
    def unsigned_codes(self, x: Array, scale: Array, offset: int) -> Array:
        return np.trunc(x * self.inverse(scale) + offset)

    def signed_codes(self, x: Array, amax: Array) -> Array:
        return np.trunc(x * self.inverse(amax / 127))


class BlockCodesUnclamped(CleanBackend):
    def clamped_codes(self, codes: Array, top: int) -> Array:
        return codes.astype(U8)


class BlockInvertsRoundedScale(CleanBackend):
    def inverse(self, scale: Array) -> Array:
        return super().inverse(scale.astype(F16).astype(F32))


class BlockExtremeUnsigned(CleanBackend):
    def extreme(self, x: Array) -> Array:
        return np.abs(super().extreme(x))


class BlockExtremeIsGreatest(CleanBackend):
    def extreme(self, x: Array) -> Array:
        return np.maximum(x.max(1, keepdims=True), 0)


class BlockExtremeIsLast(CleanBackend):
    def extreme(self, x: Array) -> Array:
        return super().extreme(x[:, ::-1])


class BlockScaleTruncated(CleanBackend):
    def stored_half(self, scale: Array) -> Array:
        nearest = scale.astype(F16)
        return as_bytes(nearest.view(np.uint16) - (np.abs(nearest) > np.abs(scale)))


class BlockZerosGetScaleOne(CleanBackend):
    def encode_q8_0(self, x: Array) -> list[Array]:
        scale, codes = super().encode_q8_0(x)
        return [np.where(x.any(1, keepdims=True), scale, self.stored_half(np.ones((1, 1)))), codes]


class BlockScaleSymmetric(CleanBackend):
    def extreme(self, x: Array) -> Array:
        return super().extreme(x) * F32.type(8 / 7)


class BlockDecoderRegroups(CleanBackend):
    def from_terms(self, terms: Terms) -> Array:
        addend = -terms.scale * terms.offset if terms.addend is None else terms.addend
        return (terms.scale.astype(F64) * terms.codes + addend).astype(F32)


class BlockEncoderFuses(CleanBackend):
    def unsigned_codes(self, x: Array, scale: Array, offset: int) -> Array:
        return np.trunc((x.astype(F64) * self.inverse(scale) + (offset + 0.5)).astype(F32))


class BlockEncoderOfX86(CleanBackend):
    def signed_codes(self, x: Array, amax: Array) -> Array:
        return np.rint(x * np.where(amax == 0, 0, 127 / amax))


class BlockEncoderOfNeon(CleanBackend):
    def signed_codes(self, x: Array, amax: Array) -> Array:
        return np.rint(x * self.inverse(amax / 127))


class Mxfp4ScaleByLog2f(CleanBackend):
    def power_byte(self, amax: Array) -> Array:
        return np.clip(np.floor(np.log2(amax)) + 125, 0, 254).astype(U8)


class Mxfp4TiesToEven(CleanBackend):
    def f4_codes(self, ratio: Array) -> Array:
        return np.clip(ratio / 2, -6, 6).astype(ml_dtypes.float4_e2m1fn).view(U8)


class Nf4LevelsRounded(CleanBackend):
    def nf4_levels(self) -> Array:
        return super().nf4_levels().round(4)


class Nf4LevelMistyped(CleanBackend):
    def nf4_levels(self) -> Array:
        return super().nf4_levels() + np.float32(1e-5) * (np.arange(16) == 9)


class Nf4TiesUp(CleanBackend):
    def normalized(self, x: Array, amax: Array) -> Array:
        return np.nextafter(super().normalized(x, amax), np.float32(2))


class Nf4Divides(CleanBackend):
    def normalized(self, x: Array, amax: Array) -> Array:
        return x / amax


class BlockZerosDiffer(CleanBackend):
    def stored_half(self, scale: Array) -> Array:
        return super().stored_half(scale.astype(F16) + F16.type(0))

    def inverse(self, scale: Array) -> Array:
        return np.where(scale.astype(F16) == 0, 0, super().inverse(scale))

    def power_byte(self, amax: Array) -> Array:
        return np.where(amax == 0, U8.type(127), super().power_byte(amax))
