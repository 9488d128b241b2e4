"""The dtype that an operation gives, under the `reference` profile."""

from functools import cache, reduce

import numpy as np

from .dtypes import BOOL, C64, DTYPES, F16, F32, I32, I64, U8, U64, Dtype, Kind, of_kind
from .ops import OPS, VALUE, Gives
from .rules import Rules
from .tensor import Call, Tensor

_BY_NUMPY = {np.dtype(dtype.numpy): dtype for dtype in of_kind(Kind.UNQUANTIZED)}
_BF16 = DTYPES["bf16"]
_LADDER = (Kind.BOOL, Kind.INTEGERS, Kind.FLOATS, Kind.COMPLEX)


class MixError(Exception):
    """The reference refuses to mix the two dtypes."""


def is_loner(dtype: Dtype) -> bool:
    return dtype.bits < 8 or dtype.is_a(Kind.SMALL_FLOAT | Kind.SCALE) or dtype.is_described


@cache
def promote(a: Dtype, b: Dtype) -> Dtype:
    """The common dtype of two tensors."""
    if a is b:
        return a
    if is_loner(a) or is_loner(b):
        raise MixError(f"{a} with {b}")
    if {a, b} == {F16, _BF16}:
        return F32
    common = _BY_NUMPY[np.promote_types(*((F16 if d is _BF16 else d).numpy for d in (a, b)))]
    return _BF16 if common is F16 and _BF16 in (a, b) else common


def _rung(dtype: Dtype) -> int:
    return next(rung for rung, kinds in enumerate(_LADDER) if dtype.is_a(kinds))


def _with_scalar(tensor: Dtype, scalar: Dtype) -> Dtype:
    if _rung(scalar) <= _rung(tensor):
        return tensor
    if scalar.kind is Kind.COMPLEX:
        return C64 if is_loner(tensor) else promote(tensor, C64)
    return F32 if scalar.is_a(Kind.FLOATS) else U8


def value_operands(call: Call) -> tuple[Tensor, ...]:
    roles = OPS[call.op].roles
    return tuple(x for x, role in zip(call.inputs, roles, strict=True) if role == VALUE)


def _common_dtype(operands: tuple[Tensor, ...]) -> Dtype:
    """Promotion is not associative, so the highest kinds meet first, and host scalars last."""
    ordered = sorted(operands, key=lambda x: -_rung(x.dtype))
    tensors, scalars = ([x.dtype for x in ordered if x.scalar == weak] for weak in (False, True))
    if not tensors:
        return reduce(promote, scalars)
    return reduce(_with_scalar, scalars, reduce(promote, tensors))


def working_dtype(call: Call, rules: Rules) -> Dtype:
    """What the operands of an elementwise operation, a reduction or matmul are brought to."""
    operands = value_operands(call)
    common = _common_dtype(operands)
    if not common.is_a(Kind.WHOLE):
        return common
    match OPS[call.op].gives:
        case Gives.FLOAT:
            return F32
        case Gives.SUM:
            return U64 if common.kind is Kind.UNSIGNED else I64
        case Gives.ARITHMETIC | Gives.MAGNITUDE if common is BOOL:
            return U8
        case Gives.PRODUCT if (
            all(x.dtype.bits == 8 for x in operands) and rules.int_matmul == "i32"
        ):
            return I32
    return common
