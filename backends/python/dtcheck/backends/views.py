"""Reads a dt_call in place, as numpy arrays over the caller's own memory."""

import struct
import sys
from ctypes import c_char, sizeof
from typing import Any

import ml_dtypes  # noqa: F401 (teaches numpy the names of the narrow dtypes)
import numpy as np

from dtcheck.backends import abi, described
from dtcheck.backends.arguments import Parameters

# It gains each described format from the calls that have it.
NUMPY_DTYPES = {row.id: np.dtype(row.numpy_name) for row in abi.DTYPE_BY_ID.values()}

# A run makes some 500,000 small calls, and a ctypes object for each view would cost more than the
# operation does. So one buffer stands for all memory, and an address is an offset into it. It
# starts at 1, as a buffer may not be NULL.
_MEMORY: Any = (c_char * (sys.maxsize - 1)).from_address(1)
_read_call = struct.Struct("4xiiiqqi").unpack_from
_read_head = struct.Struct("Ii").unpack_from
_read_appended = struct.Struct(f"{abi.Call.block_format.offset}xii").unpack_from
_read_view = struct.Struct("PiiI").unpack_from
_READ_EXTENTS = [
    struct.Struct(f"{abi.View.shape.offset}x{rank}q{8 * (abi.MAX_RANK - rank)}x{rank}q").unpack_from
    for rank in range(abi.MAX_RANK + 1)
]
_INPUTS = [abi.Call.inputs.offset + i * sizeof(abi.View) for i in range(abi.MAX_INPUTS)]
_INPUTS.append(abi.Call.fifth_input.offset)
_OUTPUTS = [abi.Call.outputs.offset + i * sizeof(abi.View) for i in range(abi.MAX_OUTPUTS)]
_CALL_SIZE = sizeof(abi.Call)
_DESCRIPTION_SIZE = sizeof(abi.Description)
_DESCRIPTIONS_END = abi.Call.descriptions.offset + abi.Call.descriptions.size
_read_described_ids = struct.Struct(
    f"{abi.Call.descriptions.offset + abi.Description.dtype.offset}xi{_DESCRIPTION_SIZE - 4}xi"
).unpack_from


class ShortCallError(Exception):
    """The call is shorter than any release's."""


def operation(call: int) -> abi.Operation | None:
    """Comes before any other read. Raises ShortCallError or NotImplementedError where
    dt_call_check fails, and the latter also if the call has no room for the operation's inputs."""
    size, number = _read_head(_MEMORY, call - 1)
    op = abi.OP_BY_ID.get(number)
    for place, dtype in enumerate(described_ids(call)):
        start = call - 1 + abi.Call.descriptions.offset + place * _DESCRIPTION_SIZE
        NUMPY_DTYPES[dtype] = described.read(_MEMORY[start : start + _DESCRIPTION_SIZE])
    if size == _CALL_SIZE:
        return op
    if 0 < size < abi.CALL_FIRST_SIZE:
        raise ShortCallError(f"the call's size is {size}; start from dt_call_of()")
    if any(_MEMORY[call - 1 + _CALL_SIZE : call - 1 + size]):
        raise NotImplementedError("the call sets a newer field; use a newer dtcheck")
    if op and _INPUTS[op.inputs - 1] + sizeof(abi.View) > max(size, abi.CALL_FIRST_SIZE):
        raise NotImplementedError(f"the call has no room for the inputs of {op.name}")
    return op


def described_ids(call: int) -> tuple[int, ...]:
    """Of the described formats among the call's dtypes."""
    if _read_head(_MEMORY, call - 1)[0] < _DESCRIPTIONS_END:
        return ()
    numbers = _read_described_ids(_MEMORY, call - 1)
    return tuple(filter(None, numbers)) if numbers[0] else ()


def parameters(call: int) -> Parameters:
    _, dtype, axis, block_size, count, symmetric = _read_call(_MEMORY, call - 1)
    axis = None if axis == abi.NO_AXIS else axis
    given = Parameters(NUMPY_DTYPES.get(dtype), axis, block_size, count, bool(symmetric))
    if _read_head(_MEMORY, call - 1)[0] < abi.Call.bit_count.offset + abi.Call.bit_count.size:
        return given
    number, bit_count = _read_appended(_MEMORY, call - 1)
    if number and number not in abi.BLOCK_FORMAT_BY_ID:
        raise NotImplementedError(f"block format {number} is newer than this dtcheck")
    name = abi.BLOCK_FORMAT_BY_ID[number].name if number else None
    return Parameters(*given[:5], name, bit_count)


def inputs(call: int, count: int) -> list[Any]:
    """Arrays, and a Python number for each host scalar."""
    return [_operand(call + offset) for offset in _INPUTS[:count]]


def output(call: int, index: int) -> Any:
    return _operand(call + _OUTPUTS[index])


def output_dtype_id(call: int) -> int:
    return int(_read_view(_MEMORY, call + _OUTPUTS[0] - 1)[1])


def dtype_ids(call: int, count: int) -> tuple[int, list[int]]:
    """The call's own `dtype`, and those of its inputs."""
    inputs = [_read_view(_MEMORY, call + offset - 1)[1] for offset in _INPUTS[:count]]
    return _read_call(_MEMORY, call - 1)[1], inputs


def output_stand_in(call: int, index: int) -> Any:
    """A single element of an output's dtype and rank; None if its dtype is not known yet."""
    _, dtype, rank, _ = _read_view(_MEMORY, call + _OUTPUTS[index] - 1)
    return np.zeros([1] * rank, NUMPY_DTYPES[dtype]) if dtype in NUMPY_DTYPES else None


def tensor_dtypes(call: int, count: int) -> list[np.dtype[Any] | None]:
    """The dtypes of the inputs that are not host scalars; None for an unknown id."""
    heads = (_read_view(_MEMORY, call + offset - 1) for offset in _INPUTS[:count])
    return [NUMPY_DTYPES.get(dtype) for _, dtype, _, flags in heads if not flags & abi.HOST_SCALAR]


def stand_ins(call: int, count: int) -> list[Any]:
    """The host scalars, and for each tensor a single 1 of its dtype and rank."""
    operands = []
    for offset in _INPUTS[:count]:
        _, dtype, rank, flags = _read_view(_MEMORY, call + offset - 1)
        if flags & abi.HOST_SCALAR:
            operands.append(_operand(call + offset))
        else:
            operands.append(
                np.full([1] * rank, described.one(NUMPY_DTYPES[dtype]), NUMPY_DTYPES[dtype])
            )
    return operands


def _operand(view: int) -> Any:
    data, dtype_id, rank, flags = _read_view(_MEMORY, view - 1)
    dtype = NUMPY_DTYPES[dtype_id]
    extents = _READ_EXTENTS[rank](_MEMORY, view - 1)
    if not data:
        return np.empty(extents[:rank], dtype)
    size = dtype.itemsize
    strides = (extents[1] * size,) if rank == 1 else [step * size for step in extents[rank:]]
    array: Any = np.ndarray(extents[:rank], dtype, _MEMORY, data - 1, strides)
    return array.item() if flags & abi.HOST_SCALAR else array
