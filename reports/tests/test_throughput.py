"""Who is fastest, what a dtype buys, and the accuracy beside a speed."""

import json
import re
from html import unescape
from pathlib import Path

import pytest

from dtcheck.reports import dtype_gains, speed_plots
from dtcheck.reports.ranking import make_groups
from dtcheck.reports.report import gather
from dtcheck.reports.speed_tables import Comparison
from dtcheck.reports.throughput import join_parts

ADD, SMALL, LARGE = "add/f32/f32", "/elements:1024", "/elements:65536"
FROZEN = Path(__file__).parents[2] / "ci/tests/frozen"


def compared(*files):
    return Comparison(make_groups(join_parts(gather(list(files), None).timed)))


def only_row(*files):
    ((row,),) = (table.rows for table in compared(*files).tables)
    return row


def said(verdict):
    text = "; ".join(filter(None, [verdict.who, verdict.margin, *verdict.notes]))
    return text.replace("\N{MULTIPLICATION SIGN}", "x")


def text_of(path):
    body = re.sub(r"(?s)<(style|script).*?</\1>", "", Path(path).read_text())
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())


@pytest.fixture
def adds(timings):
    """A file for each backend that is named, with its speeds on one kernel."""
    return lambda **speeds: [timings({ADD + SMALL: each}, backend=b) for b, each in speeds.items()]


@pytest.mark.parametrize(
    ("speeds", "expected"),
    [
        ({"a": [2, 2, 2], "b": [6, 6, 6], "c": [3, 3, 3]}, "b; 2.00x as fast as c"),
        ({"a": [8, 10, 12], "b": [7, 8, 11]}, "tie: a, b"),
        ({"a": [9.9, 10, 12], "b": [7, 8, 11]}, "a; 1.25x as fast as b"),
        ({"a": [10, 10], "b": [9.95, 9.95]}, "tie: a, b"),
        (
            {"a": [8, 10, 12], "b": [7, 8, 11], "c": [2, 2]},
            "tie: a, b; each at least 4.00x as fast as c",
        ),
        ({"a": [2], "b": [1, 1]}, "a; 2.00x as fast as b; timed once"),
    ],
)
def test_the_winner_and_its_lead(adds, speeds, expected):
    assert said(only_row(*adds(**speeds)).verdict) == expected


def test_each_run_has_its_share_of_the_fastest(adds):
    cells = only_row(*adds(a=2, b=8, c=4)).cells
    assert [(cell.figure, cell.beside, cell.place) for cell in cells] == [
        ("2.00", "25%", ""),
        ("8.00", "100%", "first"),
        ("4.00", "50%", ""),
    ]


@pytest.mark.parametrize(
    ("fields", "case", "flaw"),
    [
        ({"label": "wrong: element 3"}, "passed", "wrong"),
        ({"label": "suspect: too fast"}, "passed", "suspect"),
        ({}, "failed", "failed"),
        ({}, "known", "known failure"),
    ],
)
def test_a_flawed_kernel_never_wins_and_is_named(adds, timings, results_file, fields, case, flaw):
    fast = timings({ADD + SMALL: 9}, fields, backend="mine"), results_file({f"{ADD}/values": case})
    row = only_row(*fast, *adds(a=2, b=1))
    assert said(row.verdict) == f"a; 2.00x as fast as b; not ranked: mine (faster, but {flaw})"
    assert (row.cells[0].flaw, row.cells[0].place) == (flaw, "")
    assert compared(*fast, *adds(a=2, b=1)).tallies[0][1].faster_but_barred == 1
    assert compared(*fast, *adds(a=2)).tallies == []


@pytest.mark.parametrize(
    "other", [LARGE, f"{SMALL}/layout:transposed", f"{SMALL}/shape:32x32", f"{SMALL}/scales:row"]
)
def test_only_like_is_compared_with_like(adds, timings, other):
    comparison = compared(*adds(a=1), timings({ADD + other: 2}, backend="b"))
    verdicts = [said(row.verdict) for table in comparison.tables for row in table.rows]
    assert verdicts == ["a; nothing to compare with", "b; nothing to compare with"]


def test_each_machine_has_a_winner_and_threads_are_named(adds, timings):
    far = [
        timings({ADD + SMALL: x}, backend=b, machine="far", threads="8")
        for b, x in (("b", 12), ("a", 4))
    ]
    row = only_row(*adds(a=2, b=1), *far)
    assert list(map(said, row.group_verdicts)) == ["a; 2.00x as fast as b", "b; 3.00x as fast as a"]
    assert said(row.verdict) == (
        "b on far with 8 threads; 3.00x as fast as a on far with 8 threads; threads differ"
    )
    assert [cell.place for cell in row.cells] == ["leads", "", "", "first"]


def test_a_backend_that_leads_on_two_machines_is_set_beside_the_next(command, adds, timings):
    slow = timings({ADD + SMALL: 2}, {"includes_adapter": 1}, backend="b")
    files = *adds(a=8, c=1), slow, timings({ADD + SMALL: 4}, backend="a", machine="far")
    assert said(only_row(*files).verdict) == (
        "a on lab; 2.00x as fast as a on far, and 4.00x as fast as b on lab (includes adapter); "
        "not the library's ratio"
    )
    command("report", *files)
    assert "as fast as b on lab* not checked * includes adapter" in text_of("report.html")


def test_a_backend_that_is_given_twice(adds, timings):
    assert said(only_row(*adds(a=1), *adds(a=3)).verdict) == "a, run 2; 3.00x as fast as a, run 1"
    parts = compared(*adds(a=1), timings({ADD + LARGE: 3}, backend="a"))
    assert [cell.figure for cell in parts.tables[0].rows[0].cells] == ["1.00", "3.00"]


def test_a_product_counts_two_operations_a_term(timings):
    row = only_row(timings({"matmul/f32/f32" + SMALL: 21}))
    assert (row.cells[0].figure, row.about) == ("42.0", "G operations/s")


def test_an_adapter_is_labelled_wherever_its_speed_is(command, timings):
    speeds = {f"add/{d}/{d}{size}": 1 for d in ("f16", "f32") for size in (SMALL, LARGE)}
    slow = timings(speeds, {"includes_adapter": 1}, backend="slow")
    fast = timings(dict.fromkeys(speeds, 2), backend="fast")
    command("report", slow, fast, "--html", "h", "--markdown", "m")
    html, summary = Path("h").read_text(), Path("m").read_text()
    cells = re.findall(r'data-name="(\w+)"( title="[^"]*")?>(.*?)</td>', html)
    assert len(cells) == 2 * (4 + 2)  # speeds and gains
    for name, tooltip, cell in cells:
        assert ("includes adapter" in tooltip) == ("includes adapter" in cell) == (name == "slow")
    points = re.findall(r"<title>(\w+), (.*?)</title>", html)
    assert {(name, "includes adapter" in text) for name, text in points} == {
        ("slow", True),
        ("fast", False),
    }
    assert text_of("h").count("slow includes adapter") == 2  # the names of its lines
    assert "slow* not checked * includes adapter: not the library's ratio" in text_of("h")
    assert "as fast as slow (includes adapter); not the library's ratio" in summary
    assert "(includes adapter) | not checked |" in summary


@pytest.mark.parametrize(
    ("kernel", "cases", "expected"),
    [
        (ADD, {"values": {}, "layout": {}}, "exact"),
        (ADD, {}, "not checked"),
        (ADD, {"values": {"status": "skipped"}}, "not checked: skipped"),
        (ADD, {"values": {"status": "failed", "cause": "skipped"}}, "not checked: skipped"),
        (ADD, {"values": {}, "layout": {"status": "failed", "cause": "tail"}}, "failed: tail"),
        (ADD, {"values": {"status": "known", "cause": "tail"}}, "known failure: tail"),
        (ADD, {"values": {"checked": 9, "skipped_calls": 1}}, "exact, partly checked"),
        (ADD, {"layout": {}}, "exact, partly checked"),
        (ADD, {"values": {"status": "declared", "departures": {"a": "b"}}}, "passed, with a=b"),
        (f"{ADD}/layout:strided", {"values": {}}, "exact, layout not checked"),
        (f"{ADD}/layout:strided", {"values": {}, "layout": {}}, "exact"),
        ("exp/f32", {"values": {"max_ulp": 0.6}, "layout": {"max_ulp": 0.8}}, "≥0.80 ulp"),
        ("exp/f16", {"values": {"max_ulp": 0.5, "accuracy": {"inputs": "all"}}}, "0.50 ulp"),
        ("sum/f16", {"values": {}}, "passed"),
        ("sum/i8", {"values": {}}, "exact"),
    ],
)
def test_accuracy_stands_beside_speed(timings, results_file, kernel, cases, expected):
    selector, mark, layout = kernel.partition("/layout:")
    listed = {f"{selector}/{check}": {"status": "passed"} | case for check, case in cases.items()}
    results = results_file(listed | {"abs/f32/values": "passed"})
    row = only_row(timings({selector + SMALL + mark + layout: 1}), results)
    assert row.cells[0].accuracy.text == expected


@pytest.mark.parametrize(
    ("context", "after_a_failure"),
    [
        ({"backend": "other"}, "not checked"),
        ({"machine": "far"}, "not checked"),
        ({"device": "gpu"}, "failed on another device or version: unknown"),
        ({"backend_version": "2.0"}, "failed on another device or version: unknown"),
    ],
)
def test_a_pass_elsewhere_is_no_check(timings, results_file, save, context, after_a_failure):
    for status, expected in ("passed", "not checked"), ("failed", after_a_failure):
        document = json.loads(results_file({f"{ADD}/values": status}).read_text())
        document["backend"]["device"] = "cpu"
        row = only_row(timings({ADD + SMALL: 1}, **context), save(document))
        assert row.cells[0].accuracy.text == expected


@pytest.mark.parametrize("with_results", [False, True])
def test_what_was_not_checked_is_never_counted_as_no_failure(command, with_results):
    files = [FROZEN / "bench.json", *[FROZEN / "results.json"] * with_results]
    command("report", *files, "--html", "h", "--markdown", "m")
    for text in (
        text_of("h").rpartition("Throughput")[2],
        Path("m").read_text().partition("## Thr")[2],
    ):
        assert "not checked" in text and not re.search(r"\b0 (failed|wrong)|\| 0 \|", text)


@pytest.mark.parametrize(
    ("name", "baseline"),
    [
        ("add/f16/f16/layout:strided", "add/f32/f32/layout:strided"),
        ("divide/bf16/scalar", "divide/f32/scalar"),
        ("quantize_blocked/f16/u4/f16", "quantize_blocked/f32/u4"),
        ("matmul/u8/i8", "matmul/f32/f32"),
        ("scaled_matmul/bf16/i4/bf16/shape:batch4/scales:group", "matmul/f32/f32/shape:batch4"),
        ("block_matmul/q4_k/f32/shape:vector", "matmul/f32/f32/shape:vector_nk"),
        ("sum/f32", None),
        ("cast/f16/f32", None),
    ],
)
def test_the_f32_form_of_a_kernel(name, baseline):
    pair = dtype_gains.pair_of(name)
    assert (pair and pair.baseline) == baseline


def test_what_a_dtype_buys(timings, results_file):
    speeds = {ADD: 2, "add/f16/f16": 4, "sum/f32": 1, "sum/f16": 8, "exp/f32": 1, "exp/f16": 50}
    speeds |= {"add/i8/i8": [1, 2.2, 3], "log/f16": 1}
    bench = timings({name + SMALL: speed for name, speed in speeds.items()})
    comparison = compared(bench, results_file({"exp/f16/values": "failed"}))
    (gains,) = dtype_gains.gains(comparison)
    cells = {row.name: row.cells[0] for row in gains.dtypes.rows + gains.kernels.rows}
    assert {name: (cell.figure[:-1], cell.beside, cell.flaw) for name, cell in cells.items()} == {
        "f16": ("4.00", "", ""),
        "i8": ("1.10", "tie", ""),
        "add/f16/f16": ("2.00", "", ""),
        "add/i8/i8": ("1.10", "tie", ""),
        "exp/f16": ("50.0", "", "failed"),
        "sum/f16": ("8.00", "", ""),
    }
    assert cells["f16"].detail.split() == ["2", "kernels,", "1", "left", "out"]
    assert dtype_gains.missing_baselines(comparison) == ["log/f32"]


def test_a_page_says_what_to_time_for_its_empty_parts(command, timings):
    command("report", timings({"add/f16/f16" + SMALL: 1}))
    text = text_of("report.html")
    assert f"also time {ADD}." in text and "No kernel was timed at two sizes" in text


def test_twelve_lines_and_the_limit_have_names_that_do_not_collide(timings):
    speeds = {ADD + SMALL: 1, ADD + LARGE: 2}
    files = [timings(speeds, backend=f"library {number} of a long name") for number in range(12)]
    (chart,) = speed_plots.charts(compared(*files))[0]["add"]
    labelled = chart.labelled(chart.panels[0])
    assert len({(line.style, line.marker) for line, _ in labelled}) == 13
    limit, _ = labelled[0]
    assert (limit.name, [point.y for point in limit.points]) == ("copy limit", [25, 25])
    bottom = 0
    for line, top in labelled:
        assert top >= bottom - 1e-6
        bottom = top + line.label_height
    assert bottom <= chart.height + 1e-6


def test_many_kernels_fold_and_their_charts_are_limited(command, timings, monkeypatch):
    monkeypatch.setattr(speed_plots, "MOST_CHARTS", 3)
    names = [f"{op}/u{bits}{size}" for op in "abc" for bits in range(30) for size in (SMALL, LARGE)]
    command("report", *(timings(dict.fromkeys(names, x), backend=f"b{x}") for x in (1, 2)))
    text = text_of("report.html")
    assert "c 30 kernels: b2 is fastest in 30 of 30" in text and "c/u29" in text
    assert "87 more charts" in text
    assert re.findall(r"<figcaption><code>(\w)/", Path("report.html").read_text()) == list("abc")


def test_a_run_of_skips_does_not_say_that_nothing_failed(command, results_file):
    command("report", results_file({f"{ADD}/values": "skipped"}), "--html", "h", "--markdown", "m")
    assert "0 failed" not in text_of("h") and "Not checked: no case ran" in text_of("h")
    assert "| 0 | 0 | not checked | 0 | 1 |" in Path("m").read_text()
