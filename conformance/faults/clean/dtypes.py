"""What numpy and ml_dtypes know of a dtype, as plain Python numbers."""

from functools import cache
from typing import Any, NamedTuple, TypeAlias

import ml_dtypes
import numpy as np

Array: TypeAlias = Any  # or a Python number, where an operand may be a host scalar
Dtype: TypeAlias = np.dtype[Any]

U8, I32, I64, U64, F16, F32, F64 = map(np.dtype, ("u1", "i4", "i8", "u8", "f2", "f4", "f8"))
BF16, E8M0 = np.dtype(ml_dtypes.bfloat16), np.dtype(ml_dtypes.float8_e8m0fnu)


class Limits(NamedTuple):
    bits: int
    lowest: float
    highest: float
    least_normal: float = 0
    epsilon: float = 0


@cache
def is_float(dtype: Dtype) -> bool:
    return "float" in dtype.name


@cache
def is_integer(dtype: Dtype) -> bool:
    return "int" in dtype.name


@cache
def limits(dtype: Dtype) -> Limits:
    if is_integer(dtype):
        whole = ml_dtypes.iinfo(dtype)
        return Limits(whole.bits, int(whole.min), int(whole.max))
    real = ml_dtypes.finfo(dtype)
    return Limits(real.bits, *map(float, (real.min, real.max, real.smallest_normal, real.eps)))


def exponent(x: Array) -> Array:
    """floor(log2(|x|))"""
    return np.frexp(x)[1] - 1
