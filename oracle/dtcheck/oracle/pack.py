"""Writes packs, in the format of docs/formats.md."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from .cases.case import Case, Check
from .cases.catalog import built_in_entries, entries
from .descriptions import formats_field
from .errors import OracleError
from .manifest import DATA_FILES, Json, write_pack_manifest
from .parallel import mapped
from .records import call_record
from .sweeps import FunctionSweep, Sweep, stored_checksums
from .tensor import Array, Tensor

ALIGNMENT = 16

# Records that have an array's digest in place of its offset, and the arrays by digest.
Batch = tuple[list[Json], dict[bytes, bytes]]


def write_pack(
    folder: Path, ids: Sequence[str] | None = None, selectors: Sequence[str] = ()
) -> None:
    """One pack of these cases, or else of all the built-in ones, whatever formats there are. The
    bytes are the same on any number of cores."""
    fields: Json = {"every_case": True}
    if ids is None:
        ids = list(built_in_entries())
    else:
        fields = {"every_case": len(ids) == len(entries()), **formats_field()}
    if selectors and not fields["every_case"]:
        fields["selectors"] = list(selectors)
    tasks = [list(group) for _, group in groupby(ids, lambda case_id: case_id.split("/")[:2])]
    _sent.clear()
    with mapped(_compute_unsent, tasks) as batches:
        _write(folder, batches, fields)


def write_packs(ids_by_folder: Mapping[Path, Sequence[str]]) -> list[Path]:
    """Many small packs, each in a new folder."""
    entries()  # once, before the processes start
    with mapped(_write_small, list(ids_by_folder.items())) as folders:
        return list(folders)


def write_calls(folder: Path, cases: Mapping[str, Sequence[Check]], fields: Json) -> None:
    """A pack of cases that are not the oracle's, by id. `fields` go into its manifest."""
    arrays: dict[bytes, bytes] = {}

    def store(_role: str, x: Tensor) -> bytes:
        key = b"%d" % len(arrays)
        arrays[key] = x.data.tobytes()
        return key

    records = [
        {"id": case_id, "calls": [call_record(check, store) for check in checks]}
        for case_id, checks in cases.items()
    ]
    _write(folder, [(records, arrays)], {"every_case": True, **fields})


def _write_small(task: tuple[Path, Sequence[str]]) -> Path:
    folder, ids = task
    folder.mkdir()
    _write(folder, [_compute(ids, set())], {"every_case": False})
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
        fields: Json = {"keep": entry.keep, "replacement": entry.replacement}
        fields |= {"checksums": checksums} if checksums else {}
        return {"id": entry.id, "sweep": fields}

    return [record(entries()[case_id]) for case_id in ids], arrays


def _checksums_of(sweep: Sweep) -> Iterator[tuple[str, Array]]:
    for choice in sweep.choices:
        if (name := f"{sweep.id} {choice}") not in stored_checksums():
            raise OracleError(
                f"{sweep.id} has no checksums; run `python -m dtcheck.oracle.checksums`"
            )
        yield choice, stored_checksums()[name]


def _write(folder: Path, batches: Iterable[Batch], fields: Json) -> None:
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
    write_pack_manifest(folder, places, **fields)
