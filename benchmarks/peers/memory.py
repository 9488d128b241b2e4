"""The goal out of cache, a share of a memory copy, and what bounds a kernel that misses."""

import os
from contextlib import ExitStack

from peers.goals import Goal, Section, faults, figure, judge_ratios, power, ratios, verdict
from peers.race import Result, race
from peers.session import COPY, Row, Session
from peers.throughput import ARITHMETIC

SHARE = 0.85
TRAFFIC, IN_CACHE, UNEXPLAINED = "traffic", "in cache", "unexplained"
NOTE = (
    "Figures are the best of the rounds. `traffic` is a loop that only reads and writes, in the "
    "kernel's proportion. `in cache` is the kernel itself on {elements:,} elements. A kernel below "
    f"{SHARE} of the copy is bound by the slower of those two, if it reaches {SHARE} of that."
)


def measure(session: Session, id: str, threads: int) -> Row:
    """On one thread the bounds race too, so that a busy spell slows them all alike."""
    session.set_threads(threads)
    large = session.workloads.make(id, session.sizes.in_memory)
    small = session.workloads.make(id, session.sizes.in_cache)
    row = Row(id, large.elements, large.bytes, {})
    with ExitStack() as cleanup:
        if not (ours := session.ours.contender(large, cleanup)):
            return row
        wrong = {ours.name: session.is_wrong(large, ours)}
        timers = {ours.name: ours.timer, COPY: session.workloads.copier(large.bytes, threads)}
        if threads == 1 and (in_cache := session.ours.contender(small, cleanup)):
            wrong[IN_CACHE] = session.is_wrong(small, in_cache)
            timers[IN_CACHE] = in_cache.timer
            timers[TRAFFIC] = session.workloads.mover(large)
        seconds = race(timers.values(), session.rounds, session.sizes.round_seconds, min)
    for name, time in zip(timers, seconds, strict=True):
        scale = large.bytes / small.bytes if name == IN_CACHE else 1
        row.results[name] = Result(time * scale, wrong.get(name, False))
    return row


def bound(row: Row, ours: str) -> tuple[str, float] | None:
    """What bounds a kernel that misses the goal, and the share of that which it reaches."""
    seconds = {name: result.seconds for name, result in row.results.items()}
    if TRAFFIC not in seconds or seconds[COPY] / seconds[ours] >= SHARE:
        return None
    slower = max((TRAFFIC, IN_CACHE), key=seconds.__getitem__)
    reached = seconds[slower] / seconds[ours]
    return slower if reached >= SHARE else UNEXPLAINED, reached


def _bounds_goal(rows: list[Row], ours: str) -> Goal:
    names = [found[0] for row in rows if (found := bound(row, ours))]
    fault = faults(rows, ours)
    return Goal(
        f"the {len(names)} that miss on one thread",
        f"each at least {SHARE} of what bounds it",
        f"{names.count(TRAFFIC)} bound by their traffic, {names.count(IN_CACHE)} by their speed in "
        f"cache, {names.count(UNEXPLAINED)} unexplained{fault}",
        verdict(UNEXPLAINED not in names and not fault),
    )


def memory(session: Session) -> Section:
    ours = session.ours.name
    ids = session.pick(session.workloads.default_ids("cast", *ARITHMETIC))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    goals, head, cells = [], ["kernel"], [[f"`{id}`"] for id in ids]
    for threads in sorted({1, cores or 1}):
        rows = [measure(session, id, threads) for id in ids]
        shares = ratios(rows, ours, [COPY])
        on = "one thread" if threads == 1 else f"{threads} threads"
        work = f"{len(ids)} default kernels, {power(session.sizes.in_memory)} elements, {on}"
        goal = f"each at least {SHARE} of a memory copy's bytes per second"
        goals.append(judge_ratios(work, goal, shares, faults(rows, ours), least=SHARE))
        head += [on, COPY, "share"]
        for line, row in zip(cells, rows, strict=True):
            line += [figure(row.bytes, row.results.get(name)) for name in (ours, COPY)]
            line.append(f"{shares[row.id]:.2f}" if row.id in shares else "-")
        if threads == 1:
            goals.append(_bounds_goal(rows, ours))
            head += [TRAFFIC, IN_CACHE, "bound"]
            for line, row in zip(cells, rows, strict=True):
                line += [figure(row.bytes, row.results.get(name)) for name in (TRAFFIC, IN_CACHE)]
                line.append(f"{found[0]} ({found[1]:.2f})" if (found := bound(row, ours)) else "-")
    note = NOTE.format(elements=session.sizes.in_cache)
    return Section("Out of cache, in GB/s", goals, head, cells, note)
