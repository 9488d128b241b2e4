"""The pack keeps the promises of docs/formats.md, and its tables are those of the C headers."""

import json
import math
import os
import re
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

from dtcheck.backends import abi
from dtcheck.oracle.cases.catalog import ids_to_run
from dtcheck.oracle.dtypes import DTYPES
from dtcheck.oracle.ops import OPS
from dtcheck.oracle.rules import OPEN_MASKS, VALUES, Rules

POINTWISE = [op.name for op in OPS.values() if op.form in ("cast", "elementwise")]


def make(root, *arguments, **env):
    command = [sys.executable, "-m", "dtcheck.oracle", *map(str, arguments)]
    env = {**os.environ, "PYTHONPATH": str(root / "oracle"), **env}
    return subprocess.run(
        command, env=env, check=True, capture_output=True, text=True
    ).stdout.strip()


def load(folder):
    with open(f"{folder}/manifest.json") as file:
        manifest = json.load(file)
    with open(f"{folder}/calls.jsonl", "rb") as file:
        text = file.read()
    lines = {
        name: json.loads(text[at : at + size]) for name, (at, size) in manifest["cases"].items()
    }
    return manifest, lines, np.memmap(f"{folder}/arrays.bin", np.uint8, "r")


@pytest.fixture(scope="module")
def pack(root):
    return load(make(root))


def calls_of(lines):
    return ((name, call) for name, line in lines.items() for call in line.get("calls", ()))


def contents(call, arrays):
    """The call, with each offset replaced by the bytes that it points to."""

    def resolved(view):
        count = math.prod(view["shape"])
        size = DTYPES[view.get("dtype", "u8")].storage.itemsize
        sizes = {"at": size, "exact": 16 if view.get("dtype", "u8")[0] == "c" else 8}
        sizes |= dict.fromkeys(("exact_rest", "bound", "bound_narrow", "bound_tf32"), 8)
        spans = {key: (view[key], sizes[key]) for key in sizes.keys() & view.keys()}
        spans |= {key: (at, 1) for key, at in view.get("masks", {}).items()}
        for at, size in spans.values():
            assert at % 16 == 0 and at + count * size <= arrays.size
        data = {key: arrays[at : at + count * size].tobytes() for key, (at, size) in spans.items()}
        return {**view, "masks": sorted(view.get("masks", ())), **data}

    return {**call, **{side: [resolved(v) for v in call[side]] for side in ("inputs", "outputs")}}


def test_the_dtype_table_is_that_of_the_header(root):
    header = (root / "reference/include/dtcheck/dtype.h").read_text()
    rows = [re.findall(r"\w+", row)[1:-1] for row in re.findall(r"^ +X\((.*)\)", header, re.M)]
    ours = [
        (
            d.name,
            np.dtype(d.numpy),
            d.kind.name,
            d.bits,
            d.exponent_bits,
            d.mantissa_bits,
            d.bias,
            d.specials.name,
            d.part.name.upper(),
        )
        for d in DTYPES.values()
    ]
    assert [list(map(str, row)) for row in ours] == rows


def test_the_operation_table_is_that_of_the_header():
    ours = [(op.name, op.form.upper(), op.inputs, op.gives.name) for op in OPS.values()]
    assert ours == [(op.name, op.form, op.inputs, op.gives) for op in abi.OPS.values()]


def test_the_manifest_describes_the_files(pack):
    manifest, lines, arrays = pack
    assert (manifest["format"], manifest["version"]) == ("dtcheck-pack", 1)
    assert manifest["arrays_bytes"] == arrays.size < 365e6
    assert all(line["id"] == name for name, line in lines.items())
    for family in ("cast", "saturate_cast", "promote"):
        assert sum(bool(re.fullmatch(f"{family}/.*/values", name)) for name in lines) == 900
    assert {name.split("/")[0] for name in lines} == {*OPS, "promote"}


def test_every_array_is_in_place_and_every_bound_is_usable(pack):
    _, lines, arrays = pack
    for name, call in calls_of(lines):
        for output in contents(call, arrays)["outputs"]:
            assert set(output["masks"]) <= {"open", "bounded", *VALUES}, name
            assert ("exact" in output) == bool({"bounded", "accumulate"} & set(output["masks"]))
            if "exact" in output:
                assert np.isfinite(np.frombuffer(output["exact"] + output["bound"])).all(), name


def test_open_elements_hide_no_pinned_ones(pack):
    _, lines, arrays = pack
    for name, call in calls_of(lines):
        if call["op"] in POINTWISE:
            (output,) = contents(call, arrays)["outputs"]
            marks = [np.frombuffer(output[mask], bool) for mask in OPEN_MASKS if mask in output]
            assert not marks or np.any(marks, axis=0).all(), name
            assert not marks or not re.match("promote|.*layout", name), name


def test_the_first_call_can_seed_a_layout_case(pack):
    _, lines, _ = pack
    for name in lines:
        if name.split("/")[0] in POINTWISE and name.endswith("/layout"):
            call = lines[name.replace("/layout", "/values")]["calls"][0]
            ((length,),) = {tuple(x["shape"]) for x in call["inputs"]}
            assert length > 0
            assert not call["outputs"][0].get("masks", {}).keys() & {*OPEN_MASKS, "zero_sign"}, name


SAMPLE = [
    "cast/f32",
    "add/f32",
    "matmul/f32/f32",
    "*/c128",
    "*/u64",
    "pow/f16",
    "pow/f64",
    "*quantize/f32",
]
SAMPLE += [f"{op}/f32" for op in ("sum", "exp", "log", "sin", "gelu", "softmax", "layer_norm")]
EVERY_KIND = ["*/f32", "*/c128", "*/f8e5m2", "*/u64", "pow"]


@pytest.mark.parametrize("selectors", [SAMPLE, pytest.param(EVERY_KIND, marks=pytest.mark.nightly)])
def test_a_case_is_the_same_on_any_cpu_and_in_any_company(root, pack, tmp_path, selectors):
    features = " ".join(np.show_config(mode="dicts")["SIMD Extensions"].get("found", []))
    make(root, "--out", tmp_path / "p", *selectors, NPY_DISABLE_CPU_FEATURES=features)
    _, lines, arrays = load(tmp_path / "p")
    assert len(lines) > 300
    for name, line in lines.items():
        ours, theirs = line.get("calls", ()), pack[1][name].get("calls", ())
        same = [contents(c, arrays) for c in ours] == [contents(c, pack[2]) for c in theirs]
        assert same, name


def test_the_checksums_are_as_documented(root, pack):
    folder = Path(make(root))
    for key, name in (("calls_crc32", "calls.jsonl"), ("arrays_crc32", "arrays.bin")):
        assert int(pack[0][key], 16) == zlib.crc32((folder / name).read_bytes())
    start, _ = (folder / "manifest.json").read_bytes().split(b',"manifest_crc32"')
    assert int(pack[0]["manifest_crc32"], 16) == zlib.crc32(start)


@pytest.mark.parametrize(
    ("selector", "checks"),
    [
        ("cast/f32/i8", "values layout sweep"),
        ("cast/f32/i8/values", "values"),
        ("cast/f32/i8/layout", "values layout"),
        ("cast/f32/i8/sweep", "values sweep"),
        ("cast/u8/i8/huge", "values"),
    ],
)
def test_a_partial_pack_has_what_its_cases_read(selector, checks):
    stem = "/".join(selector.split("/")[:3])
    assert ids_to_run([selector]) == [f"{stem}/{check}" for check in checks.split()]


def test_an_unknown_rule_value_is_refused():
    with pytest.raises(ValueError, match='rounding has no value "sideways"'):
        Rules(rounding="sideways")
