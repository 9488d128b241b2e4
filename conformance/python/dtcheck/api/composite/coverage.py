"""Whether a trivial answer would have passed too, and how much of an output was checked."""

from collections.abc import Sequence

import numpy as np

from dtcheck.api.composite.judging import Judged
from dtcheck.api.composite.precision import rms
from dtcheck.api.worst_calls import Array


class Coverage:
    """Of one output, over all calls."""

    def __init__(self) -> None:
        self.informative = False
        self.usual_allowance: float | None = None  # over the output's root mean square
        self._visible: Array | bool = False
        self._nonzero: Array | bool = False
        self._low, self._high = -np.inf, np.inf  # the constants that would have passed
        self._copy_passes: dict[int, bool] = {}
        self._is_copy: dict[int, bool] = {}

    def add(self, output: Judged, inputs: Sequence[Array]) -> None:
        expected, allowance = output.expected, output.allowance
        judged = np.isfinite(allowance)
        if output.informative and not self.informative:
            self.usual_allowance = float(np.median(allowance[judged])) / rms(expected)
        self.informative |= output.informative
        if np.shape(self._visible) in ((), expected.shape):
            self._nonzero = self._nonzero | (expected != 0)
            found = output.visible | (judged & np.isinf(expected))
            self._visible = self._visible | (found & output.informative)
        self._low = max(self._low, (expected - allowance)[judged].max(initial=-np.inf))
        self._high = min(self._high, (expected + allowance)[judged].min(initial=np.inf))
        for index, x in enumerate(inputs):
            if x.shape == expected.shape and self._copy_passes.get(index, True):
                self._copy_passes[index] = not (np.abs(x - expected) > allowance).any()
                self._is_copy[index] = self._is_copy.get(index, True) and bool(
                    (x == expected).all()
                )

    @property
    def share(self) -> float:
        """Of the elements that are not always 0."""
        return int(np.sum(self._visible)) / max(int(np.sum(self._nonzero)), 1)

    def trivial_answer(self) -> str:
        if not self.informative:
            return "zeros"
        if self._low <= self._high:
            return f"the constant {(self._low + self._high) / 2:.3g}"
        copies = (
            at for at, passes in self._copy_passes.items() if passes and not self._is_copy[at]
        )
        return next((f"a copy of argument {index}" for index in copies), "")

    def why_zeros_pass(self) -> str:
        if not np.any(self._nonzero):
            return "the reference gave nothing but zeros"
        return "its values are no larger than the rounding errors of a correct kernel"
