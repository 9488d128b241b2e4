"""The plain encoders of the bounded formats, as docs/encoders.md defines them, in numpy's f32."""

import numpy as np

from .block_layouts import Fields, Layout
from .dtypes import E2M1, E4M3, F16
from .quantization import NVFP4_BLOCK
from .rounding import encode, read
from .rules import Rules
from .tensor import Answer, Array, Call, Tensor

# A search may choose a greater scale than the plain one, so f16 must hold twice that.
GREATEST_SCALE = 2.0**15


def _ratio(a: Array, b: Array | float) -> Array:
    """In f32, and 0 where b is 0."""
    a, b = np.asarray(a, np.float32), np.asarray(b, np.float32)
    return np.asarray(np.where(b == 0, np.float32(0), a / b), np.float64)


def _nearest_within(values: Array, low: int, high: int) -> Array:
    return np.asarray(np.clip(np.rint(values), low, high), np.int64)


def _extreme(x: Array) -> Array:
    """Along the last axis: the first of the largest magnitude, with its sign."""
    return np.take_along_axis(x, np.abs(x).argmax(axis=-1)[..., None], axis=-1)


def _finite_or_zeros(blocks: Array) -> Array:
    return np.where(np.isfinite(blocks).all(axis=-1, keepdims=True), blocks, 0.0)


def _scale(values: Array, top: int) -> Tensor:
    extreme = _extreme(values)
    return encode(np.where(extreme == 0, 0.0, _ratio(extreme, top)), F16, saturate=True).tensor


def _sub_blocks(layout: Layout, x: Array) -> Array:
    count = layout.format.elements // layout.sub_block
    return _finite_or_zeros(x).reshape(len(x), count, layout.sub_block)


def _sub_scale_count(layout: Layout) -> int:
    return int(1 << layout.places["sub_scales"].shape[1])


def with_minimums(layout: Layout, x: Array, _: Rules) -> Fields:
    top_code, top = layout.levels.size - 1, _sub_scale_count(layout) - 1
    subs = _sub_blocks(layout, x)
    depths = np.abs(subs.min(axis=2, initial=0))
    steps = _ratio(subs.max(axis=2, initial=0) + depths, top_code)
    scale, minimum = _scale(steps, top), _scale(depths, top)
    sub_scales = _nearest_within(_ratio(steps, scale.floats()), 0, top)
    sub_minimums = _nearest_within(_ratio(depths, minimum.floats()), 0, top)
    above = subs + (minimum.floats() * sub_minimums)[..., None]
    codes = _nearest_within(_ratio(above, (scale.floats() * sub_scales)[..., None]), 0, top_code)
    return {
        "scale": scale.data,
        "minimum": minimum.data,
        "sub_scales": sub_scales,
        "sub_minimums": sub_minimums,
        "codes": codes.reshape(x.shape),
    }


def signed_sub_blocks(layout: Layout, x: Array, _: Rules) -> Fields:
    assert layout.sub_levels is not None
    offset, top = layout.levels.size // 2, _sub_scale_count(layout) // 2
    subs = _sub_blocks(layout, x)
    steps = _ratio(_extreme(subs)[..., 0], -offset)
    scale = _scale(steps, -top)
    sub_scales = _nearest_within(_ratio(steps, scale.floats()), -top, top - 1)
    levels = _ratio(subs, (scale.floats() * sub_scales)[..., None])
    return {
        "scale": scale.data,
        "sub_scales": np.argsort(layout.sub_levels)[sub_scales + top],
        "codes": _nearest_within(levels, -offset, offset - 1).reshape(x.shape) + offset,
    }


def by_table(layout: Layout, x: Array, _: Rules) -> Fields:
    x = _finite_or_zeros(x)
    scale = _scale(x, int(layout.levels[0]))
    midpoints = (layout.levels[:-1] + layout.levels[1:]) / 2
    return {"scale": scale.data, "codes": np.searchsorted(midpoints, _ratio(x, scale.floats()))}


def greatest_element(layout: Layout) -> float:
    """A block with a greater magnitude is open."""
    if layout.minimum_sign:
        return GREATEST_SCALE * (_sub_scale_count(layout) - 1)
    top = _sub_scale_count(layout) // 2 if layout.sub_block else 1
    return float(GREATEST_SCALE * top * -layout.levels[0])


def nvfp4_quantize(call: Call, rules: Rules) -> tuple[Answer, Answer]:
    source, tensor_scale = call.inputs
    assert call.axis is not None
    x = np.moveaxis(read(source, rules), call.axis, -1)
    *outer, length = x.shape
    count = -(-length // NVFP4_BLOCK)
    padding = [(0, 0)] * len(outer) + [(0, count * NVFP4_BLOCK - length)]
    blocks = np.pad(x, padding).reshape(*outer, count, NVFP4_BLOCK)
    is_open = ~np.isfinite(blocks).all(axis=-1, keepdims=True)
    blocks = _finite_or_zeros(blocks)

    wanted = _ratio(np.abs(_extreme(blocks)), E2M1.largest)
    scales = encode(_ratio(wanted, tensor_scale.floats()), E4M3, saturate=True)
    elements = encode(_ratio(blocks, scales.tensor.floats() * tensor_scale.floats()), E2M1)
    elements = elements.mark("open", is_open).reshape((*outer, count * NVFP4_BLOCK))[..., :length]
    scales = scales.mark("open", is_open)[..., 0]
    return elements.with_last_axis_at(call.axis), scales.with_last_axis_at(call.axis)
