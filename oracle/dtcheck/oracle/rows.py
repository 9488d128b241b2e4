"""`softmax`, `log_softmax`, `logsumexp`, `var` and the norms, with the bounds of docs/rows.md.

Each function takes f64 rows along the last axis. Its letters are those of the document. Products of
pairs overflow from 2^996, so a row whose variance is past that comes out open.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .double_double import Pair, add, divide, exp, log, multiply, scaled, sqrt, two_sum
from .dtypes import F64, Dtype, accumulator_of
from .ops import OPS
from .reductions import rows_of
from .rounding import encode, read, to_odd, ulp
from .rules import Rules
from .tensor import Answer, Array, Call

FARTHEST = 2000.0  # this far below the maximum, a weight is 0 in every dtype


@dataclass(frozen=True)
class Result:
    value: Pair
    error: Array  # of the two-pass form, before the result is rounded
    is_open: Array
    is_pinned: Array | bool = False


def _unit_roundoff(working: Dtype) -> float:
    return 2.0**-working.precision


def _roundoffs(op: str) -> float:
    """An ulp is at most two roundoffs."""
    return 2 * OPS[op].accuracy.ulps


def _total(x: Pair) -> Pair:
    """The sum of each row, by halves, which keeps the axis."""
    width = 1 << (x[0].shape[-1] - 1).bit_length()
    padded = np.zeros((2, *x[0].shape[:-1], width))
    padded[0, ..., : x[0].shape[-1]], padded[1, ..., : x[0].shape[-1]] = x
    high, low = padded
    while width := width // 2:
        high, low = add(
            (high[..., :width], low[..., :width]), (high[..., width:], low[..., width:])
        )
    return high, low


def _rough_total(x: Array) -> Array:
    return np.cumsum(x, -1)[..., -1:]  # in order, so it is the same on every machine


def _where(chosen: Array, these: Array | float, others: Pair) -> Pair:
    return np.where(chosen, these, others[0]), np.where(chosen, 0.0, others[1])


def _exponentials(op: str, working: Dtype, x: Array) -> Result:
    u, m = _unit_roundoff(working), np.max(x, -1, keepdims=True, initial=-np.inf)
    d = two_sum(x, -m)
    near = _where(~(d[0] > -FARTHEST), -FARTHEST, d)
    significand, exponent = exp(near)
    weights = scaled(significand, exponent)
    # The 1 of the maximum comes last, so that the other weights keep their digits beside it.
    is_top = np.arange(x.shape[-1]) == np.argmax(x, -1, keepdims=True)
    total = add((1.0, 0.0), _total(_where(is_top, 0.0, weights)))

    of_weight = (3 * np.abs(near[0]) + _roundoffs("exp")) * u
    unmasked = np.isfinite(x).sum(-1, keepdims=True)
    of_sum = _rough_total(weights[0] * of_weight) / total[0] + (unmasked - 1) * u
    no_top = ~np.isfinite(m)
    if op == "softmax":
        y = _where(no_top, np.nan, scaled(divide(significand, total), exponent))
        underflow = (OPS["exp"].accuracy.ulps + 1) * working.least
        return Result(y, y[0] * (of_weight + of_sum + 2 * u) + underflow, np.isinf(m), np.isinf(x))
    logarithm = log(total)
    of_log = of_sum + _roundoffs("log") * u * logarithm[0]
    if op == "logsumexp":
        y = _where(no_top, m, add((m, 0.0), logarithm))
        return Result(y, of_log + u * np.abs(y[0]), np.isinf(m))
    y = _where(np.isinf(d[0]), -np.inf, add(d, (-logarithm[0], -logarithm[1])))
    y = _where(no_top, np.nan, y)
    return Result(y, of_log + u * np.abs(d[0]) + u * np.abs(y[0]), np.isinf(m))


@dataclass(frozen=True)
class _Moments:
    deviations: Pair
    variance: Pair
    mean_error: Array | float
    variance_error: Array
    is_open: Array


def _moments(working: Dtype, x: Array, centred: bool) -> _Moments:
    """Without `centred` they are taken about 0, which has no error."""
    u, n = _unit_roundoff(working), x.shape[-1]
    c, mass = (x, np.zeros_like(x)), _rough_total(np.abs(x)) * centred
    if centred:
        c = two_sum(x, -x[..., :1])  # so that a constant row gives zeros exactly
        c = add(c, divide(_total(c), (-float(n), 0.0)))
    squares = _total(multiply(c, c))
    v = divide(squares, (float(n), 0.0))
    of_mean = (n + 3) * (u * mass / n + working.least) if centred else 0.0
    spread = _rough_total(np.abs(c[0])) / n
    of_variance = (n + 4) * (u * v[0] + working.least) + of_mean * (2 * spread + of_mean)
    fits = mass + squares[0] + n * of_variance <= working.largest / 2
    return _Moments(c, v, of_mean, of_variance, ~fits & ~np.isnan(x).any(-1, keepdims=True))


def _variance(op: str, working: Dtype, x: Array) -> Result:
    moments = _moments(working, x, centred=True)
    return Result(moments.variance, moments.variance_error, moments.is_open)


def _norm(op: str, working: Dtype, x: Array, weight: Array, *others: Array) -> Result:
    *bias, epsilon = others
    u, moments = _unit_roundoff(working), _moments(working, x, centred=op == "layer_norm")
    t = add(moments.variance, (epsilon, 0.0))
    root = sqrt(t)
    z = divide(moments.deviations, root)
    y = multiply(z, (weight, 0.0))
    y = add(y, (bias[0], 0.0)) if bias else _where(y[0] == 0, x * weight * 0.0, y)
    if op == "rms_norm":  # what plain arithmetic makes of an open row
        y = _where(moments.is_open & np.isinf(x).any(-1, keepdims=True), x / np.inf * weight, y)

    relative = moments.variance_error / (2 * t[0]) + (_roundoffs("rsqrt") + 4) * u
    of_z = np.abs(z[0]) * relative + moments.mean_error / root[0] + working.least
    error = np.abs(weight) * of_z + u * np.abs(y[0]) + working.least
    overflows = np.maximum(np.abs(z[0] * weight), t[0]) > working.largest / 2
    return Result(y, error, moments.is_open | overflows | (t[0] <= 0))


_FUNCTIONS: dict[str, Callable[..., Result]] = {
    "softmax": _exponentials,
    "log_softmax": _exponentials,
    "logsumexp": _exponentials,
    "var": _variance,
    "rms_norm": _norm,
    "layer_norm": _norm,
}


def _answer(result: Result, dtype: Dtype, rules: Rules) -> Answer:
    exact, rest = result.value
    rounded = exact if dtype is F64 else to_odd(exact, rest)
    if dtype is F64 and rules.rounding in ("toward_zero", "up", "down"):
        toward = {"toward_zero": 0.0, "up": np.inf, "down": -np.inf}[rules.rounding]
        moves = np.sign(rest) == np.sign(toward - exact)
        rounded = np.where(moves & (rest != 0), np.nextafter(exact, toward), exact)
    bound = result.error + ulp(np.abs(exact) + result.error, dtype)
    is_bounded = np.isfinite(exact) & ~result.is_open & np.logical_not(result.is_pinned)
    answer = encode(rounded, dtype, rules).mark("open", result.is_open)
    return answer.bound("bounded", is_bounded, exact=exact, bound=bound)


def row_operation(call: Call, rules: Rules) -> Answer:
    x, reduces = rows_of(call), OPS[call.op].form == "reduce"
    if x.shape[-1] == 0:
        shape = x.shape[:-1] if reduces else call.inputs[0].shape
        nothing = np.full(shape, -np.inf if call.op == "logsumexp" else np.nan)
        return encode(nothing, x.dtype).mark("open", np.ones(shape, bool))
    # The epsilon is no tensor, so no rule flushes it.
    others = [y.floats() if y.scalar else read(y, rules) for y in call.inputs[1:]]
    result = _FUNCTIONS[call.op](call.op, accumulator_of(x.dtype), read(x, rules), *others)
    answer = _answer(result, x.dtype, rules)
    return answer[..., 0] if reduces else answer.with_last_axis_at(call.axis)
