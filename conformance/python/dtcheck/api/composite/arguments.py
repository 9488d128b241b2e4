"""A kernel's arguments: their dtypes and shapes, and the values that they may have."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from dtcheck.api.errors import Error
from dtcheck.api.worst_calls import Array
from dtcheck.oracle.dtypes import Dtype, Kind

MAX_ELEMENTS = 1 << 26
Random = np.random.Generator


@dataclass(frozen=True)
class Argument:
    dtype: Dtype
    shape: tuple[int, ...]
    low: float = -math.inf
    high: float = math.inf
    supply: Callable[[Random], Any] | None = None
    given: bool = False  # the user bounded or supplied it
    # The rest is found by calling the reference.
    scale: float = 1
    quantity: bool = False  # whole numbers that the reference computes with, such as positions
    affine: bool = False
    shift_invariant: bool = False
    saturates: bool = False  # an output stays as large when it grows, as with a norm or a softmax

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return self.dtype.is_a(Kind.FLOATS)

    @property
    def varies(self) -> bool:
        """Whether the families choose its values."""
        return self.is_float and not self.supply and self.size > 0

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.low) or math.isfinite(self.high)

    @property
    def rounded(self) -> bool:
        """Whether a kernel may round it, or what it computes from it, to a narrow dtype."""
        return self.is_float and not self.quantity

    def draw(self, random: Random, pattern: Array | None = None) -> Array:
        """An input in the argument's dtype. A family's `pattern` has magnitudes around 1."""
        if self.supply:
            return self._supplied(np.asarray(self.supply(random)))
        if not self.is_float:
            low, high = max(self.low, self.dtype.lowest), min(self.high, self.dtype.highest)
            values = random.integers(math.ceil(low), math.floor(high), self.shape, endpoint=True)
            if self.size > 3:
                values.flat[random.choice(self.size, 2, replace=False)] = low, high
            return np.asarray(values).astype(self.dtype.numpy)
        if pattern is None:
            pattern = random.standard_normal(self.shape)
        return self.stored(self._within_bounds(pattern * self.scale))

    def stored(self, values: Array) -> Array:
        """Floats, rounded to the dtype without leaving its range or the bounds."""
        least = self.dtype.least if self.dtype.kind is Kind.SCALE else -self.dtype.largest
        stored = np.array(np.clip(values, least, self.dtype.largest)).astype(self.dtype.numpy)
        if self.bounded:
            wide = stored.astype(np.float64)
            outside = (wide < self.low) | (wide > self.high)
            if outside.any():
                stored[outside] = self._middle()
        return stored

    def _middle(self) -> Array:
        low = self.low if math.isfinite(self.low) else self.high - 2 * abs(self.high) - 2
        high = self.high if math.isfinite(self.high) else low + 2 * abs(low) + 2
        middle = np.array((low + high) / 2).astype(self.dtype.numpy)
        if not self.low <= float(middle) <= self.high:
            raise Error(f"domain: {self.dtype} has no value from {self.low:g} to {self.high:g}")
        return middle

    def _within_bounds(self, values: Array) -> Array:
        if not self.bounded:
            return values
        if self.low < 0 < self.high:
            reach = max(-self.low, self.high)
            return np.asarray(np.clip(values * min(1, reach / 2), self.low, self.high))
        if math.isfinite(self.high - self.low):
            share = (1 + values / np.hypot(1, values)) / 2
            return np.asarray(self.low + share * (self.high - self.low))
        distance = np.abs(values) + np.abs(values).mean() / 64
        return np.asarray(self.low + distance if self.low >= 0 else self.high - distance)

    def _supplied(self, values: Array) -> Array:
        if values.shape != self.shape:
            raise Error(f"inputs: an array has the shape {values.shape}; shapes gives {self.shape}")
        try:
            stored = values.astype(self.dtype.numpy)
        except (TypeError, ValueError) as error:
            raise Error(f"inputs: an array of {values.dtype} is not {self.dtype}") from error
        if not self.is_float and (stored.astype(np.float64) != values).any():
            raise Error(f"inputs: an array has values that {self.dtype} cannot hold")
        return stored


def widen(array: Array, argument: Argument) -> Array:
    """As the reference gets it. Integers stay integers, so that they can index."""
    if argument.is_float:
        return array.astype(np.float64)
    return array.astype(bool if argument.dtype.kind is Kind.BOOL else np.int64)


def _shape(shape: Any, index: int) -> tuple[int, ...]:
    try:
        extents = tuple(map(operator.index, shape))
    except TypeError:
        raise Error(
            f"shapes[{index}] is {shape!r}; give a tuple of integers for each argument, as in"
            " shapes=[(128, 64), (64,)]"
        ) from None
    if min(extents, default=0) < 0:
        raise Error(f"shapes[{index}] is {extents}; an extent cannot be negative")
    if math.prod(extents) > MAX_ELEMENTS:
        raise Error(f"shapes[{index}] has over {MAX_ELEMENTS:,} elements; give a smaller shape")
    return extents


def _is_interval(entry: Any) -> bool:
    pair = isinstance(entry, list | tuple) and len(entry) == 2
    return pair and all(isinstance(end, Real) for end in entry)


def _bounded(argument: Argument, entry: Any) -> Argument:
    if not _is_interval(entry):
        raise Error(f"domain has {entry!r}; give (low, high), or None, for each argument")
    low, high = map(float, entry)
    if not argument.is_float:
        low = float(np.ceil(max(low, argument.dtype.lowest, -(2**53))))
        high = float(np.floor(min(high, argument.dtype.highest, 2**53)))
    if not low <= high:
        raise Error(f"domain has {entry!r}, which holds no value of {argument.dtype}")
    return replace(argument, low=low, high=high, given=True)


def _supplied(argument: Argument, entry: Any) -> Argument:
    if _is_interval(entry) and argument.shape != (2,):
        raise Error(f"inputs has {entry!r}; give an array there, and bounds with domain=")
    return replace(argument, supply=entry if callable(entry) else lambda _: entry, given=True)


def _by_position(entries: Any, keyword: str, count: int) -> Mapping[int, Any]:
    if isinstance(entries, list | tuple) and len(entries) == count:
        entries = dict(enumerate(entries))
    if not isinstance(entries, Mapping):
        raise Error(
            f"{keyword} needs an entry for each of {count} arguments, or a dict by position"
        )
    if unknown := [key for key in entries if key not in range(count)]:
        raise Error(f"{keyword} has the key {unknown[0]!r}; the arguments are 0 to {count - 1}")
    return {index: entry for index, entry in entries.items() if entry is not None}


def describe_arguments(
    dtypes: Sequence[Dtype], shapes: Any, domain: Any, inputs: Any
) -> list[Argument]:
    count = len(dtypes)
    if not isinstance(shapes, list | tuple) or len(shapes) != count:
        raise Error(f"shapes is {shapes!r}; give a shape for each of the {count} dtypes")
    arguments = []
    for index, (dtype, shape) in enumerate(zip(dtypes, shapes, strict=True)):
        if not dtype.is_a(Kind.REALS):
            raise Error(f"with shapes, an argument is a float, an integer or bool, not {dtype}")
        low = 0 if dtype.kind is Kind.SCALE else -math.inf
        arguments.append(Argument(dtype, _shape(shape, index), low))
    domain = [domain] * count if _is_interval(domain) else domain
    for keyword, entries, apply in ("domain", domain, _bounded), ("inputs", inputs, _supplied):
        for index, entry in _by_position(
            {} if entries is None else entries, keyword, count
        ).items():
            arguments[index] = apply(arguments[index], entry)
    return arguments
