"""What changed between two runs, by id."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from .runs import FAILING, Case


class Kind(Enum):
    """A heading, and whether a change under it is a regression."""

    NEW_FAILURE = "new failures", True
    CAUSE = "changed causes", True
    SKIPPED = "became skips", True
    MISSING = "missing", True
    SLOWER = "slowdowns", True
    UNCONFIRMED = "slower at first, but not confirmed", False
    LEFT_OUT = "timed at other sizes only", False
    CHOICE = "changed choices", False
    DEPARTURE = "changed departures", False
    LISTED = "now listed as known", False
    FIXED = "fixed", False
    FASTER = "faster", False
    NEW = "newly run", False

    def __init__(self, heading: str, regression: bool) -> None:
        self.heading = heading
        self.regression = regression


@dataclass(frozen=True)
class Change:
    kind: Kind
    id: str
    detail: str


def by_kind(changes: list[Change]) -> dict[Kind, list[Change]]:
    groups = {kind: [change for change in changes if change.kind is kind] for kind in Kind}
    return {kind: group for kind, group in groups.items() if group}


def case_changes(old: list[Case], new: list[Case]) -> list[Change]:
    before = {case.id: case for case in old}
    changes: list[Change] = []
    for case in new:
        earlier = before.pop(case.id, None)
        if earlier is None:
            kind = Kind.NEW_FAILURE if case.status == "failed" else Kind.NEW
            changes.append(Change(kind, case.id, f"not run -> {outcome(case)}"))
        elif earlier != case:
            changes += [Change(kind, case.id, text) for kind, text in differences(earlier, case)]
    changes += [Change(Kind.MISSING, case.id, f"was {outcome(case)}") for case in before.values()]
    return changes


def differences(old: Case, new: Case) -> Iterator[tuple[Kind, str]]:
    if kind := status_change(old, new):
        yield kind, f"{outcome(old)} -> {outcome(new)}"
    if "skipped" in (old.status, new.status):
        return
    if new.skipped_calls and not old.skipped_calls:
        yield Kind.SKIPPED, f"now declines {new.skipped_calls} of its calls"
    if old.status in FAILING or new.status in FAILING:
        return  # a failing case may have no choice recorded
    if old.choices != new.choices:
        yield Kind.CHOICE, f"{rules(old.choices)} -> {rules(new.choices)}"
    if old.departures != new.departures:
        yield Kind.DEPARTURE, f"{rules(old.departures)} -> {rules(new.departures)}"


def status_change(old: Case, new: Case) -> Kind | None:
    match old.status, new.status:
        case "skipped", "skipped":
            return None
        case _, "skipped":
            return Kind.SKIPPED
        case "skipped", status:
            return Kind.NEW_FAILURE if status == "failed" else Kind.NEW
        case "failed" | "known", "failed" | "known" if old.cause != new.cause:
            return Kind.CAUSE
        case ("known", "failed") | ("passed" | "declared", "failed" | "known"):
            return Kind.NEW_FAILURE
        case "failed", "known":
            return Kind.LISTED
        case "failed" | "known", "passed" | "declared":
            return Kind.FIXED
    return None


def outcome(case: Case) -> str:
    why = case.cause or case.reason
    return f"{case.status} ({why})" if why else case.status


def rules(values: dict[str, str]) -> str:
    return ",".join(f"{rule}={value}" for rule, value in sorted(values.items())) or "none"
