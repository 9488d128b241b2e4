"""Every case, in the order in which they run."""

from collections.abc import Sequence
from functools import cache

from ..sweeps import FUNCTION_SWEEPS, SWEEPS, FunctionSweep, Sweep
from . import (
    block_bytes,
    block_matmul,
    block_rules,
    blocks,
    casts,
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


@cache
def entries() -> dict[str, Case | Sweep | FunctionSweep]:
    """What the whole pack holds, by id. A sweep follows the `layout` case of its stem."""
    found: dict[str, Case | Sweep | FunctionSweep] = {}
    sweeps: dict[str, Sweep | FunctionSweep] = {**SWEEPS, **FUNCTION_SWEEPS}
    for case in all_cases():
        found[case.id] = case
        stem, _, check = case.id.rpartition("/")
        if check == "layout" and (sweep := sweeps.get(f"{stem}/sweep")):
            found[sweep.id] = sweep
    return found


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
