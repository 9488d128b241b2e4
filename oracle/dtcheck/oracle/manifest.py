"""A pack's manifest and its checksums. Every run comes through here, so it needs no numpy."""

import hashlib
import json
import zlib
from functools import cache
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MANIFEST = "manifest.json"
DATA_FILES = {"calls": "calls.jsonl", "arrays": "arrays.bin"}


@cache
def oracle_version() -> str:
    """A hash of the oracle's own files."""
    package, digest = Path(__file__).parent, hashlib.sha256()
    for path in sorted(package.rglob("*")):
        name = path.relative_to(package)
        if not any(part.startswith((".", "__pycache__")) for part in name.parts) and path.is_file():
            digest.update(name.as_posix().encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:12]


def _ending(start: bytes) -> bytes:
    """The last field of a manifest, which holds the checksum of all that comes before it."""
    return b',"manifest_crc32":"%08x"}\n' % zlib.crc32(start)


def _file_crc32(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            crc = zlib.crc32(block, crc)
    return f"{crc:08x}"


def write_manifest(folder: Path, format_name: str, fields: Json) -> None:
    manifest = {"format": format_name, "version": 1, "oracle": oracle_version(), **fields}
    start = json.dumps(manifest, separators=(",", ":")).encode().removesuffix(b"}")
    (folder / MANIFEST).write_bytes(start + _ending(start))


def write_pack_manifest(folder: Path, places: Json, every_case: bool, **more: Any) -> None:
    """For the two data files, which are already in the folder."""
    fields: Json = {"every_case": every_case, **more}
    for key, name in DATA_FILES.items():
        fields[f"{key}_bytes"] = (folder / name).stat().st_size
        fields[f"{key}_crc32"] = _file_crc32(folder / name)
    write_manifest(folder, "dtcheck-pack", {**fields, "cases": places})


def read_manifest(folder: Path, format_name: str) -> Json | None:
    """None if it is missing or damaged, or if another version of the oracle wrote it."""
    try:
        text = (folder / MANIFEST).read_bytes()
    except OSError:
        return None
    if not text.endswith(_ending(text[: -len(_ending(b""))])):
        return None
    manifest: Json = json.loads(text)
    is_ours = (manifest["format"], manifest["oracle"]) == (format_name, oracle_version())
    return manifest if is_ours else None


def read_pack_manifest(folder: Path, verify: bool) -> Json | None:
    """None also if a data file has the wrong size or, with `verify`, the wrong checksum."""
    manifest = read_manifest(folder, "dtcheck-pack")
    try:
        intact = manifest and all(
            (folder / name).stat().st_size == manifest[f"{key}_bytes"]
            and (not verify or _file_crc32(folder / name) == manifest[f"{key}_crc32"])
            for key, name in DATA_FILES.items()
        )
    except OSError:
        return None
    return manifest if intact else None
