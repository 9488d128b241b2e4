"""Reads Google Benchmark's JSON, with or without the context that `dtcheck bench` adds."""

import re
from datetime import datetime
from pathlib import PurePath

from msgspec import Struct

from .runs import Backend, Benchmarks, Kernel, Machine

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
HUGE = 2.0**63
COPY = re.compile(r"copy/bytes:([1-9][0-9]{0,18})")
TRANSFERS = ("upload/bytes:", "download/bytes:")
# What Google Benchmark appends to a name says how it was timed, not what was.
TIMING_SUFFIX = re.compile(
    r"/((real|manual|process)_time|(repeats|iterations|min_time|min_warmup_time):[^/]*)(?=/|$)"
)


class Context(Struct):
    date: datetime
    host_name: str = ""
    executable: str = ""
    dtcheck_format: str = ""
    dtcheck_commit: str = ""
    dtcheck_machine: str = ""
    dtcheck_cpu: str = ""
    dtcheck_backend: str = ""
    dtcheck_backend_version: str = ""
    dtcheck_device: str = ""
    dtcheck_evidence: str = "native"
    dtcheck_threads: str = ""
    dtcheck_language: str = ""
    dtcheck_copy_method: str = ""


class Repetition(Struct):
    name: str
    run_type: str = "iteration"
    error_occurred: bool = False
    error_message: str = ""
    skipped: bool = False
    skip_message: str = ""
    label: str = ""
    real_time: float = 0
    time_unit: str = "ns"
    items_per_second: float = 0
    bytes_per_second: float = 0
    bytes: float = 0
    includes_adapter: float = 0

    @property
    def rate(self) -> float:
        """Items per second, or calls per second where items were not counted."""
        seconds = self.real_time * SECONDS.get(self.time_unit, 0)
        return self.items_per_second or (1 / seconds if seconds else 0)

    @property
    def timed(self) -> bool:
        sizes = 0 <= self.bytes_per_second < HUGE and 0 <= self.bytes < HUGE
        measured = sizes and 0 < self.rate < HUGE
        return measured and not self.error_occurred and not self.skipped


class Document(Struct):
    context: Context
    benchmarks: list[Repetition]


def add_time(kernel: Kernel, repetition: Repetition) -> None:
    if not kernel.rates:
        kernel.bytes_per_item = repetition.bytes_per_second / repetition.rate
        kernel.bytes = round(repetition.bytes or kernel.elements * kernel.bytes_per_item)
    kernel.rates.append(repetition.rate)
    kernel.includes_adapter |= bool(repetition.includes_adapter)


def add_problem(kernel: Kernel, repetition: Repetition, ours: bool) -> None:
    """The first failure stands. Only `dtcheck bench` gives a label a meaning."""
    if kernel.state == "failed":
        return
    verdict, _, detail = repetition.label.partition(": ") if ours else ("", "", "")
    if verdict == "wrong":
        kernel.wrong, kernel.message = True, detail
    elif repetition.error_occurred:
        kernel.problem, kernel.message = "error", repetition.error_message
    elif repetition.skipped:
        kernel.problem, kernel.message = "declined", repetition.skip_message
    elif verdict == "suspect":
        kernel.problem, kernel.message = "suspect", detail
    elif not ours and kernel.timed:
        kernel.message = repetition.label


def to_benchmarks(document: Document) -> Benchmarks:
    context = document.context
    kernels: dict[str, Kernel] = {}
    copies: dict[int, list[float]] = {}
    transfers: dict[str, list[float]] = {}
    for repetition in filter(lambda each: each.run_type == "iteration", document.benchmarks):
        name = TIMING_SUFFIX.sub("", repetition.name)
        if (copy := COPY.fullmatch(name)) and (repetition.bytes_per_second or not repetition.timed):
            if repetition.timed:
                copies.setdefault(int(copy[1]), []).append(repetition.bytes_per_second)
        elif name.startswith(TRANSFERS) and repetition.timed:
            transfers.setdefault(name, []).append(repetition.bytes_per_second)
        else:
            kernel = kernels.setdefault(name, Kernel(name, []))
            add_problem(kernel, repetition, ours=bool(context.dtcheck_format))
            if repetition.timed:
                add_time(kernel, repetition)
    kept = [kernel for kernel in kernels.values() if kernel.rates or not kernel.timed]
    run = Benchmarks(
        backend=Backend(
            name=context.dtcheck_backend or PurePath(context.executable).name,
            version=context.dtcheck_backend_version,
            device=context.dtcheck_device,
            evidence=context.dtcheck_evidence,
        ),
        machine=Machine(name=context.dtcheck_machine or context.host_name, cpu=context.dtcheck_cpu),
        started=context.date,
        commit=context.dtcheck_commit,
        threads=context.dtcheck_threads,
        language=context.dtcheck_language,
        has_fastest_copy=context.dtcheck_copy_method == "fastest",
        # Interleaving shuffles the file; sorting gives every run one order.
        kernels=sorted(kept, key=lambda kernel: (kernel.selector, kernel.variant, kernel.elements)),
        copies=dict(sorted(copies.items())),
        transfers=dict(sorted(transfers.items())),
    )
    run.label_unmarked()
    return run
