"""Gives a kernel the tensors of its own library."""

import dataclasses
import importlib
from typing import Any

import numpy as np

from dtcheck.api.kernels import Kernels


def on_numpy(kernels: Kernels) -> Kernels:
    """The same kernels, taking and returning numpy arrays."""
    if kernels.arrays == "numpy":
        return kernels
    adapter = importlib.import_module(f"dtcheck.backends.adapters.{kernels.arrays}")
    adapter.configure(str(kernels.device or "cpu"))

    def to_numpy(x: Any) -> Any:
        if isinstance(x, tuple | list):
            return tuple(map(to_numpy, x))
        return adapter._array(x.detach()) if kernels.arrays == "torch" else np.asarray(x)

    def from_numpy(x: Any) -> Any:
        if kernels.arrays == "torch":
            return adapter._tensor(x)
        return adapter.jax.device_put(x) if isinstance(x, np.ndarray) else x

    def wrap(function: Any) -> Any:
        return lambda *operands: to_numpy(function(*map(from_numpy, operands)))

    functions = {name: wrap(function) for name, function in kernels.functions.items()}
    return dataclasses.replace(kernels, functions=functions, arrays="numpy", device=None)
