"""Copies kernels to another process."""

import fcntl
import mmap
import pickle
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import cloudpickle

from dtcheck.api.errors import Error
from dtcheck.api.kernels import Kernels


@contextmanager
def shipped(kernels: Kernels) -> Iterator[int]:
    """The descriptor of a file with no name."""
    with tempfile.TemporaryFile() as file:
        pickle.dump(sys.path, file)
        try:
            cloudpickle.dump(kernels, file)
        except Exception as error:
            raise Error(f"cannot copy the kernel: {error}; give in_process=True") from error
        file.flush()
        with open(fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, 10), "rb") as high:
            yield high.fileno()


def load(descriptor: int) -> Kernels:
    with mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ) as file:
        sys.path[:] = pickle.load(file)
        kernels: Kernels = pickle.load(file)
    return kernels
