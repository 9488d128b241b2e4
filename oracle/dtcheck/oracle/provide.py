"""Gives the runner its cases from the cache. conformance/runner/oracle_cache.c is the other side.

This prints a folder whose manifest lists every case. The runner selects among them, writes their
ids, and closes the pipe. Unless there are none, this then prints a folder that has those cases.
It is one exchange so that a first run imports numpy and ml_dtypes once.

The runner verifies the data files itself. If one is damaged it asks again, with --verify.
"""

import gc
import os
import sys
from pathlib import Path

from .errors import OracleError, exit_status_of
from .formats_cache import open_cache
from .parallel import use_one_blas_thread

ANSWER = b"folder: "  # the runner reads stdout and stderr as one stream


def print_path(path: Path, prefix: bytes = b"") -> None:
    """As its own bytes, whatever the locale, since the runner opens what it reads here."""
    try:
        os.write(sys.stdout.fileno(), prefix + os.fsencode(path) + b"\n")
    except OSError as error:
        raise OracleError(f"cannot write standard output: {error.strerror}") from error


def provide() -> None:
    cache = open_cache(verify="--verify" in sys.argv)
    print_path(cache.listing(), ANSWER)
    if ids := sys.stdin.read().split():
        print_path(cache.holding(ids), ANSWER)


if __name__ == "__main__":
    use_one_blas_thread()
    status = exit_status_of(provide)
    gc.freeze()  # the runner waits for the exit, which then skips a collection
    sys.exit(status)
