"""Calls the `dtcheck` program, which merges shards and times kernels."""

import os
import subprocess
from pathlib import Path

from .errors import CommandError


def program() -> str:
    return os.environ.get("DTCHECK_PROGRAM", "dtcheck")


def call(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs a command whose status may be 0 or 1, and raises its message if it cannot run."""
    done = subprocess.run(
        [program(), *arguments], capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode not in (0, 1):
        raise CommandError(last_error(done.stderr, done.returncode))
    return done


def last_error(stderr: str, status: int) -> str:
    lines = stderr.strip().splitlines() or [f"the program ended with status {status}"]
    return lines[-1].removeprefix("dtcheck: ")
