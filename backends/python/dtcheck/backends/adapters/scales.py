"""Tells which kind of kernel the scales of a `scaled_matmul` call for."""

from collections.abc import Collection
from typing import Any

import numpy as np


def are_outer(a: Any, b: Any, a_scale: Any, b_scale: Any) -> bool:
    """Whether each is per tensor, per row of `a` or per column of `b`, and so can multiply the
    finished product."""
    of_a, of_b = ((), (1, 1), (a.shape[0], 1)), ((), (1, 1), (1, b.shape[1]))
    return a_scale.shape in of_a and b_scale.shape in of_b


def is_one(scale: Any) -> bool:
    return bool(scale.ndim == 0 and scale.astype(np.float32) == 1)


def require(condition: object, lack: str) -> None:
    if not condition:
        raise NotImplementedError(lack)


def weight_group(kernel: str, b: Any, a_scale: Any, b_scale: Any, sizes: Collection[int]) -> int:
    """How many terms share a scale, for a kernel that scales each column of its weights alone."""
    require(is_one(a_scale), f"{kernel} scales the weights alone")
    by_column = b.size and b_scale.shape[1:] == b.shape[1:]
    group = b.shape[0] // b_scale.shape[0] if by_column else 0
    require(group in sizes, f"{kernel} has no scales of this shape")
    return group


def poisoned_product(a: Any, b: Any, dtype: Any) -> Any:
    """An output for a kernel, so that an element that it leaves unwritten is the same each time."""
    return np.full((a.shape[0], b.shape[1]), 0x5A5A5A, dtype)


def packed_rows(codes: Any, bits: int) -> Any:
    """Bytes that hold each row's codes of 2, 4 or 8 bits, with the first in the low bits."""
    codes = np.ascontiguousarray(codes).view(np.uint8)
    if bits == 2:
        codes = codes[:, 0::2] & 3 | (codes[:, 1::2] & 3) << 2
    return codes if bits == 8 else codes[:, 0::2] & 15 | codes[:, 1::2] << 4
