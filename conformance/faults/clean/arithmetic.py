"""Elementwise operations. f64 has over twice the digits of f32, so double rounding is harmless."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from .casts import Casts
from .dtypes import BF16, F16, F32, U8, Array, Dtype, is_float, is_integer, limits

Kernel: TypeAlias = Callable[..., Array]


class Arithmetic(Casts):
    def is_weak(self, x: Array) -> bool:
        return not isinstance(x, np.ndarray)

    def promote(self, *dtypes: Dtype) -> Dtype:
        if len(set(dtypes)) == 1:
            return dtypes[0]
        return np.result_type(*(F32 if dtype == BF16 else dtype for dtype in dtypes))

    def common_dtype(self, *operands: Array) -> Dtype:
        strong = [x for x in operands if not self.is_weak(x)] or operands
        dtype = self.promote(*(x.dtype for x in strong))
        for kind in (np.asarray(x).dtype.kind for x in operands if self.is_weak(x)):
            if kind == "c":
                dtype = np.result_type(F16 if dtype == BF16 else dtype, np.complex64)
            elif kind == "f" and not is_float(dtype) and dtype.kind != "c":
                dtype = F32
        return U8 if dtype.kind == "b" else dtype

    def operand(self, x: Array, dtype: Dtype) -> Array:
        if isinstance(x, int) and is_integer(dtype):
            low, high = limits(dtype)[1:3]
            if not low <= x <= high:
                raise OverflowError(f"{dtype} does not hold {x}")
        return self.read(x if np.asarray(x).dtype == dtype else self.cast(x, dtype))

    def apply(self, kernel: Kernel, *operands: Array, dtype: Dtype | None = None) -> Array:
        dtype = self.common_dtype(*operands) if dtype is None else dtype
        return self.write(kernel(*(self.operand(x, dtype) for x in operands)), dtype)

    def tensors(self, *operands: Array) -> list[Array]:
        """With each host scalar as a tensor of the others' dtype."""
        dtype = self.common_dtype(*operands)
        return [self.cast(x, dtype) if self.is_weak(x) else x for x in operands]

    def float_dtype(self, *operands: Array) -> Dtype:
        dtype = self.common_dtype(*operands)
        return F32 if is_integer(dtype) else dtype

    def compare(self, kernel: Kernel, a: Array, b: Array) -> Array:
        if is_integer(np.asarray(a).dtype) and is_integer(np.asarray(b).dtype):
            return kernel(self.read(a), self.read(b))  # numpy compares i64 with u64 exactly
        dtype = self.common_dtype(a, b)
        return kernel(self.operand(a, dtype), self.operand(b, dtype))

    def add(self, a: Array, b: Array) -> Array:
        return self.apply(np.add, a, b)

    def subtract(self, a: Array, b: Array) -> Array:
        return self.apply(np.subtract, a, b)

    def multiply(self, a: Array, b: Array) -> Array:
        return self.apply(np.multiply, a, b)

    def divide(self, a: Array, b: Array) -> Array:
        return self.apply(self.quotient, a, b, dtype=self.float_dtype(a, b))

    def quotient(self, a: Array, b: Array) -> Array:
        return a / b

    def floor_divide(self, a: Array, b: Array) -> Array:
        return self.apply(np.floor_divide, a, b)

    def remainder(self, a: Array, b: Array) -> Array:
        return self.apply(np.remainder, a, b)

    def pow(self, a: Array, b: Array) -> Array:
        return self.apply(np.power, a, b)

    def minimum(self, a: Array, b: Array) -> Array:
        return self.apply(self.lesser, a, b)

    def lesser(self, a: Array, b: Array) -> Array:
        return np.where(a == b, np.where(np.signbit(a), a, b), np.minimum(a, b))

    def sqrt(self, x: Array) -> Array:
        return self.apply(np.sqrt, x, dtype=self.float_dtype(x))

    def negative(self, x: Array) -> Array:
        return self.apply(np.negative, x)

    def abs(self, x: Array) -> Array:
        return self.apply(np.abs, x)

    def sign(self, x: Array) -> Array:
        return self.apply(np.sign, x)

    def round(self, x: Array) -> Array:
        return self.apply(np.round, x)

    def isinf(self, x: Array) -> Array:
        return np.isinf(self.read(x))

    def less(self, a: Array, b: Array) -> Array:
        return self.compare(np.less, a, b)

    def greater_equal(self, a: Array, b: Array) -> Array:
        return self.compare(np.greater_equal, a, b)

    def bitwise_right_shift(self, a: Array, b: Array) -> Array:
        return self.apply(np.right_shift, a, b)
