"""The cases of elementwise operations."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..compute import compute
from ..dtypes import BOOL, Dtype, Kind
from ..ops import CONDITION, Op, of_form
from ..random_bits import Random
from ..rules import OPEN_MASKS
from ..tensor import Call, Tensor, wrapped
from . import function_inputs, mirrored_pairs, operands, samples, scalars, triples
from .case import BODY_AND_TAIL, Case, Check, answered, case, no_checks, split_by_openness

BROADCASTS = (
    ((5, 1), (1, 7)),
    ((3, 67), (67,)),
    ((67, 1), (67, 3)),
    ((), (67,)),
    ((67,), ()),
    ((0, 1), (3,)),
    ((2, 1, 3, 1, 2, 1), (2, 1, 2, 1, 3)),
)
TRIPLE_BROADCASTS = (((67,), (), ()), ((3, 67), (67,), (3, 1)))


def cases() -> Iterator[Case]:
    for op in of_form("elementwise"):
        for dtype in op.takes:
            yield from cases_of(op, dtype)


def cases_of(op: Op, dtype: Dtype) -> Iterator[Case]:
    name = (op.name, dtype, dtype) if op.inputs == 2 else (op.name, dtype)
    yield case((*name, "values"), _values, op, dtype)
    if op.inputs == 1:
        yield case((*name, "layout"), no_checks)
    else:
        yield case((*name, "layout"), _broadcasts, op, dtype)
        yield case((op.name, dtype, "scalar", "values"), scalars.checks, op, dtype)


def _with_condition(
    op: Op, values: Sequence[Tensor], random: Random, shape: tuple[int, ...]
) -> tuple[Tensor, ...]:
    """The inputs: the values, and random bools where the row has a condition."""
    rest = iter(values)
    return tuple(
        samples.random_elements(BOOL, random, shape) if role == CONDITION else next(rest)
        for role in op.roles
    )


def _hard_values(op: Op, dtype: Dtype) -> list[tuple[Tensor, ...]]:
    """The value operands of each call."""
    if op.name in triples.MAKERS:
        return [triples.MAKERS[op.name](dtype)]
    if op.value_count == 2 and mirrored_pairs.serves(dtype):
        return list(mirrored_pairs.pairs(dtype))
    if op.name == "pow" or not op.is_function:
        return [operands.values(op.name, dtype, op.value_count)]
    if op.inputs == 1:
        return [(x,) for x in function_inputs.singles(op.name, dtype)]
    return [function_inputs.pairs(op.name, dtype)]


def _values(op: Op, dtype: Dtype) -> Iterator[Check]:
    random = Random(op.name, dtype)
    for index, values in enumerate(_hard_values(op, dtype)):
        inputs = _with_condition(op, values, random, values[0].shape)
        is_mirrored = index > 0 and op.inputs == 2 and mirrored_pairs.serves(dtype)
        split = mirrored_pairs.split_by_bounds if is_mirrored else split_by_openness
        yield from split(Call(op.name, inputs))
    for x in function_inputs.for_sweep(op.name, dtype):
        yield answered(Call(op.name, (x,), sweep_only=True))
    if op.name in ("trunc_divide", "fmod") and dtype.kind is Kind.SIGNED:
        # In a call of its own, as an error for a zero divisor would hide a crash here.
        pair = (wrapped(dtype, np.full(BODY_AND_TAIL, x)) for x in (dtype.lowest, -1))
        yield answered(Call(op.name, tuple(pair)))
    if inputs[0].dtype is BOOL:
        strays = Tensor(BOOL, np.resize(samples.STRAY_BOOLS.data, BODY_AND_TAIL))
        others = (Tensor(x.dtype, np.resize(x.data, strays.shape)) for x in inputs[1:])
        yield answered(Call(op.name, (strays, *others)))


def _closed_pools(op: Op, dtype: Dtype) -> list[Tensor]:
    """Elements for each value operand, no combination of which is open."""
    pool = samples.landmarks(dtype)[:24]
    if op.name in ("trunc_divide", "fmod") and dtype.is_a(Kind.INTEGERS):
        pool = pool[np.argsort(pool.data != 7, kind="stable")]  # a lone 1 would hide faults
    if op.value_count == 3 and dtype.is_a(Kind.FLOATS):
        pool = pool[~np.isnan(pool.floats())]  # or most results would be NaN
    if dtype.kind is Kind.COMPLEX:
        pool = operands.moderate_complex(dtype, Random("pool", dtype), 8)
    axes = range(op.value_count)
    spread = [(-1, *[1] * (len(axes) - 1 - axis)) for axis in axes]
    (answer,) = compute(_call(op, [pool.reshape(shape) for shape in spread]))
    left = np.array(np.broadcast_to(answer.marked(*OPEN_MASKS, "zero_sign"), answer.tensor.shape))
    kept = np.ones((len(axes), pool.data.size), bool)
    while left.any():
        # Drop the element with the largest share of open combinations, but never a pool's last.
        sizes = kept.sum(1)
        counts = [np.moveaxis(left, axis, 0).reshape(pool.data.size, -1).sum(1) for axis in axes]
        axis = max(axes, key=lambda k: (sizes[k] > 1, counts[k].max() * sizes[k], k))
        worst = counts[axis].argmax()
        kept[axis, worst] = np.moveaxis(left, axis, 0)[worst] = False
    return [pool[keep] for keep in kept]


def _call(op: Op, values: Sequence[Tensor]) -> Call:
    shape = np.broadcast_shapes(*(x.shape for x in values))[-1:]
    return Call(op.name, _with_condition(op, values, Random(op.name, shape), shape))


def _broadcasts(op: Op, dtype: Dtype) -> Iterator[Check]:
    random, pools = Random("broadcast", dtype), _closed_pools(op, dtype)
    for shapes in BROADCASTS + TRIPLE_BROADCASTS * (op.value_count == 3):
        # A lone operand is the first of its pool: an everyday number, which hides nothing.
        values = [
            Tensor(dtype, random.choice(pool.data[: None if math.prod(shape) > 1 else 1], shape))
            for pool, shape in zip(pools, itertools.cycle(shapes))
        ]
        yield answered(_call(op, values))
