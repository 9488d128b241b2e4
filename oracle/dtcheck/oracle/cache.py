"""Finds cases in the cache, or makes them. Every run comes through here, so numpy is loaded late.

pack-VERSION/          the whole pack, once something has needed most of the cases
pack-VERSION.parts/    until then: a manifest of all ids, and a small pack for each stem in use
pack-VERSION.draft/    what the holder of pack.lock is writing
"""

import errno
import fcntl
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import OracleError
from .manifest import (
    MANIFEST,
    Json,
    oracle_version,
    read_manifest,
    read_pack_manifest,
    write_manifest,
)

KEEP_SECONDS = 30 * 24 * 3600  # how long the packs of other versions outlive their making
WHOLE_SHARE = 0.75  # for more of the parts than this, make the whole pack: it is far smaller


def cache_folder() -> Path:
    if chosen := os.environ.get("DTCHECK_CACHE"):
        return Path(chosen).absolute()
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return (
        Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(usual)).absolute() / "dtcheck"
    )


def part_name(case_id: str) -> str:
    """The checks of one stem share a part: `cast.f32.bf16` has its values, layout and sweep."""
    return case_id.rpartition("/")[0].replace("/", ".")


def _remove(path: Path) -> None:
    import shutil

    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def replace_path(old: Path, new: Path) -> None:
    _remove(old)
    new.rename(old)


class Cache:
    """Manifests and sizes are always checked; the data files' checksums only with `verify`."""

    def __init__(self, verify: bool) -> None:
        self._verify = verify
        self._announced = False
        self._whole_is_checked = False
        self._listed: dict[str, list[str]] = {}  # the ids in each part
        self._whole = cache_folder() / f"pack-{oracle_version()}"
        self._parts = self._whole.with_suffix(".parts")
        self._draft = self._whole.with_suffix(".draft")

    def listing(self) -> Path:
        """A folder whose manifest has every id. No arrays are made."""
        if self._has_whole(verify=False):
            self._whole_is_checked = not self._verify
            return self._whole
        self._read_listing()
        return self._parts

    def holding(self, ids: Iterable[str]) -> Path:
        """A folder that has these cases."""
        if self._whole_is_checked:
            return self._whole
        if self._whole.exists():
            return self.whole()
        if not self._listed:
            self._read_listing()
        names = set(map(part_name, ids))
        if len(names) > WHOLE_SHARE * len(self._listed):
            return self.whole()
        if missing := self._parts_to_make(names):
            with self._locked():
                if not self._whole.exists():
                    self._make_parts(self._missing(missing))
                    return self._parts
            return self.whole()
        return self._parts

    def whole(self) -> Path:
        existed = self._whole.exists()
        if not self._has_whole(self._verify):
            if existed:
                self._announce_damage(self._whole)
            self._announce(f"making the oracle pack in {self._whole} (once)")
            with self._locked():
                if not self._has_whole(self._verify):
                    from .pack import write_pack

                    write_pack(self._draft)
                    replace_path(self._whole, self._draft)
        return self._whole

    def _has_whole(self, verify: bool) -> bool:
        manifest = read_pack_manifest(self._whole, verify)
        return bool(manifest and manifest["every_case"])

    def _read_listing(self) -> Json:
        existed = (self._parts / MANIFEST).exists()
        manifest = read_manifest(self._parts, "dtcheck-parts")
        if not manifest:
            if existed:
                self._announce_damage(self._parts / MANIFEST)
            with self._locked():
                manifest = read_manifest(self._parts, "dtcheck-parts") or self._make_listing()
        self._listed = {}
        for case_id in manifest["cases"]:
            self._listed.setdefault(part_name(case_id), []).append(case_id)
        return manifest

    def _listing_fields(self) -> Json:
        from .cases.catalog import built_in_entries

        return {"cases": {name: [] for name in built_in_entries()}}

    def _make_listing(self) -> Json:
        fields = self._listing_fields()
        write_manifest(self._draft, "dtcheck-parts", fields)
        if not self._parts.is_dir():
            _remove(self._parts)
            self._parts.mkdir()
        replace_path(self._parts / MANIFEST, self._draft / MANIFEST)
        return fields

    def _parts_to_make(self, names: set[str]) -> list[str]:
        """Those that are absent or damaged. It says so, if there are any."""
        existing = [name for name in sorted(names) if (self._parts / name).exists()]
        damaged = self._missing(existing)
        if damaged:
            self._announce_damage(self._parts / damaged[0])
        if missing := damaged + sorted(names - set(existing)):
            self._announce(f"making the oracle pack for these cases in {self._parts} (once)")
        return missing

    def _missing(self, names: list[str]) -> list[str]:
        def is_there(name: str) -> bool:
            manifest = read_pack_manifest(self._parts / name, self._verify)
            return manifest is not None and list(manifest["cases"]) == self._listed[name]

        return [name for name in names if not is_there(name)]

    def _make_parts(self, names: list[str]) -> None:
        if names:
            from .pack import write_packs

            for full in write_packs({self._draft / name: self._listed[name] for name in names}):
                replace_path(self._parts / full.name, full)

    def _announce_damage(self, path: Path) -> None:
        self._announce(f"{path} is damaged; making the oracle pack again")

    def _announce(self, line: str) -> None:
        """Only the first line is printed."""
        if not self._announced:
            print(f"dtcheck: {line}", file=sys.stderr, flush=True)
        self._announced = True

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """With an empty draft folder. The system drops the lock however its holder dies."""
        folder = self._whole.parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / "pack.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                self._remove_leftovers()
                self._draft.mkdir()
                try:
                    yield
                finally:
                    _remove(self._draft)
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN):
                raise  # a limit of the process, and not of the folder
            raise OracleError(
                f"cannot write the oracle pack in {folder}: {error.strerror}; "
                "set DTCHECK_CACHE to a writable folder with 400 MB free"
            ) from error

    def _remove_leftovers(self) -> None:
        for path in self._whole.parent.glob("pack-" + "[0-9a-f]" * 12 + "*"):
            is_old = time.time() - path.lstat().st_mtime > KEEP_SECONDS
            if path.suffix == ".draft" or (is_old and path.stem != self._whole.name):
                _remove(path)
