"""Runs a command, and turns any failure of its own into one line and status 2.

Only the standard library is imported at the top, so that a missing package is such a failure."""

import io
import os
import signal
import sys
from contextlib import suppress
from types import FrameType

from .errors import CommandError, failure_text, printable


def main(words: list[str]) -> int:
    try:
        from .arguments import parse

        arguments = parse(words)
        status: int = arguments.action(arguments)
        sys.stdout.flush()
        return status
    except SystemExit as done:
        if not done.code:
            raise  # after --help
        message = failure_text(done)
    except CommandError as error:
        message = str(error)
    except BrokenPipeError:
        message = "standard output was closed before all was written"
    except KeyboardInterrupt:
        message = "interrupted"
    except Exception as error:
        message = failure_text(error)
    print(f"dtcheck: {printable(message)}", file=sys.stderr)
    return 2


def interrupt_once(number: int, frame: FrameType | None) -> None:
    """A terminal's Ctrl-C comes twice: directly, and through the `dtcheck` program."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def run_as_process() -> int:
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt_once)
    if not isinstance(sys.stdout, io.TextIOWrapper):
        print("dtcheck: standard output is closed; send it to /dev/null instead", file=sys.stderr)
        return 2
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # in any locale
    status = 0
    with suppress(SystemExit):
        status = main(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError as error:
        # Python would otherwise try again at exit, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if status != 2:
            print(f"dtcheck: {failure_text(error)}", file=sys.stderr)
        return 2
    return status


if __name__ == "__main__":
    sys.exit(run_as_process())
