"""Faults in elementwise operations and promotion."""

import numpy as np
from clean import CleanBackend
from clean.arithmetic import Kernel
from clean.dtypes import F32, F64, U64, Array, Dtype, limits

from .common import half_away, in_body


class DividesByReciprocal(CleanBackend):
    def divide(self, a: Array, b: Array) -> Array:
        dtype = self.float_dtype(a, b)
        register = F64 if dtype == F64 else F32
        a, b = (self.operand(x, dtype).astype(register) for x in (a, b))
        return self.cast(a * (1 / b), dtype)


class InvertsScalarDivisor(CleanBackend):
    def divide(self, a: Array, b: Array) -> Array:
        return (DividesByReciprocal() if self.is_weak(b) else CleanBackend()).divide(a, b)


class ComplexDivisorSquared(CleanBackend):
    def quotient(self, a: Array, b: Array) -> Array:
        if a.dtype.kind != "c":
            return a / b
        a, b = a.astype(np.complex64), b.astype(np.complex64)
        return a * b.conj() / (b.real**2 + b.imag**2)


class FloorDivideTruncates(CleanBackend):
    def floor_divide(self, a: Array, b: Array) -> Array:
        return self.apply(lambda a, b: (a - np.fmod(a, b)) // b, a, b)


class FloorOfRoundedQuotient(CleanBackend):
    def floor_divide(self, a: Array, b: Array) -> Array:
        return self.apply(np.floor, self.divide(a, b))


class RemainderIsFmod(CleanBackend):
    def remainder(self, a: Array, b: Array) -> Array:
        return self.apply(np.fmod, a, b)


class RemainderByFormulaInBody(CleanBackend):
    def remainder(self, a: Array, b: Array) -> Array:
        quick = self.subtract(a, self.multiply(self.apply(np.floor, self.divide(a, b)), b))
        return np.where(in_body(quick), quick, super().remainder(a, b))


class PowOfNegativeIsNan(CleanBackend):
    def pow(self, a: Array, b: Array) -> Array:
        return self.apply(lambda a, b: np.where(a < 0, np.nan, a**b), a, b)


class SqrtByReciprocal(CleanBackend):
    def sqrt(self, x: Array) -> Array:
        return self.divide(1, self.apply(lambda x: 1 / np.sqrt(x), x))


class MinimumDropsNan(CleanBackend):
    def lesser(self, a: Array, b: Array) -> Array:
        return np.where(a < b, a, b)


class ComparesByNegation(CleanBackend):
    def greater_equal(self, a: Array, b: Array) -> Array:
        return ~self.less(a, b)


class NegativeSubtracts(CleanBackend):
    def negative(self, x: Array) -> Array:
        return self.subtract(0, x)


class SignOfZeroIsOne(CleanBackend):
    def sign(self, x: Array) -> Array:
        return self.apply(lambda x: np.where(x == 0, 1, np.sign(x)), x)


class RoundTiesAway(CleanBackend):
    def round(self, x: Array) -> Array:
        return self.apply(half_away, x)


class IsinfMissesNegative(CleanBackend):
    def isinf(self, x: Array) -> Array:
        return self.read(x) == np.inf


class ShiftDropsSign(CleanBackend):
    def bitwise_right_shift(self, a: Array, b: Array) -> Array:
        ones = 2 ** limits(self.common_dtype(a, b)).bits - 1
        return self.apply(lambda a, b: (a.astype(U64) & ones) >> b.astype(U64), a, b)


class RaisesOnNan(CleanBackend):
    def read_float(self, x: Array) -> Array:
        if np.isnan(x).any():
            raise FloatingPointError("an operand is NaN")
        return super().read_float(x)


class ScalarMovesRight(CleanBackend):
    def apply(self, kernel: Kernel, *operands: Array, dtype: Dtype | None = None) -> Array:
        return super().apply(kernel, *sorted(operands, key=self.is_weak), dtype=dtype)


class ZeroDMovesRight(CleanBackend):
    def apply(self, kernel: Kernel, *operands: Array, dtype: Dtype | None = None) -> Array:
        ordered = sorted(operands, key=lambda x: np.ndim(x) == 0)
        return super().apply(kernel, *ordered, dtype=dtype)


class ScalarWrapsInComparison(CleanBackend):
    def compare(self, kernel: Kernel, a: Array, b: Array) -> Array:
        dtype = self.common_dtype(a, b)
        a, b = (self.cast(x, dtype) if self.is_weak(x) else x for x in (a, b))
        return super().compare(kernel, a, b)


class ComparesInF64(CleanBackend):
    def compare(self, kernel: Kernel, a: Array, b: Array) -> Array:
        return super().compare(lambda a, b: kernel(a.astype(F64), b.astype(F64)), a, b)


class LeftDtypeWins(CleanBackend):
    def promote(self, *dtypes: Dtype) -> Dtype:
        return dtypes[0]


class ZeroDIsWeak(CleanBackend):
    def is_weak(self, x: Array) -> bool:
        return np.ndim(x) == 0


class ScalarIsStrong(CleanBackend):
    def common_dtype(self, *operands: Array) -> Dtype:
        return super().common_dtype(*map(np.asarray, operands))
