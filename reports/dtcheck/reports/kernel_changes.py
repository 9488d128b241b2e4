"""What changed in kernels and needs no statistics: new, missing, failing, declined or fixed."""

from .changes import Change, Kind
from .runs import Benchmarks, Kernel


def kernel_changes(old: Benchmarks, new: Benchmarks) -> list[Change]:
    before = {kernel.id: kernel for kernel in old.kernels}
    changes = []
    for kernel in new.kernels:
        if found := state_change(before.pop(kernel.id, None), kernel):
            changes.append(Change(found[0], kernel.id, found[1]))
    for name, (was, now) in old.unlike(new).items():
        changes.append(Change(Kind.RETIMED, name, f"the old time {was}, and the new one {now}"))
    # `dtcheck bench` leaves out a large size when calls are slow, as they are on a busy night.
    timed = {(kernel.selector, kernel.variant) for kernel in new.timed_kernels}
    for kernel in before.values():
        if kernel.state != "declined":
            kind = Kind.LEFT_OUT if (kernel.selector, kernel.variant) in timed else Kind.MISSING
            detail = "is no longer timed" if kernel.timed else f"was {kernel.state}"
            changes.append(Change(kind, kernel.id, detail))
    return changes


def state_change(old: Kernel | None, new: Kernel) -> tuple[Kind, str] | None:
    match old.state if old else None, new.state:
        case "failed", "failed" if old and old.wrong != new.wrong:
            return Kind.CAUSE, f"{old.why} -> {new.why}"
        case was, now if was == now:
            return None
        case _, "failed":
            return Kind.NEW_FAILURE, new.why
        case _, "suspect":
            return Kind.SUSPECT, new.why
        case None, "declined":
            return Kind.NEW_SKIP, new.why
        case was, "declined":
            return Kind.SKIPPED, f"{was} -> declined ({new.why})"
        case "failed", _:
            return Kind.FIXED, "its output is right"
        case "suspect", _:
            return Kind.FIXED, "its speed is plausible"
    return Kind.NEW, "was not timed"
