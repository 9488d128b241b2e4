"""Seeded random numbers. numpy does not promise that its own stay the same between releases."""

import hashlib
import math
from typing import Any

import numpy as np

from .tensor import Array

Shape = int | tuple[int, ...]


def splitmix64(seed: int, first: int, count: int) -> Array:
    """Outputs `first` onward of SplitMix64."""
    z = np.arange(first + 1, first + count + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15 + seed
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ^ z >> 27) * 0x94D049BB133111EB
    return np.asarray(z ^ z >> 31)


class Random:
    """A stream that depends on its name alone, so that no case changes when another is added."""

    def __init__(self, *name: object) -> None:
        digest = hashlib.sha256("/".join(map(str, name)).encode()).digest()
        self._seed = int.from_bytes(digest[:8], "little")
        self._used = 0

    def words(self, shape: Shape) -> Array:
        count = shape if isinstance(shape, int) else math.prod(shape)
        self._used += count
        return splitmix64(self._seed, self._used - count, count).reshape(shape)

    def integers(self, low: int, high: int, shape: Shape) -> Array:
        """From `low` to `high`, both included; or `low`, if a tiny format leaves none."""
        high = max(high, low)
        return np.asarray((self.words(shape) % (high - low + 1)).astype(np.int64) + low)

    def uniform(self, low: float, high: float, shape: Shape) -> Array:
        return np.asarray((self.words(shape) >> 11) * 2.0**-53 * (high - low) + low)

    def signs(self, shape: Shape) -> Array:
        return np.asarray(self.integers(0, 1, shape) * 2 - 1)

    def scattered(self, low: int, high: int, shape: Shape) -> Array:
        """f64 values of either sign, with exponents from `low` to `high`."""
        significands = self.uniform(1, 2, shape) * self.signs(shape)
        return np.asarray(np.ldexp(significands, self.integers(low, high, shape)))

    def choice(self, options: Any, shape: Shape) -> Array:
        return np.asarray(np.asarray(options)[self.integers(0, len(options) - 1, shape)])

    def order(self, count: int) -> Array:
        # The words of one stream are all different, so every sort gives the same order.
        return np.argsort(self.words(count))
