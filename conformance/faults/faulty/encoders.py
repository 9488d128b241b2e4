"""Faults in the bounded encoders, and correct encoders that differ from the clean ones."""

import numpy as np
from clean import CleanBackend
from clean.dtypes import F32, U8, Array
from clean.encoders import E2M1, E4M3


class EncoderGivesZeros(CleanBackend):
    def half_scale(self, scale: Array) -> Array:
        return np.zeros_like(scale)

    def e4m3_scale(self, ratio: Array) -> Array:
        return np.zeros(ratio.shape, E4M3)


class EncoderGivesOneCode(CleanBackend):
    def pick_codes(self, ratio: Array, levels: Array) -> Array:
        return np.full(ratio.shape, len(levels) - 2)


class EncoderLosesABit(CleanBackend):
    def pick_codes(self, ratio: Array, levels: Array) -> Array:
        first = len(levels) % 2  # so that a level of zero stays
        return first + 2 * super().pick_codes(ratio, levels[first::2])


class EncoderTruncates(CleanBackend):
    def pick_codes(self, ratio: Array, levels: Array) -> Array:
        above = np.searchsorted(levels, ratio)
        below = np.searchsorted(levels, ratio, "right") - 1
        return np.clip(np.where(ratio < 0, above, below), 0, len(levels) - 1)


class EncoderHalvesScale(CleanBackend):
    factor = 0.5

    def stored_scale(self, scale: Array) -> Array:
        return super().stored_scale(scale * self.factor)

    def nvfp4_blocks(self, x: Array, tensor_scale: Array) -> tuple[Array, Array]:
        values, scales = super().nvfp4_blocks(x, tensor_scale)
        return values, self.e4m3_scale(scales.astype(F32) * self.factor)


class EncoderDoublesScale(EncoderHalvesScale):
    factor = 2.0


class EncoderNegatesScale(EncoderHalvesScale):
    factor = -1.0


class EncoderShrinksScale(EncoderHalvesScale):
    factor = 0.75


class EncoderSwapsNibbles(CleanBackend):
    def code_nibbles(self, codes: Array, run: int) -> Array:
        packed = super().code_nibbles(codes, run)
        return packed << 4 | packed >> 4

    def nvfp4_blocks(self, x: Array, tensor_scale: Array) -> tuple[Array, Array]:
        return super().nvfp4_blocks(x[..., np.arange(16) ^ 1], tensor_scale)


class EncoderDropsMinimum(CleanBackend):
    def depths(self, subs: Array) -> Array:
        return np.zeros(subs.shape[:2], F32)


class EncoderMissesOneCode(CleanBackend):
    """The last code of each block is one too low."""

    def coded_ratio(self, x: Array, step: Array, levels: Array) -> Array:
        codes = super().coded_ratio(x, step, levels)
        codes[:, -1] -= codes[:, -1] > 0
        return codes

    def nvfp4_blocks(self, x: Array, tensor_scale: Array) -> tuple[Array, Array]:
        values, scales = super().nvfp4_blocks(x, tensor_scale)
        values[..., -1] = E2M1[np.maximum(np.searchsorted(E2M1, values[..., -1]) - 1, 0)]
        return values, scales


class EncoderHalvesOneSubScale(CleanBackend):
    def stored_factors(self, factors: Array) -> Array:
        return factors >> (np.arange(factors.shape[1]) == 5).astype(U8)


class EncoderFlushesScales(CleanBackend):
    def half_scale(self, scale: Array) -> Array:
        return super().half_scale(scale * (scale >= 2.0**-14))

    def e4m3_scale(self, ratio: Array) -> Array:
        return super().e4m3_scale(ratio * (ratio >= 2.0**-6))


class EncoderCapsScale(CleanBackend):
    def half_scale(self, scale: Array) -> Array:
        return super().half_scale(np.minimum(scale, 20000))


class EncoderFlushesInputs(CleanBackend):
    def block_quantize(self, x: Array, format: str) -> Array:
        return super().block_quantize(x * (np.abs(x) >= np.finfo(x.dtype).tiny), format)


class EncoderDividesByZero(CleanBackend):
    def half_scale(self, scale: Array) -> Array:
        return super().half_scale(scale * (scale / scale))


class EncoderSkipsTail(CleanBackend):
    def block_quantize(self, x: Array, format: str) -> Array:
        data = super().block_quantize(x, format)
        data[..., -16:] = 0xA5  # what the suite fills an output with
        return data


class EncoderIgnoresReversal(CleanBackend):
    def block_quantize(self, x: Array, format: str) -> Array:
        return super().block_quantize(x[..., ::-1] if x.strides[-1] < 0 else x, format)


class Nvfp4IgnoresTensorScale(CleanBackend):
    def nvfp4_blocks(self, x: Array, tensor_scale: Array) -> tuple[Array, Array]:
        return super().nvfp4_blocks(x, np.float32(1))


class Nvfp4InvertsTensorScale(CleanBackend):
    def nvfp4_blocks(self, x: Array, tensor_scale: Array) -> tuple[Array, Array]:
        return super().nvfp4_blocks(x, 1 / tensor_scale)


class Nvfp4ScaleOverflows(CleanBackend):
    def e4m3_scale(self, ratio: Array) -> Array:
        return ratio.astype(E4M3)


class Nvfp4ScaleWraps(CleanBackend):
    def e4m3_scale(self, ratio: Array) -> Array:
        wrapped = ((ratio.astype(F32).view(np.int32) >> 20) - (120 << 3) & 0x7F).astype(U8)
        return np.where(ratio < 512, super().e4m3_scale(ratio), wrapped.clip(0, 0x7E).view(E4M3))


class Nvfp4PaddingSetsScale(CleanBackend):
    def nvfp4_padding(self) -> float:
        return 100


class EncoderRoundsScalesUp(CleanBackend):
    def factors(self, sizes: Array, top: int) -> tuple[Array, Array]:
        scale, _ = super().factors(sizes, top)
        return scale, np.clip(np.ceil(sizes * self.inverse(scale)), 0, top).astype(U8)

    def e4m3_scale(self, ratio: Array) -> Array:
        nearest = super().e4m3_scale(ratio)
        is_below = nearest.astype(F32) < np.minimum(ratio, 448)
        return (nearest.view(U8) + is_below.astype(U8)).view(E4M3)


class Nvfp4KeepsScalesNormal(CleanBackend):
    def e4m3_scale(self, ratio: Array) -> Array:
        return super().e4m3_scale(np.maximum(ratio, 2.0**-6))


class Nvfp4TriesFourAndSix(CleanBackend):
    def nvfp4_blocks(self, x: Array, tensor_scale: Array) -> tuple[Array, Array]:
        tried, errors = [], []
        for top in (4, 6):
            values, scales = self.nvfp4_up_to(top, x, tensor_scale)
            decoded = values.astype(float) * scales.astype(float) * tensor_scale
            tried.append((values, scales))
            errors.append(np.square(decoded - x).sum(-1, keepdims=True))
        values, scales = (
            np.where(errors[0] < errors[1], *each) for each in zip(*tried, strict=True)
        )
        return values, scales
