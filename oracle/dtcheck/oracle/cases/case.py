"""A case, and how the elements of a pointwise one are dealt into calls."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..compute import compute
from ..rules import OPEN_MASKS
from ..tensor import Answer, Call

Check = tuple[Call, tuple[Answer, ...]]
BODY_AND_TAIL = 67  # a few elements are repeated to this length, to meet vector and scalar code


@dataclass(frozen=True)
class Case:
    id: str
    checks: Callable[[], list[Check]]


def case(name: Iterable[object], make: Callable[..., Iterable[Check]], *arguments: Any) -> Case:
    @np.errstate(all="ignore")  # hard inputs overflow on purpose
    def checks() -> list[Check]:
        return list(make(*arguments))

    return Case("/".join(map(str, name)), checks)


def answered(call: Call) -> Check:
    return call, compute(call)


def added_later(checks: Iterable[Check]) -> Iterator[Check]:
    """Marks calls that were appended to a released case, whose known failures do not cover them."""
    return ((replace(call, added_later=True), answers) for call, answers in checks)


def elements(call: Call, index: Any) -> Call:
    """Some elements of a pointwise call on 1-d and 0-d operands."""
    return replace(call, inputs=tuple(x[index] if x.shape else x for x in call.inputs))


def split_by_openness(call: Call, answer: Answer | None = None) -> Iterator[Check]:
    """Parts such a call, so that open elements can hide nothing."""
    answer = answer or compute(call)[0]
    if not answer.masks.keys() & {*OPEN_MASKS, "zero_sign"}:
        yield call, (answer,)
        return
    is_open = answer.marked(*OPEN_MASKS)
    either_zero = answer.marked("zero_sign") & ~is_open
    plain = answer.marked("open")
    for chosen in (~is_open & ~either_zero, either_zero, is_open & ~plain, plain):
        if chosen.any():
            index = np.resize(np.flatnonzero(chosen), max(int(chosen.sum()), BODY_AND_TAIL))
            yield elements(call, index), (answer[index],)


def no_checks() -> Iterator[Check]:
    """For a layout case that the runner derives in full from `values`."""
    return iter(())
