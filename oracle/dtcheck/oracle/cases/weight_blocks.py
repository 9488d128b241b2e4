"""Blocked calls as kernels for weights take them: rows of whole blocks of 32 or 128 along the
last axis, scales that f16 holds, and one zero point throughout."""

from collections.abc import Iterator

import numpy as np

from ..dtypes import BF16, F16, I32, Dtype, Kind
from ..random_bits import Random
from ..rounding import nearest, rounded_to
from ..tensor import Array, Tensor, wrapped
from . import shapes
from .affine_codes import hard_codes, middle_code, ties
from .affine_stems import Stem
from .case import Check, answered
from .samples import finite

BLOCK_SIZES = (32, 128)
ROW = 256
LAYOUTS = (((3, 96), 32), ((3, 2, 128), 128))
# Past 2^15 elements, where libraries start to share work among threads.
THREADED, THREADED_CODES = (129, ROW), ("u4", "qint8")


def _zero_points(codes: Dtype) -> list[int]:
    return sorted({0, middle_code(codes)})


def _scales(stem: Stem, random: Random, shape: shapes.Shape) -> Array:
    """The first rows have powers of two, which keep a tie exact. The rest use every bit."""
    powers = np.ldexp(1.0, random.integers(-8, 0, shape))
    full = rounded_to(powers * random.uniform(1, 2, shape), BF16 if stem.scale is BF16 else F16)
    full[: shape[0] // 2] = powers[: shape[0] // 2]
    return full


def _quotients(codes: Dtype, zero_point: int) -> Array:
    """Those that give each code, each tie, and some past both ends of the range."""
    every, midpoints = hard_codes(codes), ties(codes)
    if codes.is_a(Kind.FLOATS):
        exact = every.floats()[np.isfinite(every.floats())]
    else:
        exact = every.integers() - float(zero_point)
    low, high = exact.min(), exact.max()
    near = midpoints[(midpoints > low - 2) & (midpoints < 1.25 * high + 2)]
    return np.concatenate([exact, near, [2 * low - 3, 2 * high + 3]])


def _check(stem: Stem, elements: Array, scales: Array, zero_point: int, block: int) -> Check:
    """The elements are quotients, or the bits of codes."""
    if stem.quantizes:
        x = finite(elements * np.repeat(scales, block, -1), stem.floats)
    else:
        x = Tensor(stem.codes, elements)
    inputs = (x, nearest(scales, stem.scale), wrapped(I32, np.full(scales.shape, zero_point)))
    return answered(stem.call(inputs, elements.ndim - 1, block))


def _elements(stem: Stem, zero_point: int) -> Array:
    return _quotients(stem.codes, zero_point) if stem.quantizes else hard_codes(stem.codes).data


def values(stem: Stem) -> Iterator[Check]:
    for zero_point in _zero_points(stem.codes):
        random, elements = Random("weight blocks", stem.codes), _elements(stem, zero_point)
        half = np.resize(elements, -(-elements.size // ROW) * ROW)
        both = np.append(half[random.order(half.size)], half[random.order(half.size)])
        rows = both.reshape(-1, ROW)
        if stem.quantizes:  # the last row is not only codes and ties
            rows[-1, ::2] *= random.uniform(0.5, 1, ROW // 2)
        for block in BLOCK_SIZES:
            scales = _scales(stem, random, shapes.cut(rows.shape, 1, block))
            yield _check(stem, rows, scales, zero_point, block)


def layout(stem: Stem) -> Iterator[Check]:
    forms = [
        (shape, block, point) for point in _zero_points(stem.codes) for shape, block in LAYOUTS
    ]
    if stem.codes.name in THREADED_CODES and stem.floats is stem.scale:
        forms.append((THREADED, 32, middle_code(stem.codes)))
    for shape, block, zero_point in forms:
        random = Random("weight layout", shape)
        scales = _scales(stem, random, shapes.cut(shape, len(shape) - 1, block))
        yield _check(
            stem, random.choice(_elements(stem, zero_point), shape), scales, zero_point, block
        )
