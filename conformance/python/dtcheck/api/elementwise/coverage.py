"""Says what a check leaves out, and refuses one that would show nothing."""

import numpy as np

from dtcheck.api.elementwise.reference import Columns, Reference, Values
from dtcheck.api.errors import Error
from dtcheck.oracle.dtypes import F64, Kind
from dtcheck.oracle.rounding import ulp
from dtcheck.oracle.tensor import Array

MOST_INTERVALS = 3
UNSTABLE = "a step of the reference overflows, underflows or cancels in float64"
# Every formula is a few ulps off in f64, which says nothing of one input or another.
USUAL_F64_ULPS = 64


def require_elementwise(reference: Reference, columns: Columns) -> None:
    """A row's result is one that changes when the other inputs do."""
    whole = reference.values(columns)
    part = reference.values([x[::-3] for x in columns])
    size = np.abs(whole[np.isfinite(whole)]).max(initial=0)
    if not np.allclose(part, whole[::-3], rtol=1e-9, atol=1e-14 * min(size, 1), equal_nan=True):
        raise Error(
            "the reference gives other results for the same inputs in another array, so it is "
            "random or not elementwise; a function of whole arrays needs shapes="
        )


def require_evidence(values: Values) -> None:
    if not (np.abs(values.value) > values.doubt).any():
        raise Error(
            "the reference gives nothing but zeros and NaN on the inputs that are checked, so "
            "there is nothing to check; look at the reference, and at domain="
        )


def _where(columns: Columns, chosen: Array) -> str:
    count = f"{chosen.sum():,} input{'s' * int(chosen.sum() > 1)}"
    if len(columns) > 1:
        places = np.flatnonzero(chosen)
        least = places[np.argmin(np.nan_to_num(np.abs(columns)[:, places], nan=1e308).max(0))]
        return f"{count}, such as ({', '.join(f'{x[least]:.6g}' for x in columns)})"
    order = np.argsort(columns[0])
    x, chosen = columns[0][order], chosen[order] & ~np.isnan(columns[0][order])
    turns = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    starts, ends = turns[::2], turns[1::2] - 1
    if not starts.size:
        return f"{count} (NaN)"
    # The widest gaps part the intervals.
    gaps = np.sort(np.argsort(starts[1:] - ends[:-1], kind="stable")[::-1][: MOST_INTERVALS - 1])
    pairs = zip(x[starts[np.append(0, gaps + 1)]], x[ends[np.append(gaps, -1)]], strict=True)
    parts = [f"{low:.6g}" if low == high else f"{low:.6g} to {high:.6g}" for low, high in pairs]
    return f"{count} ({'; '.join(parts)})"


def describe_gaps(reference: Reference, columns: Columns, values: Values) -> list[str]:
    inside, result = reference.is_inside(columns), reference.result
    is_open, gaps = inside & np.isinf(values.doubt), []
    if not inside.all():
        gaps.append(f"Any result passes outside the domain: on {_where(columns, ~inside)}.")
    # The specification leaves these open in every operation.
    is_uncast = is_open & (result.is_a(Kind.WHOLE) or reference.has_no_code(values.value))
    if is_uncast.any():
        gaps.append(
            f"Any result passes on {_where(columns, is_uncast)}, where the reference gives no "
            f"certain value that {result} holds."
        )
    if (is_open & ~is_uncast).any():
        gaps.append(
            f"Any result passes on {_where(columns, is_open & ~is_uncast)}, where {UNSTABLE}; a "
            "stable formula checks those."
        )
    if result.is_a(Kind.FLOATS):
        usual = ulp(values.value, result) * (USUAL_F64_ULPS if result is F64 else 0.5)
        is_loose = np.isfinite(values.doubt) & (values.doubt > usual)
        if is_loose.any():
            gaps.append(
                f"The reference loses its own accuracy on {_where(columns, is_loose)}, so its "
                "error is allowed there too; a stable formula checks those in full."
            )
    if result is F64:
        gaps.append(
            "A float64 reference is itself a few ulps of f64 off. An estimate of that is allowed "
            "beside the bound and left out of max_ulp, so errors of a few ulps go unseen."
        )
    return gaps
