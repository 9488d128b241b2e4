"""Compiles and runs the C programs of the library's pages."""

import os
import re
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1]
LIBRARY = "".join((DOCS / f"{name}.md").read_text() for name in ("library", "autograd", "interop"))
PROGRAMS = re.findall(r"```c\n(.*?)```\n\n```text\n(.*?)```", LIBRARY, re.DOTALL)


def test_every_program_shows_its_output():
    assert len(PROGRAMS) == LIBRARY.count("```c\n") > 0


@pytest.mark.parametrize(("source", "output"), PROGRAMS, ids=range(len(PROGRAMS)))
def test_program(root, build, tmp_path, source, output):
    (tmp_path / "program.c").write_text(source)
    flags = ["-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{root}/reference/include"]
    command = [os.environ.get("CC", "cc"), *flags, "program.c", build / "lib/libdtcheck.a", "-lm"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert subprocess.check_output(tmp_path / "a.out", text=True) == output
