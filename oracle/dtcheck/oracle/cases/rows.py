"""The cases of scans, arg reductions, `prod` and the operations on rows."""

import math
from collections.abc import Iterator

import numpy as np

from ..dtypes import BOOL, F16, F32, F64, Dtype, Kind
from ..ops import OPS, Gives, Op, original
from ..random_bits import Random
from ..rounding import nearest
from ..tensor import Array, Call, Tensor
from . import row_inputs, samples, scan_inputs, shapes
from .addends import drawn, held, small_unit
from .case import Case, Check, answered, case

_EXPONENTIALS = ("softmax", "log_softmax", "logsumexp")
_LENGTHS = (1, 2, 3, 4, 7, 8, 15, 16, 17, 31, 32, 33, 64, 65, 127, 128, 131)
_MATRICES: tuple[tuple[shapes.Shape, int], ...] = (((5, 67), 0), ((37, 7), 0), ((7, 37), 1))


def operations() -> list[Op]:
    forms = ("reduce", "along_axis", "norm")
    return [op for op in OPS.values() if op.form in forms and op not in original("reduce")]


def cases() -> Iterator[Case]:
    for op in operations():
        for dtype in op.takes:
            yield from cases_of(op, dtype)


def cases_of(op: Op, dtype: Dtype) -> Iterator[Case]:
    yield case((op.name, dtype, "values"), _values, op, dtype)
    yield case((op.name, dtype, "layout"), _layout, op, dtype)


def _check(op: Op, x: Tensor, axis: int | None, epsilon: float = row_inputs.EPSILONS[0]) -> Check:
    """A norm works along the last axis, whatever `axis` is."""
    if op.form != "norm":
        return answered(Call(op.name, (x,), axis=axis))
    operands = {
        "x": x,
        "w": held(x.dtype, row_inputs.weights(x.shape[-1])),
        "b": held(x.dtype, row_inputs.biases(x.shape[-1])),
        "e": nearest(epsilon, F64).as_scalar(),
    }
    return answered(Call(op.name, tuple(operands[role] for role in op.roles)))


def _hard_rows(op: Op, dtype: Dtype) -> Iterator[tuple[Tensor, float]]:
    """Each with the epsilon for a norm."""
    usual = row_inputs.EPSILONS[0]
    if op.accuracy.kind != "row":
        others = {"cumulative_sum": scan_inputs.addends, "prod": scan_inputs.factors}
        yield from ((x, usual) for x in others.get(op.name, scan_inputs.contenders)(dtype))
        return
    if op.name in _EXPONENTIALS:
        found = [(rows, usual) for rows in row_inputs.logits(dtype)]
        found += [(row_inputs.long_peaked_logits(), usual)] if op.form == "reduce" else []
    else:
        found = list(row_inputs.spreads(dtype, op.form == "norm"))
    # A long row takes over a megabyte with its bounds. Its sums overflow f16, and f32 shows most.
    if dtype in (F16, F32) or op.name == "var":
        long = row_inputs.long_logits if op.name in _EXPONENTIALS else row_inputs.long_spread
        found.append((long(), usual))
    yield from ((held(dtype, rows), epsilon) for rows, epsilon in found)


def _transposed(check: Check) -> Check:
    call, (answer,) = check
    x = Tensor(call.inputs[0].dtype, call.inputs[0].data.T)
    answer = answer if OPS[call.op].form == "reduce" else answer.with_last_axis_at(0)
    return Call(call.op, (x,), axis=0), (answer,)


def _values(op: Op, dtype: Dtype) -> Iterator[Check]:
    for x, epsilon in _hard_rows(op, dtype):
        count, length = x.shape
        if count == 1:
            yield _check(op, x[0], None if op.form == "reduce" else 0, epsilon)
            continue
        yield (check := _check(op, x, 1, epsilon))
        if op.form != "norm" and 7 <= length <= 131:
            yield _transposed(check)
    if dtype is BOOL:
        yield _check(op, samples.STRAY_BOOLS, 0)


def _plain_rows(op: Op, dtype: Dtype, count: int, length: int) -> Tensor:
    """Rows in which every element counts, and the first and the last most of all."""
    random, shape = Random("plain rows", count, length), (count, length)
    if op.name == "prod":
        return held(dtype, scan_inputs.plain_factors(dtype, random, shape))
    if op.name == "cumulative_sum":
        return drawn(dtype, _small_terms, dtype, random, shape)
    if op.gives is Gives.INDEX:
        # The last element is an extreme. In three rows of four, it ties with an earlier one.
        first, places = random.integers(0, length - 1, (count, 1)), np.arange(length)
        first[::4] = length - 1
        decides = (places == first) | (places == length - 1)
        return held(dtype, (decides == (op.name == "argmax")) * 1.0)
    rows = random.uniform(-4, -1, shape)
    rows[0::2, -1:] += 3
    rows[1::2, :1] += 3
    rows[1::2] += 3.5  # the others have a logsumexp near 0, whose ulp hides little
    return held(dtype, rows)


def _small_terms(dtype: Dtype, random: Random, shape: tuple[int, int]) -> Array:
    """Signs alternate in floats, so that a narrow sum stays small and shows each term."""
    if dtype.is_a(Kind.WHOLE):
        return random.integers(0, 1, shape) if dtype is BOOL else random.integers(1, 3, shape)
    signs = np.resize([1, -1], shape[1]) * random.signs((shape[0], 1))
    return np.asarray(random.integers(1, 2, shape) * signs * small_unit(dtype, shape[1]))


def _along(op: Op, dtype: Dtype, shape: shapes.Shape, axis: int | None) -> Check:
    if axis is None:
        return _check(op, _plain_rows(op, dtype, 1, math.prod(shape)).reshape(shape), None)
    axis = len(shape) - 1 if op.form == "norm" else axis
    others = (*shape[:axis], *shape[axis + 1 :])
    rows = _plain_rows(op, dtype, math.prod(others), shape[axis]).reshape((*others, shape[axis]))
    return _check(op, Tensor(dtype, np.moveaxis(rows.data, -1, axis)), axis)


def _layout(op: Op, dtype: Dtype) -> Iterator[Check]:
    is_cheap = op.form == "reduce" and op.accuracy.kind != "row"
    for length in range(1, 132) if is_cheap and dtype is F32 else _LENGTHS:
        yield _along(op, dtype, (4 if is_cheap else 2, length), 1)
    for shape, axis in (*shapes.WITH_AXES, *_MATRICES, ((33,), 0)):
        is_defined = shape[axis] or op.name in ("cumulative_sum", "prod")
        if is_defined and (op.form != "norm" or axis in (len(shape) - 1, 4)):
            yield _along(op, dtype, shape, axis)
    if op.form == "reduce":
        yield from (_along(op, dtype, shape, None) for shape in ((), (5, 5), shapes.HIGH_RANK))
    if op.accuracy.kind != "row":
        yield _check(op, scan_inputs.with_every_digit(dtype, op.gives is Gives.INDEX), 1)
    if op.gives is Gives.INDEX:  # one element decides each row, from each place in turn
        diagonal = np.eye(67, dtype=bool) == (op.name == "argmax")
        yield (check := _check(op, held(dtype, diagonal * 1.0), 1))
        yield _transposed(check)
