"""The command line: runs the sections asked for, and prints one Markdown report."""

import argparse
import os
import platform
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import NoReturn

from peers import (
    blocks,
    device,
    functions,
    isa,
    kernels,
    memory,
    products,
    rows,
    scaling,
    sweeps,
    throughput,
)
from peers.goals import MISSED, Section, table
from peers.session import Session, Sizes
from peers.workloads import CannotRun

Sections = dict[str, Callable[[Session], Section]]
ON_HOST: Sections = {
    "kernels": kernels.kernels,
    "casts": throughput.casts,
    "arithmetic": throughput.arithmetic,
    "functions": functions.functions,
    "rows": rows.rows,
    "memory": memory.memory,
    "slowest": throughput.slowest,
    "products": products.products,
    "blocks": blocks.blocks,
    "scaling": scaling.scaling,
    "sweeps": sweeps.sweeps,
    "function-sweeps": sweeps.function_sweeps,
}
ON_DEVICE: Sections = {"device": device.device}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CannotRun(f"{message}; see --help")


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(
        prog="python benchmarks/peers",
        description="Times a backend beside its peers, and prints the goals as Markdown.",
        epilog="Exit status: 0 no goal was missed, 1 one was, 2 it could not run.",
    )
    build = os.environ.get("DTCHECK_BUILD", Path(__file__).parents[2] / "build")
    names = f"{', '.join(ON_HOST)}; on a GPU, {', '.join(ON_DEVICE)} (default: all)"
    add = parser.add_argument
    add("sections", nargs="*", type=str.lower, metavar="SECTION", help=names)
    add("--backend", default="cpu", help="a built-in name or a shared library (default: cpu)")
    add("--option", action="append", default=[], metavar="KEY=VALUE", help="for the backend")
    add("--only", action="append", default=[], metavar="GLOB", help="these rows of a table alone")
    add("--sample", type=int, metavar="N", help="so many rows of `kernels`, the same in each run")
    add("--below", type=float, metavar="RATIO", help="list the rows of `kernels` that are below it")
    add("--isa", type=str.lower, choices=isa.NAMES, help="hold cpu and the peers to this set")
    add("--onednn", type=Path, metavar="FILE", help="the onednn backend of another build")
    add("--ggml", type=Path, metavar="DIR", help="has ggml's libraries (default: the build's)")
    add("--rounds", type=int, default=9, help="timings behind each figure (default: 9)")
    add("--build", type=Path, default=build, help="the build folder (default: build)")
    options = parser.parse_intermixed_args(arguments)
    for name in ("rounds", "sample"):
        if (count := getattr(options, name)) is not None and count < 1:
            parser.error(f"--{name} takes a count of 1 or more")
    return options


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    return str(models[0]) if models else platform.machine()


def _report(session: Session, sections: Sequence[Section]) -> str:
    ours = session.ours
    goals = [astuple(goal) for section in sections for goal in section.goals]
    parts = [
        f"`{ours.name}` ({ours.device or 'no device named'}) on {_processor()}, {os.cpu_count()} "
        f"cores, {platform.system()}. {session.rounds} rounds.\n"
        f"Peers: {session.libraries()}.",
        table(["work", "goal", "measured", "verdict"], goals),
    ]
    for section in sections:
        parts += [f"### {section.title}", section.note, table(section.head, section.rows)]
    return "\n\n".join(filter(None, parts))


def _run(options: argparse.Namespace, sizes: Sizes) -> int:
    if options.isa:
        isa.hold(options.isa)
    session = Session(
        options.build,
        options.backend,
        options.option,
        options.rounds,
        sizes,
        options.only,
        options.onednn,
        options.ggml,
        options.sample,
        options.below,
    )
    known = ON_DEVICE if session.ours.on_device else ON_HOST
    for name in options.sections:
        if name not in known:
            raise CannotRun(f'{session.ours.name} has no section "{name}"; use {", ".join(known)}')
    sections, status = [], 0
    usual = [name for name in known if name != "blocks" or session.ggml]
    for name in dict.fromkeys(options.sections or usual):
        if sys.stderr.isatty():
            print(f"timing {name}", file=sys.stderr)
        try:
            sections.append(known[name](session))
        except (CannotRun, MemoryError, OSError) as error:  # the other sections still count
            print(f"peers: {name}: {error}", file=sys.stderr)
            status = 2
    if sections:
        print(_report(session, sections))
    missed = any(goal.verdict == MISSED for section in sections for goal in section.goals)
    return status or int(missed)


def main(arguments: Sequence[str] | None = None, sizes: Sizes | None = None) -> int:
    try:
        return _run(_parse(arguments), sizes or Sizes())
    except CannotRun as error:
        print(f"peers: {error}", file=sys.stderr)
        return 2
