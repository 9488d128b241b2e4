"""ci/nightly and the confirming rerun, with the real program."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from dtcheck.reports import slowdowns

KERNEL = "cast/f16/bf16"
QUICK = ["--min-time", "0.001"]


def scale_speed(path, factor, kernel=KERNEL):
    """Makes a real run's kernels look faster or slower, and leaves its copies as they are."""
    document = json.loads(path.read_text())
    for entry in document["benchmarks"]:
        if entry["name"].startswith(kernel):
            entry["items_per_second"] *= factor
            entry["bytes_per_second"] *= factor
    scaled = path.with_name(f"{factor}-{path.name}")
    scaled.write_text(json.dumps(document))
    return scaled


def test_a_product_is_timed_again_in_its_own_shape_and_scales(command, dtcheck, no_pauses):
    real, product = Path("real.json"), "scaled_matmul/bf16/i8/bf16"
    variants = "--shape", "square", "--shape", "vector_nk", "--scales", "row"
    dtcheck("bench", "--json", real, "--elements", 4096, *QUICK, *variants, product)
    name = f"{product}/elements:4096/shape:vector_nk/scales:row"
    old, new = scale_speed(real, 1e-2, name), scale_speed(real, 1e-6, name)
    assert name in command("compare", old, new, status=1).out
    assert "not confirmed (1)" in command("compare", old, new, "--confirm", "cpu", "--", *QUICK).out


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        ("--elements 4096 --layout all", "negative/i8/elements:3888/layout:interleaved"),
        ("--shape 30x50 --layout all", "negative/i8/elements:1500/shape:30x50/layout:transposed"),
        ("--elements 1024 --shape all", "block_matmul/q8_0/f32/elements:1024"),
    ],
)
def test_a_layout_is_a_series_of_its_own(command, dtcheck, no_pauses, flags, name):
    real, selector = Path("real.json"), name.partition("/elements")[0]
    dtcheck("bench", "--json", real, *QUICK, *flags.split(), selector)
    old, new = (scale_speed(real, factor, f"{name}/manual_time") for factor in (1e-2, 1e-6))
    command("history", "add", "history.db", old)
    out = command("compare", "history.db", new, status=1).out
    assert name in out and out.count(selector) == 1
    assert "not confirmed (1)" in command("compare", old, new, "--confirm", "cpu", "--", *QUICK).out


def test_a_rerun_tells_a_bad_moment_from_a_slow_kernel(command, dtcheck, build, no_pauses):
    # The factors are far beyond any noise, so that no verdict here depends on a timing.
    real = Path("real.json")
    dtcheck(
        "bench", "--json", real, "--elements", 4096, *QUICK, KERNEL, env={"DTCHECK_COMMIT": "abc"}
    )
    confirm = ["--confirm", "cpu", "--", *QUICK]
    old, new = scale_speed(real, 1e-2), scale_speed(real, 1e-6)
    command("compare", old, new, status=1)
    assert "not confirmed (1)" in command("compare", old, new, *confirm).out
    out = command("compare", scale_speed(real, 1e4), real, *confirm, status=1).out
    assert "even after 6 reruns" in out
    kept = ["--old-backend", "./cpu-{commit}.so"]
    assert "no build of the old commit" in command("compare", old, new, *kept, *confirm).out
    shutil.copy(build / "lib/dtcheck/backends/cpu.so", "cpu-abc.so")
    assert "no build" not in command("compare", old, old, *kept, *confirm).out
    other = ["--confirm", "reference", "--", *QUICK]
    assert "name that backend" in command("compare", old, new, *other, status=2).err


@pytest.fixture
def nightly(root, build, tmp_path):
    def run(*arguments, status):
        done = subprocess.run(
            [root / "ci" / "nightly", "--no-build", "--folder", "the nights", *arguments],
            cwd=tmp_path,
            env=os.environ | {"DTCHECK_BUILD": str(build)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr, tmp_path / "the nights" / "latest"

    return run


def test_a_night_checks_times_and_reports(nightly):
    _, latest = nightly("--backend", "cpu", "cast/u8/i8/values", status=0)
    assert json.loads((latest / "00-cpu.json").read_text())["full"]
    page = (latest / "report.html").read_text()
    assert "Conformance of cpu" in page
    assert "Speed of cpu" in page
    commit = json.loads((latest / "00-cpu-bench.json").read_text())["context"]["dtcheck_commit"]
    assert (latest.parent / "builds" / f"cpu-{commit}.so").exists()


def test_the_old_build_is_timed_in_turns(command, dtcheck, build, monkeypatch):
    monkeypatch.setattr(slowdowns, "TURNS", 2)
    real = Path("real.json")
    dtcheck("bench", "--json", real, "--elements", 4096, *QUICK, KERNEL)
    flags = [scale_speed(real, 1e4), real, "--confirm", "cpu", "--old-backend"]
    # Two turns can never be significant, so the slowdown is unconfirmed whatever the timings are.
    cleared = command("compare", *flags, build / "tests" / "slower_0.so", "--", *QUICK)
    assert "not confirmed (1)" in cleared.out
    assert "name that backend" in command("compare", *flags, "reference", status=2).err


def test_a_regression_fails_every_night_until_it_is_fixed(nightly, command, tmp_path):
    """Skipping a case passes `dtcheck run`, so only the history can tell."""
    backend = tmp_path / "mine.py"

    def night(supported, status):
        backend.write_text(
            "def cast(x, dtype): return x.astype(dtype)\n"
            f"def supports(op, dtypes): return dtypes[1].name in {supported}\n"
        )
        flags = ["--no-bench", "--backend", backend, "cast/u8/i16/values", "cast/u8/i32/values"]
        time.sleep(1)  # equal runs that start in the same second are stored as one
        return nightly(*flags, status=status)

    night(["int16", "int32"], status=0)
    for _ in range(2):
        complaint, latest = night(["int16"], status=1)
        assert "against the last good run" in complaint
        assert "cast/u8/i32/values: passed -> skipped" in (latest / "changes.txt").read_text()
    night(["int16", "int32"], status=0)
    listed = command("history", "list", latest.parent / "history.db").out.splitlines()
    assert [line.split("\t")[2] for line in listed] == ["good", "regressed", "regressed", "good"]


def test_a_step_that_cannot_run_gives_status_2(nightly):
    complaint, _ = nightly("--backend", "cpu", "cast/f33", status=2)
    assert "cpu: conformance (status 2)" in complaint


def test_the_workflows_pass_actionlint(root):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    workflows = sorted((root / ".github" / "workflows").glob("*.yml"))
    done = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.nightly
def test_a_year_of_runs_fits_a_small_page(root):
    subprocess.run([sys.executable, root / "reports" / "measure" / "year.py"], check=True)
