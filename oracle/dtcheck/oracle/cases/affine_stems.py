"""The dtypes that `quantize`, `dequantize` and their blocked forms have cases for."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..dtypes import BF16, DTYPES, F16, F32, Dtype
from ..ops import CODES, OPS
from ..tensor import Call, Tensor

# Release 0.1.0 had these, with f32 scales. Their cases are the largest.
FIRST_CODES = ["i4", "u4", "qint8", "quint8", "f8e4m3fn", "f8e5m2", "f8e4m3fnuz", "f8e5m2fnuz"]
# Few libraries have these, so f32 is their only source.
RARE_CODES = ["f8e3m4", "f8e4m3", "f8e4m3b11fnuz"]
# By the dtypes of the floats and of the scale: the codes, where they are not both f32.
_WITH_16_BITS = {
    (F16, F16): "i4 u4 qint8 quint8 i16 u16 i2 u2 f8e4m3fn f8e5m2 f4e2m1",
    (BF16, BF16): "i4 u4 qint8 quint8 u2 f8e4m3fn f4e2m1",
    (F32, F16): "i4 u4 qint8",
    (F32, BF16): "u4",
}
_FROM_F32_SCALES = "u4 qint8 u16 f8e4m3fn"


@dataclass(frozen=True)
class Stem:
    op: str
    codes: Dtype
    floats: Dtype  # what is quantized, or what dequantization gives
    scale: Dtype = F32

    @property
    def quantizes(self) -> bool:
        return self.op.startswith("quantize")

    @property
    def is_blocked(self) -> bool:
        return self.op.endswith("_blocked")

    @property
    def is_in_f32(self) -> bool:
        """Whether no rule of precision touches it."""
        return self.scale is F32 and (self.quantizes or self.floats is F32)

    @property
    def was_in_first_release(self) -> bool:
        return self.is_in_f32 and self.codes.name in FIRST_CODES

    @property
    def name(self) -> tuple[object, ...]:
        if self.quantizes:
            return (self.op, self.floats, self.codes, *(() if self.is_in_f32 else (self.scale,)))
        return (self.op, self.codes, *(() if self.is_in_f32 else (self.scale, self.floats)))

    def call(self, inputs: tuple[Tensor, ...], axis: int | None, block: int | None = None) -> Call:
        result = None if self.floats is self.scale else self.floats
        return Call(self.op, inputs, self.codes if self.quantizes else result, axis, block)


def stems() -> Iterator[Stem]:
    for suffix in ("", "_blocked"):
        quantize, dequantize = "quantize" + suffix, "dequantize" + suffix
        for source in OPS[quantize].takes:
            for codes in CODES:
                if source is F32 or codes.name not in RARE_CODES:
                    yield Stem(quantize, codes, source)
        yield from _with_16_bit_scales(quantize)
        yield from (Stem(dequantize, codes, F32) for codes in CODES)
        yield from _with_16_bit_scales(dequantize)
        for result in (F16, BF16):
            yield from (Stem(dequantize, DTYPES[name], result) for name in _FROM_F32_SCALES.split())


def _with_16_bit_scales(op: str) -> Iterator[Stem]:
    for (floats, scale), names in _WITH_16_BITS.items():
        yield from (Stem(op, DTYPES[name], floats, scale) for name in names.split())
