"""Inputs for the bounded encoders: `nvfp4_quantize`, and `block_quantize` where it is a search.

The limit on a whole call's error is tighter than that on a block's. So each kind of ordinary data
has a call of its own, where blocks with hardly any error cannot make up for the others.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..block_formats import BLOCK_FORMATS, BlockFormat
from ..block_layouts import LAYOUTS
from ..dtypes import E2M1, E4M3, F16, F32, Dtype
from ..ops import OPS
from ..plain_encoders import greatest_element
from ..quantization import NVFP4_BLOCK
from ..random_bits import Random
from ..rounding import nearest
from ..tensor import Array, Call, Tensor, all_codes
from . import shapes
from .block_bytes import layout_shapes
from .case import Case, Check, answered, case
from .samples import finite

WHOLE_CALL = 2048  # the elements from which the limit on a call applies
ROW = 512
NVFP4_TOP = E2M1.largest * E4M3.largest


def cases() -> Iterator[Case]:
    for source in OPS["nvfp4_quantize"].takes:
        yield case(("nvfp4_quantize", source, E2M1, "values"), _nvfp4_values, source)
        yield case(("nvfp4_quantize", source, E2M1, "layout"), _nvfp4_layout, source)
    for source in OPS["block_quantize"].takes:
        for format in (each for each in BLOCK_FORMATS.values() if each.searches):
            yield case(("block_quantize", source, format, "values"), _values, source, format)
            yield case(("block_quantize", source, format, "layout"), _layout, source, format)


@dataclass(frozen=True)
class Blocks:
    """Makes arrays of [blocks, elements], whose largest magnitudes are near 1."""

    random: Random
    elements: int
    sub_block: int  # the elements that share a step
    levels: Array  # rising, with a largest magnitude of 1

    @property
    def count(self) -> int:
        """Of one kind: few where blocks are long, since each then has many sub-blocks."""
        return max(ROW // self.elements, 2) if self.elements > NVFP4_BLOCK else 16

    def normal(self, count: int) -> Array:
        return np.asarray(self.random.uniform(-0.25, 0.25, (6, count, self.elements)).sum(axis=0))

    def heavy_tailed(self, count: int) -> Array:
        return self.normal(count) / self.random.uniform(0.1, 1, (count, self.elements)) / 4

    def per_sub_block(self, values: Array) -> Array:
        return np.repeat(values.reshape(-1, self.elements // self.sub_block), self.sub_block, 1)

    def led(self, others: Array, leader: Array | float, size: int) -> Array:
        """Each `size` elements get the leader, in a place that moves on from one to the next."""
        rows = others.reshape(-1, size).copy()
        rows[np.arange(len(rows)), (np.arange(len(rows)) * 7 - 1) % size] = leader
        return rows.reshape(others.shape)

    def hard(self) -> Array:
        count, size, random = self.count, self.sub_block, self.random
        shape, subs = (count, self.elements), count * self.elements // size
        signs = np.resize([1.0, -1.0], (count, 1))
        extreme = self.levels[0] or self.levels[-1]
        midpoints = (self.levels[:-1] + self.levels[1:]) / 2
        near_powers = np.resize([1, 1 - 2.0**-24, 1 + 2.0**-23, 1 - 2.0**-8, 1 + 2.0**-7], subs)
        inside = random.uniform(-0.9, 0.9, shape)
        sizes = np.ldexp(random.uniform(0.5, 1, subs), random.integers(-8, 0, subs))
        return np.concatenate(
            [
                self.led(random.choice(midpoints, shape), extreme, size) * signs,
                self.led(random.choice(self.levels, shape), extreme, size) * signs,
                self.led(self.normal(count) / 16, 1.0, self.elements) * signs,
                self.led(np.zeros(shape), 1.0, self.elements) * signs,
                self.led(inside, near_powers * random.signs(subs), size),
                self.led(self.led(inside, 1.0, size)[:, ::-1], -1.0, size) * signs,
                random.uniform(0, 1, shape) * signs,
                random.uniform(0.9, 1, shape) * signs,
                random.uniform(0.5, 1, (count, 1)) * np.ones(shape) * signs,
                random.signs(shape) * 0.7,
                self.normal(count) * self.per_sub_block(sizes),
                self.normal(count) * self.per_sub_block(random.integers(0, 1, subs)),
                self.normal(count) / 4 + self.per_sub_block(random.uniform(-0.75, 0.75, subs)),
                np.zeros((2, self.elements)) * signs[:2],
            ]
        )

    def with_maxima(self, maxima: Array) -> Array:
        """A block for each, in turn of normal values and of values of one sign."""
        blocks = self.normal(len(maxima))
        blocks[1::2] = np.abs(blocks[1::2]) + 0.5
        blocks[3::4] *= -1
        return np.asarray(blocks / np.abs(blocks).max(axis=1, keepdims=True) * maxima[:, None])

    def not_finite(self) -> Array:
        return self.led(self.normal(4), np.array([np.nan, np.inf, -np.inf, 1]), self.elements)


def _spread(low: float, high: float, count: int, random: Random) -> Array:
    """From near `low` to near `high`, evenly by their exponents, and not round."""
    first, last = math.frexp(low)[1], math.frexp(high)[1] - 1
    exponents = first + np.arange(count) * (last - first) // (count - 1)
    return np.asarray(np.ldexp(random.uniform(0.5, 1, count), exponents))


def _in_rows(blocks: Array, source: Dtype) -> Tensor:
    """With several blocks in a row, so that a kernel's wide loop runs."""
    row = max(ROW, 2 * blocks.shape[1])
    values = np.resize(blocks, -(-blocks.size // row) * row).reshape(-1, row)
    return nearest(np.where(np.isfinite(values), finite(values, source).floats(), values), source)


def _values(source: Dtype, format: BlockFormat) -> Iterator[Check]:
    layout, random = LAYOUTS[format], Random("encoder", source, format)
    levels = layout.levels / np.abs(layout.levels).max()
    make = Blocks(random, format.elements, layout.sub_block or format.elements, levels)
    count, top = WHOLE_CALL // format.elements, min(greatest_element(layout), source.largest)
    # Under this magnitude the f16 scale of a block is subnormal.
    small = F16.least_normal * layout.levels.size * greatest_element(layout) / 2**15
    small /= 2 if layout.minimum_sign else layout.levels.size
    calls = [
        make.normal(count),
        make.heavy_tailed(count) / 8,
        make.hard() * 4,
        make.with_maxima(_spread(small, top, count, random)),
        make.with_maxima(_spread(small / 64, small, count, random)),
        make.with_maxima(_spread(small * 2.0**-12, small / 64, count // 2, random)),
        make.with_maxima(_spread(source.least * 4, F16.least * 64, count // 2, random)),
        make.not_finite(),
    ]
    if source.largest > top:
        calls.append(make.with_maxima(_spread(top * 4, source.largest, 4, random)))
    calls.append(make.with_maxima(np.full(4, top * 0.99)))
    for blocks in calls:
        yield answered(Call("block_quantize", (_in_rows(blocks, source),), format=format))


def _weights(random: Random, shape: shapes.Shape, source: Dtype) -> Tensor:
    """Each element differs so much from its neighbours that one in the wrong place shows."""
    return finite(random.uniform(-1, 1, shape) * random.uniform(0.5, 2, shape), source)


def _layout(source: Dtype, format: BlockFormat) -> Iterator[Check]:
    for blocks in layout_shapes(format):
        shape = (*blocks[:-1], blocks[-1] * format.elements)
        if source is F32 or math.prod(shape) <= 2 * WHOLE_CALL:
            x = _weights(Random("encoder layout", shape), shape, source)
            yield answered(Call("block_quantize", (x,), format=format))


def _nvfp4(x: Tensor, tensor_scale: float, axis: int = 1) -> Check:
    return answered(Call("nvfp4_quantize", (x, nearest(tensor_scale, F32)), E2M1, axis))


def _nvfp4_values(source: Dtype) -> Iterator[Check]:
    random = Random("nvfp4 encoder", source)
    levels = np.unique(all_codes(E2M1).floats() + 0.0) / E2M1.largest
    make = Blocks(random, NVFP4_BLOCK, NVFP4_BLOCK, levels)
    count = WHOLE_CALL // NVFP4_BLOCK

    def with_scales(low: float, high: float, tensor_scale: float) -> Check:
        maxima = _spread(low, high, count // 2, random) * E2M1.largest * tensor_scale
        return _nvfp4(_in_rows(make.with_maxima(maxima), source), tensor_scale)

    yield _nvfp4(_in_rows(make.normal(count) * 8, source), 1)
    yield _nvfp4(_in_rows(make.hard() * E2M1.largest, source), 1)
    for blocks in (make.normal(count) / 16, make.heavy_tailed(count) * 3e4, make.hard()):
        x = _in_rows(blocks, source)
        yield _nvfp4(x, np.abs(x.floats()).max() / NVFP4_TOP)
    for tensor_scale in (1, 0.003):
        yield with_scales(E4M3.least_normal, E4M3.largest, tensor_scale)
        yield with_scales(E4M3.least / 2, E4M3.least_normal, tensor_scale)
        yield with_scales(E4M3.largest / 2, E4M3.largest * 32, tensor_scale)
    yield with_scales(source.least, E4M3.least, 1)
    if source.emax > F16.emax:
        # Past 2^24 times the range, f32 cannot tell which code is nearest; past 2^31, i32 wraps.
        yield with_scales(E4M3.largest * 32, E4M3.largest * 2**36, 1)
        for tensor_scale in (1e-20, 3e20):
            yield with_scales(E4M3.least_normal, E4M3.largest, tensor_scale)
    x = _in_rows(make.normal(count), source)
    yield _nvfp4(Tensor(source, x.data.reshape(64, -1)), 0.1, axis=0)
    yield _nvfp4(_in_rows(make.not_finite(), source), 1)


def _nvfp4_layout(source: Dtype) -> Iterator[Check]:
    whole = (*((3, NVFP4_BLOCK * n) for n in (1, 2, 3, 4, 5, 8, 9, 12, 17)), (2, 3, 64))
    forms: list[tuple[shapes.Shape, int]] = [(shape, len(shape) - 1) for shape in whole]
    forms += [((2, n), 1) for n in (0, 1, 7, 15, 17, 31, 33, 65)]
    forms += [((64,), 0), ((0, 64), 1), ((32, 20), 0), ((3, 40, 5), 1), (shapes.HIGH_RANK, 2)]
    forms += [((2, 1, 2, 1, 2, 64), 5), ((33, 128), 1)]
    forms += [(shapes.LATER_SPLIT, 1), ((144, 231), 0)] if source is F32 else []
    for shape, axis in forms:
        random = Random("nvfp4 layout", shape)
        exponents = random.integers(-3, 3, shapes.cut(shape, axis, NVFP4_BLOCK))
        exponents = exponents.take(np.arange(shape[axis]) // NVFP4_BLOCK, axis)
        x = finite(np.ldexp(_weights(random, shape, source).floats(), exponents), source)
        yield _nvfp4(x, 0.1, axis)
