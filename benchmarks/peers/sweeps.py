"""The goals for checking every f32: against ml_dtypes merely converting them, and against numpy
measuring the errors of `exp`."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import NDArray

from peers.goals import MISSED, Goal, Section, verdict
from peers.session import Session
from peers.workloads import CannotRun, numpy_dtype

GOALS = {"bf16": 2, "f8e4m3fn": 5}
EXP_GOAL = 5
INPUTS = 2**32
SCRAMBLE = 0x9E3779B1

# A peer takes 1 in 32 of the inputs, in pieces that stay in cache, as a sweep's do.
# Scrambled, any run of inputs is a fair sample of all.
PIECE, PIECES = 2**16, 2**11


@contextmanager
def _one_core() -> Iterator[None]:
    """Where the system allows it, holds this thread and its children to one core."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def _run(session: Session, case: str) -> tuple[float, bool]:
    """The seconds that the whole command takes, and whether the case passed."""
    options = [word for option in session.options for word in ("--option", option)]
    command = [str(session.build / "bin/dtcheck"), "run", "--backend", session.backend, *options]
    start = time.perf_counter()
    done = subprocess.run(
        [*command, "--full", "--jobs", "1", case],
        capture_output=True,
        text=True,
        env={**os.environ, "OMP_NUM_THREADS": "1"},
    )
    if done.returncode not in (0, 1):
        raise CannotRun(f"{case} did not run: {done.stderr.strip()}")
    return time.perf_counter() - start, done.returncode == 0


def _ml_dtypes_seconds(dtype: str) -> float:
    out = np.ones(PIECE, numpy_dtype(dtype))
    seconds = 0.0
    for first in range(0, INPUTS, INPUTS // PIECES):
        words = np.arange(first, first + PIECE, dtype=np.uint32) * np.uint32(SCRAMBLE)
        start = time.perf_counter()
        np.copyto(out, words.view(np.float32), casting="unsafe")
        seconds += time.perf_counter() - start
    return seconds * INPUTS / (PIECE * PIECES)


def _numpy_errors_of_exp(x: NDArray[np.float32]) -> tuple[float, float, int]:
    """What a sweep reports: the largest error, its input, and the correctly rounded results."""
    actual, exact = np.exp(x), np.exp(x.astype(np.float64))
    is_nearest = actual == exact.astype(np.float32)
    binades = np.maximum(exact, 2.0**-126).view(np.int64) & (0x7FF << 52)
    errors = np.abs(actual - exact) / binades.view(np.float64)
    errors[~np.isfinite(errors)] = 0
    worst = errors.argmax()
    return float(errors[worst]) * 2**23, float(x[worst]), int(np.count_nonzero(is_nearest))


def _numpy_seconds() -> float:
    """The pieces are spread evenly over the inputs, four to a binade."""
    start = time.perf_counter()
    for first in range(0, INPUTS, INPUTS // PIECES):
        _numpy_errors_of_exp(np.arange(first, first + PIECE, dtype=np.uint32).view(np.float32))
    return (time.perf_counter() - start) * INPUTS / (PIECE * PIECES)


def _race(
    session: Session, stem: str, least: float, peer: str, peer_seconds: Callable[[], float]
) -> tuple[Goal, list[str]]:
    case = f"{stem}/sweep"
    _run(session, f"{stem}/values")  # so that making the pack is not timed
    with _one_core(), np.errstate(all="ignore"):
        ours, passed = _run(session, case)
        theirs = peer_seconds()
    ratio = theirs / ours
    goal = Goal(
        f"`{case}`, checking included, one thread",
        f"at least {least} times as fast as {peer}",
        f"{ratio:.2f}" + ("" if passed else "; the sweep failed"),
        verdict(ratio >= least) if passed else MISSED,
    )
    return goal, [f"`{case}`", f"{ours:.3g}", f"{theirs:.3g}", f"{ratio:.2f}"]


def _section(title: str, peer: str, races: list[tuple[Goal, list[str]]]) -> Section:
    head = ["case", "`dtcheck run`", f"{peer}, scaled from 1 input in 32", "ratio"]
    return Section(title, [goal for goal, _ in races], head, [cells for _, cells in races])


def sweeps(session: Session) -> Section:
    peer = "ml_dtypes computing those casts"
    races = [
        _race(session, f"cast/f32/{dtype}", least, peer, partial(_ml_dtypes_seconds, dtype))
        for dtype, least in GOALS.items()
    ]
    return _section("Sweeps of 2^32 inputs, in seconds", "ml_dtypes", races)


def function_sweeps(session: Session) -> Section:
    race = _race(session, "exp/f32", EXP_GOAL, "numpy measuring the same errors", _numpy_seconds)
    return _section("The errors of a function on 2^32 inputs, in seconds", "numpy", [race])
