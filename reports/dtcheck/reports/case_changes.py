"""What changed in the cases of two runs, by id."""

from collections.abc import Iterator

from msgspec.structs import replace

from .changes import Change, Kind
from .error_changes import error_changes
from .fault_changes import SHARE_MARGIN, fault_changes, first_example
from .runs import FAILING, STRICT_CAUSES, Case, Results
from .wording import count, fault_text


def case_changes(old: Results, new: Results) -> list[Change]:
    before = {case.id: without_strict(case) for case in old.cases}
    more_calls = old.first_release and not new.first_release
    changes: list[Change] = []
    for case in map(without_strict, new.cases):
        earlier = before.pop(case.id, None)
        if earlier is None:
            kind = {"failed": Kind.NEW_FAILURE, "skipped": Kind.NEW_SKIP}.get(case.status, Kind.NEW)
            detail = f"not run -> {outcome(case)}"
            changes.append(Change(kind, case.id, detail, first_example(case.faults)))
        elif earlier != case:
            changes += differences(earlier, case, more_calls)
            changes += error_changes(earlier, case, old.oracle != new.oracle)
    why = "; the new run's pack is partial" * new.partial_pack
    changes += [Change(Kind.MISSING, c.id, f"was {outcome(c)}{why}") for c in before.values()]
    return changes


def without_strict(case: Case) -> Case:
    """As a run without --strict gives it, so that the flag alone changes nothing."""
    if case.status not in FAILING:
        return case
    classes = [fault for fault in case.classes if fault.cause not in STRICT_CAUSES]
    if case.cause not in STRICT_CAUSES:
        return replace(case, classes=classes)
    if classes:
        return replace(case, classes=classes, cause=",".join(fault.cause for fault in classes))
    if case.skipped:
        reason = case.reason or case.explanation
        return replace(case, status="skipped", reason=reason, cause="", classes=[])
    return replace(case, status="declared" if case.departures else "passed", cause="", classes=[])


def differences(old: Case, new: Case, more_calls: bool) -> Iterator[Change]:
    """`more_calls` says that the new run's dtcheck may make calls that the old one did not."""
    if new.skipped and not old.ran:
        return
    failing = old.status in FAILING, new.status in FAILING
    faults = fault_changes(old, new) if all(failing) else []
    yield from faults
    if not any(change.kind.regression for change in faults) and (kind := status_change(old, new)):
        yield Change(kind, new.id, f"{outcome(old)} -> {outcome(new)}", first_example(new.faults))
    if old.skipped or new.skipped:
        return
    for kind, detail in coverage_changes(old, new, more_calls):
        yield Change(kind, new.id, detail)
    if new.varies_with_threads and not old.varies_with_threads:
        yield Change(Kind.THREADS, new.id, "its results are allowed, but vary with the threads")
    # A failing case may have no choice or departure recorded.
    if other_choices(old, new) or (old.choices != new.choices and not any(failing)):
        yield Change(Kind.CHOICE, new.id, f"{rules(old.choices)} -> {rules(new.choices)}")
    if old.departures != new.departures and not any(failing):
        yield Change(Kind.DEPARTURE, new.id, f"{rules(old.departures)} -> {rules(new.departures)}")


def status_change(old: Case, new: Case) -> Kind | None:
    match old.status, new.status:
        case "skipped", "skipped":
            return None
        case _, "skipped":
            return Kind.SKIPPED
        case "skipped", status:
            return Kind.NEW_FAILURE if status == "failed" else Kind.NEW
        case ("known", "failed") | ("passed" | "declared", "failed" | "known"):
            return Kind.NEW_FAILURE
        case "failed", "known":
            return Kind.LISTED
        case "failed" | "known", "passed" | "declared":
            return Kind.FIXED
    return None


def declines_added_calls(old: Case, new: Case) -> bool:
    """Whether added calls explain the declined ones: no less is checked, at a like share."""
    if new.checked <= old.checked or not old.checked:
        return new.checked == old.checked
    return new.skipped_calls <= SHARE_MARGIN * old.skipped_calls * new.checked / old.checked


def coverage_changes(old: Case, new: Case, more_calls: bool) -> Iterator[tuple[Kind, str]]:
    why = f" ({'; '.join(new.unchecked)})" * bool(new.unchecked)
    results = f"{old.checked:,} -> {count(new.checked, 'result')} checked"
    declines_more = new.skipped_calls > old.skipped_calls
    if new.skipped_calls != old.skipped_calls:
        kind = Kind.SKIPPED if declines_more else Kind.COVERED
        if declines_more and more_calls and declines_added_calls(old, new):
            kind = Kind.ADDED_CALLS
        yield kind, f"{old.skipped_calls:,} -> {count(new.skipped_calls, 'call')} declined{why}"
    if new.layouts_unchecked and not old.layouts_unchecked:
        yield Kind.LAYOUTS, f"the backend now asks for dense operands: {results}"
        return
    if old.layouts_unchecked and not new.layouts_unchecked:
        yield Kind.COVERED, f"layouts are now checked: {results}"
    # A sweep that fails stops early, so it need not say that it would have sampled.
    fixed = old.status in FAILING and new.status not in FAILING
    if new.sampled and not old.sampled and not fixed:
        yield Kind.SAMPLED, f"only a sample is checked: {results}{why}"
    elif old.sampled and not new.sampled and new.status not in FAILING:
        yield Kind.COVERED, f"the whole sweep is checked: {results}"
    elif new.checked < old.checked and not (new.whole or declines_more or new.status in FAILING):
        yield Kind.SAMPLED, f"{results}{why}"


def other_choices(old: Case, new: Case) -> list[str]:
    return [
        f"{rule} changed from {value} to {new.choices[rule]}"
        for rule, value in sorted(old.choices.items())
        if new.choices.get(rule, value) != value
    ]


def changed_choices(old: list[Case], new: list[Case]) -> list[str]:
    """A phrase for each rule that has another value in a case."""
    before = {case.id: case for case in old}
    return [text for c in new if c.id in before for text in other_choices(before[c.id], c)]


def outcome(case: Case) -> str:
    faults = "; ".join(map(fault_text, case.faults))
    why = faults or case.reason
    return f"{case.status} ({why})" if why else case.status


def rules(values: dict[str, str]) -> str:
    return ",".join(f"{rule}={value}" for rule, value in sorted(values.items())) or "none"
