"""`block_matmul`. docs/block-matmul.md derives its bound."""

from dataclasses import replace

import numpy as np

from .accumulation import Terms, accumulate, lowest_bit
from .block_decoding import field_values, scale_values
from .block_layouts import LAYOUTS, Fields, Layout
from .dtypes import F16, F32
from .rounding import encode, read, rounded_to, to_integral
from .rules import REFERENCE, Rules
from .tensor import Answer, Array, Call

SPAN, K_SPAN, TOP_CODE = 32, 256, 127


def _f32(values: Array) -> Array:
    return values.astype(np.float32).astype(np.float64)


def quantized(x: Array, choice: str) -> tuple[Array, Array]:
    """Columns as their codes times their scales, and the f16 sum of each block."""
    span, (length, width) = K_SPAN if choice == "q8_k" else SPAN, x.shape
    blocks = np.pad(x, ((0, -length % span), (0, 0))).reshape(-(-length // span), span, width)
    amax = np.abs(blocks).max(axis=1, keepdims=True)
    if choice == "q8_k":
        factor = _f32(TOP_CODE / amax)
        scale = stored = _f32(1 / factor)
    else:
        scale = _f32(amax / TOP_CODE)
        factor, stored = _f32(1 / scale), rounded_to(scale, F16)
    codes = to_integral(_f32(blocks * factor), "nearest_even" if choice == "q8_k" else "ties_away")
    codes = np.where(np.isfinite(codes), codes, 0)
    sums = rounded_to(_f32(codes.sum(axis=1) * scale[:, 0]), F16)
    return (codes * stored).reshape(len(blocks) * span, width)[:length], sums


def _constants(layout: Layout, fields: Fields, rules: Rules) -> Array:
    """The term of each weight's minimum, or of its code's offset."""
    if np.any(np.diff(np.sort(layout.levels)) != 1):
        return np.zeros(fields["codes"].shape)
    lowest = np.full(fields["codes"].shape, layout.levels.argmin())
    return field_values(layout, {**fields, "codes": lowest}, rules)


def _takes_sums(layout: Layout) -> bool:
    return layout.format.name in ("q4_0", "q4_1", "q5_0", "q5_1", "q4_k", "q5_k")


def _is_held(x: Array) -> Array:
    """Whether every choice leaves each column as it is."""
    by_32, sums = quantized(x, "q8_1")
    same_sums = sums == x.reshape(len(sums), SPAN, x.shape[1]).sum(axis=1)
    return np.asarray(((by_32 == x) & (quantized(x, "q8_k")[0] == x)).all(0) & same_sums.all(0))


def block_matmul(call: Call, rules: Rules) -> Answer:
    assert call.format
    layout, (data, activations) = LAYOUTS[call.format], call.inputs
    fields, x = layout.unpack(data.data), read(activations, rules)
    shape = data.shape[0], len(x)
    values = field_values(layout, fields, rules).reshape(shape)
    weights = read(encode(values, F32, Rules(subnormals=rules.subnormals)).tensor, rules)
    constants = _constants(layout, fields, rules).reshape(shape)
    if rules.block_activations != "exact":
        x, sums = quantized(x, rules.block_activations)
        if rules.block_activations == "q8_1" and _takes_sums(layout):
            totals = x.reshape(len(sums), SPAN, x.shape[1]).sum(axis=1)
            weights = np.hstack([weights, constants[:, ::SPAN], constants[:, ::SPAN]])
            x = np.vstack([x, sums, -totals])
    terms = Terms((weights, x), (-1, -2), np.matmul, allows_tf32=False)
    answer = Answer(accumulate(terms, F32, rules).tensor)
    if rules != REFERENCE or not answer.tensor.data.size:
        return answer
    sizes = np.abs(constants) + np.abs(values - constants)
    return _judged(answer, layout, fields, sizes, terms)


def _by_row(values: Array, rows: int) -> Array:
    return values.reshape(rows, values.size // rows)


def _steps_and_units(layout: Layout, fields: Fields) -> tuple[Array, Array]:
    """What a level is multiplied by, and a number that divides both terms of each weight."""
    ones = replace(layout, levels=np.ones(256), minimum_sign=0)
    steps = field_values(ones, fields)
    units = lowest_bit(steps) * np.minimum(lowest_bit(layout.levels), 1)[fields["codes"]]
    if layout.minimum_sign:
        units = np.minimum(units, lowest_bit(_constants(layout, fields, REFERENCE)))
    return np.abs(steps), units


def _judged(answer: Answer, layout: Layout, fields: Fields, sizes: Array, terms: Terms) -> Answer:
    rows, x = len(sizes), terms.operands[1]
    scales = [scale_values(layout, fields[name]) for name in fields.keys() & {"scale", "minimum"}]
    is_finite = np.isfinite(_by_row(np.hstack(scales), rows)).all(axis=1, keepdims=True)
    is_finite = is_finite & np.isfinite(x).all(axis=0)
    steps, units = (_by_row(each, rows) for each in _steps_and_units(layout, fields))
    reach = np.maximum(sizes, steps).max(axis=1, keepdims=True, initial=2.0**24)
    reach = np.where(reach > F32.largest, np.inf, reach)
    in_range = reach * np.abs(x).sum(axis=0) < 2.0**126
    # numpy's own loops give the same sums on every machine, unlike BLAS.
    mass = np.stack([(sizes * np.abs(column)).sum(axis=1) for column in x.T], axis=1)
    unit = units.min(axis=1, keepdims=True, initial=np.inf) * lowest_bit(x).min(0, initial=np.inf)
    pinned = (mass == 0) | ((mass < 2.0**24 * unit) & (unit >= F32.least_normal))
    roundings = 2 * np.count_nonzero(x, axis=0) + 10
    first_order = roundings * 2.0**-24
    bound = first_order * (1 + first_order) * mass + roundings * F32.least * reach
    ((integers, exponent),) = terms.sums
    exact = np.ldexp(integers.astype(np.float64), exponent)
    is_number = is_finite & in_range
    answer.mark("open", is_finite & ~in_range)
    answer.mark("zero_sign", is_number & (answer.tensor.floats() == 0))
    answer.mark("block_activations", is_number & ~_is_held(x))
    return answer.bound("bounded", is_number & ~pinned, exact=exact, bound=bound)
