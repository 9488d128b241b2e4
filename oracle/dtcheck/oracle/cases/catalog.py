"""Every case, in the order in which they run."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from ..descriptions import descriptions
from ..dtypes import Dtype
from ..dtypes import described as described_dtype
from ..sweeps import FUNCTION_SWEEPS, SWEEPS, FunctionSweep, Sweep, sweeps_of
from . import (
    block_bytes,
    block_matmul,
    block_rules,
    blocks,
    casts,
    described,
    elementwise,
    encoders,
    matmul,
    promotion,
    quantization,
    reductions,
    rows,
    scaled_matmul,
    stochastic,
)
from .case import Case

Entry = Case | Sweep | FunctionSweep

FAMILIES = (
    casts,
    elementwise,
    reductions,
    matmul,
    quantization,
    blocks,
    block_bytes,
    block_rules,
    promotion,
    scaled_matmul,
    rows,
    block_matmul,
    encoders,
    stochastic,
)


def all_cases() -> list[Case]:
    return [case for family in FAMILIES for case in family.cases()]


def _by_id(cases: Iterable[Case], sweeps: Mapping[str, Entry]) -> dict[str, Entry]:
    """A sweep follows the `layout` case of its stem."""
    found: dict[str, Entry] = {}
    for case in cases:
        found[case.id] = case
        stem, _, check = case.id.rpartition("/")
        if check == "layout" and (sweep := sweeps.get(f"{stem}/sweep")):
            found[sweep.id] = sweep
    return found


@cache
def built_in_entries() -> dict[str, Entry]:
    """What the whole pack holds."""
    return _by_id(all_cases(), {**SWEEPS, **FUNCTION_SWEEPS})


def entries_of(formats: Sequence[Dtype]) -> dict[str, Entry]:
    """Those of some formats of the user's own."""
    return _by_id(described.cases(formats), {sweep.id: sweep for sweep in sweeps_of(formats)})


@cache
def entries() -> dict[str, Entry]:
    """The built-in ones, and then those of the formats that the program was given."""
    return built_in_entries() | entries_of([described_dtype(each) for each in descriptions()])


def _selected_ids(selectors: Sequence[str]) -> list[str]:
    from ..selection import selected

    return selected(selectors, entries())


def select(selectors: Sequence[str]) -> list[Case]:
    """The selected cases that have calls, which sweeps and huge cases do not. None selects all."""
    found = map(entries().get, _selected_ids(selectors))
    return [case for case in found if isinstance(case, Case)]


def ids_to_run(selectors: Sequence[str]) -> list[str]:
    """What a pack must hold for `dtcheck run` to take these selectors, with or without --full."""
    wanted = set(_selected_ids(selectors))
    for stem in {case_id.rpartition("/")[0] for case_id in wanted}:
        if {f"{stem}/values", f"{stem}/layout"} <= wanted:
            wanted.add(f"{stem}/sweep")
        wanted.add(f"{stem}/values")  # every other check reads it
    return [case_id for case_id in entries() if case_id in wanted]
