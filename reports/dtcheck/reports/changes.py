"""The kinds of change between two runs."""

from dataclasses import dataclass
from enum import Enum


class Kind(Enum):
    """A heading, and whether a change under it is a regression."""

    NEW_FAILURE = "new failures", True
    CAUSE = "changed causes", True
    WORSE = "worse failures", True
    LARGER_ERROR = "larger errors", True
    SKIPPED = "became skips", True
    SAMPLED = "now sampled or cut short", True
    LAYOUTS = "layouts now unchecked", True
    MISSING = "missing", True
    SUSPECT = "too fast to be true", True
    SLOWER = "slowdowns", True
    UNCONFIRMED = "slower at first, but not confirmed", False
    LEFT_OUT = "timed at other sizes only", False
    RETIMED = "timed another way, so not compared", False
    CHOICE = "changed choices", False
    DEPARTURE = "changed departures", False
    THREADS = "now depend on the thread count", False
    LISTED = "now listed as known", False
    FIXED = "fixed", False
    BETTER = "smaller failures", False
    SMALLER_ERROR = "smaller errors", False
    COVERED = "more is checked", False
    ADDED_CALLS = "more in a case to which dtcheck added calls", False
    FASTER = "faster", False
    NEW = "newly run", False
    NEW_SKIP = "newly selected, but skipped", False

    def __init__(self, heading: str, regression: bool) -> None:
        self.heading = heading
        self.regression = regression


@dataclass(frozen=True)
class Change:
    kind: Kind
    id: str
    detail: str
    example: str = ""


def by_kind(changes: list[Change]) -> dict[Kind, list[Change]]:
    groups = {kind: [change for change in changes if change.kind is kind] for kind in Kind}
    return {kind: group for kind, group in groups.items() if group}
