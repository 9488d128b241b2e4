"""Functions, by the usual formulas that do not overflow, in f32 or else in f64."""

import math
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from .arithmetic import Arithmetic, Kernel
from .dtypes import F32, F64, Array, Dtype


def constant(value: float, like: Array) -> Array:
    """In the dtype of `like`, so that a step stays in that."""
    return like.dtype.type(value)


def erf(x: Array) -> Array:
    return (
        np.array(list(map(math.erf, x.astype(F64).ravel().tolist())))
        .reshape(x.shape)
        .astype(x.dtype)
    )


def in_long_double(kernel: Kernel) -> Kernel:
    return lambda x: kernel(x.astype(np.longdouble)).astype(F64) if x.dtype == F64 else kernel(x)


def sigmoid(x: Array) -> Array:
    one, small = constant(1, x), np.exp(-np.abs(x))
    return np.where(x < 0, small, one) / (one + small)


def gelu(x: Array) -> Array:
    return x * constant(0.5, x) * (constant(1, x) + erf(x * constant(0.5**0.5, x)))


def gelu_tanh(x: Array, tanh: Kernel = np.tanh) -> Array:
    inner = constant((2 / math.pi) ** 0.5, x) * (x + constant(0.044715, x) * x * x * x)
    return x * constant(0.5, x) * (constant(1, x) + tanh(inner))


def softplus(x: Array) -> Array:
    return np.maximum(x, constant(0, x)) + np.log1p(np.exp(-np.abs(x)))


def logaddexp(a: Array, b: Array) -> Array:
    return np.maximum(a, b) + np.log1p(np.exp(-np.abs(a - b)))


IN_NUMPY = "exp exp2 expm1 log log2 log10 log1p sinh cosh tanh hypot"
INVERSES = "asin acos atan asinh acosh atanh atan2"
KERNELS: dict[str, Kernel] = {
    **{name: getattr(np, name) for name in IN_NUMPY.split()},
    **{name: getattr(np, "arc" + name[1:]) for name in INVERSES.split()},
    **{each.__name__: each for each in (erf, sigmoid, gelu, gelu_tanh, softplus, logaddexp)},
    # In f64, the C library may lose bits where a huge argument is next to a multiple of pi.
    **{name: in_long_double(getattr(np, name)) for name in ("sin", "cos", "tan")},
    "rsqrt": lambda x: constant(1, x) / np.sqrt(x),
    "silu": lambda x: x * sigmoid(x),
}


class Functions(Arithmetic):
    """Has a method for each of KERNELS. A fault replaces some of them through `kernels`."""

    kernels: ClassVar[dict[str, Kernel]] = {}

    def working_dtype(self, dtype: Dtype) -> Dtype:
        return F64 if dtype == F64 else F32

    def evaluate(self, kernel: Kernel, *operands: Array) -> Array:
        dtype = operands[0].dtype
        result = kernel(*(self.read(x).astype(self.working_dtype(dtype)) for x in operands))
        return self.write(np.asarray(result).astype(F64), dtype)


def method(name: str) -> Callable[..., Array]:
    def function(self: Functions, *operands: Array) -> Array:
        return self.evaluate(self.kernels.get(name, KERNELS[name]), *self.tensors(*operands))

    return function


for name in KERNELS:
    setattr(Functions, name, method(name))
