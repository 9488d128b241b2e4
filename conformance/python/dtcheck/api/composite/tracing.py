"""Reaches the intermediates of a reference that is written in numpy.

This only ever adds to an allowance. A reference that leaves numpy just returns plain arrays.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dtcheck.api.composite.arguments import Argument, Random
from dtcheck.api.composite.precision import MASKED, Precision
from dtcheck.api.composite.reference import Outputs, Reference
from dtcheck.api.worst_calls import Array

Visit = Callable[[str, Array], Array]

EXACT = {"maximum", "minimum", "fmax", "fmin", "negative", "positive", "absolute", "sign", "clip"}
EXACT |= {"floor", "ceil", "rint", "trunc"}
PRODUCTS = {"einsum", "dot", "vdot", "inner", "tensordot", "convolve", "correlate", "norm"}
# A careful kernel keeps these in f32, or scales their operands: their overflow is its fault.
AVOIDABLE = {"square", "power", "exp", "exp2", "expm1", "cosh", "sinh"}
LONGEST_CHAIN = 2  # more additions in a row are an accumulator, which must be wide


def _traced(
    reference: Reference,
    arguments: Sequence[Argument],
    inputs: Sequence[Array],
    like: Outputs,
    visit: Visit,
) -> Outputs | None:
    def plain(x: Any) -> Any:
        return np.asarray(x) if isinstance(x, Traced) else x

    def traced(x: Any, name: str = "", additions: int = 0) -> Any:
        if getattr(x, "dtype", None) != np.float64:
            return plain(x)
        array = np.asarray(x)
        view = np.asarray(visit(name, array) if name else array).view(Traced)
        view.additions = additions
        return view

    class Traced(np.ndarray[Any, Any]):
        additions = 0

        def __array_ufunc__(self, ufunc: Any, method: Any, *operands: Any, **options: Any) -> Any:
            if out := options.get("out"):
                options["out"] = tuple(map(plain, out))
            result = getattr(ufunc, method)(*map(plain, operands), **options)
            if out:
                return out[0] if len(out) == 1 else out
            name, additions = ufunc.__name__, 0
            if name == "multiply" and operands[0] is operands[-1] and len(operands) == 2:
                name = "square"
            if name == "add" and method == "__call__":
                additions = 1 + max(getattr(x, "additions", 0) for x in operands)
            exact = name in EXACT or additions > LONGEST_CHAIN
            return traced(result, "" if exact else name, additions)

        def __array_function__(self, function: Any, types: Any, operands: Any, options: Any) -> Any:
            if function.__name__ in PRODUCTS:
                return traced(function(*map(plain, operands), **options), function.__name__)
            result = super().__array_function__(function, types, operands, options)
            return traced(result) if type(result) is np.ndarray else result

    pairs = zip(arguments, inputs, strict=True)
    return reference.attempt([x.view(Traced) if each.rounded else x for each, x in pairs], like)


def with_rounded_intermediates(
    reference: Reference,
    arguments: Sequence[Argument],
    inputs: Sequence[Array],
    like: Outputs,
    rounding: float,
    random: Random,
) -> Outputs | None:
    """Each is rounded on a grid with a random offset, so that equal values stay equal."""

    def round_off(_: str, x: Array) -> Array:
        offset = 2 ** random.random()
        fraction, exponent = np.frexp(x * offset)
        return np.asarray(np.ldexp(np.rint(fraction / rounding) * (rounding / offset), exponent))

    return _traced(reference, arguments, inputs, like, round_off)


def overflows_inside(
    reference: Reference,
    arguments: Sequence[Argument],
    inputs: Sequence[Array],
    like: Outputs,
    precision: Precision,
) -> bool:
    """Whether a product or a sum leaves the range, as it would in any eager kernel."""
    peak = 0.0

    def measure(name: str, x: Array) -> Array:
        nonlocal peak
        if name in AVOIDABLE:
            return np.where(np.abs(x) > precision.largest, x * np.inf, x)
        peak = max(peak, np.abs(x[np.isfinite(x) & (x > MASKED)]).max(initial=0))
        return x

    if precision.short_range:
        _traced(reference, arguments, inputs, like, measure)
    return peak > precision.largest * 0.98
