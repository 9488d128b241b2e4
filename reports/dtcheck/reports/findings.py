"""Groups a run's cases by fault, departure, choice and what was not checked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter

from .runs import Case, Fault, Results, Status
from .wording import count

UNPINNED = "listed without counts, so it may get worse unseen; remake the list with --write-known"
THREADS = "the results are allowed, but change with the thread count"


@dataclass(frozen=True)
class Group:
    """`indices` are the positions of `cases` in the run."""

    name: str
    indices: list[int]
    cases: list[Case]


@dataclass(frozen=True)
class FaultGroup(Group):
    """The cases that have one fault. `faults` holds its class in each of them."""

    explanation: str
    faults: list[Fault]

    @property
    def sample(self) -> tuple[Case, Fault]:
        """The case that shows the fault best."""
        pairs = list(zip(self.cases, self.faults, strict=True))
        return next((pair for pair in pairs if pair[1].examples), pairs[0])


def group(run: Results, names: Callable[[Case], Iterable[str]]) -> list[Group]:
    """The largest group comes first."""
    indices: dict[str, list[int]] = {}
    for index, case in enumerate(run.cases):
        for name in names(case):
            indices.setdefault(name, []).append(index)
    ordered = sorted(indices.items(), key=lambda item: -len(item[1]))
    return [Group(name, each, [run.cases[index] for index in each]) for name, each in ordered]


def fault_group(run: Results, name: str, explanation: str, faults: dict[int, Fault]) -> FaultGroup:
    listed = list(faults.values())
    cases = [run.cases[index] for index in faults]
    return FaultGroup(name, list(faults), cases, explanation or listed[0].explanation, listed)


def take_fault(case: Case, left: list[Fault], cause: str) -> Fault | None:
    """Removes from `left` the class of the case that a finding with this cause stands for."""
    named = [fault for fault in left if fault.cause == cause]
    fitting = named or [fault for fault in left if cause in fault.also or not case.classes]
    return left.pop(left.index(fitting[0])) if fitting else None


def by_fault(run: Results, status: Status) -> list[FaultGroup]:
    """The runner's findings, and then by its own cause any class that they leave out."""
    places = {case.id: index for index, case in enumerate(run.cases) if case.status == status}
    left = {index: list(run.cases[index].faults) for index in places.values()}
    groups = []
    for finding in run.findings:
        faults = {
            index: fault
            for index in (places[name] for name in finding.cases if name in places)
            if (fault := take_fault(run.cases[index], left[index], finding.cause))
        }
        if faults:
            groups.append(fault_group(run, finding.cause, finding.explanation, faults))
    rest: dict[str, dict[int, Fault]] = {}
    for index, classes in left.items():
        for each in classes:
            rest.setdefault(each.cause, {}).setdefault(index, each)
    ordered = sorted(rest.items(), key=lambda item: -len(item[1]))
    return groups + [fault_group(run, cause, "", faults) for cause, faults in ordered]


def warnings(run: Results) -> list[str]:
    """What a reader must know beside the verdict."""
    partial = "The pack is partial, so the cases that it lacks were not checked."
    return [partial] * run.partial_pack + run.warnings


def coverage(run: Results) -> str:
    """What was not checked, such as "3 cases skipped, 12 calls declined". Empty if all was."""
    ran = [case for case in run.cases if case.ran]
    numbers = (
        (len(run.cases) - len(ran), "case", "skipped"),
        (sum(case.skipped_calls for case in ran), "call", "declined"),
        (sum(case.sampled for case in ran), "case", "sampled"),
        (sum(case.cut_short for case in ran), "case", "cut short"),
        (sum(case.layouts_unchecked for case in ran), "case", "with layouts unchecked"),
    )
    parts = [f"{count(number, noun)} {verb}" for number, noun, verb in numbers if number]
    return ", ".join(parts + ["cases missing from a partial pack"] * run.partial_pack)


def unchecked_reasons(case: Case) -> list[str]:
    """Why the case, or a part of it, was not checked. Release 0.1.0 gives no reason for a part."""
    if case.skipped:
        reason = case.reason or case.explanation or "no reason was given"
        return [reason + " (a limit of the machine)" * case.machine_limit]
    declined = [f"the backend declined {'some' if case.ran else 'all'} of the calls"]
    sampled = ["only a sample of the sweep was checked"]
    return case.unchecked or declined * bool(case.skipped_calls) + sampled * case.sampled


def unchecked(run: Results) -> dict[str, list[Group]]:
    """By heading, and then by reason."""

    def heading_of(case: Case, reason: str) -> str:
        if not case.ran:
            return "Skipped"
        if case.layouts_unchecked and reason.startswith("layouts went unchecked"):
            return "Layouts unchecked"
        return (
            "Sampled" if case.sampled else "Partly declined" if case.skipped_calls else "Cut short"
        )

    def under(heading: str) -> list[Group]:
        return group(
            run, lambda case: [r for r in unchecked_reasons(case) if heading_of(case, r) == heading]
        )

    headings = "Skipped", "Partly declined", "Sampled", "Cut short", "Layouts unchecked"
    return {heading: groups for heading in headings if (groups := under(heading))}


def notes(run: Results) -> dict[str, list[Group]]:
    """Groups that are not failures, but are shown beside the verdict."""
    groups = {
        "Declared departures": group(run, lambda case: rule_values(case.departures)),
        "Unexpected passes": group(
            run, lambda case: ["passes, but is listed as a known failure"] * case.mended
        ),
        "Unpinned known failures": group(run, lambda case: [UNPINNED] * case.unpinned),
        "Thread dependence": group(run, lambda case: [THREADS] * case.varies_with_threads),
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
