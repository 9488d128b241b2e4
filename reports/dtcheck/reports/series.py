"""Which runs of a history can be compared with each other, and which of them is the baseline."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

from .history import Entry, History, to_parts
from .runs import Benchmarks, Results, Run, kind_of

POOLED_RUNS = 5
CLOCK_ERROR = timedelta(days=1)  # covers a wrong time zone


@dataclass(frozen=True)
class Baseline:
    """Without a run, `notes` says why there is none."""

    run: Results | Benchmarks | None
    notes: list[str]


def setting_of(run: Run) -> tuple[str, ...]:
    return tuple(run.setting_parts.values())


def series_parts(run: Run) -> dict[str, str]:
    where = {"machine": run.machine.name, "processor": run.machine.cpu}
    return {"backend": run.backend.name, **where, **run.setting_parts}


def series_of(run: Run) -> tuple[str, ...]:
    """From the header, since the column `setting` has the selectors as they were typed."""
    return kind_of(run), *series_parts(run).values()


def near_match(entries: list[Entry], run: Run) -> str:
    """Says how the most similar run differs, or is empty. One of the same backend comes first."""
    ours = series_parts(run)

    def differences(entry: Entry) -> list[str]:
        theirs = series_parts(entry.header)
        return [
            f"{name} ({theirs[name]!r} there, {value!r} here)"
            for name, value in ours.items()
            if theirs[name] != value
        ]

    alike = [entry for entry in reversed(entries) if type(entry.header) is type(run)]
    near = [entry for entry in alike if entry.header.backend.name == run.backend.name]
    near = near or [entry for entry in alike if len(differences(entry)) == 1]
    if not near:
        return ""
    nearest = min(near, key=lambda entry: len(differences(entry)))
    return f"run {nearest.id} differs only in its {' and its '.join(differences(nearest))}"


def new_series_notes(entries: list[Entry], runs: list[Results | Benchmarks]) -> list[str]:
    """Warns of runs that start a second series of a backend, which may be a mistake."""
    stored = {series_of(entry.header) for entry in entries}
    notes = []
    for series, run in {series_of(run): run for run in runs}.items():
        same_backend = [entry for entry in entries if entry.header.backend.name == run.backend.name]
        if series not in stored and (near := near_match(same_backend, run)):
            notes.append(f"the {kind_of(run)} of {run.title} start a new series; {near}")
    return notes


def only_dated_later(entry: Entry, other: Entry) -> bool:
    ahead = entry.header.started - other.header.started
    return entry.id < other.id and timedelta(0) < ahead <= CLOCK_ERROR


def good_runs(series: list[Entry], run: Run, number: int | None) -> list[Entry]:
    """The best baseline first. `number` is the run's own, if it is stored.

    One on the same device comes first. One on another still counts, since a backend that stopped
    using its best instruction set has regressed. One with a later date counts if it was stored
    first, since either clock may be wrong."""

    def usable(entry: Entry) -> bool:
        earlier = entry.header.started <= run.started or number is None or entry.id < number
        empty = isinstance(entry.header, Results) and entry.header.verdict.startswith("nothing ran")
        return earlier and not empty and entry.state != "regressed" and entry.id != number

    good = [entry for entry in reversed(series) if usable(entry)]
    # An accepted run replaces those that were stored before it, though its clock was behind.
    for accepted in [entry for entry in good if entry.state == "accepted"]:
        good = [entry for entry in good if not only_dated_later(entry, accepted)]
    plausible = [entry for entry in good if entry.header.started - run.started <= CLOCK_ERROR]
    return sorted(
        plausible or good, key=lambda entry: entry.header.backend.device != run.backend.device
    )


def baseline(history: History, entries: list[Entry], run: Results | Benchmarks) -> Baseline:
    """The latest good run of the series, other than this one."""
    key = series_of(run)
    series = [entry for entry in entries if series_of(entry.header) == key]
    good = good_runs(series, run, history.find(to_parts(run, {})))[:POOLED_RUNS]
    if not good:
        notes = ["there is no earlier good run of its series"]
        if regressed := [entry.id for entry in series if entry.state == "regressed"]:
            notes.append(f"run {regressed[-1]} regressed, and `dtcheck history accept` takes it")
        if near := near_match([each for each in entries if series_of(each.header) != key], run):
            notes.append(near)
        return Baseline(None, notes)
    latest = history.load(good[0])
    # One night may have been slow throughout, so a kernel also has the repetitions of the good
    # runs before it. What came before an accepted slowdown no longer counts.
    for later, entry in pairwise(good):
        if later.state == "accepted" or entry.header.backend.device != latest.backend.device:
            break
        if isinstance(latest, Benchmarks) and isinstance(other := history.load(entry), Benchmarks):
            latest.pool(other)
    ahead = latest.started - run.started
    clock = f"run {good[0].id} is dated {ahead} later than the new one; check the clocks"
    return Baseline(latest, [clock] * (ahead > timedelta(0)))
