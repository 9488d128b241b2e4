"""Writes a known-failure list that pins each class's counts. Reasons are the findings' titles."""

import json
import textwrap
from collections import defaultdict
from typing import Any

from scoreboard.column import Column

_PINNED = ("cause", "wrong", "worst_ulps", "nans", "varies")


def render(column: Column) -> str:
    titles: dict[str, list[str]] = defaultdict(list)
    for fault, finding in column.faults:
        if finding and not finding.option:
            titles[fault.case["id"]].append(finding.title)
    entries: dict[str, list[str]] = defaultdict(list)
    for case in column.cases:
        if case["status"] == "failed" and not case["id"].endswith("/sweep"):
            entries[_details(case, titles[case["id"]])].append(case["id"])
    lines = [
        f"# {column.tested}",
        f"# These are its failures under --profile {column.library.name} --threads 2.",
        "# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.",
        "format: dtcheck-known",
        "version: 2",
        "known:" if entries else "known: []",
    ]
    for details, ids in entries.items():
        lines += [_wrap(f"  - select: {json.dumps(ids)}"), details]
    return "\n".join(lines) + "\n"


def _details(case: dict[str, Any], titles: list[str]) -> str:
    """All of an entry but its ids."""
    classes = ",\n      ".join(map(_pin, case["classes"]))
    reason = _wrap(f"    reason: {json.dumps('; '.join(dict.fromkeys(titles)))}")
    return f"    cause: {json.dumps(case['cause'])}\n    classes: [{classes}]\n{reason}"


def _pin(fault: dict[str, Any]) -> str:
    keys = [key for key in _PINNED if fault.get(key) or key == "wrong"]
    return "{" + ", ".join(f"{key}: {json.dumps(fault.get(key, 0))}" for key in keys) + "}"


def _wrap(line: str) -> str:
    return textwrap.fill(
        line, 100, subsequent_indent=" " * 6, break_on_hyphens=False, break_long_words=False
    )
