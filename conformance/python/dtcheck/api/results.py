"""What a check returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from dtcheck.api import records
from dtcheck.reports import runs

Array = NDArray[Any]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class WorstCall:
    """One call of a case. `expected`, `actual` and `wrong` are those of its worst output."""

    inputs: tuple[Array, ...]
    expected: Array | None
    actual: Array | None  # None if the kernel gave nothing; all of `wrong` is then true
    wrong: Mask
    # Of an operation with several outputs: (expected, actual, wrong) for each, in order.
    outputs: tuple[tuple[Array | None, Array | None, Mask], ...] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)


NO_CALL = WorstCall((), None, None, np.zeros(0, bool))


class Case:
    """One case of a result."""

    def __init__(self, result: "Result", record: records.Record) -> None:
        self._result, self._record = result, record
        fields = msgspec.convert(record, runs.Case)
        self.id: str = fields.id
        self.status: runs.Status = fields.status
        self.cause: str | None = fields.cause or None
        self.explanation: str = fields.explanation
        self.max_ulp: float | None = fields.max_ulp
        self.classes: list[runs.Fault] = fields.faults

    @property
    def _call(self) -> WorstCall:
        return self._result._worst_calls.get(self.id, NO_CALL)

    @property
    def inputs(self) -> tuple[Array, ...]:
        return self._call.inputs

    @property
    def expected(self) -> Array | Any:
        return self._call.expected

    @property
    def actual(self) -> Array | Any:
        return self._call.actual

    @property
    def wrong(self) -> Mask:
        return self._call.wrong


class Result:
    """The verdict of a check, and its cases.

    `record` is a `dtcheck-results` document. One made in Python needs only `backend` (a `name`)
    and `cases` (each an `id` and a `status`; a failed one a `cause` and an `explanation`): the
    verdict, totals and findings are filled in. A case's `derivation` says how its allowance was
    derived, and is shown with the summary.
    """

    def __init__(self, record: records.Record, worst_calls: Mapping[str, WorstCall]) -> None:
        self.record: dict[str, Any] = record if "verdict" in record else records.with_totals(record)
        self._worst_calls = worst_calls
        self.verdict: str = self.record["verdict"]
        self.warnings: list[str] = self.record.get("warnings", [])
        self.cases: list[Case] = [Case(self, case) for case in self.record["cases"]]

    @property
    def ok(self) -> bool:
        statuses = {case.status for case in self.cases}
        return bool(statuses - {"skipped"}) and "failed" not in statuses

    def assert_ok(self) -> None:
        if not self.ok:
            raise AssertionError(str(self))

    def __bool__(self) -> bool:
        return self.ok

    def __iter__(self) -> Iterator[Case]:
        return iter(self.cases)

    def __str__(self) -> str:
        return records.summarize(self.record)

    __repr__ = __str__
