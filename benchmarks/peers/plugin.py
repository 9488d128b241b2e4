"""A backend's shared library, called through its table with nothing in between."""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import POINTER, byref, c_char_p, c_double, c_uint32, c_void_p
from functools import partial
from pathlib import Path

from dtcheck.backends import abi
from peers.race import Contender, Timer, repeated, wall_clock
from peers.workloads import Array, CannotRun, Workload, Workloads, checked, load_library


def builtin_path(build: Path, name: str) -> Path:
    return build / "lib/dtcheck/backends" / f"{name}.so"


def _read_table(path: Path) -> abi.Backend:
    library = load_library(path, "name a backend that is built, or a shared library")
    if not hasattr(library, "dt_backend_entry"):
        raise CannotRun(f"{path} exports no dt_backend_entry; name a backend")
    library.dt_backend_entry.restype = POINTER(c_uint32)
    size = library.dt_backend_entry(abi.ABI_VERSION)
    if not size:
        raise CannotRun(f"{path} does not serve ABI version {abi.ABI_VERSION}; rebuild it")
    table = abi.Backend()
    ctypes.memmove(byref(table), size, min(size[0], ctypes.sizeof(table)))
    return table


class Plugin:
    def __init__(self, path: Path, options: list[str], workloads: Workloads) -> None:
        self._workloads = workloads
        self.table = table = _read_table(path)
        self.name: str = table.name.decode()
        self.version: str = (table.version or b"").decode()
        self.on_device = bool(table.allocate)
        if table.evidence != abi.NATIVE:
            raise CannotRun(
                f"{self.name} is emulated, so its speed says nothing; time a native one"
            )
        if table.flags:
            raise CannotRun(
                f"{self.name} asks for dense operands or opaque memory; time it with dtcheck bench"
            )
        if self.on_device and not (table.copy and table.start_timer and table.stop_timer):
            raise CannotRun(f"{self.name} has device memory but no copy or timer; add those hooks")
        if table.open:
            checked(table.open, (c_char_p * (len(options) + 1))(*map(str.encode, options)))
        elif options:
            raise CannotRun(f"{self.name} takes no options; leave out --option")
        self.device = ctypes.string_at(table.device()).decode() if table.device else ""

    def set_threads(self, count: int) -> None:
        if self.table.set_threads:
            self.table.set_threads(count)

    def contender(self, workload: Workload, cleanup: ExitStack) -> Contender | None:
        """None where the backend lacks the kernel. `cleanup` releases device memory."""
        if self.table.supports(byref(workload.call), byref(abi.Error())) != abi.OK:
            return None
        call = self._to_device(workload, cleanup) if self.on_device else workload.call
        error = abi.Error()
        run = partial(self.table.run, byref(call), byref(error))
        if (status := run()) == abi.UNSUPPORTED:
            return None
        if status != abi.OK:
            raise CannotRun(
                f"{workload.id} on {self.name}: {error.message.decode(errors='replace')}"
            )
        if not self.on_device:
            repeat = partial(self._workloads.repeat, self.table.run, call)
            return Contender(self.name, wall_clock(repeat), run)

        def produce() -> None:
            run()
            for view, output in zip(call.outputs, workload.outputs, strict=False):
                checked(self.table.download, output.ctypes.data, view.data, output.nbytes)

        return Contender(self.name, self._device_clock(run), produce)

    def device_copy(self, size: int, cleanup: ExitStack) -> Timer:
        """A copy within the device that reads and writes `size` bytes in all."""
        source, target = self._allocate(size // 2, cleanup), self._allocate(size // 2, cleanup)
        return self._device_clock(partial(checked, self.table.copy, target, source, size // 2))

    def _device_clock(self, call: Callable[[], object]) -> Timer:
        def timer(times: int) -> float:
            seconds = c_double()
            checked(self.table.start_timer)
            repeated(call)(times)
            checked(self.table.stop_timer, byref(seconds))
            return seconds.value

        return timer

    def _allocate(self, size: int, cleanup: ExitStack) -> c_void_p:
        memory = c_void_p()
        checked(self.table.allocate, size, byref(memory))
        cleanup.callback(self.table.release, memory)
        return memory

    def _upload(self, array: Array, cleanup: ExitStack) -> c_void_p:
        memory = self._allocate(array.nbytes, cleanup)
        checked(self.table.upload, memory, array.ctypes.data, array.nbytes)
        return memory

    def _to_device(self, workload: Workload, cleanup: ExitStack) -> abi.Call:
        call = abi.Call.from_buffer_copy(workload.call)
        for views, arrays in (call.inputs, workload.inputs), (call.outputs, workload.outputs):
            for view, array in zip(views, arrays, strict=False):
                if not view.flags & abi.HOST_SCALAR:
                    view.data = self._upload(array, cleanup)
        return call
