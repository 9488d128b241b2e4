"""Quantization by a scale and a zero point, block formats, and dense packing."""

from collections.abc import Callable

import numpy as np

from .dtypes import E2M1, E8M0, F32, I8, I32, U8, Dtype, Kind, is_f8
from .rounding import encode, nearest, read, rounded_to, to_integral
from .rules import VALUES, Rules
from .tensor import Answer, Array, Call, Tensor, wrapped

MX_BLOCK, NVFP4_BLOCK = 32, 16
MX_INTEGER_UNIT = 2.0**-6
F32_EPSILON = 2.0**-23

Answers = tuple[Answer, ...]


def _spread(values: Array, like: Tensor, axis: int | None, block: int | None) -> Array:
    """Gives each element of `like` its own scale or zero point."""
    if axis is None:
        return values
    if block is None:
        return values.reshape((-1,) + (1,) * (len(like.shape) - axis - 1))
    return values.take(np.arange(like.shape[axis]) // block, axis)


def _parameters(call: Call) -> tuple[Array, Array]:
    x, scale, zero_point = call.inputs
    return (
        _spread(scale.floats(), x, call.axis, call.block_size),
        _spread(zero_point.integers(), x, call.axis, call.block_size),
    )


def _codes(call: Call) -> Dtype:
    assert call.dtype
    return call.dtype


def _as_integers(values: Array, dtype: Dtype) -> Tensor:
    return wrapped(dtype, np.clip(values, dtype.lowest, dtype.highest).astype(np.int64))


def _as_small_floats(values: Array, dtype: Dtype, rules: Rules) -> Tensor:
    return encode(values, dtype, Rules(rounding=rules.rounding), saturate=True).tensor


def _dequantized(exact: Array, rules: Rules) -> Answers:
    return (encode(exact, F32, Rules(subnormals=rules.subnormals)),)


def _code_values(codes: Tensor) -> Array:
    return codes.floats() if codes.dtype.is_a(Kind.FLOATS) else codes.integers() * 1.0


def _with_choice(
    rule: str, answer_under: Callable[[Call, Rules], Answer], call: Call, rules: Rules
) -> Answer:
    """Marks the elements on which the values of a choice differ."""
    answer = answer_under(call, rules)
    for value in VALUES[rule]:
        if value != getattr(rules, rule):
            other = answer_under(call, rules.but(**{rule: value}))
            answer.mark(rule, answer.tensor.data != other.tensor.data)
            answer.mark("zero_sign", other.marked("zero_sign"))
    return answer


def _quantize(call: Call, rules: Rules) -> Answer:
    x, (scale, zero_point), dtype = read(call.inputs[0], rules), _parameters(call), _codes(call)
    step = call.inputs[1].dtype if rules.quantize_precision == "scale" else F32
    x = x if step is F32 else rounded_to(x, step)
    ratio = x * rounded_to(1 / scale, step) if rules.quantize == "reciprocal" else x / scale
    ratio = rounded_to(ratio, step)
    if dtype.is_twin_of(E2M1):
        # ONNX adds the zero point if it has one, which turns -0 into +0; a flushed x is -0 too.
        answer = Answer(_as_small_floats(ratio + 0.0, dtype, rules))
        may_vanish = (ratio == 0) | (np.abs(x) < call.inputs[0].dtype.least_normal)
        answer.mark("zero_sign", np.signbit(x) & may_vanish & (answer.tensor.floats() == 0))
    elif dtype.is_a(Kind.FLOATS):
        answer = Answer(_as_small_floats(ratio, dtype, rules))
    else:
        if rules.quantize == "zero_point_first":
            codes = to_integral(rounded_to(ratio + zero_point, step), rules.rounding)
        else:
            codes = to_integral(ratio, rules.rounding) + zero_point
        answer = Answer(_as_integers(np.where(np.isnan(codes), zero_point, codes), dtype))
    answer.mark("open", np.isnan(x) & (not is_f8(dtype)))
    return answer.mark("open", (x < 0) & (not dtype.signed))


def quantize(call: Call, rules: Rules) -> Answer:
    if call.inputs[1].dtype is F32:
        return _quantize(call, rules)
    return _with_choice("quantize_precision", _quantize, call, rules)


def _result_dtype(call: Call) -> Dtype:
    return call.dtype or call.inputs[1].dtype


def _dequantize(call: Call, rules: Rules) -> Answer:
    (scale, zero_point), dtype = _parameters(call), _result_dtype(call)
    steps = _code_values(call.inputs[0]) - zero_point
    if rules.dequantize_precision == "result":
        steps, scale = rounded_to(steps, dtype), rounded_to(scale, dtype)
    product = steps * scale  # exact, with 17 and 24 bits at most
    product = rounded_to(product, F32) if rules.dequantize_precision == "f32" else product
    rounding = "nearest_even" if dtype is F32 else rules.rounding
    return encode(product, dtype, Rules(rounding=rounding, subnormals=rules.subnormals))


def dequantize(call: Call, rules: Rules) -> Answer:
    if _result_dtype(call) is F32:
        return _dequantize(call, rules)
    return _with_choice("dequantize_precision", _dequantize, call, rules)


def _symmetric_grid(codes: Dtype, rules: Rules) -> tuple[float, int]:
    """How many steps the greatest magnitude is to be, and the zero point."""
    if codes.is_a(Kind.FLOATS):
        return codes.largest, 0
    if rules.qparams_divisor == "127":
        return codes.highest, 0
    half = (codes.highest - codes.lowest + 1) // 2
    return half - (0.5 if rules.qparams_divisor == "127.5" else 0), codes.lowest + half


def choose_qparams(call: Call, rules: Rules) -> Answers:
    x, dtype = read(call.inputs[0], rules), _codes(call)
    symmetric = call.symmetric or dtype.is_a(Kind.FLOATS)
    low, high = x.min(initial=0.0), x.max(initial=0.0)
    steps, zero_point = _symmetric_grid(dtype, rules)
    if symmetric:
        scale = rounded_to(np.maximum(abs(high), abs(low)) / steps, F32)
    else:
        scale = rounded_to(rounded_to(abs(high - low), F32) / (dtype.highest - dtype.lowest), F32)
    is_open = not 0 < scale < np.inf and bool(np.any(x != 0))
    scale = np.maximum(scale, F32_EPSILON) if rules.qparams_zero == "epsilon" else scale
    stays_zero = scale == 0 and rules.qparams_zero == "zero"
    low, scale = (low, scale) if 0 < scale < np.inf else (0.0, np.asarray(1.0))
    if not symmetric:
        offset = np.rint(rounded_to(dtype.lowest - rounded_to(low / scale, F32), F32))
        zero_point = int(np.clip(offset, dtype.lowest, dtype.highest))
    outputs = nearest(0.0 if stays_zero else scale, F32), wrapped(I32, zero_point)
    answers = tuple(Answer(output).mark("open", is_open) for output in outputs)
    answers[0].mark("qparams_zero", dtype.is_a(Kind.FLOATS) and not np.any(x != 0))
    return answers


def _mx_blocks(call: Call, rules: Rules) -> Answers:
    source, dtype, axis = call.inputs[0], _codes(call), call.axis
    assert axis is not None
    x = read(source, rules)
    amax = np.maximum.reduceat(np.abs(x), np.arange(0, x.shape[axis], MX_BLOCK), axis)
    broken = ~np.isfinite(amax)

    # frexp gives fractions from 0.5 to 1; the logarithms come from comparing those.
    fraction, exponent = np.frexp(np.where(broken, 0, amax))
    top_fraction, top = np.frexp(I8.highest * MX_INTEGER_UNIT if dtype is I8 else dtype.largest)
    threshold = {"floor": 1.0, "ceil": 0.5, "rceil": top_fraction}[rules.mx_scale]
    exponent = np.where(amax == 0, E8M0.emin, exponent - top + (fraction > threshold))
    exponent = np.clip(exponent, E8M0.emin, E8M0.emax)
    scales = Answer(wrapped(E8M0, np.where(broken, E8M0.nan_code, exponent + E8M0.bias)))

    lost = _spread(broken, source, axis, MX_BLOCK)
    ratio = np.where(lost, 0.0, np.ldexp(x, -_spread(exponent, source, axis, MX_BLOCK)))
    if dtype is I8:
        codes = to_integral(ratio / MX_INTEGER_UNIT, rules.rounding)
        elements = Answer(_as_integers(np.maximum(codes, -I8.highest), I8))
        elements.mark("open", codes < -I8.highest)
    else:
        elements = Answer(_as_small_floats(ratio, dtype, rules))
        elements.mark("open", (x < 0) & (not dtype.signed))
    return elements.mark("open", lost), scales.mark("open", broken | (amax == 0))


def mx_quantize(call: Call, rules: Rules) -> Answers:
    answers = _mx_blocks(call, rules)
    for value in set(VALUES["mx_scale"]) - {rules.mx_scale}:
        others = _mx_blocks(call, rules.but(mx_scale=value))
        for answer, other in zip(answers, others, strict=True):
            answer.mark("mx_scale", answer.tensor.data != other.tensor.data)
    return answers


def mx_dequantize(call: Call, rules: Rules) -> Answers:
    elements, scales = call.inputs
    values = _code_values(elements) * (MX_INTEGER_UNIT if elements.dtype is I8 else 1)
    powers = scales.floats()
    if rules.e8m0_top == "number":
        powers = np.where(np.isnan(powers), 2.0**128, powers)
    return _dequantized(values * _spread(powers, elements, call.axis, MX_BLOCK), rules)


def nvfp4_dequantize(call: Call, rules: Rules) -> Answers:
    elements, scales, tensor_scale = call.inputs
    each = scales.floats()
    if rules.nvfp4_scale == "unsigned":
        each = np.select([scales.data == 0x7F, scales.data == 0xFF], [0.0, 480.0], np.abs(each))
    element, scale = elements.floats(), _spread(each, elements, call.axis, NVFP4_BLOCK)
    overall = tensor_scale.floats()
    if rules.nvfp4_order == "scales_first":
        return _dequantized(rounded_to(scale * overall, F32) * element, rules)
    if rules.nvfp4_order == "tensor_first":
        return _dequantized(rounded_to(element * overall, F32) * scale, rules)
    return _dequantized(element * scale * overall, rules)


def pack(call: Call, _: Rules) -> Answers:
    (x,) = call.inputs
    bits = np.unpackbits(x.data.reshape(-1, 1), axis=1, count=x.dtype.bits, bitorder="little")
    return (Answer(Tensor(U8, np.packbits(bits, bitorder="little"))),)


def unpack(call: Call, _: Rules) -> Answers:
    dtype, count = _codes(call), call.count or 0
    bits = np.unpackbits(call.inputs[0].data, bitorder="little")[: count * dtype.bits]
    codes = np.packbits(bits.reshape(count, dtype.bits), axis=1, bitorder="little")
    return (Answer(Tensor(dtype, codes.reshape(count))),)
