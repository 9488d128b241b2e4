"""The history: runs in one SQLite file, laid out by schema.sql."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from .errors import CommandError
from .runs import Benchmarks, Case, Kernel, Results, Run, operation

APPLICATION_ID = int.from_bytes(b"dtck")
VERSION = 1
POOLED_RUNS = 5
WAIT_SECONDS = 600  # for another job's transaction

Item = TypeVar("Item", Case, Kernel)
Bodies = dict[bytes, bytes]  # compressed parts, by digest


@dataclass(frozen=True)
class Entry:
    """A stored run. Its header has no cases or kernels: those are in its parts."""

    id: int
    state: str  # good, regressed, or accepted after it regressed
    header: Results | Benchmarks
    parts: tuple[int, ...]


@dataclass(frozen=True)
class Prepared:
    """A run that is ready to store, with the digests of its parts."""

    digest: bytes
    header: Results | Benchmarks
    parts: list[bytes]


def kind_of(run: Run) -> str:
    return "results" if isinstance(run, Results) else "benchmarks"


def series_of(run: Run) -> tuple[str, str, str, str, str]:
    """Runs of one series can be compared with each other."""
    return kind_of(run), run.machine.name, run.backend.name, run.setting, run.machine.cpu


class History:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def entries(self) -> list[Entry]:
        """Every run, oldest first."""
        rows = self.database.execute("SELECT id FROM runs ORDER BY started, id").fetchall()
        return [self.entry(run) for (run,) in rows]

    def entry(self, run: int) -> Entry:
        query = "SELECT kind, state, header FROM runs WHERE id = ?"
        kind, state, text = self.database.execute(query, [run]).fetchone()
        header: Results | Benchmarks
        if kind == "results":
            header = msgspec.json.decode(text, type=Results)
        else:
            header = msgspec.json.decode(text, type=Benchmarks)
        query = "SELECT part FROM run_parts WHERE run = ? ORDER BY place"
        parts = tuple(part for (part,) in self.database.execute(query, [run]))
        return Entry(run, state, header, parts)

    def body(self, part: int) -> bytes:
        (body,) = self.database.execute("SELECT body FROM parts WHERE id = ?", [part]).fetchone()
        return zlib.decompress(body)

    def cases(self, parts: Iterable[int]) -> list[Case]:
        lists = (msgspec.json.decode(self.body(part), type=list[Case]) for part in parts)
        return [case for each in lists for case in each]

    def kernels(self, parts: Iterable[int]) -> list[Kernel]:
        lists = (msgspec.json.decode(self.body(part), type=list[Kernel]) for part in parts)
        return [kernel for each in lists for kernel in each]

    def load(self, entry: Entry) -> Results | Benchmarks:
        if isinstance(entry.header, Results):
            return replace(entry.header, cases=self.cases(entry.parts))
        return replace(entry.header, kernels=self.kernels(entry.parts))

    def baseline(self, run: Results | Benchmarks) -> Results | Benchmarks | None:
        """The latest good run of the series, other than this one and no later than it.

        One on the same device comes first. One on another still counts, since a backend that
        stopped using its best instruction set has regressed."""
        digest = to_parts(run, {}).digest
        rows = self.database.execute(
            "SELECT id FROM runs WHERE (kind, machine, backend, setting, cpu) = (?, ?, ?, ?, ?) "
            "AND state != 'regressed' AND started <= ? AND digest != ? "
            "ORDER BY device = ? DESC, started DESC, id DESC LIMIT ?",
            [*series_of(run), run.started.isoformat(), digest, run.backend.device, POOLED_RUNS],
        ).fetchall()
        entries = [self.entry(number) for (number,) in rows]
        if not entries:
            return None
        latest = self.load(entries[0])
        # One night may have been slow throughout, so a kernel also has the repetitions of the
        # good runs before it. What came before an accepted slowdown no longer counts.
        for later, entry in pairwise(entries):
            if later.state == "accepted" or entry.header.backend.device != latest.backend.device:
                break
            if isinstance(latest, Benchmarks) and isinstance(other := self.load(entry), Benchmarks):
                latest.pool(other)
        return latest

    def add(self, prepared: Prepared, bodies: Bodies, state: str) -> bool:
        """Whether the run was new. One that is stored already is left as it is."""
        run = prepared.header
        header = msgspec.json.encode(run).decode()
        rest = [run.commit, run.backend.device, run.started.isoformat(), state, header]
        added = self.database.execute(
            'INSERT INTO runs (digest, kind, machine, backend, setting, cpu, "commit", device, '
            "started, state, header) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (digest) DO NOTHING",
            [prepared.digest, *series_of(run), *rest],
        )
        if not added.rowcount:
            return False
        for place, digest in enumerate(prepared.parts):
            self.database.execute(
                "INSERT INTO parts (digest, body) VALUES (?, ?) ON CONFLICT (digest) DO NOTHING",
                [digest, bodies[digest]],
            )
            self.database.execute(
                "INSERT INTO run_parts SELECT ?, ?, id FROM parts WHERE digest = ?",
                [added.lastrowid, place, digest],
            )
        return True

    def accept(self, run: int) -> None:
        # As text, a number of any size can be looked up.
        update = "UPDATE runs SET state = 'accepted' WHERE id = ?"
        if not self.database.execute(update, [str(run)]).rowcount:
            raise CommandError(f"there is no run {run}; `dtcheck history list` gives the numbers")


def prepare(run: Results | Benchmarks, bodies: Bodies) -> Prepared:
    if isinstance(run, Results) and not run.complete:
        raise CommandError(f"{run.title}: the run was interrupted; add a whole one")
    if isinstance(run, Benchmarks) and run.backend.evidence == "emulated":
        raise CommandError(f"{run.title}: emulated speed is never kept; add only its results")
    return to_parts(run, bodies)


def to_parts(run: Results | Benchmarks, bodies: Bodies) -> Prepared:
    header: Results | Benchmarks
    if isinstance(run, Results):
        # No trend or comparison reads findings or promotion: the cases hold the same facts.
        header = replace(run, cases=[], findings=[], promotion=None)
        parts = split(run.cases, bodies)
    else:
        header = replace(run, kernels=[])
        parts = split(run.kernels, bodies)
    digest = hashlib.sha256(msgspec.json.encode(header) + b"".join(parts)).digest()
    return Prepared(digest, header, parts)


def split(items: list[Item], bodies: Bodies) -> list[bytes]:
    """Puts each operation's items into `bodies`, and gives their digests."""
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(operation(item.id), []).append(item)
    digests = []
    for body in map(msgspec.json.encode, groups.values()):
        digests.append(hashlib.sha256(body).digest())
        if digests[-1] not in bodies:
            bodies[digests[-1]] = zlib.compress(body, 1)
    return digests


def is_history(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


@contextmanager
def open_history(path: Path, *, write: bool = False, create: bool = False) -> Iterator[History]:
    """One transaction: it sees one state of the file, and changes all of it or none."""
    if not create and not path.exists():
        raise CommandError(f"{path}: there is no such history; `dtcheck history add` starts one")
    try:
        with closing(sqlite3.connect(path, WAIT_SECONDS, isolation_level=None)) as database:
            # A writer takes the lock first: two that both began by reading would deadlock.
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            if create and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                create_schema(database)
            check_schema(path, database)
            yield History(database)
            database.execute("COMMIT")
    except (sqlite3.Error, zlib.error, msgspec.DecodeError) as error:
        raise CommandError(
            f"{path}: cannot be used as a history ({error}); it is unchanged: check the path, "
            "or restore the file"
        ) from None


def create_schema(database: sqlite3.Connection) -> None:
    # One statement at a time, because `executescript` would commit the open transaction.
    for statement in Path(__file__).with_name("schema.sql").read_text().split(";\n"):
        database.execute(statement)
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {VERSION}")


def check_schema(path: Path, database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise CommandError(f"{path}: not a dtcheck history; give a file from `dtcheck history add`")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise CommandError(
            f"{path}: schema version {version} is newer than this dtcheck reads ({VERSION}); "
            "upgrade dtcheck"
        )
