"""Each binary operation, between a tensor and a 0-d tensor whose value the tensor's dtype lacks.

These calls share a `promote` case, which a profile's entry for one operation does not select. So
the values are positive, and no rule of a single operation changes a result.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..casts import cast
from ..compute import compute
from ..dtypes import BOOL, Dtype, Kind
from ..ops import CONDITION, Gives, Op, original
from ..promotion import is_loner, promote
from ..rules import OPEN_MASKS, Rules
from ..tensor import Array, Call, Tensor, joined, wrapped
from .case import Check, answered, elements
from .samples import finite, from_integers, with_neighbours

LENGTH = 19  # a vector of 16 and a tail
INEXACT = 2.7
ACROSS_KINDS = (("i8", "f32"), ("i32", "f64"))


def is_wider(wide: Dtype, narrow: Dtype) -> bool:
    if narrow is wide or is_loner(narrow) or is_loner(wide):
        return False
    kinds = (Kind.INTEGERS, Kind.FLOATS, Kind.COMPLEX)
    alike = any(narrow.is_a(kind) and wide.is_a(kind) for kind in kinds)
    return (alike and promote(narrow, wide) is wide) or (narrow.name, wide.name) in ACROSS_KINDS


def checks(narrow: Dtype, wide: Dtype) -> Iterator[Check]:
    for op in original("elementwise"):
        if op.value_count != 2 or narrow not in op.takes or wide not in op.takes:
            continue
        x = _tensor(op, narrow)
        for place in (1, 0):
            # No quotient by such a complex number is the same by every method.
            if (op.name, wide.kind, place) != ("divide", Kind.COMPLEX, 1):
                call = _call(op, x, _zero_d(op, narrow, wide, place), place)
                kept = np.flatnonzero(_is_pinned(call, narrow))
                call = elements(call, np.resize(kept, LENGTH))
                yield answered(call)


def _is_shift(op: Op) -> bool:
    return op.name.endswith("_shift")


def _complex(dtype: Dtype, values: list[complex]) -> Tensor:
    return Tensor(dtype, np.array(values, dtype.numpy).view(dtype.storage))


def _tensor(op: Op, dtype: Dtype) -> Tensor:
    """It has what the 0-d value becomes in this dtype, whether that rounds, wraps or saturates."""
    zero = [0] if op.gives is Gives.TRUTH else []
    if dtype.kind is Kind.COMPLEX:
        near = [INEXACT + 0.1j] if op.gives is Gives.COMPARISON else []
        return _complex(dtype, [*near, *zero, 1, 2, 0.5, 4])
    if dtype.is_a(Kind.INTEGERS):
        large = [] if op.name == "pow" or _is_shift(op) else [100, dtype.highest, 77]
        return from_integers(dtype, [*zero, 3, 1, 2, 7, 4, *large])
    around = with_neighbours(finite(INEXACT * np.array([1, 2, 0.5]), dtype))
    return joined(around, finite(np.array([*zero, 1, 2, 0.25, 3, 7.3, 0.1, 11, 1.9, 5]), dtype))


def _zero_d(op: Op, narrow: Dtype, wide: Dtype, place: int) -> Tensor:
    """For a logical operation, a value that becomes zero in the narrow dtype, if there is one."""
    logical = op.gives is Gives.TRUTH
    if wide.is_a(Kind.INTEGERS):
        # A shift past the narrow width is open. With this count, only the results overflow.
        number = narrow.bits - 1 if _is_shift(op) and place else 2**narrow.bits + 3 * (not logical)
        return from_integers(wide, [number])[0]
    tiny = narrow.part.least / 4 if not narrow.is_a(Kind.INTEGERS) else 0.25
    value = tiny if logical and tiny >= wide.part.least_normal else INEXACT
    if wide.kind is Kind.COMPLEX:
        return _complex(wide, [value if logical else value + 0.1j])[0]
    return finite(np.array([value]), wide)[0]


def _call(op: Op, x: Tensor, zero_d: Tensor, place: int) -> Call:
    values = [x, zero_d] if place else [zero_d, x]
    condition = wrapped(BOOL, np.arange(x.data.size) % 3 == 0)
    return Call(op.name, tuple(condition if r == CONDITION else values.pop(0) for r in op.roles))


def _is_pinned(call: Call, narrow: Dtype) -> Array:
    """In the wide dtype, and in the narrow one too, which a backend may choose for floats."""
    calls = [call]
    if narrow.is_a(Kind.FLOATS):
        inputs = tuple(x if x.shape else cast(x, narrow).tensor for x in call.inputs)
        calls.append(replace(call, inputs=inputs))
    pinned = []
    for each in calls:
        (answer,), (other,) = compute(each), compute(each, Rules(division="reciprocal"))
        pinned.append(~answer.marked(*OPEN_MASKS) & (answer.tensor.data == other.tensor.data))
    return np.asarray(np.all(pinned, axis=0))
