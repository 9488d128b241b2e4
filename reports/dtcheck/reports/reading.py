"""Turns the files and folders on a command line into runs, or refuses one of them by name."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC
from pathlib import Path
from typing import Any

import msgspec

from . import google_benchmark, program
from .errors import CommandError
from .runs import Benchmarks, Results

VERSION = 1
MAX_BYTES = 256 << 20
HINT = "give a file from `dtcheck run --json` or `dtcheck bench --json`"


def read_runs(paths: Iterable[Path]) -> Iterator[Results | Benchmarks]:
    """Reads one file at a time, so a year of them fits in memory. Merged shards come last."""
    shards: dict[tuple[str, str, str], list[Path]] = {}
    for path in expand(paths):
        run = read_run(path)
        if isinstance(run, Results) and run.shard and run.shard.count > 1:
            shards.setdefault((run.backend.name, run.commit, run.setting), []).append(path)
        else:
            yield run
    for files in shards.values():
        with tempfile.TemporaryDirectory() as folder:
            merged = Path(folder, "merged.json")
            program.call("merge", "--json", merged, *(file.absolute() for file in files))
            yield read_run(merged)


def expand(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        files = sorted(path.glob("*.json")) if path.is_dir() else [path]
        if not files:
            raise CommandError(f"{path}: the folder holds no .json file; {HINT}")
        yield from files


def read_run(path: Path) -> Results | Benchmarks:
    document = parse(path)
    try:
        run = convert(path, document)
        msgspec.json.encode(run)  # JSON can spell half a surrogate pair, which no output can hold
    except (msgspec.ValidationError, UnicodeError) as error:
        raise CommandError(f"{path}: damaged ({error}); write it again") from None
    zoned = run.started if run.started.tzinfo else run.started.replace(tzinfo=UTC)
    run.started = zoned.astimezone(UTC)
    return run


def parse(path: Path) -> Any:
    data = bytearray()
    with path.open("rb") as file:
        # In pieces, because one read would reserve the whole limit even for a small file.
        while len(data) <= MAX_BYTES and (piece := file.read(1 << 20)):
            data += piece
    if len(data) > MAX_BYTES:
        raise CommandError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MiB; {HINT}")
    try:
        # A backend's message may hold any bytes. Google Benchmark writes NaN, which `json` reads.
        return json.loads(data.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError) as error:
        raise CommandError(f"{path}: truncated, or not JSON ({error}); {HINT}") from None


def convert(path: Path, document: Any) -> Results | Benchmarks:
    match document:
        case {"format": "dtcheck-results"}:
            check_version(path, document.get("version"))
            results = msgspec.convert(document, Results)
            check_ids(path, results)
            return results
        case {"context": dict(context), "benchmarks": _}:
            check_version(path, context.get("dtcheck_format_version", VERSION))
            raw = msgspec.convert(document, google_benchmark.Document)
            benchmarks = google_benchmark.to_benchmarks(raw)
            if not benchmarks.kernels:
                raise CommandError(f"{path}: holds no timed repetition of a kernel; {HINT}")
            return benchmarks
        case {"format": str(name)}:
            raise CommandError(f"{path}: its format is {name!r}; {HINT}")
    raise CommandError(f"{path}: another kind of JSON; {HINT}")


def check_version(path: Path, version: object) -> None:
    digits = str(version)
    if not digits.isdecimal() or len(digits) > 9 or int(digits) < 1:
        raise CommandError(f"{path}: damaged (its format version is {version!r}); write it again")
    if int(digits) > VERSION:
        raise CommandError(
            f"{path}: format version {digits} is newer than this dtcheck reads ({VERSION}); "
            "upgrade dtcheck"
        )


def check_ids(path: Path, results: Results) -> None:
    ids = Counter(case.id for case in results.cases)
    if len(ids) < len(results.cases):
        doubled = ids.most_common(1)[0][0]
        raise CommandError(f"{path}: damaged (the case {doubled!r} appears twice); write it again")
