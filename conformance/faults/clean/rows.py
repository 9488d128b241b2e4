"""Scans, arg reductions, softmax, variance and norms, in two passes."""

import numpy as np

from .arithmetic import Kernel
from .dtypes import F64, I64, U64, Array, is_float, is_integer, limits
from .functions import Functions, constant
from .sums import Sums


class Rows(Functions, Sums):
    def index_of(self, find: Kernel, rows: Array) -> Array:
        return find(rows, -1)

    def argmax(self, x: Array, axis: int | None) -> Array:
        return np.asarray(self.index_of(np.argmax, self.rows(x, axis)), I64)

    def argmin(self, x: Array, axis: int | None) -> Array:
        return np.asarray(self.index_of(np.argmin, self.rows(x, axis)), I64)

    def accumulated(self, kernel: Kernel, x: Array) -> Array:
        if is_float(x.dtype) or x.dtype.kind == "c":
            return self.evaluate(kernel, x) if is_float(x.dtype) else kernel(x)
        is_unsigned = is_integer(x.dtype) and not limits(x.dtype).lowest
        return kernel(self.read(x)).astype(U64 if is_unsigned else I64)

    def cumulative_sum(self, x: Array, axis: int) -> Array:
        return self.accumulated(lambda x: np.add.accumulate(x, axis), x)

    def prod(self, x: Array, axis: int | None) -> Array:
        return self.accumulated(lambda x: np.multiply.reduce(x, axis), x)

    def total(self, terms: Array) -> Array:
        """Of each row, with the axis kept."""
        return terms.sum(-1, keepdims=True)

    def average(self, terms: Array) -> Array:
        return (self.total(terms).astype(F64) / terms.shape[-1]).astype(terms.dtype)

    def shift(self, rows: Array) -> Array:
        return rows.max(-1, keepdims=True)

    def weights(self, shifted: Array) -> Array:
        return np.exp(shifted)

    def log_total(self, rows: Array) -> Array:
        return np.log(self.total(self.weights(rows - self.shift(rows))))

    def along(self, kernel: Kernel, x: Array, axis: int) -> Array:
        return np.moveaxis(self.evaluate(kernel, np.moveaxis(x, axis, -1)), -1, axis)

    def reduced(self, kernel: Kernel, x: Array, axis: int | None) -> Array:
        rows = x.reshape(-1) if axis is None else np.moveaxis(x, axis, -1)
        return self.evaluate(kernel, rows)[..., 0]

    def shares(self, rows: Array) -> Array:
        weights = self.weights(rows - self.shift(rows))
        return weights / self.total(weights)

    def softmax(self, x: Array, axis: int) -> Array:
        return self.along(self.shares, x, axis)

    def log_softmax(self, x: Array, axis: int) -> Array:
        return self.along(lambda rows: rows - self.shift(rows) - self.log_total(rows), x, axis)

    def logsumexp(self, x: Array, axis: int | None) -> Array:
        return self.reduced(lambda rows: self.shift(rows) + self.log_total(rows), x, axis)

    def mean_square(self, rows: Array) -> Array:
        return self.average(rows * rows)

    def variance(self, rows: Array) -> Array:
        return self.mean_square(rows - self.average(rows))

    def var(self, x: Array, axis: int | None) -> Array:
        return self.reduced(self.variance, x, axis)

    def deviation(self, square: Array, epsilon: float) -> Array:
        return np.sqrt(square + constant(epsilon, square))

    def rms_norm(self, x: Array, weight: Array, epsilon: float) -> Array:
        def kernel(x: Array, weight: Array) -> Array:
            return x / self.deviation(self.mean_square(x), epsilon) * weight

        return self.evaluate(kernel, x, weight)

    def layer_norm(self, x: Array, weight: Array, bias: Array, epsilon: float) -> Array:
        def kernel(x: Array, weight: Array, bias: Array) -> Array:
            return (x - self.average(x)) / self.deviation(self.variance(x), epsilon) * weight + bias

        return self.evaluate(kernel, x, weight, bias)
