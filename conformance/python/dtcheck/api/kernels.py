"""The user's callables, and how they are to be called."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dtcheck.api.errors import Error

LIBRARIES = ("numpy", "torch", "jax")


@dataclass(frozen=True)
class Kernels:
    """`attributes` are the other names of a backend module, such as `supports` and `name`."""

    functions: Mapping[str, Callable[..., Any]]
    arrays: str = "numpy"
    device: Any = None
    in_process: bool = False
    attributes: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.arrays not in LIBRARIES:
            raise Error(f'arrays is "numpy", "torch" or "jax", not {self.arrays!r}')
        if hasattr(self.device, "platform"):  # a jax.Device, which cannot be pickled
            object.__setattr__(self, "device", f"{self.device.platform}:{self.device.id}")
        if self.arrays == "numpy" and self.device not in (None, "cpu"):
            raise Error(f'numpy has no device {self.device!r}; give arrays="torch" or "jax"')
        for name, function in self.functions.items():
            if not callable(function):
                raise Error(f"{name} is of type {type(function).__name__}; give a callable")


class KernelFailed(Exception):
    """A call gave no result. `cause` is as the runner names it, such as `crash:SIGSEGV`."""

    def __init__(self, cause: str, explanation: str) -> None:
        super().__init__(cause, explanation)
        self.cause, self.explanation = cause, explanation

    def __str__(self) -> str:
        return f"{self.cause}: {self.explanation}"
