"""Where the marks of a plot of error against input go. A page has hundreds, so each is 3 paths."""

import math
from dataclasses import dataclass

from .accuracy import Cell, Row, Table
from .runs import Bin

LEFT, RIGHT, TOP, BOTTOM = 36, 292, 8, 112  # of the plotted area, in a box of 300 by 130
INPUT_TICKS = (1, 1e300, 1e30, 1e4, 1e-300, 1e-30, 1e-4, 10, 0.1)  # the first that fit are shown
ERROR_TICKS = (0, 1, 0.5, 4, 16, 1e2, 1e3, 1e4, 1e6, 1e9)

Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Plot:
    row: Row
    dtype: str
    cell: Cell
    errors: str  # these three are SVG paths
    bound: str
    beyond: str
    input_ticks: Ticks
    error_ticks: Ticks


def spread(x: float) -> float:
    """Binades near 1 get the most room. A zero stands with the least subnormal."""
    return math.asinh(math.log2(abs(x) or 5e-324) / 3)


class InputAxis:
    """Negative inputs, and then positive ones, each on a logarithmic scale."""

    def __init__(self, bins: list[Bin]) -> None:
        self.ends = [end for each in bins for end in (each.low, each.high)]
        self.least = min((spread(end) for end in self.ends if end), default=0)
        self.first, self.last = self.along(min(self.ends)), self.along(max(self.ends))

    def along(self, x: float) -> float:
        return math.copysign(max(spread(x) - self.least, 0), x)

    def place(self, x: float) -> float:
        share = (self.along(x) - self.first) / (self.last - self.first or 1)
        return LEFT + share * (RIGHT - LEFT)

    def ticks(self) -> Ticks:
        low, high = min(self.ends), max(self.ends)
        sizes = [size for size in INPUT_TICKS if spread(size) > self.least]
        values = [0, *(sign * size for size in sizes for sign in (1, -1))]
        return spaced([(self.place(x), label(x)) for x in values if low <= x <= high], 32)


def label(value: float) -> str:
    if value and not 0.01 < abs(value) < 1000:
        return f"{'-' * (value < 0)}1e{round(math.log10(abs(value)))}"
    return f"{value:g}"


def spaced(ticks: Ticks, gap: float) -> Ticks:
    kept: Ticks = []
    for place, text in ticks:
        if all(abs(place - other) >= gap for other, _ in kept):
            kept.append((round(place, 1), text))
    return kept


def plot(row: Row, dtype: str) -> Plot:
    cell = row.cells[dtype]
    bins, axis = cell.bins, InputAxis(cell.bins)
    # The bound of a formula that cancels is without limit in ulps, so the top cuts it.
    usual_bound = sorted(each.bound for each in bins)[len(bins) // 4]
    top = 1.3 * min(max(2 * usual_bound, *(each.max_ulp for each in bins), 1), ERROR_TICKS[-1])

    def height(error: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * math.log1p(2 * min(error, top)) / math.log1p(2 * top)

    def path(levels: list[tuple[Bin, float]], joined: bool) -> str:
        return "".join(
            f"{'L' if at and joined else 'M'}{axis.place(each.low):.1f} {height(level):.1f}"
            f"H{axis.place(each.high):.1f}"
            for at, (each, level) in enumerate(levels)
        )

    errors = [(each, each.max_ulp) for each in bins]
    return Plot(
        row,
        dtype,
        cell,
        errors=path(errors, joined=True),
        bound=path([(each, each.bound) for each in bins], joined=True),
        beyond=path([pair for pair in errors if pair[1] > pair[0].bound], joined=False),
        input_ticks=axis.ticks(),
        error_ticks=spaced([(height(y), label(y)) for y in ERROR_TICKS if y <= top], 12),
    )


def by_function(table: Table) -> dict[str, list[Plot]]:
    """A small float has a plot only if it fails, or if the run has no wider one."""
    plots: dict[str, list[Plot]] = {}
    for row in table.rows:
        has_wide = any(dtype in table.wide_dtypes for dtype in row.cells)
        for dtype in [*table.wide_dtypes, *table.small_dtypes]:
            cell = row.cells.get(dtype)
            if cell and cell.bins and (dtype in table.wide_dtypes or cell.fails or not has_wide):
                plots.setdefault(row.operation, []).append(plot(row, dtype))
    return plots
