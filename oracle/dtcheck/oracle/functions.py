"""The functions, such as `exp` and `gelu`: their correctly rounded results, and their bounds.

MPFR computes all results in a dtype that f32 does not hold. In the others it computes only the
special values and those whose estimate is too close to call.
"""

import math
from fractions import Fraction

import numpy as np

from . import precise
from .dtypes import F32, F64, Dtype
from .estimates import ESTIMATES, RELATIVE_ERROR
from .formula_errors import formula_error
from .ops import OPS
from .rounding import encode, from_fraction, to_odd, ulp
from .rules import Rules
from .tensor import Answer, Array

_LOGARITHMS = ("log", "log2", "log10")
_DOMAINS = {
    **dict.fromkeys((*_LOGARITHMS, "rsqrt"), (0, math.inf)),
    **dict.fromkeys(("asin", "acos", "atanh"), (-1, 1)),
    **dict.fromkeys(("sin", "cos", "tan"), (-F64.largest, F64.largest)),
    "log1p": (-1, math.inf),
    "acosh": (1, math.inf),
}
# The inputs other than zero and inf for which C99 names the result.
_SPECIAL_INPUTS = {
    **dict.fromkeys((*_LOGARITHMS, "acos", "acosh"), (1,)),
    "log1p": (-1,),
    "atanh": (-1, 1),
}


def encode_estimates(values: Array, ordinary: Array, dtype: Dtype, rules: Rules) -> Answer:
    """Where `ordinary`, the true value is finite and not zero, even if its f64 is out of range."""
    if dtype is not F64:
        return encode(in_range(values, ordinary), dtype, rules)
    up, down = (from_fraction(Fraction(sign << 1024), F64, rules.rounding) for sign in (1, -1))
    overflowed = np.where(values > 0, up, down)
    return encode(np.where(ordinary & np.isinf(values), overflowed, values), dtype, rules)


def in_range(values: Array, ordinary: Array) -> Array:
    """Makes a value that is far out of the range of f32 neither zero nor infinite."""
    sizes = np.clip(np.abs(values), 2.0**-500, 2.0**500)
    return np.where(ordinary, np.copysign(sizes, values), values)


def _is_close_call(estimates: Array, dtype: Dtype) -> Array:
    """On or beside a midpoint of the dtype, or beside one of its numbers."""
    in_reach = (np.abs(estimates) > dtype.least / 4) & (np.abs(estimates) < 4 * dtype.largest)
    steps = np.abs(estimates) / ulp(estimates, dtype)
    is_near = np.abs(2 * steps - np.rint(2 * steps)) <= 2 * steps * RELATIVE_ERROR
    return np.asarray(np.isnan(estimates) | (in_reach & is_near & (steps != np.rint(steps))))


def _evaluate(op: str, dtype: Dtype, special: Array, operands: list[Array]) -> tuple[Array, Array]:
    """An f64 for each result, and what it lacks in its own ulps, if that is known."""
    if not F32.holds(dtype):
        return precise.values(op, dtype, operands)
    values, rest = np.full(special.shape, np.nan), np.zeros(special.shape)
    values[~special] = ESTIMATES[op](*(x[~special] for x in operands))
    again = _is_close_call(values, dtype)
    values[again], rest[again] = precise.values(op, dtype, [x[again] for x in operands])
    return values, rest


def _is_special(op: str, x: Array) -> Array:
    if OPS[op].accuracy.kind == "formula":
        return np.asarray(np.isinf(x))
    return np.isin(x, (0, math.inf, -math.inf, *_SPECIAL_INPUTS.get(op, ())))


def _bounds(op: str, dtype: Dtype, exact: Array, operands: list[Array]) -> Array:
    accuracy, spacing = OPS[op].accuracy, ulp(exact, dtype)
    if accuracy.kind == "ulps":
        return accuracy.ulps_in(dtype) * spacing
    return np.asarray(formula_error(op, dtype, exact, operands) + spacing)


def apply(op: str, dtype: Dtype, rules: Rules, *operands: Array) -> Answer:
    """The operands are 1-d."""
    low, high = _DOMAINS.get(op, (-math.inf, math.inf))
    defined = np.all([(x >= low) & (x <= high) for x in operands], axis=0)
    special = np.any([_is_special(op, x) for x in operands], axis=0)
    values, rest = np.full(defined.shape, np.nan), np.zeros(defined.shape)
    values[defined], rest[defined] = _evaluate(
        op, dtype, special[defined], [x[defined] for x in operands]
    )
    if op == "hypot":
        values[np.isinf(operands).any(axis=0)] = math.inf  # beside a NaN too
    is_irrational = np.isfinite(values) & (rest != 0)
    bounded = defined & (~special | is_irrational)
    ordinary = bounded & ~((values == 0) & (operands[0] == 0))

    unrounded = values if dtype is F64 else to_odd(values, rest)
    answer = encode_estimates(unrounded, ordinary, dtype, rules)
    if dtype is F64:
        exact, extras = np.clip(values, -F64.largest, F64.largest), {"exact_rest": rest}
        excess = np.abs(exact) - dtype.largest + rest * np.sign(exact) * ulp(exact, F64)
    else:
        exact, extras = in_range(values, ordinary), {}
        excess = np.abs(exact) - dtype.largest
    bound = np.zeros(bounded.shape)
    bound[bounded] = _bounds(op, dtype, exact[bounded], [x[bounded] for x in operands])
    # A result that is out of range by more than the bound overflows, and stays pinned.
    return answer.bound("bounded", bounded & (excess <= bound), exact=exact, bound=bound, **extras)
