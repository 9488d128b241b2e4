import json

import pytest


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


@pytest.fixture
def mock(build):
    return build / "tests" / "bench_mock.so"


@pytest.fixture
def bench(dtcheck, mock, tmp_path):
    """Gives the table, the file, and the file's repetitions by name."""

    def run(*arguments, backend=mock, device=None, status=0):
        path = tmp_path / "bench.json"
        env = {"DTCHECK_MACHINE": 'lab "3"', **({"MOCK_DEVICE": device} if device else {})}
        command = ["bench", "--backend", backend, "--json", path, "--repetitions", 2, *arguments]
        done = dtcheck(*command, status=status, env=env)
        file, runs = json.loads(path.read_text(), parse_constant=refuse_constant), {}
        for entry in file["benchmarks"]:
            if entry["run_type"] == "iteration":
                runs.setdefault(entry["name"].removesuffix("/manual_time"), []).append(entry)
        return done.stdout, file, runs

    return run
