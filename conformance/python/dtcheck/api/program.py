"""Finds the `dtcheck` program that belongs to this package."""

import os
from pathlib import Path

import dtcheck
from dtcheck.api.errors import Error


def find_program() -> Path:
    """In the installed tree that holds this package, or else in the build of its checkout."""
    package = Path(dtcheck.__file__).absolute().parent
    installed = package / "../../../../bin/dtcheck"
    built = Path(os.environ.get("DTCHECK_BUILD", package / "../../../build")) / "bin/dtcheck"
    for program in (installed, built):
        if program.is_file():
            return program.resolve()
    raise Error(f"there is no dtcheck program for {package}; run ci/quickstart, or `pip install .`")
