"""Tells the user's own code, which is copied to a worker, from libraries, which it imports."""

import functools
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

# Libraries wherever they lie, as in a build from source.
_CORE = (
    "dtcheck",
    "numpy",
    "ml_dtypes",
    "scipy",
    "torch",
    "jax",
    "jaxlib",
    "triton",
    "_pytest",
    "cloudpickle",
)
_STANDARD = Path(os.__file__).parent


def is_core(module: str) -> bool:
    package = module.partition(".")[0]
    return package in _CORE or package in sys.stdlib_module_names


@functools.cache
def is_installed(module: str, file: str) -> bool:
    package, path = module.partition(".")[0], Path(file)
    return (
        package in _CORE
        or path.is_relative_to(_STANDARD)
        or any(folder.name in ("site-packages", "dist-packages") for folder in path.parents)
        or any(  # by pip install --target
            next(folder.parent.glob(f"{package}-*.dist-info"), None)
            for folder in path.parents
            if folder.name == package
        )
    )


def is_own(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of Python code that is not an installed library's."""
    name = str(namespace.get("__name__"))
    if name == "__main__":
        return True
    if file := namespace.get("__file__"):
        return str(file).endswith((".py", ".pyc")) and not is_installed(name, str(file))
    if folder := next(iter(namespace.get("__path__", ())), None):
        return not is_installed(name, folder)
    # Made at run time, unless it is built in or a part of an extension module.
    parent = name.rpartition(".")[0]
    return is_own_module(parent) if parent else namespace.get("__spec__") is None


def is_own_module(name: object) -> bool:
    module = sys.modules.get(name) if isinstance(name, str) else None
    return hasattr(module, "__dict__") and is_own(vars(module))


def is_own_object(value: object) -> bool:
    """A decorator's function has the globals of one module, and the name of another."""
    if isinstance(value, functools.partial):
        return True
    if isinstance(value, FunctionType):
        return is_own_module(value.__module__) or (
            "__name__" in value.__globals__ and is_own(value.__globals__)
        )
    home = (value if isinstance(value, type) else type(value)).__module__
    return is_own_module(home)


def library_name(value: object) -> tuple[Any, str] | None:
    """The module that a library's function of any type belongs to, and its name there."""
    home, name = getattr(value, "__module__", None), getattr(value, "__name__", None)
    if not isinstance(home, str) or not isinstance(name, str) or is_own_module(home):
        return None
    module = sys.modules.get(home)
    return (module, name) if getattr(module, "__dict__", {}).get(name) is value else None
