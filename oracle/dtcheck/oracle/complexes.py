"""Elementwise arithmetic on complex numbers, whose values arrive as c128 arrays.

numpy's complex product fuses its steps on some CPUs, so each part is computed on its own.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from . import floats
from .dtypes import C64, F64, Dtype
from .floats import Operation
from .ops import OPS
from .rounding import encode, from_fraction
from .rules import Rules
from .tensor import Answer, Array, from_parts


def combined(real: Array, imaginary: Array) -> Array:
    """Unlike real + 1j * imaginary, keeps infinities and signed zeros."""
    return np.stack([real, imaginary], -1).astype(np.float64, order="C").view(np.complex128)[..., 0]


def modulus(real: Array, imaginary: Array) -> Array:
    """Within 2 ulp, and the same on every machine, which `hypot` is not."""
    size = np.maximum(np.abs(real), np.abs(imaginary))
    x, y = real / size, imaginary / size
    return np.where((size > 0) & np.isfinite(size), size * np.sqrt(x * x + y * y), size)


def _by_part(name: str) -> Operation:
    def operation(dtype: Dtype, rules: Rules, *operands: Array) -> Answer:
        real, imaginary = (
            floats.OPERATIONS[name](dtype.part, rules, *map(part, operands)).tensor
            for part in (np.real, lambda x: x if x.dtype == bool else x.imag)
        )
        return Answer(from_parts(dtype, real, imaginary))

    return operation


def _moderate(dtype: Dtype, parts: list[Array]) -> Array:
    limit = 2.0 ** (60 if dtype is C64 else 500)
    sizes = np.abs(parts)
    return np.asarray(np.all((sizes == 0) | ((sizes >= 1 / limit) & (sizes <= limit)), axis=0))


def _evaluate(formula: Callable[..., tuple[Any, ...]], where: Array, parts: list[Array]) -> Array:
    """In fractions at `where`, and elsewhere in f64."""
    results = np.array(formula(*parts))
    for index in np.flatnonzero(where):
        exact = formula(*(Fraction(float(part[index])) for part in parts))
        results[:, index] = [from_fraction(value, F64, "nearest_even") for value in exact]
    return results


def _bound(op: str, dtype: Dtype, size: Array) -> Array:
    roundoffs = OPS[op].accuracy.roundoffs
    # The last term covers the rounding of the exact result to f64, and of `size`.
    return np.asarray(size * (roundoffs * 2.0**-dtype.part.precision + 1.01 * 2.0**-53))


def _bounded(
    op: str, dtype: Dtype, rules: Rules, where: Array, real: Array, imaginary: Array
) -> Answer:
    parts = (encode(part, dtype.part, rules).tensor for part in (real, imaginary))
    answer = Answer(from_parts(dtype, *parts)).mark("open", ~where)
    bound = _bound(op, dtype, modulus(real, imaginary))
    return answer.bound("bounded", where, exact=combined(real, imaginary), bound=bound)


def _product(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any]:
    return a * c - b * d, a * d + b * c


def _quotient(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any]:
    real, imaginary = _product(a, b, c, -d)
    norm = c * c + d * d
    return real / norm, imaginary / norm


def multiply(dtype: Dtype, rules: Rules, x: Array, y: Array) -> Answer:
    parts = [x.real, x.imag, y.real, y.imag]
    where = _moderate(dtype, parts)
    return _bounded("multiply", dtype, rules, where, *_evaluate(_product, where, parts))


def divide(dtype: Dtype, rules: Rules, x: Array, y: Array) -> Answer:
    parts = [x.real, x.imag, y.real, y.imag]
    where = (_moderate(dtype, parts) | ((x == 0) & np.isfinite(y))) & (y != 0)
    return _bounded("divide", dtype, rules, where, *_evaluate(_quotient, where, parts))


def absolute(dtype: Dtype, rules: Rules, x: Array) -> Answer:
    where, size = _moderate(dtype, [x.real, x.imag]), modulus(x.real, x.imag)
    if dtype is not C64:
        for index in np.flatnonzero(where):
            square = Fraction(x[index].real) ** 2 + Fraction(x[index].imag) ** 2
            size[index] = float(floats.root(square))
    answer = encode(np.where(np.isinf(x), np.inf, size), dtype.part, rules).mark("open", ~where)
    own_error = size * 2.0**-50 * (dtype is C64)
    return answer.bound("bounded", where, exact=size, bound=_bound("abs", dtype, size) + own_error)


OPERATIONS: dict[str, Operation] = {
    **{name: _by_part(name) for name in ("add", "subtract", "negative", "where")},
    "multiply": multiply,
    "divide": divide,
    "abs": absolute,
}
