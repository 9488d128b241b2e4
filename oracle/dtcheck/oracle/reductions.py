"""`sum`, `mean`, `max`, `min`, `matmul` and `scaled_matmul`."""

from functools import lru_cache

import numpy as np

from . import floats
from .accumulation import Terms, accumulate
from .casts import cast, stray_bools
from .dtypes import Dtype, Kind
from .elementwise import numbers
from .ops import OPS
from .promotion import working_dtype
from .rounding import nearest
from .rules import Rules
from .tensor import Answer, Array, Call, Tensor, from_parts, wrapped


def rows_of(call: Call) -> Tensor:
    """The first input, with the axis that the call works along as its last."""
    x = call.inputs[0]
    if call.axis is not None:
        return Tensor(x.dtype, np.moveaxis(x.data, call.axis, -1))
    return x if OPS[call.op].form == "norm" else Tensor(x.dtype, x.data.ravel())


def reduce(call: Call, rules: Rules) -> Answer:
    x, dtype = rows_of(call), working_dtype(call, rules)
    if x.shape[-1] == 0 and call.op != "sum":
        return Answer(_of_nothing(call.op, dtype, x.shape[:-1])).mark("open", True)
    answer = _reduce_rows(call.op, numbers(x, rules), dtype, rules)
    return answer.mark("open", np.any(np.broadcast_to(stray_bools(x), x.shape), axis=-1))


def _of_nothing(op: str, dtype: Dtype, shape: tuple[int, ...]) -> Tensor:
    if op != "mean":
        return Tensor(dtype, np.zeros(shape, dtype.storage))
    nan = nearest(np.full(shape, np.nan), dtype.part)
    return from_parts(dtype, nan, nan) if dtype.kind is Kind.COMPLEX else nan


def _reduce_rows(op: str, rows: Array, dtype: Dtype, rules: Rules) -> Answer:
    if dtype.is_a(Kind.WHOLE):
        return Answer(wrapped(dtype, getattr(np, op)(rows, axis=-1)))
    if op in ("max", "min"):
        return floats.extreme(op == "min", rows, -1, dtype, rules)
    divisor = rows.shape[-1] if op == "mean" else 1
    terms = Terms((rows * 1.0 if rows.dtype.kind in "iu" else rows,), (-1,), _row_sums, divisor)
    return accumulate(terms, dtype, rules)


def _row_sums(rows: Array) -> Array:
    return np.asarray(rows.sum(axis=-1), rows.dtype)


def matmul(call: Call, rules: Rules) -> Answer:
    dtype = working_dtype(call, rules)
    # A subnormal of bf16 is one of f32 too, which its cast may flush.
    operands = (
        x if x.dtype is dtype or x.dtype.is_a(Kind.WHOLE) else cast(x, dtype, rules).tensor
        for x in call.inputs
    )
    a, b = (numbers(x, rules) for x in operands)
    if dtype.is_a(Kind.INTEGERS):
        answer = Answer(wrapped(dtype, a.view(np.uint64) @ b.view(np.uint64)))
        return answer.mark("int_matmul", all(x.dtype.bits == 8 for x in call.inputs))
    return accumulate(Terms((a, b), (-1, -2), np.matmul), dtype, rules)


def _scaled(x: Tensor, scale: Tensor, rules: Rules) -> Array:
    """Exact, since the two have at most 11 and 24 bits."""
    values, scales = numbers(x, rules), np.atleast_2d(numbers(scale, rules))
    if not values.size:
        return np.zeros(x.shape)
    rows, columns = scales.shape
    blocks = values.reshape(rows, x.shape[0] // rows, columns, -1)
    return np.asarray((blocks * scales[:, None, :, None]).reshape(x.shape))


@lru_cache(maxsize=128)  # the cases of one pair of dtypes have the same inputs for each result
def _scaled_terms(inputs: tuple[Tensor, ...], rules: Rules) -> Terms:
    a, b, a_scale, b_scale = inputs
    factors = _scaled(a, a_scale, rules), _scaled(b, b_scale, rules)
    return Terms(factors, (-1, -2), np.matmul, allows_tf32=False)


def scaled_matmul(call: Call, rules: Rules) -> Answer:
    assert call.dtype
    return accumulate(_scaled_terms(call.inputs, rules), call.dtype, rules)
