"""`cumulative_sum`, `prod`, `argmax` and `argmin`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from .accumulation import Terms, accumulate, lowest_bit
from .casts import stray_bools
from .dtypes import F64, I64, Dtype, Kind, Specials, accumulator_of
from .elementwise import numbers
from .promotion import working_dtype
from .reductions import rows_of
from .rounding import encode, from_fraction, ulp
from .rules import Rules
from .tensor import Answer, Array, Call, Tensor, wrapped


def _has_strays(x: Tensor) -> Array:
    return np.asarray(np.any(np.broadcast_to(stray_bools(x), x.shape), axis=-1))


def place_of_extreme(call: Call, rules: Rules) -> Answer:
    x = rows_of(call)
    if x.shape[-1] == 0:
        zeros = np.zeros(x.shape[:-1], np.int64)
        return Answer(wrapped(I64, zeros)).mark("open", zeros == 0)
    rows = numbers(x, rules)
    is_nan = rows != rows
    pick, worst = (np.max, -np.inf) if call.op == "argmax" else (np.min, np.inf)
    chosen = rows == pick(
        np.where(is_nan, worst, rows) if is_nan.any() else rows, -1, keepdims=True
    )
    if rules.arg_nan == "first":
        chosen = np.where(is_nan.any(-1, keepdims=True), is_nan, chosen)
    return Answer(wrapped(I64, np.argmax(chosen, -1))).mark("open", _has_strays(x))


class _RunningTerms(Terms):
    """Each output has the terms of its row up to its own."""

    @property
    def counts(self) -> Array:
        return np.arange(1, self.count + 1)

    def per_output(self, reduce: Callable[..., Array], arrays: list[Array], start: float) -> Array:
        assert reduce is np.min
        return np.minimum.accumulate(np.minimum(arrays[0], start), axis=-1)


def _running_sums(rows: Array) -> Array:
    return np.cumsum(rows, -1, rows.dtype)


def cumulative_sum(call: Call, rules: Rules) -> Answer:
    x, dtype = rows_of(call), working_dtype(call, rules)
    rows = numbers(x, rules)
    if dtype.is_a(Kind.WHOLE):
        answer = Answer(wrapped(dtype, _running_sums(rows)))
    else:
        answer = accumulate(_RunningTerms((rows,), (-1,), _running_sums), dtype, rules)
    strays = np.broadcast_to(_has_strays(x)[..., None], x.shape)
    return answer.mark("open", strays).with_last_axis_at(call.axis)


def _product(rows: Array) -> Array:
    """In order, so that it is the same on every machine."""
    return np.asarray(np.cumprod(np.insert(rows, 0, 1, -1), -1)[..., -1])


@dataclass(frozen=True)
class _Factors:
    """What docs/rows.md needs of each row. The products leave out zeros, inf and NaN."""

    peak: Array
    trough: Array
    odd_part: Array
    unit: Array
    rounding: Array  # the count of factors that are not powers of two
    count: int
    has_zero: Array

    def is_exact_in(self, held: Dtype) -> Array:
        fits = (self.odd_part < 2.0**held.precision) & (self.unit >= held.least)
        return np.asarray((self.peak <= held.largest) & (fits | self.has_zero))

    def growth_in(self, held: Dtype) -> Array:
        first_order = self.rounding * 2.0**-held.precision
        return np.where(first_order < 1, first_order / (1 - first_order), np.inf)

    def may_overflow(self, held: Dtype) -> Array:
        reach = self.peak * (1 + self.growth_in(held))
        return np.asarray(~self.is_exact_in(held) & (reach > held.largest))

    def may_underflow(self, held: Dtype) -> Array:
        return np.asarray(self.trough < held.least_normal * (1 + self.growth_in(held)))

    def bound_in(self, held: Dtype, dtype: Dtype, exact: Array) -> Array:
        growth = self.growth_in(held)
        lost = self.count * held.least * self.peak * (1 + growth)
        error = growth * np.abs(exact) + np.where(self.may_underflow(held), lost, 0)
        error = np.where(np.isinf(growth), np.inf, error)
        return np.asarray(error + ulp(np.abs(exact) + error, dtype))


def _factors(sizes: Array, has_zero: Array) -> _Factors:
    bits = lowest_bit(sizes)
    parts = np.maximum(sizes, 1), np.minimum(sizes, 1), sizes / bits, np.minimum(bits, 1)
    peak, trough, odd_part, unit = map(_product, parts)
    return _Factors(
        peak, trough, odd_part, unit, (sizes != bits).sum(-1), sizes.shape[-1], has_zero
    )


def _exact_product(row: Array) -> Fraction:
    numerators, denominators = zip(*map(float.as_integer_ratio, row.tolist()), strict=True)
    return Fraction(math.prod(numerators), math.prod(denominators))


def _float_products(rows: Array, dtype: Dtype, rules: Rules) -> Answer:
    """For a matrix of rows."""
    is_plain, wide = np.isfinite(rows) & (rows != 0), accumulator_of(dtype)
    factors = _factors(np.where(is_plain, np.abs(rows), 1), np.any(rows == 0, -1))
    signs = _product(np.where(is_plain, np.sign(rows), rows))  # or the zero, inf or NaN
    values = np.where(np.abs(signs) == 1, _product(rows), signs)
    for row in np.flatnonzero((np.abs(signs) == 1) & ~factors.is_exact_in(F64)):
        values[row] = from_fraction(_exact_product(rows[row]), dtype, rules.rounding)
    answer = encode(values, dtype, rules)

    may_come_back = (factors.trough < 1) | factors.has_zero
    is_open = ~np.isnan(signs) & np.where(
        np.isinf(signs), factors.may_underflow(wide), factors.may_overflow(wide) & may_come_back
    )
    exact = values
    if dtype.specials is Specials.FINITE:
        exact = np.clip(values, -dtype.largest, dtype.largest)
    bounds = {"exact": exact, "bound": factors.bound_in(wide, dtype, exact)}
    if dtype.bits < 32:
        narrow = factors.bound_in(dtype, dtype, exact)
        bounds["bound_narrow"] = np.where(factors.may_overflow(dtype), np.inf, narrow)
    ordinary, pinned = ~is_open & np.isfinite(answer.tensor.floats()), factors.is_exact_in(wide)
    answer.mark("open", is_open).bound("bounded", ordinary & ~pinned, **bounds)
    return answer.bound("accumulate", ordinary & pinned & ~factors.is_exact_in(dtype), **bounds)


def prod(call: Call, rules: Rules) -> Answer:
    x, dtype = rows_of(call), working_dtype(call, rules)
    rows, shape = numbers(x, rules), x.shape[:-1]
    if dtype.is_a(Kind.WHOLE):
        return Answer(wrapped(dtype, np.prod(rows, -1))).mark("open", _has_strays(x))
    return _float_products(rows.reshape(math.prod(shape), x.shape[-1]), dtype, rules).reshape(shape)
