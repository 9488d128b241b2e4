"""Runs the program, and makes a result of what it wrote."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from subprocess import CompletedProcess

from dtcheck.api import cleanup, worst_calls
from dtcheck.api.errors import Error
from dtcheck.api.kernels import Kernels
from dtcheck.api.records import Record
from dtcheck.api.results import Result
from dtcheck.api.running import run_program

# What a case must repeat, for a second run's arrays to stand for those of the first.
REPEATED = ("status", "cause", "checked", "wrong", "max_ulp", "examples")


@dataclass(frozen=True)
class Run:
    """`inline` has the text of a file for some flags, such as --profile."""

    flags: Sequence[str]
    selectors: Sequence[str]
    kernels: Kernels | None
    env: Mapping[str, str]
    inline: Mapping[str, str]

    @contextmanager
    def _arguments(self) -> Iterator[tuple[Path, list[str]]]:
        with cleanup.scratch_folder() as folder:
            files = []
            for flag, text in self.inline.items():
                path = folder / f"inline-{flag.lstrip('-')}"
                path.write_text(text, encoding="utf-8")
                files += [flag, str(path)]
            yield folder, [*files, *self.flags, "--", *self.selectors]

    def case_ids(self) -> list[str]:
        with self._arguments() as (folder, arguments):
            done = run_program(["list", *arguments], self.kernels, self.env)
        if done.returncode:
            raise _error(done, folder)
        return done.stdout.split()

    def results(self, keep_calls: bool = True) -> tuple[Record, dict[str, bytes]]:
        with self._arguments() as (folder, arguments):
            path = folder / "results.json"
            env = {**self.env, "DTCHECK_WORST_CALLS": str(folder) if keep_calls else ""}
            command = ["run", "--summary", "--json", str(path), *arguments]
            done = run_program(command, self.kernels, env)
            text = path.read_bytes().decode(errors="replace") if path.exists() else "{}"
            record = json.loads(
                text.replace(json.dumps(f"{folder}/", ensure_ascii=False)[1:-1], "")
            )
            if not record.get("complete"):
                raise _error(done, folder)
            return record, worst_calls.read_folder(folder)

    def fetch_call(self, case: Record) -> bytes:
        record, calls = replace(self, selectors=[case["id"]]).results()
        (again,) = record["cases"]
        if any(again.get(field) != case.get(field) for field in REPEATED):
            raise Error(
                f"the arrays of {case['id']} were not kept, as the run was long, and it gave other "
                "results when it ran again; check that case alone"
            )
        return calls.get(case["id"], b"")


def _error(done: CompletedProcess[str], folder: Path) -> Error:
    lines = [
        line.removeprefix("dtcheck: ").replace(f"{folder}/", "")
        for line in done.stderr.splitlines()
        if not line.startswith("dtcheck: making the oracle pack")
    ]
    return Error("\n".join(lines) or f"the program ended with status {done.returncode}")


def _rewrite_commands(record: Record, run: Run, reproduce: Callable[[str], str] | None) -> None:
    """No command can run callables, or read a file that was given inline."""
    program = re.compile(r"^('[^']*'|\S+)(?= (run|eval) )")
    if run.kernels or run.inline:
        record |= {"command": "", "no_command": True}
        for case in record["cases"]:
            case.pop("eval", None)
            if case.pop("reproduce", None) and reproduce:
                case["reproduce"] = reproduce(case["id"])
    else:
        for fields in (record, *record["cases"]):
            for key in {"command", "reproduce", "eval"} & fields.keys():
                fields[key] = program.sub("dtcheck", fields[key])


def make_result(
    run: Run, reproduce: Callable[[str], str] | None = None, keep_calls: bool = True
) -> Result:
    """`reproduce` gives the Python that runs a case again, by its id. A worst call that was not
    kept is fetched on demand, by running its case again."""
    record, kept = run.results(keep_calls)
    _rewrite_commands(record, run, reproduce)
    ran = {
        case["id"]: case
        for case in record["cases"]
        if "skipped" not in (case["status"], case.get("cause"))
    }
    # The first call of a run always fits the budget, so a single case has no other to fetch.
    missing = b"" if keep_calls and len(record["cases"]) == 1 else None
    calls = worst_calls.StoredCalls(
        {case_id: kept.get(case_id, missing) for case_id in ran},
        record.get("formats", []),
        lambda case_id: run.fetch_call(ran[case_id]),
    )
    return Result(record, calls)
