"""Runs each third-party backend, confirms its findings, and writes docs/generated/scoreboard.md.

Each known-failure list in backends/python/profiles/ is rewritten too, for the first version of its
library. Nothing is written when the suite and the reproducers disagree, and the status is then 1.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

from dtcheck.oracle.errors import OracleError
from scoreboard import known, page
from scoreboard.column import Column
from scoreboard.library import FOLDER, Library

ROOT = Path(__file__).parents[3]
BUILD = Path(os.environ.get("DTCHECK_BUILD", ROOT / "build"))
NAMES = sorted(path.stem for path in FOLDER.glob("*.toml"))


def _target(word: str) -> tuple[str, str]:
    name, _, python = word.partition("=")
    if name not in NAMES:
        raise argparse.ArgumentTypeError(f'"{name}" is none of {", ".join(NAMES)}')
    return name, os.path.abspath(python) if os.sep in python else python or sys.executable


def _run(name: str, python: str, resume: bool, *arguments: str) -> dict[str, Any]:
    key = hashlib.sha256(repr((python, arguments)).encode()).hexdigest()[:8]
    path = BUILD / f"scoreboard/{name}-{key}.json"
    if not (resume and path.exists() and json.loads(path.read_text())["complete"]):
        print(f"running {name} in {python}", flush=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        flags = ["--backend", name, "--profile", name, "--json", str(path)]
        flags += ["--threads", "2", "--timeout", "600"]  # JAX compiles hundreds of times in a case
        done = subprocess.run(
            [BUILD / "bin/dtcheck", "run", *flags, *arguments],
            env={**os.environ, "DTCHECK_PYTHON": python},
            stdout=subprocess.DEVNULL,
        )
        if done.returncode not in (0, 1):
            sys.exit(2)
    return dict(json.loads(path.read_text()))


def _column(name: str, python: str, resume: bool) -> Column:
    library = Library.load(name)
    column = Column(library, python, partial(_run, name, python, resume), *library.select)
    for problem in column.problems():
        print(problem, file=sys.stderr)
    return column


def _write(path: Path, text: str) -> None:
    draft = path.with_suffix(".part")
    draft.write_text(text)
    draft.replace(path)


def main() -> int:
    parser = argparse.ArgumentParser(prog="ci/scoreboard", description=__doc__)
    parser.add_argument(
        "targets",
        nargs="*",
        type=_target,
        metavar="BACKEND[=PYTHON]",
        help="the interpreter that has a library, where .venv does not; repeat for more versions",
    )
    parser.add_argument("--resume", action="store_true", help="keep the last run's results")
    arguments = parser.parse_args()
    os.environ["DTCHECK_PROGRAM"] = str(BUILD / "bin/dtcheck")
    try:
        columns = [
            _column(name, python, arguments.resume)
            for name in NAMES
            for python in [p for n, p in arguments.targets if n == name] or [sys.executable]
        ]
    except OracleError as error:
        print(f"dtcheck: {error}", file=sys.stderr)
        return 2
    if any(problem for column in columns for problem in column.problems()):
        return 1
    for name, column in {column.library.name: column for column in reversed(columns)}.items():
        _write(ROOT / f"backends/python/profiles/{name}.known.yaml", known.render(column))
    _write(ROOT / "docs/generated/scoreboard.md", page.render(columns))
    return 0


if __name__ == "__main__":
    sys.exit(main())
