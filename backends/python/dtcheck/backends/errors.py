"""What an exception from a backend means: a lack, a refusal, an error on some input, or a bug."""

import re
import traceback
from collections.abc import Sequence
from ctypes import sizeof
from pathlib import Path
from typing import Any

import numpy as np

from dtcheck.backends import abi, views

# Added to a status that no input excuses. It is BACKEND_BUG in conformance/execute/backend_query.h.
BUG = 1 << 8

_FRAMES_SHOWN = 4
# Python underlines the failing expression, which means nothing once a report wraps the text.
_UNDERLINE = re.compile(r"^ *[~^]+\n", re.MULTILINE)
_PACKAGE = Path(__file__).parent
_MISTAKES = (
    AssertionError,
    AttributeError,
    BufferError,
    EOFError,
    ImportError,
    LookupError,
    NameError,
    OSError,
    RecursionError,
    ReferenceError,
    StopIteration,
    SyntaxError,
    SystemError,
)
# How PyTorch, XLA, CuPy and Triton word a fault of the device, which outlasts the call.
_DEVICE_FAULT = re.compile(r"\b(CUDA|HIP) error: |\bCUDA_ERROR_|\bcudaError|Error \[(CUDA|HIP)\]")
# Python's words for a TypeError that is not about an operand's type.
_WRONG_CALL = re.compile(
    r"missing \d+ required|missing required argument|unexpected keyword argument"
    r"|multiple values for argument|takes .* arguments? .*given|takes no (keyword )?arguments"
    r"|expected (at \w+ )?\d+ arguments?, got|object is not callable|'NoneType'"
)


class Failure(Exception):
    """A status for the caller, and its message."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    def __reduce__(self) -> tuple[Any, ...]:
        return Failure, (self.status, str(self))


class ForwardedError(BaseException):
    """A base of each class that stands for an exception of another process."""

    frames: list[traceback.FrameSummary]

    def __str__(self) -> str:
        return str(self.args[0])


def is_mistake(error: BaseException) -> bool:
    """Whether the code is wrong, whatever its input. An exception class of the backend's or a
    library's own is raised on purpose."""
    if isinstance(error, TypeError):
        return bool(_WRONG_CALL.search(text_of(error)))
    if isinstance(error, IndexError) and "non-zero size" in text_of(error):
        return False  # how PyTorch refuses the maximum of no elements, in any backend built on it
    return isinstance(error, _MISTAKES) or not isinstance(error, Exception)


def is_refusal(error: Exception, op: abi.Operation, operands: Sequence[Any]) -> bool:
    """Whether an exception on stand-ins says that the function does not take their dtypes."""
    if is_mistake(error) or isinstance(error, MemoryError):
        return False
    if isinstance(error, ZeroDivisionError):
        return any(not isinstance(x, np.ndarray) and x == 0 for x in operands)
    return isinstance(error, TypeError) or is_mixed(op, operands)


def is_about_none(error: Exception) -> bool:
    return bool(re.search(r"'NoneType'|\bnot None\b", text_of(error)))


def is_about_an_array(error: Exception) -> bool:
    """As `out.data_ptr()` raises, in a function that expects another library's tensor."""
    return isinstance(error, AttributeError) and isinstance(error.obj, np.ndarray)


def is_mixed(op: abi.Operation, operands: Sequence[Any]) -> bool:
    values = abi.values_among(op, operands)
    return len({str(getattr(value, "dtype", type(value))) for value in values}) > 1


def text_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "(its __str__ failed)"


def headline(error: BaseException) -> str:
    return f"{type(error).__name__}: {text_of(error)}".partition("\n")[0].rstrip()


def backend_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """Those that are not dtcheck's. A ForwardedError was raised in another process."""
    if isinstance(error, ForwardedError):
        return error.frames
    summaries = traceback.extract_tb(error.__traceback__)
    return [
        summary
        for summary, (frame, _) in zip(
            summaries, traceback.walk_tb(error.__traceback__), strict=False
        )
        if Path(summary.filename).parent != _PACKAGE
        and frame.f_globals.get("__package__") != "dtcheck.api"
    ]


def describe(error: BaseException) -> str:
    """The exception, and then the last frames that led to it, with one in the backend's file."""
    theirs = backend_frames(error)
    lines = [f"{type(error).__name__}: {text_of(error)}"[:800].rstrip() + "\n"]
    if theirs:
        lines += ["Traceback (most recent call last):\n"]
        own = [frame for frame in theirs if frame.filename == theirs[0].filename][-1]
        shown = theirs[-_FRAMES_SHOWN:]
        formatted = traceback.format_list(shown if own in shown else [own, *shown[1:]])
        lines += [_UNDERLINE.sub("", frame) for frame in formatted]
    return "".join(lines).rstrip()


def bug_in(function: str, error: BaseException) -> Failure:
    return Failure(BUG | abi.ERROR_INTERNAL, f"{function} raised {describe(error)}")


def report(problem: BaseException, error: int | None) -> int:
    """Fills the dt_error at `error`, and gives the status."""
    if isinstance(problem, Failure):
        status, message = problem.status, str(problem)
    elif isinstance(problem, views.ShortCallError):
        status, message = abi.ERROR_VALUE, str(problem)
    elif isinstance(problem, NotImplementedError):
        status, message = abi.UNSUPPORTED, text_of(problem).partition("\n")[0] or "not implemented"
    elif isinstance(problem, MemoryError):
        status, message = abi.ERROR_MEMORY, describe(problem)
    else:
        status, message = abi.ERROR_INTERNAL | BUG * is_mistake(problem), describe(problem)
    if status != abi.UNSUPPORTED and _DEVICE_FAULT.search(message.partition("\n")[0]):
        status = abi.ERROR_DEVICE
    if error:
        cut = message.replace("\0", "").encode(errors="replace")[: sizeof(abi.Error) - 1]
        abi.Error.from_address(error).message = cut.decode(errors="ignore").encode()
    return status
