"""The runner outlives its workers, and leaves none behind."""

import json
import os
import signal
import subprocess
import time

import pytest

AROUND = ("cast/bf16/f32/values", "cast/f32/bf16/values", "cast/f32/f32/values")


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("how", "cause", "said"),
    [("aborts", "crash:SIGABRT", "last words"), ("exits", "exit", "status 0")],
)
def test_a_death_fails_one_case(results, misbehaving, how, cause, said):
    before, dead, after = results(*misbehaving(how), "--jobs", 1, *AROUND, status=1)["cases"]
    assert (before["status"], dead["cause"], after["status"]) == ("passed", cause, "passed")
    assert said in dead["explanation"]


def is_gone(pid):
    """A process that its new parent has not reaped yet is gone too."""
    for _ in range(200):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
        if state.stdout.strip()[:1] in ("", "Z"):
            return True
        time.sleep(0.05)
    return False


def test_a_hang_times_out(results, misbehaving, tmp_path):
    run = results(*misbehaving("hangs"), "--timeout", 3, *AROUND, status=1, cwd=tmp_path)
    assert [case.get("cause") for case in run["cases"]] == [None, "timeout", None]
    assert is_gone((tmp_path / "hanging").read_text())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_the_results_so_far(build, misbehaving, tmp_path, number):
    command = [
        build / "bin/dtcheck",
        "run",
        *misbehaving("hangs"),
        "--jobs=1",
        "--json=run.json",
        *AROUND,
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        while not (tmp_path / "hanging").exists() and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, number)
        assert process.stdout.read().endswith("Bail out! interrupted\n")
    assert process.returncode == 2
    assert is_gone((tmp_path / "hanging").read_text())
    run = json.loads((tmp_path / "run.json").read_text())
    assert (run["complete"], run["verdict"]) == (False, "interrupted")
    assert [case["id"] for case in run["cases"]] == [AROUND[0]]


@pytest.mark.parametrize("how", ["truncates", "aborts", "prints"])
def test_jobs_do_not_change_the_output(dtcheck, misbehaving, how):
    one, many = (
        dtcheck(
            "run", *misbehaving(how), "--jobs", jobs, "cast/f32", "cast/bf16", status=None
        ).stdout
        for jobs in (1, 5)
    )
    assert one == many
    assert "forged" not in one
    assert "\nok 100 - " in one
