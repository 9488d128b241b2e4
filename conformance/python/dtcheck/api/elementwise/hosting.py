"""In a worker: gives the kernel an operation, and lets the judge call the reference."""

import ctypes
from collections.abc import Callable
from ctypes import c_double, c_int32, c_int64, c_void_p
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from dtcheck.api.elementwise.reference import Reference, Values
from dtcheck.backends import abi
from dtcheck.backends.bridge import Bridge

OP_OWN = 65536  # DT_OP_OWN
KERNEL = "kernel"  # its name in the backend module, where the user's might mean something else
REFERENCE = "reference"  # an attribute of its own, so that in_process can run it in the caller

_Callback = ctypes.CFUNCTYPE(c_int32, c_void_p, c_int64, c_int32, c_void_p, c_void_p)


def _rows(address: int, count: int, width: int) -> Any:
    return np.ndarray(
        (count, width), float, memoryview((c_double * (count * width)).from_address(address))
    )


def evaluate(reference: Reference, rows: Any, in_full: int) -> Any:
    columns = list(rows.T)
    return reference.in_full(columns) if in_full else reference.values(columns)


@dataclass(frozen=True)
class OwnFunction:
    """The attribute `own_function` of a backend module."""

    name: str
    inputs: int
    result_id: int

    def install(self, worker: ctypes.CDLL, bridge: Bridge, module: Any) -> Callable[..., int]:
        """The caller keeps what this returns for as long as the worker runs."""
        inputs = self.inputs
        operation = abi.Operation(OP_OWN, self.name, "ELEMENTWISE", inputs, 1, "COMMON")
        bridge.add_own_function(operation, getattr(module, KERNEL))
        callback = _Callback(partial(self._answer, getattr(module, REFERENCE)))
        worker.dt_hosted_describe_function(self.name.encode(), inputs, self.result_id, callback)
        return callback

    def _answer(
        self, reference: Any, inputs: int, count: int, in_full: int, results: int, error: int
    ) -> int:
        """An own_reference; see conformance/judge/own_function.h."""
        try:
            found = reference(_rows(inputs, count, self.inputs), in_full)
            _rows(results, count, len(Values._fields) if in_full else 1).T[:] = found
        except BaseException as problem:  # none may pass into C
            message = (str(problem) or type(problem).__name__).encode(errors="replace")
            abi.Error.from_address(error).message = message[: ctypes.sizeof(abi.Error) - 1]
            return abi.ERROR_VALUE
        return abi.OK
