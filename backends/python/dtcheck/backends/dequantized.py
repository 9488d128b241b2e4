"""The result dtype of `dequantize` and `dequantize_blocked`, which is the scale's unless the call
has another. A function learns of that from an optional `dtype` parameter."""

import inspect
from typing import Any

from dtcheck.backends import abi, views

_RESULTS = [views.NUMPY_DTYPES[abi.DTYPES[name].id] for name in ("f32", "f16", "bf16")]


def _scale_dtype(call: int) -> Any:
    return views.tensor_dtypes(call, 2)[-1]


def asked_dtype(call: int) -> Any:
    """None where the result is the scale's. Older callers leave any dtype in the call."""
    dtype = views.parameters(call).dtype
    is_other = dtype is not None and dtype in _RESULTS and dtype != _scale_dtype(call)
    return dtype if is_other else None


class DtypeParameter:
    def __init__(self, name: str, function: Any, positional: int) -> None:
        self._name = name
        try:
            parameters = inspect.signature(function).parameters
            # A decorator shows the parameters of what it wraps, but may pass no keyword on.
            inspect.signature(function, follow_wrapped=False).bind_partial(dtype=None)
            found = parameters["dtype"]
        except (TypeError, ValueError, KeyError):
            self.exists = self._is_required = False
            return
        is_unfilled = list(parameters).index("dtype") >= positional
        self.exists = found.kind is found.KEYWORD_ONLY or (
            found.kind is found.POSITIONAL_OR_KEYWORD and is_unfilled
        )
        self._is_required = self.exists and found.default is found.empty

    def keywords(self, call: int) -> dict[str, Any]:
        """Raises NotImplementedError if the call needs the parameter, and there is none."""
        dtype = asked_dtype(call)
        if dtype is None:
            return {"dtype": _scale_dtype(call)} if self._is_required else {}
        if not self.exists:
            raise NotImplementedError(
                f"{self._name} has no dtype parameter, so it cannot give {dtype} from a scale of "
                f"{_scale_dtype(call)}; add dtype=None"
            )
        return {"dtype": dtype}
