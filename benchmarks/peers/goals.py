"""Goals, their verdicts, and the Markdown that shows them."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from peers.race import Result
from peers.session import Row

MET, MISSED, UNMEASURED = "met", "**missed**", "not measured"


@dataclass
class Goal:
    work: str
    goal: str
    measured: str
    verdict: str


@dataclass
class Section:
    title: str
    goals: list[Goal]
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


def verdict(met: bool) -> str:
    return MET if met else MISSED


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(head), "|---" * len(head) + "|", *map(line, rows)])


def power(elements: int) -> str:
    return f"2^{math.log2(elements):g}"


def figure(amount: float, result: Result | None) -> str:
    """Billions of `amount` a second."""
    if result is None:
        return "-"
    note = " (wrong)" if result.wrong else " (inexact)" if result.inexact else ""
    return f"{amount / result.seconds / 1e9:.3g}{note}"


def faults(rows: Iterable[Row], ours: str) -> str:
    """What makes our figures void, as the end of a sentence. Such a goal is never met."""
    void = {row.id for row in rows if ours not in row.results or row.results[ours].wrong}
    return f"; {len(void)} wrong or unsupported" if void else ""


def ratios(rows: Iterable[Row], ours: str, rivals: Sequence[str]) -> dict[str, float]:
    """By kernel, our speed over that of the fastest rival, be its result right or wrong."""
    found = {}
    for row in rows:
        seconds = [row.results[name].seconds for name in rivals if name in row.results]
        if seconds and ours in row.results:
            found[row.id] = min(seconds) / row.results[ours].seconds
    return found


def judge_ratios(
    work: str, goal: str, found: dict[str, float], fault: str, *, mean: float = 0, least: float = 0
) -> Goal:
    """Holds the geometric mean to `mean`, and each ratio to `least`."""
    if not found:
        return Goal(work, goal, "nothing to compare" + fault, MISSED if fault else UNMEASURED)
    average, lowest = statistics.geometric_mean(found.values()), min(found, key=found.__getitem__)
    short = sum(ratio < least for ratio in found.values())
    measured = f"geometric mean {average:.2f}; lowest {found[lowest]:.2f} (`{lowest}`)"
    measured += f"; {short} of {len(found)} below {least}" if short else ""
    return Goal(work, goal, measured + fault, verdict(average >= mean and not short and not fault))
