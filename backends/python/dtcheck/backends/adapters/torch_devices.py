"""The `device` option of the adapters that run on PyTorch."""

import functools
from collections.abc import Callable
from typing import Any

import torch


def find(name: str) -> Any:
    try:
        return torch.empty(0, device=name.lower()).device
    except Exception as error:
        raise ValueError(f'cannot use the device "{name}": {error}') from error


def label(device: Any) -> str:
    if device.type == "cpu":
        return f"cpu {torch.backends.cpu.get_cpu_capability()}"
    return str(torch.cuda.get_device_name(device) if device.type == "cuda" else device.type)


def synchroniser(device: Any) -> Callable[[], None] | None:
    if device.type == "cpu":
        return None
    if device.type == "cuda":
        return functools.partial(torch.cuda.synchronize, device)
    wait: Callable[[], None] = getattr(torch, device.type).synchronize
    return wait
