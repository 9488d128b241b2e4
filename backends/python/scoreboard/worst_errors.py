"""The scoreboard's tables of the worst error of each function, by dtype and library."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from dtcheck.backends import abi
from scoreboard import markdown
from scoreboard.column import Column
from scoreboard.library import Case

INTRODUCTION = """\
The largest error that was measured, in ulps of the result; 0.5 is correct rounding. A plain figure
is over every input. One after ≥ is a lower bound, from a choice of inputs. **Bold** marks a
function that is beyond its [bound](../functions.md) somewhere, and † one that gives NaN or inf
where it must not, which has no figure. A blank is a function that the library lacks in that dtype.

The bound of `sigmoid`, `silu`, `gelu`, `gelu_tanh`, `softplus` and `logaddexp` has an absolute
term, so a large figure may be within it. Results that are flushed to zero as a stock profile
declares are left out.
"""
_SMALL = "The floats of 8 bits or fewer, taken together"
_GROUPS = ("f32", "f64", "f16", "bf16", _SMALL)


def _place(case: Case) -> tuple[str, str] | None:
    """The group of dtypes and the function, if the case measures one in a single dtype."""
    name, *dtypes, check = case["id"].split("/")
    is_function = name in abi.OPS and abi.ACCURACY[name].kind in ("ULPS", "FORMULA")
    if not is_function or "accuracy" not in case or check == "layout" or len(set(dtypes)) != 1:
        return None
    is_small = abi.DTYPES[dtypes[0]].kind == "SMALL_FLOAT"
    return _SMALL if is_small else dtypes[0], name


def _figure(ulps: float, is_lower_bound: bool) -> str:
    """Three decimals, or three digits from 1000 up. A lower bound is rounded down."""
    unit = 1e-3 if ulps < 1000 else 10.0 ** (math.floor(math.log10(ulps)) - 2)
    ulps = math.floor(ulps / unit + 1e-9) * unit if is_lower_bound else ulps
    text = f"{ulps:.3f}" if unit < 1 else f"{ulps:.2e}".replace("e+0", "e").replace("e+", "e")
    return "≥" * is_lower_bound + text


def _cell(cases: Sequence[Case]) -> str:
    if not cases:
        return ""
    dtypes = {case["id"].split("/")[1] for case in cases}
    whole = {case["id"].split("/")[1] for case in cases if case["accuracy"]["inputs"] == "all"}
    figures = [case["max_ulp"] for case in cases if "max_ulp" in case]
    not_finite = any(case["accuracy"].get("not_finite") for case in cases)
    text = (_figure(max(figures), whole != dtypes) if figures else "") + "†" * not_finite
    is_beyond = not_finite or any(case["accuracy"].get("bound_used", 0) > 1 for case in cases)
    return f"**{text}**" if is_beyond else text


def render(columns: Sequence[Column]) -> Iterator[str]:
    found: dict[str, dict[tuple[str, Column], list[Case]]] = defaultdict(lambda: defaultdict(list))
    for column in columns:
        for case in column.cases:
            if place := _place(case):
                found[place[0]][place[1], column].append(case)
    if found:
        yield "## Worst errors"
        yield from markdown.paragraphs(INTRODUCTION)
    for group in filter(found.__contains__, _GROUPS):
        cells = found[group]
        names = [name for name in abi.OPS if any((name, column) in cells for column in columns)]
        shown = [column for column in columns if any((name, column) in cells for name in names)]
        rows = [[f"`{name}`", *(_cell(cells[name, column]) for column in shown)] for name in names]
        yield f"### {group}"
        yield markdown.table(["function", *(column.title for column in shown)], rows)
