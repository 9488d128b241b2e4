"""Fixtures that the tests of every folder share."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent

collect_ignore = ["backends/examples/test_casts.py"]  # it shows how a test fails

# The tests start hundreds of processes. None should compile Python's modules again, or start BLAS
# threads that spin while they wait.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# ml_dtypes 0.7 takes five times as long to import as 0.6, which ci/setup puts here.
QUICK_ML_DTYPES = ROOT / ".venv/quick"
# These start Python many times to test dtcheck itself. Other tests of the oracle, the adapters,
# the manual and the installed package turn on what ml_dtypes does, and keep the pinned version.
QUICK_TESTS = (
    "conformance/",
    "benchmarks/tests/test_bench",
    "reports/",
    "ci/",
    "oracle/tests/test_command.py",
    "backends/python/tests/test_described_formats.py",
    "backends/python/tests/test_host.py",
    "backends/python/tests/test_mistakes.py",
    "backends/python/tests/test_newer_calls.py",
)


@pytest.fixture(autouse=True, scope="module")
def quick_imports(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.node.nodeid.startswith(QUICK_TESTS):
            patch.setenv("PYTHONPATH", str(QUICK_ML_DTYPES), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("DTCHECK_BUILD", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def dtcheck(build):
    """Runs the program, and requires the exit status `status` unless that is None."""

    def run(*arguments, status=0, env=None, **options):
        done = subprocess.run(
            [build / "bin" / "dtcheck", *map(str, arguments)],
            capture_output=True,
            text=True,
            env={**os.environ, **(env or {})},
            **options,
        )
        assert status in (None, done.returncode), done.stdout[-3000:] + done.stderr[-3000:]
        return done

    return run


@pytest.fixture(scope="session")
def sample(dtcheck):
    """Gives a seeded sample of the selected ids: each check of every operation and dtype, all that
    match the pattern `always`, and `share` of the rest."""

    def draw(selectors, share, always="", seed=1):
        ids = dtcheck("list", *selectors).stdout.split()
        chance, seen, chosen = random.Random(seed), set(), set()
        for case_id in chance.sample(ids, len(ids)):
            *names, check = case_id.split("/")
            traits = {(name, check) for name in names}
            if chance.random() < share or not traits <= seen or re.fullmatch(always, case_id):
                chosen.add(case_id)
                seen |= traits
        return [case_id for case_id in ids if case_id in chosen]

    return draw


@pytest.fixture(scope="session")
def results(dtcheck, tmp_path_factory):
    """Runs `dtcheck run` and gives its result file."""

    def run(*arguments, **options):
        path = tmp_path_factory.mktemp("results") / "results.json"
        dtcheck("run", "--json", path, *arguments, **options)
        return json.loads(path.read_text())

    return run
