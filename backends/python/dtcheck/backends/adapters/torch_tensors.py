"""Numpy arrays as PyTorch's tensors on a device, with their strides and overlap, and back."""

from typing import Any

import numpy as np
import torch

from dtcheck.backends.adapters import adapting, memory

# torch.int4, torch.uint2 and their like are names with no kernels behind them.
_NAMES_ONLY = ("int2", "uint2", "int4", "uint4")
TO_TORCH = {
    ours: theirs
    for ours, theirs in adapting.dtypes_of(torch).items()
    if ours.name not in _NAMES_ONLY
}
TO_NUMPY = {theirs: ours for ours, theirs in TO_TORCH.items()}
# The dtypes of ml_dtypes cross as integers of their size.
_CARRIERS = {dtype: np.dtype(f"i{dtype.itemsize}") for dtype in TO_TORCH if dtype.isbuiltin != 1}


def _carried(x: Any) -> Any:
    return x.view(_CARRIERS[x.dtype]) if x.dtype in _CARRIERS else x


def is_reversed(x: Any) -> bool:
    """torch has no negative strides."""
    return bool(x.ndim and min(x.strides) < 0)


class Storage:
    """One storage for views that overlap, which is how torch knows that they do."""

    def __init__(self, views: list[Any], device: Any) -> None:
        self._span = memory.Span([*map(_carried, views)])
        self._moved = device.type != "cpu"
        flat = self._span.padded() if self._moved else self._span.flat
        self._flat = torch.from_numpy(flat).to(device)

    def view(self, x: Any) -> Any:
        flat = self._flat.view(TO_TORCH[x.dtype])
        return flat.as_strided(x.shape, *self._span.layout(x, self._moved))

    def write_back(self) -> None:
        if self._moved:
            self._span.write_back(self._flat.cpu().numpy())


def to_tensor(x: Any, device: Any) -> Any:
    """Of an array or a dtype; anything else stays as it is."""
    if not adapting.is_tensor(x):
        return TO_TORCH[x] if isinstance(x, np.dtype) else x
    if is_reversed(x):
        x = x.copy()
    if device.type != "cpu":
        return Storage([x], device).view(x)
    tensor = torch.from_numpy(_carried(x))
    return tensor.view(TO_TORCH[x.dtype]) if x.dtype in _CARRIERS else tensor


def to_array(tensor: Any) -> Any:
    dtype = TO_NUMPY.get(tensor.dtype)
    if dtype is None:
        raise NotImplementedError(f"the result is {tensor.dtype}, which dtcheck lacks")
    if dtype in _CARRIERS:
        return tensor.view(TO_TORCH[_CARRIERS[dtype]]).cpu().numpy().view(dtype)
    return tensor.cpu().numpy()
