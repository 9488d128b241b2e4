"""When dtcheck itself cannot go on, it says so in one line, and does not blame the backend."""

import sys

import pytest

MB = 1 << 20
CASE = "cast/u8/f8e5m2/values"
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit memory")


@pytest.fixture
def refusal(dtcheck):
    def run(*arguments, **options):
        done = dtcheck(*arguments, status=2, **options)
        (line,) = done.stderr.splitlines()
        assert "does not conform" not in done.stdout
        return line

    return run


@needs_linux
@pytest.mark.parametrize("megabytes", [12, 20, 40, 80, 120, 160])
def test_too_little_memory_gives_no_verdict(dtcheck, capped, megabytes):
    run = "run", "--summary", "--threads", 2, "cast/f32/bf16/layout"
    dtcheck("list", "--backend", "reference", run[-1])  # makes the pack
    env = {"OPENBLAS_NUM_THREADS": "2"}
    done = dtcheck(*run, status=None, env=env, preexec_fn=capped(AS=megabytes * MB))
    assert (done.returncode, len(done.stderr.splitlines())) in [(0, 0), (2, 1)], done.stderr
    assert done.returncode == 2 or megabytes > 20


# Takes all but about 4 MB of what the limit allows, as a large framework might.
FILLS_MEMORY = """import ctypes, mmap, os, time
held = []
def cast(x, dtype):
    try:
        while True:
            held.append(mmap.mmap(-1, 2 << 20))
    except OSError:
        del held[-2:]
    {then}
"""


@needs_linux
@pytest.mark.parametrize(
    "then", ["bytearray(64 << 20)", "os.abort()", "ctypes.CDLL(None).exit(1)", "time.sleep(100)"]
)
def test_a_backend_that_the_limit_starves_is_not_wrong(refusal, capped, stored, tmp_path, then):
    (tmp_path / "mine.py").write_text(FILLS_MEMORY.format(then=then))
    flags = "--backend", tmp_path / "mine.py", "--oracle", stored / "pack", "--timeout", 4
    assert "memory" in refusal("run", *flags, CASE, preexec_fn=capped(AS=1024 * MB))


def test_a_limit_on_cpu_time(refusal, capped, stored, tmp_path):
    (tmp_path / "mine.py").write_text("def cast(x, dtype):\n    while True: pass\n")
    flags = "--backend", tmp_path / "mine.py", "--oracle", stored / "pack"
    assert "ulimit -t" in refusal("run", *flags, CASE, preexec_fn=capped(CPU=2))


def test_too_few_descriptors(refusal, capped, small_run):
    assert "Too many open files" in refusal(*small_run, preexec_fn=capped(NOFILE=7))


@pytest.mark.parametrize(
    ("numpy", "said"),
    [
        ("raise RuntimeError('broken\\nbuild')", "RuntimeError: build"),
        ("raise MemoryError", "out of memory"),
        ("import os; os.abort()", "the oracle made no pack"),
    ],
)
def test_an_oracle_that_fails(refusal, tmp_path, numpy, said):
    (tmp_path / "numpy.py").write_text(numpy)
    env = {"PYTHONPATH": str(tmp_path), "DTCHECK_CACHE": str(tmp_path / "cache")}
    assert said in refusal("run", CASE, env=env)


def test_a_cache_that_does_not_fit(dtcheck, capped, tmp_path):
    env = {"DTCHECK_CACHE": str(tmp_path)}
    done = dtcheck("run", "cast/f32/bf16", status=2, env=env, preexec_fn=capped(FSIZE=MB))
    making, line = done.stderr.splitlines()
    assert "making" in making and "set DTCHECK_CACHE" in line
    assert not list(tmp_path.rglob("arrays.bin"))


def test_a_limit_on_file_size_leaves_no_broken_bytecode(dtcheck, capped, stored, tmp_path):
    (tmp_path / "mine.py").write_text("import helper\ndef cast(x, dtype): return x.astype(dtype)\n")
    (tmp_path / "helper.py").write_text(f"TEXT = '{'x' * 9000}'\n")
    run = "run", "--backend", tmp_path / "mine.py", "--oracle", stored / "pack", CASE
    env = {"PYTHONPATH": str(tmp_path)}
    dtcheck(*run, env=env, preexec_fn=capped(FSIZE=4096))
    assert "1 passed" in dtcheck(*run, env=env).stdout
