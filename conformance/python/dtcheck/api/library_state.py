"""The settings of PyTorch and JAX that change results, and that no kernel holds itself."""

import operator
import sys
from collections.abc import Collection
from typing import Any

# Each has a getter and a setter in torch.
_TORCH_SETTINGS = {
    "get_default_dtype": "set_default_dtype",
    "get_float32_matmul_precision": "set_float32_matmul_precision",
    "is_grad_enabled": "set_grad_enabled",
}
_TORCH_FLAGS = (
    "backends.cuda.matmul.allow_bf16_reduced_precision_reduction",
    "backends.cuda.matmul.allow_fp16_reduced_precision_reduction",
    "backends.mkldnn.enabled",
)


def steps(packages: Collection[str], names: Collection[str]) -> list[tuple[Any, ...]]:
    """Functions, each with its arguments, that give a worker the settings of this process.
    `names` are those in the kernels' code."""
    found: list[tuple[Any, ...]] = []
    if "torch" in packages and (torch := sys.modules.get("torch")):
        every = torch._C._dispatch_get_all_op_names() if "ops" in names else []
        parts = {tuple(name.partition(".")[0].split("::")) for name in every}
        operators = [each for each in parts if all(part in names for part in each)]
        found.append((_load_operators, sorted(torch.ops.loaded_libraries), operators))
        found.append((_set_torch, _torch_settings(torch)))
    if "jax" in packages and (jax := sys.modules.get("jax")):
        plain = {k: v for k, v in jax.config.values.items() if type(v) in (bool, int, float, str)}
        found.append((_set_jax, plain))
    return found


def _torch_settings(torch: Any) -> dict[str, Any]:
    flags = {name: operator.attrgetter(name)(torch) for name in _TORCH_FLAGS}
    return flags | {name: getattr(torch, name)() for name in _TORCH_SETTINGS}


def _set_torch(settings: dict[str, Any]) -> None:
    import torch

    for name, default in _torch_settings(torch).items():
        owner, _, flag = name.rpartition(".")
        if settings[name] != default and owner:
            setattr(operator.attrgetter(owner)(torch), flag, settings[name])
        elif settings[name] != default:
            getattr(torch, _TORCH_SETTINGS[name])(settings[name])


def _load_operators(files: list[str], operators: list[tuple[str, str]]) -> None:
    import torch

    for file in files if operators else ():
        torch.ops.load_library(file)
    for space, name in operators:
        if not hasattr(getattr(torch.ops, space), name):
            raise LookupError(f"torch.ops.{space}.{name} is registered only in the calling process")


def _set_jax(settings: dict[str, Any]) -> None:
    import jax

    for name, default in jax.config.values.items():
        if settings.get(name, default) != default:
            jax.config.update(name, settings[name])
