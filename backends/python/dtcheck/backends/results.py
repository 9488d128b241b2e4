"""Copies what a backend's function returned into the call's outputs."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from dtcheck.backends import abi, described, errors, views
from dtcheck.backends.errors import BUG, Failure

_NARROW_FLOATS = {
    np.dtype(row.numpy_name)
    for row in abi.DTYPES.values()
    if row.kind in ("FLOAT", "SMALL_FLOAT", "SCALE") and row.bits < 32
}


def as_array(name: str, result: Any) -> Any:
    """An exception here comes after the function has returned, so it is no refusal."""
    try:
        return np.asarray(result)
    except MemoryError:
        raise
    except Exception as error:
        found = type(result).__name__
        message = f"{name} returned a {found} that np.asarray cannot read: {errors.headline(error)}"
        raise Failure(BUG | abi.ERROR_INTERNAL, message) from error


def parts(op: abi.Operation, result: Any) -> Sequence[Any]:
    """One for each output."""
    if op.outputs == 1:
        return [result]
    if not isinstance(result, tuple | list) or len(result) != op.outputs:
        message = f"{op.name} must return {op.outputs} arrays in a tuple"
        raise Failure(BUG | abi.ERROR_SHAPE, message)
    return result


def store(name: str, pairs: Iterable[tuple[Any, Any]]) -> None:
    """Takes each result with its output. A wrong dtype or shape is a Failure, but the values are
    still written where they fit, so that they are checked too."""
    first = None
    for result, output in pairs:
        array = as_array(name, result)
        if array.dtype == output.dtype and array.shape == output.shape:
            output[...] = array
            continue
        first = first or _mismatch(name, result, array, output)
        if array.size == output.size and (values := _convert(array, output.dtype)) is not None:
            output[...] = values.reshape(output.shape)
    if first:
        raise first


def _mismatch(name: str, result: Any, array: Any, output: Any) -> Failure:
    if array.dtype != output.dtype:
        found = "None" if result is None else array.dtype
        expected = str(output.dtype)
        if described.is_described(output.dtype):
            expected = f"the bits of {described.name_of(output.dtype)}, as {expected}"
        return Failure(BUG | abi.ERROR_DTYPE, f"{name} returned {found}; expected {expected}")
    message = f"{name} returned the shape {array.shape}; expected {output.shape}"
    return Failure(BUG | abi.ERROR_SHAPE, message)


def _convert(array: Any, dtype: np.dtype[Any]) -> Any:
    """None if the array does not hold numbers, or where a format is expected, bits."""
    if array.dtype == dtype:
        return array
    if described.is_described(dtype):
        return array.astype(dtype) if array.dtype.kind in "iu" else None
    if array.dtype.kind not in "biufc" and array.dtype not in views.NUMPY_DTYPES.values():
        return None
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the backend may have made warnings errors
        if array.dtype.isbuiltin == 2:  # ml_dtypes lacks some casts between its own dtypes
            array = array.astype(np.float32)
        if dtype in _NARROW_FLOATS:
            array = _round_to_odd_f32(array.real)
        return array.astype(dtype)


def _round_to_odd_f32(array: Any) -> Any:
    """Older ml_dtypes casts through f32, and the backend would be blamed for that second rounding.
    After rounding to odd, it gives what a single rounding would."""
    exact, near = array.astype(np.longdouble), array.astype(np.float32)
    other = np.nextafter(near, np.where(exact > near, np.inf, -np.inf).astype(np.float32))
    return np.where((exact != near) & (near.view(np.uint32) % 2 == 0), other, near)
