"""Whether a case that fails in both runs got worse or better."""

from collections.abc import Iterable

from .changes import Change, Kind
from .runs import Case, Fault
from .wording import MOST_ULPS, example_text, fault_text

Phrases = list[str]

# Added calls are of other shapes, so the same fault may show in a somewhat larger share of them.
SHARE_MARGIN = 2


def fault_changes(old: Case, new: Case) -> list[Change]:
    if old.classes and new.classes:
        return class_changes(old, new)
    return whole_changes(old, new)


def first_example(faults: Iterable[Fault]) -> str:
    """Of the worst fault that has an example, or else the first explanation."""
    listed = list(faults)
    examples = (example_text(example) for fault in listed for example in fault.examples)
    return next(examples, "") or next((fault.explanation for fault in listed), "")


def grew(before: float, after: float, varies: bool) -> bool:
    return after > (2 * before + 8 if varies else before)


def parts(cause: str) -> set[str]:
    return set(cause.split(","))


def counterparts(fault: Fault, others: list[Fault]) -> list[Fault]:
    """The old classes that a new one continues. A cause may be several rule values."""
    others = [other for other in others if other.unit == fault.unit]
    same = [other for other in others if other.cause == fault.cause]
    alike = [each for each in others if {each.cause, *each.also} & {fault.cause, *fault.also}]
    sharing = [other for other in others if parts(other.cause) & parts(fault.cause)]
    covered = parts(fault.cause) <= {part for other in sharing for part in parts(other.cause)}
    return same or alike[:1] or (sharing if covered else [])


def total(faults: list[Fault]) -> Fault:
    return Fault(
        cause=",".join(dict.fromkeys(fault.cause for fault in faults)),
        wrong=sum(fault.wrong for fault in faults),
        unit=faults[0].unit,
        worst_ulps=max(fault.worst_ulps for fault in faults),
        nans=sum(fault.nans for fault in faults),
        varies=any(fault.varies for fault in faults),
    )


def measure_changes(old: Fault, new: Fault) -> tuple[Phrases, Phrases]:
    """The figures that grew, and those that shrank. The count is always given first."""
    varies = old.varies  # a count that was steady gets no allowance when it starts to vary
    figures = [(old.wrong, new.wrong, "calls" if new.unit == "calls" else "wrong")]
    if not varies:
        figures.append((old.worst_ulps, new.worst_ulps, "ulp at worst"))
        figures.append((old.nans, new.nans, "with NaN or inf on one side"))
    texts = [f"{was:,} -> {now:,} {what}" for was, now, what in figures]
    if not varies and max(old.worst_ulps, new.worst_ulps) > MOST_ULPS:
        texts[1] = f"a {'larger' if new.worst_ulps > old.worst_ulps else 'smaller'} worst error"
    worse = [at for at, (was, now, _) in enumerate(figures) if grew(was, now, varies)]
    better = [
        at for at, (was, now, _) in enumerate(figures) if grew(now, was, varies or new.varies)
    ]

    def phrases(places: list[int]) -> Phrases:
        return [texts[at] for at in sorted({0, *places})] if places else []

    return phrases(worse), phrases(better)


def class_changes(old: Case, new: Case) -> list[Change]:
    changes = []
    continued: dict[tuple[int, ...], list[Fault]] = {}  # by the places of the old classes
    for fault in new.classes:
        if earlier := counterparts(fault, old.classes):
            continued.setdefault(tuple(map(old.classes.index, earlier)), []).append(fault)
        else:
            had = "; ".join(map(fault_text, old.classes))
            detail = f"new class ({fault_text(fault)}); it had ({had})"
            changes.append(Change(Kind.WORSE, new.id, detail, first_example([fault])))
    for places, faults in continued.items():
        now = total(faults)
        worse, better = measure_changes(total([old.classes[at] for at in places]), now)
        if worse:
            detail = f"{now.cause}: {', '.join(worse)}"
            changes.append(Change(Kind.WORSE, new.id, detail, first_example(faults)))
        elif better:
            changes.append(Change(Kind.BETTER, new.id, f"{now.cause}: {', '.join(better)}"))
    kept = {at for places in continued for at in places}
    changes += [
        Change(Kind.BETTER, new.id, f"no longer has ({fault_text(fault)})")
        for at, fault in enumerate(old.classes)
        if at not in kept
    ]
    # Mismatches that are named anew are no improvement.
    regressions = [change for change in changes if change.kind.regression]
    return regressions or total_change(old, new, old.wrong) or changes


def total_change(old: Case, new: Case, allowed: float) -> list[Change]:
    """A regression if the case has more wrong elements than `allowed`."""
    varies = any(fault.varies for fault in [*old.classes, *new.classes])
    if not grew(allowed, new.wrong, varies):
        return []
    detail = f"{new.cause}: {wrong_counts(old, new)}"
    return [Change(Kind.WORSE, new.id, detail, first_example(new.faults))]


def wrong_counts(old: Case, new: Case) -> str:
    if old.checked == new.checked:
        return f"{old.wrong:,} -> {new.wrong:,} wrong"
    return f"{old.wrong:,} of {old.checked:,} -> {new.wrong:,} of {new.checked:,} wrong"


def former_causes(case: Case) -> set[str]:
    """What release 0.1.0 may call the failure."""
    return {case.cause, case.former_cause or case.cause, *case.also}


def keeps_its_cause(old: Case, new: Case) -> bool:
    """Whether the new cause is the old one by another name, or a part of it."""
    of_calls = {fault.cause for fault in new.classes if fault.unit}
    if old.wrong and of_calls and not of_calls & former_causes(old):
        return False  # wrong values were all that it had
    if former_causes(old) & former_causes(new):
        return True
    if parts(new.cause) <= parts(old.cause):
        return True
    of_values = old.wrong and new.wrong and not any(fault.unit for fault in new.faults)
    # A failure with no pattern may gain one as it shrinks. One that varies has any, by chance.
    unnamed = (old.former_cause or old.cause) == "wrong_values" and new.wrong < old.wrong
    varies = all(fault.varies for fault in old.classes or new.faults)
    return bool(of_values and (unnamed or varies))


def whole_changes(old: Case, new: Case) -> list[Change]:
    """Where a run is of release 0.1.0, which gives a failure one cause and one count."""
    if not keeps_its_cause(old, new):
        was, now = ("; ".join(map(fault_text, case.faults)) for case in (old, new))
        detail = f"{old.status} ({was}) -> {new.status} ({now})"
        return [Change(Kind.CAUSE, new.id, detail, first_example(new.faults))]
    if worse := total_change(old, new, allowed_wrong(old, new)):
        return worse
    detail = f"{new.cause}: {wrong_counts(old, new)}"
    if new.wrong > old.wrong and new.checked > old.checked:
        return [Change(Kind.ADDED_CALLS, new.id, detail)]
    return [Change(Kind.BETTER, new.id, detail)] * (new.wrong < old.wrong)


def allowed_wrong(old: Case, new: Case) -> float:
    """Later releases make more calls in some cases, so there the share of wrong elements counts."""
    if not (new.classes and new.checked > old.checked > 0):
        return old.wrong
    by_share = SHARE_MARGIN * old.wrong * new.checked / old.checked
    return min(by_share, old.wrong + new.checked - old.checked)
