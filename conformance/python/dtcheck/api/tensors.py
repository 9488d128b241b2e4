"""Gives a kernel the tensors and dtypes of its own library, and takes its results back."""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from dtcheck.api.errors import Error
from dtcheck.api.kernels import Kernels
from dtcheck.api.signatures import plain_signature


class Library(Protocol):
    label: str  # of the device

    def dtype(self, dtype: np.dtype[Any]) -> Any:
        """The library's own; None if it has none on this device."""

    def call(self, name: str, function: Callable[..., Any], operands: list[Any]) -> Any:
        """Calls the function on the library's form of the operands, and gives numpy's of its
        result. What it writes to an operand reaches the numpy array."""


def each_part(convert: Callable[[Any], Any], value: Any) -> Any:
    """An operation with several outputs has them in a tuple, both as `out` and as its result."""
    if isinstance(value, tuple | list):
        return tuple(each_part(convert, part) for part in value)
    return convert(value)


def arrays_in(operands: Any) -> list[Any]:
    if isinstance(operands, tuple | list):
        return [x for part in operands for x in arrays_in(part)]
    return [operands] if isinstance(operands, np.ndarray) else []


def _open(name: str, device: Any) -> Library:
    try:
        importlib.import_module(name)
    except ImportError as error:
        raise Error(
            f'arrays="{name}" needs {name}, which {sys.executable} lacks: {error}'
        ) from error
    module = importlib.import_module(f"dtcheck.api.{name}_arrays")
    try:
        library: Library = module.Arrays(device)
    except ValueError as error:
        raise Error(f"{name} " + str(error).partition("\n")[0]) from error
    return library


def on_numpy(kernels: Kernels) -> Kernels:
    """The same kernels, taking and returning numpy arrays."""
    if kernels.arrays == "numpy":
        return kernels
    library = _open(kernels.arrays, kernels.device)

    @functools.cache
    def require(dtype: np.dtype[Any]) -> Any:
        if (found := library.dtype(dtype)) is None:
            raise NotImplementedError(f"{kernels.arrays} has no {dtype} on {library.label}")
        return found

    def wrap(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            def with_keywords(*given: Any) -> Any:
                named = dict(zip(keywords, given[len(arguments) :], strict=True))
                return function(*given[: len(arguments)], **named)

            operands = [*arguments, *keywords.values()]
            for x in arrays_in(operands):
                require(x.dtype)
            theirs = [require(x) if isinstance(x, np.dtype) else x for x in operands]
            return library.call(name, with_keywords, theirs)

        vars(call)["__signature__"] = plain_signature(function)
        return call

    def supports(op: str, dtypes: tuple[np.dtype[Any], ...]) -> Any:
        theirs, ask = tuple(map(require, dtypes)), kernels.attributes.get("supports")
        return ask(op, theirs) if ask else True

    return Kernels(
        {name: wrap(name, function) for name, function in kernels.functions.items()},
        in_process=kernels.in_process,
        attributes={"device": library.label, **kernels.attributes, "supports": supports},
    )
