"""The ways in which the commands fail."""

import mmap
import signal
import sys
from collections.abc import Callable

OUT_OF_MEMORY = "out of memory; free some, or raise the limit (ulimit -v)"
NUMPY_BYTES = 80 << 20


class OracleError(Exception):
    """Its message is one line for the user."""


class SelectorError(OracleError):
    """Its message is the one that `dtcheck run` gives for the same selector."""


def require_room_for_numpy() -> None:
    """Its BLAS ends the process, with status 1, if it cannot map its buffers."""
    try:
        mmap.mmap(-1, NUMPY_BYTES, mmap.MAP_PRIVATE).close()
    except OSError:
        raise OracleError(OUT_OF_MEMORY) from None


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
        way_out = "run `pip install numpy ml_dtypes gmpy2` with it"
        line = f"dtcheck oracle: {sys.executable} lacks {error.name}; {way_out}"
    except KeyboardInterrupt:
        line = "dtcheck oracle: interrupted; nothing unfinished was kept"
    except MemoryError:
        line = f"dtcheck oracle: {OUT_OF_MEMORY}"
    except Exception as error:
        cause = str(error.__cause__ or error).strip().rpartition("\n")[2]
        way_out = "check the limits (ulimit -a), or report it as a bug in dtcheck"
        line = f"dtcheck oracle: {type(error).__name__}: {cause}; {way_out}"
    print(line, file=sys.stderr)
    return 2
