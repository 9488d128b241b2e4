"""Faults in functions. Each is planted in every function that can have it."""

import math
from typing import ClassVar

import numpy as np
from clean import CleanBackend
from clean.arithmetic import Kernel
from clean.dtypes import F16, F32, F64, Array, Dtype, exponent
from clean.functions import KERNELS, constant, gelu, gelu_tanh, sigmoid

from .casts import OverflowClamps, Truncates
from .common import in_body


def tanh_by_quotient(x: Array) -> Array:
    grown = np.expm1(x + x)
    return grown / (grown + constant(2, x))


class InfOverInf(CleanBackend):
    kernels: ClassVar = {
        "tanh": tanh_by_quotient,
        "gelu_tanh": lambda x: gelu_tanh(x, tanh_by_quotient),
        "sigmoid": lambda x: np.exp(x) / (1 + np.exp(x)),
    }


class ExpOverflowsInside(CleanBackend):
    kernels: ClassVar = {
        "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
        "silu": lambda x: x / (1 + np.exp(-x)),
        "softplus": lambda x: np.log1p(np.exp(x)),
        "cosh": lambda x: (np.exp(x) + np.exp(-x)) / 2,
    }


class SquareOverflows(CleanBackend):
    kernels: ClassVar = {
        "asinh": lambda x: np.where(
            np.abs(x) < 2, np.arcsinh(x), np.copysign(np.log(np.abs(x) + np.sqrt(x * x + 1)), x)
        ),
        "acosh": lambda x: np.where(x < 2, np.arccosh(x), np.log(x + np.sqrt(x * x - 1))),
    }


class HypotBySquares(CleanBackend):
    kernels: ClassVar = {
        "hypot": lambda a, b: np.where(np.isfinite(a + b), np.sqrt(a * a + b * b), np.hypot(a, b))
    }


class ClampsResults(OverflowClamps):
    pass


class ExpTowardZero(Truncates):
    pass


class ClampsLargeInputs(CleanBackend):
    kernels: ClassVar = {
        "exp": lambda x: np.exp(np.minimum(x, 88)),
        "sinh": lambda x: np.sinh(np.clip(x, -80, 80)),
    }


class CutsOffSmallResults(CleanBackend):
    kernels: ClassVar = {
        "exp": lambda x: np.where(x < -60, 0, np.exp(x)),
        "softplus": lambda x: np.where(x < -20, 0, KERNELS["softplus"](x)),
        "tanh": lambda x: np.where(np.abs(x) < 1e-20, 0 * x, np.tanh(x)),
    }


class StopsShortOfLimit(CleanBackend):
    kernels: ClassVar = {
        "tanh": lambda x: np.where(np.abs(x) > 4, np.sign(x), np.tanh(x)),
        "sigmoid": lambda x: sigmoid(np.maximum(x, -8)),
    }


def erf_from_complement(x: Array) -> Array:
    complement = np.vectorize(math.erfc, [F64])(np.abs(x)).astype(x.dtype)
    return np.copysign(1 - complement, x)


class Cancels(CleanBackend):
    kernels: ClassVar = {
        "erf": erf_from_complement,
        "expm1": lambda x: np.exp(x) - 1,
        "log1p": lambda x: np.log(1 + x),
        "tanh": lambda x: 2 * sigmoid(x + x) - 1,
        "sinh": lambda x: np.where(np.abs(x) < 9, (np.exp(x) - np.exp(-x)) / 2, np.sinh(x)),
        "softplus": lambda x: np.maximum(x, 0) + np.log(1 + np.exp(-np.abs(x))),
    }


class StepsInDtype(CleanBackend):
    kernels: ClassVar = {"exp": lambda x: np.exp2(x * constant(math.log2(math.e), x))}

    def working_dtype(self, dtype: Dtype) -> Dtype:
        return dtype


class WorksOneSizeDown(CleanBackend):
    def working_dtype(self, dtype: Dtype) -> Dtype:
        return F32 if dtype == F64 else F16


class RoundsInputToF16(CleanBackend):
    def evaluate(self, kernel: Kernel, *operands: Array) -> Array:
        return super().evaluate(kernel, *(x.astype(F16).astype(x.dtype) for x in operands))


def reduced(x: Array) -> Array:
    return x - np.rint(x / constant(math.tau, x)) * constant(math.tau, x)


class ReducesInOneStep(CleanBackend):
    kernels: ClassVar = {
        "sin": lambda x: np.sin(reduced(x)),
        "tan": lambda x: np.tan(reduced(x)),
        "cos": lambda x: np.cos(np.fmod(x.astype(F64), math.tau)),
        "exp": lambda x: np.exp2(x * constant(math.log2(math.e), x)),
    }


class WrongSpecialValues(CleanBackend):
    kernels: ClassVar = {
        "log": lambda x: np.where(x == 0, np.nan, np.log(x)),
        "atan": lambda x: np.where(np.isinf(x), np.nan, np.arctan(x)),
        "atan2": lambda a, b: np.where((a == 0) & (b == 0), np.nan, np.arctan2(a, b)),
        "hypot": lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, np.hypot(a, b)),
    }


class OtherGelu(CleanBackend):
    kernels: ClassVar = {"gelu": gelu_tanh, "gelu_tanh": gelu}


class SigmoidGelu(CleanBackend):
    kernels: ClassVar = dict.fromkeys(("gelu", "gelu_tanh"), lambda x: x * sigmoid(1.702 * x))


class WrongFunction(CleanBackend):
    kernels: ClassVar = {"log": np.log2, "silu": sigmoid, "atan2": lambda a, b: np.arctan2(b, a)}


def exp_by_cubic(x: Array) -> Array:
    scaled = np.clip(x.astype(F64), -2000, 2000) * math.log2(math.e)
    whole = np.floor(np.nan_to_num(scaled))
    rest = scaled - whole
    return np.ldexp(1 + rest * (0.6951 + rest * (0.2262 + rest * 0.0787)), whole.astype(int))


def with_error(kernel: Kernel, share: float) -> Kernel:
    """Too large or too small by up to `share`, as a short polynomial is."""
    return lambda x: (
        kernel(x) * (1 + share * np.sin(5 * np.arctan(x.astype(F64))) ** 3 * np.isfinite(x))
    )


class CoarseApproximation(CleanBackend):
    kernels: ClassVar = {
        "exp": exp_by_cubic,
        "atan": with_error(np.arctan, 0.004),
        "rsqrt": with_error(KERNELS["rsqrt"], 2**-12),
    }


class KeepsElevenBitsInBody(CleanBackend):
    def evaluate(self, kernel: Kernel, *operands: Array) -> Array:
        right = super().evaluate(kernel, *operands)
        unit = np.ldexp(1.0, np.maximum(exponent(self.read(right)) - 10, -1000))
        return np.where(in_body(right), (np.trunc(right / unit) * unit).astype(right.dtype), right)


class ClampLosesNanAndCancels(CleanBackend):
    kernels: ClassVar = {"tanh": lambda x: 2 * sigmoid(2 * np.fmin(x, 30)) - 1}
