"""What a sweep asks of a device, and what follows a fault of one."""

import json
import re

import pytest

SWEEP = "cast/f32/bool/sweep"
AROUND_A_FAULT = "add/i8/i8/values", "negative/i8/values", "abs/i8/values", "sum/i8/values"


@pytest.fixture
def device(build):
    return "--backend", build / "tests/counting_device.so"


# Four blocks start, each with 4 units of input and 1 of output; a unit is 2^24 bytes.
@pytest.mark.parametrize(
    ("words", "allocations", "uploaded", "pins"),
    [("copy pin", 3, 17, 2), ("", 2, 20, 0), ("copy pin refusing", 3, 21, 0)],
)
def test_a_sweep_keeps_its_buffers(dtcheck, device, words, allocations, uploaded, pins):
    said = dtcheck("run", *device, SWEEP, status=2, env={"DEVICE": words}).stderr
    counts = {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", said)}
    assert counts == {
        "allocations": allocations,
        "uploaded": uploaded,
        "waits": 3,
        "pins": pins,
        "unpins": pins,
    }


@pytest.mark.parametrize("words", ["lazy", "lazy copy"])
def test_a_result_cannot_pass_as_that_of_the_last_block(results, device, words):
    [case] = results(*device, SWEEP, status=1, env={"DEVICE": words})["cases"]
    assert case["status"] == "failed"


def test_a_fault_fails_its_own_case_alone(results, device):
    found = results(*device, "--jobs", 1, *AROUND_A_FAULT, status=1, env={"DEVICE": "faulty"})
    assert [case["id"] for case in found["cases"] if case["status"] != "passed"] == [
        "negative/i8/values"
    ]


def test_so_does_one_that_a_python_library_raises(results, tmp_path):
    (tmp_path / "sticky.py").write_text(
        "import numpy as np\n"
        "faults = []\n"
        "def unless_faulted(result):\n"
        "    if faults:\n"
        "        raise RuntimeError('CUDA error: an illegal memory access was encountered')\n"
        "    return result\n"
        "def negative(x):\n"
        "    faults.append(1)\n"
        "    return unless_faulted(-x)\n"
        "def abs(x):\n"
        "    return unless_faulted(np.abs(x))\n"
    )
    cases = "negative/i8/values", "abs/i8/values"
    found = results("--backend", tmp_path / "sticky.py", "--jobs", 1, *cases, status=1)
    assert [case["status"] for case in found["cases"]] == ["failed", "passed"]


def test_a_fault_fails_its_own_benchmark_alone(dtcheck, device, build, tmp_path):
    if not (build / "lib/dtcheck/bench.so").exists():
        pytest.skip("dtcheck bench is not built")
    quick = "--elements", 1024, "--repetitions", 1, "--min-time", 0.001, "--json", tmp_path / "b"
    kernels = "negative/i8", "abs/i8"
    dtcheck("bench", *device, *quick, *kernels, status=1, env={"DEVICE": "faulty"})
    rows = json.loads((tmp_path / "b").read_text())["benchmarks"]
    assert {row["name"].split("/")[0] for row in rows if row.get("error_occurred")} == {"negative"}
    assert any(row["name"].startswith("abs/") and row.get("real_time") for row in rows)
