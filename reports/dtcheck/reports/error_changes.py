"""Whether the measured errors of a case grew or shrank, within their bound or not."""

from .changes import Change, Kind
from .runs import FAILING, Case
from .wording import largest_error, ulps

CORRECTLY_ROUNDED = 0.5


def grew(before: float, after: float, varies: bool) -> bool:
    """Errors are stated to three decimals, and those of a range to five digits."""
    return after > (2 * before + 1 if varies else before * 1.0001 + 0.0005)


def error_changes(old: Case, new: Case, other_oracle: bool) -> list[Change]:
    # A case that starts or stops failing, or fails in another way, is reported as that.
    same_faults = (old.status in FAILING, old.wrong) == (new.status in FAILING, new.wrong)
    if old.max_ulp is None or new.max_ulp is None or not same_faults:
        return []
    varies = old.varies_with_threads or any(fault.varies for fault in old.classes)
    whole = old.accuracy and old.accuracy.inputs == "all"
    larger = Kind.LARGER_ERROR
    if other_oracle and new.checked > old.checked and not whole:
        larger = Kind.ADDED_CALLS
    detail = f"{largest_error(old)} -> {largest_error(new)}"
    if grew(old.max_ulp, new.max_ulp, varies):
        return [Change(larger, new.id, detail)]
    if grew(new.max_ulp, old.max_ulp, varies):
        return [Change(Kind.SMALLER_ERROR, new.id, detail)]
    return [Change(larger, new.id, text) for text in grown_ranges(old, new, varies)[:1]]


def grown_ranges(old: Case, new: Case, varies: bool) -> list[str]:
    """A larger error elsewhere can hide the growth of one. The worst comes first."""
    if not old.accuracy or not new.accuracy or new.accuracy.inputs == "search":
        return []
    before = {(each.low, each.high): each.max_ulp for each in old.accuracy.bins}
    pairs = [(before.get((each.low, each.high)), each) for each in new.accuracy.bins]
    grown = [
        (was, each)
        for was, each in pairs
        if was is not None and grew(max(was, CORRECTLY_ROUNDED), each.max_ulp, varies)
    ]
    return [
        f"{ulps(was)} -> {ulps(each.max_ulp)} ulp for inputs from {each.low:g} to {each.high:g}"
        for was, each in sorted(grown, key=lambda pair: -pair[1].max_ulp)
    ]
