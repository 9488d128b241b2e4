"""`block_dequantize`."""

import numpy as np

from .block_formats import BlockFormat
from .block_layouts import LAYOUTS, Fields, Layout
from .dtypes import E8M0, F32
from .rounding import encode, flushed, read
from .rules import REFERENCE, Rules
from .tensor import Answer, Array, Call, wrapped


def scale_values(layout: Layout, bits: Array, rules: Rules = REFERENCE) -> Array:
    if layout.scale_dtype is not E8M0:
        return read(wrapped(layout.scale_dtype, bits), rules)
    powers = np.ldexp(1.0, bits - 128)
    return flushed(powers, F32) if rules.flushes_inputs else np.asarray(powers)


@np.errstate(invalid="ignore")
def field_values(layout: Layout, fields: Fields, rules: Rules = REFERENCE) -> Array:
    """[blocks, elements], not yet rounded to f32. No value has more bits than f64 holds."""

    def each_element(values: Array) -> Array:
        return np.repeat(values, layout.sub_block, axis=1)

    step = scale_values(layout, fields["scale"], rules)
    if layout.sub_block:
        bits = fields["sub_scales"]
        step = each_element(step * (bits if layout.sub_levels is None else layout.sub_levels[bits]))
    values = step * layout.levels[fields["codes"]]
    if not layout.minimum_sign:
        return np.asarray(values)
    addend = layout.minimum_sign * scale_values(layout, fields["minimum"], rules)
    if layout.sub_block:
        addend = each_element(addend * fields["sub_minimums"])
    return np.asarray(values + addend)


def exact_values(data: Array, format: BlockFormat, rules: Rules = REFERENCE) -> Array:
    """The same of rows of whole blocks, as rows of elements."""
    layout = LAYOUTS[format]
    length = data.shape[-1] // format.bytes * format.elements
    return field_values(layout, layout.unpack(data), rules).reshape(*data.shape[:-1], length)


def block_dequantize(call: Call, rules: Rules) -> Answer:
    assert call.format
    values = exact_values(call.inputs[0].data, call.format, rules)
    return encode(values, F32, Rules(subnormals=rules.subnormals))
