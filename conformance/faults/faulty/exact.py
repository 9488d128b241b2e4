"""Faults in the exact operations, in arg reductions and in scans."""

import numpy as np
from clean import CleanBackend
from clean.arithmetic import Kernel
from clean.dtypes import F16, F32, F64, I64, Array

from .casts import Truncates
from .functions import StepsInDtype


class SquareTruncates(Truncates):
    pass


class ScanInDtype(StepsInDtype):
    pass


class Unfused(CleanBackend):
    def fma(self, a: Array, b: Array, c: Array) -> Array:
        return self.add(self.multiply(a, b), c)


class FmaRoundsTwice(CleanBackend):
    def fma(self, a: Array, b: Array, c: Array) -> Array:
        a, b, c = self.tensors(a, b, c)
        wider = F64 if a.dtype == F32 else F32
        return self.cast(a.astype(wider) * b.astype(wider) + c.astype(wider), a.dtype)


class FmodIsRemainder(CleanBackend):
    def fmod(self, a: Array, b: Array) -> Array:
        return self.remainder(a, b)


class TruncDivideFloors(CleanBackend):
    def trunc_divide(self, a: Array, b: Array) -> Array:
        return self.floor_divide(a, b)


class LargerDropsNan(CleanBackend):
    def larger(self, a: Array, b: Array) -> Array:
        return np.where(a > b, a, b)


class NanIsPositive(CleanBackend):
    def signbit(self, x: Array) -> Array:
        return super().signbit(x) & ~np.isnan(self.read(x))


class SkipsNan(CleanBackend):
    def index_of(self, find: Kernel, rows: Array) -> Array:
        numbers = np.where(np.isnan(rows), -np.inf if find is np.argmax else np.inf, rows)
        best = np.take_along_axis(numbers, find(numbers, -1, keepdims=True), -1)
        return np.argmax(rows == best, -1)


class GivesLastExtreme(CleanBackend):
    def index_of(self, find: Kernel, rows: Array) -> Array:
        return rows.shape[-1] - 1 - find(rows[..., ::-1], -1)


class FirstLaneWins(CleanBackend):
    def index_of(self, find: Kernel, rows: Array) -> Array:
        by_lane = np.argsort(np.arange(rows.shape[-1]) % 4, kind="stable")
        return by_lane[find(rows[..., by_lane], -1)]


class IndexIn16Bits(CleanBackend):
    def index_of(self, find: Kernel, rows: Array) -> Array:
        return find(rows, -1).astype(np.int16)


class IndexInF16(CleanBackend):
    def index_of(self, find: Kernel, rows: Array) -> Array:
        return np.minimum(find(rows, -1), 65504).astype(F16).astype(I64)
