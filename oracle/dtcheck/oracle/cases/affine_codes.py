"""The codes and the ties of a dtype of codes: all of them, or of 16 bits the hard ones."""

import numpy as np

from ..dtypes import Dtype, Kind
from ..random_bits import Random
from ..rounding import ulp
from ..tensor import Array, Tensor, all_codes, wrapped
from .samples import both_signs


def _hard_magnitudes() -> Array:
    """Around each power of two, where a narrower integer or float gives out, and a few others."""
    around = (1 << np.arange(1, 17))[:, None] + np.arange(-2, 2)
    return np.unique(np.append(around, Random("16-bit codes").integers(0, 65535, 32)))


def hard_codes(codes: Dtype) -> Tensor:
    if codes.bits <= 8:
        return all_codes(codes)
    return wrapped(codes, np.unique(both_signs(_hard_magnitudes()) & 0xFFFF))


def ties(codes: Dtype) -> Array:
    """The quotients that lie midway between two codes, out to past both ends of their range."""
    if codes.is_a(Kind.FLOATS):
        numbers = wrapped(codes, np.arange(codes.largest_code + 1)).floats()
        return both_signs(numbers + ulp(numbers, codes) / 2)
    if codes.bits > 8:
        return both_signs(_hard_magnitudes() + 0.5)
    return both_signs(np.arange(codes.highest - codes.lowest + 2) + 0.5)


def middle_code(codes: Dtype) -> int:
    return 0 if codes.is_a(Kind.FLOATS) else (codes.lowest + codes.highest + 1) // 2
