"""`block_quantize`, and the encoders that are simple rules. Those work in numpy's f32."""

from collections.abc import Callable

import numpy as np

from . import plain_encoders
from .block_decoding import scale_values
from .block_layouts import LAYOUTS, Fields, Layout
from .dtypes import F32, U8
from .rounding import encode, flushed, read, to_integral, to_odd
from .rules import VALUES, Rules
from .tensor import Answer, Array, Call, Tensor

# Gets [blocks, elements] as f64. The values may be of any kind.
Encoder = Callable[[Layout, Array, Rules], Fields]


def _f32(values: Array, rules: Rules) -> Array:
    """One step's result. f64 has over twice the bits of f32, so rounding twice does no harm."""
    rounded = values.astype(np.float32).astype(np.float64)
    return flushed(rounded, F32) if rules.flushes_outputs else rounded


def _factor(a: Array | float, b: Array, rules: Rules) -> Array:
    return np.where(b == 0, 0.0, _f32(a / b, rules))


def _multiply_add(a: Array, b: Array, addend: float, rules: Rules) -> Array:
    product = a * b if rules.block_fma == "fused" else _f32(a * b, rules)
    total = product + addend
    taken = total - product
    return _f32(to_odd(total, (product - (total - taken)) + (addend - taken)), rules)


def _codes(values: Array, low: int, high: int) -> Array:
    return np.asarray(np.clip(np.where(np.isnan(values), 0, values), low, high), np.int64)


def _stored(layout: Layout, scale: Array, rules: Rules) -> Array:
    bits = encode(scale, layout.scale_dtype, Rules(subnormals=rules.subnormals)).tensor.data
    return bits.astype(np.int64)


def _extreme(x: Array) -> Array:
    """The first element of the largest magnitude, with its sign. A NaN is passed over."""
    numbers = np.where(np.isnan(x), 0, x)
    first = np.abs(numbers).argmax(axis=1)[:, None]
    return np.asarray(np.take_along_axis(numbers, first, axis=1) + 0.0)  # -0 becomes +0


def _centred(layout: Layout, x: Array, rules: Rules) -> Fields:
    offset = layout.levels.size // 2
    scale = _f32(_extreme(x) / -offset, rules)
    sums = _multiply_add(x, _factor(1.0, scale, rules), offset + 0.5, rules)
    return {"scale": _stored(layout, scale, rules), "codes": _codes(sums, 0, 2 * offset - 1)}


def _from_minimum(layout: Layout, x: Array, rules: Rules) -> Fields:
    top = layout.levels.size - 1
    low, high = x.min(axis=1, keepdims=True), x.max(axis=1, keepdims=True)
    low = np.where(low == 0, np.where(np.signbit(x).any(axis=1, keepdims=True), -0.0, 0.0), low)
    scale = _f32(_f32(np.abs(high - low), rules) / top, rules)
    sums = _multiply_add(_f32(x - low, rules), _factor(1.0, scale, rules), 0.5, rules)
    return {
        "scale": _stored(layout, scale, rules),
        "minimum": _stored(layout, low, rules),
        "codes": _codes(sums, 0, top),
    }


def _q8_0(layout: Layout, x: Array, rules: Rules) -> Fields:
    amax = np.abs(_extreme(x))
    scale = _f32(amax / 127, rules)
    is_x86 = rules.q8_0_encoder == "x86"
    factor = _factor(127.0, amax, rules) if is_x86 else _factor(1.0, scale, rules)
    ties = "ties_away" if rules.q8_0_encoder == "reference" else "nearest_even"
    codes = _codes(to_integral(_f32(x * factor, rules), ties), -127, 127)
    return {"scale": _stored(layout, scale, rules), "codes": codes & 255}


def _mxfp4(layout: Layout, x: Array, rules: Rules) -> Fields:
    amax = np.abs(_extreme(x))
    fraction, above = np.frexp(np.minimum(amax, F32.largest))
    exponent = above - 1
    if rules.mxfp4_scale == "log2f":
        # Only a logarithm just below a whole number can round to it, and there this is linear.
        rounds_up = (above + (fraction - 1) * 1.4426950408889634).astype(np.float32) == above
        exponent = exponent + (rounds_up & np.isfinite(amax))
    scale = np.where(amax == 0, 0, np.maximum(exponent + 125, 0)).astype(np.int64)
    sizes = np.ldexp(np.abs(x), 128 - scale)
    codes = np.zeros(x.shape, np.int64)
    for code in range(1, 8):
        level, midpoint = layout.levels[code], layout.levels[code - 1 : code + 1].mean()
        takes_tie = rules.mxfp4_ties == "even" and code % 2 == 0
        fits = np.ldexp(level, scale - 128) <= F32.largest
        codes += (sizes >= midpoint if takes_tie else sizes > midpoint) & fits
    return {"scale": scale, "codes": codes + 8 * ((x < 0) & (codes > 0))}


def nf4_ratios(x: Array, rules: Rules) -> Array:
    amax = np.abs(_extreme(x))
    if rules.nf4_encoder == "divide":
        return _factor(x, amax, rules)
    return _f32(x * _factor(1.0, amax, rules), rules)


def _nf4(layout: Layout, x: Array, rules: Rules) -> Fields:
    ratios = nf4_ratios(x, rules)
    midpoints = _f32((layout.levels[:-1] + layout.levels[1:]) / 2, rules)
    codes = np.searchsorted(midpoints, np.where(np.isnan(ratios), 0, ratios))
    return {"scale": _stored(layout, np.abs(_extreme(x)), rules), "codes": codes}


ENCODERS: dict[str, Encoder] = {
    "q4_0": _centred,
    "q4_1": _from_minimum,
    "q5_0": _centred,
    "q5_1": _from_minimum,
    "q8_0": _q8_0,
    "q2_k": plain_encoders.with_minimums,
    "q3_k": plain_encoders.signed_sub_blocks,
    "q4_k": plain_encoders.with_minimums,
    "q5_k": plain_encoders.with_minimums,
    "q6_k": plain_encoders.signed_sub_blocks,
    "iq4_nl": plain_encoders.by_table,
    "mxfp4": _mxfp4,
    "nf4": _nf4,
}


# The first of each acts on values near a tie.
CHOICES = {
    **dict.fromkeys(("q4_0", "q4_1", "q5_0", "q5_1"), ("block_fma",)),
    "q8_0": ("q8_0_encoder",),
    "mxfp4": ("mxfp4_ties", "mxfp4_scale"),
    "nf4": ("nf4_encoder",),
}


def open_bytes(layout: Layout, x: Array, fields: Fields) -> Array:
    """All of a block that the format cannot hold, and the codes under a subnormal f32 scale."""
    lost = ~np.isfinite(x).all(axis=1, keepdims=True)
    if layout.format.searches:
        lost |= np.abs(x).max(axis=1, keepdims=True) > plain_encoders.greatest_element(layout)
    for name in fields.keys() & {"scale", "minimum"}:
        lost |= ~np.isfinite(scale_values(layout, fields[name]))
    is_open = np.repeat(lost, layout.format.bytes, axis=1)
    if layout.scale_dtype is F32:
        scale = scale_values(layout, fields["scale"])
        is_open[:, F32.bits // 8 :] |= (scale > 0) & (scale < F32.least_normal)
    return is_open


def block_quantize(call: Call, rules: Rules) -> Answer:
    assert call.format
    layout, (source,) = LAYOUTS[call.format], call.inputs
    x = read(source, rules).reshape(-1, call.format.elements)
    fields = ENCODERS[call.format.name](layout, x, rules)
    answer = Answer(Tensor(U8, layout.pack(fields))).mark("open", open_bytes(layout, x, fields))
    for rule in CHOICES.get(call.format.name, ()):
        for value in set(VALUES[rule]) - {getattr(rules, rule)}:
            others = ENCODERS[call.format.name](layout, x, rules.but(**{rule: value}))
            answer.mark(rule, layout.pack(others) != answer.tensor.data)
    length = source.shape[-1] // call.format.elements * call.format.bytes
    return answer.reshape((*source.shape[:-1], length))
