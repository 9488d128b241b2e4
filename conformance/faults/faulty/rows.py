"""Faults in softmax, variance and the norms."""

import numpy as np
from clean import CleanBackend
from clean.dtypes import F16, Array
from clean.functions import constant

from .common import LANES
from .functions import exp_by_cubic


class NoMaxSubtraction(CleanBackend):
    def shift(self, rows: Array) -> Array:
        return np.zeros_like(rows[..., :1])


class RunningMaxMeetsMask(CleanBackend):
    def shift(self, rows: Array) -> Array:
        first = rows[..., :LANES].max(-1, keepdims=True)
        return super().shift(rows) + (first - first)


class LogOfSoftmax(CleanBackend):
    def log_softmax(self, x: Array, axis: int) -> Array:
        return self.along(lambda rows: np.log(self.shares(rows)), x, axis)


class CoarseWeights(CleanBackend):
    def weights(self, shifted: Array) -> Array:
        return exp_by_cubic(shifted).astype(shifted.dtype)


class OnePass(CleanBackend):
    def variance(self, rows: Array) -> Array:
        return self.mean_square(rows) - self.average(rows) ** 2


class DividesByNMinusOne(CleanBackend):
    def mean_square(self, rows: Array) -> Array:
        return self.total(rows * rows) / constant(rows.shape[-1] - 1, rows)


class NoEpsilon(CleanBackend):
    def deviation(self, square: Array, epsilon: float) -> Array:
        return np.sqrt(square)


class EpsilonAfterRoot(CleanBackend):
    def deviation(self, square: Array, epsilon: float) -> Array:
        return np.sqrt(square) + epsilon


class FixedEpsilon(CleanBackend):
    def deviation(self, square: Array, epsilon: float) -> Array:
        return super().deviation(square, 1e-8)


class SquaresOverflowF16(CleanBackend):
    def mean_square(self, rows: Array) -> Array:
        squares = rows * rows
        return self.average(np.where(np.isinf(squares.astype(F16)), np.inf, squares))


class TotalInF16(CleanBackend):
    def total(self, terms: Array) -> Array:
        return np.add.accumulate(terms.astype(F16), -1)[..., -1:].astype(terms.dtype)


class TotalDropsTail(CleanBackend):
    def total(self, terms: Array) -> Array:
        return super().total(terms[..., : terms.shape[-1] // LANES * LANES])


class OnePassWithoutEpsilon(OnePass, NoEpsilon):
    pass
