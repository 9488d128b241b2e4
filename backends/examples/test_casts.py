"""A test for each case of two casts to bf16. The second cast is faulty, so its tests fail.

pytest test_casts.py
"""

from typing import Any

import numpy as np

import dtcheck


def rounding_cast(x: Any, dtype: np.dtype[Any]) -> Any:
    bits = x.view(np.uint32)
    rounded = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16
    return np.where(np.isnan(x), 0x7FC0, rounded).astype(np.uint16).view(dtype)


def shifting_cast(x: Any, dtype: np.dtype[Any]) -> Any:
    return (x.view(np.uint32) >> 16).astype(np.uint16).view(dtype)


test_rounding = dtcheck.pytest_cases("cast/f32/bf16", cast=rounding_cast)
test_shifting = dtcheck.pytest_cases("cast/f32/bf16", cast=shifting_cast)
