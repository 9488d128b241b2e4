"""One version of one library: its results by finding, and the outcome of each reproducer."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from scoreboard.library import Case, Finding, Library

Run = Callable[..., dict[str, Any]]


class Column:
    def __init__(
        self, library: Library, python: str, run: Run, *selectors: str, swept: Sequence[str] = ()
    ) -> None:
        """`run` takes the arguments of `dtcheck run`, and gives the results. `swept` names the
        functions to measure on every f32."""
        results = run(*selectors)
        backend = results["backend"]
        apart = [
            {**case, "option": finding.option}
            for finding in library.findings
            if finding.flags
            for case in run(*finding.flags, *finding.select)["cases"]
        ]
        self.library = library
        self.title = f"{library.name} {backend['version']}"
        self.machine: dict[str, Any] = results["machine"]
        self.tested = f"{self.title}, on {backend['device']} ({self.machine['cpu']})"
        self.cases: list[Case] = [*results["cases"]]
        for function in swept:
            self.cases += run("--full", f"{function}/f32/sweep")["cases"]
        self.faults = library.attribute([*self.cases, *apart])
        self.groups: dict[Finding, list[Case]] = {}  # a case is under each of its findings
        for fault, finding in self.faults:
            if finding and fault.case not in self.groups.setdefault(finding, [])[-1:]:
                self.groups[finding].append(fault.case)
        self.outcomes = library.reproduce(python)

    def problems(self) -> Iterator[str]:
        """Each point on which the suite and the reproducers disagree."""
        for fault in (fault for fault, finding in self.faults if finding is None):
            uncovered = f"{fault.case['id']} ({fault.cause})"
            yield f"{self.title}: no finding covers {uncovered}; confirm it and add one"
        for finding, (wrong, outcome) in self.outcomes.items():
            if finding in self.groups and not wrong:
                yield f'{self.title}: a false alarm? The reproducer of "{finding.title}" {outcome}'
            if wrong and finding not in self.groups and not finding.varies:
                yield f'{self.title}: the suite missed "{finding.title}", which {outcome}'
