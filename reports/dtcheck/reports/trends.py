"""The trend of each series in a history: how it changed, and between which commits."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from msgspec.structs import replace

from . import charts
from .case_changes import case_changes
from .changes import Change, Kind, by_kind
from .history import Entry, History
from .kernel_changes import kernel_changes
from .runs import Benchmarks, Case, Method, Results, Run, Status, count_statuses
from .series import series_of
from .steps import MIN_STEP, find_steps, noise_of

MAX_KERNEL_CHARTS = 12
KERNEL_EVENTS = (Kind.NEW_FAILURE, Kind.CAUSE, Kind.SKIPPED, Kind.SUSPECT, Kind.FIXED, Kind.RETIMED)
# Times that cannot be compared lie on different tracks.
TRACK_LABELS: dict[Method, str] = {
    "includes the adapter": " (includes adapter)",
    "is of a prepared call": " (prepared)",
}


@dataclass(frozen=True)
class Event:
    """Changes that the run `before` did not have, and the run `after` has."""

    before: Run
    after: Run
    changes: dict[Kind, list[Change]]

    @property
    def commits(self) -> str:
        """A range that `git log` takes, where both runs name a commit."""
        old, new = self.before.commit[:10], self.after.commit[:10]
        return f"{old}..{new}" if old and new and old != new else ""


@dataclass(frozen=True)
class Trend:
    subject: str
    runs: list[Run]
    charts: list[charts.Chart]
    events: list[Event]  # newest first


def trends(history: History, shown: list[Run]) -> list[Trend]:
    """The trend of every series on the machines and backends that `shown` has."""
    wanted = {(run.machine.name, run.backend.name) for run in shown}
    series: dict[tuple[str, ...], list[Entry]] = {}
    for entry in history.entries():
        if (entry.header.machine.name, entry.header.backend.name) in wanted:
            series.setdefault(series_of(entry.header), []).append(entry)
    return [
        (case_trend if isinstance(entries[0].header, Results) else speed_trend)(history, entries)
        for entries in series.values()
    ]


def case_trend(history: History, entries: list[Entry]) -> Trend:
    """Reads a part only when a run adds it, and compares only added and removed parts."""
    loaded: dict[int, list[Case]] = {}
    counts: dict[int, dict[Status, int]] = {}
    events = []
    for old, new in zip([None, *entries], entries, strict=False):
        added = {part: history.cases([part]) for part in new.parts if part not in loaded}
        removed = [
            case for part in list(loaded) if part not in new.parts for case in loaded.pop(part)
        ]
        loaded |= added
        counts |= {part: count_statuses(cases) for part, cases in added.items()}
        if old and isinstance(old.header, Results) and isinstance(new.header, Results):
            after = replace(new.header, cases=[*chain(*added.values())])
            if changes := case_changes(replace(old.header, cases=removed), after):
                events.append(Event(old.header, new.header, by_kind(changes)))

    def total(*statuses: Status) -> list[float]:
        return [
            sum(counts[part][status] for part in entry.parts for status in statuses)
            for entry in entries
        ]

    runs: list[Run] = [entry.header for entry in entries]
    failing = {"failed": total("failed"), "known": total("known")}
    rest = {"passed or declared": total("passed", "declared"), "skipped": total("skipped")}
    plots = [
        charts.over_time("Failing cases", runs, failing),
        charts.over_time("Other cases", runs, rest),
    ]
    return Trend("Conformance", runs, plots, events[::-1])


@dataclass(frozen=True)
class Track:
    """The fastest repetitions of a kernel and of its copy, in the runs that timed it."""

    indices: list[int]
    rates: list[float]
    limits: list[float]
    # By whether the copy is the fastest way or `memcpy`: what its rates are multiplied by.
    copy_scales: dict[bool, float] = field(default_factory=dict)

    def add_limit(self, limit: float, is_fastest: bool) -> None:
        """Another kind of copy goes on from the level of the last: the machine has not changed."""
        scale = self.limits[-1] / limit if self.limits else 1
        self.limits.append(limit * self.copy_scales.setdefault(is_fastest, scale))


def speed_trend(history: History, entries: list[Entry]) -> Trend:
    runs: list[Run] = [entry.header for entry in entries]
    tracks, changes = follow_kernels(history, entries)
    marks: dict[str, list[int]] = {}
    for name, track in tracks.items():
        for at, speed in kernel_steps(track):
            kind = Kind.SLOWER if speed < 1 else Kind.FASTER
            change = Change(kind, name, f"takes {1 / speed:.2f} times as long")
            changes.setdefault((track.indices[at - 1], track.indices[at]), []).append(change)
            marks.setdefault(name, []).append(at)
    events = [
        Event(runs[old], runs[new], by_kind(changes[old, new]))
        for old, new in sorted(changes, reverse=True)
    ]
    latest_first = sorted(marks, key=lambda name: -tracks[name].indices[marks[name][-1]])
    plots = [overview(runs, tracks)] if tracks else []
    plots += [
        charts.over_time(
            f"{name}, in billions a second",
            [runs[index] for index in tracks[name].indices],
            {"fastest repetition": [rate / 1e9 for rate in tracks[name].rates]},
            marks[name],
        )
        for name in latest_first[:MAX_KERNEL_CHARTS]
    ]
    return Trend("Speed", runs, plots, events)


def kernel_steps(track: Track) -> Iterator[tuple[int, float]]:
    """Where the kernel's speed stepped, and by what factor.

    Its share of the copy must step too, or else the machine changed and not the kernel."""
    rates = np.array(track.rates)
    shares = rates / track.limits
    for step in find_steps(min(rates, shares, key=noise_of)):
        moves = np.log([step.ratio(rates), step.ratio(shares)])
        if moves.min() >= MIN_STEP or moves.max() <= -MIN_STEP:
            yield step.at, step.ratio(rates)


def follow_kernels(
    history: History, entries: list[Entry]
) -> tuple[dict[str, Track], dict[tuple[int, int], list[Change]]]:
    """Each kernel's track, and between which runs kernels stopped working or were fixed."""
    tracks: dict[str, Track] = {}
    changes: dict[tuple[int, int], list[Change]] = {}
    last = None
    for index, entry in enumerate(entries):
        run = history.load(entry)
        assert isinstance(run, Benchmarks)
        for kernel in run.timed_kernels:
            name = kernel.id + TRACK_LABELS.get(run.method_of(kernel), "")
            track = tracks.setdefault(name, Track([], [], []))
            track.indices.append(index)
            track.rates.append(max(kernel.rates))
            track.add_limit(max(run.copy_beside(kernel), default=1), run.has_fastest_copy)
        if last and (found := [c for c in kernel_changes(last, run) if c.kind in KERNEL_EVENTS]):
            changes[index - 1, index] = found
        last = run
    return tracks, changes


def overview(runs: list[Run], tracks: dict[str, Track]) -> charts.Chart:
    """Each kernel counts relative to its own median, so that a new one moves nothing."""
    sums, counts = np.zeros((2, len(runs))), np.zeros(len(runs))
    for track in tracks.values():
        logs = np.log([track.rates, track.limits])
        sums[:, track.indices] += logs - np.median(logs, axis=1, keepdims=True)
        counts[track.indices] += 1
    timed = np.flatnonzero(counts)
    runs = [runs[index] for index in timed]
    kernels, copy = (100 * np.exp(sums[:, timed] / counts[timed])).tolist()
    title = "All kernels, in percent of their usual speed"
    label = TRACK_LABELS["includes the adapter"]
    if adapted := sum(name.endswith(label) for name in tracks):
        title += label if adapted == len(tracks) else " (some include the adapter)"
    return charts.over_time(title, runs, {"geometric mean": kernels, "memory copy": copy})
