"""Inputs for MX, NVFP4, `pack` and `unpack`."""

import math
from collections.abc import Iterator

import numpy as np

from ..compute import compute
from ..dtypes import E4M3, E8M0, F32, I8, Dtype
from ..ops import MX_ELEMENTS, OPS, SUB_BYTE
from ..quantization import MX_BLOCK, MX_INTEGER_UNIT, NVFP4_BLOCK
from ..random_bits import Random
from ..rounding import nearest
from ..tensor import Array, Call, Tensor, all_codes, joined, wrapped
from . import shapes
from .affine_codes import ties
from .case import Case, Check, answered, case
from .samples import finite, landmarks, with_neighbours

FORMS: tuple[tuple[shapes.Shape, int], ...] = (
    *(((2, n), 1) for n in shapes.AROUND_VECTORS),
    *(((40, 40), axis) for axis in range(2)),
    ((67,), 0),
    ((3, 70, 5), 1),
    (shapes.HIGH_RANK, 2),
    ((0, 40), 1),
    (shapes.SPLIT, 0),
    (shapes.LATER_SPLIT, 1),
)


def cases() -> Iterator[Case]:
    for source in OPS["mx_quantize"].takes:
        for dtype in MX_ELEMENTS:
            yield from mx_quantization(source, dtype)
    for op in ("mx_dequantize", "nvfp4_dequantize"):
        for dtype in OPS[op].takes:
            yield from scaled_elements(op, dtype)
    for op in ("pack", "unpack"):
        for dtype in SUB_BYTE:
            yield from packing(op, dtype)


def mx_quantization(source: Dtype, dtype: Dtype) -> Iterator[Case]:
    yield case(("mx_quantize", source, dtype, "values"), _mx_values, source, dtype)
    yield case(("mx_quantize", source, dtype, "layout"), _mx_layout, source, dtype)


def scaled_elements(op: str, dtype: Dtype) -> Iterator[Case]:
    yield case((op, dtype, "values"), _scaled_values, op, dtype)
    yield case((op, dtype, "layout"), _scaled_layout, op, dtype)


def packing(op: str, dtype: Dtype) -> Iterator[Case]:
    yield case((op, dtype, "values"), _packing_values, op, dtype)
    yield case((op, dtype, "layout"), _packing_layout, op, dtype)


def _largest(dtype: Dtype) -> float:
    return I8.highest * MX_INTEGER_UNIT if dtype is I8 else dtype.largest


def _led_by(leaders: Array, others: Array) -> Array:
    """Blocks, each with one leader, which takes every position in turn."""
    rows = np.column_stack([leaders, np.resize(others, (leaders.size, MX_BLOCK - 1))])
    turns = (np.arange(MX_BLOCK) - np.arange(leaders.size)[:, None]) % MX_BLOCK
    return np.take_along_axis(rows, turns, axis=1)


def _mx_blocks(source: Dtype, dtype: Dtype, random: Random) -> Array:
    largest = _largest(dtype)
    power = 2.0 ** (math.frexp(largest)[1] - 1)
    midpoints = ties(dtype) * (MX_INTEGER_UNIT if dtype is I8 else 1)
    near = with_neighbours(finite(midpoints[np.abs(midpoints) < 2 * power], source)).floats()
    near = near[np.argsort(np.abs(near), kind="stable")]
    count = -(-near.size // (MX_BLOCK - 1))
    # Under a leader that is a power of two, every value of `mx_scale` meets the same ties.
    tied = [_led_by(np.full(count, leader), near) for leader in (power, -largest)]

    # Each exponent of the source, with a largest magnitude on and beside each threshold.
    exponents = np.arange(source.emin - source.mantissa_bits, source.emax + 1)
    tops = np.ldexp([[1.0], [largest / power], [2 - 2.0**-source.mantissa_bits]], exponents)
    leaders = with_neighbours(finite(tops.ravel(), source)).floats()
    leaders = random.choice(leaders[np.isfinite(leaders)], 640) * random.signs(640)
    followers = leaders[:, None] * random.scattered(-8, -1, (leaders.size, MX_BLOCK - 1))

    marks = landmarks(source).floats()
    plain = _led_by(np.append(marks, 1.0), np.array([0.0, -0.0]))
    return np.concatenate([*tied, tied[0] / 64, _led_by(leaders, followers), plain])


def _mx_values(source: Dtype, dtype: Dtype) -> Iterator[Check]:
    values = _mx_blocks(source, dtype, Random("mx", source, dtype))
    x = nearest(values if dtype.signed else np.abs(values), source)
    elements, scales = compute(Call("mx_quantize", (x,), dtype, axis=1))
    is_open = elements.marked("open").any(axis=1) | scales.marked("open")[:, 0]
    for rows, axis in ((x[~is_open], 1), (x[~is_open][::4], 0), (x[is_open], 1)):
        blocks = Tensor(source, rows.data if axis else rows.data.T)
        yield answered(Call("mx_quantize", (blocks,), dtype, axis))


def _mx_layout(source: Dtype, dtype: Dtype) -> Iterator[Check]:
    for shape, axis in FORMS:
        random = Random("mx layout", shape)
        # No significand is near 2, where a negative i8 element would be open.
        values = random.uniform(1, 1.9, shape) * random.signs(shape)
        exponents = random.integers(-4, 4, shapes.cut(shape, axis, MX_BLOCK))
        exponents = exponents.take(np.arange(shape[axis]) // MX_BLOCK, axis)
        x = finite(np.ldexp(values, exponents + random.integers(-3, 0, shape)), source)
        yield answered(Call("mx_quantize", (x,), dtype, axis))


def _format(op: str) -> tuple[Dtype, int]:
    return (E8M0, MX_BLOCK) if op == "mx_dequantize" else (E4M3, NVFP4_BLOCK)


def _scaled(op: str, elements: Tensor, scales: Tensor, axis: int, tensor_scale: float) -> Check:
    last = () if op == "mx_dequantize" else (nearest(tensor_scale, F32),)
    return answered(Call(op, (elements, scales, *last), axis=axis))


def _scaled_values(op: str, dtype: Dtype) -> Iterator[Check]:
    """Every element under every scale."""
    scale_dtype, block = _format(op)
    codes, scale_codes = all_codes(dtype).data, all_codes(scale_dtype).data
    row = np.resize(codes, max(codes.size, block))
    elements = Tensor(dtype, np.tile(row, (scale_codes.size, 1)))
    scales = Tensor(scale_dtype, np.repeat(scale_codes[:, None], row.size // block, axis=1))
    is_nvfp4 = op == "nvfp4_dequantize"
    for tensor_scale in (1.0, 0.1, 1 / 2688, 3.14, 1.3 * 2.0**-126, 1e37) if is_nvfp4 else (1.0,):
        yield _scaled(op, elements, scales, 1, tensor_scale)


def _scaled_layout(op: str, dtype: Dtype) -> Iterator[Check]:
    scale_dtype, block = _format(op)
    for shape, axis in FORMS:
        random = Random("scaled layout", shape)
        scales = nearest(
            np.abs(random.scattered(-5, 5, shapes.cut(shape, axis, block))), scale_dtype
        )
        yield _scaled(op, wrapped(dtype, random.words(shape)), scales, axis, 0.1)


def _packing(op: str, x: Tensor) -> Check:
    call, (packed,) = answered(Call("pack", (x,)))
    if op == "pack":
        return call, (packed,)
    return answered(Call(op, (packed.tensor,), x.dtype, count=x.data.size))


def _packing_values(op: str, dtype: Dtype) -> Iterator[Check]:
    """Every code at every place in a byte, and beside every other."""
    codes = all_codes(dtype)
    pairs = Tensor(dtype, np.stack(np.meshgrid(codes.data, codes.data), axis=-1).ravel())
    return (
        _packing(op, joined(codes[np.arange(shift) % codes.data.size], pairs))
        for shift in range(8 if dtype.bits % 2 else 4)
    )


def _packing_layout(op: str, dtype: Dtype) -> Iterator[Check]:
    forms: list[shapes.Shape] = [(n,) for n in shapes.AROUND_VECTORS]
    forms += [(), (0, 3), (3, 3), (5, 7), (8, 4, 2), shapes.HIGH_RANK, shapes.SPLIT]
    for shape in (*forms, shapes.LATER_SPLIT):
        yield _packing(op, wrapped(dtype, Random("packing", shape).words(shape)))
