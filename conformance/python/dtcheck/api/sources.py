"""Spells a value as the user's code would, for the Python that runs a case again."""

import inspect
import json
import os
from collections.abc import Mapping
from typing import Any


def source_of(value: object) -> str:
    """It needs the user's call of dtcheck on the stack. `...` stands for what has no name."""
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if value is None or isinstance(value, bool | int | float):
        return str(value)
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{source_of(k)}: {source_of(v)}' for k, v in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(source_of, value))}]"
    return _name_of(value, _callers_variables())


def _callers_variables() -> dict[str, Any]:
    frame = inspect.currentframe()
    while frame and str(frame.f_globals.get("__name__")).startswith("dtcheck.api."):
        frame = frame.f_back
    variables = {**frame.f_globals, **frame.f_locals} if frame else {}
    # A notebook keeps earlier outputs under names such as _3, and pytest its own under @py_.
    return {name: x for name, x in variables.items() if name.isidentifier() and name[0] != "_"}


def _name_of(value: object, variables: Mapping[str, Any]) -> str:
    own = str(getattr(value, "__name__", ""))
    if variables.get(own) is value:
        return own
    owner = getattr(value, "__self__", None)
    for name, other in variables.items():
        if other is value:
            return name
        is_member = inspect.ismodule(other) and vars(other).get(own) is value
        if is_member or (owner is not None and other is owner):
            return f"{name}.{own}"
    return own if own.replace(".", "_").isidentifier() else "..."
