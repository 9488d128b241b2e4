"""The values of an array that may hold the bits of a format of the user's own."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dtcheck.backends.described import is_described, name_of
from dtcheck.oracle.codes import values_of
from dtcheck.oracle.dtypes import described


def to_float64(array: ArrayLike, dtype: np.dtype[Any] | None = None) -> NDArray[np.float64]:
    """The values of a real array, such as a case's `expected`.

    The bits of a format of your own are decoded by the description in the dtype's metadata. numpy
    drops that from a scalar and from most results; then give the format's `dtype` too.
    """
    array = np.asarray(array)
    if dtype is not None and not is_described(dtype):
        raise ValueError(f"{dtype} describes no format; give the dtype of an array of a case")
    dtype = array.dtype if dtype is None else dtype
    if not is_described(dtype) or dtype.metadata is None:
        with np.errstate(invalid="ignore"):  # signalling NaNs
            return array.astype(np.float64)
    if array.dtype.kind not in "iu":
        raise ValueError(f"the bits of {name_of(dtype)} are integers, not {array.dtype}")
    return values_of(array, described(dtype.metadata))
