"""What each dtype buys: a kernel's speed over that of its f32 form, in the same run."""

import math
from dataclasses import dataclass
from statistics import geometric_mean

from .ranking import ADAPTER
from .runs import PRODUCTS, operation
from .speed_tables import Cell, Column, Comparison, Row, Table, natural
from .throughput import Speed
from .wording import count, ratio

# These convert between dtypes, or take no floats.
NO_F32_FORM = ("cast", "dequantize", "pack", "bitwise")
FULL_BAR = 8  # the ratio that fills half of a bar


@dataclass(frozen=True)
class Pair:
    """A kernel's name, its f32 form's, and the dtypes by which they differ."""

    name: str
    baseline: str
    dtype: str


def pair_of(name: str) -> Pair | None:
    op, *parts = name.split("/")
    dtypes = [part for part in parts if ":" not in part]
    variant = [part for part in parts if ":" in part]
    if not dtypes or any(word in op for word in NO_F32_FORM):
        return None
    if op in PRODUCTS:
        variant = [part for part in variant if not part.startswith("scales:")]
        if op == "block_matmul":  # its weights are stored N by K
            variant = [part + "_nk" * (part == "shape:vector") for part in variant]
        words, dtype = ["matmul", "f32", "f32"], " by ".join(dict.fromkeys(dtypes[:2]))
    else:
        # The third dtype of a quantization is that of a 16-bit scale.
        words, dtype = (
            [op, *("f32" if each == dtypes[0] else each for each in dtypes[:2])],
            dtypes[0],
        )
    baseline = "/".join(words + variant)
    return Pair(name, baseline, dtype) if baseline != name else None


@dataclass(frozen=True)
class Gain:
    speed: Speed
    baseline: Speed

    @property
    def ratio(self) -> float:
        return self.speed.rate / self.baseline.rate

    @property
    def flaw(self) -> str:
        return self.speed.flaw or (self.baseline.flaw and f"f32: {self.baseline.flaw}")

    @property
    def includes_adapter(self) -> bool:
        return self.speed.kernel.includes_adapter or self.baseline.kernel.includes_adapter


def gain_of(pair: Pair, column: Column) -> Gain | None:
    timed = column.entrant.timed
    speed, baseline = (timed.speed(name, column.elements) for name in (pair.name, pair.baseline))
    return Gain(speed, baseline) if speed and baseline else None


def place(gain: float) -> float:
    """On a logarithmic bar, with 1 in the middle."""
    return min(max(0.5 + math.log(gain, FULL_BAR) / 2, 0), 1)


def ratio_cell(gain: float, low: float, high: float, tie: bool, includes_adapter: bool) -> Cell:
    return Cell(
        ratio(gain),
        beside="tie" * tie,
        place="leads" * (low > 1 and not tie),
        bar=(min(place(gain), 0.5), max(place(gain), 0.5)),
        whisker=(place(low), place(high)),
        includes_adapter=includes_adapter,
        tooltip=f"{ADAPTER}: not the library's ratio" * includes_adapter,
    )


def kernel_cell(pair: Pair, column: Column) -> Cell:
    gain = gain_of(pair, column)
    if not gain:
        return Cell(
            detail="no f32" if column.entrant.timed.speed(pair.name, column.elements) else ""
        )
    own, f32 = gain.speed, gain.baseline
    cell = ratio_cell(
        gain.ratio, own.low / f32.high, own.high / f32.low, own.ties(f32), gain.includes_adapter
    )
    cell.flaw, cell.accuracy = gain.flaw, own.accuracy
    return cell


def mean_cell(pairs: list[Pair], column: Column) -> Cell:
    gains = [gain for pair in pairs if (gain := gain_of(pair, column))]
    sound = [gain for gain in gains if not gain.flaw]
    left_out = (
        f"{len(gains) - len(sound)}\N{NO-BREAK SPACE}left out" if len(sound) < len(gains) else ""
    )
    if not sound:
        return Cell(detail=left_out)
    ratios = [gain.ratio for gain in sound]
    includes_adapter = any(gain.includes_adapter for gain in sound)
    tie = all(gain.speed.ties(gain.baseline) for gain in sound)
    cell = ratio_cell(geometric_mean(ratios), min(ratios), max(ratios), tie, includes_adapter)
    cell.detail = ", ".join(filter(None, [count(len(sound), "kernel"), left_out]))
    return cell


@dataclass(frozen=True)
class Gains:
    """For one table of speeds: a row for each dtype, and a row for each kernel."""

    speeds: Table
    dtypes: Table
    kernels: Table


def gains_in(table: Table) -> Gains | None:
    def with_rows(rows: list[Row]) -> Table:
        return Table(table.title, table.groups, table.columns, rows)

    pairs = [
        pair
        for row in table.rows
        if (pair := pair_of(row.name)) and any(gain_of(pair, each) for each in table.columns)
    ]
    by_dtype: dict[str, list[Pair]] = {}
    for pair in sorted(pairs, key=lambda pair: natural(pair.dtype)):
        by_dtype.setdefault(pair.dtype, []).append(pair)
    dtypes = [
        Row(dtype, operations_text(own), [mean_cell(own, each) for each in table.columns])
        for dtype, own in by_dtype.items()
    ]
    kernels = [
        Row(pair.name, f"over {pair.baseline}", [kernel_cell(pair, each) for each in table.columns])
        for pair in pairs
    ]
    return Gains(table, with_rows(dtypes), with_rows(kernels)) if pairs else None


def operations_text(pairs: list[Pair]) -> str:
    names = list(dict.fromkeys(operation(pair.name) for pair in pairs))
    return count(len(names), "operation") if names[6:] else ", ".join(names)


def gains(comparison: Comparison) -> list[Gains]:
    return [found for table in comparison.tables if (found := gains_in(table))]


def missing_baselines(comparison: Comparison) -> list[str]:
    """The f32 kernels that no run timed, although they would give a ratio."""
    names = {name for each in comparison.entrants for name, size in each.timed.kernels if size}
    wanted = {pair.baseline for name in names if (pair := pair_of(name))}
    return sorted(wanted - names, key=natural)
