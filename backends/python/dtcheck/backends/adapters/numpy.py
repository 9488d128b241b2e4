"""Plain numpy, with ml_dtypes for the narrow types. It takes no options."""

from typing import Any

import ml_dtypes
import numpy as np

from dtcheck.backends import abi
from dtcheck.backends.adapters import adapting, memory

name = "numpy"
version = f"{np.__version__} (ml_dtypes {ml_dtypes.__version__})"
device = "cpu"


def supports(op: str, dtypes: tuple[np.dtype[Any], ...]) -> bool:
    return op != "cast" or bool(np.can_cast(dtypes[0], dtypes[1], "unsafe"))


def _cast(x: Any, dtype: np.dtype[Any], out: Any = None) -> Any:
    if out is None:
        return np.astype(x, dtype)
    np.copyto(out, x, "unsafe")
    return out


def _function(op: str) -> Any:
    return getattr(np, "cumsum" if op == "cumulative_sum" else op)


def _adapt(op: abi.Operation) -> Any:
    if op.name == "cast":
        return _cast
    function = _function(op.name)
    if op.name == "where":
        return function
    return lambda *arguments, out=None: function(*arguments, out=out)


__getattr__ = adapting.operations(_adapt)


def prepare_bench(op: str, *arguments: Any) -> dict[str, Any]:
    call = _cast if op == "cast" else _function(op)
    if op == "where":
        call = adapting.with_dense_result(call, np.ascontiguousarray, arguments)
    return {"call": call, "out": op != "where", "upload": memory.as_numpy_allocates}
