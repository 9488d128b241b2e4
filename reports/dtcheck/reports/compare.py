"""`dtcheck compare`: pairs old runs with new ones, and says what changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .changes import Change, by_kind, case_changes
from .errors import CommandError
from .history import is_history, kind_of, open_history
from .reading import read_runs
from .reruns import Confirmation
from .runs import Benchmarks, Results, Run
from .slowdowns import MIN_REPETITIONS, judged_kernels, kernel_changes, speed_changes
from .wording import count, printable


@dataclass
class Comparison:
    old: Run | None
    new: Run
    compared: int = 0
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def regressions(self) -> int:
        return len({change.id for change in self.changes if change.kind.regression})


def compare(
    old: Path, new: Path, threshold: float, confirm: Confirmation | None
) -> list[Comparison]:
    comparisons = []
    for before, after in pair(old, new):
        if isinstance(before, Results) and isinstance(after, Results):
            comparison = compare_results(before, after)
        elif isinstance(before, Benchmarks) and isinstance(after, Benchmarks):
            comparison = compare_benchmarks(before, after, threshold, confirm)
        else:
            comparison = Comparison(None, after, notes=["there is no earlier good run"])
        comparisons.append(comparison)
    return comparisons


def pair(old: Path, new: Path) -> list[tuple[Run | None, Run]]:
    after = list(read_runs([new]))
    if is_history(old):
        with open_history(old) as history:
            return [(history.baseline(run), run) for run in after]
    before = list(read_runs([old]))
    if len(before) == len(after) == 1 and type(before[0]) is type(after[0]):
        return [(before[0], after[0])]
    olds, news = by_identity(old, before), by_identity(new, after)
    for identity, run in olds.items():
        if identity not in news:
            raise CommandError(f"{new}: has no {name(run)}, as {old} has; give both the same runs")
    return [(olds.get(identity), run) for identity, run in news.items()]


def by_identity(path: Path, runs: Sequence[Run]) -> dict[tuple[type, str, str], Run]:
    named: dict[tuple[type, str, str], Run] = {}
    for run in runs:
        if named.setdefault((type(run), run.backend.name, run.setting), run) is not run:
            raise CommandError(f"{path}: has the {name(run)} twice; compare them file by file")
    return named


def name(run: Run) -> str:
    return f"{kind_of(run)} of {run.title}"


def compare_results(old: Results, new: Results) -> Comparison:
    for side, run in (("old", old), ("new", new)):
        if not run.complete:
            raise CommandError(f"the {side} {name(run)} are of an interrupted run; run it again")
    shared = len({case.id for case in old.cases} & {case.id for case in new.cases})
    if not shared:
        raise CommandError(
            f"the {name(new)} share no case with the old ones; use the same selectors"
        )
    return Comparison(old, new, shared, case_changes(old.cases, new.cases), conditions(old, new))


def compare_benchmarks(
    old: Benchmarks, new: Benchmarks, threshold: float, confirm: Confirmation | None
) -> Comparison:
    if "emulated" in (old.backend.evidence, new.backend.evidence):
        raise CommandError(
            f"the {name(new)}: emulated speed is never judged; time it on the hardware"
        )
    if (old.machine.cpu, old.threads) != (new.machine.cpu, new.threads):
        raise CommandError(
            f"the {name(new)} ran on another processor or number of threads than the old ones; "
            "`dtcheck report` shows such runs side by side"
        )
    judged = len(judged_kernels(old, new))
    if not judged:
        raise CommandError(
            f"the {name(new)} share no kernel of {MIN_REPETITIONS} or more repetitions with the "
            "old ones; time the same kernels, with --repetitions"
        )
    new_build = confirm.new_build(new) if confirm else None
    old_build = confirm.old_build(old, new) if confirm else None
    changes = kernel_changes(old, new) + speed_changes(old, new, threshold, new_build, old_build)
    notes = conditions(old, new)
    shared = {kernel.id for kernel in old.kernels} & {kernel.id for kernel in new.kernels}
    if unjudged := len(shared) - judged:
        notes.append(f"{count(unjudged, 'kernel')} had too few repetitions to judge")
    if confirm is None:
        notes.append("no rerun was made; on a shared machine, add --confirm BACKEND")
    elif confirm.old_backend and not old_build:
        notes.append("there is no build of the old commit, so only the new one was rerun")
    return Comparison(old, new, judged, changes, notes)


def conditions(old: Run, new: Run) -> list[str]:
    """What else differs between the runs, and may explain a change."""
    facts = [
        ("backend", old.backend.name, new.backend.name),
        ("backend's version", old.backend.version, new.backend.version),
        ("device", old.backend.device, new.backend.device),
        ("machine", old.machine.name, new.machine.name),
        ("setting", old.setting, new.setting),
    ]
    if isinstance(old, Results) and isinstance(new, Results):
        facts += [("profile", old.profile, new.profile), ("oracle", old.oracle, new.oracle)]
    return [f"the {what} was {was!r} and is {now!r}" for what, was, now in facts if was != now]


def to_text(comparisons: list[Comparison]) -> str:
    lines = []
    for each in comparisons:
        unit = "case" if isinstance(each.new, Results) else "kernel"
        against = f" with those of {when(each.old)}" if each.old else ""
        lines.append(f"{name(each.new)}: {count(each.compared, unit)} compared{against}")
        lines += [f"  note: {note}" for note in each.notes]
        for kind, changes in by_kind(each.changes).items():
            lines.append(f"  {kind.heading} ({len(changes)}){', a regression' * kind.regression}:")
            lines += [f"    {change.id}: {change.detail}" for change in changes]
    regressions = sum(each.regressions for each in comparisons)
    lines.append(count(regressions, "regression") if regressions else "no regression")
    return "".join(f"{printable(line)}\n" for line in lines)


def when(run: Run) -> str:
    return f"{run.started:%Y-%m-%d %H:%M} UTC" + (f", {run.commit[:10]}" if run.commit else "")
