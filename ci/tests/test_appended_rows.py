"""Builds the backends from a copy of the tree whose operation table has more rows.

Each row gets a twin with no kernels, but for the twin of `add`, which gets the float ones.
"""

import ctypes
import itertools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from dtcheck.backends import abi

pytestmark = pytest.mark.nightly

TWINS = len(abi.OPS)
THREE_VALUES, NEW_FORM = 2 * TWINS + 1, 2 * TWINS + 2
LAST_ROWS = [
    'X(THREE, three, ELEMENTWISE, 3, 1, ALL, ARITHMETIC) Y("xxx", ROUNDED, 0, 0, 0)',
    'X(FIVE, five, NEW, 5, 1, ALL, COMMON) Y("xxsst", ROUNDED, 0, 0, 0)',
]
# In each file: a float kernel of `add`, and the text that gives it to the twin too.
FLOAT_KERNELS = {
    "reference/src/float_ops.c": ("[DT_OP_ADD] = ", "[DT_OP_TWIN_ADD] = {.binary = add}, "),
    "backends/cpu/portable/float_math.c": ("op[DT_OP_ADD][id] = ", "op[DT_OP_TWIN_ADD][id] = "),
    "backends/gpu/elementwise.h": ("OP(ADD) GIVES(float_add", "OP(TWIN_ADD) "),
}


def insert_before(path, anchor, text):
    before = path.read_text()
    assert before.count(anchor) == 1, f"{path} has no single {anchor}"
    path.write_text(before.replace(anchor, text + anchor))


@pytest.fixture(scope="module")
def grown(root, build, tmp_path_factory):
    """The build folder of the copy."""
    tree = tmp_path_factory.mktemp("grown")
    for folder in "backends", "cmake", "conformance/judge", "reference":
        shutil.copytree(root / folder, tree / folder)
    shutil.copy(root / "CMakeLists.txt", tree)
    header = tree / "reference/include/dtcheck/op.h"
    rows = re.findall(r"^ +X\((\w+), +(\w+),(.*\))", header.read_text(), re.MULTILINE)
    twins = [f"X(TWIN_{key}, twin_{name},{rest}" for key, name, rest in rows]
    text = "".join(f" \\\n{row}" for row in twins + LAST_ROWS)
    insert_before(header, "\n/* clang-format on */\n\n/* The first seven", text)
    insert_before(header, "\n};\n\n/* Where the dtype of the first output", ", DT_FORM_NEW")
    for path, (anchor, text) in FLOAT_KERNELS.items():
        insert_before(tree / path, anchor, text)

    settings = {
        "CMAKE_BUILD_TYPE": "Debug",
        "CMAKE_C_FLAGS_DEBUG": "",
        "CMAKE_CXX_FLAGS_DEBUG": "",
        "DTCHECK_PARTS": "reference;backends",
        "DTCHECK_BACKENDS": "reference;cpu;onednn;mps",
    }
    flags = [f"-D{name}={value}" for name, value in settings.items()]
    source = Path(__file__).with_name("renumbering_plugin.c")
    for command in (
        ["cmake", "-G", "Ninja", "-B", "build", *flags],
        ["cmake", "--build", "build"],
        ["cc", "-shared", "-fPIC", "-I", build / "include", source, "-o", "build/outer.so", "-ldl"],
    ):
        done = subprocess.run(command, cwd=tree, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return tree / "build"


@pytest.fixture(params=["reference", "cpu", "onednn", "mps-emulated"])
def backend(request, grown):
    if not (grown / f"lib/dtcheck/backends/{request.param}.so").exists():
        pytest.skip(f"{request.param} is not built")
    return request.param


@pytest.fixture
def statuses(results, grown, backend):
    def run(shift, *cases):
        env = {
            "INNER": os.fspath(grown / f"lib/dtcheck/backends/{backend}.so"),
            "SHIFT": str(shift),
        }
        found = results("--backend", grown / "outer.so", *cases, env=env, status=None)
        return {case["id"]: case["status"] for case in found["cases"]}

    return run


def test_a_row_is_run_in_just_the_dtypes_that_have_kernels(statuses, backend):
    found = statuses(TWINS, "*/values")
    assert {name.split("/")[0] for name in found} >= set(abi.OPS)
    run = {name: status for name, status in found.items() if status != "skipped"}
    floats = {name for name, row in abi.DTYPES.items() if row.kind.endswith(("FLOAT", "SCALE"))}
    assert {tuple(name.split("/")[:2]) for name in run} <= {("add", name) for name in floats}
    if backend == "onednn":
        assert not run
    else:
        assert set(run.values()) == {"passed"}
        assert run["add/f32/f32/values"] == run["add/f16/f16/values"] == "passed"


@pytest.mark.parametrize("row", [THREE_VALUES, NEW_FORM])
def test_a_row_with_more_inputs_is_skipped(statuses, row):
    found = statuses(row - abi.OPS["where"].id, "where/*/values")
    assert set(found.values()) == {"skipped"}


@pytest.mark.parametrize(
    ("operands", "expected"),
    [
        ("f16 f64 f16", "f64"),
        ("i8 u8 f16", "f16"),
        ("i8 u8 u16", "i32"),
        ("f8e5m2 f32 f8e5m2", None),
        ("i8 3 1.5", "f32"),
        ("i8 u8 300", "i16"),
        ("i8 3 300", None),
    ],
)
def test_three_values_promote_alike_in_any_order(grown, operands, expected):
    library = ctypes.CDLL(next(grown.glob("lib/libdtcheck.[sd]*")))
    for order in itertools.permutations(operands.split()):
        call = abi.Call(size=ctypes.sizeof(abi.Call), op=THREE_VALUES)
        numbers = [ctypes.c_int64(int(word) if word.isdigit() else 0) for word in order]
        for view, word, number in zip(call.inputs, order, numbers, strict=False):
            if word in abi.DTYPES:
                view.dtype = abi.DTYPES[word].id
            else:
                view.dtype = abi.DTYPES["i64" if word.isdigit() else "f64"].id
                view.flags, view.data = abi.HOST_SCALAR, ctypes.addressof(number)
        dtype = ctypes.c_int32()
        status = library.dt_result_dtype(ctypes.byref(call), None, ctypes.byref(dtype), None)
        assert (abi.DTYPE_BY_ID[dtype.value].name if status == abi.OK else None) == expected, order
