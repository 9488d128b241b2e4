"""Formats of the user's own, from the file to the reports, with the backend of the manual."""

import csv
import json
import re

import numpy as np
import pytest

from dtcheck import to_float64
from dtcheck.backends import described
from dtcheck.oracle.dtypes import described as oracle_dtype
from dtcheck.oracle.manifest import oracle_version, write_pack_manifest
from dtcheck.oracle.pack import write_pack
from dtcheck.oracle.tensor import all_codes

CHIP8 = {"name": "chip8", "exponent_bits": 4, "mantissa_bits": 3, "bias": 11, "specials": "fnuz"}
CHIP8 |= {"signed": True, "zero": True}
CASES = ["cast/f32/chip8", "cast/chip8/f32", "multiply/chip8"]
# Appended to the backend of the manual. `exp` and `subtract` are right, and the others wrong.
MORE_KERNELS = """
def negative(x): return x
def square(x): return np.zeros(np.shape(x), np.uint8)
def add(a, b): return encode(2 * (decode(a) + decode(b)))  # as with a bias of 12
def saturate_cast(x, dtype): return np.clip(x, -30, 30)
def isnan(x): return (x == 128).astype(np.uint8)
def exp(x): return encode(np.exp(decode(x)))
def subtract(a, b, out=None):
    if out is None:
        assert all(decode(x) == 1 for x in (a, b))
        return encode(decode(a) - decode(b))
    assert out.dtype.metadata["bias"] == 11
    out[...] = encode(decode(a) - decode(b))
"""


@pytest.fixture
def formats(tmp_path):
    def write(**changes):
        document = {"format": "dtcheck-formats", "version": 1, "formats": [CHIP8 | changes]}
        (tmp_path / "formats.yaml").write_text(json.dumps(document))
        return "--formats", tmp_path / "formats.yaml"

    return write


@pytest.fixture
def backend(root, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/backend-api.md").read_text(), re.S)
    (text,) = (block for block in blocks if "chip8" in block)
    (tmp_path / "mine.py").write_text(text + MORE_KERNELS)
    return "--jobs", 1, "--backend", tmp_path / "mine.py"


def test_right_kernels_pass_and_wrong_ones_fail(dtcheck, formats, backend, tmp_path):
    def run(name, *arguments):
        dtcheck("run", *backend, "--json", tmp_path / name, *arguments, status=1)
        cases = json.loads((tmp_path / name).read_text())["cases"]
        return {case["id"]: case for case in cases}

    right = [*CASES, "subtract/chip8/chip8", "exp/chip8/values"]
    wrong = ["negative/chip8", "square/chip8", "add/chip8/chip8", "saturate_cast/f32/chip8"]
    wrong = [f"{stem}/values" for stem in (*wrong, "isnan/chip8")]
    cases = run("old.json", *formats(), *right, *wrong, "cast/chip8/u8/values")
    skipped = cases.pop("cast/chip8/u8/values")
    assert skipped["reason"] == "mine does not support cast of chip8, uint8"
    assert {name for name, case in cases.items() if case["status"] != "passed"} == set(wrong)
    assert not any(case.get("skipped_calls") for case in cases.values())
    assert "expected the bits of chip8, as uint8" in cases[wrong[3]]["explanation"]

    # The same name for a neighbouring format: nothing of the first run is used again.
    cases = run("new.json", *formats(bias=10), "cast/f32/chip8/values", "cast/chip8/f32/values")
    assert [case["status"] for case in cases.values()] == ["failed"] * 2


@pytest.mark.nightly
def test_the_reports_take_them(dtcheck, formats, backend, tmp_path):
    old, new, history = (tmp_path / name for name in ("old.json", "new.json", "history.db"))
    selectors = ["cast/f32/chip8/values", "exp/chip8/values"]
    dtcheck("run", *backend, *formats(), "--json", old, *selectors)
    dtcheck("run", *backend, *formats(bias=10), "--json", new, *selectors, status=1)
    dtcheck("history", "add", history, old)
    for before in (old, history):
        said = dtcheck("compare", before, new, status=1).stdout
        assert "format chip8 was 'E4M3, bias 11, fnuz' and is 'E4M3, bias 10, fnuz'" in said
    page, table = tmp_path / "page.html", tmp_path / "cases.csv"
    dtcheck("report", "--history", history, "--html", page, "--csv", table, old)
    assert "chip8 is E4M3, bias 11, fnuz" in page.read_text()
    assert re.search(r"<th[^>]*>chip8</th>", page.read_text().partition('id="accuracy"')[2])
    assert {row["id"] for row in csv.DictReader(table.read_text().splitlines())} == set(selectors)


def test_a_stock_adapter_skips_them(results, formats):
    selectors = ["cast/f32/chip8/values", "negative/chip8/values", "negative/u8/values"]
    ran = results("--jobs", 1, "--backend", "numpy", *formats(), *selectors)
    assert [case["status"] for case in ran["cases"]] == ["passed", "skipped", "skipped"]
    assert ran["cases"][1]["reason"] == "numpy has no dtype for the described format chip8"


@pytest.mark.parametrize("has_whole_pack", [False, True])
def test_built_in_cases_are_not_made_again(dtcheck, formats, tmp_path, has_whole_pack):
    cache, ids = tmp_path / "cache", ["negative/i8/values", "abs/i8/values"]
    run = ["run", "--jobs", 1, "--backend", "reference", *ids]
    if has_whole_pack:  # a small pack stands in for it
        (whole := cache / f"pack-{oracle_version()}").mkdir(parents=True)
        write_pack(whole, ids)
        write_pack_manifest(whole, json.loads((whole / "manifest.json").read_text())["cases"], True)
    else:
        dtcheck(*run, env={"DTCHECK_CACHE": str(cache)})
    done = dtcheck(*run, *formats(), "negative/chip8/values", env={"DTCHECK_CACHE": str(cache)})
    assert "3 passed" in done.stdout
    (folder,) = cache.glob("pack-*-*.parts")
    made = [path.name for path in folder.iterdir() if path.is_dir() and not path.is_symlink()]
    assert made == ["negative.chip8"]
    assert done.stderr.count("making") == 1


def test_packs_and_exports_store_them(dtcheck, formats, tmp_path):
    flags = formats(exponent_bits=8, mantissa_bits=10, bias=127, specials="ieee")
    description = json.loads(flags[1].read_text())["formats"]
    dtcheck("oracle", *flags, "--out", tmp_path / "pack", "negative/chip8/values")
    assert json.loads((tmp_path / "pack/manifest.json").read_text())["formats"] == description
    assert "1 passed" in dtcheck("run", "--jobs", 1, "--oracle", tmp_path / "pack").stdout
    for encoding in ("npy", "hex"):
        folder = tmp_path / encoding
        dtcheck("oracle", "export", *flags, "--to", folder, "--format", encoding, "negative/chip8")
        assert json.loads((folder / "index.json").read_text())["formats"] == description
    words = np.load(tmp_path / "npy/negative/chip8/values/0.in0.npy")
    heading, *lines = (tmp_path / "hex/negative/chip8/values/0.in0.hex").read_text().splitlines()
    assert (words.dtype, heading) == (np.uint32, f"// chip8 [{words.size}]")
    assert lines == [f"{word:05x}" for word in words]


@pytest.mark.parametrize("specials", ["ieee", "nan_only", "fnuz", "finite", "p3109"])
def test_a_trial_gets_the_value_nearest_to_1(specials):
    layouts = [(3, True, True), (3, False, True), (0, False, True), (0, False, False)]
    for mantissa_bits, signed, zero in layouts[: 2 if specials == "ieee" else None]:
        for bias in range(-6, 20):
            fields = {"bias": bias, "specials": specials, "signed": signed, "zero": zero}
            fields = CHIP8 | fields | {"mantissa_bits": mantissa_bits}
            values = all_codes(oracle_dtype(fields)).floats()
            positive = values[np.isfinite(values) & (values > 0)]
            nearest = positive[np.argmin(np.abs(positive - 1))]
            assert values[described.one(described.dtype_of(fields))] == nearest, fields


def test_to_float64():
    dtype = described.dtype_of(CHIP8)
    codes = np.array([0x58, 0xD8, 0x80, 1, 0x7F], dtype)
    np.testing.assert_array_equal(to_float64(codes), [1, -1, np.nan, 2.0**-13, 30])
    assert to_float64(codes[0], dtype) == 1
    assert to_float64(np.uint8(0x58)) == 0x58
    with pytest.raises(ValueError, match="describes no format"):
        to_float64(codes, np.dtype(np.uint8))
    with pytest.raises(ValueError, match="are integers, not float64"):
        to_float64([1.0], dtype)
