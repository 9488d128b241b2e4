"""Loads backends as users name them, under a hosted program that prints what it was handed."""

import os
import subprocess
import sys

import pytest

PROGRAM = r"""
#include <dtcheck/plugin.h>
int dt_hosted_main(const dt_backend *backend, int argc, char **argv) {
    if (backend->set_threads) backend->set_threads(3);
    printf("%s|%s|%s|%d", backend->name, backend->version, backend->device(), argc);
    while (*argv) printf("|%s", *argv++);
    return 7;
}
"""
CAST = "def cast(x, dtype): return x.astype(dtype)\n"


@pytest.fixture(scope="module")
def program(build, tmp_path_factory):
    path = tmp_path_factory.mktemp("lib") / "program.so"
    compiler = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-I", build / "include"]
    subprocess.run([*compiler, "-o", path, "-xc", "-"], input=PROGRAM, text=True, check=True)
    (path.parent / "backends").mkdir()
    (path.parent / "backends/quick.so").touch()
    return path


@pytest.fixture
def host(program, root, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(root / "backends/python"), prepend=os.pathsep)

    def run(*words, files=None):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        return subprocess.run(
            [sys.executable, "-P", "-m", "dtcheck.backends.host", program, *words],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )

    return run


@pytest.mark.parametrize("backend", ["mine.py", "./mine.py", "mine"])
def test_a_file_or_a_module(host, backend):
    files = {"mine.py": "\ufeffprint('noise')\r\n" + CAST}
    done = host(backend, "--", "a b", "--", files=files)
    assert (done.returncode, done.stdout, done.stderr) == (7, "mine|||2|a b|--", "noise\n")


def test_options_labels_threads_and_neighbours(host):
    source = f"""{CAST}
from neighbour import version
name = "chip"
def configure(**options):
    global device
    device = options["unit"]
def set_threads(count): print("threads", count)
"""
    files = {"sub/mine.py": source, "sub/neighbour.py": "version = 2.5"}
    done = host("sub/mine.py", "unit=a=b", "--", files=files)
    assert (done.stdout, done.stderr) == ("chip|2.5|a=b|0", "threads 3\n")


@pytest.mark.parametrize(
    ("words", "source", "message"),
    [
        ("mine.py", "\n\ndef cast(:\n", "mine.py:3: SyntaxError: "),
        ("mine.py", "\nimport absent_one\n", "mine.py:2: ModuleNotFoundError: No module named"),
        ("mine", "\nimport absent_one\n", "mine.py:2: ModuleNotFoundError: No module named"),
        ("mine.py", "import json\njson.loads('{')\n", "mine.py:2: JSONDecodeError: "),
        ("mine.py", "raise SystemExit(0)\n", "mine.py:1: SystemExit"),
        ("mine.py", "x = 1\n", "mine.py: defines no operation"),
        ("mine.py a=1", CAST, 'mine.py: unknown option "a"; it takes none'),
        ("mine.py a", CAST, 'the option "a" is not KEY=VALUE'),
        ("mine.py", CAST + "def configure(): 1 / 0\n", "mine.py:2: ZeroDivisionError"),
        ("other.py", "", "other.py: no such file"),
        ("tprch", "", 'unknown backend "tprch"; give one of quick, array_api, jax,'),
        ("onnxruntime provider=abacus", "", 'provider cannot be "abacus" here; choose from'),
        ("array_api namespace=absent_one", "", "-m pip install absent_one`"),
        ("array_api namespace=json", "", "json is not an Array API namespace"),
    ],
)
def test_a_backend_that_cannot_be_used_gives_one_line(host, words, source, message):
    done = host(*words.split(), "--", files={"mine.py": source})
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
