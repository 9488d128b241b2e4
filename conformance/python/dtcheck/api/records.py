"""Results documents. The program alone decides a verdict and words a summary, so it is asked."""

import json
import os
import platform
import re
import subprocess
import tempfile
import textwrap
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dtcheck.api.errors import Error
from dtcheck.api.program import find_program
from dtcheck.reports.runs import LABEL_WIDTH

Record = dict[str, Any]


def to_json(value: object, default: Callable[[Any], object] | None = None) -> str:
    """The program reads JSON as YAML, which has no surrogate pairs and no raw control codes."""
    text = json.dumps(value, ensure_ascii=False, default=default)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", _escape, text)


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"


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
        path.write_text(to_json(record), encoding="utf-8", errors="replace")
        done = subprocess.run(
            [find_program(), "merge", *flags, path],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    if not done.stdout:
        raise Error(done.stderr.strip().removeprefix("dtcheck: "))
    # It says there why a run that has no failure is no pass.
    return done.stdout + done.stderr.replace("dtcheck: ", "not ok".ljust(LABEL_WIDTH), 1)


def _derivations(cases: Sequence[Record]) -> str:
    texts = dict.fromkeys(case["derivation"] for case in cases if case.get("derivation"))
    lines = [
        line for text in texts for part in text.splitlines() for line in textwrap.wrap(part, 87)
    ]
    return "".join(
        f"{'' if at else 'allowance':{LABEL_WIDTH}}{line}\n" for at, line in enumerate(lines)
    )


def summarize(record: Record) -> str:
    """What `dtcheck run --summary` prints for the record's cases."""
    summary = merge(with_cases(record, record["cases"]))
    findings, label, rest = summary.rpartition("\n" + "cases".ljust(LABEL_WIDTH))
    return f"{findings}\n{_derivations(record['cases'])}{label[1:]}{rest}".strip("\n")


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
    whole["no_command"] = not record.get("command")
    whole["backend"] = {"evidence": "native", **record["backend"]}
    with tempfile.TemporaryDirectory(prefix="dtcheck-") as folder:
        path = Path(folder, "results.json")
        merge(whole, "--json", str(path))
        totals: Record = json.loads(path.read_bytes())
    return totals | whole
