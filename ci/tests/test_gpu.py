"""ci/gpu, with an emulated backend in place of the hardware."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import time
import venv

import pytest

CASE = "cast/bool/f16"


def steps(folder):
    return dict(line.split(": ", 1) for line in (folder / "steps.txt").read_text().splitlines())


@pytest.fixture(scope="module")
def emulated(build):
    if not (build / "lib/dtcheck/backends/mps-emulated.so").exists():
        pytest.skip("mps-emulated is not built")
    return "--backend", "mps-emulated"


@pytest.fixture
def gpu(call, root, build):
    def run(*arguments, **options):
        env = {"DTCHECK_BUILD": build, "CUDA_VISIBLE_DEVICES": ""}
        return call(root / "ci/gpu", "--no-build", *arguments, env=env, **options)

    return run


@pytest.fixture(scope="module")
def bundle(root, build, emulated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("far away")
    command = (
        "env",
        f"DTCHECK_BUILD={build}",
        "PIP_NO_INDEX=1",
        root / "ci/gpu",
        "--no-build",
        *emulated,
    )
    subprocess.run([*command, "--bundle", "gpu.tar.gz"], cwd=folder, check=True)
    assert (folder / "gpu.tar.gz").stat().st_size < 50e6
    subprocess.run(["tar", "-xf", "gpu.tar.gz"], cwd=folder, check=True)
    return folder / "dtcheck-gpu"


def test_a_run_leaves_one_folder_and_no_emulated_speed(gpu, emulated, tmp_path):
    gpu(*emulated, "--jobs", "1", "--folder", "my results", CASE)
    folder = tmp_path / "my results"
    done = steps(folder)
    assert done["conformance"] == done["report"] == "passed"
    assert "emulated" in done["bench"]
    assert json.loads((folder / "conformance.json").read_text())["summary"]["passed"] == 2
    assert (folder / "report.html").exists()
    assert "is not empty" in gpu(*emulated, "--folder", folder, CASE, status=2).stderr
    shutil.rmtree(folder)
    gpu(*emulated, "--folder", folder, CASE)
    assert len(list(tmp_path.glob("my results.tar.gz*"))) == 2  # the first is kept


def test_a_step_that_the_machine_cannot_run_is_no_failure(gpu, emulated, tmp_path, monkeypatch):
    monkeypatch.setenv("DTCHECK_MEMORY_GIB", "1")
    gpu(*emulated, "--steps", "Sanitizers, huge", "--steps", "adapters", "negative/i8")
    done = steps(tmp_path / "gpu-results")
    assert list(done) == ["torch", "jax", "huge", "memcheck", "synccheck", "validation"]
    assert all(state.startswith("left out, as ") for state in done.values())
    [case] = json.loads((tmp_path / "gpu-results/huge.json").read_text())["cases"]
    assert (case["id"], case["status"]) == ("negative/i8/huge", "skipped")


def archived(path):
    with tarfile.open(path) as archive:
        return {
            each.name[2:]: archive.extractfile(each).read() for each in archive if each.isfile()
        }


def test_a_run_ends_within_its_budget_and_resumes_from_its_archive(gpu, emulated, tmp_path):
    """The sweep takes minutes."""
    cases, archive = ("cast/f32/bf16",), tmp_path / "gpu-results.tar.gz"
    gpu(*emulated, "--steps", "conformance", *cases)
    first = archived(archive)["conformance.json"]
    shutil.rmtree(tmp_path / "gpu-results")
    gpu(*emulated, "--steps", "all", "--budget", "4", *cases, status=3, timeout=60)
    found = archived(archive)
    assert found["conformance.json"] == first
    assert b"conformance: passed\n" in found["steps.txt"]
    assert (
        b"sweep: unfinished" in found["steps.txt"] and b"report: unfinished" in found["steps.txt"]
    )
    assert "is not a run of" in gpu(*emulated, "--steps", "all", CASE, status=2).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["gpu-results", archive.name]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 3), (signal.SIGKILL, -9)])
def test_a_run_that_is_stopped_leaves_an_archive(root, build, emulated, tmp_path, number, status):
    flags = "--no-build", *emulated, "--steps", "conformance,sweep"
    env = {**os.environ, "DTCHECK_BUILD": str(build)}
    with subprocess.Popen([root / "ci/gpu", *flags, "cast/f32/bf16"], cwd=tmp_path, env=env) as run:
        while run.poll() is None and not (tmp_path / "gpu-results/sweep.log").exists():
            time.sleep(0.05)
        run.send_signal(number)
    assert run.returncode == status
    found = archived(tmp_path / "gpu-results.tar.gz")
    assert b"conformance: passed\nsweep: unfinished" in found["steps.txt"]
    assert json.loads(found["conformance.json"])["summary"]["passed"] == 2


def test_a_step_resumes_after_its_last_whole_part(gpu, dtcheck, emulated, tmp_path, monkeypatch):
    monkeypatch.setenv("DTCHECK_MEMORY_GIB", "1")
    cases, folder = ("negative/i8/huge", "max/u8/huge"), tmp_path / "gpu-results"
    gpu(*emulated, "--steps", "bench", *cases)
    (folder / "huge.parts").mkdir()
    first = "--profile", "mps", "--shard", "1/2", "--json", folder / "huge.parts/1.json"
    commit = {"DTCHECK_COMMIT": (folder / "commit.txt").read_text().strip()}
    dtcheck("run", *emulated, *first, *cases, status=2, env=commit)
    monkeypatch.setenv("DTCHECK_COMMIT", "a later one")
    gpu(*emulated, "--steps", "huge", *cases)
    assert (folder / "huge.log").read_text().count("0 failed, 1 skipped") == 1
    assert len(json.loads((folder / "huge.json").read_text())["cases"]) == 2
    assert not (folder / "huge.parts").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fast"], "unknown flag"),
        (["--folder"], "needs a value"),
        (["--steps", "bench,fast"], "unknown step fast"),
        (["--steps", ","], "names no step"),
        (["--budget", "1h"], "takes seconds"),
        (["--jobs", "all"], "takes a count"),
        (["--backend", "tpu"], "tpu was not built"),
        (["--backend", "cuda"], "cuda was not built|no CUDA driver or device"),
    ],
)
def test_what_cannot_run_says_why_and_leaves_nothing(gpu, tmp_path, arguments, message):
    said = gpu(*arguments, status=2).stderr
    assert any(each in said for each in message.split("|")), said
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only a Linux bundle holds its libraries")
def test_a_bundle_needs_only_a_bare_python(call, bundle, emulated, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    env = {"DTCHECK_PYTHON": tmp_path / "bare/bin/python", "DTCHECK_OWN_PYTHON": tmp_path / "none"}
    call(bundle / "ci/gpu", *emulated, CASE, env=env)
    assert steps(tmp_path / "gpu-results")["conformance"] == "passed"
    found = call("ldd", bundle / "bin/dtcheck", env={"LD_LIBRARY_PATH": bundle / "lib/borrowed"})
    assert str(bundle / "lib/borrowed/libyaml") in found.stdout


def test_a_device_is_sanitized_and_timed_and_a_fault_fails_the_run(
    call, bundle, build, stored, tmp_path
):
    """A mock that claims to be native stands in for cuda, and a script for compute-sanitizer."""
    shutil.copy(build / "tests/bench_mock.so", bundle / "lib/dtcheck/backends/cuda.so")
    sanitizer = tmp_path / "compute-sanitizer"
    sanitizer.write_text('#!/bin/sh\ntool=$2; shift 6; "$@" && [ $tool = synccheck ]\n')
    sanitizer.chmod(0o755)
    env = {"PATH": f"{tmp_path}:/usr/bin:/bin", "DTCHECK_PYTHON": tmp_path / "none"}
    flags = "--backend", "cuda", "--oracle", stored / "pack", "--jobs", "1"
    call(bundle / "ci/gpu", *flags, CASE, env=env, status=1)
    done = steps(tmp_path / "gpu-results")
    assert (done["memcheck"], done["synccheck"]) == ("failed", "passed")
    assert done["conformance"] == "passed"
    if (build / "lib/dtcheck/bench.so").exists():
        assert done["bench"] == "passed"
        assert CASE in (tmp_path / "gpu-results/bench.json").read_text()
