"""Storing runs, finding the last good one, and the steps of a trend."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from dtcheck.reports.changes import Kind
from dtcheck.reports.history import History, open_history
from dtcheck.reports.reading import read_run
from dtcheck.reports.steps import find_steps
from dtcheck.reports.trends import trends

GOOD = {"cast/f32/f16/values": "passed", "add/f32/f32/values": "passed"}
BAD = GOOD | {"cast/f32/f16/values": {"status": "failed", "cause": "tail"}}


def rows(table):
    with closing(sqlite3.connect("history.db")) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_adding_twice_stores_once(command, results_file, bench_file):
    files = results_file(GOOD), bench_file({"add/f32": 1})
    assert "added 2 runs" in command("history", "add", "history.db", *files, files[0]).out
    assert "added 0 runs" in command("history", "add", "history.db", *files).out
    with open_history(Path("history.db")) as history:
        assert [history.load(entry) for entry in history.entries()] == [*map(read_run, files)]


def test_only_what_changed_is_stored(command, results_file):
    command("history", "add", "history.db", *(results_file(GOOD, night) for night in range(5)))
    assert (rows("runs"), rows("parts")) == (5, 2)
    command("history", "add", "history.db", results_file(BAD, 5), results_file(GOOD, 6))
    assert (rows("runs"), rows("parts")) == (7, 3)


def test_an_interrupted_add_leaves_nothing(command, results_file, monkeypatch):
    command("history", "add", "history.db", results_file(GOOD))
    add = History.add

    def interrupted(*arguments):
        add(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(History, "add", interrupted)
    command("history", "add", "history.db", results_file(BAD, 1), status=2)
    assert (rows("runs"), rows("parts")) == (1, 2)


def test_concurrent_jobs_lose_nothing(command, results_file, root):
    shared = results_file(BAD, 9)
    add = [sys.executable, "-m", "dtcheck.reports", "history", "add", "history.db", shared]
    environment = os.environ | {"PYTHONPATH": str(root / "reports")}
    commands = [[*add, results_file(GOOD, night)] for night in range(6)]
    jobs = [subprocess.Popen(words, env=environment) for words in commands]
    assert [job.wait() for job in jobs] == [0] * 6
    assert rows("runs") == 7


def test_partial_and_emulated_runs_are_not_kept(command, results_file, bench_file):
    for path in results_file(GOOD, complete=False), bench_file({"a/f32": 1}, evidence="emulated"):
        command("history", "add", "history.db", path, status=2)
    assert not Path("history.db").exists()


def test_a_regression_stands_until_it_is_accepted(command, results_file):
    command("history", "add", "history.db", results_file(GOOD, 0))
    command("history", "add", "history.db", "--regressed", results_file(BAD, 1))
    tonight = results_file(BAD, 2)
    assert "2026-01-01" in command("compare", "history.db", tonight, status=1).out
    listed = command("history", "list", "history.db").out.splitlines()
    number, _, state, _, machine, backend, commit, *_ = listed[1].split("\t")
    assert (state, machine, backend, commit) == ("regressed", "lab", "mine", "c000000001")
    assert "no run 9" in command("history", "accept", "history.db", number, 9, status=2).err
    command("compare", "history.db", tonight, status=1)
    command("history", "accept", "history.db", number)
    command("compare", "history.db", tonight)


def test_the_last_good_run_is_an_earlier_one_of_the_same_series(command, results_file):
    tonight = results_file(BAD, 5)
    others = [
        results_file(BAD, 3, machine="other"),
        results_file(BAD, 3, backend="'); DROP TABLE runs; --"),
        results_file(BAD, 3, selectors=["cast"]),
        results_file(BAD, 6),
    ]
    command("history", "add", "history.db", tonight, *others)
    strict = command("compare", "history.db", tonight, "--strict", status=2)
    assert "no earlier good run" in strict.err
    first = command("compare", "history.db", tonight).out
    assert first.endswith("\nnothing was compared\n")
    command("history", "add", "history.db", results_file(GOOD, 2), results_file(BAD, 1))
    command("compare", "history.db", tonight, status=1)


def test_the_order_of_selectors_makes_no_other_series(command, results_file):
    command("history", "add", "history.db", results_file(GOOD, selectors=["cast", "add"]))
    tonight = results_file(BAD, 1, selectors=["add", "Cast", "add"])
    assert "2 cases compared" in command("compare", "history.db", tonight, status=1).out
    assert "new series" not in command("history", "add", "history.db", tonight).out


@pytest.mark.parametrize("started", ["2026-01-02T01:48:00Z", "1970-01-01T00:00:00Z"])
def test_a_clock_that_is_behind_hides_no_regression(command, results_file, started):
    command("history", "add", "history.db", results_file(GOOD, 1))
    tonight = results_file(BAD, 2, started=started)
    assert "check the clocks" in command("compare", "history.db", tonight, status=1).out
    command("history", "add", "history.db", tonight)
    command("compare", "history.db", tonight, status=1)


def test_a_run_whose_clock_was_behind_can_be_accepted(command, results_file):
    command("history", "add", "history.db", results_file(GOOD, 1))
    behind = results_file(BAD, 1, started="2026-01-02T01:48:00Z")
    command("history", "add", "history.db", behind, "--regressed")
    command("history", "accept", "history.db", 2)
    command("compare", "history.db", results_file(BAD, 2))


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"machine": "lab-2"}, "machine ('lab' there, 'lab-2' here)"),
        ({"selectors": ["cast"]}, "selectors ('' there, 'cast' here)"),
        ({"full": True}, "use of --full ('no' there, 'yes' here)"),
    ],
)
def test_a_near_match_is_named(command, results_file, fields, said):
    command("history", "add", "history.db", results_file(GOOD))
    tonight = results_file(BAD, 1, **fields)
    assert said in command("compare", "history.db", tonight, "--strict", status=2).err
    assert said in command("compare", "history.db", tonight).out
    assert said in command("history", "add", "history.db", tonight).out


@pytest.mark.parametrize(
    "case",
    [
        None,
        "skipped",
        {"status": "failed", "cause": "skipped"},
        {"status": "passed", "checked": 0, "skipped_calls": 3},
    ],
)
def test_a_run_in_which_nothing_ran_is_refused(command, results_file, case):
    run = results_file({"add/f32/f32/values": case} if case else {})
    assert "nothing ran" in command("history", "add", "history.db", run, status=2).err
    assert not Path("history.db").exists()


def test_classes_are_kept(command, results_file):
    def night(number, ulps):
        classes = [{"cause": "tail", "wrong": 2, "worst_ulps": ulps}]
        case = {"status": "known", "cause": "tail", "wrong": 2, "classes": classes}
        return results_file({"add/f32/f32/values": case}, number, warnings=["w"], unchecked={})

    command("history", "add", "history.db", night(0, 1))
    with open_history(Path("history.db")) as history:
        assert history.load(history.entries()[0]) == read_run(night(0, 1))
    assert "1 -> 5 ulp" in command("compare", "history.db", night(1, 5), status=1).out


def test_a_released_history_knows_its_own_runs(command, root):
    frozen = root / "ci/tests/frozen"
    shutil.copyfile(frozen / "history.db", "history.db")
    files = frozen / "results.json", frozen / "bench.json"
    assert "added 0 runs" in command("history", "add", "history.db", *files).out


def test_one_slow_night_does_not_lower_the_baseline_unless_it_is_accepted(command, bench_file):
    nights = [bench_file({"add/f32": rate}, night) for night, rate in enumerate([2, 2, 1, 1])]
    command("history", "add", "history.db", *nights[:3])
    command("compare", "history.db", nights[3], status=1)
    command("history", "accept", "history.db", 3)
    command("compare", "history.db", nights[3])


def test_losing_an_instruction_set_is_a_slowdown(command, bench_file):
    command("history", "add", "history.db", bench_file({"add/f32": 2}, device="avx512"))
    tonight = bench_file({"add/f32": 1}, night=1, device="baseline")
    assert "device was 'avx512'" in command("compare", "history.db", tonight, status=1).out


def test_a_better_copy_is_no_change_of_machine_and_hides_no_step(command, bench_file):
    files = [bench_file({"add/f32": 2}, night, copy=40) for night in range(10)]
    files += [bench_file({"add/f32": 3}, n, copy=60, copy_method="fastest") for n in range(10, 20)]
    command("history", "add", "history.db", *files)
    with open_history(Path("history.db")) as history:
        (trend,) = trends(history, [read_run(files[-1])])
    assert [list(event.changes) for event in trend.events] == [[Kind.FASTER]]


def test_trends_name_the_commits_of_a_step(command, results_file, bench_file):
    files = []
    for night in reversed(range(30)):
        # The machine slows the copy too, so it makes no step and hides none.
        machine = (0.6 if night >= 22 else 1) * (1 + night % 3 / 10)
        rates = {"add/f32": machine * (2 if night < 12 else 1.5), "add/f16": machine * 3}
        files.append(bench_file(rates, night, copy=40 * machine))
        files.append(results_file(BAD if 5 <= night < 8 else GOOD, night))
    command("history", "add", "history.db", *files)
    with open_history(Path("history.db")) as history:
        found = {
            (event.commits, kind, change.id)
            for trend in trends(history, [read_run(files[0])])
            for event in trend.events
            for kind, changes in event.changes.items()
            for change in changes
        }
    assert found == {
        ("c000000004..c000000005", Kind.NEW_FAILURE, "cast/f32/f16/values"),
        ("c000000007..c000000008", Kind.FIXED, "cast/f32/f16/values"),
        ("c000000011..c000000012", Kind.SLOWER, "add/f32/elements:1024"),
    }
    command("report", files[0], "--history", "history.db", "--html", "h", "--markdown", "m")
    for output in "hm":
        assert "c000000011..c000000012" in Path(output).read_text()


@pytest.mark.parametrize(
    "levels",
    [[(1, 365)], [(1, 200), (0.8, 165)], [(1, 3), (0.5, 3)], [(1, 90), (0.7, 4), (1, 50), (2, 9)]],
)
def test_steps_are_found_where_they_are(levels):
    values = np.concatenate([np.full(nights, level) for level, nights in levels])
    noise = np.random.default_rng(1).lognormal(0, 0.02, len(values))
    expected = np.cumsum([nights for _, nights in levels])[:-1].tolist()
    assert [step.at for step in find_steps(values * noise)] == expected


def test_noise_and_odd_nights_are_no_steps():
    random = np.random.default_rng(2)
    for _ in range(200):
        values = random.lognormal(0, 0.1, 365)
        values[[0, 100, 200, 201, 364]] /= 3
        assert find_steps(values) == []
