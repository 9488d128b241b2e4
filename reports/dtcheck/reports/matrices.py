"""Arranges a run's cases into the grids of the page."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .runs import STATUSES, Case, Promotion, Results, Status, operation

CASTS = ("cast", "saturate_cast")
# Where the id of each operation on blocks has the format.
FORMAT_PLACES = {"block_quantize": 2, "block_dequantize": 1, "block_matmul": 1}


@dataclass
class Cell:
    """The cases of one square, by their indices in the run."""

    cases: dict[int, Case] = field(default_factory=dict)

    @property
    def status(self) -> Status:
        return min((case.status for case in self.cases.values()), key=STATUSES.index)

    @property
    def partial(self) -> bool:
        """Whether something went unchecked although the square is not skipped."""
        return self.status != "skipped" and not all(case.whole for case in self.cases.values())

    @property
    def heat(self) -> float:
        """The share of wrong elements in the worst case. With no count, as after a crash, all."""
        failed = [case for case in self.cases.values() if case.status == "failed"]
        shares = (
            case.wrong / max(case.checked, case.wrong) if case.wrong else 1 for case in failed
        )
        return max(shares)


@dataclass(frozen=True)
class Matrix:
    title: str
    rows: list[str]
    columns: list[str]
    cells: dict[tuple[str, str], Cell]


def format_of(case: Case) -> str | None:
    names, place = case.id.split("/")[:-1], FORMAT_PLACES.get(operation(case.id))
    return names[place] if place and place < len(names) else None


def dtypes_of(case: Case) -> list[str]:
    """None for an operation on blocks, which has a matrix of its own."""
    names = [] if format_of(case) else case.id.split("/")[1:-1]
    return [name for name in names if name != "scalar"]


def dtype_order(runs: Iterable[Results]) -> list[str]:
    """Cases run in the order of the dtype table, and a cast's target runs through all of it."""
    named = [dtypes for run in runs for case in run.cases if (dtypes := dtypes_of(case))]
    return list(dict.fromkeys([each[-1] for each in named] + [each[0] for each in named]))


def cast_matrices(run: Results, runs: list[Results]) -> list[Matrix]:
    """Source by target. The axes are those of all `runs`, so what this one left out shows."""
    matrices = []
    order = dtype_order(runs)
    for op in CASTS:
        cases = [case for each in runs for case in each.cases if operation(case.id) == op]
        seen = {dtype for case in cases for dtype in dtypes_of(case)}
        cells: dict[tuple[str, str], Cell] = {}
        for index, case in enumerate(run.cases):
            if operation(case.id) == op and len(dtypes := dtypes_of(case)) == 2:
                cells.setdefault((dtypes[0], dtypes[1]), Cell()).cases[index] = case
        if cells:
            axis = [dtype for dtype in order if dtype in seen]
            matrices.append(Matrix(op, axis, axis, cells))
    return matrices


def operation_matrix(run: Results, runs: list[Results]) -> Matrix:
    """Operation by the dtype of its first tensor."""
    cells: dict[tuple[str, str], Cell] = {}
    for index, case in enumerate(run.cases):
        if dtypes := dtypes_of(case):
            cells.setdefault((operation(case.id), dtypes[0]), Cell()).cases[index] = case
    cases = (case for each in runs for case in each.cases if not format_of(case))
    rows = dict.fromkeys(operation(case.id) for case in cases)
    return Matrix("operations", list(rows), dtype_order(runs), cells)


def block_matrix(run: Results, runs: list[Results]) -> Matrix:
    """Operation, with its dtype if it has one, by block format."""

    def place(case: Case) -> tuple[str, str] | None:
        format = format_of(case)
        others = [name for name in case.id.split("/")[:-1] if name != format]
        return ("/".join(others), format) if format else None

    cells: dict[tuple[str, str], Cell] = {}
    for index, case in enumerate(run.cases):
        if at := place(case):
            cells.setdefault(at, Cell()).cases[index] = case
    places = [at for each in runs for case in each.cases if (at := place(case))]
    rows, columns = (list(dict.fromkeys(at[side] for at in places)) for side in (0, 1))
    return Matrix("blocks", rows, columns, cells)


def promotion_columns(promotion: Promotion) -> list[str]:
    """In the order of the rows, even where a row lacks some."""
    seen = dict.fromkeys(column for row in promotion.table.values() for column in row)
    return [name for name in promotion.table | seen if name in seen]


def side_by_side(runs: list[Results]) -> dict[str, list[Cell]]:
    """For each operation, one cell a run."""
    rows: dict[str, list[Cell]] = {}
    for column, run in enumerate(runs):
        for index, case in enumerate(run.cases):
            if (op := operation(case.id)) not in rows:
                rows[op] = [Cell() for _ in runs]
            rows[op][column].cases[index] = case
    return rows
