"""The goal for scaled and narrow products: none below 0.9 of the faster of PyTorch and oneDNN."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from peers.goals import MET, UNMEASURED, Section, faults, figure, judge_ratios, ratios
from peers.race import Contender, Result, race
from peers.session import Row, Session
from peers.workloads import Array, Workload

RIVALS = ("PyTorch", "onednn")
LEAST = 0.9
SHAPES = ("square", "square_nk", "vector", "vector_nk")
# A kernel's id, and each of its kinds of scales.
KERNELS = {
    "matmul/f16/f16": "",
    "matmul/bf16/bf16": "",
    "matmul/i8/i8": "",
    "matmul/u8/i8": "",
    "scaled_matmul/f8e4m3fn/f8e4m3fn/bf16": "tensor row block mx",
    "scaled_matmul/f8e5m2/f8e4m3fn/f32": "tensor",
    "scaled_matmul/i8/i8/bf16": "row",
    "scaled_matmul/i8/i8/f32": "tensor",
    "scaled_matmul/u8/i8/f32": "row",
    "scaled_matmul/f16/f16/f32": "tensor",
    "scaled_matmul/bf16/bf16/f32": "tensor",
    "scaled_matmul/bf16/i8/bf16": "row",
    "scaled_matmul/bf16/i4/bf16": "group",
    "scaled_matmul/bf16/f8e4m3fn/bf16": "row",
    "scaled_matmul/bf16/f4e2m1/bf16": "mx",
    "scaled_matmul/f16/i8/f16": "row",
    "scaled_matmul/f16/i4/f16": "group",
    "scaled_matmul/f16/f8e4m3fn/f16": "row",
    "scaled_matmul/f6e2m3/f6e2m3/bf16": "mx",
    "scaled_matmul/f4e2m1/f4e2m1/bf16": "mx nvfp4",
}
# A form is left out if, on a small product, it takes so many times as long as the fastest peer.
# oneDNN's reference loops would take minutes at the full size.
SLOWEST_FORM = 30
# Rounding operands and partial results to bf16 leaves a result this near, relative to its norm.
NEAR = 2**-6


class Product(NamedTuple):
    id: str
    scales: str
    shape: str

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def _selected(session: Session) -> list[Product]:
    every = [
        Product(id, scales, shape)
        for id, kinds in KERNELS.items()
        for scales in kinds.split(" ")
        for shape in SHAPES
    ]
    picked = session.pick([str(product) for product in every])
    return [product for product in every if str(product) in picked]


def _make(session: Session, product: Product, side: int) -> Workload:
    return session.workloads.make(product.id, side**2, product.shape, product.scales or "tensor")


def _slow_forms(session: Session, product: Product, side: int) -> set[tuple[str, str]]:
    workload = _make(session, product, side)  # owns the memory that a plugin's call points at
    with ExitStack() as cleanup:
        peers = session.product_peers(workload, cleanup)
        seconds = [min(peer.timer(1) for _ in range(3)) for peer in peers]
    timed = zip(peers, seconds, strict=True)
    return {(peer.name, peer.form) for peer, time in timed if time > SLOWEST_FORM * min(seconds)}


def _is_near(output: Array, right: Array) -> bool:
    actual, expected = output.astype(np.float64), right.astype(np.float64)
    return bool(np.linalg.norm(actual - expected) <= NEAR * np.linalg.norm(expected))


def checked_in_turn(
    session: Session, workload: Workload, field: list[Contender], bounded: bool = True
) -> Iterator[Result]:
    """A peer that fails a bound is inexact, and not wrong, if it is near a result that passed."""
    right: Array | None = None
    for contender in field:
        if not session.is_wrong(workload, contender):
            right = workload.output.copy()
            yield Result(0, form=contender.form)
        else:
            inexact = bounded and right is not None and _is_near(workload.output, right)
            yield Result(0, wrong=not inexact, inexact=inexact, form=contender.form)


def _measure(session: Session, product: Product) -> tuple[Row, int, set[str]]:
    """The row, its multiply-adds, and the peers that had a form left out."""
    sizes = session.sizes
    side = sizes.vector_side if product.shape.startswith("vector") else sizes.square_side
    slow = _slow_forms(session, product, min(side, sizes.trial_side))
    workload = _make(session, product, side)
    with ExitStack() as cleanup:
        field = [ours] if (ours := session.ours.contender(workload, cleanup)) else []
        field += session.product_peers(workload, cleanup, slow)
        results = list(checked_in_turn(session, workload, field))
        seconds = race((each.timer for each in field), session.rounds, sizes.round_seconds)
    fastest: dict[str, Result] = {}
    for contender, result, time in zip(field, results, seconds, strict=True):
        result.seconds = time
        if contender.name not in fastest or time < fastest[contender.name].seconds:
            fastest[contender.name] = result
    row = Row(str(product), workload.elements, workload.bytes, fastest)
    return row, workload.elements * workload.output.shape[1], {name for name, _ in slow}


def products(session: Session) -> Section:
    session.set_threads(1)
    ours, sizes, rows, cells = session.ours.name, session.sizes, [], []
    rivals = [name for name in RIVALS if name != ours]
    for product in _selected(session):
        if sys.stderr.isatty():
            print(f"  {product}", file=sys.stderr)
        row, work, slow = _measure(session, product)
        rows.append(row)
        figures = [
            "slow" if name in slow - set(row.results) else figure(work, row.results.get(name))
            for name in (ours, *rivals)
        ]
        ratio = ratios([row], ours, rivals).get(row.id)
        form = row.results["PyTorch"].form if "PyTorch" in row.results else "-"
        cells.append([f"`{row.id}`", *figures, f"{ratio:.2f}" if ratio else "-", form])
    goal = judge_ratios(
        f"{len(rows)} scaled and narrow products, {sizes.square_side:,} cubed and a vector by "
        f"{sizes.vector_side:,} squared, one thread",
        f"none below {LEAST} of the faster of PyTorch and oneDNN",
        ratios(rows, ours, rivals),
        faults(rows, ours),
        least=LEAST,
    )
    if goal.verdict == MET and (absent := session.absent_peers()):
        goal.measured, goal.verdict = f"{goal.measured}; no {' or '.join(absent)}", UNMEASURED
    head = ["product", ours, *rivals, "ratio", "PyTorch's fastest form"]
    return Section("Products, in 10^9 multiply-adds a second", [goal], head, cells)
