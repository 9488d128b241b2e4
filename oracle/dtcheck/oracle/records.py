"""A call and its answers as JSON, which a pack and an export share."""

from collections.abc import Callable

import numpy as np

from .cases.case import Check
from .dtypes import BOOL, C128, F64
from .manifest import Json
from .tensor import Answer, Size, Tensor

# Stores an array that has this role in its call, such as "in0" or "out0.open", and says where.
Store = Callable[[str, Tensor], bytes | str]


def call_record(check: Check, store: Store) -> Json:
    call, answers = check
    record = {
        "op": call.op,
        "dtype": call.dtype and call.dtype.name,
        "axis": call.axis,
        "block_size": call.block_size,
        "count": call.count,
        "symmetric": call.symmetric,
        "format": call.format and call.format.name,
        "bit_count": call.bit_count,
        "draws": call.draws,
        "inputs": [_tensor(f"in{n}", x, store) for n, x in enumerate(call.inputs)],
        "outputs": [_output(f"out{n}", answer, store) for n, answer in enumerate(answers)],
        "may_refuse": any(answer.may_refuse for answer in answers) or None,
        "added_later": call.added_later or None,
        "sweep_only": call.sweep_only or None,
        "enlarge_to": [_size(size) for size in call.enlarge_to] or None,
    }
    return {name: value for name, value in record.items() if value is not None}


def _size(size: Size) -> Json:
    return {name: value for name, value in vars(size).items() if value}


def _tensor(role: str, x: Tensor, store: Store) -> Json:
    assert x.data.dtype == x.dtype.storage
    record = {"dtype": x.dtype.name, "shape": x.shape, "at": store(role, x)}
    return {**record, "scalar": True} if x.scalar else record


def _output(role: str, answer: Answer, store: Store) -> Json:
    if answer.refused:
        return {"shape": answer.tensor.shape}
    record = _tensor(role, answer.tensor, store)
    for name, mask in sorted(answer.masks.items()):
        as_bytes = Tensor(BOOL, mask.view(np.uint8))
        record.setdefault("masks", {})[name] = store(f"{role}.{name}", as_bytes)
    for name, values in answer.bounds.items():
        dtype = C128 if values.dtype.kind == "c" else F64
        record[name] = store(f"{role}.{name}", Tensor(dtype, values.view(dtype.storage)))
    return record
