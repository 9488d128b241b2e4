"""The script that holds the GPU models against measurements, on a few rows worked out by hand."""

import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture
def checked(root, build, tmp_path):
    def check(**arrays):
        rows = {f"v100/fp16/{name}": np.array(x, "f4") for name, x in arrays.items()}
        np.savez(tmp_path / "measured.npz", **rows)
        (library,) = (
            p for p in (build / "lib").glob("libdtcheck.*") if p.suffix in (".so", ".dylib")
        )
        script = root / "reference/measure/matrix_units.py"
        command = [sys.executable, script, tmp_path, "--library", library]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return check


# Beside 2^24, V100 cuts each 1.5 to 0. An f32 loop, and the exact sum, give more.
OPERANDS = {"a": [[1.5, 1.5], [1, 2]], "b": [[1, 1], [3, 4]], "c": [2**24, 0.5]}


@pytest.mark.parametrize(("first", "status", "same"), [(2**24, 0, 2), (2**24 + 4, 1, 1)])
def test_it_counts_the_results_that_agree(checked, first, status, same):
    done = checked(**OPERANDS, d_fp32=[first, 11.5])
    assert done.returncode == status
    assert done.stdout.splitlines()[-1].startswith(f"{same} of 2 results")


def test_data_without_results_is_no_pass(checked):
    done = checked(**OPERANDS)
    assert done.returncode == 2
    assert "it has no results" in done.stderr
