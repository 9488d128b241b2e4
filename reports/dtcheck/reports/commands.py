"""What each command does with its arguments.

Each imports its own modules, because SciPy, pygal and Dask take a second or so to load."""

import sys
from argparse import Namespace
from pathlib import Path

from .errors import CommandError, printable
from .history import Entry, History, open_history, prepare
from .reading import expand, read_runs
from .runs import STOCK_ADAPTERS, Benchmarks, Results, kind_of
from .series import new_series_notes
from .wording import count
from .writing import write_whole


def report(arguments: Namespace) -> int:
    from .report import gather, to_html, to_markdown
    from .spreadsheet import to_csv

    if not (arguments.html or arguments.markdown or arguments.csv):
        arguments.html = Path("report.html")
    inputs = [*expand(arguments.files), *filter(None, [arguments.history])]
    taken = {path.resolve() for path in inputs}
    for path in filter(None, [arguments.markdown, arguments.csv, arguments.html]):
        if path.resolve() in taken:
            raise CommandError(f"{path}: is an input or another output; name another file")
        taken.add(path.resolve())
    gathered = gather(arguments.files, arguments.history)
    for path, text in (
        (arguments.markdown, arguments.markdown and to_markdown(gathered)),
        (arguments.csv, arguments.csv and to_csv(gathered.results, gathered.timed)),
        (arguments.html, arguments.html and to_html(gathered)),
    ):
        if path:
            write_whole(path, text)
            if path.is_file():
                print(path)
    return 0


def compare(arguments: Namespace) -> int:
    from .compare import compare, to_text
    from .reruns import Confirmation

    confirm = None
    if arguments.confirm:
        confirm = Confirmation(arguments.confirm, arguments.old_backend, arguments.passed_on)
    elif arguments.old_backend or arguments.passed_on:
        raise CommandError("--old-backend and what follows -- are for reruns; add --confirm")
    threshold = arguments.threshold / 100
    comparisons = compare(arguments.old, arguments.new, threshold, confirm, arguments.strict)
    sys.stdout.write(to_text(comparisons))
    return int(any(each.regressions for each in comparisons))


def history_add(arguments: Namespace) -> int:
    # Every file is read before the history is opened, so bad input does not create it.
    bodies: dict[bytes, bytes] = {}
    prepared = [prepare(run, bodies) for run in read_runs(arguments.files)]
    state = "regressed" if arguments.regressed else "good"
    with open_history(arguments.history, write=True, create=True) as history:
        notes = new_series_notes(history.entries(), [each.header for each in prepared])
        added = sum(history.add(each, bodies, state) for each in prepared)
    already = f"; it had {len(prepared) - added:,} already" * (added < len(prepared))
    print(f"{arguments.history}: added {count(added, 'run')}{already}")
    for note in notes:
        print(f"note: {printable(note)}")
    return 0


def remark(history: History, entry: Entry) -> str:
    """The verdict of results. Of benchmarks, whether their times include an adapter."""
    header = entry.header
    if isinstance(header, Results):
        return header.verdict
    if header.language != "python" and header.backend.name not in STOCK_ADAPTERS:
        return ""
    run = history.load(entry)
    labels = (
        [k.includes_adapter for k in run.kernels if k.rates] if isinstance(run, Benchmarks) else []
    )
    return (
        "" if not any(labels) else "includes adapter" if all(labels) else "partly includes adapter"
    )


def history_list(arguments: Namespace) -> int:
    with open_history(arguments.history) as history:
        entries = history.entries()
        remarks = [remark(history, entry) for entry in entries]
    for entry, last_field in zip(entries, remarks, strict=True):
        run = entry.header
        fields = [
            str(entry.id),
            f"{run.started:%Y-%m-%dT%H:%M:%SZ}",
            entry.state,
            kind_of(run),
            run.machine.name,
            run.backend.name,
            run.commit[:10],
            run.setting,
            last_field,
        ]
        print("\t".join(map(printable, fields)))
    return 0


def history_accept(arguments: Namespace) -> int:
    with open_history(arguments.history, write=True) as history:
        for run in arguments.runs:
            history.accept(run)
    return 0


def cluster(arguments: Namespace) -> int:
    from .cluster import run_on_cluster

    return run_on_cluster(
        arguments.scheduler,
        arguments.shards,
        arguments.program,
        arguments.passed_on,
        arguments.json,
    )
