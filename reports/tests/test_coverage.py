"""Every format says what went unchecked, and shows the classes of a failure by fault."""

import csv
import html
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt


@pytest.fixture
def texts(command):
    """What a reader sees of each format. The page's scripts and data do not count."""

    def write(run):
        command("report", run, "--html", "h", "--markdown", "m", "--csv", "c")
        page = re.sub(r"<(script|style).*?</\1>", "", Path("h").read_text(), flags=re.S)
        summary = MarkdownIt("commonmark").render(Path("m").read_text())
        page, summary = (html.unescape(re.sub("<[^>]*>", "", each)) for each in (page, summary))
        return page, summary, Path("c").read_text()

    return write


def rows():
    return {row["id"]: row for row in csv.DictReader(Path("c").read_text().splitlines())}


def test_what_went_unchecked_and_why(texts, results_file):
    cases = {
        "add/f32/f32/values": {"status": "passed", "checked": 5},
        "add/f16/f16/values": {"status": "skipped", "reason": "no f16 here"},
        "add/f32/f32/huge": {"status": "skipped", "reason": "needs 9 GiB", "machine_limit": True},
        "add/f32/f32/layout": {
            "status": "passed",
            "checked": 5,
            "skipped_calls": 12,
            "unchecked": ["strides are refused"],
        },
        "cast/f32/bf16/sweep": {"status": "declared", "checked": 5, "sampled": True},
    }
    page, summary, table = texts(results_file(cases, partial_pack=True, warnings=["Mind <this>."]))
    for text in page, summary, table:
        for said in (
            "no f16 here",
            "needs 9 GiB (a limit of the machine)",
            "strides are refused",
            "only a sample of the sweep",
            "The pack is partial",
            "Mind <this>.",
        ):
            assert said in text
    for text in page, summary:
        assert "2 cases skipped, 12 calls declined, 1 case sampled, cases missing from" in text
    found = rows()
    assert found["cast/f32/bf16/sweep"]["sampled"] == "true"
    assert found["add/f32/f32/layout"]["skipped_calls"] == "12"
    assert found["add/f32/f32/values"]["unchecked"] == ""


def test_a_whole_run_has_no_such_note(texts, results_file):
    page, summary, _ = texts(results_file({"add/f32/f32/values": "passed"}))
    assert "Not checked" not in page + summary


def fault(cause, wrong, **fields):
    example = {"inputs": ["f32:1"], "expected": "f32:2", "actual": f"f32:{cause}-actual"}
    examples = [example | {"context": f"{cause}-context"}]
    return {"cause": cause, "wrong": wrong, "examples": examples, **fields}


@pytest.mark.parametrize("status", ["failed", "known"])
def test_classes_are_grouped_by_fault(texts, results_file, status):
    both = [fault("wraps", 3, nans=3), fault("ties", 1290, worst_ulps=1)]
    cases = {
        "add/f32/f32/values": {"status": status, "cause": "wraps,ties", "classes": both},
        "add/f16/f16/values": {"status": status, "cause": "ties", "classes": [fault("ties", 4)]},
    }
    page, summary, table = texts(results_file(cases))
    for text in page, summary, table:
        for said in "wraps-actual", "wraps-context", "ties-actual", "1,290 wrong, up to 1 ulp off":
            assert said in text
    assert re.search(r"ties\s+2 cases", page) and re.search(r"wraps\s+1 case\b", page)
    assert "2 cases: ties" in summary and "1 case: wraps" in summary
    assert rows()["add/f32/f32/values"]["classes"].startswith("wraps: 3 wrong, 3 with NaN")


def test_unpinned_and_thread_dependent_cases_are_named(texts, results_file):
    cases = {
        "add/f32/f32/values": {"status": "known", "cause": "tail", "unpinned": True},
        "sum/f32/values": {"status": "passed", "varies_with_threads": True},
    }
    page, summary, _ = texts(results_file(cases))
    assert all("--write-known" in text and "thread count" in text for text in (page, summary))
    assert rows()["add/f32/f32/values"]["unpinned"] == "true"
    assert rows()["sum/f32/values"]["varies_with_threads"] == "true"
