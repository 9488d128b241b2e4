"""Charts of trends as inline SVG. pygal lays them out, and the page's style sheet colours them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

import pygal
from markupsafe import Markup

from .runs import Run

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
