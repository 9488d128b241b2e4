"""Faults in reductions and matmul."""

import numpy as np
from clean import CleanBackend
from clean.dtypes import F32, I32, I64, Array, Dtype, exponent, is_integer

from .common import LANES, half_away


class NarrowAccumulator(CleanBackend):
    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        if is_integer(dtype) or rows.size == 0:
            return super().add_up(rows, dtype)
        return self.read(np.add.accumulate(rows.astype(dtype), -1)[..., -1])


class NarrowDownColumns(CleanBackend):
    def sum(self, x: Array, axis: int | None) -> Array:
        return (CleanBackend() if axis in (None, x.ndim - 1) else NarrowAccumulator()).sum(x, axis)


def truncated(x: Array, unit_exponent: Array) -> Array:
    return np.where(
        np.isfinite(x), np.ldexp(np.trunc(np.ldexp(x, -unit_exponent)), unit_exponent), x
    )


class ShortAccumulator(CleanBackend):
    """Adds each block exactly, and then truncates the running sum."""

    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        total = np.zeros(rows.shape[:-1])
        for start in range(0, rows.shape[-1], 48):
            total = total + rows[..., start : start + 48].sum(-1)
            total = truncated(total, exponent(total) - 14)
        return total


class ShortInLargeProducts(CleanBackend):
    def matmul(self, a: Array, b: Array) -> Array:
        large = a.ndim > 1 and a.shape[-2] > 16
        return (ShortAccumulator() if large else CleanBackend()).matmul(a, b)


class Tf32(CleanBackend):
    def multiply_and_add(self, a: Array, b: Array, dtype: Dtype) -> Array:
        def cut(x: Array) -> Array:
            return np.ldexp(half_away(np.ldexp(x, 10 - exponent(x))), exponent(x) - 10)

        a, b = (cut(x) if dtype == F32 else x for x in (a, b))
        return super().multiply_and_add(a, b, dtype)


class PairsSaturateInI16(CleanBackend):
    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        if is_integer(dtype) and dtype.itemsize == 1 and rows.size:
            pairs = np.add.reduceat(rows, np.arange(0, rows.shape[-1], 2), -1)
            rows = np.clip(pairs, -(2**15), 2**15 - 1)
        return super().add_up(rows, dtype)


class I32Accumulator(CleanBackend):
    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        total = super().add_up(rows, dtype)
        return total.astype(I32).astype(I64) if is_integer(dtype) else total


class IntegersAddInF32(CleanBackend):
    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        return rows.astype(F32).sum(-1).astype(rows.dtype)


class SumDropsTail(CleanBackend):
    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        return super().add_up(rows[..., : rows.shape[-1] // LANES * LANES], dtype)


class ThreadsDropRemainder(CleanBackend):
    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        length = rows.shape[-1]
        threads = 6 if length > 2**15 else 1
        return super().add_up(rows[..., : length // threads * threads], dtype)


class EmptySumIsNan(CleanBackend):
    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        return super().add_up(rows, dtype) + (0 if rows.shape[-1] else np.nan)


class MaxDropsNan(CleanBackend):
    def greatest(self, rows: Array) -> Array:
        return np.fmax.reduce(rows, -1)


class MaxStartsAtZero(CleanBackend):
    def greatest(self, rows: Array) -> Array:
        return rows.max(-1, initial=0)


class MatmulSkipsZeros(CleanBackend):
    def multiply_and_add(self, a: Array, b: Array, dtype: Dtype) -> Array:
        a, b = a[..., None], b[..., None, :, :]
        return np.where(b == 0, 0, a * b).sum(-2)


class BatchesRepeatInTurn(CleanBackend):
    def multiply_and_add(self, a: Array, b: Array, dtype: Dtype) -> Array:
        batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        a, b = (np.resize(x, batch + x.shape[-2:]) for x in (a, b))
        return super().multiply_and_add(a, b, dtype)


class ReducesInMemoryOrder(CleanBackend):
    def rows(self, x: Array, axis: int | None) -> Array:
        return super().rows(x.T.reshape(x.shape) if x.flags.f_contiguous else x, axis)


class SumKeepsAxis(CleanBackend):
    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        return rows.sum(-1, keepdims=True)


class SumKeepsDtype(CleanBackend):
    def sum(self, x: Array, axis: int | None) -> Array:
        return self.cast(super().sum(x, axis), x.dtype)
