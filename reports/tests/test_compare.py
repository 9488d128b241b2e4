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
    first, second, last = (line for line in lines[1:] if not line.startswith("  note: "))
    assert first.startswith(f"  {heading} (1)")
    assert second.startswith(f"    {ID}: ")
    assert last.partition(";")[0] == ("1 regression" if status else "no regression")


def test_an_old_failure_is_no_regression(command, results_file):
    old, new = (results_file({ID: failed("tail") | {"wrong": 3}}, night) for night in (0, 1))
    assert command("compare", old, new).out.splitlines()[1:] == ["no regression"]


def test_a_changed_choice_is_in_the_closing_line(command, results_file):
    ids = ID, "cast/f64/f8e5m2/values"
    files = [results_file(dict.fromkeys(ids, chose(value))) for value in ("nonfinite", "saturate")]
    closing = command("compare", *files).out.splitlines()[-1]
    assert closing == "no regression; f8_overflow changed from nonfinite to saturate in 2 cases"


def checked(results, **fields):
    return {"status": "passed", "checked": results, **fields}


@pytest.mark.parametrize(
    ("old", "new", "said", "status"),
    [
        (checked(99, skipped_calls=12), checked(9, skipped_calls=169), "12 -> 169 calls", 1),
        (checked(99, skipped_calls=12), checked(99, skipped_calls=13), "12 -> 13 calls", 1),
        (failed("tail"), failed("tail") | {"skipped_calls": 1}, "0 -> 1 call declined", 1),
        (checked(99), checked(9, sampled=True, unchecked=["a departure"]), "(a departure)", 1),
        (checked(99, sampled=True), checked(9, sampled=True), "99 -> 9 results checked", 1),
        (checked(99), checked(9, unchecked=["out of time"]), "(out of time)", 1),
        (checked(99), {"status": "failed", "cause": "skipped"}, "passed -> skipped", 1),
        (checked(9, skipped_calls=5), checked(99, skipped_calls=2), "more is checked", 0),
        (checked(9, sampled=True), checked(99), "the whole sweep is checked", 0),
        (checked(9), checked(9, varies_with_threads=True), "thread count", 0),
    ],
)
def test_checking_less_is_a_regression(command, results_file, old, new, said, status):
    files = [results_file({ID: case}, unchecked={}) for case in (old, new)]
    assert said in command("compare", *files, status=status).out


def test_strict_alone_changes_nothing(command, results_file):
    lax = {ID: checked(9, skipped_calls=2), "a/f32/values": "skipped"}
    strict = {ID: lax[ID] | failed("declined"), "a/f32/values": failed("skipped")}
    out = command("compare", results_file(lax), results_file(strict, strict=True)).out
    assert "not checked in the new run: 1 case skipped, 2 calls declined" in out


@pytest.mark.parametrize(("declined", "status"), [(14, 0), (169, 1)])
def test_added_calls_may_be_declined_in_proportion(command, results_file, declined, status):
    released = results_file({ID: checked(100, skipped_calls=12)})
    later = results_file({ID: checked(120, skipped_calls=declined)}, unchecked={})
    assert f"12 -> {declined} calls" in command("compare", released, later, status=status).out


def test_a_partial_pack_explains_missing_cases(command, results_file):
    new = results_file(STEADY, partial_pack=True, warnings=["Mind the gap."])
    out = command("compare", results_file(STEADY | {ID: "passed"}), new, status=1).out
    assert "pack is partial" in out and "Mind the gap." in out


def test_what_cannot_be_compared(command, results_file, bench_file):
    run, timed = results_file(STEADY), bench_file({"add/f32": 1})
    for old, new, complaint in (
        (run, results_file({ID: "passed"}), "share no case"),
        (run, results_file(STEADY, complete=False), "interrupted"),
        (results_file(STEADY, complete=False), run, "interrupted"),
        (results_file({ID: "skipped"}), results_file({ID: "skipped"}), "no case was compared"),
        (results_file({ID: "skipped"}), results_file({ID: "passed"}), "no case was compared"),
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
