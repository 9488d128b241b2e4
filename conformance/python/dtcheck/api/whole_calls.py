"""One call of a kernel on whole arrays, and the worker of a KernelProcess, which makes them."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from dtcheck.api import in_process, shipping, tensors
from dtcheck.api.errors import Error
from dtcheck.api.kernels import KernelFailed, Kernels
from dtcheck.backends import errors, results


def _as_array(name: str, result: Any) -> Any:
    array = results.as_array(name, result)
    if array.dtype == object:
        found = "None" if result is None else f"a {type(result).__name__}"
        raise KernelFailed("error", f"{name} returned {found}; expected an array.")
    return array.copy()  # the kernel may write to it again


def call(kernels: Kernels, name: str, arrays: Sequence[Any]) -> Any:
    """`kernels` take numpy arrays."""
    function: Callable[..., Any] = kernels.functions[name]
    given = [np.array(x, order="C") for x in arrays]
    try:
        result = tensors.each_part(lambda part: _as_array(name, part), function(*given))
    except KernelFailed:
        raise
    except NotImplementedError as error:
        raise NotImplementedError(errors.text_of(error)) from None  # its own class may not pickle
    except errors.Failure as failure:
        raise KernelFailed("error", str(failure)) from failure
    except BaseException as error:
        if kernels.in_process and in_process.stops_the_check(error):
            raise
        raise KernelFailed("error", f"{name} raised {errors.describe(error)}") from error
    for index, (before, after) in enumerate(zip(arrays, given, strict=True)):
        if np.asarray(before).tobytes() != after.tobytes():
            raise KernelFailed("input_changed", f"It changed input {index}.")
    return result


def serve(file: int, channel: Connection) -> None:
    """Sends None or an Error once it has loaded, and then a result or exception for each call."""
    with in_process.as_in_a_worker():
        try:
            kernels = tensors.on_numpy(shipping.load(file))
        except Error as error:
            channel.send(error)
            return
        reply = None
        while True:
            sys.stderr.flush()
            ctypes.CDLL(None).fflush(None)
            try:
                channel.send(reply)
                name, arrays = channel.recv()
            except (EOFError, OSError):
                return
            try:
                reply = call(kernels, name, arrays)
            except (KernelFailed, NotImplementedError) as error:
                reply = error


if __name__ == "__main__":
    sys.stdout = sys.stderr
    serve(int(sys.argv[1]), Connection(int(sys.argv[2])))
