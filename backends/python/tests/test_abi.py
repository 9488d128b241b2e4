"""Holds the ctypes mirrors to the C header, by having the compiler check each fact."""

import os
import subprocess
from ctypes import sizeof

import pytest

from dtcheck.backends import abi

STRUCTURES = {
    "dt_error": abi.Error,
    "dt_view": abi.View,
    "dt_call": abi.Call,
    "dt_description": abi.Description,
    "dt_backend": abi.Backend,
}
C_MEMBERS = {"inputs": "in", "outputs": "out"}


def facts():
    for name, value in vars(abi).items():
        if name.isupper() and isinstance(value, int):
            yield f"DT_{name} == {value}"
    for name, structure in STRUCTURES.items():
        yield f"sizeof({name}) == {sizeof(structure)}"
        for member, _ in structure._fields_:
            field, member = getattr(structure, member), C_MEMBERS.get(member, member)
            yield f"offsetof({name}, {member}) == {field.offset}"
            yield f"sizeof((({name} *)0)->{member}) == {field.size}"
    yield f"DT_DTYPE_END == {len(abi.DTYPES) + 1} && DT_OP_END == {len(abi.OPS) + 1}"
    yield from (f"DT_{name.upper()} == {row.id}" for name, row in abi.DTYPES.items())
    yield from (f"DT_OP_{name.upper()} == {row.id}" for name, row in abi.OPS.items())
    yield from (f"DT_BLOCK_{name.upper()} == {row.id}" for name, row in abi.BLOCK_FORMATS.items())


@pytest.mark.parametrize(("extra", "status"), [([], 0), (["DT_OK == 1"], 1)])
def test_the_mirrors_match_the_header(build, extra, status):
    lines = [f'static_assert({fact}, "{fact}");' for fact in [*facts(), *extra]]
    done = subprocess.run(
        [os.environ.get("CC", "cc"), "-fsyntax-only", "-I", build / "include", "-xc", "-"],
        input="\n".join(["#include <dtcheck/plugin.h>", *lines]),
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stderr


def test_rows_are_read_whole():
    assert abi.DTYPES["f6e2m3"][1:] == ("f6e2m3", "float6_e2m3fn", "SMALL_FLOAT", 6)
    assert abi.OPS["mx_quantize"][1:] == ("mx_quantize", "MX_QUANTIZE", 1, 2, "REQUESTED")
    assert (abi.ROLES["where"], abi.ACCURACY["pow"]) == ("cxx", ("ULPS", 16, 0))
