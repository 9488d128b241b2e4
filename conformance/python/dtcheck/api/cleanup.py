"""Processes and folders that do not outlast the caller, even if it is killed."""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_SECONDS_TO_STOP = 5


@contextmanager
def _if_killed(script: str, argument: str) -> Iterator[None]:
    """A shell waits for a line from this process, and runs `script` if the pipe closes first."""
    shell = subprocess.Popen(
        ["/bin/sh", "-c", f"read line || {script}", "dtcheck", argument],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )
    try:
        yield
    finally:
        shell.communicate(b"\n")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = tempfile.TemporaryDirectory(prefix="dtcheck-")
    # The runner may write its results there as it stops.
    with _if_killed('rm -rf "$1" || rm -rf "$1"', folder.name), folder:
        yield Path(folder.name).resolve()


def _stop(process: subprocess.Popen[bytes]) -> None:
    for pipe in filter(None, (process.stdout, process.stderr)):
        pipe.close()  # or it could wait to write
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, number)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_STOP)


@contextmanager
def started(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """In a process group of its own, so that Ctrl-C in a debugger reaches only the caller."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0, **options) as process:
        try:
            with _if_killed('kill -s TERM -- "-$1"', str(process.pid)):
                yield process
        finally:
            _stop(process)
