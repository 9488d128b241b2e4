"""Writes the runs as docs/generated/composite-figures.md."""

import platform
import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from measure.running import Run, totals

HEAD = """\
# Figures of composite checks

`python -m measure --seeds {seeds} --log runs.jsonl --page FILE` generates this page, from the
kernels in `conformance/python/measure/`. [composite.md](../composite.md) describes the check.

{totals}

Of {faulty_runs} runs of a fault in one dtype, dtcheck fails {caught} and `allclose` {allclose}.

## Method

- `check_function` gets the kernel, a float64 reference, dtypes and shapes, and no tolerance.
- A correct kernel counts if it passes in every dtype with each of {seeds} seeds. A fault counts if
  it fails in every dtype with the default seed. A refusal to judge counts against dtcheck.
- `allclose` has `rtol=atol=1e-2`, and the same reference. It fails a kernel if it fails on any
  of four draws of standard normal inputs.
- A fault's **size** is its root-mean-square error over that of the kernel without it, in the dtype
  where that is least. It is the most in four draws of normal inputs, scaled or offset where only
  that shows the fault. A size of inf means inf or NaN results, or an exact kernel.
- The check was developed with these kernels at hand, so it may do worse on others.

Run on the CPU: {processor}, {system}. {versions}.
"""


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    return str(models[0]) if models else platform.machine()


def _verdict(runs: Sequence[Run], right: Sequence[bool]) -> str:
    good, bad = ("caught", "missed") if runs[0].faulty else ("passed", "not passed")
    wrong = dict.fromkeys(run.dtype for run, ok in zip(runs, right, strict=True) if not ok)
    return f"**{bad}** in {', '.join(wrong)}" if wrong else good


def _row(runs: Sequence[Run]) -> str:
    cells = [
        f"`{runs[0].name}`",
        runs[0].description,
        ", ".join(dict.fromkeys(r.dtype for r in runs)),
    ]
    if runs[0].faulty:
        size = min(run.error_ratio or 0 for run in runs)
        cells.append("inf" if size > 1e100 else f"{float(f'{size:.2g}'):g}")
    cells.append(_verdict(runs, [run.right for run in runs]))
    cells.append(_verdict(runs, [run.allclose_right for run in runs]))
    return f"| {' | '.join(cells)} |"


def page(runs: Sequence[Run]) -> str:
    faulty = [run for run in runs if run.faulty]
    versions = sorted(
        {f"{name} {version}" for run in runs for name, version in run.versions.items()}
    )
    lines = [
        HEAD.format(
            seeds=len({run.seed for run in runs}),
            totals=totals(runs),
            faulty_runs=len(faulty),
            caught=sum(run.right for run in faulty),
            allclose=sum(run.allclose_right for run in faulty),
            processor=_processor(),
            system=platform.system(),
            versions=", ".join(versions),
        )
    ]
    for title, columns, chosen in (
        ("Correct kernels", ["kernel", "what it is", "dtypes"], [r for r in runs if not r.faulty]),
        ("Planted faults", ["fault", "what is wrong", "dtypes", "size"], faulty),
    ):
        columns += ["dtcheck", "`allclose`"]
        lines += [f"## {title}\n", f"| {' | '.join(columns)} |", "|---" * len(columns) + "|"]
        lines += [_row(list(group)) for _, group in groupby(chosen, lambda run: run.name)]
        lines.append("")
    return "\n".join(lines)
