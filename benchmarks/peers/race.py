"""Times several ways of doing one piece of work, interleaved."""

import itertools
import math
import random
import statistics
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass

# Gives the seconds that so many calls take.
Timer = Callable[[int], float]
# The form of a peer that has no one call for the work.
IN_STEPS = "in steps"


@dataclass
class Contender:
    """`produce` does the work once into the workload's output; a copy has nothing to check."""

    name: str
    timer: Timer
    produce: Callable[[], object] | None = None
    form: str = ""  # which of a library's ways it is


@dataclass
class Result:
    seconds: float
    wrong: bool = False
    inexact: bool = False  # outside the bound, by no more than a narrow intermediate explains
    form: str = ""


def wall_clock(repeat: Callable[[int], object]) -> Timer:
    def timer(times: int) -> float:
        start = time.perf_counter()
        repeat(times)
        return time.perf_counter() - start

    return timer


def repeated(call: Callable[[], object]) -> Callable[[int], None]:
    def repeat(times: int) -> None:
        deque(itertools.starmap(call, itertools.repeat((), times)), 0)  # a loop with no bytecode

    return repeat


def processor_clock(call: Callable[[], object]) -> Timer:
    """For work on one thread. It leaves out the time that other programs take."""

    def timer(times: int) -> float:
        start = time.process_time()
        repeated(call)(times)
        return time.process_time() - start

    return timer


def _calls_to_fill(timer: Timer, seconds: float) -> int:
    calls = 1
    while (taken := timer(calls)) < seconds / 4:
        calls *= 4
    return math.ceil(calls * seconds / taken)


def race(
    timers: Iterable[Timer],
    rounds: int,
    seconds: float,
    summary: Callable[[list[float]], float] = statistics.median,
) -> list[float]:
    """Each timer's seconds a call. A round runs them all, in a fresh random order."""
    entries: list[tuple[Timer, int, list[float]]] = [
        (timer, _calls_to_fill(timer, seconds), []) for timer in timers
    ]
    for _ in range(rounds):
        for timer, calls, samples in random.sample(entries, len(entries)):
            samples.append(timer(calls) / calls)
    return [summary(samples) for _, _, samples in entries]
