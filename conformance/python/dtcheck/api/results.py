"""What a check returns."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from dtcheck.api import records
from dtcheck.api.errors import Error
from dtcheck.api.worst_calls import NO_CALL, Array, Mask, Output, WorstCall
from dtcheck.reports import runs
from dtcheck.reports.errors import CommandError
from dtcheck.reports.writing import write_whole

__all__ = ["Case", "Result", "WorstCall"]


class Case:
    """One case of a result. Its arrays are those of its worst call."""

    def __init__(
        self, record: records.Record, run: records.Record, calls: Mapping[str, WorstCall]
    ) -> None:
        self._run, self._calls = run, calls
        fields = msgspec.convert(record, runs.Case)
        self.record: dict[str, Any] = record
        self.id: str = fields.id
        self.status: runs.Status = fields.status
        self.cause: str | None = fields.cause or None
        self.explanation: str = fields.explanation
        self.reason: str = fields.reason
        self.max_ulp: float | None = fields.max_ulp
        self.checked: int = fields.checked
        self.wrong_count: int = fields.wrong
        self.classes: list[runs.Fault] = fields.faults
        self.examples: list[runs.Example] = fields.examples
        self.unchecked: list[str] = (
            [fields.reason] if self.status == "skipped" else fields.unchecked
        )
        self.derivation: str = fields.derivation

    @property
    def ok(self) -> bool:
        """Whether it ran, and passed or failed only as the known-failure list says."""
        return self.status not in ("failed", "skipped")

    @property
    def _call(self) -> WorstCall:
        return self._calls.get(self.id, NO_CALL)

    @property
    def inputs(self) -> tuple[Array, ...]:
        """Those of an elementwise operation are broadcast to the shape of `wrong`."""
        return self._call.inputs

    @property
    def arguments(self) -> tuple[Any, ...]:
        """What the kernel was given, dtypes and axes too: `kernel(*case.arguments)`."""
        call = self._call
        return call.inputs if call.arguments is None else call.arguments

    @property
    def expected(self) -> Array | Any:
        """Under the rules in force. None if no call is kept, as for a skipped case."""
        return self._call.expected

    @property
    def actual(self) -> Array | Any:
        """None if the kernel gave no result, as after a crash."""
        return self._call.actual

    @property
    def wrong(self) -> Mask:
        """True where `actual` differs from `expected` in a way that nothing allows."""
        return self._call.wrong

    @property
    def allowance(self) -> Array | Any:
        """With `shapes`, how far each element may be from `expected`: inf if it was not judged."""
        return self._call.allowance

    @property
    def outputs(self) -> tuple[Output, ...]:
        """For each output. `expected`, `actual` and `wrong` are those of the first wrong one."""
        call = self._call
        only = ((call.expected, call.actual, call.wrong),) if call.inputs else ()
        return tuple(Output(*output) for output in call.outputs or only)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        detail = self.cause or (self.reason if self.status == "skipped" else "")
        error = f", max_ulp {self.max_ulp:.3g}" if self.max_ulp is not None else ""
        return f"<Case {self.id}: {self.status}{f' ({detail})' * bool(detail)}{error}>"

    def __str__(self) -> str:
        run: records.Record = self._run | {"warnings": []}
        summary = records.summarize(run | {"cases": [self.record]})
        if self.status != "known":
            return summary
        # A summary gives no diagnosis of a known failure.
        as_failed = records.summarize(run | {"cases": [self.record | {"status": "failed"}]})
        return as_failed.rpartition("\n\n")[0] + "\n\n" + summary


class Result:
    """The verdict of a check, and its cases. It is true only if it is `ok`.

    `record` is a `dtcheck-results` document. One that is made in Python needs only `backend` (a
    `name`) and `cases` (each an `id` and a `status`, and a failed one a `cause` and an
    `explanation`): the verdict, totals and findings are filled in.
    """

    def __init__(self, record: records.Record, worst_calls: Mapping[str, WorstCall]) -> None:
        record = record if "verdict" in record else records.with_totals(record)
        self.record: dict[str, Any] = record
        self.verdict: str = record["verdict"]
        self.warnings: list[str] = record.setdefault("warnings", [])
        self.cases: list[Case] = [Case(case, record, worst_calls) for case in record["cases"]]

    @property
    def ok(self) -> bool:
        """Whether `dtcheck run` would end with status 0: something ran, and nothing new failed."""
        statuses = {case.status for case in self.cases}
        falls_short = self.record.get("strict") and (
            "skipped" in statuses
            or self.record.get("lacks_cases")
            or any(case.record.get("sampled") for case in self.cases)
        )
        passes = bool(statuses - {"skipped"}) and "failed" not in statuses
        return passes and bool(self.record.get("complete")) and not falls_short

    @property
    def failures(self) -> list[Case]:
        """The failed cases, without the known failures."""
        return [case for case in self.cases if case.status == "failed"]

    @property
    def unchecked(self) -> dict[str, list[str]]:
        """The cases that were skipped or checked only in part, with the reasons."""
        return {case.id: case.unchecked for case in self.cases if case.unchecked}

    def assert_ok(self) -> None:
        """Raises AssertionError with the diagnosis, unless the result is `ok`."""
        __tracebackhide__ = True
        if not self.ok:
            raise AssertionError(str(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the results file of `dtcheck run --json`, which has no arrays."""
        _write(path, records.to_json(self.record) + "\n")

    def report(self, path: str | os.PathLike[str]) -> None:
        """Writes the page of `dtcheck report`."""
        from dtcheck.reports import report  # its templates and charts are slow to import

        _write(path, report.to_html(report.Report([self._as_run()], [], [], None)))

    def _as_run(self) -> runs.Results:
        return msgspec.convert(self.record, runs.Results)

    def _repr_html_(self) -> str:
        from dtcheck.reports import notebook

        return notebook.to_html(self._as_run(), str(self), self.ok)

    @cached_property
    def _by_id(self) -> dict[str, Case]:
        return {case.id: case for case in self.cases}

    def __getitem__(self, case_id: str) -> Case:
        return self._by_id[case_id]

    def __contains__(self, case_id: object) -> bool:
        return case_id in self._by_id

    def __iter__(self) -> Iterator[Case]:
        return iter(self.cases)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return records.summarize(self.record)


def _write(path: str | os.PathLike[str], text: str) -> None:
    try:
        write_whole(Path(path), text)
    except CommandError as error:
        raise Error(str(error)) from None
