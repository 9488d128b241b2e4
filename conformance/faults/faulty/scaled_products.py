"""Faults in scaled_matmul."""

import numpy as np
from clean import CleanBackend
from clean.dtypes import BF16, E8M0, F16, Array, Dtype

from .common import LANES


def _power_above(scale: Array) -> Array:
    return np.sign(scale) * np.exp2(np.ceil(np.log2(np.abs(scale))))


class IgnoresBScale(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return a, np.ones_like(b)


class DividesByScales(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return 1 / a, 1 / b


class ScalesTwice(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return a * a, b * b


class ScalesLoseSign(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return np.abs(a), np.abs(b)


class ScalesRoundedUp(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return _power_above(a), _power_above(b)


class ScalesInBf16(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return self.read(self.write(a, BF16)), self.read(self.write(b, BF16))


class RowScalesInF16(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return a, self.read(self.write(b, F16)) if b.shape[0] == 1 < b.shape[1] else b


class SwapsScales(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return (b.T, a.T) if a.shape == b.T.shape else (a, b)


class FirstBlockScale(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return a[:, :1], b[:1]


class ScalesInColumnOrder(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return a, b.reshape(b.shape[::-1]).T


class NanScaleIsZero(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return np.nan_to_num(a), np.nan_to_num(b)


class MxScaleBias(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return a, b * (2 if b_scale.dtype == E8M0 else 1)


class BlockScalesLag(CleanBackend):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        a, b = super().read_both_scales(a_scale, b_scale)
        return a, np.roll(b, 1, 0) if b_scale.dtype != E8M0 else b


class ScaledResultViaF16(CleanBackend):
    def write_float(self, x: Array, dtype: Dtype) -> Array:
        in_range = (np.abs(x) >= 2.0**-14) & (np.abs(x) < 2.0**15)
        return super().write_float(np.where(in_range, self.round_float(x, F16), x), dtype)


class UnscaledSumInF16(CleanBackend):
    def scaled_sums(self, a: Array, b: Array, a_scale: Array, b_scale: Array) -> Array:
        unscaled = super().scaled_sums(a, b, 1, 1)
        overflows = np.isfinite(unscaled) & np.isinf(unscaled.astype(F16))
        return super().scaled_sums(a, b, a_scale, b_scale) * np.where(overflows, np.inf, 1)


class ScaledSumDropsTail(CleanBackend):
    def scaled_sums(self, a: Array, b: Array, a_scale: Array, b_scale: Array) -> Array:
        kept = np.arange(len(b)) < len(b) - len(b) % LANES
        return super().scaled_sums(np.where(kept, a, 0), b, a_scale, b_scale)
