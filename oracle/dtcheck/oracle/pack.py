"""Writes packs, in the format of docs/formats.md."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from .cases.case import Case
from .cases.catalog import entries
from .errors import OracleError
from .manifest import DATA_FILES, Json, write_pack_manifest
from .parallel import mapped
from .records import call_record
from .sweeps import FunctionSweep, Sweep, stored_checksums
from .tensor import Array

ALIGNMENT = 16

# Records that have an array's digest in place of its offset, and the arrays by digest.
Batch = tuple[list[Json], dict[bytes, bytes]]


def write_pack(
    folder: Path, ids: Sequence[str] | None = None, selectors: Sequence[str] = ()
) -> None:
    """One pack of these cases, or of all. The bytes are the same on any number of cores."""
    ids = list(entries()) if ids is None else ids
    tasks = [list(group) for _, group in groupby(ids, lambda case_id: case_id.split("/")[:2])]
    _sent.clear()
    with mapped(_compute_unsent, tasks) as batches:
        _write(folder, batches, selectors)


def write_packs(ids_by_folder: Mapping[Path, Sequence[str]]) -> list[Path]:
    """Many small packs, each in a new folder."""
    entries()  # once, before the processes start
    with mapped(_write_small, list(ids_by_folder.items())) as folders:
        return list(folders)


def _write_small(task: tuple[Path, Sequence[str]]) -> Path:
    folder, ids = task
    folder.mkdir()
    _write(folder, [_compute(ids, set())])
    return folder


# The digests of the arrays that this process has handed to the writer. Most arrays recur.
_sent: set[bytes] = set()


def _compute_unsent(ids: Sequence[str]) -> Batch:
    return _compute(ids, _sent)


def _compute(ids: Sequence[str], seen: set[bytes]) -> Batch:
    arrays = {}

    def store(array: Array) -> bytes:
        data = array.tobytes()
        digest = hashlib.sha256(data).digest()
        if digest not in seen:
            seen.add(digest)
            arrays[digest] = data
        return digest

    def record(entry: Case | Sweep | FunctionSweep) -> Json:
        if isinstance(entry, Case):
            calls = [call_record(check, lambda _, x: store(x.data)) for check in entry.checks()]
            return {"id": entry.id, "calls": calls}
        if isinstance(entry, FunctionSweep):
            return {"id": entry.id, "sweep": {}}
        checksums = {choice: store(array) for choice, array in _checksums_of(entry)}
        fields = {"keep": entry.keep, "replacement": entry.replacement, "checksums": checksums}
        return {"id": entry.id, "sweep": fields}

    return [record(entries()[case_id]) for case_id in ids], arrays


def _checksums_of(sweep: Sweep) -> Iterator[tuple[str, Array]]:
    for choice in sweep.choices:
        if (name := f"{sweep.id} {choice}") not in stored_checksums():
            raise OracleError(
                f"{sweep.id} has no checksums; run `python -m dtcheck.oracle.checksums`"
            )
        yield choice, stored_checksums()[name]


def _write(folder: Path, batches: Iterable[Batch], selectors: Sequence[str] = ()) -> None:
    offsets: dict[bytes, int] = {}
    places: Json = {}
    encoder = json.JSONEncoder(separators=(",", ":"), default=offsets.__getitem__)
    with (
        (folder / DATA_FILES["arrays"]).open("wb") as arrays,
        (folder / DATA_FILES["calls"]).open("wb") as calls,
    ):
        for records, new_arrays in batches:
            for digest, data in new_arrays.items():
                if digest not in offsets:
                    offsets[digest] = arrays.tell()
                    arrays.writelines([data, bytes(-len(data) % ALIGNMENT)])
            for record in records:
                # With this mark, a manifest that has lost its checksums is known to be damaged.
                line = encoder.encode(record if places else {"checksummed": True, **record})
                places[record["id"]] = [calls.tell(), len(line)]
                calls.write(line.encode() + b"\n")
    write_pack_manifest(folder, places, len(places) == len(entries()), selectors)
