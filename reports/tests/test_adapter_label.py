"""Times that include a Python backend's adapter are labelled, and never compared with others."""

import csv
import json
from pathlib import Path

import pytest

ADD, SUM = "add/f32/f32", "sum/f32"


@pytest.fixture
def timed(bench_file, save):
    """`way` is c, prepared, adapter, mixed (the adapter in `add` alone), or old for no mark."""

    def write(way, rate=10, night=0, **context):
        if way != "old":
            context["language"] = "c" if way == "c" else "python"
        document = json.loads(bench_file({ADD: rate, SUM: rate}, night, **context).read_text())
        for entry in document["benchmarks"] if way != "old" else []:
            is_add = entry["name"].startswith(ADD)
            entry["includes_adapter"] = float(way == "adapter" or (way == "mixed" and is_add))
        return save(document)

    return write


@pytest.mark.parametrize(
    ("first", "second", "backend"),
    [
        ("adapter", "prepared", "mine"),
        ("adapter", "c", "mine"),
        ("old", "prepared", "mine"),
        ("old", "adapter", "mine"),
        ("old", "prepared", "torch"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_unlike_times_are_not_compared(command, timed, first, second, backend, order):
    was, now = (first, second)[::order]
    old, new = timed(was, 10, backend=backend), timed(now, 2, 1, backend=backend)
    assert "the speed of 2 kernels was not compared" in command("compare", old, new, status=2).err
    command("history", "add", "h.db", old)
    said = command("compare", "h.db", new).out
    assert "timed another way, so not compared (2)" in said
    assert said.endswith("\nnothing was compared\n")
    command("compare", "h.db", new, "--strict", status=2)


@pytest.mark.parametrize(
    ("was", "now", "backend", "is_labelled"),
    [
        ("old", "c", "mine", False),
        ("old", "old", "mine", False),
        ("c", "prepared", "mine", False),
        ("prepared", "prepared", "mine", False),
        ("adapter", "adapter", "mine", True),
        ("old", "adapter", "numpy", True),
    ],
)
def test_like_times_are_compared(command, timed, was, now, backend, is_labelled):
    command("history", "add", "h.db", timed(was, 10, backend=backend))
    said = command("compare", "h.db", timed(now, 2, 1, backend=backend), status=1).out
    assert "slowdowns (2)" in said
    assert ("(includes adapter)" in said) == is_labelled


def test_each_kernel_is_held_to_its_own_kind(command, timed):
    said = command("compare", timed("prepared"), timed("mixed", 2, 1), status=1).out
    assert f"slowdowns (1), a regression:\n    {SUM}/" in said
    assert said.endswith("1 regression; 1 kernel not compared\n")


def test_a_baseline_pools_no_unlike_night(command, timed):
    command("history", "add", "h.db", timed("prepared", 10), timed("adapter", 2, 1))
    assert command("compare", "h.db", timed("adapter", 2, 2)).out.endswith("\nno regression\n")


def test_a_trend_has_no_step_where_the_way_changed(command, timed):
    nights = [timed(*(("old", 2) if n < 4 else ("prepared", 10)), n) for n in range(8)]
    command("history", "add", "h.db", *nights)
    command("report", nights[-1], "--history", "h.db", "--markdown", "s.md")
    summary = Path("s.md").read_text()
    assert "timed another way, so not compared (2)" in summary
    assert "times as long" not in summary


def test_a_step_that_includes_the_adapter_says_so(command, timed):
    nights = [timed("adapter", 10 if n < 4 else 2, n) for n in range(8)]
    command("history", "add", "h.db", *nights)
    command("report", nights[-1], "--history", "h.db", "--markdown", "s.md")
    assert "(includes adapter)`: takes" in Path("s.md").read_text()


@pytest.mark.parametrize(
    ("way", "backend", "flags", "remark"),
    [
        ("mixed", "mine", ["true", "false"], "partly includes adapter"),
        ("c", "numpy", ["false", "false"], ""),
        ("old", "jax", ["true", "true"], "includes adapter"),
        ("old", "cpu", ["false", "false"], ""),
        ("old", "mine", ["", ""], ""),
    ],
)
def test_the_table_and_the_history_have_the_label(command, timed, way, backend, flags, remark):
    file = timed(way, backend=backend)
    command("report", file, "--csv", "t.csv")
    rows = csv.DictReader(Path("t.csv").read_text("utf-8-sig").splitlines())
    assert [row["includes_adapter"] for row in rows] == flags
    command("history", "add", "h.db", file)
    assert command("history", "list", "h.db").out.endswith(f"\t{remark}\n")


def test_a_report_warns_of_times_that_may_include_an_adapter(command, timed):
    ours = timed("old", backend="cpu"), timed("c", backend="plugin")
    command("report", timed("old"), *ours, "--html", "h", "--markdown", "m")
    for text in Path("h").read_text(), Path("m").read_text():
        assert "does not say what the times of mine include" in text
