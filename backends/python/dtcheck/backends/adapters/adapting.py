"""What every adapter needs: naming dtypes, reading options, and telling a lack from a fault."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import ml_dtypes  # noqa: F401 (teaches numpy the names of the narrow dtypes)
import numpy as np

from dtcheck.backends import abi

Function = Callable[..., Any]

WITH_AXIS = ("REDUCE", "ALONG_AXIS")
_FORMS = ("ELEMENTWISE", "MATMUL", "NORM", *WITH_AXIS)


def operations(adapt: Callable[[abi.Operation], Function]) -> Callable[[str], Function]:
    """A module's `__getattr__`, which has `adapt` make the function for `cast` and for each
    operation of the plain forms. Unlike definitions, it hides no builtin."""

    def look_up(name: str) -> Function:
        op = abi.OPS.get(name)
        if op and (name == "cast" or op.form in _FORMS):
            return adapt(op)
        raise AttributeError(name)

    return look_up


def dtypes_of(library: Any, bool_name: str = "bool") -> dict[np.dtype[Any], Any]:
    """From numpy's dtypes to those of a library that names them as numpy and ml_dtypes do."""
    names = {row.numpy_name: row.numpy_name for row in abi.DTYPES.values()} | {"bool": bool_name}
    return {
        np.dtype(ours): getattr(library, theirs)
        for ours, theirs in names.items()
        if hasattr(library, theirs)
    }


def is_tensor(operand: Any) -> bool:
    return isinstance(operand, np.ndarray)


def require_f32_epsilon(x: Any, epsilon: float) -> None:
    """For a library whose epsilon is a C float. In an f32 kernel, that rounding is expected."""
    if x.dtype == np.float64 and float(np.float32(epsilon)) != epsilon:
        raise NotImplementedError("the library's epsilon is an f32")


def skip_if_lacking(error: Exception, lacks: str) -> None:
    if re.search(lacks, str(error)):
        raise NotImplementedError(str(error)) from error


def skipping(function: Function, lacks: str) -> Function:
    """Turns into a skip each error whose message matches `lacks`: the library's own words for
    what it has not implemented. Every other error stands."""

    @functools.wraps(function)  # dtcheck finds `out` in the signature
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except Exception as error:
            skip_if_lacking(error, lacks)
            raise

    return call


class Staged(NamedTuple):
    """A call whose operands are already the library's. `compute` does the work, and waits for it
    unless it is queued on a device. `finish` turns its result into numpy arrays."""

    compute: Callable[[], Any]
    finish: Function


def staged(stage: Callable[..., Staged]) -> Function:
    """An operation's function, from one that only sets up its call."""

    @functools.wraps(stage)
    def call(*arguments: Any, **keywords: Any) -> Any:
        compute, finish = stage(*arguments, **keywords)
        return finish(compute())

    return call


def prepare_staged(function: Any, synchronise: Function | None = None) -> dict[str, Any]:
    """What `prepare_bench` returns for a function that `staged` has made."""
    return {
        "load": function.__wrapped__,
        "call": lambda compute, finish: (compute(), finish),
        "download": lambda done: done[1](done[0]),
        "synchronise": synchronise,
    }


def are_dense(*operands: Any) -> bool:
    return all(x.flags.c_contiguous for x in operands if is_tensor(x))


def with_dense_result(function: Function, densify: Function, arguments: Sequence[Any]) -> Function:
    """A benchmark's output is dense, whereas a library stores a new one as its inputs are."""
    if are_dense(*arguments):
        return function
    return lambda *operands: densify(function(*operands))


def require_dense(*operands: Any) -> None:
    """For a library that would get a dense copy, and so be timed on easier work."""
    if not are_dense(*operands):
        raise NotImplementedError("the library has no strides, so the adapter copies")


def switch(option: str, value: str) -> bool:
    return choose(option, value, ["false", "true"]) == "true"


def choose(option: str, value: str, allowed: Sequence[str]) -> str:
    for candidate in allowed:
        if candidate.lower() == value.lower():
            return candidate
    raise ValueError(f'{option} cannot be "{value}" here; choose from {", ".join(allowed)}')
