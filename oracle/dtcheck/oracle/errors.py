"""The ways in which the commands fail."""

import signal
import sys
from collections.abc import Callable


class OracleError(Exception):
    """Its message is one line for the user."""


class SelectorError(OracleError):
    """Its message is the one that `dtcheck run` gives for the same selector."""


def exit_status_of(command: Callable[[], None]) -> int:
    """Runs the command, and turns a failure into one line and status 2."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed
    try:
        command()
        return 0
    except SelectorError as error:
        line = f"dtcheck: {error}"
    except OracleError as error:
        line = f"dtcheck oracle: {error}"
    except ModuleNotFoundError as error:
        way_out = "run `pip install numpy ml_dtypes` with it"
        line = f"dtcheck oracle: {sys.executable} lacks {error.name}; {way_out}"
    except KeyboardInterrupt:
        line = "dtcheck oracle: interrupted; nothing unfinished was kept"
    print(line, file=sys.stderr)
    return 2
