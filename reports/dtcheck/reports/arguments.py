"""The command line of `dtcheck report`, `compare`, `history` and `cluster`."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from . import commands
from .errors import CommandError
from .program import program

FILES = "files from `run --json` and `bench --json`, or folders of them; shards are merged"


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(formatter_class=formatter, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise CommandError(f"{message}; see `{self.prog} --help`")


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 100_000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 100000")
    return int(text)


def command(
    parsers: Any,
    name: str,
    action: Callable[[argparse.Namespace], int] | None,
    summary: str,
    *examples: str,
) -> Parser:
    epilog = "examples:\n" + "\n".join(f"  dtcheck {example}" for example in examples)
    parser: Parser = parsers.add_parser(
        name, help=summary.partition("\n")[0], description=summary, epilog=epilog
    )
    parser.set_defaults(action=action)
    return parser


def add_report(parsers: Any) -> None:
    parser = command(
        parsers,
        "report",
        commands.report,
        "Write an HTML page, a Markdown summary or a CSV table.\n"
        "With no output named it writes report.html. It prints the path of each file.",
        "report results.json bench.json",
        "report laptop/ server/ --html hardware.html --csv hardware.csv",
        "report tonight/ --history history.db --markdown summary.md",
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=FILES)
    parser.add_argument("--html", type=Path, metavar="F", help="one page that opens offline")
    parser.add_argument("--markdown", type=Path, metavar="F", help="a summary for a CI job")
    parser.add_argument("--csv", type=Path, metavar="F", help="a row for each case and kernel")
    parser.add_argument("--history", type=Path, metavar="DB", help="add trends from this history")


def add_compare(parsers: Any) -> None:
    parser = command(
        parsers,
        "compare",
        commands.compare,
        "Say what changed between two runs, by id.\n"
        "The exit status is 1 on a regression, 0 on none, 2 if the runs cannot be compared.\n"
        "What follows -- goes to `dtcheck bench` in the reruns of --confirm.",
        "compare old.json new.json",
        "compare history.db bench.json --confirm cpu",
        "compare old.json new.json --confirm ./mine.so --old-backend ./mine-old.so",
        "compare history.db bench.json --confirm torch -- --option device=cuda",
    )
    old = "a file, a folder of files, or a history, whose last good run is taken"
    parser.add_argument("old", type=Path, metavar="OLD", help=old)
    parser.add_argument("new", type=Path, metavar="NEW", help="a file or a folder of files")
    confirm = "time slower kernels again on backend B, and count only those that stay slower"
    parser.add_argument("--confirm", metavar="B", help=confirm)
    build = "the build that OLD timed, to rerun in turns with B; {commit} stands for OLD's commit"
    parser.add_argument("--old-backend", metavar="B", help=build)
    threshold = "the least growth in a kernel's time that counts (default %(default)s)"
    parser.add_argument("--threshold", type=positive, default=15, metavar="PERCENT", help=threshold)
    strict = "give status 2 if a new run has no old one, as the first of a series has not"
    parser.add_argument("--strict", action="store_true", help=strict)
    parser.set_defaults(passed_on=[])


def add_history(parsers: Any) -> None:
    examples = {
        "add": "history add history.db results.json bench.json",
        "list": "history list history.db",
        "accept": "history accept history.db 42",
    }
    parser = command(parsers, "history", None, "Keep runs in one SQLite file.", *examples.values())
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, run: Callable[[argparse.Namespace], int], summary: str) -> Parser:
        each = command(actions, name, run, summary, examples[name])
        each.add_argument("history", type=Path, metavar="DB", help="the history's file")
        return each

    add = action("add", commands.history_add, "Add runs, all or none; each is stored once.")
    add.add_argument("files", nargs="+", type=Path, metavar="FILE", help=FILES)
    add.add_argument("--regressed", action="store_true", help="never compare later runs with these")
    action("list", commands.history_list, "Print a line for each run, oldest first.")
    accept = action("accept", commands.history_accept, "Make regressed runs good ones.")
    accept.add_argument("runs", nargs="+", type=int, metavar="RUN", help="a number from `list`")


def add_cluster(parsers: Any) -> None:
    parser = command(
        parsers,
        "cluster",
        commands.cluster,
        "Spread a run over a Dask cluster, and merge its shards.\n"
        "What follows -- goes to `dtcheck run`. The exit status is that of a single run.",
        "cluster --scheduler tcp://127.0.0.1:8786 --json results.json -- --backend cpu --full",
    )
    parser.add_argument("--scheduler", required=True, metavar="ADDRESS", help="Dask's scheduler")
    parser.add_argument("--json", required=True, type=Path, metavar="F", help="the merged results")
    parser.add_argument("--shards", type=positive, metavar="N", help="default: 4 a worker thread")
    remote = "the path of dtcheck on the workers (default: as on this machine)"
    parser.add_argument("--program", default=program(), metavar="PATH", help=remote)
    parser.set_defaults(passed_on=[])


def parse(words: list[str]) -> argparse.Namespace:
    parser = Parser(prog="dtcheck", description="Reports, comparisons and history.")
    parsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for add in (add_report, add_compare, add_history, add_cluster):
        add(parsers)
    if words[:1] not in (["compare"], ["cluster"]) or "--" not in words:
        return parser.parse_args(words)
    end = words.index("--")
    arguments = parser.parse_args(words[:end])
    arguments.passed_on = words[end + 1 :]
    return arguments
