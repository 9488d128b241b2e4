"""Runs the scripts in libraries/. DTCHECK_PYTHON may name the interpreter with those libraries."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import dtcheck

PYTHON = os.environ.get("DTCHECK_PYTHON", sys.executable)


@pytest.mark.nightly
@pytest.mark.parametrize("library", ["torch", "jax", "triton"])
def test_kernels_of_a_library(library, build):
    if subprocess.run([PYTHON, "-c", f"import {library}"], capture_output=True).returncode:
        pytest.skip(f"{PYTHON} has no {library}")
    script = Path(__file__).with_name("libraries") / f"{library}_kernels.py"
    env = {**os.environ, "PYTHONPATH": str(build / "lib/dtcheck/python")}
    done = subprocess.run([PYTHON, script], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


def test_a_missing_library_or_device_is_an_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    for keywords, message in (
        ({"arrays": "torch", "in_process": True}, "needs torch"),
        ({"arrays": "cupy"}, '"numpy", "torch" or "jax"'),
        ({"device": "cuda"}, "numpy has no device"),
    ):
        with pytest.raises(dtcheck.Error, match=message):
            dtcheck.check("abs/i32/values", abs=abs, **keywords)
