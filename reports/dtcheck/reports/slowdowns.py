"""Tells a slower kernel from a noisy machine. docs/regressions.md gives the method.

Other jobs only ever slow a repetition down, so kernels are judged by their fastest ones."""

import math
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

import numpy as np
import scipy  # its `stats` takes a second to load, which happens on first use

from .changes import Change, Kind
from .runs import Benchmarks

MIN_REPETITIONS = 3
ALPHA = 0.05
# Seconds before each rerun. A neighbour on the same core slows arithmetic, and not the copy, for
# seconds on end, so reruns that followed each other closely would all see the same load.
PAUSES = (0, 1, 2, 4, 8, 15)
TURNS = 11


@dataclass(frozen=True)
class Timing:
    """The repetitions of a kernel, and of the memory copy that ran among them."""

    rates: list[float]
    copies: list[float]
    has_fastest_copy: bool = False

    def __add__(self, other: "Timing") -> "Timing":
        fastest = self.has_fastest_copy or other.has_fastest_copy
        return Timing(self.rates + other.rates, self.copies + other.copies, fastest)


Timings = dict[str, Timing]
# Times the kernels of these ids again, in a process of its own.
Rerun = Callable[[list[str]], Timings]


@dataclass(frozen=True)
class Ratio:
    """New time over old: as measured, and adjusted for a slower memory copy.

    `p` is the chance that noise alone gives such timings, or 1 within the threshold."""

    measured: float
    adjusted: float
    p: float


def timings(run: Benchmarks) -> Timings:
    return {
        each.id: Timing(each.rates, run.copy_beside(each), run.has_fastest_copy)
        for each in run.timed_kernels
    }


def judged_kernels(old: Benchmarks, new: Benchmarks) -> list[str]:
    enough = {kernel.id for kernel in old.timed_kernels if len(kernel.rates) >= MIN_REPETITIONS}
    repeated = [kernel.id for kernel in new.timed_kernels if len(kernel.rates) >= MIN_REPETITIONS]
    enough -= old.unlike(new).keys()
    return [name for name in repeated if name in enough]


def time_ratio(old: Timing, new: Timing, threshold: float) -> Ratio:
    # Adjust for a slower copy, but not for a faster one: faster memory does not speed up a
    # compute-bound kernel. Nor for `memcpy` against the fastest way: it is slower on one machine.
    comparable = old.copies and new.copies and new.has_fastest_copy >= old.has_fastest_copy
    copy_slowdown = max(1, max(old.copies) / max(new.copies)) if comparable else 1
    measured = max(old.rates) / max(new.rates)
    p = 1.0
    if measured / copy_slowdown >= 1 + threshold:
        # Runs differ by more than repetitions do, so half the threshold is allowed as a margin.
        allowed = [rate * copy_slowdown * (1 + threshold / 2) for rate in new.rates]
        # Either test may report a slowdown, so each p-value is doubled (Bonferroni).
        p = min(p, 2 * rank_test(allowed, old.rates), 2 * welch_test(allowed, old.rates))
    return Ratio(measured, measured / copy_slowdown, p)


def rank_test(new: list[float], old: list[float]) -> float:
    """The chance that so many old repetitions beat every new one, if their order were random.

    Interrupted repetitions do not disturb this test, but it needs about ten on each side."""
    best = max(new)
    leaders = sum(rate > best for rate in old)
    return math.comb(len(old), leaders) / math.comb(len(old) + len(new), leaders)


def welch_test(new: list[float], old: list[float]) -> float:
    """Welch's test on logarithms, which can decide on three repetitions if they are steady."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of equal repetitions
        test = scipy.stats.ttest_ind(np.log(new), np.log(old), equal_var=False, alternative="less")
    return float(np.nan_to_num(test.pvalue, nan=1))


def significant(ratios: dict[str, Ratio]) -> list[str]:
    """Benjamini and Hochberg's correction: when nothing changed, ALPHA bounds false alarms."""
    if not ratios:
        return []
    corrected = scipy.stats.false_discovery_control([ratio.p for ratio in ratios.values()])
    return [name for name, p in zip(ratios, np.atleast_1d(corrected), strict=True) if p <= ALPHA]


def rerun_alone(
    before: Timings, after: Timings, candidates: list[str], threshold: float, rerun: Rerun
) -> dict[str, Ratio]:
    """Reruns each candidate until it reaches its old speed, or the reruns are used up."""
    pooled = dict(after)
    ratios = {name: time_ratio(before[name], after[name], threshold) for name in after}
    for pause in PAUSES:
        if not candidates:
            break
        time.sleep(pause)
        again = rerun(candidates)
        for name in candidates:
            pooled[name] += again[name]
            ratios[name] = time_ratio(before[name], pooled[name], threshold)
        candidates = [name for name in candidates if ratios[name].adjusted >= 1 + threshold]
    return ratios


def rerun_in_turns(
    candidates: list[str], threshold: float, old: Rerun, new: Rerun
) -> dict[str, Ratio]:
    """Times both builds in turns, so that the machine's load affects both alike.

    These timings had no part in picking the candidates, so only the candidates count as tests."""
    per_turn: dict[str, list[float]] = {name: [] for name in candidates}
    for turn in range(TURNS if candidates else 0):
        timed = {build: build(candidates) for build in ((old, new) if turn % 2 else (new, old))}
        for name in candidates:
            per_turn[name].append(max(timed[old][name].rates) / max(timed[new][name].rates))
    ratios = {}
    for name, each in per_turn.items():
        ratio, p = median(each), 1.0
        if ratio >= 1 + threshold:
            p = float(scipy.stats.wilcoxon(np.log(each), alternative="greater").pvalue)
        ratios[name] = Ratio(ratio, ratio, p)
    return ratios


def speed_changes(
    old: Benchmarks,
    new: Benchmarks,
    threshold: float,
    new_build: Rerun | None = None,
    old_build: Rerun | None = None,
) -> list[Change]:
    before, timed = timings(old), timings(new)
    after = {name: timed[name] for name in judged_kernels(old, new)}
    first = {name: time_ratio(before[name], after[name], threshold) for name in after}
    gains = {name: time_ratio(after[name], before[name], threshold) for name in after}
    candidates, last, method = [], first, ""
    if new_build and old_build:
        candidates = [name for name in first if first[name].measured >= 1 + threshold]
        last = rerun_in_turns(candidates, threshold, old_build, new_build)
        method = " as the old build, timed in turns with it"
    elif new_build:
        candidates = [name for name in first if first[name].adjusted >= 1 + threshold]
        last = rerun_alone(before, after, candidates, threshold, new_build)
        method = f", even after {len(PAUSES)} reruns"
    slower = significant(last)
    unconfirmed = [name for name in candidates if name not in slower]
    return [
        *(Change(Kind.SLOWER, name, describe(last[name]) + method) for name in slower),
        *(Change(Kind.UNCONFIRMED, name, describe(first[name])) for name in unconfirmed),
        *(Change(Kind.FASTER, name, describe(first[name])) for name in significant(gains)),
    ]


def describe(ratio: Ratio) -> str:
    measured, adjusted = f"{ratio.measured:.2f}", f"{ratio.adjusted:.2f}"
    allowing = f" ({adjusted} allowing for the memory copy)" * (adjusted != measured)
    return f"takes {measured} times as long{allowing}"
