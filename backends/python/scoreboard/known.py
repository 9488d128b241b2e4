"""Writes a known-failure list whose reasons are the findings' titles."""

import itertools
import json
import textwrap
from collections.abc import Iterator

from dtcheck.oracle.selection import matches
from scoreboard.column import Column


def _generalisations(case_id: str) -> Iterator[str]:
    """Selectors that match the id, with the fewest stars first."""
    parts = case_id.split("/")
    found = [
        "/".join(chosen)
        for length in range(len(parts), 0, -1)
        for chosen in itertools.product(*((part, "*") for part in parts[:length]))
        if chosen[-1] != "*"
    ]
    yield from sorted(found, key=lambda selector: selector.count("*"))


def cover(wanted: list[str], others: list[str]) -> list[str]:
    """A few selectors that match every wanted id, and none of the others."""
    selectors: list[str] = []
    while wanted:
        candidates = list(_generalisations(wanted[0]))
        matched = dict(zip(candidates, matches(candidates, wanted + others), strict=True))
        safe = (selector for selector in candidates if matched[selector].isdisjoint(others))
        selectors.append(max(safe, key=lambda selector: len(matched[selector])))
        wanted = [case_id for case_id in wanted if case_id not in matched[selectors[-1]]]
    return selectors


def render(column: Column) -> str:
    name = column.library.name
    lines = [
        f"# {column.tested}",
        f"# These are its failures under --profile {name}.",
        "# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.",
        "format: dtcheck-known",
        "version: 1",
        "known:",
    ]
    ran = [case["id"] for case in column.cases if case["status"] != "skipped"]
    for finding in (each for each in column.library.findings if not each.option):
        failed = [case for case in column.groups.get(finding, []) if case["status"] == "failed"]
        for cause in dict.fromkeys(case["cause"] for case in failed):
            wanted = [case["id"] for case in failed if case["cause"] == cause]
            selectors = cover(wanted, sorted(set(ran) - set(wanted)))
            lines += _wrap(f"  - select: {json.dumps(selectors)}")
            lines += [f"    cause: {json.dumps(cause)}"]
            lines += _wrap(f"    reason: {json.dumps(finding.title)}")
    return "\n".join(lines) + "\n"


def _wrap(line: str) -> list[str]:
    return textwrap.wrap(line, 100, subsequent_indent=" " * 6, break_on_hyphens=False)
