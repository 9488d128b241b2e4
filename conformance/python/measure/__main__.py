"""Runs check_function and allclose on correct and faulty composite kernels.

example: python -m measure --library numpy --verbose 'flash_*'
"""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from fnmatch import fnmatch
from pathlib import Path

from measure import corpus
from measure.page import page
from measure.running import Run, run, score, totals


def arguments(words: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m measure", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("patterns", nargs="*", default=["*"], help="names of kernels, with wildcards")
    add("--library", action="append", choices=corpus.MODULES, help="may be repeated; default: all")
    add("--only", choices=["correct", "faulty"])
    add("--dtype", choices=["bf16", "f16", "f32"])
    add("--seeds", type=int, default=1, help="how many seeds a correct kernel gets")
    add("--log", type=Path, help="appends each run to this file, and does not repeat those in it")
    add("--page", type=Path, help="writes all runs, those in the log too, as Markdown")
    add("--verbose", action="store_true", help="prints dtcheck's result where it is wrong")
    return parser.parse_args(words)


def main(words: Sequence[str] | None = None) -> int:
    options = arguments(words)
    lines = options.log.read_text().splitlines() if options.log and options.log.exists() else []
    logged = {(r.name, r.dtype, r.seed): r for r in (Run(**json.loads(line)) for line in lines)}
    selected = [
        (subject, dtype, seed)
        for subject in corpus.subjects(options.library or corpus.MODULES)
        if any(fnmatch(subject.name, pattern) for pattern in options.patterns)
        if options.only in (None, "faulty" if subject.faulty else "correct")
        for dtype in subject.dtypes
        if options.dtype in (None, dtype)
        for seed in range(1 if subject.faulty else options.seeds)
    ]
    if not selected:
        print("measure: no kernel is selected", file=sys.stderr)
        return 2
    runs = []
    for subject, dtype, seed in selected:
        done, text = logged.get((subject.name, dtype, seed)), ""
        if not done:
            done, text = run(subject, dtype, seed)
            logged[subject.name, dtype, seed] = done
            if options.log:
                with options.log.open("a") as log:
                    print(json.dumps(asdict(done)), file=log)
        runs.append(done)
        print(
            f"{'ok' if done.right else 'WRONG':6}{done.name:50}{dtype:5}{done.verdict:8}"
            f"allclose {'passed' if done.allclose else 'failed'} {done.seconds:5.1f} s",
            *done.causes,
            flush=True,
        )
        if options.verbose and not done.right:
            print(text)
    print(f"\n{totals(runs)}")
    if options.page:
        options.page.write_text(page(list(logged.values())))
    (passed, correct), (caught, faults) = (score(runs, f, lambda r: r.right) for f in (False, True))
    return int(passed < correct or caught < 0.9 * faults)


if __name__ == "__main__":
    sys.exit(main())
