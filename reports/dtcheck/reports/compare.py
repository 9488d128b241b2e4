"""`dtcheck compare`: pairs old runs with new ones, and says what changed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from .case_changes import case_changes, changed_choices
from .changes import Change, Kind, by_kind
from .errors import CommandError, printable
from .findings import coverage
from .history import is_history, open_history
from .kernel_changes import kernel_changes
from .reading import read_runs
from .reruns import Confirmation
from .runs import Benchmarks, Results, Run, kind_of
from .series import baseline, setting_of
from .slowdowns import MIN_REPETITIONS, judged_kernels, speed_changes
from .wording import count


@dataclass
class Comparison:
    """Without an old run, `notes` says why there is none."""

    old: Run | None
    new: Run
    compared: int = 0
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        """Whether it had no old run, or one whose kernels were all timed another way."""
        return not (self.compared or self.regressions)

    @property
    def regressions(self) -> int:
        return len({change.id for change in self.changes if change.kind.regression})


def compare(
    old: Path, new: Path, threshold: float, confirm: Confirmation | None, strict: bool
) -> list[Comparison]:
    comparisons = pair(old, new)
    for each in comparisons:
        if isinstance(each.new, Results) and not each.new.complete:
            raise CommandError(f"the new {name(each.new)} are of an interrupted run; run it again")
        if isinstance(each.old, Results) and isinstance(each.new, Results):
            compare_results(each, each.old, each.new)
        elif isinstance(each.old, Benchmarks) and isinstance(each.new, Benchmarks):
            compare_benchmarks(each, each.old, each.new, threshold, confirm)
        if each.old and each.is_empty and not is_history(old):
            raise CommandError(
                f"nothing was compared with the {name(each.new)}: {'; '.join(each.notes)}; time "
                "the old ones again in the same way, or see both with `dtcheck report`"
            )
    if strict and (first := next((each for each in comparisons if each.is_empty), None)):
        raise CommandError(
            f"{old}: nothing was compared with the {name(first.new)}: {'; '.join(first.notes)}; "
            "leave out --strict if this run starts a series"
        )
    return comparisons


def pair(old: Path, new: Path) -> list[Comparison]:
    after = list(read_runs([new]))
    if is_history(old):
        with open_history(old) as history:
            entries = history.entries()
            found = [baseline(history, entries, run) for run in after]
        return [
            Comparison(each.run, run, notes=each.notes)
            for each, run in zip(found, after, strict=True)
        ]
    before = list(read_runs([old]))
    if len(before) == len(after) == 1 and type(before[0]) is type(after[0]):
        return [Comparison(before[0], after[0])]
    olds, news = by_identity(old, before), by_identity(new, after)
    for identity, run in olds.items():
        if identity not in news:
            raise CommandError(f"{new}: has no {name(run)}, as {old} has; give both the same runs")
    return [
        Comparison(olds.get(identity), run, notes=["there is no old run"] * (identity not in olds))
        for identity, run in news.items()
    ]


def by_identity(path: Path, runs: Sequence[Run]) -> dict[tuple[str, ...], Run]:
    named: dict[tuple[str, ...], Run] = {}
    for run in runs:
        if named.setdefault((kind_of(run), run.backend.name, *setting_of(run)), run) is not run:
            raise CommandError(f"{path}: has the {name(run)} twice; compare them file by file")
    return named


def name(run: Run) -> str:
    return f"{kind_of(run)} of {run.title}"


def compare_results(comparison: Comparison, old: Results, new: Results) -> None:
    if not old.complete:
        raise CommandError(f"the old {name(old)} are of an interrupted run; run it again")
    ids = {case.id for case in new.cases}
    shared = [case for case in old.cases if case.id in ids]
    if not shared:
        raise CommandError(
            f"the {name(new)} share no case with the old ones; use the same selectors and pack"
        )
    comparison.compared = sum(case.ran for case in shared)
    comparison.changes = case_changes(old, new)
    if not comparison.compared and not comparison.regressions:
        raise CommandError(
            f"no case was compared: the old {name(old)} skipped every case that the new ones "
            "have; give a run in which some ran"
        )
    comparison.notes += conditions(old, new)
    comparison.notes += [f"the new run warns: {warning}" for warning in new.warnings]
    if gaps := coverage(new):
        comparison.notes.append(f"not checked in the new run: {gaps}")


def compare_benchmarks(
    comparison: Comparison,
    old: Benchmarks,
    new: Benchmarks,
    threshold: float,
    confirm: Confirmation | None,
) -> None:
    if "emulated" in (old.backend.evidence, new.backend.evidence):
        raise CommandError(
            f"the {name(new)}: emulated speed is never judged; time it on the hardware"
        )
    if (old.machine.cpu, old.threads) != (new.machine.cpu, new.threads):
        raise CommandError(
            f"the {name(new)} ran on another processor or number of threads than the old ones; "
            "`dtcheck report` shows such runs side by side"
        )
    comparison.changes = kernel_changes(old, new)
    comparison.notes += conditions(old, new) + unjudged_kernels(old, new)
    before = {kernel.id: kernel for kernel in old.kernels}
    restated = [k for k in new.kernels if k.id in before and before[k.id].state != k.state]
    judged = judged_kernels(old, new)
    comparison.compared = len(judged) + len(restated)
    broken = comparison.regressions and any(not kernel.timed for kernel in new.kernels)
    if not judged and not broken and not old.unlike(new):
        states = "".join(f" ({note})" for note in unjudged_kernels(old, new))
        raise CommandError(
            f"the {name(new)} share no kernel of {MIN_REPETITIONS} or more repetitions with the "
            f"old ones{states}; time the same kernels, with --repetitions"
        )
    if comparison.is_empty:
        return
    new_build = confirm.new_build(new) if confirm else None
    old_build = confirm.old_build(old, new) if confirm else None
    adapted = {kernel.id for kernel in new.kernels if kernel.includes_adapter}
    for change in speed_changes(old, new, threshold, new_build, old_build):
        label = " (includes adapter)" * (change.id in adapted)
        comparison.changes.append(replace(change, detail=change.detail + label))
    if confirm is None:
        comparison.notes.append("no rerun was made; on a shared machine, add --confirm BACKEND")
    elif confirm.old_backend and not old_build:
        comparison.notes.append(
            "there is no build of the old commit, so only the new one was rerun"
        )


def unjudged_kernels(old: Benchmarks, new: Benchmarks) -> list[str]:
    notes = []
    for side, run in ("old", old), ("new", new):
        if states := Counter(kernel.state for kernel in run.kernels if not kernel.timed):
            listed = ", ".join(f"{number:,} {state}" for state, number in states.items())
            notes.append(f"kernels with no speed in the {side} run: {listed}")
    unlike = old.unlike(new)
    for (was, now), number in Counter(unlike.values()).items():
        doubt = "; an unmarked time may include an adapter" * ("is unmarked" in (was, now))
        notes.append(
            f"the speed of {count(number, 'kernel')} was not compared: the old time {was}, and the "
            f"new one {now}{doubt}"
        )
    shared = {each.id for each in old.timed_kernels} & {each.id for each in new.timed_kernels}
    if unjudged := len(shared) - len(unlike) - len(judged_kernels(old, new)):
        notes.append(f"{count(unjudged, 'kernel')} had too few repetitions to judge")
    return notes


def conditions(old: Run, new: Run) -> list[str]:
    """What else differs between the runs, and may explain a change."""
    facts = [
        ("backend", old.backend.name, new.backend.name),
        ("backend's version", old.backend.version, new.backend.version),
        ("device", old.backend.device, new.backend.device),
        ("machine", old.machine.name, new.machine.name),
    ]
    if setting_of(old) != setting_of(new):
        facts.append(("setting", old.setting, new.setting))
    if isinstance(old, Results) and isinstance(new, Results):
        facts += [("profile", old.profile, new.profile), ("oracle", old.oracle, new.oracle)]
        before = {each.name: each.layout for each in old.formats}
        shared = (each for each in new.formats if each.name in before)
        facts += [(f"format {each.name}", before[each.name], each.layout) for each in shared]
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
            for change in changes:
                lines.append(f"    {change.id}: {change.detail}")
                lines += [f"      for example, {change.example}"] * bool(change.example)
    lines.append(closing_line(comparisons))
    return "".join(f"{printable(line)}\n" for line in lines)


def closing_line(comparisons: list[Comparison]) -> str:
    firsts = sum(each.is_empty for each in comparisons)
    if firsts == len(comparisons):
        return "nothing was compared"
    regressions = sum(each.regressions for each in comparisons)
    clauses = [count(regressions, "regression") if regressions else "no regression"]
    choices: Counter[str] = Counter()
    for each in comparisons:
        if isinstance(each.old, Results) and isinstance(each.new, Results):
            choices.update(changed_choices(each.old.cases, each.new.cases))
    clauses += [f"{text} in {count(cases, 'case')}" for text, cases in choices.most_common()]
    clauses += [f"{count(firsts, 'run')} not compared"] * bool(firsts)
    partial = (change for each in comparisons if not each.is_empty for change in each.changes)
    retimed = sum(change.kind is Kind.RETIMED for change in partial)
    clauses += [f"{count(retimed, 'kernel')} not compared"] * bool(retimed)
    return "; ".join(clauses)


def when(run: Run) -> str:
    return f"{run.started:%Y-%m-%d %H:%M} UTC" + (f", {run.commit[:10]}" if run.commit else "")
