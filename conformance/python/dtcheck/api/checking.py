"""Runs the program, and makes a result of what it wrote."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from dtcheck.api import records
from dtcheck.api.errors import Error
from dtcheck.api.kernels import Kernels
from dtcheck.api.results import Result
from dtcheck.api.running import run_program


def run_check(
    arguments: Sequence[str],
    kernels: Kernels | None = None,
    env: Mapping[str, str] = {},
    reproduce: Callable[[str], str] | None = None,
) -> Result:
    """Runs `dtcheck run`; `arguments` are its flags and selectors, without the word `run`.

    No command can run callables again, so `reproduce` gives the Python that does, for a case id.
    The worst calls of a long run are fetched later by running one case again with the same
    arguments, so a file or folder that they name should outlive the result.
    """
    arguments = arguments[1:] if arguments[:1] == ["run"] else arguments
    with tempfile.TemporaryDirectory(prefix="dtcheck-") as folder:
        path = Path(folder, "results.json")
        done = run_program(["run", "--summary", "--json", str(path), *arguments], kernels, env)
        if not path.exists():
            raise Error(done.stderr.strip().removeprefix("dtcheck: "))
        record = records.read_record(path)
    if kernels:
        record["command"] = ""
        for case in record["cases"]:
            case.pop("eval", None)
            if case.pop("reproduce", None) and reproduce:
                case["reproduce"] = reproduce(case["id"])
    return Result(record, {})
