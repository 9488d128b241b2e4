"""A format of the user's own, as a backend sees it: an unsigned dtype with metadata.

numpy compares and hashes dtypes without their metadata, so such a dtype equals the plain one.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from dtcheck.backends import abi

FIRST_ID = 65536
_SPECIALS = {0: "finite", 1: "ieee", 2: "nan_only", 3: "fnuz", 5: "p3109"}


def dtype_of(fields: Mapping[str, Any]) -> np.dtype[Any]:
    """From a description as results and packs store it."""
    bits = fields["signed"] + fields["exponent_bits"] + fields["mantissa_bits"]
    storage = np.uint8 if bits <= 8 else np.uint16 if bits <= 16 else np.uint32
    return np.dtype(storage, metadata={**fields, "bits": bits})


@cache
def read(description: bytes) -> np.dtype[Any]:
    """From the bytes of a dt_description."""
    given = abi.Description.from_buffer_copy(description)
    return dtype_of(
        {
            "name": given.name.decode(),
            "exponent_bits": given.exponent_bits,
            "mantissa_bits": given.mantissa_bits,
            "bias": given.bias,
            "specials": _SPECIALS[given.specials],
            "signed": bool(given.has_sign),
            "zero": bool(given.has_zero),
        }
    )


def is_described(dtype: np.dtype[Any] | None) -> bool:
    return dtype is not None and "specials" in (dtype.metadata or ())


def name_of(dtype: Any) -> str:
    """Of any numpy dtype."""
    return str(dtype.metadata["name"] if is_described(dtype) else dtype)


def one(dtype: Any) -> int:
    """What stands for 1 in any numpy dtype: in a format, the code of its nearest positive value."""
    if not is_described(dtype):
        return 1
    fields = dtype.metadata
    bias, mantissa_bits, unsigned = fields["bias"], fields["mantissa_bits"], not fields["signed"]
    special_codes = {
        "finite": 0,
        "ieee": 1 << mantissa_bits,
        "nan_only": 1,
        "fnuz": unsigned,
        "p3109": 1 + unsigned,
    }[fields["specials"]]
    largest = (1 << fields["exponent_bits"] + mantissa_bits) - 1 - special_codes
    subnormal = fields["zero"] << max(bias + mantissa_bits - 1, 0)
    return int(min(bias << mantissa_bits if bias > 0 else subnormal, largest))
