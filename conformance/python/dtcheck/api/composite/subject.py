"""The function under test, and the perturbations of its inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dtcheck.api.composite.arguments import Argument, Random, widen
from dtcheck.api.composite.precision import Precision, rms
from dtcheck.api.composite.reference import Reference
from dtcheck.api.worst_calls import Array
from dtcheck.oracle.dtypes import Dtype


@dataclass
class Subject:
    """What is known of the function under test."""

    reference: Reference
    arguments: Sequence[Argument]
    precision: Precision
    results: Sequence[Dtype]
    position_axes: Sequence[Sequence[int]]
    selects: bool  # it chooses between far-apart results, as argmax and top-k do
    measures_noise: bool
    seed: int
    _usual: dict[tuple[float, ...], list[float]] = field(default_factory=dict)

    def usual_sizes(self, factors: tuple[float, ...]) -> list[float]:
        """Of each output, on normal inputs that are multiplied by these factors."""
        if factors not in self._usual:
            random = np.random.default_rng([self.seed, 2])
            inputs = [
                widen(x.draw(random, factor * random.standard_normal(x.shape)), x)
                for x, factor in zip(self.arguments, factors, strict=True)
            ]
            outputs = self.reference.attempt(inputs)
            nearby = outputs and self.reference.attempt(
                self.perturbed(inputs, 0, self.precision.rounding, random), outputs
            )
            self._usual[factors] = [0.0] * len(self.results)
            for number, (y, z) in enumerate(zip(outputs or (), nearby or (), strict=False)):
                self._usual[factors][number] = typical_size(y, np.abs(z - y), self.precision)
        return self._usual[factors]

    @cached_property
    def usual_shares(self) -> list[Array]:
        random = np.random.default_rng([self.seed, 4])
        outputs = self.reference([widen(x.draw(random), x) for x in self.arguments])
        return [slice_shares(y) for y in outputs]

    def perturbed(
        self, inputs: Sequence[Array], turn: int, size: float, random: Random
    ) -> list[Array]:
        moved = list(inputs)
        for index, (argument, x) in enumerate(zip(self.arguments, inputs, strict=True)):
            if argument.rounded:
                signs = random.integers(2, size=_extents(x.shape, turn, random), dtype=bool)
                moved[index] = np.asarray(x * (signs * (2 * size) + (1 - size)))
                if argument.bounded:
                    np.clip(moved[index], argument.low, argument.high, out=moved[index])
        return moved


def _extents(shape: tuple[int, ...], turn: int, random: Random) -> list[int]:
    """The shape of a perturbation. Where it is 1, a whole line moves together, which stands for
    the rounding of a sum along it: independent changes of its terms would mostly cancel."""
    axes = range(len(shape))
    round_number, kind = divmod(turn, 4)
    if kind == 0:
        shared = []
    elif kind == 1:
        shared = [*axes[-1:]]
    elif kind == 2:
        shared = [*axes[:-1]] if round_number % 2 else [*axes[-2:-1]]
    else:
        some = [axis for axis in axes if random.random() < 0.5]
        shared = [[*axes], [*axes[1:]], some][round_number % 3]
    return [1 if axis in shared else extent for axis, extent in enumerate(shape)]


def typical_size(expected: Array, response: Array, precision: Precision) -> float:
    """Leaves out constants, such as the -1e9 of a mask."""
    return rms(expected[response > 1e-3 * precision.rounding * np.abs(expected)])


def slice_shares(y: Array) -> Array:
    """For each element, the size of its smallest row or column over that of the whole output."""
    squares = np.square(np.nan_to_num(y / (rms(y) or 1), posinf=0, neginf=0))
    shares = np.ones(y.shape, np.float32)
    for axis, extent in enumerate(y.shape):
        if y.size >= 16 * extent > 0:
            others = tuple(at for at in range(y.ndim) if at != axis)
            sizes = np.sqrt(squares.mean(axis=others, keepdims=True))
            # A slice of zeros has cancelled or is masked, and has no size of its own.
            np.minimum(shares, np.where(sizes > 1e-9, sizes, 1), out=shares)
    return shares
