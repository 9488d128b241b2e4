"""The errors that a command reports to the user. This needs only the standard library."""

import re
import sys
import traceback
from pathlib import Path

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


class CommandError(Exception):
    """A command cannot run. The message names the thing, the cause and how to fix it."""


def printable(text: str) -> str:
    """One line, without control characters."""
    return CONTROL.sub(" ", text)


def failure_text(error: BaseException) -> str:
    """For an error that no command expected."""
    if isinstance(error, MemoryError):
        return "out of memory; raise the limit, or give fewer files"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'standard output'}: {error.strerror}; check the path"
    said = str(error).strip().rpartition("\n")[2]
    if isinstance(error, ImportError):
        return (
            f"{sys.executable} cannot import what dtcheck needs ({said}); install it there, or "
            "set DTCHECK_OWN_PYTHON to an interpreter that has it"
        )
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return f"internal error at {place} ({type(error).__name__}: {said}); please report it"
