"""in_process=True gives the verdicts of a worker, from the caller's own thread."""

import bdb
import ctypes
import signal
import threading
import warnings

import numpy as np
import pytest

import dtcheck

TOWARD_ZERO = 0xC00 if np.finfo(np.longdouble).nmant == 63 else 0xC00000  # x86, or else Arm


class Refusal(KeyError):
    pass


def add(a, b, out=None):
    """Wrong where `out` overlaps `b`."""
    if out is None:
        return a + b
    out[...] = a
    out += b
    return out


def negative(x):
    """Ignores strides."""
    skips = x.ndim == 1 and x.strides[0] > x.itemsize
    return -(np.lib.stride_tricks.as_strided(x, strides=[x.itemsize]) if skips else x)


def square(x):
    raise Refusal("no such table")


def sign(x):
    x[...] = np.sign(x)
    return x


def bitwise_invert(x):
    ctypes.CDLL(None).fesetround(TOWARD_ZERO)
    return ~x


KERNELS = {
    "add": add,
    "negative": negative,
    "square": square,
    "sign": sign,
    "bitwise_invert": bitwise_invert,
    "abs": lambda x: np.abs(x).astype(np.int64),
    "multiply": np.multiply,
    "subtract": lambda a, b: None,
    "maximum": np.maximum,
    "supports": lambda op, dtypes: op != "maximum",
}
CASES = [
    "add/i32/i32/layout",
    "negative/i32/layout",
    *(f"{name}/i32/values" for name in ("square", "sign", "bitwise_invert", "abs")),
    "multiply/bf16/bf16/layout",
    "subtract/i32/i32/values",
    "maximum/i32/i32/values",
]


def test_the_diagnosis_is_that_of_a_worker_and_the_caller_is_left_as_it_was():
    def state():
        handlers = [signal.getsignal(number) for number in signal.Signals]
        return handlers, np.geterr(), list(warnings.filters), ctypes.CDLL(None).fegetround()

    def diagnosis(case):
        return {k: v for k, v in case.record.items() if k not in ("seconds", "reproduce")}

    isolated = dtcheck.check(*CASES, **KERNELS)
    with np.errstate(all="raise"):
        before = state()
        here = dtcheck.check(*CASES, **KERNELS, in_process=True)
        assert state() == before
    assert [diagnosis(case) for case in here.cases] == [diagnosis(case) for case in isolated.cases]
    assert sorted(case.status for case in here.cases) == [*["failed"] * 7, "passed", "skipped"]
    assert {"input_changed", "fp_mode", "error"} < {case.cause for case in here.cases}


def test_the_kernel_runs_in_this_thread_and_is_not_pickled():
    seen = threading.local()
    seen.calls = 0

    def counting(x):
        seen.calls += 1
        return -x

    assert dtcheck.check("negative/i32/values", negative=counting, in_process=True).ok
    assert seen.calls
    seen.calls = 0
    keywords = {"reference": counting, "dtypes": ["f8e5m2"], "in_process": True}
    assert dtcheck.check_function(np.negative, **keywords).ok
    assert seen.calls


def test_a_debugger_can_quit():
    def quitting(x):
        raise bdb.BdbQuit

    with pytest.raises(bdb.BdbQuit):
        dtcheck.check("negative/i32/values", negative=quitting, in_process=True)


def test_a_write_past_the_output_fails():
    def past_the_end(x, *, out):
        np.negative(x, out=out)
        ctypes.memset(np.lib.array_utils.byte_bounds(out)[1], 0, 4)

    result = dtcheck.check("negative/i32/values", negative=past_the_end, in_process=True)
    assert "wrote outside" in str(result.cases[0])
