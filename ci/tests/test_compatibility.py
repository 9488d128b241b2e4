"""What the first release wrote, and what was built against it, goes on working."""

import csv
import ctypes
import json
import re
import shutil
from pathlib import Path

import pytest

TRUNCATING = "--option", "rounding=toward_zero"
WRONG = {"cast/u8/f8e5m2/values", "cast/f6e2m3/f4e2m1/values", "promote/i8/c64/values"}


def with_status(run, status):
    return {case["id"] for case in run["cases"] if case["status"] == status}


@pytest.fixture
def first_header(stored, tmp_path):
    """The folder to name with -I."""
    (tmp_path / "first/dtcheck").mkdir(parents=True)
    shutil.copy(stored / "plugin.h.txt", tmp_path / "first/dtcheck/plugin.h")
    return tmp_path / "first"


def test_a_plugin_of_the_first_abi(call, results, first_header, tmp_path):
    source = Path(__file__).with_name("first_plugin.c")
    call("cc", "-shared", "-fPIC", "-I", first_header, source, "-o", "first.so")
    cases = "subtract/i32/i32", "add/i32/i32/values"
    run = results("--backend", tmp_path / "first.so", "--option", "unit=7", *cases)
    assert with_status(run, "passed") == {"subtract/i32/i32/values", "subtract/i32/i32/layout"}
    assert with_status(run, "skipped") == {"add/i32/i32/values"}
    assert (run["backend"]["device"], run["backend"]["evidence"]) == ("unit=7", "emulated")


def test_every_constant_of_the_first_abi_keeps_its_value(call, build, first_header, tmp_path):
    text = call("cc", "-E", "-P", first_header / "dtcheck/plugin.h").stdout
    enums = " ".join(re.findall(r"\benum\b[^{;]*\{(.*?)\}", text, re.S))
    names = sorted({name for name in re.findall(r"\bDT_\w+", enums) if not name.endswith("_END")})
    assert {"DT_BF16", "DT_OP_MATMUL", "DT_UNSUPPORTED"} <= set(names)
    # These are masks and counts, which grow with the tables.
    names = [name for name in names if not re.search(rf"\b{name} =[^,]*\|", enums)]
    lines = [
        f'printf("{name} %lld\\n", (long long)({name}));' for name in [*names, "sizeof(dt_error)"]
    ]
    (tmp_path / "constants.c").write_text(
        f"#include <dtcheck/plugin.h>\nint main(void) {{ {' '.join(lines)} }}\n"
    )

    def values_under(folder):
        call("cc", "-I", folder, "constants.c")
        return call("./a.out").stdout.splitlines()

    assert values_under(build / "include") == values_under(first_header)


def test_a_pack(results, small_run):
    run = results(*small_run[1:])
    assert len(with_status(run, "passed")) == len(run["cases"]) == 9
    assert with_status(results(*small_run[1:], *TRUNCATING, status=1), "failed") == WRONG


def test_a_file_of_formats(dtcheck, stored):
    printed = dtcheck("dtypes", "--json", "--formats", stored / "formats.yaml").stdout
    rows = [row for row in json.loads(printed)["dtypes"] if row["id"] >= 65536]
    assert {row["name"]: (row["bits"], row["lowest"], row["largest"]) for row in rows} == {
        "chip8": (8, -30, 30),
        "tf32": (19, -(2**128 - 2**117), 2**128 - 2**117),
        "ue4m3": (7, 0, 416),
        "e5m0": (5, 2**-15, 2**15),
        "e3m0": (3, 2**-3, 2**4),
    }


def test_a_pack_with_checksums(dtcheck, results, stored, tmp_path):
    pack = shutil.copytree(stored / "pack-crc32", tmp_path / "pack")
    run = results("--backend", "reference", "--oracle", pack)
    assert len(with_status(run, "passed")) == len(run["cases"]) == 3
    (pack / "arrays.bin").write_bytes((pack / "arrays.bin").read_bytes()[::-1])
    assert "arrays.bin is damaged" in dtcheck("list", "--oracle", pack, status=2).stderr


def test_a_profile(results, stored, small_run):
    run = results(*small_run[1:], *TRUNCATING, "--profile", stored / "profile.yaml", "cast")
    assert with_status(run, "declared") == WRONG - {"promote/i8/c64/values"}


def test_a_profile_of_products(results, stored):
    options = "--option=matmul_result=f32", "--option=accumulator=block:8/fraction_bits:20/cuts:sum"
    flags = "--backend", "reference", *options, "--profile", stored / "profile-products.yaml"
    (case,) = results(*flags, "matmul/f16/f16/layout")["cases"]
    assert case["departures"].keys() == {"matmul_result", "accumulator"}


def test_a_pack_and_a_profile_of_functions(results, stored):
    flags = "--backend", "reference", "--oracle", stored / "pack-functions"
    flags += "--profile", stored / "profile-accuracy.yaml"
    cases = results(*flags)["cases"]
    assert [(case["status"], 0.3 < case["max_ulp"] <= 0.501) for case in cases] == [
        ("passed", True)
    ] * 2
    assert len(with_status(results(*flags, *TRUNCATING, status=1), "failed")) == 2


def test_a_pack_of_block_formats(results, stored):
    flags = "--backend", "reference", "--oracle", stored / "pack-blocks"
    assert len(with_status(results(*flags), "passed")) == 2
    flushing = results(*flags, "--option", "subnormals=flush_both", status=1)
    assert len(with_status(flushing, "failed")) == 2


def test_measured_errors_are_compared(dtcheck, stored, tmp_path):
    later = json.loads((stored / "results-errors.json").read_text())
    later["cases"][-1]["max_ulp"] += 0.1
    (tmp_path / "later.json").write_text(json.dumps(later))
    done = dtcheck("compare", stored / "results-errors.json", tmp_path / "later.json", status=1)
    assert "larger errors (1)" in done.stdout


@pytest.mark.parametrize("name", ["known.yaml", "known-2.yaml"])
def test_a_known_list(results, stored, small_run, name):
    run = results(*small_run[1:], *TRUNCATING, "--known", stored / name)
    assert with_status(run, "known") == WRONG


@pytest.mark.parametrize(
    "name",
    [
        "results.json",
        "results-classes.json",
        "results-accumulation.json",
        "results-errors.json",
        "results-layouts.json",
    ],
)
def test_results_are_merged(dtcheck, stored, tmp_path, name):
    dtcheck("merge", "--json", tmp_path / "again.json", stored / name, status=1)
    again, first = (
        json.loads(path.read_text()) for path in (tmp_path / "again.json", stored / name)
    )
    assert again["cases"] == first["cases"]


def test_results_and_benchmarks_are_reported(dtcheck, stored, tmp_path):
    table = tmp_path / "table.csv"
    dtcheck("report", stored / "results.json", stored / "bench.json", "--csv", table)
    rows = {row["id"]: row for row in csv.DictReader(table.read_text("utf-8-sig").splitlines())}
    assert {name for name, row in rows.items() if row["status"] == "failed"} == WRONG
    timed = json.loads((stored / "bench.json").read_text())["benchmarks"]
    rates = [
        each["items_per_second"]
        for each in timed
        if each["name"] == "cast/u8/f16/elements:64/manual_time"
    ]
    assert min(rates) <= float(rows["cast/u8/f16/elements:64"]["items_per_second"]) <= max(rates)


def test_benchmarks_with_shapes_and_layouts_are_reported(dtcheck, stored, tmp_path):
    table = tmp_path / "table.csv"
    dtcheck("report", stored / "bench-layouts.json", "--csv", table)
    rows = {row["id"]: row for row in csv.DictReader(table.read_text("utf-8-sig").splitlines())}
    added = rows["add/f16/f16/elements:192/shape:4x8x6/layout:transposed"]
    assert (added["shape"], added["layout"]) == ("4x8x6", "transposed")
    assert added["operations_per_second"] == ""
    name = "matmul/f32/f32/elements:48/shape:4x8x6"
    timed = json.loads((stored / "bench-layouts.json").read_text())["benchmarks"]
    (entry,) = (each for each in timed if each["name"] == f"{name}/manual_time")
    counted = float(rows[name]["operations_per_second"])
    assert counted == pytest.approx(entry["operations_per_second"])


def test_times_that_include_an_adapter_keep_their_label(dtcheck, stored, tmp_path):
    table, history = tmp_path / "table.csv", shutil.copy(stored / "history-prepared.db", tmp_path)
    dtcheck("report", stored / "bench-prepared.json", "--csv", table)
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    labels = {row["id"]: row["includes_adapter"] for row in rows}
    assert labels == {"abs/i8/elements:64": "true", "add/i8/i8/elements:64": "false"}
    assert (
        "it had 1 already"
        in dtcheck("history", "add", history, stored / "bench-prepared.json").stdout
    )
    assert dtcheck("history", "list", history).stdout.endswith("\tpartly includes adapter\n")


def test_a_history_is_read_and_added_to(dtcheck, stored, tmp_path):
    history = shutil.copy(stored / "history.db", tmp_path)
    later = json.loads((stored / "results.json").read_text()) | {"started": "2099-01-01T00:00:00Z"}
    broken = next(case for case in later["cases"] if case["status"] == "passed")
    broken.update(status="failed", cause="tail", explanation="The tail is wrong.")
    (tmp_path / "later.json").write_text(json.dumps(later))
    assert broken["id"] in dtcheck("compare", history, tmp_path / "later.json", status=1).stdout
    dtcheck("history", "add", history, tmp_path / "later.json", stored / "bench.json")
    assert len(dtcheck("history", "list", history).stdout.splitlines()) == 3


def test_a_snap_record(library, stored):
    library, record = ctypes.CDLL(library), (stored / "tensor.snap").read_bytes()
    tensor, values = ctypes.c_void_p(), (ctypes.c_double * 6)()
    size = ctypes.c_size_t(len(record))
    assert library.dt_snap_read(record, size, ctypes.byref(tensor), None) == 0
    library.dt_tensor_read(tensor, library.dt_find_dtype(b"f64"), values, ctypes.c_int64(6), None)
    library.dt_tensor_release(tensor)
    assert list(values) == [1, -2, 0.5, 3.140625, 0, 256]


def test_an_export_is_still_written_so(dtcheck, stored, tmp_path):
    """Users' benches read these, not dtcheck. Fields may be added, and the inputs may change."""

    def fields(value, path=""):
        if isinstance(value, dict):
            return {each for key in value for each in fields(value[key], f"{path}.{key}")}
        if isinstance(value, list):
            return {each for item in value for each in fields(item, f"{path}[]")}
        return {(path, type(value))}

    dtcheck("oracle", "export", "--to", tmp_path, "--format", "hex", "cast/bool/f16/values")
    shapes = []
    for folder in (stored / "export", tmp_path):
        index = json.loads((folder / "index.json").read_text())
        assert (index["format"], index["version"]) == ("dtcheck-export", 1)
        output = index["cases"]["cast/bool/f16/values"][0]["outputs"][0]
        heading, *words = (folder / output["at"]).read_text().splitlines()
        assert (heading, [len(words)]) == (f"// f16 {output['shape']}", output["shape"])
        assert set(words) == {"0000", "3c00"}
        shapes.append(fields(index))
    assert shapes[0] <= shapes[1]


def test_the_dtype_table_only_grows(dtcheck, stored):
    now = {row["name"]: row for row in json.loads(dtcheck("dtypes", "--json").stdout)["dtypes"]}
    for row in json.loads((stored / "dtypes.json").read_text())["dtypes"]:
        assert row.items() <= now[row["name"]].items()
