"""The sweeps of all inputs, up to 2^32, as docs/formats.md defines them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from .casts import cast, reaches
from .compute import compute
from .dtypes import BOOL, DTYPES, F32, Dtype, Kind, of_kind
from .ops import OPS
from .rules import OPEN_MASKS, REFERENCE, VALUES, Rules
from .tensor import Answer, Array, Call, wrapped

CHECKSUMS = Path(__file__).with_name("sweep_checksums.npz")
CELLS = 1 << 16
_SWEPT_PAIRS = ("add", "subtract", "multiply", "divide")
Ranges = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Sweep:
    op: str
    source: Dtype
    target: Dtype

    @property
    def id(self) -> str:
        dtypes = [self.source] if self.op == "sqrt" else [self.source, self.target]
        return "/".join([self.op, *map(str, dtypes), "sweep"])

    @property
    def is_described(self) -> bool:
        return self.source.is_described or self.target.is_described

    def answer(self, words: Array, rules: Rules = REFERENCE) -> Answer:
        halves = [words, words >> 16] if self.source.bits == 16 else [words]
        inputs = tuple(wrapped(self.source, half) for half in halves)
        return compute(Call(self.op, inputs, self.target if self.op == "cast" else None), rules)[0]

    @cached_property
    def keep(self) -> Ranges:
        """The two longest runs of input words that are not open."""
        if self.op in _SWEPT_PAIRS:  # the runner itself finds the open pairs
            return ((0, (1 << 32) - 1),)
        cell = (1 << self.source.bits) // CELLS
        ends = np.arange(CELLS)[:, None] * cell + [0, cell - 1]
        is_open = self.answer(ends).marked(*OPEN_MASKS)
        is_mixed = is_open[:, 0] != is_open[:, 1]
        # A described format's whole range, or its inf, may lie within the first cell or the last.
        is_mixed[[0, -1]] |= self.is_described
        mixed = ends[is_mixed, :1] + np.arange(cell)
        words = np.sort(np.append(ends, mixed))
        pinned = ~self.answer(words).marked(*OPEN_MASKS)
        edges = np.flatnonzero(np.diff(pinned, prepend=False, append=False)).reshape(-1, 2)
        runs = [(int(words[first]), int(words[end - 1])) for first, end in edges]
        return tuple(sorted(sorted(runs, key=lambda run: run[0] - run[1])[:2]))

    @property
    def replacement(self) -> int:
        one = int(cast(wrapped(BOOL, [1]), self.source, saturate=True).tensor.data[0])
        return one if any(first <= one <= last for first, last in self.keep) else self.keep[0][0]

    @cached_property
    def choices(self) -> dict[str, Rules]:
        """The rules under which it has checksums, by their name in the pack."""
        if self.is_described:
            return {}
        masks = self.answer(np.arange(0, 1 << 32, CELLS - 1)).masks
        chosen = [(r, value) for r in masks if r not in OPEN_MASKS for value in VALUES[r][1:]]
        others = {f"{rule}={value}": REFERENCE.but(**{rule: value}) for rule, value in chosen}
        return {"reference": REFERENCE, **others}


def _catalog() -> list[Sweep]:
    sources, halves = [DTYPES[n] for n in ("f32", "i32", "u32")], [DTYPES["f16"], DTYPES["bf16"]]
    return [
        *(Sweep("cast", source, target) for source in sources for target in of_kind(Kind.REALS)),
        Sweep("sqrt", F32, F32),
        *(Sweep(op, d, d) for op in _SWEPT_PAIRS for d in halves),
    ]


SWEEPS = {sweep.id: sweep for sweep in _catalog()}


@dataclass(frozen=True)
class FunctionSweep:
    """The worker makes its inputs and measures the errors, so the pack has only its id."""

    id: str


def _function_sweeps() -> Iterator[FunctionSweep]:
    yield FunctionSweep("reciprocal/f32/sweep")
    for op in OPS.values():
        # The `values` case of a narrower float has every input of a function of one.
        dtypes = ("f32", "f64") if op.inputs == 1 else ("f16", "bf16", "f32", "f64")
        for dtype in dtypes if op.is_function else ():
            yield FunctionSweep("/".join([op.name, *[dtype] * op.inputs, "sweep"]))


FUNCTION_SWEEPS = {sweep.id: sweep for sweep in _function_sweeps()}


def sweeps_of(formats: Sequence[Dtype]) -> Iterator[Sweep | FunctionSweep]:
    """Of the formats of the user's own. They have no checksums, so the reference checks them."""
    for dtype in formats:
        pairs = [(DTYPES[name], dtype) for name in ("f32", "i32", "u32")]
        if dtype.bits > 16:
            pairs += [(dtype, target) for target in (*of_kind(Kind.REALS), *formats)]
            yield Sweep("sqrt", dtype, dtype)
        elif dtype.bits > 8:
            yield from (Sweep(op, dtype, dtype) for op in _SWEPT_PAIRS)
        yield from (Sweep("cast", *pair) for pair in pairs if reaches(*pair))


@cache
def stored_checksums() -> dict[str, Array]:
    """By "ID CHOICE". They take minutes to compute, so they come with the package."""
    with np.load(CHECKSUMS) as stored:
        return dict(stored)
