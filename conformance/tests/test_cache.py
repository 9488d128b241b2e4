"""Cases are made on demand, and damage to the cache or to a copied pack changes no verdict."""

import json
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dtcheck.oracle.manifest import read_pack_manifest

# The real oracle with six stems, so that its whole pack takes a moment.
FEW_CASES = """
def all_cases():
    stems = [f"cast/u8/{target}/" for target in ("f16", "bf16", "f32", "i8", "i16", "u8")]
    return [case for case in casts.cases() if case.id.startswith(tuple(stems))]
"""
RUN = "run", "--backend", "reference", "--jobs", 1
TWO = "cast/u8/f16", "cast/u8/bf16"
FILES = "manifest.json", "calls.jsonl", "arrays.bin"


@pytest.fixture(scope="module")
def python(root, tmp_path_factory):
    """An interpreter that has the small oracle."""
    folder = tmp_path_factory.mktemp("small")
    shutil.copytree(root / "oracle/dtcheck/oracle", folder / "dtcheck/oracle")
    with (folder / "dtcheck/oracle/cases/catalog.py").open("a") as source:
        source.write(FEW_CASES)
    script = folder / "python"
    path = f"{folder}:{root}/.venv/quick"
    script.write_text(f'#!/bin/sh\nPYTHONPATH="{path}" exec "{sys.executable}" $FLAGS "$@"\n')
    script.chmod(0o755)
    return script


class Cache:
    def __init__(self, dtcheck, python, folder):
        self.dtcheck, self.folder = dtcheck, folder
        self.env = {"DTCHECK_OWN_PYTHON": str(python), "DTCHECK_CACHE": str(folder)}

    def __call__(self, *arguments):
        return self.dtcheck(*arguments, env=self.env)

    def without_numpy(self, *arguments):
        """Passes only if nothing has to be made."""
        done = self.dtcheck(*arguments, env={**self.env, "FLAGS": "-S"})
        assert not done.stderr
        return done

    def find(self, pattern):
        (path,) = self.folder.glob(pattern)
        return path

    def parts(self):
        return sorted(path.parent.name for path in self.folder.glob("*.parts/*/arrays.bin"))

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


@pytest.fixture
def empty(dtcheck, python, tmp_path):
    return Cache(dtcheck, python, tmp_path / "cache")


@pytest.fixture(scope="module")
def template(dtcheck, python, tmp_path_factory):
    cache = Cache(dtcheck, python, tmp_path_factory.mktemp("template"))
    cache(*RUN, *TWO)
    return cache


@pytest.fixture
def cache(template, empty):
    """It has two parts."""
    shutil.copytree(template.folder, empty.folder)
    return empty


def flip(path, place=None):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 if place is None else place] ^= 1
    path.write_bytes(data)


def zero(path):
    data = path.read_bytes()
    path.write_bytes(data[:-64] + bytes(64))


def truncate(path):
    os.truncate(path, path.stat().st_size - 1)


def test_list_makes_no_arrays(empty):
    done = empty("list")
    assert (len(done.stdout.split()), done.stderr) == (12, "")
    assert not list(empty.folder.rglob("arrays.bin"))
    assert empty.without_numpy("list").stdout == done.stdout


def test_only_missing_parts_are_made_until_most_are_needed(cache):
    assert cache.parts() == ["cast.u8.bf16", "cast.u8.f16"]
    cache.without_numpy(*RUN, "cast/u8/f16/layout")
    before = cache.find("*.parts/cast.u8.f16").stat()
    from_parts = cache(*RUN, *TWO, "cast/u8/i8/layout")
    assert "(once)" in from_parts.stderr and len(cache.parts()) == 3
    assert cache.find("*.parts/cast.u8.f16").stat().st_mtime_ns == before.st_mtime_ns

    cache(*RUN)
    whole = cache.without_numpy("oracle").stdout.strip()
    cache.without_numpy(*RUN, "cast/u8/u8")
    assert len(cache.parts()) == 3
    from_whole = cache.without_numpy(*RUN, "--oracle", whole, *TWO, "cast/u8/i8/layout")
    verdicts = [
        [line for line in done.stdout.splitlines() if line.startswith("ok")]
        for done in (from_parts, from_whole)
    ]
    assert verdicts[0] == verdicts[1] and len(verdicts[0]) == 5


def test_concurrent_first_runs(empty):
    selections = [[*TWO, "--shard", "1/2"], [*TWO, "--shard", "2/2"], ["cast/u8/*16"], []]
    with ThreadPoolExecutor(len(selections)) as pool:
        runs = list(pool.map(lambda selection: empty(*RUN, *selection), selections))
    assert not [done.stderr for done in runs if "damaged" in done.stderr]
    assert not list(empty.folder.glob("*.draft"))


def swap(cache):
    ours, other = cache.find("*/cast.u8.f16"), cache.find("*/cast.u8.bf16")
    shutil.copytree(other, ours, dirs_exist_ok=True)


DAMAGE_TO_PARTS = {
    "arrays": lambda cache: flip(cache.find("*/cast.u8.f16/arrays.bin")),
    "listing": lambda cache: flip(cache.find("*.parts/manifest.json")),
    "swapped": swap,
}


@pytest.mark.sanitize
@pytest.mark.parametrize("damage", DAMAGE_TO_PARTS)
def test_a_damaged_part_is_made_again(cache, damage):
    before = cache.contents()
    DAMAGE_TO_PARTS[damage](cache)
    (line,) = cache(*RUN, *TWO).stderr.splitlines()
    assert "is damaged" in line
    assert cache.contents() == before


def test_a_damaged_whole_pack_is_made_again(cache):
    cache("oracle")
    before, arrays = cache.contents(), cache.find("*/arrays.bin")
    # A part is a sound pack too, but it would cut a run short.
    part = cache.find("*/cast.u8.f16")
    for damage in (zero, lambda path: shutil.copytree(part, path.parent, dirs_exist_ok=True)):
        damage(arrays)
        done = cache(*RUN)
        (line,) = done.stderr.splitlines()
        assert "is damaged" in line and "1..12" in done.stdout
        assert cache.contents() == before


@pytest.fixture(scope="module")
def written_pack(dtcheck, tmp_path_factory):
    return dtcheck("oracle", "--out", tmp_path_factory.mktemp("out"), *TWO).stdout.strip()


@pytest.fixture
def copy(written_pack, tmp_path):
    return shutil.copytree(written_pack, tmp_path / "pack")


@pytest.mark.sanitize
@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", [flip, zero, truncate, os.unlink])
def test_a_damaged_copy_is_refused(refusal, copy, name, damage):
    assert read_pack_manifest(copy, verify=True)
    damage(copy / name)
    line = refusal(*RUN, "--oracle", copy, "cast/u8/f16/values", env={"DTCHECK_OWN_PYTHON": "none"})
    assert name in line
    assert not read_pack_manifest(copy, verify=True)  # so a cache would be made again


def test_a_flipped_bit_anywhere_in_a_manifest(refusal, copy):
    path = copy / "manifest.json"
    for place in range(0, path.stat().st_size, 5):
        flip(path, place)
        assert str(copy) in refusal("list", "--oracle", copy)
        flip(path, place)


@pytest.mark.parametrize("lost", ["manifest_crc32", "arrays_crc32", "_crc32"])
def test_losing_the_checksums_does_not_turn_them_off(refusal, copy, lost):
    path = copy / "manifest.json"
    kept = {key: value for key, value in json.loads(path.read_text()).items() if lost not in key}
    path.write_text(json.dumps(kept, separators=(",", ":")) + "\n")
    assert "manifest.json is damaged" in refusal("list", "--oracle", copy)


# A right cast to f16, which overwrites the arrays once the runner has verified them.
OVERWRITER = """
def supports(op, dtypes):
    with open({path!r}, "r+b") as arrays:
        arrays.write(bytes(16))
    return dtypes[1] == "float16"
def cast(x, dtype): return x.astype(dtype)
"""


@pytest.mark.parametrize("age", [0, 3])  # only an older pack's change times are trusted
def test_damage_during_a_run_is_not_blamed_on_the_backend(refusal, written, copy, age):
    time.sleep(age)
    backend = written("mine.py", OVERWRITER.format(path=str(copy / "arrays.bin")))
    line = refusal("run", "--backend", backend, "--oracle", copy, "--jobs", 1, "cast/u8/f16")
    assert "arrays.bin is damaged" in line
