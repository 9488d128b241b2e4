"""One run as a piece of HTML, for the output of a notebook's cell."""

from dataclasses import dataclass, field

from . import accuracy, error_plots
from .runs import LABEL_WIDTH, STATUSES, Results
from .templating import make_environment

MAX_CASES = 100
MAX_PLOTS = 12


@dataclass
class Section:
    heading: str = ""
    rows: list[tuple[str, list[str]]] = field(default_factory=list)


def sections(summary: str) -> list[Section]:
    """The program's summary, cut into its findings and their labelled rows."""
    found = []
    for block in summary.split("\n\n"):
        lines = block.splitlines()
        section = Section(lines.pop(0) if block.startswith("FAILED") else "")
        for line in lines:
            end = max(LABEL_WIDTH, line.find("  ") + 2) if line[:LABEL_WIDTH].strip() else 0
            end = LABEL_WIDTH if line[LABEL_WIDTH - 1 : LABEL_WIDTH] == " " else end
            label, text = line[:end].strip(), line[end:]
            if label or not section.rows:
                section.rows.append((label, []))
            section.rows[-1][1].append(text)
        found.append(section)
    return found


def to_html(run: Results, summary: str, ok: bool) -> str:
    by_function = error_plots.by_function(accuracy.table([run]))
    plots = [plot for plots in by_function.values() for plot in plots]
    plots.sort(key=lambda plot: not plot.cell.fails)
    cases = sorted(run.cases, key=lambda case: STATUSES.index(case.status))
    values = {
        "run": run,
        "ok": ok,
        "sections": sections(summary),
        "plots": plots[:MAX_PLOTS],
        "more_plots": len(plots[MAX_PLOTS:]),
        "cases": cases[:MAX_CASES],
    }
    environment = make_environment(autoescape=True)
    environment.globals |= {"error_plots": error_plots, "labels": []}
    return environment.get_template("notebook.html").render(values)
