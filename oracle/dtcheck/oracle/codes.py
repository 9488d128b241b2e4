"""Between the codes of a float and its values, from its fields alone.

ml_dtypes does this for the built-in floats. It has no type for a format of the user's own.
"""

import numpy as np
from numpy.typing import NDArray

from .dtypes import Dtype, Specials


def values_of(codes: NDArray[np.unsignedinteger], dtype: Dtype) -> NDArray[np.float64]:
    """A NaN has the sign of its code, except in a format with a single NaN."""
    words = codes.astype(np.int64)
    size = words & (1 << dtype.exponent_bits + dtype.mantissa_bits) - 1
    field, fraction = np.divmod(size, 1 << dtype.mantissa_bits)
    is_normal = (field > 0) | (not dtype.has_zero)
    exponent = np.maximum(field - dtype.bias, dtype.emin) - dtype.mantissa_bits
    values = np.ldexp(fraction + is_normal * 2.0**dtype.mantissa_bits, exponent)
    is_inf = dtype.has_inf & (size == dtype.largest_code + 1)
    values = np.where(size > dtype.largest_code, np.where(is_inf, np.inf, np.nan), values)
    values = np.copysign(values, np.where(words & dtype.sign_bit, -1.0, 1.0))
    if dtype.specials in (Specials.FNUZ, Specials.P3109):
        values = np.where(words == dtype.nan_code, np.nan, values)
    return np.asarray(values)


def codes_of(values: NDArray[np.float64], dtype: Dtype) -> NDArray[np.unsignedinteger]:
    """For values that the dtype holds, other than NaN. It may lack -0, which then gives 0."""
    size = np.where(np.isinf(values), dtype.largest, np.abs(values))
    exponent = np.frexp(np.maximum(size, dtype.least_normal))[1].astype(np.int64) - 1
    significand = np.ldexp(size, dtype.mantissa_bits - exponent).astype(np.int64)
    # The leading bit of a normal number carries into the exponent field.
    codes = ((exponent + dtype.bias - 1) << dtype.mantissa_bits) + significand + np.isinf(values)
    is_negative = np.signbit(values) & ((size > 0) | dtype.has_negative_zero)
    return np.asarray(codes + is_negative * dtype.sign_bit).astype(dtype.storage)
