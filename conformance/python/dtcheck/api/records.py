"""Results documents. The program alone decides a verdict and words a summary, so it is asked."""

import json
import os
import platform
import subprocess
import tempfile
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dtcheck.api.errors import Error
from dtcheck.api.program import find_program

Record = dict[str, Any]


def read_record(path: Path) -> Record:
    # A backend's message may hold any bytes.
    record: Record = json.loads(path.read_bytes().decode(errors="replace"))
    return record


def with_cases(record: Record, cases: Sequence[Record]) -> Record:
    """A whole run of just these cases, whose totals are still those of `record`."""
    return {
        **record,
        "shard": {"index": 1, "count": 1, "total": len(cases)},
        "cases": [{**case, "index": index} for index, case in enumerate(cases)],
    }


def merge(record: Record, *flags: str) -> str:
    with tempfile.TemporaryDirectory(prefix="dtcheck-") as folder:
        path = Path(folder, "results.json")
        text = json.dumps(record, ensure_ascii=False)
        path.write_text(text, encoding="utf-8", errors="replace")
        done = subprocess.run(
            [find_program(), "merge", *flags, path],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    if not done.stdout:
        raise Error(done.stderr.strip().removeprefix("dtcheck: "))
    return done.stdout


def summarize(record: Record) -> str:
    """What `dtcheck run --summary` prints for the record's cases."""
    return merge(with_cases(record, record["cases"])).strip("\n")


def with_totals(record: Record) -> Record:
    """Completes a record that was made in Python, and needs only `backend` and `cases`."""
    machine = {
        "name": os.environ.get("DTCHECK_MACHINE") or platform.node(),
        "os": f"{platform.system()} {platform.release()}",
        "arch": platform.machine(),
        "cores": os.cpu_count(),
    }
    usual = {
        "format": "dtcheck-results",
        "version": 1,
        "complete": True,
        "started": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "machine": machine,
    }
    whole = with_cases(usual | record, record["cases"])
    whole["backend"] = {"evidence": "native", **record["backend"]}
    with tempfile.TemporaryDirectory(prefix="dtcheck-") as folder:
        path = Path(folder, "results.json")
        merge(whole, "--json", str(path))
        return read_record(path) | whole
