"""Quantization by a scale and a zero point, block formats, and dense packing."""

import numpy as np

from .dtypes import E8M0, F32, I8, I32, U8, Dtype, Kind
from .rounding import encode, nearest, read, rounded_to, to_integral
from .rules import VALUES, Rules
from .tensor import Answer, Array, Call, Tensor, wrapped

MX_BLOCK, NVFP4_BLOCK = 32, 16
MX_INTEGER_UNIT = 2.0**-6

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


def quantize(call: Call, rules: Rules) -> Answers:
    x, (scale, zero_point), dtype = read(call.inputs[0], rules), _parameters(call), _codes(call)
    ratio = x * rounded_to(1 / scale, F32) if rules.quantize == "reciprocal" else x / scale
    ratio = rounded_to(ratio, F32)
    if dtype.is_a(Kind.FLOATS):
        return (Answer(_as_small_floats(ratio, dtype, rules)),)
    if rules.quantize == "zero_point_first":
        codes = to_integral(rounded_to(ratio + zero_point, F32), rules.rounding)
    else:
        codes = to_integral(ratio, rules.rounding) + zero_point
    answer = Answer(_as_integers(np.where(np.isnan(codes), zero_point, codes), dtype))
    return (answer.mark("open", np.isnan(x)),)


def dequantize(call: Call, rules: Rules) -> Answers:
    scale, zero_point = _parameters(call)
    return _dequantized((_code_values(call.inputs[0]) - zero_point) * scale, rules)


def choose_qparams(call: Call, rules: Rules) -> Answers:
    x, dtype = read(call.inputs[0], rules), _codes(call)
    low, high = x.min(initial=0.0), x.max(initial=0.0)
    if call.symmetric:
        scale = rounded_to(np.maximum(high, -low) / dtype.highest, F32)
    else:
        scale = rounded_to(rounded_to(high - low, F32) / (dtype.highest - dtype.lowest), F32)
    usable = 0 < scale < np.inf
    is_open = not usable and bool(np.any(x != 0))
    low, scale = (low, scale) if usable else (0.0, np.asarray(1.0))
    offset = np.rint(rounded_to(dtype.lowest - rounded_to(low / scale, F32), F32))
    zero_point = 0 if call.symmetric else int(np.clip(offset, dtype.lowest, dtype.highest))
    outputs = nearest(scale, F32), wrapped(I32, zero_point)
    return tuple(Answer(output).mark("open", is_open) for output in outputs)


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
