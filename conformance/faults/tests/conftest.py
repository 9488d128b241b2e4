import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def backends(build):
    return {"numpy": FOLDER / "backend.py", "C": build / "tests" / "faults.so"}


@pytest.fixture(scope="session")
def pack(dtcheck):
    """Found once, so that each run need not start Python."""
    return dtcheck("oracle").stdout.strip()


@pytest.fixture(scope="session")
def run(results, backends, pack):
    def run(language, *arguments, status):
        options = ("--backend", backends[language], "--oracle", pack, "--jobs", 1)
        return results(*options, *arguments, status=status)

    return run


@pytest.fixture(scope="session")
def later_operations(root):
    """The exact operations, the functions and the operations on rows: the rows from `square` on."""
    table = (root / "reference/include/dtcheck/op.h").read_text()
    names = re.findall(r"^    X\(\w+, +(\w+),", table, re.MULTILINE)
    return names[names.index("square") :]
