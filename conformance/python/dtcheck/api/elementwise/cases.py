"""Writes the pack of a function's cases. It has inputs alone: the judge asks the reference."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dtcheck.api.elementwise import coverage, inputs
from dtcheck.api.elementwise.inputs import Inputs
from dtcheck.api.elementwise.reference import Reference
from dtcheck.oracle.cases.case import Check
from dtcheck.oracle.dtypes import F32, Kind
from dtcheck.oracle.manifest import Json
from dtcheck.oracle.pack import write_calls
from dtcheck.oracle.tensor import Answer, Array, Call, Tensor

# A vector kernel may choose its path by the largest lane, so neighbours share a call.
LONGEST_CALL = 1 << 14


def has_sweep(reference: Reference) -> bool:
    """Every input of one f32; or a search, where the built-in functions have one."""
    dtypes, result = reference.dtypes, reference.result
    if dtypes == (F32,):
        return result.is_a(Kind.FLOATS) and result.bits <= 32
    is_uniform = {*dtypes} == {result} and result.kind is Kind.FLOAT and not result.is_described
    return is_uniform and len(dtypes) <= 2 and not inputs.can_be_counted(dtypes)


def _check(name: str, operands: Inputs) -> Check:
    shape = np.broadcast_shapes(*(x.shape for x in operands))
    only_shape = Answer(Tensor(F32, np.empty(shape, F32.storage)), refused=True)
    return Call(name, operands), (only_shape,)


def _value_calls(mixed: Inputs, rest: Inputs, is_open: Sequence[Array]) -> list[Inputs]:
    """The layouts draw on the first. A call with an open result may also raise, so it has no
    others."""
    calls = [inputs.take(mixed, ~is_open[0])]
    for operands, chosen in ((rest, ~is_open[1]), (mixed, is_open[0]), (rest, is_open[1])):
        places = np.flatnonzero(chosen)
        parts = np.array_split(places, -(-places.size // LONGEST_CALL)) if places.size else []
        calls += [inputs.take(operands, part) for part in parts]
    return [call for call in calls if call[0].data.size]


@np.errstate(all="ignore")
def write_cases(
    folder: Path, name: str, reference: Reference, full: bool, fields: Json
) -> list[str]:
    """Returns sentences on what the cases leave unchecked. `fields` go into the manifest."""
    coverage.require_elementwise(reference, inputs.columns_of(inputs.everyday(reference, 256)))
    sweeps = full and has_sweep(reference)
    mixed, rest = inputs.value_inputs(reference, many=full and not sweeps)
    halves = zip(inputs.columns_of(mixed), inputs.columns_of(rest), strict=True)
    columns = [np.concatenate(pair) for pair in halves]
    values = reference.in_full(columns)
    coverage.require_evidence(values)

    stem = "/".join([name, *(dtype.name for dtype in reference.dtypes)])
    is_open = np.split(np.isinf(values.doubt), [mixed[0].data.size])
    cases = {
        f"{stem}/values": _value_calls(mixed, rest, is_open),
        f"{stem}/layout": list(inputs.broadcast_inputs(reference)),
        **({f"{stem}/sweep": []} if sweeps else {}),
    }
    checks = {key: [_check(name, call) for call in calls] for key, calls in cases.items()}
    write_calls(folder, checks, fields)
    gaps = coverage.describe_gaps(reference, columns, values)
    if full and not sweeps and not inputs.can_be_counted(reference.dtypes):
        gaps.append(f"These dtypes have no sweep, so full=True tried {values.value.size:,} inputs.")
    return gaps
