"""The goals that compare a kernel's speed in cache with a peer's."""

from collections.abc import Sequence

from peers.goals import (
    MET,
    MISSED,
    UNMEASURED,
    Goal,
    Section,
    faults,
    figure,
    judge_ratios,
    ratios,
)
from peers.session import Row, Session

RIVALS = ("numpy", "PyTorch")
ARITHMETIC = ("add", "multiply", "sum", "quantize", "dequantize")
SLOWEST = 10


def figures(amount: int, row: Row, names: Sequence[str]) -> list[str]:
    return [figure(amount, row.results.get(name)) for name in names]


def ratio_of(found: dict[str, float], row: Row) -> str:
    return f"{found[row.id]:.2f}" if row.id in found else "-"


def needs_torch(session: Session, goal: Goal) -> Goal:
    """Beating numpy alone does not show that a goal is met."""
    if not session.torch and goal.verdict == MET:
        return Goal(goal.work, goal.goal, goal.measured + "; PyTorch is absent", UNMEASURED)
    return goal


def _in_cache(session: Session, title: str, rows: Sequence[Row], goals: list[Goal]) -> Section:
    ours = session.ours.name
    names = list(dict.fromkeys([ours, *RIVALS, *(name for row in rows for name in row.results)]))
    found = ratios(rows, ours, RIVALS)
    cells = [
        [f"`{row.id}`", *figures(row.elements, row, names), ratio_of(found, row)] for row in rows
    ]
    return Section(
        f"{title.capitalize()} in cache, in 10^9 elements a second",
        goals,
        ["kernel", *names, "ratio"],
        cells,
    )


def _peer_goal(
    session: Session, title: str, rows: Sequence[Row], mean: float = 0, least: float = 0
) -> Goal:
    ours, rivals = session.ours.name, "times the faster of numpy and PyTorch"
    wanted = f"geometric mean at least {mean} {rivals}" + (f"; none below {least}" if least else "")
    goal = judge_ratios(
        f"{len(rows)} {title}, {session.sizes.in_cache:,} elements, one thread",
        wanted if mean else f"none below {least} {rivals}",
        ratios(rows, ours, RIVALS),
        faults(rows, ours),
        mean=mean,
        least=least,
    )
    return needs_torch(session, goal)


def _against_peers(
    session: Session, title: str, ops: Sequence[str], mean: float, least: float = 0
) -> Section:
    ids = session.workloads.default_ids(*ops)
    rows = [session.measure(id, session.sizes.in_cache, peers=True) for id in ids]
    return _in_cache(session, title, rows, [_peer_goal(session, title, rows, mean, least)])


def across_dtypes(session: Session, title: str, ids: Sequence[str]) -> Section:
    """Those of the kernels that `--only` picks: none may be slow, and the 16-bit ones are fast."""
    rows = [session.measure(id, session.sizes.in_cache, peers=True) for id in session.pick(ids)]
    narrow = [row for row in rows if row.id.split("/")[1] in ("f16", "bf16")]
    goals = [
        _peer_goal(session, title, rows, least=0.9),
        _peer_goal(session, "of those in f16 and bf16", narrow, mean=2),
    ]
    return _in_cache(session, title, rows, goals)


def casts(session: Session) -> Section:
    return _against_peers(session, "casts", ["cast"], mean=2.5, least=0.9)


def arithmetic(session: Session) -> Section:
    return _against_peers(session, "arithmetic and quantization kernels", ARITHMETIC, mean=1.5)


def slowest(session: Session) -> Section:
    elements, ours = session.sizes.in_cache, session.ours.name
    rows = [session.measure(id, elements, brevity=4) for id in session.workloads.ids("cast")]
    ranked = sorted(
        (row for row in rows if ours in row.results),
        key=lambda row: row.bytes / row.results[ours].seconds,
    )
    speeds = [figure(row.bytes, row.results[ours]) for row in ranked]
    fault = faults(rows, ours)
    measured = f"slowest {speeds[0]} GB/s, median {speeds[len(speeds) // 2]}" if speeds else "none"
    # Whether a slow cast is slow by accident is for a reader of its code to say.
    goal = Goal(
        f"all {len(rows)} casts, {elements:,} elements, one thread",
        "none left scalar by accident",
        measured + fault,
        MISSED if fault else f"see the {SLOWEST} slowest",
    )
    cells = [
        [f"`{row.id}`", speed, figure(row.elements, row.results[ours])]
        for row, speed in zip(ranked[:SLOWEST], speeds, strict=False)
    ]
    head = ["kernel", "GB/s", "10^9 elements a second"]
    return Section(f"The {SLOWEST} slowest casts per byte", [goal], head, cells)
