"""Calls kernels on whole arrays, in a process that is replaced when one of them kills it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from multiprocessing.connection import Pipe, wait
from pathlib import Path
from typing import Any, Self

from dtcheck.api import cleanup, launching, shipping
from dtcheck.api.errors import Error
from dtcheck.api.kernels import KernelFailed as KernelFailed
from dtcheck.api.kernels import Kernels

# The runner's, from conformance/cli/run_cases.c and conformance/runner/.
_DEFAULT_TIMEOUT, _LOAD_TIMEOUT, _EXIT_SECONDS = 60, 300, 10
_OUTPUT_KEPT, _MOST_LINES = 2000, 100


class _Worker:
    def __init__(self, kernels: Kernels, stack: ExitStack) -> None:
        launch = stack.enter_context(launching.launch("dtcheck.api.whole_calls"))
        shipment = stack.enter_context(shipping.shipped(kernels))
        launch.preload(shipment.libraries)
        self._channel, theirs = (stack.enter_context(end) for end in Pipe())
        files = [str(launch.share(each)) for each in (shipment.descriptor, theirs.fileno())]
        self._process = stack.enter_context(
            cleanup.started(
                [sys.executable, "-P", str(Path(__file__).with_name("handover.py")), *files],
                env={"OMP_WAIT_POLICY": "passive", **os.environ, **launch.variables},
                pass_fds=launch.descriptors,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        )
        # Left to the worker alone, the channel closes as the worker dies.
        launch.close()
        theirs.close()
        assert self._process.stdout
        self._printed = self._process.stdout.fileno()
        self._watched: list[Any] = [self._printed, self._channel]
        self._output = b""

    def send(self, request: Any) -> None:
        with suppress(OSError):  # `receive` finds out how it ended
            self._channel.send(request)

    def receive(self, timeout: float) -> Any:
        """Raises KernelFailed if the worker dies or takes too long."""
        deadline = time.monotonic() + timeout
        while (left := deadline - time.monotonic()) > 0:
            ready = wait(self._watched, min(left, 0.1))
            if self._printed in ready:
                self._read_output()
            if self._channel in ready:
                with suppress(EOFError, OSError):
                    return self._channel.recv()
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_EXIT_SECONDS)
            if self._process.poll() is not None:
                raise self._death()
        os.killpg(self._process.pid, signal.SIGKILL)
        explanation = f"It made no progress for {timeout:g} s, and was killed with SIGKILL."
        raise self._with_output("timeout", explanation)

    def _read_output(self) -> None:
        if chunk := os.read(self._printed, 1 << 16):
            self._output = (self._output + chunk)[-_OUTPUT_KEPT:]
        else:
            self._watched.remove(self._printed)

    def take_output(self) -> str:
        if self._printed in wait(self._watched, 0):
            self._read_output()
        text, self._output = self._output.decode(errors="replace").rstrip("\r\n"), b""
        return text

    def _with_output(self, cause: str, explanation: str) -> KernelFailed:
        return KernelFailed(cause, f"{explanation}\n{self.take_output()}".rstrip())

    def _death(self) -> KernelFailed:
        status = self._process.returncode
        if status >= 0:
            return self._with_output("exit", f"It ended the process, with status {status}.")
        name = {each.value: each.name for each in signal.Signals}.get(-status, "signal")
        return self._with_output(f"crash:{name}", f"It died of {name}.")


class KernelProcess:
    """`timeout` is the seconds that one call may take."""

    def __init__(self, kernels: Kernels, timeout: float | None = None) -> None:
        self._kernels = kernels
        self._timeout = _DEFAULT_TIMEOUT if timeout is None else timeout
        self._stack = ExitStack()
        self._worker: _Worker | None = None
        self._here: Kernels | None = None
        self._lines_printed = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self._worker = None
        self._stack.__exit__(*exception)

    def call(self, name: str, *arrays: Any) -> Any:
        """Gives an array or a tuple of them. Raises KernelFailed, the kernel's own
        NotImplementedError, or Error if the kernel cannot be loaded."""
        if self._kernels.in_process:
            return self._call_here(name, arrays)
        try:
            worker = self._worker = self._worker or self._start()
            worker.send((name, arrays))
            reply = worker.receive(self._timeout)
        except BaseException:
            self.__exit__(*sys.exc_info())
            raise
        self._relay(worker.take_output())
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _start(self) -> _Worker:
        worker = _Worker(self._kernels, self._stack)
        try:
            error = worker.receive(_LOAD_TIMEOUT)
        except KernelFailed as failure:
            raise Error(f"the kernel did not load. {failure.explanation}") from None
        if error:
            raise error
        return worker

    def _call_here(self, name: str, arrays: tuple[Any, ...]) -> Any:
        from dtcheck.api import in_process, tensors, whole_calls

        self._here = self._here or tensors.on_numpy(self._kernels)
        with in_process.as_in_a_worker(), in_process.keeping_fp_mode():
            return whole_calls.call(self._here, name, arrays)

    def _relay(self, text: str) -> None:
        for line in text.splitlines():
            if self._lines_printed <= _MOST_LINES:
                is_last = self._lines_printed == _MOST_LINES
                print("(the rest is left out)" if is_last else line, file=sys.stderr)
            self._lines_printed += 1
