"""Compares each kernel's speed with its machine's memory copy, and with other machines."""

import re
from dataclasses import dataclass
from statistics import median, quantiles

from .runs import FAILING, STRICT_CAUSES, Benchmarks, Kernel, Results, operation


@dataclass(frozen=True)
class Speed:
    """`low` and `high` are the quartiles of the repetitions' items per second."""

    kernel: Kernel
    low: float
    high: float
    limit: float | None
    failed: bool

    @property
    def bytes_per_second(self) -> float:
        return self.kernel.rate * self.kernel.bytes_per_item

    @property
    def spread(self) -> float:
        return (self.high - self.low) / 2 / self.kernel.rate

    def share(self, rate: float | None = None) -> float | None:
        """Of the memory copy's bytes per second: the median's share, or that of `rate`."""
        moved = (rate or self.kernel.rate) * self.kernel.bytes_per_item
        return moved / self.limit if self.limit else None


@dataclass(frozen=True)
class Timed:
    """One benchmark run, with the conformance status of its kernels."""

    run: Benchmarks
    speeds: dict[str, Speed]

    @property
    def failed(self) -> set[str]:
        wrong = {name for name, speed in self.speeds.items() if speed.failed}
        return wrong | set(self.in_state("failed"))

    def in_state(self, state: str) -> list[str]:
        return [kernel.id for kernel in self.run.kernels if kernel.state == state]

    @property
    def problems(self) -> dict[tuple[str, str], list[str]]:
        """The kernels that have no verified speed, by state and reason. Failures come first."""
        found: dict[tuple[str, str], list[str]] = {}
        for state in "failed", "suspect", "declined":
            for kernel in self.run.kernels:
                if kernel.state == state:
                    found.setdefault((state, kernel.why), []).append(kernel.id)
        return found

    @property
    def transfers(self) -> dict[str, float]:
        return {name: median(rates) for name, rates in self.run.transfers.items()}

    @property
    def median_share(self) -> float | None:
        shares = [
            each.share() for each in self.speeds.values() if each.kernel.timed and not each.failed
        ]
        known = [share for share in shares if share is not None]
        return median(known) if known else None


def measure(run: Benchmarks, results: list[Results]) -> Timed:
    failing = failing_prefixes(run, results)
    speeds = {}
    for kernel in (kernel for kernel in run.kernels if kernel.rates):
        rates = kernel.rates
        low, _, high = quantiles(rates, method="inclusive") if len(rates) > 1 else rates * 3
        failed = kernel.state == "failed" or kernel.selector in failing
        copy = run.copy_beside(kernel)
        speeds[kernel.id] = Speed(kernel, low, high, median(copy) if copy else None, failed)
    return Timed(run, speeds)


def failing_prefixes(run: Benchmarks, results: list[Results]) -> set[str]:
    """From the results of this backend on this machine, and on this device if it has any."""
    same_backend = [each for each in results if each.backend.name == run.backend.name]
    same_machine = [each for each in same_backend if each.machine.name == run.machine.name]
    same_device = [each for each in same_machine if each.backend.device == run.backend.device]
    return {
        case.id.rpartition("/")[0]
        for each in same_device or same_machine
        for case in each.cases
        if case.status in FAILING and case.cause not in STRICT_CAUSES
    }


@dataclass(frozen=True)
class Table:
    """One operation. A row is a kernel; a column is a size and, within it, a run."""

    sizes: list[int]
    rows: dict[str, dict[tuple[int, int], Speed]]


def tables(timed: list[Timed]) -> dict[str, Table]:
    rows: dict[str, dict[str, dict[tuple[int, int], Speed]]] = {}
    for column, each in enumerate(timed):
        for speed in each.speeds.values():
            name = re.sub(r"/elements:\d+", "", speed.kernel.id, count=1)
            row = rows.setdefault(operation(name), {}).setdefault(name, {})
            row[speed.kernel.elements, column] = speed
    casts_first = sorted(rows, key=lambda op: (op != "cast", op))
    return {
        op: Table(
            sorted({size for row in rows[op].values() for size, _ in row}),
            {name: rows[op][name] for name in sorted(rows[op], key=natural)},
        )
        for op in casts_first
    }


def natural(name: str) -> str:
    """Sorts i8 before i16."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)
