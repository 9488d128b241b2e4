"""Measures the float64 reference's own rounding errors, without looking inside it.

Along a very short line the true function is straight, so the second differences of the results are
rounding errors alone. They show intermediates that no input stands for, such as a logsumexp.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from dtcheck.api.composite.arguments import Argument, Random
from dtcheck.api.composite.reference import Outputs, Reference
from dtcheck.api.worst_calls import Array

START = 2.0**-20  # away from the ties of the inputs, where a maximum has a kink
STEP = 2.0**-39  # some dozens of these change every rounding, and their square is below one
F64_ROUNDING = 2.0**-53


def rounding_noise(
    reference: Reference,
    arguments: Sequence[Argument],
    inputs: Sequence[Array],
    like: Outputs,
    random: Random,
) -> Iterator[Outputs]:
    """Samples of the error of each output, in roundings. Each takes one call."""
    point, steps = list(inputs), {}
    for index, (argument, x) in enumerate(zip(arguments, inputs, strict=True)):
        if argument.rounded:
            grid = np.nan_to_num(np.spacing(np.abs(x)) * 2, nan=1)  # each point is then exact
            point[index] = np.rint(x * (1 - START * random.uniform(1, 2, x.shape)) / grid) * grid
            steps[index] = np.nan_to_num(
                np.rint(x * STEP * random.uniform(-2, 2, x.shape) / grid) * grid, posinf=0, neginf=0
            )
    results: list[Outputs] = []
    before = after = 1
    while outputs := reference.attempt([np.asarray(x) for x in point], like):
        results = [*results[-2:], outputs]
        if len(results) == 3:
            deviation = math.hypot(before, after, before + after) * F64_ROUNDING
            yield [
                ((a - b) * after + (c - b) * before) / deviation
                for a, b, c in zip(*results, strict=True)
            ]
        # With even steps, the errors of some elements would lie on a line too.
        before, after = after, int(random.integers(16, 128))
        for index, step in steps.items():
            point[index] = point[index] + after * step
