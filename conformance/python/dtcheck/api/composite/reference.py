"""Calls the user's reference, which is a black box."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dtcheck.api.composite.precision import as_float64, dtype_of
from dtcheck.api.errors import Error
from dtcheck.api.worst_calls import Array

Outputs = list[Array]


class Reference:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.dtypes: list[np.dtype[Any]] = []  # of its last results

    def __call__(self, inputs: Sequence[Array]) -> Outputs:
        """Its results in float64. It gets copies, so it may change them."""
        try:
            with warnings.catch_warnings(action="ignore"):
                result = self._function(*(np.array(x, subok=True) for x in inputs))
            several = isinstance(result, tuple | list)
            arrays = [np.asarray(each) for each in (result if several else [result])]
        except Exception as error:
            given = ", ".join(f"{x.dtype}{list(x.shape)}" for x in inputs)
            raise Error(
                f"the reference raised {type(error).__name__}: {error}. It was called with numpy"
                f" arrays: {given}. If it takes only some values, bound them with domain="
            ) from error
        if not arrays or not all(dtype_of(x) or x.dtype.kind == "f" for x in arrays):
            raise Error(
                f"the reference returned {type(result).__name__}; it must return an array of"
                " numbers, or a tuple of them"
            )
        self.dtypes = [x.dtype for x in arrays]
        return [as_float64(x) for x in arrays]

    def attempt(self, inputs: Sequence[Array], like: Outputs | None = None) -> Outputs | None:
        """None where it refuses these inputs, or where its results have other shapes."""
        try:
            outputs = self(inputs)
        except Error:
            return None
        if like is not None and [y.shape for y in outputs] != [y.shape for y in like]:
            return None
        return outputs


def replaced(inputs: Sequence[Array], index: int, value: Any) -> list[Array]:
    return [np.asarray(value) if at == index else x for at, x in enumerate(inputs)]


def joined(outputs: Outputs) -> Array:
    return np.concatenate([y.ravel() for y in outputs])
