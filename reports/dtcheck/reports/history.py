"""The history: runs in one SQLite file, laid out by schema.sql."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from .errors import CommandError
from .runs import Benchmarks, Case, Kernel, Results, kind_of, operation

APPLICATION_ID = int.from_bytes(b"dtck")
VERSION = 1
WAIT_SECONDS = 600  # for another job's transaction

# A digest must stay what release 0.1.0 made it, so these are stored only when they are set. A case
# leaves out all of its empty fields.
LATER_FIELDS = (
    "formats",
    "no_command",
    "warnings",
    "partial_pack",
    "strict",
    "unchecked",
    "problem",
    "message",
    "includes_adapter",
    "language",
    "has_fastest_copy",
)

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
    former_digest: bytes  # as release 0.1.0 stored the same file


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
        run = replace(entry.header, kernels=self.kernels(entry.parts))
        run.label_unmarked()
        return run

    def find(self, prepared: Prepared) -> int | None:
        """The number of this run, if it is stored."""
        query = "SELECT id FROM runs WHERE digest IN (?, ?)"
        row = self.database.execute(query, [prepared.digest, prepared.former_digest]).fetchone()
        return row[0] if row else None

    def add(self, prepared: Prepared, bodies: Bodies, state: str) -> bool:
        """Whether the run was new. One that is stored already is left as it is."""
        if self.find(prepared) is not None:
            return False
        run = prepared.header
        series = [kind_of(run), run.machine.name, run.backend.name, run.setting, run.machine.cpu]
        rest = [run.commit, run.backend.device, run.started.isoformat(), state]
        added = self.database.execute(
            'INSERT INTO runs (digest, kind, machine, backend, setting, cpu, "commit", device, '
            "started, state, header) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [prepared.digest, *series, *rest, msgspec.json.encode(stored_fields(run)).decode()],
        )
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
    if not run.ran:
        raise CommandError(f"{run.title}: nothing ran; add a run of something that it supports")
    return to_parts(run, bodies)


def stored_fields(value: Results | Benchmarks | Case | Kernel) -> object:
    if isinstance(value, Case):
        return value
    fields = msgspec.structs.asdict(value)
    return {name: each for name, each in fields.items() if each or name not in LATER_FIELDS}


def to_parts(run: Results | Benchmarks, bodies: Bodies) -> Prepared:
    header: Results | Benchmarks
    if isinstance(run, Results):
        # No trend or comparison reads findings or promotion: the cases hold the same facts.
        header = replace(run, cases=[], findings=[], promotion=None)
        parts = former_parts = split(run.cases, bodies)
    else:
        header = replace(run, kernels=[])
        if not run.language:  # its labels were inferred, and `load` infers them again
            run = replace(run, kernels=[replace(k, includes_adapter=False) for k in run.kernels])
        parts, former_parts = split(run.kernels, bodies), split(former_kernels(run), {})
    text = msgspec.json.encode(stored_fields(header))
    digest, former = (hashlib.sha256(text + b"".join(each)) for each in (parts, former_parts))
    return Prepared(digest.digest(), header, parts, former.digest())


def former_kernels(run: Benchmarks) -> list[Kernel]:
    """As release 0.1.0 read them: with no message or error, and any label "wrong..." a failure."""
    plain = not run.threads
    if not plain and any(kernel.problem for kernel in run.kernels):
        return run.kernels  # that release did not write this file
    return [
        replace(each, wrong=each.wrong or each.message.startswith("wrong"), problem="", message="")
        for each in run.kernels
        if each.rates
    ]


def split(items: list[Item], bodies: Bodies) -> list[bytes]:
    """Puts each operation's items into `bodies`, and gives their digests."""
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(operation(item.id), []).append(item)
    digests = []
    for group in groups.values():
        body = msgspec.json.encode([stored_fields(item) for item in group])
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
        locked = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
        way_out = "end the job that holds it" if locked else "check the path, or restore the file"
        raise CommandError(
            f"{path}: cannot be used as a history ({error}); it is unchanged: {way_out}"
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
