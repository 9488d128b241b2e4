"""The worst errors of several runs, by operation, dtype and run."""

from dataclasses import dataclass, field

from .runs import FAILING, Accuracy, Bin, Case, Results
from .wording import ulps

WIDE_DTYPES = ("f16", "bf16", "f32", "f64")


@dataclass
class Cell:
    """The cases of one operation and dtype in one run: `values`, `layout` and `sweep`."""

    cases: list[Case] = field(default_factory=list)
    indices: list[int] = field(default_factory=list)

    @property
    def worst(self) -> Case:
        return max(self.cases, key=lambda case: case.max_ulp or 0)

    @property
    def accuracies(self) -> list[Accuracy]:
        return [case.accuracy for case in self.cases if case.accuracy]

    @property
    def every_input(self) -> bool:
        return any(each.inputs == "all" for each in self.accuracies)

    @property
    def fails(self) -> bool:
        return any(case.status in FAILING for case in self.cases)

    @property
    def not_finite(self) -> int:
        return max((each.not_finite for each in self.accuracies), default=0)

    @property
    def bound_used(self) -> float:
        return max((each.bound_used for each in self.accuracies), default=0)

    @property
    def bins(self) -> list[Bin]:
        """Of the case that measured the most."""
        with_bins = [each for each in self.accuracies if each.bins]
        return max(with_bins, key=lambda each: each.measured).bins if with_bins else []

    @property
    def text(self) -> str:
        figure = "≥ " * (not self.every_input) + ulps(self.worst.max_ulp or 0)
        return figure + ", NaN or inf" * bool(self.not_finite)


@dataclass
class Row:
    operation: str
    run: int
    cells: dict[str, Cell]  # by dtype


@dataclass
class Table:
    rows: list[Row]
    wide_dtypes: list[str]  # and the formats of the user's own, of any size
    small_dtypes: list[str]


def table(results: list[Results]) -> Table:
    """Of the cases whose operands have one real float dtype. Functions come first."""
    rows: dict[str, dict[int, Row]] = {}
    functions = set()
    own = dict.fromkeys(each.name for run in results for each in run.formats)
    for number, run in enumerate(results):
        for index, case in enumerate(run.cases):
            operation, *dtypes = case.id.split("/")[:-1] or [""]
            one_float = len(set(dtypes)) == 1 and (
                dtypes[0].startswith(("f", "bf")) or dtypes[0] in own
            )
            if case.max_ulp is None or not one_float or case.skipped:
                continue
            row = rows.setdefault(operation, {}).setdefault(number, Row(operation, number, {}))
            cell = row.cells.setdefault(dtypes[0], Cell())
            cell.cases.append(case)
            cell.indices.append(index)
            if case.max_ulp_input:
                functions.add(operation)
    names = sorted(rows, key=lambda name: name not in functions)
    listed = [row for name in names for row in rows[name].values()]
    seen = dict.fromkeys(dtype for row in listed for dtype in row.cells)
    wide = [dtype for dtype in (*WIDE_DTYPES, *own) if dtype in seen]
    return Table(listed, wide, [dtype for dtype in seen if dtype not in wide])
