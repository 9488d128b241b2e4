"""The fields of each block format: where their bits lie, and what they stand for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .block_formats import BLOCK_FORMATS, BlockFormat
from .dtypes import E8M0, F16, F32, Dtype
from .tensor import Array

# By name: "scale", "minimum", "sub_scales", "sub_minimums" and "codes". Each is [blocks, count],
# and holds the stored bits, with no offset taken away.
Fields = dict[str, Array]

# The places in the block of the bits of field i, lowest first. Bit b of byte k is place 8 k + b.
Places = Callable[[int], list[int]]


def _bits(byte: int, shift: int, width: int) -> list[int]:
    return list(range(8 * byte + shift, 8 * byte + shift + width))


def _word(byte: int, width: int = 16) -> Places:
    return lambda i: _bits(byte + i, 0, width)


def _nibbles(byte: int, run: int) -> Places:
    return lambda i: _bits(byte + run * (i // (2 * run)) + i % run, 4 * (i // run % 2), 4)


def _pairs(byte: int) -> Places:
    return lambda i: _bits(byte + 32 * (i // 128) + i % 32, 2 * (i // 32 % 4), 2)


def _planes(byte: int) -> Places:
    return lambda i: _bits(byte + i % 32, i // 32, 1)


def _in_order(byte: int) -> Places:
    return lambda i: _bits(byte, i, 1)


def _both(low: Places, high: Places) -> Places:
    return lambda i: low(i) + high(i)


def _six_bits(byte: int, shift: int) -> Places:
    def places(i: int) -> list[int]:
        if i < 4:
            return _bits(byte + i, 0, 6)
        return _bits(8 + i, shift, 4) + _bits(byte + i - 4, 6, 2)

    return places


def _q3_k_scales(i: int) -> list[int]:
    return _bits(96 + i % 8, 4 * (i // 8), 4) + _bits(104 + i % 4, 2 * (i // 4), 2)


def _less(offset: int, count: int) -> Array:
    return np.arange(count, dtype=np.float64) - offset


_SIGNED_BYTES = np.arange(256).astype(np.int8).astype(np.float64)
_IQ4_NL = np.array([-127.0, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113])
_MXFP4 = np.array([0.0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12])
_NF4 = np.array([
    -1.0, -0.6961928009986877, -0.5250730514526367, -0.39491748809814453,
    -0.28444138169288635, -0.18477343022823334, -0.09105003625154495, 0.0,
    0.07958029955625534, 0.16093020141124725, 0.24611230194568634, 0.33791524171829224,
    0.44070982933044434, 0.5626170039176941, 0.7229568362236023, 1.0,
])  # fmt: skip


@dataclass(frozen=True, eq=False)
class Layout:
    """An element is scale * sub-scale * level + minimum_sign * minimum * sub-minimum."""

    format: BlockFormat
    levels: Array  # by code
    fields: Mapping[str, Places]
    scale_dtype: Dtype = F16  # in E8M0, a byte e stands for 2^(e - 128)
    minimum_sign: int = 0
    sub_block: int = 0  # its elements
    sub_levels: Array | None = None  # the sub-scales by their bits, if those are not plain numbers

    @cached_property
    def places(self) -> dict[str, Array]:
        """For each name, [count, width]."""
        elements = self.format.elements
        subs = elements // (self.sub_block or elements)
        counts = {"codes": elements, "sub_scales": subs, "sub_minimums": subs}
        return {
            name: np.array([places(i) for i in range(counts.get(name, 1))])
            for name, places in self.fields.items()
        }

    def unpack(self, data: Array) -> Fields:
        """The fields of any array of whole blocks."""
        bits = np.unpackbits(data.reshape(-1, self.format.bytes), axis=1, bitorder="little")
        fields = {}
        for name, places in self.places.items():
            word: type = np.uint8 if places.shape[1] <= 8 else np.uint32
            value = sum(bits[:, at].astype(word) << n for n, at in enumerate(places.T))
            fields[name] = np.asarray(value, np.int64)
        return fields

    def pack(self, fields: Fields) -> Array:
        """Gives [blocks, bytes]. It drops the bits that a field has no room for."""
        bits = np.zeros((len(fields["codes"]), 8 * self.format.bytes), np.uint8)
        for name, places in self.places.items():
            values = np.asarray(fields[name], np.int64)
            values = values.astype(np.uint8) if places.shape[1] <= 8 else values
            for n, at in enumerate(places.T):
                bits[:, at] = values >> n & 1
        return np.packbits(bits, axis=1, bitorder="little")


_Q4_0 = {"scale": _word(0), "codes": _nibbles(2, 16)}
_WITH_MINIMUM = {"scale": _word(0), "minimum": _word(2)}
_SIX_BIT_PAIRS = {**_WITH_MINIMUM, "sub_scales": _six_bits(4, 0), "sub_minimums": _six_bits(8, 4)}
_Q2_K = {
    "sub_scales": lambda i: _bits(i, 0, 4),
    "sub_minimums": lambda i: _bits(i, 4, 4),
    "codes": _pairs(16),
    "scale": _word(80),
    "minimum": _word(82),
}
_Q3_K = {"codes": _both(_pairs(32), _planes(0)), "sub_scales": _q3_k_scales, "scale": _word(108)}
_Q4_K = {**_SIX_BIT_PAIRS, "codes": _nibbles(16, 32)}
_Q5_K = {**_SIX_BIT_PAIRS, "codes": _both(_nibbles(48, 32), _planes(16))}
_Q6_K = {
    "codes": _both(_nibbles(0, 64), _pairs(128)),
    "sub_scales": _word(192, 8),
    "scale": _word(208),
}
_Q4_1 = {**_WITH_MINIMUM, "codes": _nibbles(4, 16)}
_Q5_0 = {"scale": _word(0), "codes": _both(_nibbles(6, 16), _in_order(2))}
_Q5_1 = {**_WITH_MINIMUM, "codes": _both(_nibbles(8, 16), _in_order(4))}
_HIGH_FIRST = {"scale": _word(0, 32), "codes": lambda i: _bits(4 + i // 2, 4 - 4 * (i % 2), 4)}

_F = BLOCK_FORMATS
_ROWS = (
    Layout(_F["q4_0"], _less(8, 16), _Q4_0),
    Layout(_F["q4_1"], _less(0, 16), _Q4_1, minimum_sign=1),
    Layout(_F["q5_0"], _less(16, 32), _Q5_0),
    Layout(_F["q5_1"], _less(0, 32), _Q5_1, minimum_sign=1),
    Layout(_F["q8_0"], _SIGNED_BYTES, {"scale": _word(0), "codes": _word(2, 8)}),
    Layout(_F["q2_k"], _less(0, 4), _Q2_K, minimum_sign=-1, sub_block=16),
    Layout(_F["q3_k"], _less(4, 8), _Q3_K, sub_block=16, sub_levels=_less(32, 64)),
    Layout(_F["q4_k"], _less(0, 16), _Q4_K, minimum_sign=-1, sub_block=32),
    Layout(_F["q5_k"], _less(0, 32), _Q5_K, minimum_sign=-1, sub_block=32),
    Layout(_F["q6_k"], _less(32, 64), _Q6_K, sub_block=16, sub_levels=_SIGNED_BYTES),
    Layout(_F["iq4_nl"], _IQ4_NL, _Q4_0),
    Layout(_F["mxfp4"], _MXFP4, {"scale": _word(0, 8), "codes": _nibbles(1, 16)}, E8M0),
    Layout(_F["nf4"], _NF4, _HIGH_FIRST, F32),
)
LAYOUTS = {row.format: row for row in _ROWS}
