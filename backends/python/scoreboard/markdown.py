"""Paragraphs and tables, in Markdown."""

import textwrap
from collections.abc import Sequence


def paragraphs(text: str) -> list[str]:
    parts = text.strip().split("\n\n") if text else []
    return [textwrap.fill(part, 100, break_on_hyphens=False) for part in parts]


def table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])
