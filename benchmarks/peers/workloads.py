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
    strides = [stride * dtype.itemsize for stride in view.strides[: view.rank]]
    last = sum((extent - 1) * stride for extent, stride in zip(shape, strides, strict=True))
    array: Array = np.ndarray(shape, dtype, allocate(last + dtype.itemsize).data, 0, strides)
    if view.flags & abi.HOST_SCALAR:
        ctypes.memmove(array.ctypes.data, view.data, dtype.itemsize)
    view.data = array.ctypes.data
    return array


def _names(name_at: Callable[[int], bytes | None]) -> list[str]:
    names = itertools.takewhile(bool, map(name_at, itertools.count()))
    return [name.decode() for name in names if name]


class _Move(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("to", "source")),
        ("units", c_int64),
        *((name, c_int32) for name in ("reads", "writes")),
    )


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
    outputs: list[Array]

    @property
    def output(self) -> Array:
        return self.outputs[0]

    @property
    def axis(self) -> int | None:
        return None if self.call.axis == abi.NO_AXIS else self.call.axis

    def is_scalar(self, input: int) -> bool:
        return bool(self.call.inputs[input].flags & abi.HOST_SCALAR)

    def by_scale(self) -> tuple[Array, Array, Array, Array]:
        """The operands of a quantization, the output last, in shapes that broadcast together."""
        (x, scale, zero_point), out, axis = self.inputs, self.output, self.axis
        if axis is None:
            return x, scale, zero_point, out
        if self.call.block_size:
            split = (*x.shape[:axis], scale.shape[axis], -1, *x.shape[axis + 1 :])
            x, out = x.reshape(split), out.reshape(split)
            return x, np.expand_dims(scale, axis + 1), np.expand_dims(zero_point, axis + 1), out
        along = [-1 if each == axis else 1 for each in range(x.ndim)]
        return x, scale.reshape(along), zero_point.reshape(along), out

    @property
    def op(self) -> str:
        return abi.OP_BY_ID[self.call.op].name

    @property
    def elements(self) -> int:
        return self.inputs[0].size

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in (*self.inputs, *self.outputs) if array.ndim)


class Workloads:
    def __init__(self, build: Path) -> None:
        self._c = load_library(build / "lib/dtcheck/workloads.so", "build dtcheck, or give --build")
        self._c.bench_next_kernel.restype = self._c.bench_is_default.restype = c_bool
        self._c.bench_shape_name.restype = self._c.bench_scales_name.restype = c_char_p
        self._c.bench_layout_name.restype, self._c.bench_has_layout.restype = c_char_p, c_bool
        self.shapes, self._scales = (
            _names(self._c.bench_shape_name),
            _names(self._c.bench_scales_name),
        )
        self._layouts = _names(self._c.bench_layout_name)
        self._kernels: dict[str, _Kernel] = {}
        kernel = _Kernel()
        while self._c.bench_next_kernel(byref(kernel)):
            self._kernels[kernel.id.decode()] = _Kernel.from_buffer_copy(kernel)

    def ids(self, *ops: str) -> list[str]:
        return [id for id in self._kernels if id.partition("/")[0] in ops]

    def default_ids(self, *ops: str) -> list[str]:
        return [id for id in self.ids(*ops) if self._c.bench_is_default(byref(self._kernels[id]))]

    def layouts_of(self, id: str) -> list[str]:
        kernel, found = _Kernel.from_buffer_copy(self._kernels[id]), []
        for kernel.layout, name in enumerate(self._layouts):
            found += [name] * self._c.bench_has_layout(byref(kernel))
        return found

    def make(
        self,
        id: str,
        elements: int,
        shape: str = "square",
        scales: str = "tensor",
        layout: str = "dense",
    ) -> Workload:
        call, kernel = abi.Call(), _Kernel.from_buffer_copy(self._kernels[id])
        kernel.shape, kernel.scales = self.shapes.index(shape), self._scales.index(scales)
        kernel.layout = self._layouts.index(layout)
        checked(self._c.bench_describe, byref(kernel), c_int64(elements), byref(call))
        op = abi.OP_BY_ID[call.op]
        inputs = [_give_memory(view) for view in call.inputs[: op.inputs]]
        outputs = [_give_memory(view) for view in call.outputs[: op.outputs]]
        workload = Workload(id, call, inputs, outputs)
        self.reset(workload)
        return workload

    def reset(self, workload: Workload) -> None:
        """Fills the inputs and poisons the output."""
        self._c.bench_fill(byref(workload.call))

    def is_right(self, workload: Workload) -> bool:
        return bool(self._c.bench_verify(byref(workload.call), None, None) == abi.OK)

    def repeat(self, run: object, call: abi.Call, times: int) -> None:
        """Calls a plugin's `run` from C."""
        self._c.bench_repeat(run, byref(call), c_int64(times))

    def _timer(self, units: int, reads: int, writes: int, threads: int) -> Timer:
        source, target = allocate(units * reads), allocate(units * writes)
        source[:] = target[:] = 1

        def timer(times: int) -> float:
            move = _Move(target.ctypes.data, source.ctypes.data, units, reads, writes)
            seconds = c_double()
            checked(self._c.bench_time_move, byref(move), c_int64(times), threads, byref(seconds))
            return seconds.value

        return timer

    def copier(self, size: int, threads: int) -> Timer:
        """Times a copy that reads and writes `size` bytes in all."""
        return self._timer(size // 2, 1, 1, threads)

    def mover(self, workload: Workload) -> Timer:
        """Times a loop on one thread that only reads and writes as many bytes as the workload."""
        written = sum(output.nbytes for output in workload.outputs)
        reads, writes = (
            (size // workload.elements) for size in (workload.bytes - written, written)
        )
        common = math.gcd(reads, writes)
        return self._timer(workload.elements * common, reads // common, writes // common, 1)
