"""Runs a function on every core, in forked processes, which need not import numpy again."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from .errors import OracleError

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_PROCESSES = 8  # each takes about 100 MB


def use_one_blas_thread() -> None:
    """Call it before numpy is imported. A process that has threads is not safe to fork."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"


def _count_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _start_process() -> None:
    """The parent handles Ctrl-C. If it is killed this must end too, as it shares the lock."""
    import multiprocessing
    import threading

    def end_with_the_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=end_with_the_parent, daemon=True).start()


@contextmanager
def mapped(function: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Iterator[Result]]:
    """Gives the results in order. Each process also takes its tasks in order."""
    count = min(_count_cores(), len(tasks), MOST_PROCESSES)
    if count < 2:
        yield map(function, tasks)
        return

    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    try:
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_process)
    except (OSError, NotImplementedError):  # no semaphores, as in a container without /dev/shm
        yield map(function, tasks)
        return
    try:
        yield pool.map(function, tasks)
    except BrokenProcessPool:
        raise OracleError(
            "a process that was making the pack was killed; free some memory, and try again"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)
