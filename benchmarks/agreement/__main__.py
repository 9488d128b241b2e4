"""Times each stock adapter by `dtcheck bench` and its library directly, in turns, on one thread.

It prints a Markdown table, and exits with 1 if two times differ by more than 15%.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles

HERE = Path(__file__).resolve().parent
sys.path[0] = str(HERE.parent)

from agreement.direct import LARGEST_MATRIX, LIBRARIES, MATMUL  # noqa: E402

TOLERANCE = 1.15
# Where memory and threads land differs from one process to the next, and moves the time.
# So while two times differ, both sides get more rounds, up to this many times as many.
MOST_ROUNDS_FACTOR = 4
SIZES = (1 << 12, 1 << 16, 1 << 24)
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "PJRT_NPROC"), "1"
)

Times = dict[str, list[float]]


def output_of(command: list[object], variables: dict[str, str]) -> str:
    words = [*map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | variables)
    if done.returncode:
        print(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}", file=sys.stderr)
        sys.exit(2)
    return done.stdout


def size_of(kernel: str, elements: int) -> int:
    return min(elements, LARGEST_MATRIX) if kernel == MATMUL else elements


def by_bench(command: list[object], python: str, kernels: list[str], elements: int) -> Times:
    """A time that is not verified, or that includes the adapter, is left out."""
    times: Times = {kernel: [] for kernel in kernels}
    for size in {size_of(kernel, elements) for kernel in kernels}:
        selected = [kernel for kernel in kernels if size_of(kernel, elements) == size]
        flags = ["--elements", size, "--json", "-", *selected]
        file = json.loads(output_of([*command, *flags], {"DTCHECK_PYTHON": python}))
        for entry in file["benchmarks"]:
            is_sound = entry.get("label") == "verified" and not entry["includes_adapter"]
            if is_sound and entry["run_type"] == "iteration":
                times[entry["name"].partition("/elements:")[0]].append(entry["real_time"] / 1e9)
    return times


def compare(name: str, python: str, elements: int, given: argparse.Namespace) -> list[bool]:
    repetitions = 3 if elements > LARGEST_MATRIX else 15
    bench = [given.build / "bin/dtcheck", "bench", "--backend", name, "--profile", name]
    direct: Times = defaultdict(list)
    ours: Times = defaultdict(list)
    for done in range(MOST_ROUNDS_FACTOR * given.rounds):
        if done >= given.rounds and all(agree(direct[k], ours[k]) for k in direct if ours[k]):
            break
        command: list[object] = [python, HERE / "direct.py", name, elements, repetitions]
        for kernel, seconds in json.loads(output_of(command, ONE_THREAD)).items():
            direct[kernel] += seconds
        timed = by_bench([*bench, "--repetitions", repetitions], python, [*direct], elements)
        for kernel, seconds in timed.items():
            ours[kernel] += seconds
    return [print_row(name, k, size_of(k, elements), direct[k], ours[k]) for k in direct]


def time_of(repetitions: list[float]) -> float:
    """The lower quartile. Other jobs slow many repetitions down, and a few of MLX's take half the
    usual time."""
    return quantiles(repetitions)[0]


def agree(direct: list[float], ours: list[float]) -> bool:
    return 1 / TOLERANCE <= time_of(ours) / time_of(direct) <= TOLERANCE


def print_row(name: str, kernel: str, size: int, direct: list[float], ours: list[float]) -> bool:
    agrees, figures = False, "| | | not timed as a prepared call"
    if ours:
        ratio, agrees = time_of(ours) / time_of(direct), agree(direct, ours)
        figures = (
            f"{time_of(ours) * 1e6:,.2f} | {ratio:.2f} | {median(ours) / median(direct):.2f} | "
        )
        figures += "agrees" if agrees else "**differs**"
    print(
        f"| {name} | `{kernel}` | {size:,} | {time_of(direct) * 1e6:,.2f} | {figures} |", flush=True
    )
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(prog="python benchmarks/agreement", description=__doc__)
    parser.add_argument(
        "adapters", nargs="+", metavar="ADAPTER[=PYTHON]", help=f"of {', '.join(LIBRARIES)}"
    )
    build = os.environ.get("DTCHECK_BUILD", HERE.parents[1] / "build")
    parser.add_argument("--build", type=Path, default=build, help="the folder of the build")
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=3, metavar="N")
    parser.add_argument("--elements", type=int, choices=SIZES, action="append")
    given = parser.parse_args()
    adapters = [each.partition("=")[::2] for each in given.adapters]
    if unknown := [name for name, _ in adapters if name not in LIBRARIES]:
        parser.error(f"{unknown[0]} is no stock adapter; choose from {', '.join(LIBRARIES)}")
    print(
        "| adapter | kernel | elements | direct, µs | `bench`, µs | ratio | of medians | verdict |"
    )
    print("|---|---|--:|--:|--:|--:|--:|---|")
    verdicts = [
        verdict
        for name, python in adapters
        for elements in given.elements or SIZES
        for verdict in compare(name, python or sys.executable, elements, given)
    ]
    print(f"\n{sum(verdicts)} of {len(verdicts)} agree within {TOLERANCE - 1:.0%}.")
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
