"""The kernels, data, check and memory copy of `dtcheck bench`, borrowed from its C code."""

import ctypes
import itertools
import math
from collections.abc import Callable
from ctypes import byref, c_bool, c_char, c_char_p, c_double, c_int32, c_int64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from dtcheck.backends import abi
from peers.race import Timer

Array = NDArray[Any]
PAGE = 4096


class CannotRun(Exception):
    """Ends the command with one line and status 2."""


def checked(function: Callable[..., int], *arguments: object) -> None:
    """Calls a C function that takes a dt_error last."""
    error = abi.Error()
    if function(*arguments, byref(error)) != abi.OK:
        raise CannotRun(error.message.decode(errors="replace"))


def load_library(path: Path, remedy: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(path.resolve()))
    except OSError as error:
        raise CannotRun(f"{error}; {remedy}") from error


def allocate(size: int) -> Array:
    """Bytes that start on a page, as the operands of `dtcheck bench` do."""
    memory = np.empty(size + PAGE, np.uint8)
    return memory[-memory.ctypes.data % PAGE :][:size]


def numpy_dtype(name: str) -> np.dtype[Any]:
    spelling = abi.DTYPES[name].numpy_name
    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, spelling, spelling))
    return dtype


def _give_memory(view: abi.View) -> Array:
    dtype = numpy_dtype(abi.DTYPE_BY_ID[view.dtype].name)
    shape = view.shape[: view.rank]
    array = allocate(math.prod(shape) * dtype.itemsize).view(dtype)
    transposed = view.rank == 2 and view.strides[1] != 1
    array = array.reshape(shape[::-1]).T if transposed else array.reshape(shape)
    if view.flags & abi.HOST_SCALAR:
        ctypes.memmove(array.ctypes.data, view.data, dtype.itemsize)
    view.data = array.ctypes.data
    return array


def _place_of(name: str, name_at: Callable[[int], bytes | None]) -> int:
    return list(itertools.takewhile(bool, map(name_at, itertools.count()))).index(name.encode())


class _Kernel(ctypes.Structure):
    _fields_ = (
        ("id", c_char * 64),
        *((name, c_int32) for name in ("op", "first", "second", "result", "shape", "scales")),
        *((name, c_int32) for name in ("format", "layout", "rank")),
        ("extents", c_int64 * 4),
    )


@dataclass
class Workload:
    """One kernel's call and its operands, which every contender shares."""

    id: str
    call: abi.Call
    inputs: list[Array]
    output: Array

    @property
    def op(self) -> str:
        return abi.OP_BY_ID[self.call.op].name

    @property
    def elements(self) -> int:
        return self.inputs[0].size

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in (*self.inputs, self.output) if array.ndim)


class Workloads:
    """Kernels with one output."""

    def __init__(self, build: Path) -> None:
        self._c = load_library(build / "lib/dtcheck/workloads.so", "build dtcheck, or give --build")
        self._c.bench_next_kernel.restype = self._c.bench_is_default.restype = c_bool
        self._c.bench_shape_name.restype = self._c.bench_scales_name.restype = c_char_p
        self._kernels: dict[str, _Kernel] = {}
        kernel = _Kernel()
        while self._c.bench_next_kernel(byref(kernel)):
            self._kernels[kernel.id.decode()] = _Kernel.from_buffer_copy(kernel)

    def ids(self, *ops: str) -> list[str]:
        return [id for id in self._kernels if id.partition("/")[0] in ops]

    def default_ids(self, *ops: str) -> list[str]:
        return [id for id in self.ids(*ops) if self._c.bench_is_default(byref(self._kernels[id]))]

    def make(
        self, id: str, elements: int, shape: str = "square", scales: str = "tensor"
    ) -> Workload:
        call, kernel = abi.Call(), _Kernel.from_buffer_copy(self._kernels[id])
        kernel.shape = _place_of(shape, self._c.bench_shape_name)
        kernel.scales = _place_of(scales, self._c.bench_scales_name)
        checked(self._c.bench_describe, byref(kernel), c_int64(elements), byref(call))
        inputs = [_give_memory(view) for view in call.inputs[: abi.OP_BY_ID[call.op].inputs]]
        workload = Workload(id, call, inputs, _give_memory(call.outputs[0]))
        self.reset(workload)
        return workload

    def reset(self, workload: Workload) -> None:
        """Fills the inputs and poisons the output."""
        self._c.bench_fill(byref(workload.call))

    def is_right(self, workload: Workload) -> bool:
        return bool(self._c.bench_verify(byref(workload.call), None, None) == abi.OK)

    def copier(self, size: int, threads: int) -> Timer:
        """Times a copy that reads and writes `size` bytes in all."""
        source, target = allocate(size // 2), allocate(size // 2)
        source[:] = target[:] = 1

        def timer(times: int) -> float:
            addresses = c_void_p(target.ctypes.data), c_void_p(source.ctypes.data)
            counts, seconds = (c_int64(source.size), c_int64(times), threads), c_double()
            checked(self._c.bench_copy, *addresses, *counts, byref(seconds))
            return seconds.value

        return timer
