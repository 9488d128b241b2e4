"""Faults of a matmul kernel that is picked at some sizes only."""

import numpy as np
from clean import CleanBackend
from clean.dtypes import F32, F64, Array, Dtype, is_integer

from .common import flushed
from .sums import IntegersAddInF32, PairsSaturateInI16, Tf32


def _sizes(a: Array, b: Array) -> tuple[int, int, int]:
    return a.shape[-2], a.shape[-1], b.shape[-1]


class Tf32FromRow17(CleanBackend):
    def matmul(self, a: Array, b: Array) -> Array:
        return (Tf32() if a.shape[-2] >= 17 else CleanBackend()).matmul(a, b)


class WideBatchToF16(CleanBackend):
    def matmul(self, a: Array, b: Array) -> Array:
        dtype = self.product_dtype(a.dtype, b.dtype)
        if b.shape[-1] >= 64:
            narrow = min(a.dtype, b.dtype, key=lambda each: each.itemsize)
            a, b = self.cast(a, narrow), self.cast(b, narrow)
        return self.write(self.multiply_and_add(self.read(a), self.read(b), dtype), dtype)


class LargeF64InF32(CleanBackend):
    def multiply_and_add(self, a: Array, b: Array, dtype: Dtype) -> Array:
        if dtype == F64 and min(_sizes(a, b)) >= 256:
            a, b = (np.ldexp(m.astype(F32).astype(F64), e) for m, e in map(np.frexp, (a, b)))
        return super().multiply_and_add(a, b, dtype)


class IgnoresTermsPast4096(CleanBackend):
    def multiply_and_add(self, a: Array, b: Array, dtype: Dtype) -> Array:
        return super().multiply_and_add(a[..., :4096], b[..., :4096, :], dtype)


class SplitsRoundToResult(CleanBackend):
    def multiply_and_add(self, a: Array, b: Array, dtype: Dtype) -> Array:
        m, k, n = _sizes(a, b)
        if k < 8192 or min(m, n) < 16:
            return super().multiply_and_add(a, b, dtype)
        halves = np.s_[: k // 2], np.s_[k // 2 :]
        sums = [CleanBackend().multiply_and_add(a[..., s], b[..., s, :], dtype) for s in halves]
        return self.read(self.write(sums[0], dtype)) + self.read(self.write(sums[1], dtype))


class AlignedTilesAreBiased(CleanBackend):
    def multiply_and_add(self, a: Array, b: Array, dtype: Dtype) -> Array:
        is_aligned = all(size % 64 == 0 for size in _sizes(a, b))
        return super().multiply_and_add(a, b, dtype) * (1 + 2.0**-22 * is_aligned)


class VectorAddsConstant(CleanBackend):
    def multiply_and_add(self, a: Array, b: Array, dtype: Dtype) -> Array:
        m, _, n = _sizes(a, b)
        return super().multiply_and_add(a, b, dtype) + 1e-7 * (n == 1 and m > 64)


class BatchesFlush(CleanBackend):
    def matmul(self, a: Array, b: Array) -> Array:
        if max(a.ndim, b.ndim) > 2:
            a, b = (self.write(flushed(self.read(x), x.dtype), x.dtype) for x in (a, b))
        return super().matmul(a, b)


class OneRowSaturatesPairs(CleanBackend):
    def matmul(self, a: Array, b: Array) -> Array:
        m, _, n = _sizes(a, b)
        return (PairsSaturateInI16() if m == 1 and n > 1 else CleanBackend()).matmul(a, b)


class LargeIntegersInF32(CleanBackend):
    def matmul(self, a: Array, b: Array) -> Array:
        is_large = is_integer(a.dtype) and min(_sizes(a, b)) >= 256
        return (IntegersAddInF32() if is_large else CleanBackend()).matmul(a, b)


class TransposedTakesTf32(CleanBackend):
    def matmul(self, a: Array, b: Array) -> Array:
        is_taken = b.shape[-1] >= 128 and b.strides[-2] == b.itemsize
        return (Tf32() if is_taken else CleanBackend()).matmul(a, b)


class KeepsFourteenBits(CleanBackend):
    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        total = np.zeros(rows.shape[:-1])
        for first in range(0, rows.shape[-1], 32):
            fraction, power = np.frexp(total + rows[..., first : first + 32].sum(-1))
            total = np.ldexp(np.trunc(np.ldexp(fraction, 14)), power - 14)
        return total


class WideProductsRoundScales(CleanBackend):
    def scaled_sums(self, a: Array, b: Array, a_scale: Array, b_scale: Array) -> Array:
        if min(a.shape[0], b.shape[1]) >= 200:
            fraction, power = np.frexp(b_scale)
            b_scale = np.ldexp(np.rint(np.ldexp(fraction, 8)), power - 8)
        return super().scaled_sums(a, b, a_scale, b_scale)
