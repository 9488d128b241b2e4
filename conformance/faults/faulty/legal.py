"""Backends that differ from the clean one and are still correct. The suite must pass them."""

from typing import ClassVar

import numpy as np
from clean import CleanBackend
from clean.arithmetic import Kernel
from clean.dtypes import F32, F64, I32, I64, U8, U64, Array, Dtype, exponent, is_float, limits
from clean.functions import sigmoid

from .common import LANES, as_x86_converts, highest_where, in_body


class SumsBackwards(CleanBackend):
    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        terms = np.insert(rows[..., ::-1], 0, 0, -1).astype(F64 if dtype == F64 else F32)
        return self.read(np.add.accumulate(terms, -1)[..., -1])


class SumsInLanes(CleanBackend):
    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        terms = rows.astype(F64 if dtype == F64 else F32)
        return self.read(sum(terms[..., lane::LANES].sum(-1) for lane in range(LANES)))


class SumsInThreads(CleanBackend):
    def add_up(self, rows: Array, dtype: Dtype) -> Array:
        terms = rows.astype(F64 if dtype == F64 else F32)
        return self.read(sum(share.sum(-1) for share in np.array_split(terms, 3, -1)))


class NanIsAllOnes(CleanBackend):
    def write_float(self, x: Array, dtype: Dtype) -> Array:
        written = super().write_float(x, dtype)
        if dtype.name.endswith("fnuz"):  # these have just one NaN
            return written
        ones = np.full(dtype.itemsize, 0xFF, U8).view(dtype)[0]
        return np.where(np.isnan(written), ones, written)


class F8Saturates(CleanBackend):
    def overflow(self, x: Array, dtype: Dtype) -> Array:
        return highest_where(limits(dtype).bits <= 8, dtype)


class F8SaturatesFinite(CleanBackend):
    def overflow(self, x: Array, dtype: Dtype) -> Array:
        bits = limits(dtype).bits
        return highest_where((np.isfinite(x) & (bits == 8)) | (bits < 8), dtype)


class E8m0RoundsUp(CleanBackend):
    def rounds_to_next_power(self, significand: Array) -> Array:
        return significand > 1


class E8m0RoundsDown(CleanBackend):
    def rounds_to_next_power(self, significand: Array) -> Array:
        return False


class DividesInScaleDtype(CleanBackend):
    def scale_down(self, x: Array, scale: Array) -> Array:
        narrow = self.cast(x, scale.dtype).astype(F32)
        return self.cast(super().scale_down(narrow, scale), scale.dtype).astype(F32)


class DequantizesThroughF32(CleanBackend):
    def scale_up(self, steps: Array, scale: Array, dtype: Dtype) -> Array:
        return self.cast(super().scale_up(steps, scale, F32), dtype)


class DequantizesInResultDtype(CleanBackend):
    def scale_up(self, steps: Array, scale: Array, dtype: Dtype) -> Array:
        return super().scale_up(self.read(self.cast(steps, dtype)), self.cast(scale, dtype), dtype)


class F8ZerosGetTinyScale(CleanBackend):
    def choose_qparams(self, x: Array, dtype: Dtype, symmetric: bool) -> tuple[Array, Array]:
        scale, zero = super().choose_qparams(x, dtype, symmetric)
        return np.float32(1e-12) if is_float(dtype) and not x.any() else scale, zero


class MxScaleCeil(CleanBackend):
    def scale_exponent(self, greatest: Array, highest: float) -> Array:
        is_power = greatest == np.ldexp(1.0, exponent(greatest))
        return super().scale_exponent(greatest, highest) + ~is_power


class MxScaleRceil(CleanBackend):
    def scale_exponent(self, greatest: Array, highest: float) -> Array:
        power = super().scale_exponent(greatest, highest)
        return power + (greatest > np.ldexp(highest, power))


class WideScalars(CleanBackend):
    def apply(self, kernel: Kernel, *operands: Array, dtype: Dtype | None = None) -> Array:
        dtype = self.common_dtype(*operands) if dtype is None else dtype
        wide = is_float(dtype) and dtype.itemsize < 4 and any(map(self.is_weak, operands))
        return self.cast(super().apply(kernel, *operands, dtype=F32 if wide else dtype), dtype)


class MatmulKeepsDtype(CleanBackend):
    def product_dtype(self, a: Dtype, b: Dtype) -> Dtype:
        return np.result_type(a, b)


class ConvertsAsX86(CleanBackend):
    def invalid_integer(self, x: Array, dtype: Dtype) -> Array:
        return as_x86_converts(x, I64 if limits(dtype).highest >= 2**31 else I32)


class ConvertsByWrapping(CleanBackend):
    def invalid_integer(self, x: Array, dtype: Dtype) -> Array:
        low_bits = np.fmod(np.abs(np.where(np.isfinite(x), x, 0)), 2.0**64).astype(U64)
        return np.where(x < 0, -low_bits, low_bits)


class MasksShiftCounts(CleanBackend):
    def bitwise_right_shift(self, a: Array, b: Array) -> Array:
        bits = limits(self.common_dtype(a, b)).bits
        return self.apply(lambda a, b: a >> (b % bits), a, b)


class RefusesZeroDivisor(CleanBackend):
    def floor_divide(self, a: Array, b: Array) -> Array:
        if not is_float(self.common_dtype(a, b)) and np.any(b == 0):
            raise ZeroDivisionError("an integer divisor is zero")
        return super().floor_divide(a, b)


class ZeroSignByPosition(CleanBackend):
    def lesser(self, a: Array, b: Array) -> Array:
        ordered = super().lesser(a, b)
        return np.where((a == b) & ~in_body(ordered), a, ordered)


class BoolBytesAreNumbers(CleanBackend):
    def read_bool(self, x: Array) -> Array:
        return x.view(U8).astype(I64)


class DequantizesToF32(CleanBackend):
    def scaled_sums(self, a: Array, b: Array, a_scale: Array, b_scale: Array) -> Array:
        left, right = (a * a_scale).astype(F32), (b * b_scale).astype(F32)
        return self.read(np.einsum("ik,kj->ij", left, right))


class ScalesPartialSums(CleanBackend):
    def scaled_sums(self, a: Array, b: Array, a_scale: Array, b_scale: Array) -> Array:
        a, b, a_scale, b_scale = (x.astype(F32) for x in (a, b, a_scale, b_scale))
        changes = np.any(np.diff(a_scale, axis=1), 0) | np.any(np.diff(b_scale, axis=0), 1)
        total = np.zeros((len(a), b.shape[1]), F32)
        for ks in np.split(np.arange(len(b)), np.flatnonzero(changes) + 1) if len(b) else ():
            total += np.einsum("ik,kj->ij", a[:, ks], b[ks]) * a_scale[:, ks[:1]] * b_scale[ks[:1]]
        return self.read(total)


class WorksInF64(CleanBackend):
    def working_dtype(self, dtype: Dtype) -> Dtype:
        return F64


class OtherStableFormulas(CleanBackend):
    kernels: ClassVar = {
        "sigmoid": lambda x: np.exp(np.minimum(x, 0)) / (1 + np.exp(-np.abs(x))),
        "softplus": lambda x: np.logaddexp(x, 0),
        "gelu_tanh": lambda x: x * sigmoid(1.5957691216057308 * (x + 0.044715 * x * x * x)),
    }


class RowsInBlocks(CleanBackend):
    def total(self, terms: Array) -> Array:
        starts = np.arange(0, terms.shape[-1], 3 * LANES)
        return np.add.accumulate(np.add.reduceat(terms, starts, -1), -1)[..., -1:]

    def shares(self, rows: Array) -> Array:
        weights = self.weights(rows - self.shift(rows))
        return weights * (1 / self.total(weights))


class TruncatesWideQuotient(CleanBackend):
    def trunc_divide(self, a: Array, b: Array) -> Array:
        return self.evaluate(lambda a, b: np.trunc(a / b), *self.tensors(a, b))
