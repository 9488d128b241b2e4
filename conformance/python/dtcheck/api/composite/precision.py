"""The size of one rounding inside a kernel, and the range of its intermediates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtcheck.api.worst_calls import Array
from dtcheck.oracle.dtypes import BF16, DTYPES, F16, F32, F64, Dtype, Kind

F32_ROUNDING = 2.0**-24
MASKED = -1e8  # below this is the -1e9 of a mask, which is -inf in f16 and does no harm


@dataclass(frozen=True)
class Precision:
    dtype: Dtype  # the coarsest that an intermediate may have
    rounding: float  # u: the relative error of one rounding
    largest: float  # that an intermediate may be
    terms: int  # an estimate of the longest sum

    @property
    def narrow(self) -> bool:
        """Whether sums are expected to be kept in a wider dtype."""
        return self.dtype.bits < 32

    @property
    def short_range(self) -> bool:
        return self.largest < BF16.largest


def working_precision(
    inputs: Sequence[Dtype], outputs: Sequence[Dtype], declared: Dtype | None, terms: int
) -> Precision:
    """Floats of 8 bits or fewer are for storage: kernels compute in 16 bits at least."""
    floats = [dtype for dtype in (*inputs, *outputs) if dtype.is_a(Kind.FLOAT)]
    stores_small = any(dtype.is_a(Kind.SMALL_FLOAT) for dtype in inputs)
    if stores_small and all(dtype.bits > 16 for dtype in floats):
        floats.append(BF16)
    floats = [declared] if declared else floats or [F32]
    coarsest = min(floats, key=lambda dtype: dtype.precision)
    rounding = 2.0**-coarsest.precision
    if coarsest.bits >= 32:
        # Nothing wider is at hand, so sums and library functions lose several roundings.
        rounding *= 16 + math.sqrt(terms)
    if coarsest.bits <= 8:
        # Only the operands of a product are that narrow, and they are scaled into its range.
        return Precision(coarsest, rounding / 3, F16.largest, terms)
    return Precision(coarsest, rounding, min(dtype.largest for dtype in floats), terms)


def dtype_of(array: Array) -> Dtype | None:
    """A complex array has the dtype of its parts."""
    found = (dtype.part for dtype in DTYPES.values() if array.dtype == dtype.numpy)
    return next(found, None)


def as_float64(array: Array) -> Array:
    """The parts of complex numbers get a last axis."""
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], axis=-1)
    return array.astype(np.float64)


def ulp(values: Array, dtype: Dtype = F64) -> Array:
    if not dtype.is_a(Kind.FLOATS):
        return np.ones_like(values)
    exponent = np.frexp(np.maximum(np.abs(values), dtype.least_normal))[1]
    return np.asarray(np.ldexp(1.0, exponent - dtype.precision))


def rms(values: Any) -> float:
    """Of the finite values; 0 if there are none."""
    flat = np.ravel(values)
    total = float(flat @ flat)
    if math.isfinite(total):
        return math.sqrt(total / max(flat.size, 1))
    flat = flat[np.isfinite(flat)]
    peak = float(np.abs(flat).max(initial=0))
    return peak * rms(flat / peak) if peak else 0.0
