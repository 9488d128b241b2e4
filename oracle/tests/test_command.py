"""The cache, `--out` and `export`, as a user meets them."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from dtcheck.oracle.cache import KEEP_SECONDS
from dtcheck.oracle.cases.catalog import select
from dtcheck.oracle.manifest import read_pack_manifest

# A stand-in for the slow writer. Its processes wait half way while the file named by GATE is there.
SMALL_WRITER = """
import os, time
from .manifest import write_pack_manifest
from .parallel import mapped

def fill(path):
    path.write_text(str(os.getpid()))
    while os.path.exists(os.environ["GATE"]):
        time.sleep(0.02)
    path.write_text(path.name)

def write_pack(folder):
    with mapped(fill, [folder / "calls.jsonl", folder / "arrays.bin"]) as filled:
        list(filled)
    write_pack_manifest(folder, {}, every_case=True)
"""


def is_whole(pack):
    return read_pack_manifest(pack, verify=True) is not None


class Oracle:
    def __init__(self, package, folder):
        self.folder, self.cache, self.gate = folder, folder / "cache", folder / "gate"
        path = os.pathsep.join([str(package), os.environ["PYTHONPATH"]])
        self.env = {**os.environ, "PYTHONPATH": path, "DTCHECK_CACHE": str(self.cache)}
        self.env["GATE"] = str(self.gate)

    def start(self, *arguments, flags=(), **options):
        command = [sys.executable, *flags, "-m", "dtcheck.oracle", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env=self.env, cwd=self.folder, **pipes, **options)

    def run(self, *arguments, status=0, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate()
        assert process.returncode == status, err
        return out.strip(), err

    def refusal(self, *arguments, **options):
        out, err = self.run(*arguments, status=2, **options)
        *_, last = lines = err.splitlines()
        assert not out and all("making the oracle pack" in line for line in lines[:-1])
        return last

    def stalled(self):
        """A process that is part way through the cached pack."""
        self.gate.touch()
        process = self.start(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        while not list(self.cache.glob("*.draft/calls.jsonl")):
            assert process.poll() is None
            time.sleep(0.02)
        return process

    def packs(self):
        return sorted(path for path in self.cache.iterdir() if path.is_dir())


@pytest.fixture
def oracle(root, tmp_path):
    return Oracle(root / "oracle", tmp_path)


@pytest.fixture
def small(root, tmp_path):
    copy = tmp_path / "package/dtcheck/oracle"
    shutil.copytree(root / "oracle/dtcheck/oracle", copy)
    (copy / "pack.py").write_text(SMALL_WRITER)
    return Oracle(tmp_path / "package", tmp_path)


def test_the_pack_is_made_once_and_then_found_without_numpy(small):
    pack, said = small.run()
    assert said.count("\n") == 1 and pack in said
    assert small.run(flags=["-S"]) == (pack, "")  # -S hides every installed package


def test_a_missing_numpy_is_named(oracle):
    assert "pip install numpy" in oracle.refusal(flags=["-S"])


def test_the_usual_cache_is_the_users(small):
    del small.env["DTCHECK_CACHE"]
    small.env["XDG_CACHE_HOME"] = str(small.cache)
    assert Path(small.run()[0]).parent == small.cache / "dtcheck"


def test_a_changed_oracle_makes_its_own_pack_and_clears_old_ones(small):
    def pack_after_a_change():
        with (small.folder / "package/dtcheck/oracle/rules.py").open("a") as source:
            source.write("\n")
        return Path(small.run()[0])

    old, recent = pack_after_a_change(), pack_after_a_change()
    (small.cache / "pack-of-mine").mkdir()
    for folder in (old, small.cache / "pack-of-mine"):
        os.utime(folder, (0, time.time() - KEEP_SECONDS - 1))
    new = pack_after_a_change()
    assert small.packs() == sorted([recent, new, small.cache / "pack-of-mine"])


@pytest.mark.parametrize("name", ["arrays.bin", "calls.jsonl", "manifest.json"])
def test_a_damaged_pack_is_made_again(small, name):
    path = Path(small.run()[0]) / name
    whole = path.read_bytes()
    for damaged in (whole[:-5], whole[:-5] + bytes(5), None):
        path.write_bytes(damaged) if damaged else path.unlink()
        (line,) = small.run()[1].splitlines()
        assert "is damaged" in line and path.read_bytes() == whole


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_pack_in_use(small, number):
    process = small.stalled()
    process.send_signal(number)
    if number != signal.SIGKILL:  # it lets its processes finish their tasks
        small.gate.unlink()
    out, err = process.communicate()
    assert not out and "Traceback" not in err
    assert [path.suffix for path in small.packs()] == [".draft"] * (number == signal.SIGKILL)
    small.gate.unlink(missing_ok=True)
    assert [Path(small.run()[0])] == small.packs()


def test_a_killed_process_is_one_line(small):
    process = small.stalled()
    (calls,) = small.cache.glob("*.draft/calls.jsonl")
    while not calls.read_text():
        time.sleep(0.02)
    if int(calls.read_text()) == process.pid:
        process.kill()
        pytest.skip("with one core there are no other processes")
    os.kill(int(calls.read_text()), signal.SIGKILL)
    _, err = process.communicate()
    assert process.returncode == 2 and "was killed" in err.splitlines()[-1]
    assert small.packs() == []


def test_a_second_run_waits_for_the_first(small):
    first, second = small.stalled(), small.start()
    second.stderr.readline()
    (draft,) = small.packs()
    (draft / "first").touch()
    small.gate.unlink()
    (pack,) = {Path(process.communicate()[0].strip()) for process in (first, second)}
    assert (pack / "first").exists() and small.run() == (str(pack), "")


def test_a_full_disk_is_one_line(oracle):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert "File too large; set DTCHECK_CACHE" in oracle.refusal(flags=["-B"], preexec_fn=limit)
    assert oracle.packs() == []
    assert "File too large" in oracle.refusal("--out", "pack", flags=["-B"], preexec_fn=limit)
    assert not list(oracle.folder.glob("*pack")) + list(oracle.folder.glob(".*"))


def test_a_cache_that_cannot_be_written_is_one_line(small):
    small.cache.touch()
    assert f"cannot write the oracle pack in {small.cache}" in small.refusal()


def test_out_replaces_nothing(oracle):
    pack = Path(oracle.run("--out", "new/pack", "sqrt/i8")[0])
    assert is_whole(pack) and not oracle.cache.exists()
    assert "name a new or empty folder" in oracle.refusal("--out", "new/pack", "sqrt/u8")
    assert "sqrt/i8/values" in json.loads((pack / "manifest.json").read_text())["cases"]


def test_out_fills_the_empty_folder_that_the_user_is_in(oracle):
    before = oracle.folder.stat().st_ino
    oracle.run("--out", ".", "sqrt/i8")
    assert is_whole(oracle.folder) and oracle.folder.stat().st_ino == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--frobnicate", "unrecognized arguments"),
        ("cast", "selectors need --out"),
        ("--out p cast/f33", 'selector "cast/f33" matches nothing'),
        ("export cast", "--to"),
        ("export --to p", "SELECTOR"),
        ("export --to p --format csv cast", "invalid choice"),
        ("export --to p sqrt/f32/layout", "select their `values`"),
    ],
)
def test_a_bad_command_is_one_line_and_writes_nothing(oracle, arguments, words):
    assert words in oracle.refusal(*arguments.split())
    assert not list(oracle.folder.iterdir())


def read_hex(path, like):
    header, *lines = path.read_text().splitlines()
    assert header.startswith("// ") and len({len(line) for line in lines}) <= 1
    size = like.itemsize // (2 if like.dtype.kind == "c" else 1)
    return b"".join(int(w, 16).to_bytes(size, "little") for line in lines for w in line.split())


@pytest.mark.parametrize("encoding", ["npy", "hex"])
def test_an_export_holds_every_array(oracle, encoding):
    selectors = [
        "cast/f32/f6e2m3",
        "multiply/c64/scalar",
        "max/i4",
        "promote/i4/f16",
        "sum/bf16/values",
    ]
    folder = Path(oracle.run("export", "--to", "x", "--format", encoding, *selectors)[0])
    index = json.loads((folder / "index.json").read_text())
    assert (index["format"], index["version"], index["encoding"]) == ("dtcheck-export", 1, encoding)
    arrays = {}
    for case in select(selectors):
        for (call, answers), record in zip(
            case.checks(), index["cases"].get(case.id, ()), strict=True
        ):
            arrays |= {v["at"]: x.data for v, x in zip(record["inputs"], call.inputs, strict=True)}
            for view, answer in zip(record["outputs"], answers, strict=True):
                arrays |= {} if answer.refused else {view["at"]: answer.tensor.data}
                arrays |= {view["masks"][name]: mask for name, mask in answer.masks.items()}
                arrays |= {view[name]: values for name, values in answer.bounds.items()}
    assert {folder / name for name in arrays} == set(folder.rglob(f"*.{encoding}"))
    for name, array in arrays.items():
        if encoding == "hex":
            assert read_hex(folder / name, array) == array.tobytes(), name
        else:
            loaded = np.load(folder / name)
            assert loaded.dtype.kind in "biufc" and loaded.flags.c_contiguous
            assert (loaded.shape, loaded.tobytes()) == (array.shape, array.tobytes()), name
