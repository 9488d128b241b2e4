"""ci/gpu, with an emulated backend in place of the hardware."""

import json
import shutil
import subprocess
import sys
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
    command = "env", f"DTCHECK_BUILD={build}", root / "ci/gpu", "--no-build", *emulated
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


def test_a_step_that_cannot_run_counts_and_the_rest_go_on(gpu, emulated, tmp_path, monkeypatch):
    monkeypatch.setenv("DTCHECK_MEMORY_GIB", "1")
    gpu(*emulated, "negative/i8", status=2)
    done = steps(tmp_path / "gpu-results")
    assert (done["huge"], done["report"]) == ("could not run (status 2)", "passed")
    [case] = json.loads((tmp_path / "gpu-results/huge.json").read_text())["cases"]
    assert (case["id"], case["status"]) == ("negative/i8/huge", "skipped")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fast"], "unknown flag"),
        (["--folder"], "needs a value"),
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
