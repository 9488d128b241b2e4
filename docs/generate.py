"""Writes the pages of docs/generated/ that list a test's data: `python docs/generate.py`."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
FAULTS = "conformance/faults/tests/faults.csv"
PROMOTION = "docs/tests/promotion.csv"

Row = dict[str, str]


def read(source: str) -> list[Row]:
    return list(csv.DictReader((ROOT / source).read_text().splitlines()))


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])


def code(words: str) -> str:
    return " ".join(f"`{word}`" for word in words.split())


def page(title: str, source: str, *blocks: str) -> str:
    origin = f"`python docs/generate.py` generates this page from `{source}`; do not edit it."
    return "\n\n".join([f"# {title}", origin, *blocks]) + "\n"


def fault_table(rows: list[Row], **headings: str) -> str:
    """`headings` names the columns to show between the description and the cases."""
    headings |= {"selectors": "cases"}
    cells = (
        [code(row["name"]), row["description"], *(code(row[key]) for key in headings)]
        for row in rows
    )
    return table(["name", "what it does", *headings.values()], cells)


def faults_page() -> str:
    rows = read(FAULTS)
    in_numpy, in_c, full, legal = (
        [row for row in rows if row["group"] == group] for group in ("numpy", "c", "full", "legal")
    )
    # conformance/faults/tests fails unless every row has its outcome, so each score is N of N.
    scores = [
        ("faulty", "caught by the default run, with the cause below", len(in_numpy + in_c)),
        ("faulty only on huge inputs", "missed by the default run, caught by `--full`", len(full)),
        ("different, and correct", "passed", len(legal)),
    ]
    kinds: dict[str, list[str]] = {}
    for row in rows:
        if row["kind"]:
            kinds.setdefault(row["kind"], []).append(code(row["name"]))
    return page(
        "List of planted faults",
        FAULTS,
        "[faults.md](../faults.md) explains the method and its limits.",
        table(["backends", "outcome", "score"], ([a, b, f"{n} of {n}"] for a, b, n in scores)),
        "## Faults in numpy",
        fault_table(in_numpy, cause="cause"),
        "## Faults in C",
        fault_table(in_c, cause="cause"),
        "## Faults that need `--full`",
        fault_table(full, cause="cause"),
        "## Different, and correct",
        fault_table(legal, choice="the result names", cause="cause, if a profile forbids it"),
        "## Kinds of fault that libraries have shipped",
        "Public bug reports against tensor libraries fall into these kinds.",
        table(["kind", "planted as"], ([kind, " ".join(names)] for kind, names in kinds.items())),
    )


def promotion_page() -> str:
    rows = read(PROMOTION)
    cells = ([f"`{arguments}`", *answers] for arguments, *answers in map(dict.values, rows))
    return page(
        "Where the promotion profiles differ",
        PROMOTION,
        "Each cell is the answer of [`dtcheck promote --profile P ARGUMENTS`](../promotion.md).\n"
        "`-` is a refusal, and `?` is no answer.",
        table(list(rows[0]), cells),
    )


PAGES = {"faults.md": faults_page, "promotion.md": promotion_page}

if __name__ == "__main__":
    for name, render in PAGES.items():
        (ROOT / "docs/generated" / name).write_text(render())
