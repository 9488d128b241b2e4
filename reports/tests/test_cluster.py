"""Shards, from real runs: merged by hand, and spread over a Dask cluster on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import LocalCluster

from dtcheck.reports import cluster as cluster_module

TRUNCATING = """
import ml_dtypes, numpy as np
def supports(op, dtypes): return dtypes[0] == np.float32 and dtypes[1] == ml_dtypes.bfloat16
def cast(x, dtype): return (x.view(np.uint32) >> 16).astype(np.uint16).view(dtype)
"""
SELECTION = ["--jobs", "1", "cast/f32/bf16", "cast/i8/*8/values"]


def comparable(document):
    varying = "started", "seconds", "commit"  # a worker has a working directory of its own
    return {key: value for key, value in document.items() if key not in varying}


@pytest.fixture(scope="module")
def cluster():
    """A scheduler and two worker processes. With no nanny, a worker that is stopped stays so."""
    quiet = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **quiet) as scheduler:
        address = scheduler.scheduler_address
        worker = [sys.executable, "-m", "dask", "worker", address, "--no-nanny", "--no-dashboard"]
        worker += ["--nthreads=1", "--host=127.0.0.1", "--dashboard-address=127.0.0.1:0"]
        workers = [subprocess.Popen(worker) for _ in range(2)]
        try:
            scheduler.wait_for_workers(2, timeout=120)
            yield address
        finally:
            for process in workers:
                process.kill()
                process.wait()


def test_shards_read_as_one_run(command, dtcheck):
    dtcheck("run", "--json", "whole.json", *SELECTION)
    Path("shards").mkdir()
    for index in 1, 2, 3:
        dtcheck("run", "--shard", f"{index}/3", "--json", f"shards/{index}.json", *SELECTION)
    assert command("compare", "whole.json", "shards").out.splitlines()[1:] == ["no regression"]
    assert "added 1 run" in command("history", "add", "history.db", "shards").out
    assert "2/3 is missing" in command("report", "shards/1.json", "shards/3.json", status=2).err
    assert "2/3 is given twice" in command("report", "shards", "shards/2.json", status=2).err


def test_a_failing_run_fails_on_the_cluster(command, results, cluster, tmp_path):
    backend = tmp_path / "truncating.py"
    backend.write_text(TRUNCATING)
    run = ["--backend", backend, *SELECTION]
    flags = ["--scheduler", cluster, "--json", "all.json", "--shards", 2]
    command("cluster", *flags, "--", *run, status=1)
    merged = json.loads(Path("all.json").read_text())
    assert comparable(merged) == comparable(results(*run, status=1))
    assert merged["findings"]


def test_what_cannot_run_is_refused(command, dtcheck, cluster, monkeypatch):
    flags = ["cluster", "--json", "all.json", "--shards", 1, "--scheduler"]
    for selector in ("cast/f33", "", "sum/f8e8m0"):
        said = command(*flags, cluster, "--", selector, status=2).err
        assert said == dtcheck("run", selector, status=2).stderr
    assert "--program" in command(*flags, cluster, "--program", "./missing", status=2).err
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert "no scheduler" in command(*flags, address, status=2).err
    assert not Path("all.json").exists()


def test_a_lost_workers_shards_are_run_again(command, results, cluster, build, tmp_path):
    # The first call of shard 3 names its worker and itself, and then waits to be stopped.
    program, held = tmp_path / "program", tmp_path / "held"
    program.write_text(
        f"""#!/bin/sh
        echo "$3" >> '{tmp_path}/calls'
        if [ "$3" = 3/4 ] && [ ! -e '{held}' ]; then
            echo $PPID $$ > '{held}.new' && mv '{held}.new' '{held}' && exec sleep 120
        fi
        exec '{build}/bin/dtcheck' "$@"
        """
    )
    program.chmod(0o755)

    def stop_the_worker():
        deadline = time.monotonic() + 120
        while not held.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        for process in held.read_text().split():
            os.kill(int(process), signal.SIGKILL)

    flags = ["--scheduler", cluster, "--json", "all.json", "--shards", 4, "--program", program]
    with ThreadPoolExecutor() as threads:
        stopped = threads.submit(stop_the_worker)
        command("cluster", *flags, "--", *SELECTION)
        stopped.result()
    assert Path("calls").read_text().split().count("3/4") == 2
    merged = json.loads(Path("all.json").read_text())
    assert comparable(merged) == comparable(results(*SELECTION))
