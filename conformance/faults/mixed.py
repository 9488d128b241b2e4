"""A numpy backend with several planted faults at once.

`--option CASE=FAULT+FAULT` plants them in the calls of one case, given with numpy's names, such as
`cast/float32/float16`. A fault is one of `faulty`, which replaces a step; one of PLACE_FAULTS,
which spoils a finished result; or `refuses_high_rank`.
"""

from collections.abc import Callable
from typing import Any

import faulty
import numpy as np
from clean import CleanBackend
from clean.dtypes import Array, limits

name = "mixed faults"
_LANES = 16
_random = np.random.default_rng(0)


def _spoiled(result: Array, where: Array) -> Array:
    """With another value in some places. The bit that flips is one that every dtype has."""
    bits = np.array(result, order="C").view(f"u{result.itemsize}")
    flip = np.array(1 << limits(result.dtype).bits - 2, bits.dtype)
    return np.where(where, bits ^ flip, bits).view(result.dtype)


def _positions(result: Array) -> Array:
    return np.arange(result.size).reshape(result.shape)


def _is_transposed(x: Array) -> bool:
    strides = [
        abs(step) for step, size in zip(x.strides, x.shape, strict=True) if size > 1 and step
    ]
    return strides != sorted(strides, reverse=True)


# Each says, from the operands and the result, which elements to spoil.
PLACE_FAULTS: dict[str, Callable[[list[Array], Array], Array]] = {
    "spoils_tail": lambda _, y: _positions(y) >= y.size - y.size % _LANES,
    "spoils_long_calls": lambda _, y: (y.size >= 4096) & (_positions(y) >= y.size * 3 // 4),
    "spoils_reversed": lambda xs, _: any(min(x.strides, default=0) < 0 for x in xs),
    "spoils_transposed": lambda xs, _: any(map(_is_transposed, xs)),
    "spoils_at_random": lambda _, y: _random.random(y.shape) < 0.002,
}


def _with_faults(names: list[str]) -> Callable[..., Array]:
    steps = tuple(faulty.BY_NAME[each] for each in names if each in faulty.BY_NAME)
    backend = type("Mixed", (*steps, CleanBackend), {})()

    def call(operation: str, *arguments: Any) -> Any:
        result = getattr(backend, operation)(*arguments)
        tensors = [x for x in arguments if isinstance(x, np.ndarray)]
        if "refuses_high_rank" in names and tensors[0].ndim > 4:
            raise RuntimeError("at most 4 axes")
        for each in filter(PLACE_FAULTS.__contains__, names):
            result = _spoiled(result, PLACE_FAULTS[each](tensors, np.asarray(result)))
        return result

    return call


_by_case: dict[tuple[str, ...], Callable[..., Array]] = {}


def configure(**options: str) -> None:
    for case, names in options.items():
        _by_case[tuple(case.split("/"))] = _with_faults(names.split("+"))


def __getattr__(operation: str) -> Any:
    getattr(CleanBackend, operation)

    def call(*arguments: Any) -> Any:
        dtypes = [x if isinstance(x, np.dtype) else getattr(x, "dtype", None) for x in arguments]
        key = (operation, *(each.name for each in dtypes if each is not None))
        found = next(chosen for case, chosen in _by_case.items() if key[: len(case)] == case)
        return found(operation, *arguments)

    return call
