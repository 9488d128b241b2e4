"""Which interpreter runs the reports, and that no failure of theirs reads as a regression."""

import os
import signal
import subprocess
import sys

import pytest

from dtcheck.reports import commands

GOOD, BAD = ({"add/f32/f32/values": status} for status in ("passed", "failed"))


@pytest.fixture
def script(tmp_path):
    def write(body):
        path = tmp_path / "python"
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return str(path)

    return write


@pytest.fixture
def bare(script):
    """An interpreter with the standard library alone."""
    return script(f'exec "{sys.executable}" -S "$@"')


def only_line(done):
    (line,) = done.stderr.splitlines()
    assert line.startswith("dtcheck: ")
    return line


def test_the_backends_interpreter_runs_only_backends(dtcheck, results_file, bare, tmp_path):
    options = {"env": {"DTCHECK_PYTHON": bare, "DTCHECK_CACHE": str(tmp_path)}, "cwd": tmp_path}
    dtcheck("history", "add", "history.db", results_file(GOOD), **options)
    compared = dtcheck("compare", "history.db", results_file(BAD, 1), status=1, **options)
    assert compared.stdout.endswith("1 regression\n")
    dtcheck("report", results_file(GOOD), "--csv", "table.csv", **options)
    dtcheck("run", "--backend", "reference", "cast/bool/u8/values", **options)
    refused = dtcheck("run", "--backend", "numpy", "cast/bool/u8/values", status=2, **options)
    assert "numpy" in refused.stderr


@pytest.mark.parametrize("missing", [False, True])
def test_it_stands_in_for_an_own_interpreter_that_cannot_run(dtcheck, bare, missing):
    env = {"DTCHECK_OWN_PYTHON": bare + "-none" * missing, "DTCHECK_PYTHON": sys.executable}
    assert "--regressed" in dtcheck("history", "add", "--help", env=env).stdout


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (f'exec "{sys.executable}" -S "$@"', "cannot import what dtcheck needs (No module named"),
        ("exit 1", "exited with status 1"),
        ("exit 0", "exited with status 0"),
        ("kill -KILL $$", "ended by signal 9"),
    ],
    ids=["no packages", "status 1", "status 0", "killed"],
)
def test_a_broken_interpreter_gives_no_verdict(dtcheck, results_file, script, body, said):
    env = {"DTCHECK_OWN_PYTHON": script(body), "DTCHECK_PYTHON": ""}
    run = results_file(GOOD)
    assert said in only_line(dtcheck("compare", run, run, env=env, status=2))


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (MemoryError(), "out of memory"),
        (ImportError("a long\npreface\nlibm: cannot map"), "(libm: cannot map)"),
        (KeyError("x"), "internal error at test_interpreter.py:"),
        (SystemExit(1), "internal error"),
    ],
)
def test_an_unexpected_error_is_one_line(command, monkeypatch, error, said):
    def fail(_):
        raise error

    monkeypatch.setattr(commands, "compare", fail)
    assert said in command("compare", "old.json", "new.json", status=2).err


def test_output_that_nobody_reads_is_one_line(build, results_file):
    reader, writer = os.pipe()
    os.close(reader)
    words = build / "bin/dtcheck", "compare", results_file(GOOD), results_file(BAD)
    done = subprocess.run(words, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 2
    assert "standard output" in only_line(done)


@pytest.mark.parametrize(
    ("number", "said"), [(signal.SIGINT, "interrupted"), (signal.SIGTERM, "ended by signal 15")]
)
def test_a_signal_reaches_the_interpreter(build, tmp_path, number, said):
    os.mkfifo(path := tmp_path / "results.json")
    job = subprocess.Popen(
        [build / "bin/dtcheck", "history", "add", tmp_path / "history.db", path],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with path.open("w"):  # which waits until the command reads it
        job.send_signal(number)
        try:
            job.wait(5)
        except subprocess.TimeoutExpired:  # Python sleeps on a signal that just precedes a read
            job.send_signal(number)
        (line,) = job.communicate(timeout=60)[1].splitlines()
    assert job.returncode == 2
    assert said in line
