"""Runs the kernel again, on changes of a failed call."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from dtcheck.api.composite.allowance import RELATIVE
from dtcheck.api.composite.arguments import widen
from dtcheck.api.composite.judging import Call
from dtcheck.api.composite.precision import as_float64, rms
from dtcheck.api.composite.reference import replaced
from dtcheck.api.composite.subject import Subject
from dtcheck.api.worst_calls import Array

Run = Callable[[Sequence[Array]], list[Array] | None]


def span_of(first: int, last: int) -> str:
    return f"index {first}" if first == last else f"indices {first} to {last}"


class Experiments:
    def __init__(self, subject: Subject, run: Run) -> None:
        self._subject, self._run = subject, run
        self._random = np.random.default_rng([subject.seed, 3])

    def _expected(self, call: Call, inputs: Sequence[Array]) -> Array | None:
        wide = [widen(x, each) for x, each in zip(inputs, self._subject.arguments, strict=True)]
        outputs = self._subject.reference.attempt(wide, [each.expected for each in call.outputs])
        return outputs[call.worst] if outputs else None

    def _actual(self, call: Call, inputs: Sequence[Array]) -> Array | None:
        outputs = self._run(inputs)
        return as_float64(outputs[call.worst]) if outputs else None

    def _changed(self, call: Call, index: int, axis: int, part: slice) -> list[Array]:
        argument, x = self._subject.arguments[index], call.inputs[index].copy()
        other = argument.draw(self._random, 16 * self._random.standard_normal(x.shape))
        np.moveaxis(x, axis, 0)[part] = np.moveaxis(other, axis, 0)[part]
        return replaced(call.inputs, index, x)

    def _ignores(self, call: Call, inputs: Sequence[Array]) -> bool:
        actual, before = self._actual(call, inputs), call.outputs[call.worst].actual
        return actual is not None and np.array_equal(actual, before, equal_nan=True)

    def _matters(self, call: Call, inputs: Sequence[Array]) -> bool:
        expected, output = self._expected(call, inputs), call.outputs[call.worst]
        return expected is not None and bool(
            (np.abs(expected - output.expected) > 2 * output.allowance).any()
        )

    def _ignored_end(self, call: Call, index: int, axis: int, at_end: bool) -> range:
        extent = call.inputs[index].shape[axis]

        def part(count: int) -> slice:
            return slice(extent - count, extent) if at_end else slice(0, count)

        ignored, used = 0, extent + 1
        while used - ignored > 1:
            count = (ignored + used) // 2 if ignored else 1
            if self._ignores(call, self._changed(call, index, axis, part(count))):
                ignored = count
            else:
                used = count
        # One change may be too small to matter, or leave a maximum where it was.
        changes = [
            self._changed(call, index, axis, part(ignored)) for _ in range(3 * bool(ignored))
        ]
        confirmed = all(self._ignores(call, each) for each in changes) and any(
            self._matters(call, each) for each in changes
        )
        return range(extent)[part(ignored if confirmed else 0)]

    def ignored_inputs(self, call: Call) -> str:
        found: dict[str, list[str]] = {}
        for index, argument in enumerate(self._subject.arguments):
            if not argument.varies:
                continue
            ends = ((axis, at_end) for axis in range(len(argument.shape)) for at_end in (1, 0))
            for axis, at_end in ends:
                if span := self._ignored_end(call, index, axis, bool(at_end)):
                    whole = len(span) == argument.shape[axis]
                    place = f"{span_of(span[0], span[-1])} along axis {axis} of "
                    found.setdefault("" if whole else place, []).append(str(index))
                    break
        return "; ".join(
            f"{place}argument{'s' * (len(indices) > 1)} {' and '.join(indices)}"
            for place, indices in found.items()
        )

    def _errors_with_large_term_at(self, call: Call, share: float) -> Array:
        """In roundings of each element, or of a typical one if that is larger."""
        assert call.draw.target
        index, axis = call.draw.target
        x = call.inputs[index]
        place = math.ceil(share * (x.shape[axis] - 1))
        inputs = replaced(call.inputs, index, np.roll(x, place, axis))
        expected, actual = self._expected(call, inputs), self._actual(call, inputs)
        if expected is None or actual is None or expected.shape != actual.shape:
            return np.array(np.nan)
        size = np.maximum(np.abs(expected), rms(expected) / 4) * self._subject.precision.rounding
        return np.asarray(np.abs(actual - expected) / size)

    def depends_on_order(self, call: Call) -> bool:
        """Whether the error of a call of small_terms follows its large term, and goes when that
        comes last."""
        first, early, last = (self._errors_with_large_term_at(call, at) for at in (0, 1 / 16, 1))
        if not np.isfinite(last).all() or rms(early) < rms(first) / 2.5:
            return False
        # Where the small terms add up to much, a narrow sum loses them in any order.
        before, after = (np.count_nonzero(each > RELATIVE) for each in (first, last))
        return rms(last) < rms(first) / 2 or bool(before >= 16 and after < before / 2)

    def loses_small_terms(self, call: Call, normal: Call) -> bool:
        """The error of a narrow sum is also no more than a rounding for each term."""
        assert call.draw.target
        index, axis = call.draw.target
        rounding, terms = self._subject.precision.rounding, call.inputs[index].shape[axis]
        usual = normal.outputs[call.worst]
        if rms(usual.error) > 2 * terms**0.5 * rounding * rms(usual.expected):
            return False
        within = rms(self._errors_with_large_term_at(call, 0)) < 2 * terms
        return within and self.depends_on_order(call)
