"""The reference library through ctypes."""

import ctypes
from ctypes import Structure, c_int32, c_uint8

import ml_dtypes  # noqa: F401 (teaches numpy the names of the narrow dtypes)
import numpy as np
import pytest

from dtcheck.backends.abi import HOST_SCALAR, NO_AXIS, Call, Error

STATUSES = ["ok", "unsupported", "dtype", "shape", "value", "memory", "device", "internal"]


class Rules(Structure):
    _fields_ = (("value", c_uint8 * 60), ("default_float", c_int32))


class Library:
    """Names dtypes as numpy does."""

    def __init__(self, path):
        self.c = ctypes.CDLL(str(path))

    def dtype(self, name):
        found = self.c.dt_find_dtype(name.encode())
        assert found, name
        return found

    def op(self, name):
        found = self.c.dt_find_op(name.encode())
        assert found, name
        return found

    def rules(self, **values):
        rules = Rules()
        for name, value in values.items():
            rule = self.c.dt_find_rule(name.encode())
            rules.value[rule] = self.c.dt_find_rule_value(rule, value.encode())
        return rules

    def compute(self, op, operands, dtype, axis=NO_AXIS, rules=None):
        """The result in `dtype`. An operand is an array, or a Python number."""
        call = Call(size=ctypes.sizeof(Call), op=self.op(op), axis=axis)
        call.dtype = self.dtype(np.dtype(dtype).name)
        arrays = [np.asarray(operand) for operand in operands]
        for view, array, operand in zip(call.inputs, arrays, operands, strict=False):
            view.data, view.dtype = array.ctypes.data, self.dtype(array.dtype.name)
            view.rank, view.flags = array.ndim, 0 if array is operand else HOST_SCALAR
            view.shape[: array.ndim] = array.shape
            view.strides[: array.ndim] = [step // array.itemsize for step in array.strides]
        error, out = Error(), call.outputs[0]
        arguments = [ctypes.byref(each) for each in (call, rules or Rules(), error)]
        assert self.c.dt_prepare(*arguments) == 0, error.message
        result = np.empty(out.shape[: out.rank], dtype)
        out.data, out.dtype = result.ctypes.data, call.dtype
        assert self.c.dt_compute(*arguments) == 0, error.message
        return result

    def result_dtype(self, rules, op, operands):
        """A dtype id or a status name. An operand is (dtype, rank), or a Python number."""
        call = Call(size=ctypes.sizeof(Call), op=self.op(op))
        scalars = []
        for view, operand in zip(call.inputs, operands, strict=False):
            if isinstance(operand, tuple):
                view.dtype, view.rank = self.dtype(operand[0]), operand[1]
            else:
                scalars.append(np.array(operand))
                view.dtype, view.flags = self.dtype(scalars[-1].dtype.name), HOST_SCALAR
                view.data = scalars[-1].ctypes.data
        result, error = c_int32(), Error()
        status = self.c.dt_result_dtype(*map(ctypes.byref, (call, rules, result, error)))
        assert bool(status) == bool(error.message)
        return STATUSES[status] if status else result.value


@pytest.fixture(scope="session")
def library(build):
    return Library(next((build / "lib").glob("libdtcheck.[sd][oy]*")))
