"""Rebuilds views in a library's own memory, with their strides, offsets and overlap."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided

# A device's allocations are aligned to this, so an address keeps its remainder by it.
ALIGNMENT = 256
_CANARY = 0xA5
_HUGE_BYTES = 4 << 20


def address(x: Any) -> int:
    return int(x.__array_interface__["data"][0])


def same_view(a: Any, b: Any) -> bool:
    return isinstance(a, np.ndarray) and a.__array_interface__ == b.__array_interface__


def overlaps(a: Any, b: Any) -> bool:
    return isinstance(a, np.ndarray) and bool(np.may_share_memory(a, b))


def overlapping(arrays: Sequence[Any]) -> list[list[Any]]:
    """The arrays in groups, of which no two share memory."""
    groups: list[list[Any]] = []
    for x in arrays:
        meets = [any(overlaps(x, y) for y in group) for group in groups]
        joined = [y for group, met in zip(groups, meets, strict=True) if met for y in group]
        groups = [group for group, met in zip(groups, meets, strict=True) if not met]
        groups.append([*joined, x])
    return groups


class Span:
    """`flat` is the memory that some overlapping views of one dtype cover, as a 1-d array."""

    def __init__(self, views: Sequence[Any]) -> None:
        bounds = [byte_bounds(x) for x in views]
        self._start, end = min(low for low, _ in bounds), max(high for _, high in bounds)
        x = views[[low for low, _ in bounds].index(self._start)]
        if x.size == 0:
            self.flat = x.reshape(0)
        else:
            lowest = x[(*(slice(-1, None) if step < 0 else slice(1) for step in x.strides), ...)]
            self.flat = as_strided(lowest, ((end - self._start) // x.itemsize,), (x.itemsize,))
        self._lead = self._start % ALIGNMENT // x.itemsize

    def layout(self, x: Any, padded: bool) -> tuple[list[int], int]:
        """A view's strides, and its offset in `flat` or in `padded()`, in elements."""
        if x.size == 0:
            return [0] * x.ndim, 0
        offset = (address(x) - self._start) // x.itemsize + self._lead * padded
        return [stride // x.itemsize for stride in x.strides], offset

    def padded(self, extra: int = 0) -> Any:
        """A copy to move to a device. Canary bytes before the data restore its offset from an
        aligned address. More follow it, and then `extra` elements."""
        size = self.flat.itemsize
        count = self._lead + self.flat.size + ALIGNMENT // size + extra
        copy = np.full(count * size, _CANARY, np.uint8).view(self.flat.dtype)
        copy[self._lead : self._lead + self.flat.size] = self.flat
        return copy

    def write_back(self, padded: Any) -> None:
        """Takes what became of `padded()`. The gaps between a view's elements come back too, so
        that dtcheck sees a write to them."""
        end = self._lead + self.flat.size
        self.flat[...] = padded[self._lead : end]
        if any(
            (part.view(np.uint8) != _CANARY).any() for part in (padded[: self._lead], padded[end:])
        ):
            raise AssertionError("the library wrote outside its output, in the device's memory")


def _memory_of(x: Any) -> Any:
    """`as_strided` does not know every dtype of ml_dtypes."""
    return Span([x.view(f"V{x.itemsize}")]).flat.view(x.dtype)


def as_numpy_allocates(x: Any) -> Any:
    """numpy asks for huge pages for its large arrays, which makes them faster than the caller's."""
    if x.nbytes < _HUGE_BYTES or min(x.strides) < 0:
        return x
    return np.ndarray(x.shape, x.dtype, _memory_of(x).view(np.uint8).copy(), 0, x.strides)


class Stored(NamedTuple):
    """A view's memory as a dense `array`, and the slices and transposition that give the view."""

    array: Any
    view: Callable[[Any], Any]


def stored_form(x: Any) -> Stored:
    """For a library without strides. It takes a permuted array, or every n-th element of one."""
    order = sorted(range(x.ndim), key=lambda axis: -x.strides[axis])
    back, permuted = tuple(map(order.index, range(x.ndim))), x.transpose(order)
    if x.flags.c_contiguous:
        return Stored(x, lambda tensor: tensor)
    if permuted.flags.c_contiguous:
        return Stored(permuted, lambda tensor: tensor.transpose(back))
    flat = _memory_of(x)
    step = (flat.size - 1) // max(x.size - 1, 1)
    if any(
        n > 1 and x.strides[a] != step * x.itemsize * math.prod(x.shape[a + 1 :])
        for a, n in enumerate(x.shape)
    ):
        raise NotImplementedError("the library has no strides, so the adapter copies")
    return Stored(flat, lambda tensor: tensor[::step].reshape(x.shape))


def by_slicing(
    xp: Any, flat: Any, shape: Sequence[int], strides: Sequence[int], offset: int
) -> Any:
    """A view of a 1-d array, by the Array API alone; None where the view's axes interleave.

    `flat` must go on past the view's last element for as far as its longest stride."""
    moving = [axis for axis in range(len(shape)) if shape[axis] > 1 and strides[axis]]
    order = sorted(moving, key=lambda axis: -abs(strides[axis]))
    x = flat[offset + sum((shape[a] - 1) * min(strides[a], 0) for a in moving) :]
    for axis in order:
        extent, step = shape[axis], abs(strides[axis])
        if axis == order[-1]:
            x = x[..., : (extent - 1) * step + 1 : step]
        elif extent * step <= x.shape[-1]:
            x = xp.reshape(x[..., : extent * step], (*x.shape[:-1], extent, step))
        else:
            return None
    x = xp.permute_dims(x, tuple(map(order.index, moving))) if order else x[0]
    if backwards := tuple(i for i, axis in enumerate(moving) if strides[axis] < 0):
        x = xp.flip(x, axis=backwards)
    x = x[(*(slice(None) if axis in moving else None for axis in range(len(shape))), ...)]
    return x if tuple(x.shape) == tuple(shape) else xp.broadcast_to(x, tuple(shape))
