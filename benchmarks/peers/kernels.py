"""The goal for every kernel that a peer has, in every layout: none is slow, and most are fast."""

import random
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from peers import catalogue
from peers.catalogue import Entry
from peers.goals import Goal, Section, faults, judge_ratios, ratios, table
from peers.race import IN_STEPS, Contender, Result, race
from peers.session import Row, Session
from peers.throughput import RIVALS, needs_torch
from peers.workloads import Workload

MEAN, LEAST = 2.5, 0.9
LISTED = 60
# A peer's form that takes so many times as long as the fastest in a trial is not timed again.
FAR_BEHIND = 3
# In elements a second. Scalar code does about one element a cycle at best.
VECTOR_SPEED = 4e9


@dataclass
class Measured:
    entry: Entry
    row: Row
    peer: Result  # the faster
    ratio: float

    @property
    def is_vectorised(self) -> bool:
        """The faster peer has one call for it, in dtypes that it has vector code for."""
        return self.peer.form != IN_STEPS and set(self.entry.dtypes) <= catalogue.VECTOR_DTYPES

    @property
    def has_fast_peer(self) -> bool:
        return self.is_vectorised and self.row.elements / self.peer.seconds > VECTOR_SPEED


def _best_times(session: Session, ours: Contender, peers: list[Contender]) -> list[float]:
    """Ours first. A close result is timed for longer, on both sides."""
    field = [ours, *peers]
    seconds = [min(each.timer(1), each.timer(1)) for each in field]
    near = [0, *(i for i in range(1, len(field)) if seconds[i] <= FAR_BEHIND * min(seconds[1:]))]
    for rounds in (session.rounds, 4 * session.rounds):
        timers = (field[i].timer for i in near)
        for i, time in zip(near, race(timers, rounds, session.sizes.brief_round, min), strict=True):
            seconds[i] = min(seconds[i], time)
        if seconds[0] < min(seconds[1:]):
            break
    return seconds


def _is_wrong(session: Session, workload: Workload, peer: Contender, right: list[bytes]) -> bool:
    """The judge is needed only where the peer's bytes are not those that have passed it."""
    assert peer.produce
    session.workloads.reset(workload)
    peer.produce()
    same = [output.tobytes() for output in workload.outputs] == right
    return not same and not session.workloads.is_right(workload)


def measure(session: Session, entry: Entry) -> Row | None:
    """None where no peer has the kernel."""
    workload = entry.make(session.workloads, session.sizes.in_cache)
    row = Row(str(entry), workload.elements, workload.bytes, {})
    with ExitStack() as cleanup, np.errstate(all="ignore"):
        if not (peers := session.library_peers(workload)):
            return None
        if not (ours := session.ours.contender(workload, cleanup)):
            return row
        is_wrong = session.is_wrong(workload, ours)
        right = [] if is_wrong else [output.tobytes() for output in workload.outputs]
        own, *others = _best_times(session, ours, peers)
        row.results[ours.name] = Result(own, is_wrong)
        for seconds, peer in sorted(zip(others, peers, strict=True), key=lambda pair: pair[0]):
            if peer.name not in row.results:
                wrong = _is_wrong(session, workload, peer, right)
                row.results[peer.name] = Result(seconds, wrong, form=peer.form)
    return row


def _selected(session: Session) -> list[Entry]:
    by_name = {str(entry): entry for entry in catalogue.entries(session.workloads)}
    names = session.pick(list(by_name))
    kept = set(random.Random(0).sample(names, min(session.sample or len(names), len(names))))
    return [by_name[name] for name in names if name in kept]


def _mean(measured: Sequence[Measured]) -> str:
    return f"{statistics.geometric_mean(each.ratio for each in measured):.2f}" if measured else "-"


def _summary(title: str, measured: Sequence[Measured], key: Callable[[Entry], str]) -> str:
    groups: dict[str, list[Measured]] = defaultdict(list)
    for each in measured:
        groups[key(each.entry)].append(each)
    cells = (
        [
            f"`{name}`",
            str(len(group)),
            _mean(group),
            _mean([each for each in group if each.is_vectorised]),
            f"{min(each.ratio for each in group):.2f}",
            str(sum(each.ratio < LEAST for each in group)),
        ]
        for name, group in groups.items()
    )
    return table([title, "rows", "mean", "vectorised", "lowest", f"below {LEAST}"], cells)


def _time(result: Result | None) -> str:
    if result is None:
        return "-"
    notes = ["wrong"] * result.wrong + [result.form] * bool(result.form)
    return f"{result.seconds * 1e6:.3g}" + (f" ({', '.join(notes)})" if notes else "")


def _goals(session: Session, rows: Sequence[Row], measured: Sequence[Measured]) -> list[Goal]:
    wanted = f"geometric mean at least {MEAN} times the faster of numpy and PyTorch"
    fault = faults(rows, session.ours.name)

    def goal(work: str, group: Sequence[Measured], text: str, mean: float) -> Goal:
        found = {each.row.id: each.ratio for each in group}
        judged = judge_ratios(f"{len(group):,} {work}", text, found, fault, mean=mean, least=LEAST)
        return needs_torch(session, judged)

    whole = f"kernels and layouts, {session.sizes.in_cache:,} elements or tiny, one thread"
    vectorised = [each for each in measured if each.is_vectorised]
    fast = [each for each in measured if each.has_fast_peer]
    speed = f"of those, where the peer does over {VECTOR_SPEED / 1e9:g} x 10^9 elements a second"
    return [
        goal(whole, measured, f"{wanted}; none below {LEAST}", MEAN),
        goal("of those that a peer has vectorised", vectorised, "the same", MEAN),
        goal(speed, fast, f"none below {LEAST}", 0),
    ]


def kernels(session: Session) -> Section:
    session.set_threads(1)
    ours, selected, rows, measured = session.ours.name, _selected(session), [], []
    for done, entry in enumerate(selected):
        if sys.stderr.isatty():
            print(f"\r\033[K{done} of {len(selected)}: {entry}", end="", file=sys.stderr)
        if row := measure(session, entry):
            rows.append(row)
            for ratio in ratios([row], ours, RIVALS).values():
                peers = (row.results[name] for name in RIVALS if name in row.results)
                measured.append(Measured(entry, row, min(peers, key=lambda r: r.seconds), ratio))

    found = {each.row.id: each.ratio for each in measured}
    void = [row for row in rows if faults([row], ours)]
    ranked = sorted((row for row in rows if row not in void), key=lambda row: found[row.id])
    low = [row for row in ranked if found[row.id] < session.below] if session.below else ranked
    listed = void + (low if session.below else low[:LISTED])
    cells = [
        [
            f"`{row.id}`",
            *(_time(row.results.get(name)) for name in (ours, *RIVALS)),
            f"{found[row.id]:.2f}" if row.id in found else "-",
        ]
        for row in listed
    ]
    parts = [
        f"No peer has {len(selected) - len(rows):,} of the {len(selected):,} selected rows. "
        "Means are geometric, of the ratio to the faster peer.",
        _summary("layout", measured, lambda entry: entry.layout),
        _summary("first dtype", measured, lambda entry: entry.dtypes[0]),
        _summary("operation", measured, lambda entry: entry.op),
        f"The {len(listed):,} lowest rows, in microseconds a call:",
    ]
    head = ["row", ours, *RIVALS, "ratio"]
    goals = _goals(session, rows, measured)
    return Section("Every kernel, in cache", goals, head, cells, "\n\n".join(parts))
