"""Measures `check_function` with `shapes` on the kernels of conformance/python/measure."""

import importlib.util
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from measure import corpus
from measure.__main__ import main
from measure.running import Run, run, score

SAMPLE = [
    "flash_attention",
    "flash_attention/last_key_masked",
    "flash_attention/no_max_subtraction",
    "welford_layer_norm",
    "welford_layer_norm/n_minus_one",
    "welford_layer_norm/epsilon_missing",
    "tiled_conv1d/halo_one_short",
    "online_cross_entropy/label_in_f16",
]


def test_a_sample_is_judged_rightly_and_resumes_from_its_log(tmp_path, capsys):
    log, page = tmp_path / "runs.jsonl", tmp_path / "page.md"
    flags = ["--library", "numpy", "--dtype", "bf16", "--log", str(log), "--page", str(page)]
    assert main([*flags, *SAMPLE[:3]]) == 0
    assert main([*flags, *SAMPLE]) == 0, capsys.readouterr().out
    assert len(log.read_text().splitlines()) == len(SAMPLE)
    assert "| correct kernels passed | 2 of 2 | 2 of 2 |" in page.read_text()
    assert "| planted faults caught | 6 of 6 | 4 of 6 |" in page.read_text()
    assert main([*flags, "no_such_kernel"]) == 2


def test_a_check_that_cannot_judge_catches_no_fault():
    (fault,) = (each for each in corpus.subjects(["numpy"]) if each.name == "block_scan/exclusive")
    done, _ = run(replace(fault, kernel=np.zeros_like, reference=np.zeros_like), "bf16")
    assert done.verdict == "refused"
    assert score([done], True, lambda each: each.right) == (0, 1)


@pytest.mark.nightly
def test_no_correct_kernel_fails_and_nine_faults_in_ten_are_caught(root, tmp_path):
    if missing := [name for name in corpus.MODULES if not importlib.util.find_spec(name)]:
        pytest.skip(f"{missing[0]} is not installed; ci/setup --nightly installs it")
    # In a new process, since Triton chooses its interpreter on import.
    log = tmp_path / "runs.jsonl"
    command = [sys.executable, "-m", "measure", "--seeds", "3", "--log", log]
    done = subprocess.run(command, cwd=root / "conformance/python", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    runs = [Run(**json.loads(line)) for line in log.read_text().splitlines()]
    passed, correct = score(runs, False, lambda each: each.right)
    caught, faults = score(runs, True, lambda each: each.right)
    assert passed == correct >= 10
    assert caught >= 0.9 * faults >= 27
    assert [each.name for each in runs if each.faulty and each.error_ratio < 1.9] == []
