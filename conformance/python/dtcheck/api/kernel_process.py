"""Calls kernels on whole arrays, in a process of their own."""

import signal
import subprocess
import sys
from contextlib import ExitStack
from multiprocessing.connection import Connection, Pipe
from typing import Any, Self

import numpy as np

from dtcheck.api import shipping, tensors
from dtcheck.api.kernels import Kernels
from dtcheck.backends import errors


class KernelFailed(Exception):
    """`cause` is as the runner names it."""

    def __init__(self, cause: str, explanation: str) -> None:
        super().__init__(cause, explanation)
        self.cause, self.explanation = cause, explanation


def _call(kernels: Kernels, name: str, arrays: tuple[Any, ...]) -> Any:
    given = [x.copy() for x in arrays]
    try:
        result = kernels.functions[name](*given)
    except NotImplementedError:
        raise
    except Exception as error:
        raise KernelFailed("error", errors.describe(error)) from error
    for index, (before, after) in enumerate(zip(arrays, given, strict=True)):
        if before.tobytes() != after.tobytes():
            raise KernelFailed("input_changed", f"It changed input {index}.")
    return (
        tuple(map(np.asarray, result)) if isinstance(result, tuple | list) else np.asarray(result)
    )


class KernelProcess:
    def __init__(self, kernels: Kernels, timeout: float | None = None) -> None:
        self._kernels, self._timeout = kernels, timeout or 60
        self._stack = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()
        self._process = None

    def call(self, name: str, *arrays: Any) -> Any:
        if self._kernels.in_process:
            return _call(tensors.on_numpy(self._kernels), name, arrays)
        if self._process is None:
            file = self._stack.enter_context(shipping.shipped(self._kernels))
            self._channel, theirs = Pipe()
            with theirs:
                passed = [file, theirs.fileno()]
                command = [sys.executable, "-P", "-m", __name__, *map(str, passed)]
                self._process = self._stack.enter_context(
                    subprocess.Popen(command, pass_fds=passed)
                )
            self._stack.callback(self._process.kill)
            self._channel.recv()
        self._channel.send((name, arrays))
        if not self._channel.poll(self._timeout):
            self.__exit__()
            raise KernelFailed("timeout", f"It made no progress for {self._timeout:g} s.")
        try:
            reply = self._channel.recv()
        except EOFError:
            status = self._process.wait()
            self.__exit__()
            if status < 0:
                number = signal.Signals(-status).name
                raise KernelFailed(f"crash:{number}", f"It died of {number}.") from None
            raise KernelFailed("exit", f"It ended the process, with status {status}.") from None
        if isinstance(reply, Exception):
            raise reply
        return reply


def serve(file: int, descriptor: int) -> None:
    kernels, channel = tensors.on_numpy(shipping.load(file)), Connection(descriptor)
    channel.send(None)
    while True:
        try:
            channel.send(_call(kernels, *channel.recv()))
        except (KernelFailed, NotImplementedError) as error:
            channel.send(error)


if __name__ == "__main__":
    from dtcheck.api import kernel_process

    kernel_process.serve(*map(int, sys.argv[1:]))
