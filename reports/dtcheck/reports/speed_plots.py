"""Charts of speed against size, on logarithmic axes, with each line named at its end.

Places across a chart are percentages, so it takes any width and its text keeps its size."""

import math
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from statistics import median
from unicodedata import east_asian_width

from .error_plots import spaced
from .ranking import COLOURS, Group
from .runs import operation
from .speed_tables import Comparison, caveats, natural, size_text, spread_text, unit_of
from .throughput import Speed, Timed
from .wording import byte_size, figure, short_count, shorten

MOST_CHARTS = 300
MOST_DTYPES = 8  # in one chart
HEIGHT, ROW_HEIGHT, LABEL_GAP = 170, 12, 3  # in pixels
LABEL_WIDTH = 16  # in characters
LIMIT = "copy limit"
# A circle, a square, two triangles and a diamond, so that lines differ without colour.
MARKERS = (
    "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "M-3-3h6v6h-6z",
    "M0-4l4 7h-8z",
    "M0 4l4-7h-8z",
    "M0-4l4 4l-4 4l-4-4z",
)


def character_width(text: str) -> int:
    return 2 if any(east_asian_width(each) in "WF" for each in text) else 1


@dataclass
class Point:
    x: float
    y: float
    tooltip: str = ""
    flawed: bool = False

    def __post_init__(self) -> None:
        self.y = min(max(self.y, 1e-30), 1e30)  # so that any file's speeds have a logarithm


@dataclass(frozen=True)
class Line:
    name: str
    style: str
    points: list[Point]  # from the smallest size up
    caveats: list[str]
    marker: int | None = None

    @property
    def label(self) -> list[str]:
        return textwrap.wrap(self.name, LABEL_WIDTH // character_width(self.name)) or [""]

    @property
    def label_height(self) -> int:
        return ROW_HEIGHT * (len(self.label) + len(self.caveats)) + LABEL_GAP


@dataclass(frozen=True)
class Panel:
    title: str
    lines: list[Line]


@dataclass(frozen=True)
class Axis:
    least: float
    most: float

    def share(self, value: float) -> float:
        span = math.log(self.most / self.least)
        return math.log(value / self.least) / span if span else 0.5


class Chart:
    """One kernel with a panel for each group of runs, or the dtypes of one operation."""

    def __init__(
        self, title: str, axes: str, panels: list[Panel], size: Callable[[float], str]
    ) -> None:
        self.title, self.axes, self.panels = title, axes, panels
        lines = [line for panel in panels for line in panel.lines]
        sizes = sorted({point.x for line in lines for point in line.points})
        speeds = [point.y for line in lines for point in line.points]
        self.across, self.up = Axis(sizes[0], sizes[-1]), Axis(min(speeds) / 1.4, max(speeds) * 1.4)
        labels = max(sum(line.label_height for line in panel.lines) for panel in panels)
        self.height = max(HEIGHT, labels)
        texts = {text for line in lines for text in line.label + line.caveats}
        self.label_width = max(len(text) * character_width(text) for text in texts)
        self.x_ticks = spaced([(self.x(each), size(each)) for each in (sizes[-1], *sizes)], 24)
        decades = range(math.floor(math.log10(self.up.least)), math.ceil(math.log10(self.up.most)))
        steps = (1, 2, 5) if len(decades) < 4 else (1,)
        values = [step * 10.0**power for step in steps for power in decades]
        inside = [each for each in values if self.up.least <= each <= self.up.most]
        self.y_ticks = spaced([(self.y(each), f"{each:g}") for each in inside], 16)

    def x(self, size: float) -> float:
        return round(100 * self.across.share(size), 1)

    def y(self, speed: float) -> float:
        return round(self.height * (1 - self.up.share(speed)), 1)

    def path(self, line: Line) -> str:
        return "M" + "L".join(f"{self.x(each.x):g} {self.y(each.y):g}" for each in line.points)

    def labelled(self, panel: Panel) -> list[tuple[Line, float]]:
        """Each line with the top of its label, which is near its end and clear of the others."""
        lines = sorted(panel.lines, key=lambda line: -line.points[-1].y)
        tops, free = [], 0.0
        for line in lines:
            tops.append(max(self.y(line.points[-1].y) - ROW_HEIGHT / 2, free))
            free = tops[-1] + line.label_height
        free = self.height
        for at in reversed(range(len(lines))):
            free = tops[at] = min(tops[at], free - lines[at].label_height)
        return list(zip(lines, tops, strict=True))


def speed_line(name: str, number: int, placed: list[tuple[float, float, Speed]], unit: str) -> Line:
    points = []
    for x, y, speed in placed:
        value = f"{figure(y)} {unit} {spread_text(speed)}"
        facts = [f"{name}, {size_text(speed.kernel.elements)}: {value}", *caveats(speed)]
        points.append(Point(x, y, "; ".join(facts), bool(speed.flaw)))
    said = dict.fromkeys(text for _, _, speed in placed for text in caveats(speed))
    return Line(name, f"line-{number % COLOURS}", points, list(said), number % len(MARKERS))


def limit_line(name: str, points: dict[float, float]) -> list[Line]:
    listed = [Point(x, y) for x, y in sorted(points.items()) if y]
    return [Line(name, "limit", listed, [])] if listed else []


def sizes_of(timed: Timed, name: str, sizes: list[int]) -> list[Speed]:
    return [speed for size in sizes if size and (speed := timed.speed(name, size))]


def kernel_chart(comparison: Comparison, name: str) -> Chart:
    entrants, sizes = comparison.entrants, comparison.sizes
    scale, unit = unit_of([s for each in entrants for s in sizes_of(each.timed, name, sizes)])

    def panel(group: Group) -> Panel:
        lines = []
        # A device that has its own memory has its own limit. The other runs share the best copy.
        limits: dict[str, dict[float, float]] = {}
        for each in group.entrants:
            speeds = sizes_of(each.timed, name, sizes)
            placed = [(float(s.kernel.elements), s.per_second / scale, s) for s in speeds]
            if placed:
                lines.append(speed_line(each.name, each.number, placed, unit))
            device = f", {shorten(each.timed.run.backend.device)}" * bool(each.timed.run.transfers)
            limit = limits.setdefault(LIMIT + device, {})
            for x, y, speed in placed:
                if share := speed.share_of_copy:
                    limit[x] = max(limit.get(x, 0), y / share)
        lines += [line for title, limit in limits.items() for line in limit_line(title, limit)]
        return Panel(group.name, lines)

    panels = [found for group in comparison.groups if (found := panel(group)).lines]
    return Chart(name, f"{unit}, by elements", panels, short_count)


def dtype_chart(comparison: Comparison, title: str, names: dict[str, str]) -> Chart:
    """In bytes, so that the dtypes of one run share one limit. `names` are by their labels."""
    timed, lines = comparison.entrants[0].timed, []
    for number, (label, name) in enumerate(names.items()):
        speeds = sizes_of(timed, name, comparison.sizes)
        placed = [(float(s.kernel.bytes), s.bytes_per_second / 1e9, s) for s in speeds]
        lines.append(speed_line(shorten(label), number, placed, "GB/s"))
    sizes = {point.x for line in lines for point in line.points}
    copies = {float(x): median(ys) / 1e9 for x, ys in timed.run.copies.items() if x in sizes}
    panel = Panel(comparison.groups[0].name, lines + limit_line(LIMIT, copies))
    return Chart(title, "GB/s, by the bytes that a call reads and writes", [panel], byte_size)


def family_of(name: str) -> tuple[str, str]:
    """A chart's title, and the kernel's label in it. Casts have a chart for each source."""
    op, *parts = name.split("/")
    dtypes = [part for part in parts if ":" not in part]
    variant = [part for part in parts if ":" in part]
    if op.endswith("cast") and dtypes[1:]:
        return "/".join([op, dtypes[0], *variant]), f"to {'/'.join(dtypes[1:])}"
    return "/".join([op, *variant]), "/".join(dtypes if len(set(dtypes)) > 1 else dtypes[:1])


def moves_bytes(speed: Speed) -> bool:
    return bool(speed.kernel.bytes and speed.bytes_per_second) and speed.unit == "elements/s"


def charts(comparison: Comparison) -> tuple[dict[str, list[Chart]], int]:
    """By operation, for the kernels that have several sizes; and how many are past the limit."""
    runs = [each.timed for each in comparison.entrants]
    names = sorted({name for timed in runs for name, _ in timed.kernels}, key=natural)
    plans: dict[str, list[tuple[str, dict[str, str]]]] = {}
    families: dict[str, dict[str, str]] = {}
    for name in names:
        speeds = [sizes_of(timed, name, comparison.sizes) for timed in runs]
        if not any(each[1:] for each in speeds):
            continue
        title, label = name, ""
        if not runs[1:] and all(map(moves_bytes, speeds[0])):
            title, label = family_of(name)
        if title not in families or len(families[title]) == MOST_DTYPES:
            families[title] = {}
            plans.setdefault(operation(name), []).append((title, families[title]))
        if label:
            families[title][label] = name
    # Operations take turns, so that the limit leaves each some charts.
    planned = [plan for turn in zip_longest(*plans.values()) for plan in turn if plan]
    made: dict[str, list[Chart]] = {}
    for title, members in planned[:MOST_CHARTS]:
        chart = (
            dtype_chart(comparison, title, members) if members else kernel_chart(comparison, title)
        )
        made.setdefault(operation(title), []).append(chart)
    return made, len(planned[MOST_CHARTS:])
