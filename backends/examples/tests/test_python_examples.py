"""Runs each Python example outside the checkout, and compares it with docs/python-examples.md."""

import importlib.util
import re
import shutil
import subprocess
import sys

import pytest


@pytest.fixture
def run_example(root, tmp_path):
    def run(name, *command):
        shutil.copy(root / "backends/examples" / name, tmp_path)
        done = subprocess.run(
            [sys.executable, *command, name], cwd=tmp_path, capture_output=True, text=True
        )
        guide = (root / "docs/python-examples.md").read_text()
        promised = re.findall(rf"^\| `{name}` \|.* \| `(.*)` \|$", guide, re.MULTILINE)
        return done, promised

    return run


def test_the_pytest_example_fails_only_the_faulty_cast(run_example):
    done, (cause,) = run_example("test_casts.py", "-m", "pytest", "-rA")
    outcomes = re.findall(r"^(PASSED|FAILED) test_casts.py::(\w+)", done.stdout, re.MULTILINE)
    assert set(outcomes) == {("PASSED", "test_rounding"), ("FAILED", "test_shifting")}, done.stdout
    assert done.returncode == 1
    assert cause in done.stdout


@pytest.mark.nightly
@pytest.mark.parametrize("name", ["torch_functions.py", "triton_softmax.py"])
def test_an_example_passes_each_right_kernel_and_names_each_fault(run_example, name):
    library = name.partition("_")[0]
    if not importlib.util.find_spec(library):
        pytest.skip(f"{library} is not installed; ci/setup --nightly installs it")
    done, causes = run_example(name)
    assert done.returncode == 0, done.stderr
    verdicts = re.findall(r"^verdict +(conforms|does not conform)", done.stdout, re.MULTILINE)
    assert causes
    assert verdicts == ["conforms", "does not conform"] * len(causes), done.stdout
    assert set(causes) <= set(re.findall(r"^FAILED in \d+ cases?: (.*)", done.stdout, re.MULTILINE))
