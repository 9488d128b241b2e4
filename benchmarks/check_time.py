"""Times `dtcheck.check` on one case, beyond the caller's imports and with a warm oracle cache.

python benchmarks/check_time.py [numpy|torch|jax]
"""

import importlib
import multiprocessing
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

PROCESSES, CHECKS = 5, 10


def time_checks(arrays: Any) -> list[float]:
    for name in ("ml_dtypes", arrays):
        importlib.import_module(name)
    import dtcheck

    def cast(x: Any, dtype: Any) -> Any:
        return x.to(dtype) if arrays == "torch" else x.astype(dtype)

    seconds = []
    for _ in range(1 + CHECKS):
        started = time.perf_counter()
        dtcheck.check("cast/f32/bf16/values", cast=cast, arrays=arrays).assert_ok()
        seconds.append(time.perf_counter() - started)
    return seconds


def main(arrays: str = "numpy") -> None:
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        _filling_the_cache, *runs = pool.map(time_checks, [arrays] * (1 + PROCESSES))
    first, later = [run[0] for run in runs], [each for run in runs for each in run[1:]]
    for label, seconds in (("first check of a process", first), ("each later check", later)):
        print(f"{label}: median {statistics.median(seconds):.2f} s, best {min(seconds):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
