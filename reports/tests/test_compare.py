"""`dtcheck compare` on conformance results."""

import shutil
from pathlib import Path

import pytest

ID = "cast/f32/f8e5m2/values"
STEADY = {"add/f32/f32/values": "passed"}


def failed(cause, status="failed"):
    return {"status": status, "cause": cause}


def chose(value):
    return {"status": "passed", "choices": {"f8_overflow": value}}


@pytest.mark.parametrize(
    ("old", "new", "heading", "status"),
    [
        ("passed", failed("tail"), "new failures", 1),
        ("declared", failed("tail"), "new failures", 1),
        ("skipped", failed("tail"), "new failures", 1),
        (None, failed("tail"), "new failures", 1),
        ("passed", failed("tail", "known"), "new failures", 1),
        (failed("tail", "known"), failed("tail"), "new failures", 1),
        (failed("tail"), failed("rounding=up"), "changed causes", 1),
        (failed("tail", "known"), failed("rounding=up"), "changed causes", 1),
        ("passed", "skipped", "became skips", 1),
        (failed("tail"), "skipped", "became skips", 1),
        ("passed", {"status": "passed", "skipped_calls": 2}, "became skips", 1),
        ("passed", None, "missing", 1),
        (failed("tail"), "passed", "fixed", 0),
        (failed("tail", "known"), "declared", "fixed", 0),
        (failed("tail"), failed("tail", "known"), "now listed as known", 0),
        (chose("saturate"), chose("nonfinite"), "changed choices", 0),
        ("passed", {"status": "declared", "departures": {"a": "b"}}, "changed departures", 0),
        (None, "passed", "newly run", 0),
        ("skipped", "passed", "newly run", 0),
    ],
)
def test_each_change_is_named(command, results_file, old, new, heading, status):
    files = [results_file(STEADY | ({ID: case} if case else {})) for case in (old, new)]
    lines = command("compare", *files, status=status).out.splitlines()
    assert lines[1].startswith(f"  {heading} (1)")
    assert lines[2].startswith(f"    {ID}: ")
    assert lines[3:] == ["1 regression" if status else "no regression"]


def test_an_old_failure_is_no_regression(command, results_file):
    old = results_file({ID: failed("tail") | {"wrong": 3}})
    new = results_file({ID: failed("tail") | {"wrong": 4}})
    assert command("compare", old, new).out.splitlines()[1:] == ["no regression"]


def test_what_cannot_be_compared(command, results_file, bench_file):
    run, timed = results_file(STEADY), bench_file({"add/f32": 1})
    for old, new, complaint in (
        (run, results_file({ID: "passed"}), "share no case"),
        (run, results_file(STEADY, complete=False), "interrupted"),
        (run, timed, "has no results"),
        (timed, bench_file({"add/f16": 1}), "share no kernel"),
        (timed, bench_file({"add/f32": 1}, repetitions=1), "--repetitions"),
        (timed, bench_file({"add/f32": 1}, cpu="Other"), "another processor"),
        (timed, bench_file({"add/f32": 1}, threads="8"), "number of threads"),
        (timed, bench_file({"add/f32": 1}, evidence="emulated"), "emulated"),
    ):
        assert complaint in command("compare", old, new, status=2).err


def test_folders_pair_by_kind_and_backend(command, results_file, bench_file):
    for folder, status in (("old", "passed"), ("new", "failed")):
        Path(folder).mkdir()
        shutil.copy(results_file({ID: "passed"}, backend="a"), folder)
        shutil.copy(bench_file({"add/f32": 1}, backend="b"), folder)
        shutil.copy(results_file({ID: status}, backend="b"), folder)
    lines = command("compare", "old", "new", status=1).out.splitlines()
    assert lines[-4].startswith("results of b on lab")
    assert lines[-1] == "1 regression"


def test_a_message_cannot_drive_the_terminal(command, results_file):
    new = results_file({ID: {"status": "skipped", "reason": "a\x1b[2J\nno regression"}})
    out = command("compare", results_file({ID: "passed"}), new, status=1).out
    assert "\x1b" not in out
    assert "\nno regression" not in out
