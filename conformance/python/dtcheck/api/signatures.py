"""The bridge reads `out` and `dtype` from a signature, so a kernel's stand-in needs one."""

import inspect
from collections.abc import Callable
from typing import Any

from dtcheck.backends import functions


def plain_signature(function: Callable[..., Any]) -> inspect.Signature | None:
    """Without annotations and defaults but None, so that it holds nothing of the user's."""
    try:
        parameters = inspect.signature(function).parameters
        outer = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return None
    # A decorator shows the parameters of what it wraps, but may pass no keyword on.
    if not any(each.kind is each.VAR_KEYWORD for each in outer.parameters.values()):
        parameters = outer.parameters
    plain = []
    for each in parameters.values():
        default = each.default if each.default is None or each.default is each.empty else ...
        if each.name == "out" and default is None and not functions.out_parameter(function, 0):
            default = ...
        plain.append(inspect.Parameter(each.name, each.kind, default=default))
    return inspect.Signature(plain)
