"""Reductions and matmul."""

import numpy as np

from .casts import Casts
from .dtypes import I32, I64, U64, Array, Dtype, is_integer, limits

ROWS_AT_ONCE = 16  # of a product, so that its terms stay in the cache


class Sums(Casts):
    def rows(self, x: Array, axis: int | None) -> Array:
        """With the axis to reduce as the last."""
        return self.read(x.reshape(-1) if axis is None else np.moveaxis(x, axis, -1))

    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        """`dtype` is the one that the terms came in."""
        return rows.sum(-1)

    def sum(self, x: Array, axis: int | None) -> Array:
        dtype = x.dtype
        if is_integer(dtype):
            dtype = I64 if limits(dtype).lowest else U64
        return self.write(self.add_up(self.rows(x, axis), x.dtype), dtype)

    def mean(self, x: Array, axis: int | None) -> Array:
        rows = self.rows(x, axis)
        return self.write(self.add_up(rows, x.dtype) / rows.shape[-1], x.dtype)

    def greatest(self, rows: Array) -> Array:
        return rows.max(-1)

    def max(self, x: Array, axis: int | None) -> Array:
        return self.write(self.greatest(self.rows(x, axis)), x.dtype)

    def product_dtype(self, a: Dtype, b: Dtype) -> Dtype:
        return I32 if is_integer(a) and limits(a).bits == 8 else np.result_type(a, b)

    def multiply_and_add(self, a: Array, b: Array, dtype: Dtype) -> Array:
        if a.shape[-2] > ROWS_AT_ONCE:
            parts = np.array_split(a, 2, -2)
            return np.concatenate([Sums.multiply_and_add(self, x, b, dtype) for x in parts], -2)
        return self.add_up(a[..., :, None, :] * b.swapaxes(-1, -2)[..., None, :, :], dtype)

    def matmul(self, a: Array, b: Array) -> Array:
        total = self.multiply_and_add(self.read(a), self.read(b), a.dtype)
        return self.write(total, self.product_dtype(a.dtype, b.dtype))
