"""The tables of who is fastest. A row is a kernel, and a column is a run at one size."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from .kernel_accuracy import Accuracy
from .ranking import ADAPTER, Entrant, Entry, Group, Tally, Verdict, rank, tally
from .runs import operation
from .throughput import Speed, state_text
from .wording import count, figure, giga, percent, scale_for

MOST_UNFOLDED = 60  # rows of one table; with more, each operation folds


@dataclass(frozen=True)
class Column:
    entrant: Entrant
    elements: int
    heading: str
    label: str  # where the cell stands without its headings
    starts_group: bool


@dataclass(slots=True)
class Cell:
    """`bar` and `whisker` are spans of the cell's width, from 0 to 1."""

    figure: str = ""
    beside: str = ""
    detail: str = ""
    bar: tuple[float, float] | None = None
    whisker: tuple[float, float] = (0, 0)
    flaw: str = ""
    includes_adapter: bool = False
    accuracy: Accuracy | None = None
    tooltip: str = ""
    place: str = ""  # "first" of its row; or it "leads" its group, or f32


@dataclass(frozen=True)
class Row:
    name: str
    about: str
    cells: list[Cell]
    verdict: Verdict | None = None
    group_verdicts: list[Verdict | None] = field(default_factory=list)


@dataclass(frozen=True)
class Table:
    title: str
    groups: list[Group]
    columns: list[Column]
    rows: list[Row]

    @property
    def tally(self) -> Tally:
        return tally(row.verdict for row in self.rows)

    @property
    def by_operation(self) -> list["Table"]:
        """Nothing if it is short enough to show whole."""
        rows: dict[str, list[Row]] = {}
        for row in self.rows if self.rows[MOST_UNFOLDED:] else []:
            rows.setdefault(operation(row.name), []).append(row)
        return [Table(op, self.groups, self.columns, each) for op, each in rows.items()]


def natural(name: str) -> str:
    """Sorts i8 before i16."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def size_text(elements: int) -> str:
    return count(elements, "element") if elements else "size not given"


@dataclass(frozen=True)
class Comparison:
    """Several runs have a table for each size. One run has one table, with a column a size."""

    groups: list[Group]

    @cached_property
    def entrants(self) -> list[Entrant]:
        return [entrant for group in self.groups for entrant in group.entrants]

    @property
    def unmarked(self) -> list[str]:
        """The runs that are compared with others, and may include an adapter without saying so."""
        return [
            each.label for each in self.entrants if each.timed.is_unmarked and self.entrants[1:]
        ]

    @property
    def mixes_languages(self) -> bool:
        return len({each.timed.run.language == "python" for each in self.entrants}) > 1

    @cached_property
    def sizes(self) -> list[int]:
        return sorted({size for each in self.entrants for _, size in each.timed.kernels})

    @cached_property
    def tables(self) -> list[Table]:
        if self.entrants[1:]:
            return [self.of_size(size) for size in self.sizes]
        return [self.of_one_run(entrant) for entrant in self.entrants]

    @property
    def main_table(self) -> Table:
        """That with the most kernels, and then the middle one."""
        most = max(len(table.rows) for table in self.tables)
        longest = [table for table in self.tables if len(table.rows) == most]
        return longest[(len(longest) - 1) // 2]

    @cached_property
    def tallies(self) -> list[tuple[str, Tally]]:
        """For each group that has several runs, and then across the groups."""
        rows = [row for table in self.tables for row in table.rows]
        overall = tally(row.verdict for row in rows)
        if not self.groups[1:]:
            return [(group.name, overall) for group in self.groups if overall.total]
        found = [
            (group.name, tally(row.group_verdicts[at] for row in rows))
            for at, group in enumerate(self.groups)
        ]
        return [pair for pair in [*found, ("all runs", overall)] if pair[1].total]

    def of_size(self, size: int) -> Table:
        columns = [
            Column(each, size, each.name, each.label, starts_group=not at)
            for group in self.groups
            for at, each in enumerate(group.entrants)
        ]
        names = {name for each in self.entrants for name, n in each.timed.kernels if n == size}
        rows = [self.contest(name, size) for name in sorted(names, key=natural)]
        return Table(size_text(size), self.groups, columns, rows)

    def contest(self, name: str, size: int) -> Row:
        def ranked(entrants: list[Entrant], within_group: bool) -> Verdict | None:
            entries = [
                Entry(each.name if within_group else each.label, each, speed)
                for each in entrants
                if (speed := each.timed.speed(name, size))
            ]
            return rank(entries) if entries else None

        def winners(verdict: Verdict | None) -> list[Speed]:
            return [each.speed for each in verdict.winners] if verdict else []

        verdict = ranked(self.entrants, within_group=False)
        groups = self.groups if self.groups[1:] else []
        by_group = [
            ranked(g.entrants, within_group=True) if g.entrants[1:] else None for g in groups
        ]
        speeds = [each.timed.speed(name, size) for each in self.entrants]
        scale, unit = unit_of(speeds)
        first = winners(verdict)
        leaders = [speed for each in by_group for speed in winners(each)]
        cells = []
        for entrant, speed in zip(self.entrants, speeds, strict=True):
            cell = speed_cell(entrant, name, size, scale, unit)
            if speed and first:
                share = speed.rate / first[0].rate
                fill_bar(cell, speed, share)
                cell.beside = percent(share)
                if any(speed is each for each in first):
                    cell.place, cell.beside = "first", "tie" if first[1:] else cell.beside
                elif any(speed is each for each in leaders):
                    cell.place = "leads"
            cells.append(cell)
        return Row(name, unit, cells, verdict, by_group)

    def of_one_run(self, entrant: Entrant) -> Table:
        titles = {size: size_text(size) for size in self.sizes}
        columns = [Column(entrant, size, text, text, False) for size, text in titles.items()]
        rows = []
        for name in sorted({name for name, _ in entrant.timed.kernels}, key=natural):
            speeds = [entrant.timed.speed(name, size) for size in self.sizes]
            scale, unit = unit_of(speeds)
            cells = [speed_cell(entrant, name, size, scale, unit) for size in self.sizes]
            for cell, speed in zip(cells, speeds, strict=True):
                if speed:
                    cell.beside, cell.detail = spread_text(speed), memory_text(speed)
                    if share := speed.share_of_copy:
                        fill_bar(cell, speed, share)
            rows.append(Row(name, unit, cells))
        return Table("", [], columns, rows)


def unit_of(speeds: list[Speed | None]) -> tuple[float, str]:
    """What to divide a row's speeds by, and the unit that they then have."""
    fastest = max(filter(None, speeds), key=lambda each: each.per_second, default=None)
    if not fastest:
        return 1, ""
    scale, prefix = scale_for(fastest.per_second)
    return scale, f"{prefix} {fastest.unit}".lstrip()


def spread_text(speed: Speed) -> str:
    return f"±{percent(speed.spread)}" if speed.kernel.rates[1:] else "timed once"


def memory_text(speed: Speed) -> str:
    if not speed.bytes_per_second:
        return ""
    share = speed.share_of_copy
    return f"{giga(speed.bytes_per_second)} GB/s" + (f", {percent(share)} of copy" if share else "")


def caveats(speed: Speed) -> list[str]:
    return [text for text in (speed.flaw, ADAPTER * speed.kernel.includes_adapter) if text]


def speed_cell(entrant: Entrant, name: str, size: int, scale: float, unit: str) -> Cell:
    kernel = entrant.timed.kernels.get((name, size))
    if not kernel:
        return Cell()
    speed, accuracy = entrant.timed.speeds.get(kernel.id), entrant.timed.accuracies[kernel.id]
    if not speed:
        return Cell(flaw=state_text(kernel), accuracy=accuracy, tooltip=kernel.why)
    number = figure(speed.per_second / scale)
    facts = [f"{number} {unit} {spread_text(speed)}", memory_text(speed), *caveats(speed)]
    return Cell(
        number,
        flaw=speed.flaw,
        includes_adapter=kernel.includes_adapter,
        accuracy=accuracy,
        tooltip="; ".join(filter(None, [*facts, kernel.why])),
    )


def fill_bar(cell: Cell, speed: Speed, share: float) -> None:
    cell.bar = 0, min(share, 1)
    cell.whisker = min(share * speed.low / speed.rate, 1), min(share * speed.high / speed.rate, 1)
