"""arrays="torch". On the CPU a tensor is a view of dtcheck's own guarded memory."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from dtcheck.api.tensors import arrays_in, each_part
from dtcheck.backends import abi, errors
from dtcheck.backends.adapters import memory, torch_devices, torch_tensors


def _forward(x: Any) -> Any:
    """The same view without negative strides."""
    if not torch_tensors.is_reversed(x):
        return x
    if x.size and any(n > 1 and step < 0 for n, step in zip(x.shape, x.strides, strict=True)):
        raise NotImplementedError("torch has no negative strides")
    return (
        x[tuple(slice(None, None, -1 if step < 0 else 1) for step in x.strides)]
        if x.size
        else x.copy()
    )


def _to_numpy(name: str, result: Any) -> Any:
    if not isinstance(result, torch.Tensor):
        return result
    if result.dtype not in torch_tensors.TO_NUMPY:
        message = f"{name} returned {result.dtype}, which is none of dtcheck's dtypes"
        raise errors.Failure(errors.BUG | abi.ERROR_DTYPE, message)
    return torch_tensors.to_array(result.detach().resolve_conj().resolve_neg())


class Arrays:
    def __init__(self, device: Any) -> None:
        self._device = torch_devices.find("cpu" if device is None else str(device))
        self.label = torch_devices.label(self._device)
        if self._device.type == "meta":
            raise ValueError('cannot use the device "meta": it holds no values')

    def dtype(self, dtype: np.dtype[Any]) -> Any:
        try:
            return torch.empty(1, dtype=torch_tensors.TO_TORCH[dtype], device=self._device).dtype
        except (KeyError, TypeError, RuntimeError):
            return None

    def call(self, name: str, function: Callable[..., Any], operands: list[Any]) -> Any:
        arrays = arrays_in(operands)
        views = {id(x): _forward(x) for x in arrays}
        storages = []
        tensors: dict[int, Any] = {}
        for group in memory.overlapping(list(views.values())):
            dtypes = {x.dtype for x in group}
            if len(dtypes) > 1 and self._device.type != "cpu":
                raise NotImplementedError("operands of two dtypes cannot overlap on a device")
            for dtype in dtypes:
                alike = [x for x in group if x.dtype == dtype]
                storages.append(torch_tensors.Storage(alike, self._device))
                tensors |= {id(x): storages[-1].view(x) for x in alike}

        def given(x: Any) -> Any:
            return tensors[id(views[id(x)])] if isinstance(x, np.ndarray) else x

        result = function(*each_part(given, operands))
        for storage in storages:
            storage.write_back()
        return each_part(lambda part: _to_numpy(name, part), result)
