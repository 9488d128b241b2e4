"""Checks one kernel in one dtype, and totals such runs."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import dtcheck
from measure.subject import Subject


@dataclass(frozen=True)
class Run:
    name: str
    dtype: str
    seed: int
    faulty: bool
    verdict: str  # passed, failed, or refused where dtcheck could not judge
    causes: list[str]
    allclose: bool
    error_ratio: float | None
    description: str
    versions: dict[str, str]
    seconds: float

    @property
    def right(self) -> bool:
        """A refusal neither passes a correct kernel nor catches a fault."""
        return self.verdict == ("failed" if self.faulty else "passed")

    @property
    def allclose_right(self) -> bool:
        return self.allclose != self.faulty


def run(subject: Subject, dtype: str, seed: int = 0) -> tuple[Run, str]:
    """Gives the run, and what dtcheck printed of it."""
    start = time.perf_counter()
    try:
        result = dtcheck.check_function(
            subject.kernel,
            reference=subject.reference,
            dtypes=[dtype] * len(subject.shapes),
            shapes=subject.shapes,
            arrays=subject.arrays,
            in_process=True,
            seed=seed or None,
        )
    except dtcheck.Error as error:
        verdict, causes, text = "refused", [], str(error)
    else:
        causes = sorted({str(case.cause) for case in result.cases if case.status == "failed"})
        verdict, text = "passed" if result.ok else "failed" if causes else "refused", str(result)
    return Run(
        name=subject.name,
        dtype=dtype,
        seed=seed,
        faulty=subject.faulty,
        verdict=verdict,
        causes=causes,
        seconds=round(time.perf_counter() - start, 2),
        allclose=subject.passes_allclose(dtype),
        error_ratio=subject.error_ratio(dtype) if subject.faulty else None,
        description=subject.description,
        versions={name: sys.modules[name].__version__ for name in (subject.library, "ml_dtypes")},
    ), text


def score(runs: Sequence[Run], faulty: bool, right: Callable[[Run], bool]) -> tuple[int, int]:
    """How many kernels were judged rightly in every dtype and with every seed, and of how many."""
    names = {run.name for run in runs if run.faulty == faulty}
    return len(names - {run.name for run in runs if not right(run)}), len(names)


def totals(runs: Sequence[Run]) -> str:
    lines = ["| | dtcheck | `allclose` |", "|---|---|---|"]
    for title, faulty in ("correct kernels passed", False), ("planted faults caught", True):
        ours = score(runs, faulty, lambda run: run.right)
        theirs = score(runs, faulty, lambda run: run.allclose_right)
        lines.append(f"| {title} | {ours[0]} of {ours[1]} | {theirs[0]} of {theirs[1]} |")
    return "\n".join(lines)
