"""Selectors, for Python. The grammar is the program's, so this asks it: `dtcheck match`."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from .errors import OracleError, SelectorError


def _program() -> str:
    """The one that started this process, or else the one installed with this interpreter."""
    folders = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    return os.environ.get("DTCHECK_PROGRAM") or shutil.which("dtcheck", path=folders) or "dtcheck"


def _match(mode: str, selectors: Sequence[str], ids: Iterable[str]) -> list[str]:
    try:
        done = subprocess.run(
            [_program(), "match", mode, *selectors],
            input="".join(f"{case_id}\n" for case_id in ids),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise OracleError(
            f"cannot run {_program()}, which reads selectors: {error.strerror}; "
            "set DTCHECK_PROGRAM to the path of dtcheck"
        ) from error
    if done.returncode:
        said = done.stderr.strip() or f"{_program()} ended with status {done.returncode}"
        raise SelectorError(said.removeprefix("dtcheck: "))
    return done.stdout.splitlines()


def selected(selectors: Sequence[str], ids: Iterable[str]) -> list[str]:
    """What `dtcheck list` gives for a pack with these ids. Each selector must match a case."""
    return _match("cases", selectors, ids)


def matches(selectors: Sequence[str], ids: Iterable[str]) -> list[set[str]]:
    """For each selector, the ids that it covers in a profile or a known list. It may be none."""
    return [set(line.split()) for line in _match("each", selectors, ids)]
