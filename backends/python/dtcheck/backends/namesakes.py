"""Tells an operation from a helper or an import that only shares its name.

A backend that was written before `exp`, `log` or `clip` was an operation may use the name for
something else, and must keep working. The names of the first operations were always taken.
"""

import inspect
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from dtcheck.backends import abi, arguments, bindings

_LAST_RESERVED = "scaled_matmul"
# The last of each group of operations that came together.
_GENERATIONS = (_LAST_RESERVED, "layer_norm")


class Namesake(NamedTuple):
    reason: str
    warn: bool  # whether it may well be meant as the operation


def is_reserved(name: str) -> bool:
    return abi.OPS[name].id <= abi.OPS[_LAST_RESERVED].id


def _generation(name: str) -> int:
    return sum(abi.OPS[name].id > abi.OPS[last].id for last in _GENERATIONS)


def _takes_the_arguments(name: str, function: Callable[..., Any]) -> bool:
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return True
    out = {"out": None} if "out" in signature.parameters else {}
    for keywords in ({}, out):
        try:
            signature.bind(*[None] * arguments.count(abi.OPS[name]), **keywords)
        except TypeError:
            continue
        return True
    return False


def find(module: ModuleType, functions: Mapping[str, Callable[..., Any]]) -> dict[str, Namesake]:
    """Those of a module's functions, by the operation that each is named as, which are not it."""
    names = [name for name in functions if not is_reserved(name)]
    if not names:
        return {}
    source, listed = bindings.Source(module), vars(module).get("__all__", ())
    how = {name: bindings.Binding() if name in listed else source.binding(name) for name in names}
    fits = {name: _takes_the_arguments(name, functions[name]) for name in names}
    # A function that can have no other purpose shows that the backend knows of the operations that
    # came with it, and of earlier ones.
    plain = [_generation(x) for x in names if fits[x] and not any(how[x])]
    known = max([*plain, min(map(_generation, functions))])
    found = {}
    for name in names:
        imported, used = how[name]
        may_be_meant = not used or (fits[name] and not imported)
        if _generation(name) <= known and may_be_meant:
            continue
        if not fits[name]:
            count = arguments.count(abi.OPS[name])
            reason = f"the operation takes {count} positional argument{'s' * (count > 1)}"
        else:
            kind = "imported from a library" if imported else "used by other code"
            reason = f"it is {kind}; list it in __all__ to have it checked"
        found[name] = Namesake(f'"{name}" is taken for a helper, as {reason}', may_be_meant)
    return found
