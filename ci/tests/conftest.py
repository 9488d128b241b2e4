import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def stored():
    """Files that release 0.1.0 wrote. They are never changed."""
    return Path(__file__).with_name("frozen")


@pytest.fixture
def call(tmp_path):
    """Runs any command away from the checkout, and requires its exit status."""

    def run(*command, status=0, env=None, **options):
        unset = ("PYTHONPATH", "DTCHECK_PYTHON", "DTCHECK_OWN_PYTHON", "DTCHECK_PROGRAM")
        kept = {name: value for name, value in os.environ.items() if name not in unset}
        done = subprocess.run(
            list(map(str, command)),
            text=True,
            env={**kept, **{name: str(value) for name, value in (env or {}).items()}},
            **{"cwd": tmp_path, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )
        assert done.returncode == status, f"{done.stdout or ''}{done.stderr}"[-4000:]
        return done

    return run


@pytest.fixture(scope="session")
def capped():
    """Gives a `preexec_fn` that does what `ulimit` does: capped(AS=1 << 30, CPU=5)."""

    def cap(**limits):
        def apply():
            for name, most in limits.items():
                if name != "AS" or sys.platform == "linux":  # macOS cannot limit memory
                    resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))

        return apply

    return cap


@pytest.fixture(scope="session")
def small_run(stored):
    """The start of a command that takes a moment and needs no Python."""
    return "run", "--backend", "reference", "--oracle", stored / "pack"


@pytest.fixture(scope="session")
def library(build):
    return build / f"lib/libdtcheck.{'dylib' if sys.platform == 'darwin' else 'so'}"
