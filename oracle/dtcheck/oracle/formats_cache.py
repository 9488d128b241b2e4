"""The cache, for a run that has formats of the user's own.

pack-VERSION-DIGEST.parts/   a manifest of all ids, and a small pack for each stem of the formats

DIGEST is that of the descriptions, so an edited one starts afresh. A built-in stem is a link to
wherever the ordinary cache has it, so it is made once for all files of formats.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .cache import Cache, part_name, replace_path
from .descriptions import descriptions, descriptions_digest, formats_field
from .manifest import Json


class FormatsCache(Cache):
    def __init__(self, verify: bool) -> None:
        super().__init__(verify)
        self._built_in = Cache(verify)
        self._parts = self._whole.with_name(f"{self._whole.name}-{descriptions_digest()}.parts")
        self._own_ids: set[str] = set()

    def listing(self) -> Path:
        with suppress(OSError):  # what has been used of late is not removed as old
            os.utime(self._parts)
        manifest = self._read_listing()
        self._own_ids = set(list(manifest["cases"])[manifest["built_in_cases"] :])
        return self._parts

    def holding(self, ids: Iterable[str]) -> Path:
        if not self._listed:
            self.listing()
        wanted = set(ids)
        if built_in := wanted - self._own_ids:
            self._link(set(map(part_name, built_in)), self._built_in.holding(built_in))
        if missing := self._parts_to_make(set(map(part_name, wanted & self._own_ids))):
            with self._locked():
                self._make_parts(self._missing(missing))
        return self._parts

    def whole(self) -> Path:
        self.listing()
        return self.holding(case_id for ids in self._listed.values() for case_id in ids)

    def _listing_fields(self) -> Json:
        from .cases.catalog import built_in_entries, entries

        cases: Json = {name: [] for name in entries()}
        return {**formats_field(), "built_in_cases": len(built_in_entries()), "cases": cases}

    def _link(self, names: set[str], source: Path) -> None:
        def target(name: str) -> Path:
            return Path("..", source.name, "" if source == self._whole else name)

        def is_linked(name: str) -> bool:
            link = self._parts / name
            return link.is_symlink() and link.readlink() == target(name)

        if missing := [name for name in names if not is_linked(name)]:
            with self._locked():
                for name in missing:
                    if not is_linked(name):
                        (self._draft / name).symlink_to(target(name))
                        replace_path(self._parts / name, self._draft / name)


def open_cache(verify: bool) -> Cache:
    return (FormatsCache if descriptions() else Cache)(verify)
