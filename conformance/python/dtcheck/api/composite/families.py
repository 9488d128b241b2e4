"""The families of inputs. Each is made to show some faults, and to be fair to correct kernels."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from dtcheck.api.composite.arguments import Argument, Random
from dtcheck.api.composite.precision import Precision
from dtcheck.api.worst_calls import Array


@dataclass(frozen=True)
class Draw:
    """The inputs of one call, by argument. Those that `patterns` lacks are standard normal."""

    description: str
    patterns: dict[int, Array] = field(default_factory=dict)
    target: tuple[int, int] | None = None  # the argument and the axis that it is made for
    even: bool = False  # its errors are of one size and independent, so their mean says much
    aligned: bool = False  # the roundings of a sum all go one way
    degenerate: bool = False  # it may leave nothing but rounding error, as equal values in a norm
    extreme: bool = False  # its values may saturate an intermediate, or underflow it
    full_floor: bool = False  # constants inside the reference may be far larger than its inputs


class Families:
    def __init__(
        self, arguments: Sequence[Argument], precision: Precision, random: Random, draws: int
    ) -> None:
        self._arguments, self._precision, self._random = arguments, precision, random
        self._draws = draws
        self._free = [index for index, argument in enumerate(arguments) if argument.varies]

    def _normal(self, index: int) -> Array:
        return np.asarray(self._random.standard_normal(self._arguments[index].shape))

    def _each(self, make: Callable[[Array], Array]) -> dict[int, Array]:
        return {index: np.asarray(make(self._normal(index))) for index in self._free}

    def _slices(self, shape: tuple[int, ...], axis: int, low: float, high: float) -> Array:
        """Factors from 2^low to 2^high that are constant along an axis."""
        extents = [1 if at == axis % len(shape) else n for at, n in enumerate(shape)]
        return np.asarray(2 ** self._random.uniform(low, high, extents))

    def _axes(self, shortest: int) -> Iterator[tuple[int, int, int]]:
        for index in self._free:
            for axis, extent in enumerate(self._arguments[index].shape):
                if extent >= shortest:
                    yield index, axis, extent

    def _takes_any_size(self, index: int) -> bool:
        """In f16 the products of large values overflow, unless the kernel must scale them."""
        argument = self._arguments[index]
        return argument.saturates or argument.shift_invariant or not self._precision.short_range

    def both_signs(self) -> Iterator[Draw]:
        yield Draw("standard normal inputs", even=True)
        for _ in range(self._draws - 1):
            # A value that all outputs share, such as a norm, then rounds differently each time.
            patterns = self._each(lambda x: x * 2 ** self._random.uniform(-0.4, 0.4))
            yield Draw("normal inputs", patterns, even=True)

    def positive(self) -> Iterator[Draw]:
        yield Draw("positive inputs", self._each(np.abs))

    def negative(self) -> Iterator[Draw]:
        """Shows padding with zeros, and a maximum that starts at 0."""
        for index in self._free:
            patterns = self._each(np.abs)
            patterns[index] = -2 - patterns[index]
            yield Draw(f"argument {index} below -2, the others positive", patterns)

    def wide_range(self) -> Iterator[Draw]:
        patterns = self._each(lambda x: x * 2 ** self._random.uniform(-8, 2, x.shape))
        yield Draw("magnitudes from 2^-8 to 2^2", patterns)
        patterns = self._each(lambda x: x * self._slices(x.shape, -1, -4, 2) if x.ndim > 1 else x)
        yield Draw("rows of sizes from 2^-4 to 2^2", patterns)

    def outliers(self) -> Iterator[Draw]:
        patterns = self._each(lambda x: np.where(self._random.random(x.shape) < 0.01, 16 * x, x))
        yield Draw("1% of the inputs 16 times larger", patterns, extreme=True)
        for index in self._free:
            x = self._normal(index)
            if self._arguments[index].saturates:
                x.flat[self._random.integers(x.size)] = 320  # its square overflows f16
                text = f"one element of argument {index} at 320"
            else:
                places = self._random.integers(x.size, size=min(32, 2 + x.size // 256))
                x.flat[places] = np.resize([-100, 100], places.size)  # exp(100) overflows f32
                text = f"a few elements of argument {index} at 100 and -100"
            yield Draw(text, {index: x}, extreme=True)

    def cancellation(self) -> Iterator[Draw]:
        for index in self._free:
            argument = self._arguments[index]
            means = [16 if self._takes_any_size(index) else 8]
            if argument.shift_invariant and not argument.affine:
                # exp(-128) is 0 in f32, which shows a maximum that starts at 0.
                means += [-128] if self._precision.narrow else [-128, 4096]
            for mean in means:
                pattern = self._normal(index) + mean
                yield Draw(
                    f"argument {index} around {mean}", {index: pattern}, (index, 0), extreme=True
                )
        patterns = self._each(lambda x: 1 + x / 8)
        first = patterns[self._free[0]]
        if first.ndim:
            first[..., 1::2] *= -1
            yield Draw(f"alternating signs in argument {self._free[0]}", patterns)

    def dominant(self) -> Iterator[Draw]:
        """Shows a position that is dropped, masked, counted twice or misplaced."""
        for index, axis, extent in self._axes(2):
            x = np.moveaxis(self._normal(index), axis, -1) * min(1, 4 / math.sqrt(extent))
            lines = x.size // extent
            edges = [extent - 1, 0, *_block_edges(extent)]
            # With few lines there are more calls, so that the last and the first both dominate.
            for call in range(1 if lines >= 8 else 3):
                places = self._random.integers(extent, size=lines)
                chosen = max(1, lines // 2) if call < 2 else 0
                places[:chosen] = np.resize(edges[call:], chosen)
                places[chosen : chosen + lines // 8] = extent - 1
                spiked = x.copy().reshape(lines, extent)
                spiked[np.arange(lines), self._random.permutation(places)] = 8
                pattern = np.moveaxis(spiked.reshape(x.shape), -1, axis)
                text = f"one dominant position along axis {axis} of argument {index}"
                yield Draw(text, {index: pattern}, (index, axis))
        for index in self._free:
            x = self._normal(index)
            if x.ndim > 1:
                x *= min(1, 4 / math.sqrt(x.size))
                x.flat[-1], x.flat[0] = 8, 5
                yield Draw(f"the first and last elements of argument {index} dominant", {index: x})

    def growing(self) -> Iterator[Draw]:
        """Each block then has a new maximum, or none has."""

        def ramp(x: Array, ends: tuple[float, float]) -> Array:
            for axis in range(max(0, x.ndim - 2), x.ndim):
                steps = np.geomspace(*ends, x.shape[axis])
                x = x * steps.reshape(-1, *[1] * (x.ndim - 1 - axis))
            return x

        yield Draw("magnitudes that grow along the axes", self._each(lambda x: ramp(x, (0.4, 2))))
        yield Draw("magnitudes that fall along the axes", self._each(lambda x: ramp(x, (2, 0.4))))

    def large(self) -> Iterator[Draw]:
        """exp overflows f32 from 89 on."""
        for index in self._free:
            free_size = self._arguments[index].affine and not self._precision.short_range
            factor = 2**20 if free_size else 40 if self._takes_any_size(index) else 8
            yield Draw(
                f"argument {index} times {factor:,}",
                {index: self._normal(index) * factor},
                extreme=True,
            )

    def small(self) -> Iterator[Draw]:
        """Shows an epsilon. In f16 a variance stays a normal number."""
        for index in self._free:
            affine = self._arguments[index].affine
            exponents = (-7,) if self._precision.short_range else (-8, -24 if affine else -14)
            for exponent in exponents:
                pattern = self._normal(index) * 2.0**exponent
                text = f"argument {index} times 2^{exponent}"
                yield Draw(text, {index: pattern}, even=True, extreme=True, full_floor=not affine)

    def equal(self) -> Iterator[Draw]:
        """A narrow sum of equal terms rounds the same way at every step."""
        for by_row in False, True:
            patterns = self._each(lambda x: np.full(x.shape, self._random.uniform(0.25, 0.5)))
            first = patterns[self._free[0]]
            if by_row and first.ndim > 1:
                first *= self._slices(first.shape, -1, 0, 1)
            text = "equal values in each row" if by_row else "equal values"
            yield Draw(text, patterns, aligned=True, degenerate=True)

    def small_terms(self) -> Iterator[Draw]:
        """A narrow sum loses each term, or block of terms, that is below half an ulp of it."""
        half_ulp = math.log2(self._precision.rounding)
        for index, axis, extent in self._axes(16):
            shape = self._arguments[index].shape
            lines = math.prod(shape) // extent
            least = half_ulp - max(1, math.log2(extent / 4))
            calls = 1 if lines >= 16 else 3
            for call in range(calls):
                # The others are small, and powers of two, so that they add little to the allowance.
                patterns = self._each(lambda x: np.full(x.shape, 0.125))
                if calls == 1:
                    sizes = self._slices(shape, axis, least, half_ulp + 1)
                else:
                    sizes = self._slices(shape, axis, -0.3, -0.05) * 2.0 ** (half_ulp - 3 * call)
                pattern = np.broadcast_to(8 * sizes, shape).copy()
                np.moveaxis(pattern, axis, 0)[0] = 8
                patterns[index] = pattern
                text = f"one large term and then small ones along axis {axis} of argument {index}"
                yield Draw(
                    text, patterns, (index, axis), aligned=True, degenerate=True, extreme=True
                )


def _block_edges(extent: int) -> list[int]:
    """Both sides of the first and the last boundary, for each size of block."""
    sizes = [1 << bits for bits in range(3, (extent - 1).bit_length())]
    boundaries = [at for size in reversed(sizes) for at in ((extent - 1) // size * size, size)]
    return list(dict.fromkeys(at - side for at in boundaries for side in (0, 1)))


def family_makers(
    arguments: Sequence[Argument], precision: Precision
) -> dict[str, Callable[[Families], Iterator[Draw]]]:
    names = ["both_signs"]
    if any(argument.varies for argument in arguments):
        names += ["positive", "negative", "wide_range", "outliers", "cancellation", "dominant"]
        names += ["growing", "large", "small", *["equal", "small_terms"] * precision.narrow]
    return {name: getattr(Families, name) for name in names}
