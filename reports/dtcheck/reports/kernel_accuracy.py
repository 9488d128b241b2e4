"""What conformance runs found of the kernels that a benchmark run timed."""

import re
from dataclasses import dataclass
from typing import Literal

from .runs import FAILING, STRICT_CAUSES, Benchmarks, Case, Kernel, Results
from .wording import figure, shorten

# A pass with no measured error is no proof that these are exact, except on integers.
INEXACT = (
    *("sum", "mean", "prod", "cumulative_sum", "pow", "floor_divide", "matmul", "scaled_matmul"),
    *("block_matmul", "block_quantize", "nvfp4_quantize", "cast_stochastic"),
)
INTEGER = re.compile(r"[iu]\d+|bool|scalar")
COMPLEX = ("c64", "c128")


@dataclass(frozen=True)
class Accuracy:
    """`status` is also the class of its sign on the page."""

    status: Literal["failed", "known", "declared", "passed", "unchecked"]
    text: str


NOT_CHECKED = Accuracy("unchecked", "not checked")


def fails(case: Case) -> bool:
    return case.status in FAILING and case.cause not in STRICT_CAUSES


def by_kernel(results: list[Results]) -> dict[str, list[Case]]:
    cases: dict[str, list[Case]] = {}
    for case in (case for run in results for case in run.cases):
        cases.setdefault(case.id.rpartition("/")[0], []).append(case)
    return cases


def same_build(results: Results, run: Benchmarks) -> bool:
    """An absent version or device matches any."""
    ours, theirs = run.backend, results.backend
    pairs = (ours.device, theirs.device), (ours.version, theirs.version)
    return ours.evidence == theirs.evidence and all(a == b for a, b in pairs if a and b)


def accuracies(run: Benchmarks, results: list[Results]) -> dict[str, Accuracy]:
    """By the kernel's id. Another device or version can show a failure, but never a pass."""
    related = [
        each
        for each in results
        if (each.backend.name, each.machine.name) == (run.backend.name, run.machine.name)
    ]
    own = [each for each in related if same_build(each, run)]
    cases = by_kernel([each for each in own if each.commit == run.commit] or own or related)
    found = {}
    for kernel in run.kernels:
        listed = cases.get(kernel.selector, [])
        if failing := list(filter(fails, listed)):
            found[kernel.id] = failure(failing, "" if own else " on another device or version")
        else:
            found[kernel.id] = success(kernel, listed) if own and listed else NOT_CHECKED
    return found


def failure(cases: list[Case], where: str) -> Accuracy:
    new = [case for case in cases if case.status == "failed"]
    causes = shorten(", ".join(dict.fromkeys(case.cause or "unknown" for case in new or cases)), 60)
    if new:
        return Accuracy("failed", f"failed{where}: {causes}")
    return Accuracy("known", f"known failure{where}: {causes}")


def check_of(case: Case) -> str:
    return case.id.rpartition("/")[2]


def success(kernel: Kernel, cases: list[Case]) -> Accuracy:
    """Of a kernel with no failing case."""
    ran = [case for case in cases if case.ran]
    if not ran:
        return Accuracy("unchecked", "not checked: skipped")
    words = [error_text(kernel, ran)]
    departures = dict.fromkeys(f"{k}={v}" for case in ran for k, v in case.departures.items())
    if departures:
        words.append(f"with {shorten(', '.join(departures), 60)}")
    checks = {check_of(case) for case in ran if not case.layouts_unchecked}
    if kernel.layout != "dense" and "layout" not in checks:
        words.append("layout not checked")
    elif not checks & {"values", "sweep"} or any(case.skipped_calls for case in ran):
        words.append("partly checked")
    declared = any(case.status == "declared" for case in ran)
    return Accuracy("declared" if declared else "passed", ", ".join(words))


def error_text(kernel: Kernel, cases: list[Case]) -> str:
    if errors := [case.max_ulp for case in cases if case.max_ulp is not None]:
        every_input = any(case.accuracy and case.accuracy.inputs == "all" for case in cases)
        worst = max(errors)
        number = f"{worst:.2f}" if worst < 10 else figure(worst) if worst < 1e5 else f"{worst:.1e}"
        return f"{'≥' * (not every_input)}{number} ulp"
    op, *dtypes = kernel.selector.split("/")
    may_err = op in INEXACT and not all(map(INTEGER.fullmatch, dtypes))
    may_err |= op != "cast" and any(dtype in COMPLEX for dtype in dtypes)
    return "passed" if may_err or any(case.status == "declared" for case in cases) else "exact"
