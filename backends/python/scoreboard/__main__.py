"""Runs each third-party backend, confirms its findings, and writes docs/generated/scoreboard.md.

Each known-failure list in backends/python/profiles/ is rewritten too, for the first version of its
library. Nothing is written when the suite and the reproducers disagree, and the status is then 1.
"""

import argparse
import os
import sys
from pathlib import Path

from dtcheck.oracle.errors import OracleError
from scoreboard import known, page
from scoreboard.column import Column
from scoreboard.library import BUILD, FOLDER, ROOT, Library
from scoreboard.runs import Runs

NAMES = sorted(path.stem for path in FOLDER.glob("*.toml"))


def _target(word: str) -> tuple[str, str]:
    name, _, python = word.partition("=")
    if name not in NAMES:
        raise argparse.ArgumentTypeError(f'"{name}" is none of {", ".join(NAMES)}')
    return name, os.path.abspath(python) if os.sep in python else python or sys.executable


def _column(name: str, python: str, options: argparse.Namespace) -> Column:
    library = Library.load(name)
    run = Runs(BUILD, name, python, options.resume or bool(options.only), options.only)
    column = Column(library, python, run, *library.select, swept=options.sweep)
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
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="SELECTOR",
        help="run these cases again, and keep the last run's other results; may be repeated",
    )
    parser.add_argument(
        "--sweep",
        action="append",
        default=[],
        metavar="FUNCTION",
        help="measure this function on every f32, in each library; may be repeated",
    )
    arguments = parser.parse_args()
    os.environ["DTCHECK_PROGRAM"] = str(BUILD / "bin/dtcheck")
    try:
        columns = [
            _column(name, python, arguments)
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
