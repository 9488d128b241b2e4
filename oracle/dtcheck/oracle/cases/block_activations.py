"""Activations for `block_matmul`, as [inner length, columns].

Those that are *held* have 127 times a power of two as the greatest of each 32, and that power is
the same in each 256. So every 8-bit scheme keeps them exactly, as f16 and bf16 do.
"""

import numpy as np

from ..block_products import K_SPAN, SPAN, TOP_CODE
from ..dtypes import F16, F32, Dtype
from ..random_bits import Random
from ..rounding import rounded_to
from ..tensor import Array


def _with_peaks(codes: Array, random: Random) -> Array:
    length, width = codes.shape
    blocks = np.arange(0, length, SPAN)[:, None]
    places = blocks + random.integers(0, SPAN - 1, (len(blocks), width))
    np.put_along_axis(codes, places, TOP_CODE * random.signs(places.shape), axis=0)
    exponents = (np.arange(length)[:, None] // K_SPAN + np.arange(width)) % 2 - np.arange(width) % 3
    return np.asarray(np.ldexp(codes.astype(np.float64), exponents - 4))


def held(length: int, width: int) -> Array:
    """None is zero, and most are small, so that sums are exact."""
    random, shape = Random("block_matmul", "held", length, width), (length, width)
    greatest = 7 if length < 4096 else 2
    return _with_peaks(random.integers(1, greatest, shape) * random.signs(shape), random)


def sparse(length: int, width: int) -> Array:
    """Held, with one of each 32. Few terms keep the bound of a long sum tight."""
    random = Random("block_matmul", "sparse", length, width)
    return _with_peaks(np.zeros((length, width), np.int64), random)


def one_hot(length: int, width: int) -> Array:
    """Held, and large enough that the least weight gives a normal product."""
    x, columns = np.zeros((length, width)), np.arange(width)
    powers = np.where(columns % 4 == 3, -(2.0**-12), 2.0**8)
    x[(length - 1 - columns * (length // width + 1)) % length, columns] = TOP_CODE * powers
    return x


def extreme(length: int, width: int) -> Array:
    """Held, with the greatest code throughout: sums of their products pass 16 bits."""
    k, column = np.indices((length, width))
    is_negative = (column == 1) | ((column == 2) & (k % 2 == 1)) | ((column == 3) & (k % 32 >= 16))
    return np.where(is_negative, -TOP_CODE / 64, TOP_CODE / 64)


def _is_near_tie(x: Array, span: int) -> Array:
    amax = np.stack([np.abs(x[k : k + span]).max(axis=0) for k in range(0, len(x), span)])
    codes = np.abs(x) * TOP_CODE / np.repeat(amax, span, axis=0)[: len(x)]
    return np.asarray(np.abs(codes % 1 - 0.5) < 2.0**-10)


def usual(length: int, width: int, dtype: Dtype) -> Array:
    """Of full precision, with a size and a mean for each 32, and none beside a tie of two codes."""
    random = Random("block_matmul", "usual", length, width)
    blocks = length // SPAN, width
    means, sizes = random.uniform(-0.5, 0.5, blocks), np.abs(random.scattered(-2, 1, blocks))
    spread = random.uniform(-1, 1, (length, width)) * random.uniform(0.2, 1, (length, width))
    x = rounded_to((spread + means.repeat(SPAN, axis=0)) * sizes.repeat(SPAN, axis=0), dtype)
    return np.where(_is_near_tie(x, SPAN) | _is_near_tie(x, K_SPAN), 0, x)


def zero_blocks(length: int) -> Array:
    """A scale of zero has no reciprocal."""
    x = usual(length, 4, F32)
    x[:, 0] = x[:SPAN, 1] = x[SPAN:, 2] = 0
    return x


def not_finite(length: int, dtype: Dtype) -> Array:
    """The other columns must not suffer."""
    x = usual(length, 5, dtype)
    x[3, 1], x[-1, 2], x[17, 3] = np.nan, np.inf, -np.inf
    return x


def ends_of_range(length: int, dtype: Dtype) -> Array:
    """Past the range of f16 on both sides, where the dtype has such numbers."""
    exponents = (0, -9, -16, 6) if dtype is F16 else (0, -9, -16, 6, 15, 40, -40, -80)
    return np.asarray(np.ldexp(usual(length, len(exponents), dtype), exponents))
