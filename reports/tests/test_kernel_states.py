"""Kernels that are wrong, raised an error, are suspect or were declined."""

import csv
import json
from pathlib import Path

import pytest

NAME = "add/f32/elements:1024"
RATES = {"add/f32": 1, "add/f16": 1}
ERROR = {"error_occurred": True, "error_message": "no luck", "items_per_second": 0}
STATES = [
    (ERROR, "new failures", "failed"),
    ({"label": "wrong: no luck"}, "new failures", "failed"),
    (ERROR | {"label": "wrong: no luck"}, "new failures", "failed"),
    ({"label": "suspect: no luck"}, "too fast to be true", "suspect"),
    ({"skipped": True, "skip_message": "no luck"}, "became skips", "skipped"),
]


@pytest.fixture
def altered(bench_file, save):
    """Changes the last repetition of NAME."""

    def write(fields, rates=RATES, night=1):
        document = json.loads(bench_file(rates, night).read_text())
        *_, last = (each for each in document["benchmarks"] if each["name"].startswith(NAME))
        last.update(fields)
        return save(document)

    return write


@pytest.mark.parametrize(("fields", "heading", "_"), STATES)
@pytest.mark.parametrize("rates", [RATES, {"add/f32": 1}], ids=["among others", "alone"])
def test_it_is_a_regression(command, bench_file, altered, rates, fields, heading, _):
    out = command("compare", bench_file(rates), altered(fields, rates), status=1).out
    assert f"{heading} (1), a regression:\n    {NAME}: " in out
    assert "no luck" in out


@pytest.mark.parametrize(("fields", "_", "status"), STATES)
def test_every_format_says_why(command, altered, fields, _, status):
    command("report", altered(fields), "--html", "h", "--markdown", "m", "--csv", "c")
    assert all("no luck" in Path(name).read_text() for name in "hmc")
    rows = csv.DictReader(Path("c").read_text().splitlines())
    assert {row["id"]: row["status"] for row in rows}[NAME] == status


def test_an_old_error_is_noted_and_is_no_speed(command, altered):
    out = command("compare", altered(ERROR, night=0), altered(ERROR)).out
    assert "no speed in the new run: 1 failed" in out
    alone = altered(ERROR, {"add/f32": 1})
    assert "share no kernel" in command("compare", alone, alone, status=2).err


def test_a_history_keeps_an_error(command, bench_file, altered):
    command("history", "add", "history.db", bench_file(RATES))
    command("compare", "history.db", tonight := altered(ERROR), status=1)
    command("history", "add", "history.db", tonight, "--regressed")
    command("report", tonight, "--history", "history.db", "--markdown", "m", "--html", "h")
    assert f"new failures (1), such as `{NAME}`: no luck" in Path("m").read_text()


@pytest.mark.parametrize("label", ["wrong", "wrong: way round", "wrongly sorted", "suspect: x"])
def test_another_programs_label_is_only_a_label(command, save, label):
    def plain(**fields):
        entries = [{"name": "BM_sort", "real_time": 5 + at / 100, **fields} for at in range(5)]
        return save({"context": {"date": "2026-01-01T00:00:00Z"}, "benchmarks": entries})

    assert command("compare", plain(), plain(label=label)).out.endswith("no regression\n")
    command("report", plain(label=label), "--csv", "c")
    assert [row["status"] for row in csv.DictReader(Path("c").read_text().splitlines())] == [
        "timed"
    ]
