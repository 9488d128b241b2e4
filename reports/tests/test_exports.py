"""The Markdown summary and the CSV table."""

import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dtcheck.reports.errors import printable
from dtcheck.reports.wording import markdown_code, markdown_text

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = '=1+1 | <b>x</b> [a](b) `c` *d* &amp; "e",\n# f'


def tokens(text):
    blocks = MARKDOWN.parse(text)
    return blocks + [child for block in blocks for child in block.children or []]


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_the_default_output_is_a_page_whose_path_is_printed(command, results_file):
    run = results_file({"cast/f32/f16/values": "passed"})
    assert command("report", run).out == "report.html\n"
    assert command("report", run, "--csv", "a.csv").out == "a.csv\n"
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "report.html"]


def test_the_summary_leads_with_the_verdict_and_groups_by_cause(command, results_file):
    truncates = {"status": "failed", "cause": "rounding=toward_zero", "reproduce": "dtcheck run x"}
    cases = {
        "add/f32/f32/values": {"status": "failed", "cause": "tail"},
        "cast/f32/bf16/values": truncates,
        "cast/f64/bf16/values": truncates,
        "cast/f64/f32/values": "passed",
    }
    command("report", results_file(cases), "--markdown", "summary.md")
    text = Path("summary.md").read_text()
    expected = [
        "| mine on lab | **does not conform** | 1 | 0 | 3 | 0 | 0 |",
        "**2 cases:** `rounding=toward_zero`",
        "`dtcheck run x`",
        "**1 case:** `tail`",
    ]
    assert sorted(expected, key=text.index) == expected


def test_names_and_messages_stay_text(command, results_file, bench_file):
    def summary(text):
        example = {"inputs": [text], "expected": text, "actual": text}
        fields = dict.fromkeys(["cause", "explanation", "reproduce"], text)
        case = {"status": "failed", "examples": [example], **fields}
        classes = [{"cause": text, "explanation": text, "examples": [example | {"context": text}]}]
        cases = {
            text: case,
            f"{text}/known": case | {"status": "known", "classes": classes},
            f"{text}/skipped": {"status": "skipped", "reason": text},
            f"{text}/declined": {"status": "passed", "unchecked": [text]},
        }
        run = results_file(cases, backend=text, machine=text, verdict=text, warnings=[text])
        timed = bench_file({"add/f32": 1}, backend=text)
        command("report", run, timed, "--markdown", "summary.md", "--csv", "table.csv")
        return tokens(Path("summary.md").read_text())

    plain, hostile = summary("x"), summary(HOSTILE)
    assert [token.type for token in hostile] == [token.type for token in plain]
    assert f"{printable(HOSTILE)} on lab" in [token.content for token in hostile]
    assert [row["backend"] for row in table("table.csv")] == [f"'{printable(HOSTILE)}"] * 5
    assert not any(cell.startswith("=") for row in table("table.csv") for cell in row.values())


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("ab 1.-+=#>`*_[]()<!&;|~\\\n", min_size=1).filter(str.strip))
def test_any_text_survives_markdown(text):
    line = printable(text).strip()
    for written, kind in (markdown_text(text), "text"), (markdown_code(text), "code_inline"):
        _, inline, _ = MARKDOWN.parse(written)
        assert [(child.type, child.content.strip()) for child in inline.children] == [(kind, line)]


def test_each_machine_is_compared_with_its_own_copy(command, results_file, bench_file):
    rates = {"cast/f32/f16": 5, "cast/f32/bf16": 2, "add/f32/f32": 1}
    command(
        "report",
        bench_file(rates, copy=40, machine="small", wrong=("add",)),
        bench_file(rates, copy=200, machine="large"),
        bench_file(rates, machine="emulator", evidence="emulated"),
        results_file({"cast/f32/bf16/layout": "failed"}, machine="large"),
        "--csv",
        "table.csv",
    )
    kernels = [row for row in table("table.csv") if row["kind"] == "kernel"]
    rows = {(row["machine"], row["id"].removesuffix("/elements:1024")): row for row in kernels}
    assert {machine for machine, _ in rows} == {"small", "large"}
    for machine, share in ("small", 0.5), ("large", 0.1):
        row = rows[machine, "cast/f32/f16"]
        assert float(row["share_of_copy"]) == pytest.approx(share, rel=0.02)
        low, middle, high = (float(row[f"items_per_second{end}"]) for end in ("_q1", "", "_q3"))
        assert 4.9e9 < low < middle < high < 5.1e9
    failed = {key for key, row in rows.items() if row["status"] == "failed"}
    assert failed == {("small", "add/f32/f32"), ("large", "cast/f32/bf16")}
