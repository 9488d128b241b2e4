"""Each kernel's speed, beside its run's memory copy and its accuracy."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import median, quantiles

from msgspec.structs import replace

from .kernel_accuracy import Accuracy, accuracies
from .runs import FAILING, Benchmarks, Kernel, Results

LEAST_DIFFERENCE = 0.01  # a few repetitions may agree more closely than two runs ever do
SIZE = re.compile(r"/elements:\d+")


@dataclass(frozen=True)
class Speed:
    """`rate`, `low` and `high` are the median and quartiles of the repetitions' items a second."""

    kernel: Kernel
    rate: float
    low: float
    high: float
    limit: float | None
    accuracy: Accuracy

    @property
    def bytes_per_second(self) -> float:
        return self.rate * self.kernel.bytes_per_item

    @cached_property
    def per_second(self) -> float:
        """In the unit that the page shows."""
        return self.kernel.operations_per_second or self.rate

    @property
    def unit(self) -> str:
        if self.kernel.operations_per_second:
            return "operations/s"
        return "elements/s" if self.kernel.elements else "items/s"

    @property
    def spread(self) -> float:
        return (self.high - self.low) / 2 / self.rate

    @property
    def share_of_copy(self) -> float | None:
        return self.bytes_per_second / self.limit if self.limit else None

    @property
    def failed(self) -> bool:
        return self.kernel.state == "failed" or self.accuracy.status in FAILING

    @cached_property
    def flaw(self) -> str:
        """Why this speed may not win, in a word or two. Empty if it may."""
        if self.failed and not self.kernel.wrong:
            known = self.accuracy.status == "known" and self.kernel.state != "failed"
            return "known failure" if known else "failed"
        return state_text(self.kernel)

    def ties(self, other: "Speed") -> bool:
        overlap = self.low <= other.high and other.low <= self.high
        return overlap or abs(self.rate - other.rate) <= LEAST_DIFFERENCE * self.rate


def state_text(kernel: Kernel) -> str:
    """The verdict of `dtcheck bench`, unless that is `verified`."""
    if kernel.wrong:
        return "wrong"
    return {"timed": "", "declined": "skipped"}.get(kernel.state, kernel.state)


@dataclass(frozen=True)
class Timed:
    """One benchmark run. `speeds` and `accuracies` are by the kernel's id."""

    run: Benchmarks
    speeds: dict[str, Speed]
    accuracies: dict[str, Accuracy]

    @cached_property
    def kernels(self) -> dict[tuple[str, int], Kernel]:
        """By name, which has the shape, scales and layout, and by size."""
        return {(SIZE.sub("", each.id, 1), each.elements): each for each in self.run.kernels}

    def speed(self, name: str, elements: int) -> Speed | None:
        kernel = self.kernels.get((name, elements))
        return self.speeds.get(kernel.id) if kernel else None

    @property
    def failed(self) -> set[str]:
        wrong = {name for name, speed in self.speeds.items() if speed.failed}
        return wrong | {kernel.id for kernel in self.run.kernels if kernel.state == "failed"}

    @property
    def problems(self) -> dict[tuple[str, str], list[str]]:
        """The kernels that have no verified speed, by state and reason. Failures come first."""
        found: dict[tuple[str, str], list[str]] = {}
        for state in "failed", "suspect", "declined":
            for kernel in self.run.kernels:
                if kernel.state == state:
                    why = kernel.message or kernel.why
                    found.setdefault((state_text(kernel), why), []).append(kernel.id)
        return found

    @property
    def transfers(self) -> dict[str, float]:
        return {name: median(rates) for name, rates in self.run.transfers.items()}

    @property
    def median_share(self) -> float | None:
        shares = [each.share_of_copy for each in self.speeds.values() if not each.flaw]
        known = [share for share in shares if share is not None]
        return median(known) if known else None

    @property
    def with_adapter(self) -> int:
        return sum(speed.kernel.includes_adapter for speed in self.speeds.values())

    @property
    def is_unmarked(self) -> bool:
        return any(self.run.method_of(each) == "is unmarked" for each in self.run.kernels)

    @property
    def timing_text(self) -> str:
        """Such as "57 timed, 3 wrong", where each size counts."""
        counts = Counter(state_text(kernel) or "timed" for kernel in self.run.kernels)
        return ", ".join(f"{number:,} {state}" for state, number in counts.most_common())

    @property
    def conformance_text(self) -> str:
        """Such as "16 passed, 2 failed, 2 not checked", where a kernel counts once."""
        statuses = {each.selector: self.accuracies[each.id].status for each in self.run.kernels}
        counts = Counter(statuses.values())
        if set(counts) <= {"unchecked"}:
            return "not checked"
        names = {"unchecked": "not checked", "known": "failed as known"}
        return ", ".join(f"{n:,} {names.get(status, status)}" for status, n in counts.most_common())


def join_parts(timed: list[Timed]) -> list[Timed]:
    """Files of one build and setting count as one run, unless they time something twice."""

    def origin(run: Benchmarks) -> tuple[object, ...]:
        return run.backend, run.machine, run.commit, run.threads

    joined: list[Timed] = []
    for part in timed:
        for at, whole in enumerate(joined):
            if origin(whole.run) == origin(part.run) and whole.kernels.keys().isdisjoint(
                part.kernels
            ):
                run = replace(
                    whole.run,
                    kernels=whole.run.kernels + part.run.kernels,
                    copies=part.run.copies | whole.run.copies,
                    transfers=part.run.transfers | whole.run.transfers,
                )
                joined[at] = Timed(
                    run, whole.speeds | part.speeds, whole.accuracies | part.accuracies
                )
                break
        else:
            joined.append(part)
    return joined


def measure(run: Benchmarks, results: list[Results]) -> Timed:
    found = accuracies(run, results)
    speeds = {}
    for kernel in (kernel for kernel in run.kernels if kernel.rates):
        rates = kernel.rates
        low, _, high = quantiles(rates, method="inclusive") if len(rates) > 1 else rates * 3
        copy = run.copy_beside(kernel)
        limit = median(copy) if copy else None
        speeds[kernel.id] = Speed(kernel, kernel.rate, low, high, limit, found[kernel.id])
    return Timed(run, speeds, found)
