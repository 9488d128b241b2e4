"""Groups a run's cases by cause, departure, choice and reason for a skip."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter

from .runs import Case, Results


@dataclass(frozen=True)
class Group:
    """`indices` are the positions of `cases` in the run."""

    name: str
    explanation: str
    indices: list[int]
    cases: list[Case]

    @property
    def sample(self) -> Case:
        """The case that shows the fault best."""
        return next((case for case in self.cases if case.examples), self.cases[0])


def group(run: Results, names: Callable[[Case], Iterable[str]]) -> list[Group]:
    """The largest group comes first."""
    indices: dict[str, list[int]] = {}
    for index, case in enumerate(run.cases):
        for name in names(case):
            indices.setdefault(name, []).append(index)
    ordered = sorted(indices.items(), key=lambda item: -len(item[1]))
    return [make_group(run, name, "", each) for name, each in ordered]


def make_group(run: Results, name: str, explanation: str, indices: list[int]) -> Group:
    cases = [run.cases[index] for index in indices]
    return Group(name, explanation or cases[0].explanation, indices, cases)


def failures(run: Results) -> list[Group]:
    """The runner's findings, and then by its own cause any failure that they leave out."""
    failed = {case.id: index for index, case in enumerate(run.cases) if case.status == "failed"}
    groups = []
    for finding in run.findings:
        if indices := [failed.pop(name) for name in finding.cases if name in failed]:
            groups.append(make_group(run, finding.cause, finding.explanation, indices))
    return groups + group(run, lambda case: [case.cause or "unknown"] * (case.id in failed))


def known_failures(run: Results) -> list[Group]:
    return group(run, lambda case: [case.cause or "unknown"] * (case.status == "known"))


def notes(run: Results) -> dict[str, list[Group]]:
    """Groups that are not failures, but are shown beside the verdict."""
    groups = {
        "Declared departures": group(run, lambda case: rule_values(case.departures)),
        "Unexpected passes": group(
            run, lambda case: ["passes, but is listed as a known failure"] * case.mended
        ),
        "Skipped": group(run, lambda case: [case.reason or "skipped"] * (case.status == "skipped")),
    }
    return {heading: each for heading, each in groups.items() if each}


def observations(runs: list[Results], kind: str) -> dict[str, list[list[Group]]]:
    """For each rule, and then each run, the values seen among its "choices" or "open" inputs."""
    field = attrgetter(kind)
    rules = sorted({rule for run in runs for case in run.cases for rule in field(case)})

    def seen(run: Results, rule: str) -> list[Group]:
        return group(run, lambda case: [field(case)[rule]] if rule in field(case) else [])

    return {rule: [seen(run, rule) for run in runs] for rule in rules}


def rule_values(rules: dict[str, str]) -> list[str]:
    return [f"{rule}={value}" for rule, value in rules.items()]
