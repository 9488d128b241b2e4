"""`dtcheck report`: reads the runs, and fills the templates."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from markupsafe import Markup
from msgspec.structs import replace

from . import (
    accumulation,
    accuracy,
    dtype_gains,
    error_plots,
    findings,
    matrices,
    speed_plots,
    throughput,
    winners,
    wording,
)
from .history import open_history
from .ranking import make_groups
from .reading import read_runs
from .runs import Benchmarks, Case, Results, Run, count_statuses
from .speed_tables import Comparison
from .templating import make_environment
from .trends import Trend, trends
from .wording import labels

MAX_EXAMPLES = 3  # of a case or a class, on the page


@dataclass(frozen=True)
class Report:
    results: list[Results]
    timed: list[throughput.Timed]
    emulated: list[Benchmarks]
    trends: list[Trend] | None  # None without a history


def gather(files: list[Path], history: Path | None) -> Report:
    runs: list[Run] = []
    for run in read_runs(files):
        if run not in runs:
            runs.append(run)
    results = [run for run in runs if isinstance(run, Results)]
    benchmarks = [run for run in runs if isinstance(run, Benchmarks)]
    emulated = [run for run in benchmarks if run.backend.evidence == "emulated"]
    timed = [throughput.measure(run, results) for run in benchmarks if run not in emulated]
    if history is None:
        return Report(results, timed, emulated, None)
    with open_history(history) as stored:
        return Report(results, timed, emulated, trends(stored, runs))


def with_few_examples(case: Case) -> Case:
    classes = [replace(fault, examples=fault.examples[:MAX_EXAMPLES]) for fault in case.classes]
    examples = [] if classes else case.examples[:MAX_EXAMPLES]
    errors = case.accuracy and replace(case.accuracy, bins=[])
    return replace(case, classes=classes, examples=examples, accumulation=[], accuracy=errors)


def page_data(results: list[Results]) -> Markup:
    """The cases as JSON for the page's script. With no `<` in it, nothing can end its element."""
    runs = [
        {
            "label": label,
            "rerun": run.rerun,
            "cases": [with_few_examples(case) for case in run.cases],
        }
        for run, label in zip(results, labels(results), strict=True)
    ]
    return Markup(msgspec.json.encode(runs).decode().replace("<", "\\u003c"))


def render(template: str, report: Report, **options: Any) -> str:
    environment = make_environment(**options)
    environment.globals |= {
        "report": report,
        "labels": labels(report.results),
        "comparison": Comparison(make_groups(throughput.join_parts(report.timed))),
        "accumulation": accumulation,
        "accuracy": accuracy,
        "dtype_gains": dtype_gains,
        "error_plots": error_plots,
        "findings": findings,
        "matrices": matrices,
        "speed_plots": speed_plots,
        "winners": winners,
        "count_statuses": count_statuses,
        "page_data": page_data,
    }
    return environment.get_template(template).render()


def to_html(report: Report) -> str:
    return render("page.html", report, autoescape=True)


def to_markdown(report: Report) -> str:
    def escape(value: object) -> str:
        return value if isinstance(value, Markup) else wording.markdown_text(value)

    return render("summary.md", report, finalize=escape)
