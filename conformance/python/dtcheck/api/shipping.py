"""Copies kernels to a worker, through a file that has no name and so cannot be left behind."""

import mmap
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dtcheck.api import library_state, pickling
from dtcheck.api.errors import Error
from dtcheck.api.kernels import Kernels

_WAY_OUT = "give in_process=True to run it in this process"


class Shipment(NamedTuple):
    descriptor: int
    libraries: set[str]  # the modules that the worker will import


@contextmanager
def shipped(kernels: Kernels) -> Iterator[Shipment]:
    try:
        pickler = pickling.dump(kernels)
    except Exception as error:
        raise Error(f"cannot copy the kernel to a worker: {error}; {_WAY_OUT}") from error
    libraries = {*pickler.libraries, kernels.arrays}
    packages = {name.partition(".")[0] for name in libraries}
    with tempfile.TemporaryFile() as file:
        pickle.dump(library_state.steps(packages, pickler.names), file)
        file.write(pickler.file.getbuffer())
        file.flush()
        yield Shipment(file.fileno(), libraries | packages)


def _refuse_breakpoint() -> None:
    raise AssertionError(f"a worker has no terminal for breakpoint(); {_WAY_OUT}")


def load(descriptor: int) -> Kernels:
    if "PYTHONBREAKPOINT" not in os.environ:
        sys.breakpointhook = _refuse_breakpoint
    # Workers share the descriptor's position, so each reads a mapping.
    with mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ) as file:
        try:
            for function, *arguments in pickle.load(file):
                function(*arguments)
            kernels: Kernels = pickling.load(file)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise Error(f"a worker cannot load the kernel: {cause}; {_WAY_OUT}") from error
    return kernels
