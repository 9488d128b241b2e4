"""Files in the formats of docs/formats.md, and the commands that read them."""

import itertools
import json
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest

from dtcheck.reports import slowdowns
from dtcheck.reports.__main__ import main


def night_of(night):
    return (datetime(2026, 1, 1, 2, tzinfo=UTC) + timedelta(days=night)).isoformat()


def commit_of(night):
    return f"c{night:09d}".ljust(40, "0")


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    folder, numbers = tmp_path_factory.mktemp("runs"), itertools.count()

    def write(document):
        path = folder / f"{next(numbers)}.json"
        path.write_text(json.dumps(document))
        return path

    return write


@pytest.fixture(scope="session")
def results_file(save):
    """`cases` maps an id to a status, or to the fields of a case."""

    def write(cases, night=0, backend="mine", machine="lab", **fields):
        listed = [
            {"id": name, "index": index, **({"status": case} if isinstance(case, str) else case)}
            for index, (name, case) in enumerate(cases.items())
        ]
        failed = any(case["status"] == "failed" for case in listed)
        document = {
            "format": "dtcheck-results",
            "version": 1,
            "commit": commit_of(night),
            "started": night_of(night),
            "machine": {"name": machine, "cpu": "Some CPU"},
            "backend": {"name": backend, "version": "1.0", "evidence": "native"},
            "verdict": "does not conform" if failed else "conforms",
            "cases": listed,
        }
        return save(document | fields)

    return write


@pytest.fixture(scope="session")
def bench_file(save):
    """`rates` maps `op/dtype` to its billions of items a second; each item moves 4 bytes.

    `interrupted` is the share of repetitions that take four times as long."""

    def write(
        rates, night=0, copy=40, noise=0.01, repetitions=10, interrupted=0, wrong=(), **context
    ):
        random = np.random.default_rng(night)
        named = {f"{name}/elements:1024": rate for name, rate in rates.items()}
        entries = [
            {
                "name": f"{name}/manual_time",
                "run_type": "iteration",
                "items_per_second": rate * 1e9 * factor,
                "bytes_per_second": rate * 4e9 * factor,
                "bytes": 4096.0,
                "label": "wrong: element 3" if name.startswith(wrong) else "verified",
            }
            for name, rate in (named | {"copy/bytes:4096": copy / 4}).items()
            for factor in random.lognormal(0, noise, repetitions)
            / np.where(random.random(repetitions) < interrupted, 4, 1)
        ]
        entries.append({"name": "x_cv", "run_type": "aggregate", "real_time": float("nan")})
        ours = {
            "format": "dtcheck-bench",
            "format_version": "1",
            "commit": commit_of(night),
            "machine": "lab",
            "cpu": "Some CPU",
            "backend": "mine",
            "threads": "1",
        }
        prefixed = {f"dtcheck_{key}": value for key, value in (ours | context).items()}
        return save({"context": {"date": night_of(night), **prefixed}, "benchmarks": entries})

    return write


@pytest.fixture(scope="session")
def timings(save):
    """`speeds` maps a whole name to its billions of items a second, or to each repetition's.

    An item moves 4 bytes, and the copy moves 100 GB/s. `fields` go into each kernel's entries."""

    def write(speeds, fields=None, **context):
        entries = [
            {"name": name, "items_per_second": each * 1e9, "bytes_per_second": each * 4e9}
            | (fields or {})
            for name, speed in speeds.items()
            for each in (speed if isinstance(speed, list) else [speed] * 2)
        ]
        entries.append({"name": "copy/bytes:4096", "real_time": 41, "bytes_per_second": 1e11})
        ours = {"format": "dtcheck-bench", "machine": "lab", "backend": "mine", "threads": "1"}
        prefixed = {f"dtcheck_{key}": value for key, value in (ours | context).items()}
        return save({"context": {"date": night_of(0), **prefixed}, "benchmarks": entries})

    return write


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(slowdowns, "PAUSES", [0] * len(slowdowns.PAUSES))


@pytest.fixture
def command(capsys, monkeypatch, tmp_path, build):
    """Runs a command in this process, in an empty folder. A refusal must be one line."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DTCHECK_PROGRAM", str(build / "bin" / "dtcheck"))

    def run(*words, status=0):
        actual = main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert actual == status, out + err
        assert status != 2 or (err.startswith("dtcheck: ") and err.count("\n") == 1)
        return SimpleNamespace(out=out, err=err)

    return run
