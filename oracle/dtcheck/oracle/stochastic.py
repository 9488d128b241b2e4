"""`cast_stochastic`, in the form that adds the random bits and looks for a carry."""

import numpy as np

from .dtypes import Dtype
from .rounding import encode, read, to_integral, ulp
from .rules import VALUES, Rules
from .tensor import Answer, Array, Call

_ROUNDINGS = {"a": "toward_zero", "b": "ties_away", "c": "nearest_even"}


def fractions(values: Array, dtype: Dtype) -> Array:
    """The part of an ulp that truncating each magnitude loses; 0 for inf and NaN."""
    return np.asarray(
        np.modf(np.where(np.isfinite(values), abs(values) / ulp(values, dtype), 0))[0]
    )


def counts(values: Array, dtype: Dtype, bit_count: int, variant: str) -> Array:
    """How many of all the random values round each value away from zero."""
    return to_integral(fractions(values, dtype) * 2.0**bit_count, _ROUNDINGS[variant])


def cast_stochastic(call: Call, rules: Rules) -> Answer:
    assert call.dtype and call.bit_count
    x, random_bits = call.inputs
    values = read(x, rules)
    count = {v: counts(values, call.dtype, call.bit_count, v) for v in VALUES["stochastic"]}
    away = count[rules.stochastic] + random_bits.integers() >= 2**call.bit_count
    spacing = ulp(values, call.dtype)
    chosen = np.copysign((np.floor(abs(values) / spacing) + away) * spacing, values)
    answer = encode(chosen, call.dtype, rules.but(rounding="nearest_even"))
    shows_variant = call.draws == 2**call.bit_count
    return answer.mark("stochastic", shows_variant & (count["a"] != count["b"]))
