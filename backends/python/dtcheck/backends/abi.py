"""The plugin header, mirrored in ctypes. The dtype and operation tables are read from C.

`DTYPES` and `OPS` map a name to its row, and `DTYPE_BY_ID` and `OP_BY_ID` an id. Members keep
their C names, but for `dt_call.in` and `.out`, which are `Call.inputs` and `.outputs`.
"""

import re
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
from typing import NamedTuple

ABI_VERSION = 1
MAX_RANK = 16
MAX_INPUTS = 4
MAX_OUTPUTS = 2
HOST_SCALAR = 1
NO_AXIS = -(2**31)
NATIVE, EMULATED = range(2)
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


def _rows(header: str) -> list[tuple[int, list[str]]]:
    """The id and the cells of each row of the table in a header."""
    here = Path(__file__).resolve().parent
    # Installing copies the headers to this folder; a checkout has them in the reference.
    folder = here if (here / header).exists() else here.parents[3] / "reference/include/dtcheck"
    rows = re.findall(r"^ +X\((.*?)\)", (folder / header).read_text(), re.MULTILINE)
    return list(enumerate((re.findall(r"\w+", row) for row in rows), start=1))


DTYPE_BY_ID = {
    number: Dtype(number, name, numpy_name, kind, int(bits))
    for number, (_, name, numpy_name, kind, bits, *_) in _rows("dtype.h")
}
OP_BY_ID = {
    number: Operation(number, name, form, int(inputs), int(outputs), gives)
    for number, (_, name, form, inputs, outputs, _, gives) in _rows("op.h")
}
DTYPES = {row.name: row for row in DTYPE_BY_ID.values()}
OPS = {row.name: row for row in OP_BY_ID.values()}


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
    )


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
    )
