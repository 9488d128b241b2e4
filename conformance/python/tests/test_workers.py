"""Crashes, hangs and interrupts of kernels that were given as callables."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import dtcheck
from dtcheck.api.kernel_process import KernelFailed, KernelProcess
from dtcheck.api.kernels import Kernels

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def test_a_death_has_the_cause_that_the_program_gives():
    def past_the_end(x):
        ctypes.string_at(np.lib.array_utils.byte_bounds(x)[1], x.size == 3)
        return x * x

    result = dtcheck.check(
        *(f"{name}/i32/values" for name in ("negative", "abs", "sign", "bitwise_invert")),
        "square/i32/layout",
        negative=lambda x: ctypes.string_at(0),
        abs=lambda x: os._exit(3),
        sign=lambda x: time.sleep(60),
        square=past_the_end,
        bitwise_invert=np.invert,
        timeout=0.5,
    )
    assert {case.id.partition("/")[0]: case.cause or None for case in result.cases} == {
        "negative": "crash:SIGSEGV",
        "abs": "exit",
        "sign": "timeout",
        "square": "out_of_bounds",
        "bitwise_invert": None,
    }


def test_the_timeout_is_for_each_call():
    def slow(x):
        time.sleep(0.02)
        return -x

    started = time.monotonic()
    assert dtcheck.check("negative/i32/layout", negative=slow, timeout=1).ok
    assert time.monotonic() - started > 2


def test_a_traceback_ends_its_line():
    (case,) = dtcheck.check("negative/i32/values", negative=lambda x: x.nope).cases
    assert "x.nope).cases\nThe call was negative" in case.explanation


def declines(x):
    raise NotImplementedError("no")


def last_words(x):
    print("last words", flush=True)
    os.abort()


FAILING = {
    "crash:SIGABRT": (last_words, "It died of SIGABRT.\nlast words"),
    "exit": (lambda x: os._exit(3), "status 3"),
    "timeout": (lambda x: time.sleep(60), "no progress for 0.5 s"),
    "error": (lambda x: x.nothing, "AttributeError"),
    "input_changed": (lambda x: np.negative(x, out=x), "input 0"),
}


@pytest.mark.parametrize("in_process", [False, True])
def test_whole_calls(in_process, capsys):
    functions = {cause: function for cause, (function, _) in FAILING.items()}
    functions |= {"pair": lambda x: (print("hello") or x, -x), "declines": declines}
    x = np.array([1, 2], ml_dtypes.bfloat16)
    with KernelProcess(Kernels(functions, in_process=in_process), timeout=0.5) as process:
        for cause in list(FAILING)[3 * in_process :]:
            with pytest.raises(KernelFailed) as failure:
                process.call(cause, x)
            assert failure.value.cause == cause
            assert FAILING[cause][1] in failure.value.explanation
        with pytest.raises(NotImplementedError, match="no"):
            process.call("declines", x)
        same, negated = process.call("pair", x)
    assert (same.tolist(), negated.tolist(), negated.dtype) == ([1, 2], [-1, -2], x.dtype)
    assert "hello" in capsys.readouterr()[not in_process]


HANGS = """
import dtcheck, pathlib, subprocess, sys, time
def negative(x):
    subprocess.Popen(["sleep", "100"], start_new_session=True)
    pathlib.Path("started").touch()
    time.sleep(100)
try:
    dtcheck.check("negative/i32/values", negative=negative)
except KeyboardInterrupt:
    print("interrupted", flush=True)
    sys.stdin.read()
"""


def processes_with(variable):
    found = set()
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            found |= {int(folder.name)} if variable in (folder / "environ").read_bytes() else set()
        except OSError:
            continue
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@on_linux
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlasts_an_interrupt_or_the_caller(number, tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    path = os.pathsep.join([os.environ["PYTHONPATH"], *sys.path])
    env = {**os.environ, "PYTHONPATH": path, "TMPDIR": str(temporary)}
    handle = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-c", handle + HANGS]
    with subprocess.Popen(command, env=env, cwd=tmp_path, **pipes) as caller:
        eventually((tmp_path / "started").exists)
        mark = f"TMPDIR={temporary}\0".encode()
        assert len(processes_with(mark)) > 4
        assert list(temporary.iterdir())
        caller.send_signal(number)
        assert caller.stdout.readline() == b"interrupted\n" * (number == signal.SIGINT)
        eventually(lambda: processes_with(mark) <= {caller.pid})
        assert not list(temporary.iterdir())
