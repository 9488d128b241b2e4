"""A full disk, a read-only cache, a closed pipe or a kill: one clear line, and no damaged file."""

import ctypes
import fcntl
import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

OLD = "what was here before\n"
QUICK = "--elements 64 --min-time 0.001 --repetitions 1 cast/f32/bf16"
RUN = "run --backend reference --oracle stored/pack --option rounding=up"
# Each is followed by the file to write.
WRITERS = [
    f"{RUN} --json",
    f"{RUN} --junit",
    f"{RUN} --write-known",
    "probe --backend reference --oracle stored/pack --output",
    "merge stored/results.json --json",
    f"bench --backend reference {QUICK} --json",
    "report stored/results.json --csv",
]
PRINTERS = [
    RUN,
    "list --oracle stored/pack",
    "dtypes",
    "eval sqrt f32:2",
    "--help",
    "oracle",
    "history list stored/history.db",
]
needs_full = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")


@pytest.fixture
def run(call, build, stored, tmp_path):
    (tmp_path / "stored").symlink_to(stored)
    return lambda command, *more, **options: call(
        build / "bin/dtcheck", *command.split(), *more, **options
    )


@pytest.fixture
def refusal(run):
    def refuse(*arguments, **options):
        *before, line = run(*arguments, status=2, **options).stderr.splitlines()
        assert all("making the oracle pack" in each for each in before), before
        return line

    return refuse


@pytest.fixture
def old(tmp_path):
    """A file that is alone in its folder."""
    (tmp_path / "out").mkdir()
    (tmp_path / "out/file").write_text(OLD)
    return tmp_path / "out/file"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("command", WRITERS)
def test_a_file_that_does_not_fit_leaves_the_old_one(refusal, capped, old, command):
    line = refusal(command, old, preexec_fn=capped(FSIZE=64))
    assert str(old) in line
    assert "File too large" in line
    assert contents(old.parent) == {"file": OLD.encode()}


def test_a_history_that_cannot_grow_is_unchanged(refusal, capped, stored, old, tmp_path):
    shutil.copy(stored / "history.db", old)
    before = contents(old.parent)
    later = json.loads((stored / "results.json").read_text()) | {"commit": "1" * 100_000}
    (tmp_path / "later.json").write_text(json.dumps(later))
    cap = capped(FSIZE=old.stat().st_size + 4096)
    assert "it is unchanged" in refusal("history add", old, "later.json", preexec_fn=cap)
    assert contents(old.parent) == before


@needs_full
@pytest.mark.parametrize("command", [WRITERS[0], WRITERS[-1]])
def test_a_file_on_a_full_disk(refusal, command):
    assert "No space left on device" in refusal(command, "/dev/full")


@needs_full
@pytest.mark.parametrize("command", PRINTERS)
def test_standard_output_on_a_full_disk(refusal, command):
    with open("/dev/full", "w") as full:
        assert "standard output: No space left on device" in refusal(command, stdout=full)


@pytest.mark.parametrize("command", [*PRINTERS, "eval --backend numpy sqrt f32:2"])
def test_a_closed_pipe(refusal, command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as closed:
        assert "standard output" in refusal(command, stdout=closed)


@pytest.mark.parametrize("command", [WRITERS[-3], WRITERS[-1]])
def test_a_log_on_standard_output_is_added_to(run, old, command):
    with old.open("a") as log:
        run(command, "/dev/stdout", stdout=log, status=int("merge" in command))
    assert old.read_text().startswith(OLD)
    assert "cast/u8/f8e5m2/values" in old.read_text()


def obey_permissions():
    """Root writes anywhere until it gives up CAP_DAC_OVERRIDE."""
    drop_capability, dac_override = 24, 1
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(drop_capability, dac_override, 0, 0, 0) == 0


def test_a_read_only_cache(run, refusal, tmp_path):
    pack, cache = Path(run("oracle").stdout.strip()), tmp_path / "cache"
    options = {"env": {"DTCHECK_CACHE": cache}, "preexec_fn": obey_permissions}
    cache.mkdir(0o555)
    line = refusal("list abs/bool/values", **options)
    assert f"{cache}: Permission denied; set DTCHECK_CACHE" in line

    cache.chmod(0o755)
    (cache / pack.name).symlink_to(pack)
    cache.chmod(0o555)
    assert run("list abs/bool/values", **options).stdout == "abs/bool/values\n"


# Signals the runner in the middle of a case. Its lock lasts as long as it does.
KILLER = """import fcntl, os, time
def cast(x, dtype):
    lock = open("lock", "w")
    fcntl.flock(lock, fcntl.LOCK_EX)
    os.kill(os.getppid(), {number})
    time.sleep(60)
"""
KILLED = "run --backend killer.py --oracle stored/pack --jobs 1"


def test_a_killed_run_leaves_the_old_file_and_no_worker(run, old, tmp_path):
    (tmp_path / "killer.py").write_text(KILLER.format(number=int(signal.SIGKILL)))
    started = time.monotonic()
    run(KILLED, "--json", old, status=-signal.SIGKILL)
    assert contents(old.parent) == {"file": OLD.encode()}
    if sys.platform == "linux":  # elsewhere a worker lives until its case ends
        with (tmp_path / "lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
        assert time.monotonic() - started < 60


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_run_says_so_and_keeps_the_known_list(refusal, old, tmp_path, number):
    (tmp_path / "killer.py").write_text(KILLER.format(number=int(number)))
    assert "interrupted" in refusal(KILLED, "--write-known", old, "--json", "run.json")
    assert contents(old.parent) == {"file": OLD.encode()}
    assert json.loads((tmp_path / "run.json").read_text())["complete"] is False
