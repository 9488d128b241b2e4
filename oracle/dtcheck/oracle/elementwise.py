"""Brings the operands of an elementwise operation to one dtype and shape, and applies it."""

import numpy as np

from . import complexes, floats, integers, uncast
from .casts import cast, stray_bools, truth
from .dtypes import BOOL, Dtype, Kind, Specials, accumulator_of
from .ops import CONDITION, OPS, Gives
from .promotion import value_operands, working_dtype
from .rounding import read
from .rules import REFERENCE, Rules
from .tensor import Answer, Array, Call, Tensor, wrapped

# No wider dtype can stand in for theirs: it has other steps, and a cast loses the sign of a NaN.
_ON_CODES = ("nextafter", "copysign")


def numbers(x: Tensor, rules: Rules = REFERENCE) -> Array:
    """The values of an operand as i64, u64, f64 or c128."""
    if x.dtype.kind is Kind.COMPLEX:
        return complexes.combined(*(read(part, rules) for part in x.parts()))
    return read(x, rules) if x.dtype.is_a(Kind.FLOATS) else x.integers()


def elementwise(call: Call, rules: Rules) -> Answer:
    shape = np.broadcast_shapes(*(x.shape for x in call.inputs))
    flat = tuple(
        Tensor(x.dtype, np.broadcast_to(x.data, shape).ravel(), x.scalar) for x in call.inputs
    )
    answer = _apply(Call(call.op, flat), rules)
    for x in flat:
        answer.mark("open", stray_bools(x))
    if call.op == "pow" and answer.tensor.dtype.is_a(Kind.FLOATS):
        answer.mark("open", _open_powers(*flat))
    if call.op == "hypot":  # C99 leaves inf beside a signalling NaN undefined, as it does those
        for x, other in (flat, flat[::-1]):
            answer.mark("open", _is_signalling(x) & np.isinf(numbers(other)))
    return answer.reshape(shape)


def meets_narrow_float(call: Call) -> bool:
    """Whether `scalar_precision` has a say."""
    if OPS[call.op].gives is Gives.TRUTH or not any(x.scalar for x in value_operands(call)):
        return False
    return _is_narrow_float(working_dtype(call, REFERENCE))


def _is_narrow_float(dtype: Dtype) -> bool:
    return dtype.is_a(Kind.FLOATS) and dtype.bits < 32


def _mixes_tensors(call: Call) -> bool:
    if len(call.inputs) != 2:
        return False
    a, b = call.inputs
    return a.dtype is not b.dtype and not (a.scalar or b.scalar)


def _keeps_operands(call: Call, dtype: Dtype, rules: Rules) -> bool:
    """Whether a rule has a binary operation take its operands as they stand."""
    if len(call.inputs) != 2 or dtype.is_a(Kind.WHOLE):
        return False
    a, b = call.inputs
    if a.scalar or b.scalar:
        return rules.scalar_precision == "exact" and not a.dtype is b.dtype is dtype
    return rules.mixed_operands == "exact" and _mixes_tensors(call)


def _apply(call: Call, rules: Rules) -> Answer:
    gives = OPS[call.op].gives
    if gives is Gives.TRUTH:
        is_logical = call.op.startswith("logical_")
        operands = [truth(x, rules) if is_logical else numbers(x) for x in call.inputs]
        return Answer(wrapped(BOOL, getattr(np, call.op)(*operands)))
    dtype = working_dtype(call, rules)
    if gives is Gives.COMPARISON and all(x.dtype.is_a(Kind.WHOLE) for x in call.inputs):
        return Answer(wrapped(BOOL, getattr(np, call.op)(*map(numbers, call.inputs))))
    if call.op in _ON_CODES:
        return _in_dtype(call, dtype, rules)
    if _keeps_operands(call, dtype, rules):
        return uncast.apply(call.op, dtype, rules, *(numbers(x, rules) for x in call.inputs))
    if (rules.scalar_precision == "wide" and meets_narrow_float(call)) or (
        rules.mixed_operands == "wide" and _mixes_tensors(call) and _is_narrow_float(dtype)
    ):
        return _through_wide(call, dtype, rules)
    return _in_dtype(call, dtype, rules)


def _in_dtype(call: Call, dtype: Dtype, rules: Rules) -> Answer:
    converted = [
        Answer(x) if x.dtype is dtype else cast(x, dtype, rules) for x in value_operands(call)
    ]
    operands = [numbers(x.tensor, rules) for x in converted]
    if (place := OPS[call.op].roles.find(CONDITION)) >= 0:
        operands.insert(place, call.inputs[place].data != 0)
    if OPS[call.op].gives is Gives.COMPARISON:
        answer = Answer(wrapped(BOOL, getattr(np, call.op)(*operands)))
    elif dtype.kind is Kind.COMPLEX:
        answer = complexes.OPERATIONS[call.op](dtype, rules, *operands)
    else:
        family = floats if dtype.is_a(Kind.FLOATS) else integers
        answer = family.OPERATIONS[call.op](dtype, rules, *operands)
    for operand in converted:
        answer.mark_as(operand)
    return answer


def _through_wide(call: Call, dtype: Dtype, rules: Rules) -> Answer:
    subnormals = "flush_inputs" if rules.flushes_inputs else "keep"
    kept = {rule: getattr(rules, rule) for rule in ("division", "fma", "trunc_quotient")}
    wide = _in_dtype(call, accumulator_of(dtype), Rules(subnormals=subnormals, **kept))
    if wide.tensor.dtype is BOOL:
        return wide
    answer = cast(wide.tensor, dtype, rules).mark_as(wide)
    answer.bounds = wide.bounds
    return answer


def _is_signalling(x: Tensor) -> Array:
    if x.dtype.specials is not Specials.IEEE:
        return np.asarray(False)
    return np.asarray(np.isnan(x.floats()) & (x.data >> x.dtype.mantissa_bits - 1 & 1 == 0))


def _open_powers(base: Tensor, exponent: Tensor) -> Array:
    a, b = numbers(base), numbers(exponent)
    as_root = exponent.scalar & (b == 0.5) & ((a == -np.inf) | ((a == 0) & np.signbit(a)))
    hidden_nan = (_is_signalling(base) & (b == 0)) | (_is_signalling(exponent) & (a == 1))
    return np.asarray(as_root | hidden_nan)
