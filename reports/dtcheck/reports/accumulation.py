"""How each run's backend adds up products and sums, side by side."""

from dataclasses import dataclass

from .runs import Accumulation, Results


@dataclass(frozen=True)
class Row:
    stems: list[str]  # such as matmul/f16/f16
    cells: list[list[Accumulation]]  # for each run; empty where it was not probed


def rows(results: list[Results]) -> list[Row]:
    """Stems of one operation share a row if every run has the same findings for them."""
    probed = [
        {case.id.rpartition("/")[0]: case.accumulation for case in run.cases if case.accumulation}
        for run in results
    ]
    found: dict[object, Row] = {}
    for stem in dict.fromkeys(stem for run in probed for stem in run):
        cells = [run.get(stem, []) for run in probed]
        texts = tuple(tuple((each.calls, each.explanation) for each in cell) for cell in cells)
        found.setdefault((stem.partition("/")[0], texts), Row([], cells)).stems.append(stem)
    return sorted(found.values(), key=lambda row: row.stems[0].partition("/")[0])


def in_brief(cell: list[Accumulation]) -> str:
    if len(cell) > 1:
        return ". ".join(f"{each.calls}: {each.summary}" for each in cell)
    return cell[0].summary if cell else "not probed"
