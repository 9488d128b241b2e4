"""Runs a numpy formula with some of its steps disturbed, to find how far it may itself be off.

The formula gets arrays of a subclass that sees each ufunc. One that leaves numpy, or drops the
subclass, has no steps from there on.
"""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np

from dtcheck.oracle.tensor import Array

Formula = Callable[[Sequence[Array]], Array]
# Takes the name of a step's ufunc, its operands and its result.
Change = Callable[[str, list[Any], Array], Array]

LARGEST = float(np.finfo(np.float64).max)
LEAST = 5e-324
UNSEEN = "unseen"  # in place of a ufunc's name
MOST_RUNS = 16  # a longer formula has several steps disturbed in each run

_EXACT = {
    *("absolute", "fabs", "negative", "positive", "conjugate", "copysign", "sign", "heaviside"),
    *("maximum", "minimum", "fmax", "fmin", "clip", "floor", "ceil", "trunc", "rint"),
    *("fmod", "remainder", "floor_divide", "ldexp", "nextafter", "spacing"),
}
_EXACT_IF_SHORT = {"divide", "reciprocal", "sqrt", "log2"}
_UNDERFLOWS = {"exp", "exp2", "erfc", "expit", "multiply", "square", "divide", "reciprocal"}
_UNDERFLOWS |= {"power", "float_power", "ldexp"}
_OVERFLOWS = _UNDERFLOWS | {"add", "subtract", "expm1", "sinh", "cosh"}


class _Run:
    def __init__(self, is_changed: Callable[[int], bool], change: Change) -> None:
        self.is_changed, self.change, self.steps = is_changed, change, 0


_running: ContextVar[_Run] = ContextVar("running")


class _Traced(np.ndarray[Any, Any]):
    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *operands: Any, **keywords: Any) -> Any:
        run, name = _running.get(None), ufunc.__name__
        plain = _plain(list(operands))
        keywords = {key: _plain(value) for key, value in keywords.items()}
        is_step = method == "__call__" and ufunc.nout == 1 and name not in _EXACT
        if run is None or not is_step:
            return _traced(getattr(ufunc, method)(*plain, **keywords))
        number, run.steps = run.steps, run.steps + 1
        if not run.is_changed(number):
            return _traced(ufunc(*plain, **keywords))
        for at, x in enumerate(operands):
            # What was computed out of sight, as by a list comprehension, has been rounded too.
            if type(x) is np.ndarray and x.dtype == np.float64 and x.ndim:
                plain[at] = run.change(UNSEEN, [], x)
        before = [np.copy(x) for x in plain] if "out" in keywords else plain
        result = ufunc(*plain, **keywords)
        # np.vectorize gives objects.
        if isinstance(result, np.ndarray) and result.dtype in (np.float64, object):
            result[...] = run.change(name, before, result.astype(np.float64, copy=False))
        return _traced(result)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        return _traced(super().__array_function__(function, types, arguments, keywords))


def _plain(x: Any) -> Any:
    if type(x) in (tuple, list):
        return type(x)(map(_plain, x))
    return x.view(np.ndarray) if isinstance(x, _Traced) else x


def _traced(x: Any) -> Any:
    if type(x) in (tuple, list):
        return type(x)(map(_traced, x))
    return x.view(_Traced) if type(x) is np.ndarray else x


def _is_short(x: Any) -> Any:
    """Whether it has at most half the bits of a float64."""
    return np.asarray(x, np.float64).view(np.uint64) & (1 << 27) - 1 == 0


def _is_exact(name: str, operands: list[Any], result: Array) -> Any:
    if name in ("add", "subtract"):
        a, b = (np.asarray(x, np.float64) for x in operands)
        b = b if name == "add" else -b
        return (result - a == b) & (result - b == a)
    if name in ("multiply", "square"):
        return _is_short(operands[0]) & _is_short(operands[-1]) & (np.abs(result) >= 2.0**-1000)
    return _is_short(result) if name in _EXACT_IF_SHORT else False


def _round_badly(name: str, operands: list[Any], result: Array) -> Array:
    """Two ulps toward zero, which keeps a value such as tanh(x) in its range."""
    size = np.abs(result)
    moves = (size > 2 * LEAST) & (size <= LARGEST) & ~np.asarray(_is_exact(name, operands, result))
    return np.asarray((result.view(np.int64) - 2 * moves).view(np.float64))


def _keep_in_range(name: str, operands: list[Any], result: Array) -> Array:
    if name not in _OVERFLOWS:
        return result
    lost = np.isinf(result) | ((result == 0) & (name in _UNDERFLOWS))
    if not lost.any():
        return result
    for x in operands:
        lost &= np.isfinite(x) & (x != 0)
    return np.where(lost, np.copysign(np.where(result == 0, LEAST, LARGEST), result), result)


def _run(formula: Formula, inputs: Sequence[Array], run: _Run) -> Array:
    token = _running.set(run)
    try:
        return formula([x.view(_Traced) for x in inputs])
    finally:
        _running.reset(token)


def without_overflow(formula: Formula, inputs: Sequence[Array]) -> tuple[Array, int]:
    """Its results if no step overflows to inf or underflows to zero, and the count of its steps."""
    run = _Run(lambda _: True, _keep_in_range)
    return _run(formula, inputs, run), run.steps


def with_worse_rounding(formula: Formula, inputs: Sequence[Array], turn: int) -> Array:
    """Its results if step `turn`, which is below MOST_RUNS, is off wherever it is inexact."""
    return _run(formula, inputs, _Run(lambda step: step % MOST_RUNS == turn, _round_badly))


def within_range(formula: Formula, inputs: Sequence[Array], least: float, largest: float) -> Array:
    """Its results if each step gives 0 below `least`, and inf above `largest`."""

    def narrow(_name: str, _operands: list[Any], result: Array) -> Array:
        size = np.abs(result)
        return np.asarray(result * np.where(size < least, 0, np.where(size > largest, np.inf, 1)))

    return _run(formula, inputs, _Run(lambda _: True, narrow))


def are_hidden(formula: Formula, inputs: Sequence[Array]) -> bool:
    """Whether it has no step that can be seen, or uses an array that none of them made."""
    names = []

    def note(name: str, _operands: list[Any], result: Array) -> Array:
        names.append(name)
        return result

    _run(formula, inputs, _Run(lambda _: True, note))
    return not names or UNSEEN in names
