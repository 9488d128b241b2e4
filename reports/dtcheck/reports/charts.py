"""Charts as inline SVG. pygal lays them out, and the page's style sheet colours them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any
from xml.etree import ElementTree

import pygal
from markupsafe import Markup

from .runs import Run
from .throughput import Timed
from .wording import byte_size, giga

DAY = 86400


@dataclass(frozen=True)
class Chart:
    title: str
    svg: Markup
    legend: list[tuple[str, str]]  # a series' name, and "line" or "dot"


def new_plot(**options: Any) -> Any:
    plot = pygal.XY(
        width=440,
        height=240,
        margin=8,
        margin_right=30,
        style=pygal.style.Style(label_font_size=12, major_label_font_size=12),
        css=[],
        js=[],
        no_prefix=True,
        show_legend=False,
        disable_xml_declaration=True,
        truncate_label=-1,
        **options,
    )
    plot.add_xml_filter(without_scripting)
    return plot


def without_scripting(root: ElementTree.Element) -> ElementTree.Element:
    """Drops what only pygal's own script would read. A dot keeps its native tooltip."""
    for parent in list(root.iter()):
        for child in list(parent):
            tooltip = child.tag == "title" and parent.get("class") == "dots"
            if child.tag not in ("g", "path", "circle", "text") and not tooltip:
                parent.remove(child)
    del root.attrib["id"]
    return root


def finish(title: str, plot: Any, legend: list[tuple[str, str]]) -> Chart:
    return Chart(title, Markup(plot.render(is_unicode=True)), legend)


def over_time(
    title: str, runs: list[Run], lines: dict[str, list[float]], marks: Sequence[int] = ()
) -> Chart:
    """`marks` are the runs at which the first line stepped."""
    top = max(max(values) for values in lines.values())
    plot = new_plot(range=(0, top * 1.05 or 4), max_scale=6, min_scale=2)
    plot.value_formatter = lambda value: f"{value:,.10g}"
    # Runs are evenly spaced: a burst of them on one day stays readable.
    span = (runs[-1].started - runs[0].started).total_seconds()
    pattern = "%H:%M" if span < DAY else "%Y-%m-%d"
    ticks = sorted({round(third * (len(runs) - 1) / 3) for third in range(4)})
    plot.x_labels = [{"value": at, "label": runs[at].started.strftime(pattern)} for at in ticks]
    plot.config.xrange = (0, max(len(runs) - 1, 1))
    for values in lines.values():
        plot.add("", list(enumerate(values)), show_dots=len(runs) < 20)
    legend = [(name, "line") for name in lines]
    if marks:
        first = next(iter(lines.values()))
        dots = [(at, first[at]) for at in marks]
        plot.add("", dots, stroke=False, dots_size=5)
        legend.append(("first run after a step", "dot"))
    return finish(title, plot, legend)


def point(size: float, speed: float) -> tuple[float, float]:
    return math.log2(size), math.log10(speed)


def copy_points(timed: Timed) -> list[tuple[float, float]]:
    return [point(size, median(rates)) for size, rates in timed.run.copies.items()]


def kernel_dots(timed: Timed, failed: tuple[bool, ...]) -> list[dict[str, Any]]:
    return [
        {
            "value": point(speed.kernel.bytes, speed.bytes_per_second),
            "tooltip": f"{name}: {giga(speed.bytes_per_second)} GB/s",
        }
        for name, speed in timed.speeds.items()
        if speed.kernel.bytes and speed.bytes_per_second and speed.failed in failed
    ]


def against_copy(timed: Timed, all_runs: list[Timed]) -> Chart | None:
    """Each kernel's speed by its size, on logarithmic axes that fit `all_runs`."""
    if not kernel_dots(timed, (False, True)):
        return None
    points = [dot["value"] for each in all_runs for dot in kernel_dots(each, (False, True))]
    xs, ys = zip(*points, *(at for each in all_runs for at in copy_points(each)), strict=True)
    left, right = math.floor(min(xs) - 0.25), math.ceil(max(xs) + 0.25)
    bottom, top = math.floor(min(ys) - 0.01), math.ceil(max(ys) + 0.01)
    plot = new_plot(range=(bottom, top), xrange=(left, right))
    sizes = range(left, right + 1, math.ceil((right - left) / 4))
    plot.x_labels = [{"value": x, "label": byte_size(2**x)} for x in sizes]
    plot.y_labels = [{"value": y, "label": f"{10.0 ** (y - 9):g}"} for y in range(bottom, top + 1)]
    plot.add("", kernel_dots(timed, (False,)), stroke=False, dots_size=3)
    plot.add("", copy_points(timed), dots_size=2)
    legend = [("a kernel", "dot"), ("memory copy", "line")]
    if wrong := kernel_dots(timed, (True,)):
        plot.add("", wrong, stroke=False, dots_size=4)
        legend.append(("failed conformance", "dot"))
    return finish("GB/s, by the bytes that one call reads and writes", plot, legend)
