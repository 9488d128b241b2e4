"""The plugin header, mirrored in ctypes. The tables come from the build.

`DTYPES`, `OPS` and `BLOCK_FORMATS` map a name to its row, and `DTYPE_BY_ID` and its like an id.
`ROLES` and `ACCURACY` map an operation's name to the rest of its row. Members keep their C names,
but for `dt_call.in` and `.out`, which are `Call.inputs` and `.outputs`.
"""

import json
import os
from collections.abc import Sequence
from ctypes import (
    CFUNCTYPE,
    Structure,
    c_char,
    c_char_p,
    c_int32,
    c_int64,
    c_uint32,
    c_uint64,
    c_void_p,
)
from pathlib import Path
from typing import Any, NamedTuple

ABI_VERSION = 1
MAX_RANK = 16
MAX_INPUTS = 4
INPUTS_END = 5
MAX_OUTPUTS = 2
CALL_DESCRIPTIONS = 2
HOST_SCALAR = 1
NO_AXIS = -(2**31)
NATIVE, EMULATED = range(2)
DENSE_OPERANDS = 1
DENSE_OPERANDS, OPAQUE_MEMORY = 1, 2
(
    OK,
    UNSUPPORTED,
    ERROR_DTYPE,
    ERROR_SHAPE,
    ERROR_VALUE,
    ERROR_MEMORY,
    ERROR_DEVICE,
    ERROR_INTERNAL,
) = range(8)


class Dtype(NamedTuple):
    """A row of DT_DTYPES. `kind` is the C name without its prefix, such as "SMALL_FLOAT"."""

    id: int
    name: str
    numpy_name: str
    kind: str
    bits: int


class Operation(NamedTuple):
    """A row of DT_OPS. `form` and `gives` are the C names without their prefixes."""

    id: int
    name: str
    form: str
    inputs: int
    outputs: int
    gives: str


class BlockFormat(NamedTuple):
    """A row of DT_BLOCK_FORMATS."""

    id: int
    name: str
    elements: int
    bytes: int


class Accuracy(NamedTuple):
    """A dt_accuracy. `kind` is the C name without its prefix, such as "ULPS"."""

    kind: str
    ulps: float
    roundoffs: float


def _load_tables() -> Any:
    """A build or an install has them beside this package. The sources use their build's."""
    beside = Path(__file__).parent.with_name("tables.json")
    if beside.exists():
        return json.loads(beside.read_bytes())
    build = os.environ.get("DTCHECK_BUILD") or Path(__file__).resolve().parent / "../../../../build"
    built = Path(build, "lib/dtcheck/python/dtcheck/tables.json").resolve()
    if not built.exists():
        raise ImportError(
            f"neither {beside} nor {built} exists; install dtcheck again, or in a checkout run "
            "`cmake --preset release` or set DTCHECK_BUILD"
        )
    return json.loads(built.read_bytes())


_TABLES = _load_tables()
_OP_ROWS = {number: row for number, row in enumerate(_TABLES["operations"]) if row}
DTYPE_BY_ID = {number: Dtype(number, *row) for number, row in enumerate(_TABLES["dtypes"]) if row}
OP_BY_ID = {number: Operation(number, *row[:5]) for number, row in _OP_ROWS.items()}
ROLES: dict[str, str] = {row[0]: row[5] for row in _OP_ROWS.values()}
ACCURACY = {row[0]: Accuracy(*row[6:]) for row in _OP_ROWS.values()}
DTYPES = {row.name: row for row in DTYPE_BY_ID.values()}
OPS = {row.name: row for row in OP_BY_ID.values()}
BLOCK_FORMAT_BY_ID = {n: BlockFormat(n, *row) for n, row in enumerate(_TABLES["blocks"]) if row}
BLOCK_FORMATS = {row.name: row for row in BLOCK_FORMAT_BY_ID.values()}


def values_among(op: Operation, inputs: Sequence[Any]) -> list[Any]:
    """Those of an operation's inputs that are promoted together."""
    return [x for x, role in zip(inputs, ROLES[op.name], strict=True) if role == "x"]


class Error(Structure):
    _fields_ = (("message", c_char * 2048),)


class View(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("dtype", c_int32),
        ("rank", c_int32),
        ("flags", c_uint32),
        ("reserved", c_uint32),
        ("shape", c_int64 * MAX_RANK),
        ("strides", c_int64 * MAX_RANK),
    )


class Description(Structure):
    _fields_ = (
        ("name", c_char * 32),
        ("dtype", c_int32),
        ("bits", c_int32),
        ("size", c_int32),
        ("exponent_bits", c_int32),
        ("mantissa_bits", c_int32),
        ("bias", c_int32),
        ("specials", c_int32),
        ("has_sign", c_int32),
        ("has_zero", c_int32),
        ("reserved", c_int32),
    )


class Call(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("op", c_int32),
        ("dtype", c_int32),
        ("axis", c_int32),
        ("block_size", c_int64),
        ("count", c_int64),
        ("symmetric", c_int32),
        ("reserved", c_uint32),
        ("inputs", View * MAX_INPUTS),
        ("outputs", View * MAX_OUTPUTS),
        ("fifth_input", View),
        ("block_format", c_int32),
        ("bit_count", c_int32),
        ("in_offsets", c_uint64 * INPUTS_END),
        ("out_offsets", c_uint64 * MAX_OUTPUTS),
        ("descriptions", Description * CALL_DESCRIPTIONS),
    )


CALL_FIRST_SIZE = Call.fifth_input.offset


# Every pointer is a c_void_p: a caller passes byref(...), and a callback receives a plain address,
# which costs far less than a pointer object.
CallFunction = CFUNCTYPE(c_int32, c_void_p, c_void_p)
DtypeFunction = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)
DeviceFunction = CFUNCTYPE(c_void_p)
ThreadsFunction = CFUNCTYPE(None, c_int32)
_CopyFunction = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_uint64, c_void_p)


class Backend(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("abi_version", c_uint32),
        ("name", c_char_p),
        ("version", c_char_p),
        ("supports", CallFunction),
        ("run", CallFunction),
        ("result_dtype", DtypeFunction),
        ("open", CFUNCTYPE(c_int32, c_void_p, c_void_p)),
        ("device", DeviceFunction),
        ("set_threads", ThreadsFunction),
        ("allocate", CFUNCTYPE(c_int32, c_uint64, c_void_p, c_void_p)),
        ("release", CFUNCTYPE(None, c_void_p)),
        ("upload", _CopyFunction),
        ("download", _CopyFunction),
        ("synchronise", CFUNCTYPE(c_int32, c_void_p)),
        ("copy", _CopyFunction),
        ("start_timer", CFUNCTYPE(c_int32, c_void_p)),
        ("stop_timer", CFUNCTYPE(c_int32, c_void_p, c_void_p)),
        ("evidence", c_uint32),
        ("reserved", c_uint32),
        ("call_size", c_uint64),
        ("flags", c_uint64),
        ("upload_at", CFUNCTYPE(c_int32, c_void_p, c_uint64, c_void_p, c_uint64, c_void_p)),
        ("download_at", CFUNCTYPE(c_int32, c_void_p, c_void_p, c_uint64, c_uint64, c_void_p)),
        ("pin", CFUNCTYPE(c_int32, c_void_p, c_uint64, c_void_p)),
        ("unpin", CFUNCTYPE(None, c_void_p)),
    )
