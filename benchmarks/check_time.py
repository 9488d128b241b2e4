"""Times `dtcheck.check` on one case, beyond the caller's imports and with a warm oracle cache.

python benchmarks/check_time.py [numpy|torch|jax]
"""

import importlib
import multiprocessing
import os
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

PROCESSES, LATER_CHECKS = 3, 10


def time_checks(arrays: Any, count: int) -> tuple[float, float]:
    """In a new process: the wall seconds, and the CPU seconds of all the processes together."""
    for name in ("ml_dtypes", arrays):
        importlib.import_module(name)
    import dtcheck

    def cast(x: Any, dtype: Any) -> Any:
        return x.to(dtype) if arrays == "torch" else x.astype(dtype)

    started, used = time.perf_counter(), sum(os.times()[:4])
    for _ in range(count):
        dtcheck.check("cast/f32/bf16/values", cast=cast, arrays=arrays).assert_ok()
    wall = time.perf_counter() - started
    time.sleep(0.5)  # a process's time is counted once it has been reaped
    importlib.import_module("dtcheck.api.launching").stop_servers()
    return wall, sum(os.times()[:4]) - used


def main(arrays: str = "numpy") -> None:
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:

        def medians(count: int, processes: int = PROCESSES) -> list[float]:
            runs = pool.map(time_checks, [arrays] * processes, [count] * processes)
            return [statistics.median(column) for column in zip(*runs, strict=True)]

        medians(1, processes=1)  # fills the cache
        first, several = medians(1), medians(1 + LATER_CHECKS)
    later = [(b - a) / LATER_CHECKS for a, b in zip(first, several, strict=True)]
    for label, (wall, cpu) in (("first check of a process", first), ("each later check", later)):
        print(f"{label}: {wall:.2f} s, and {cpu:.2f} CPU s")


if __name__ == "__main__":
    main(*sys.argv[1:])
