"""Counts how often `dtcheck compare` gives a false alarm, and how often it catches a slowdown.

    cmake --build --preset test
    .venv/bin/python reports/measure/false_alarms.py [FLAG OR SELECTOR OF `dtcheck bench`...]

Each night times `cpu` anew and compares it with the history, by each method of confirming. On
every third night one kernel, chosen at random, takes 25% longer (slower.c).
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
OLD, NEW = (str(BUILD / "tests" / f"slower_{percent}.so") for percent in (0, 25))
METHODS = {
    "both builds": ["--confirm", NEW, "--old-backend", OLD],
    "new build alone": ["--confirm", NEW],
    "no rerun": [],
}
UNCHANGED, PLANTED = 20, 10


def dtcheck(*arguments: str | Path) -> str:
    done = subprocess.run([BUILD / "bin" / "dtcheck", *arguments], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return done.stdout


def slowdowns(*arguments: str | Path) -> list[str]:
    section = re.search(r"^  slowdowns .*\n((?:    .*\n)+)", dtcheck("compare", *arguments), re.M)
    return re.findall(r"(\S+)/elements:", section[1]) if section else []


def main(folder: Path, flags: list[str]) -> None:
    history, run = folder / "history.db", folder / "bench.json"
    # A rerun chooses its own kernels, sizes and repetitions, and keeps only their length.
    length = flags[flags.index("--min-time") :][:2] if "--min-time" in flags else []
    dtcheck("bench", "--backend", OLD, "--json", run, *flags)
    dtcheck("history", "add", history, run)
    names = {entry["run_name"] for entry in json.loads(run.read_text())["benchmarks"]}
    kernels = sorted(name.partition("/elements:")[0] for name in names if "/elements:" in name)
    chance = random.Random(0)
    tally: Counter[tuple[str, str]] = Counter()
    for night in range(UNCHANGED + PLANTED):
        planted = chance.choice(kernels) if night % 3 == 2 else None
        option = ["--option", f"kernel={planted}"] if planted else []
        dtcheck("bench", "--backend", NEW, *option, "--json", run, *flags)
        print(f"night {night + 1}: load {os.getloadavg()[0]:.1f}, planted {planted}")
        for method, confirm in METHODS.items():
            passed_on = ["--", *option, *length] if confirm else []
            named = slowdowns(history, run, *confirm, *passed_on)
            tally[method, "caught"] += planted in named
            tally[method, "others" if planted else "alarms"] += bool(set(named) - {planted})
            print(f"  {method}: {named}", flush=True)
        dtcheck("history", "add", history, run, *["--regressed"] * bool(planted))
    print(f"{len(kernels)} kernels on {os.cpu_count()} cores")
    for method in METHODS:
        print(
            f"{method}: alarms in {tally[method, 'alarms']} of {UNCHANGED} unchanged runs; "
            f"caught {tally[method, 'caught']} of {PLANTED}, "
            f"naming another kernel in {tally[method, 'others']}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), sys.argv[1:])
