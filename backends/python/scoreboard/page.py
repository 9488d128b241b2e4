"""Renders the scoreboard as Markdown."""

import textwrap
from collections.abc import Iterator, Sequence

from scoreboard import worst_errors
from scoreboard.column import Column
from scoreboard.library import Case, Finding, Library, departs
from scoreboard.markdown import paragraphs, table

INTRODUCTION = """\
`ci/scoreboard` generates this page; do not edit it. [adapters.md](../adapters.md#the-scoreboard)
says how.

These are the failures that dtcheck finds in third-party libraries, through the stock adapters. All
ran natively, on the CPU ({cpu}, {arch}). *Failed* counts against the [specification](../spec.md)
alone, so it includes what a library does on purpose and its stock profile *declares*.

A reproducer uses only that library. Run it after the first code block of its section. It sets `got`
to the library's actual result, and `exact` to the expected one.
"""


def _counts(cases: Sequence[Case]) -> tuple[int, int, int]:
    statuses = [case["status"] for case in cases]
    return statuses.count("passed"), sum(map(departs, cases)), statuses.count("skipped")


def _totals(columns: Sequence[Column]) -> str:
    rows = []
    for column in columns:
        passed, failed, skipped = _counts(column.cases)
        declared = sum(case["status"] == "declared" for case in column.cases)
        link = f"[{column.title}](#{column.library.name})"
        rows.append([link, passed, failed, declared, skipped, len(column.groups)])
    return table(["library", "passed", "failed", "of them declared", "skipped", "findings"], rows)


def _by_operation(columns: Sequence[Column]) -> str:
    rows: dict[str, list[list[Case]]] = {}
    for index, column in enumerate(columns):
        for case in column.cases:
            operation = case["id"].partition("/")[0]
            rows.setdefault(operation, [[] for _ in columns])[index].append(case)
    cells = [
        [f"`{operation}`", *("/".join(map(str, _counts(cases))) * bool(cases) for cases in row)]
        for operation, row in rows.items()
    ]
    return table(["operation", *(column.title for column in columns)], cells)


def _code(library: Library, code: str) -> str:
    return f"```{library.language}\n{code.strip()}\n```"


def _seen(finding: Finding, column: Column) -> str:
    cases = column.groups.get(finding)
    if not cases:
        return f"- {column.title}: not found."
    count = f"{len(cases)} cases, such as" if len(cases) > 1 else "the case"
    example = f"`{cases[0]['id']}`" + f", with `--option {finding.option}`" * bool(finding.option)
    declared = " Declared." if all(case["status"] == "declared" for case in cases) else ""
    line = f"- {column.title} {column.outcomes[finding][1]}; {count} {example}.{declared}"
    return textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False)


def _section(library: Library, columns: Sequence[Column]) -> Iterator[str]:
    yield f"## {library.name}"
    yield from paragraphs(library.note)
    yield _code(library, library.prelude)
    for finding in library.findings:
        if any(finding in column.groups for column in columns):
            yield f"### {finding.title}"
            yield _code(library, finding.code)
            yield "\n".join(_seen(finding, column) for column in columns)


def render(columns: Sequence[Column]) -> str:
    blocks = ["# Scoreboard", *paragraphs(INTRODUCTION.format_map(columns[0].machine))]
    blocks += [_totals(columns), *worst_errors.render(columns)]
    legend = "Cases passed/failed/skipped. A blank is an operation that was not run."
    blocks += ["## By operation", legend, _by_operation(columns)]
    for name, library in {column.library.name: column.library for column in columns}.items():
        blocks += _section(library, [column for column in columns if column.library.name == name])
    return "\n\n".join(blocks) + "\n"
