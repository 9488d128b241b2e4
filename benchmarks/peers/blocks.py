"""The goals for block formats, against ggml: decoding, encoding and `block_matmul`."""

import sys
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from dtcheck.oracle.block_formats import BLOCK_FORMATS
from peers.ggml_peer import NAME, REPACKED, TYPES, Ggml
from peers.goals import MISSED, Goal, Section, faults, figure, judge_ratios, power, ratios
from peers.products import checked_in_turn
from peers.race import Contender, processor_clock, race
from peers.session import Row, Session
from peers.workloads import CannotRun, Workload

MEAN, LEAST = 1.5, 0.9
# A search may not buy its speed with more error than this, over that of ggml's search.
MOST_ERROR = 1.05
SHAPES = ("vector", "batch4", "batch8")
DECODE, RULE, SEARCH, PRODUCT = "decoders", "pinned encoders", "searching encoders", "products"


class Kernel(NamedTuple):
    kind: str
    format: str
    id: str
    shape: str = ""
    side: int = 0

    def __str__(self) -> str:
        return f"{self.id} {self.shape} {self.side}" if self.shape else self.id


@dataclass
class Measured:
    kernel: Kernel
    row: Row
    items: int
    errors: dict[str, float] = field(default_factory=dict)  # of an encoder: RMS, by contender

    def error_ratio(self, ours: str) -> float | None:
        return self.errors[ours] / self.errors[NAME] if ours in self.errors else None


def _selected(session: Session) -> list[Kernel]:
    formats = [row for row in BLOCK_FORMATS.values() if row.name in TYPES]
    every = [Kernel(DECODE, row.name, f"block_dequantize/{row.name}") for row in formats]
    every += [
        Kernel(SEARCH if row.searches else RULE, row.name, f"block_quantize/f32/{row.name}")
        for row in formats
    ]
    every += [
        Kernel(PRODUCT, row.name, f"block_matmul/{row.name}/f32", shape, side)
        for row in formats
        for side in (session.sizes.square_side, session.sizes.vector_side)
        for shape in SHAPES
    ]
    picked = session.pick([str(kernel) for kernel in every])
    return [kernel for kernel in every if str(kernel) in picked]


def _field(
    session: Session, ggml: Ggml, kernel: Kernel, work: Workload, cleanup: ExitStack
) -> list[Contender]:
    found = []
    if (ours := session.ours.contender(work, cleanup)) and ours.produce:
        found.append(replace(ours, timer=processor_clock(ours.produce)))
    if kernel.kind == PRODUCT:
        return found + ggml.products(kernel.format, work, cleanup)
    return found + (ggml.decoders if kernel.kind == DECODE else ggml.encoders)(kernel.format, work)


def _error(ggml: Ggml, format: str, work: Workload) -> float:
    difference = ggml.decode(format, work.output).astype(np.float64) - work.inputs[0].ravel()
    return float(np.sqrt(np.mean(difference**2)))


def _measure(session: Session, ggml: Ggml, kernel: Kernel) -> Measured:
    elements = kernel.side**2 or session.sizes.in_cache
    work = session.workloads.make(kernel.id, elements, kernel.shape or "square")
    encodes = kernel.kind in (RULE, SEARCH)
    with ExitStack() as cleanup:
        contenders = _field(session, ggml, kernel, work, cleanup)
        checked = [
            (result, _error(ggml, kernel.format, work) if encodes else None)
            for result in checked_in_turn(session, work, contenders, kernel.kind == PRODUCT)
        ]
        timers = (each.timer for each in contenders)
        seconds = race(timers, session.rounds, session.sizes.round_seconds, min)
    items = work.elements if encodes else work.output.size
    items *= len(work.inputs[1]) if kernel.kind == PRODUCT else 1
    found = Measured(kernel, Row(str(kernel), elements, work.bytes, {}), items)
    for each, (result, error), time in zip(contenders, checked, seconds, strict=True):
        if each.name not in found.row.results or time < found.row.results[each.name].seconds:
            found.row.results[each.name] = replace(result, seconds=time)
            found.errors |= {} if error is None else {each.name: error}
    return found


def _goal(session: Session, kind: str, measured: list[Measured], rival: str = NAME) -> Goal:
    ours, sizes, rows = session.ours.name, session.sizes, [each.row for each in measured]
    found, fault = ratios(rows, ours, [rival]), faults(rows, ours)
    if kind == PRODUCT:
        work = f"{len(rows)} block products, {sizes.square_side:,} and {sizes.vector_side:,} "
        work += "squared by 1, 4 and 8 vectors, one thread"
        against = "ggml" if rival == NAME else "ggml on weights that it has repacked"
        return judge_ratios(work, f"none below {LEAST} of {against}", found, fault, least=LEAST)
    work = f"{len(rows)} {kind} of blocks, {power(sizes.in_cache)} elements, one thread"
    goal = judge_ratios(work, f"geometric mean of {MEAN} times ggml", found, fault, mean=MEAN)
    errors = [ratio for each in measured if (ratio := each.error_ratio(ours)) is not None]
    if kind == SEARCH and errors:
        goal.goal += f", at no more than {MOST_ERROR} times its RMS error"
        goal.measured += f"; errors from {min(errors):.2f} to {max(errors):.2f} times"
        goal.verdict = goal.verdict if all(each <= MOST_ERROR for each in errors) else MISSED
    return goal


def _cells(each: Measured, ours: str) -> list[str]:
    cells = [f"`{each.row.id}`", figure(each.items, each.row.results.get(ours))]
    for rival in NAME, REPACKED:
        ratio = ratios([each.row], ours, [rival]).get(each.row.id)
        cells += [figure(each.items, each.row.results.get(rival)), f"{ratio:.2f}" if ratio else "-"]
    error = each.error_ratio(ours)
    return [*cells, "-" if error is None else f"{error:.3f}"]


def blocks(session: Session) -> Section:
    if not session.ggml:
        raise CannotRun("ggml was not found; give --ggml the folder of its libraries")
    session.set_threads(1)
    ggml, ours, measured = Ggml(session.ggml), session.ours.name, []
    for kernel in _selected(session):
        if sys.stderr.isatty():
            print(f"  {kernel}", file=sys.stderr)
        measured.append(_measure(session, ggml, kernel))
    goals = [
        _goal(session, kind, of_kind)
        for kind in (DECODE, RULE, SEARCH, PRODUCT)
        if (of_kind := [each for each in measured if each.kernel.kind == kind])
    ]
    if repacked := [each for each in measured if REPACKED in each.row.results]:
        goals.append(_goal(session, PRODUCT, repacked, REPACKED))
    title = "Block formats, in 10^9 elements or multiply-adds a second"
    head = ["kernel", ours, NAME, "ratio", REPACKED, "ratio", "RMS error over ggml's"]
    note = f"The best of {session.rounds} rounds, by processor time. The peer is {ggml}."
    return Section(title, goals, head, [_cells(each, ours) for each in measured], note)
