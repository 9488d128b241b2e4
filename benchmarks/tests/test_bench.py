"""`dtcheck bench`. Speeds are only ever asserted of the mock device, whose clock counts calls."""

import json

import pytest

QUICK = ("--repetitions", 2, "--min-time", 0.001)


def line_of(table, id):
    return next(line for line in table.splitlines() if line.startswith(f"{id} "))


def test_a_kernel_is_timed_beside_a_copy_of_its_bytes(bench):
    sizes = ("--elements", 1000, "--elements", 10, "--elements", 1000)
    table, file, runs = bench("--threads", 2, *sizes, "CAST/float32/half/values")
    assert set(runs) == {
        "cast/f32/f16/elements:1000",
        "cast/f32/f16/elements:10",
        "copy/bytes:6000",
        "copy/bytes:60",
    }
    first, _ = runs["cast/f32/f16/elements:1000"]
    assert (first["label"], first["bytes"], first["time_unit"]) == ("verified", 6000, "ns")
    assert first["items_per_second"] == pytest.approx(1000e9 / first["real_time"])
    assert first["bytes_per_second"] == pytest.approx(6000e9 / first["real_time"])
    assert {
        "dtcheck_format": "dtcheck-bench",
        "dtcheck_format_version": "1",
        "dtcheck_machine": 'lab "3"',
        "dtcheck_backend": "mock",
        "dtcheck_backend_version": "1.2",
        "dtcheck_device": "mock with 2 threads",
        "dtcheck_evidence": "native",
        "dtcheck_threads": "2",
    }.items() <= file["context"].items()
    assert "2 verified, 0 wrong" in table


def test_every_operation_runs(bench, dtcheck):
    ids = dtcheck("bench", "--backend", "reference", "--list", "*").stdout.split()
    last_of_each = {id.partition("/")[0]: id for id in ids}
    assert len(last_of_each) >= 53
    _, _, runs = bench("--elements", 49, *last_of_each.values(), backend="reference")
    labels = {name.partition("/elements:")[0]: run[0].get("label") for name, run in runs.items()}
    for id in last_of_each.values():
        assert labels[id] == "verified"


def test_the_default_set_is_short(dtcheck):
    ids = dtcheck("bench", "--backend", "reference", "--list").stdout.split()
    assert {"cast/f32/bf16", "sum/f16", "quantize/f32/qint8", "matmul/u8/i8"} < set(ids)
    assert len(ids) < 40


def test_wrong_output_is_labelled(bench):
    truncating = ("--option", "rule=rounding:toward_zero", "--elements", 100)
    table, _, runs = bench(*truncating, "cast/f32/bf16", "cast/bf16/f32", status=1)
    assert runs["cast/f32/bf16/elements:100"][0]["label"].startswith("wrong: element ")
    assert runs["cast/bf16/f32/elements:100"][0]["label"] == "verified"
    assert "wrong: element " in line_of(table, "cast/f32/bf16")
    assert "1 verified, 1 wrong" in table


@pytest.mark.parametrize("device", [None, "timed"])
def test_a_wrong_tail_of_a_large_output_is_seen(bench, device):
    faulty = ("--option", "fault=last", "--elements", 200_001)
    table, _, _ = bench(*faulty, "cast/u8/i16", device=device, status=1)
    assert "wrong: element 200000 " in table


def test_an_unsupported_kernel_is_a_skip(bench):
    table, _, runs = bench("--elements", 16, "pow/f32/f32", "sqrt/f32")
    assert line_of(table, "pow/f32/f32").endswith("skipped: the mock has no pow")
    assert set(runs) == {"sqrt/f32/elements:16", "copy/bytes:128"}


def test_a_device_is_timed_by_its_own_clock(bench):
    table, _, runs = bench("--elements", 140_000, "add/i8/scalar", device="timed")
    assert [run["real_time"] for run in runs["add/i8/scalar/elements:140000"]] == [4e9, 4e9]
    assert [run["real_time"] for run in runs["copy/bytes:280000"]] == [3e9, 3e9]
    assert {"upload/bytes:140000", "download/bytes:140000"} < set(runs)
    assert line_of(table, "add/i8/scalar").endswith(" 75%")


def test_a_device_without_a_copy_has_no_limit(bench):
    table, _, runs = bench("--elements", 100, "sqrt/f32", device="bare")
    assert set(runs) == {"sqrt/f32/elements:100", "upload/bytes:400", "download/bytes:400"}
    assert line_of(table, "sqrt/f32").endswith(" -")


def test_a_slow_kernel_is_spared_the_large_default_size(bench):
    table, _, runs = bench("cast/u8/bool", device="timed")
    assert "a call would take about 2048.0 s; give --elements" in table
    assert [name for name in runs if "elements" in name] == ["cast/u8/bool/elements:65536"]


def test_a_python_backend_is_timed_and_held_to_its_dtypes(bench, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "def cast(x, dtype): return x.astype(dtype)\n"
        "def divide(a, b): return a / b\n"
        "def add(a, b): return a.astype('f4') + b\n"
    )
    kernels = ("cast/f32/bf16", "divide/i8/i8", "add/f16/f16", "sqrt/f32")
    table, _, runs = bench("--elements", 64, *kernels, backend=path, status=1)
    assert runs["cast/f32/bf16/elements:64"][0]["label"] == "verified"
    assert runs["divide/i8/i8/elements:64"][0]["bytes"] == 64 * (1 + 1 + 8)
    assert "the result would be f32, not f16" in line_of(table, "add/f16/f16")
    assert "2 verified, 0 wrong, 1 failed, 1 skipped" in table


def test_a_result_in_a_dtype_that_the_reference_lacks_is_judged(bench, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("def mean(x, axis): return x.sum(axis, dtype=x.dtype)\n")
    table, _, _ = bench("--elements", 64, "mean/i8", backend=path, status=1)
    assert "wrong: element 0 " in line_of(table, "mean/i8")
    path.write_text("def mean(x, axis): return x.mean(axis).astype(x.dtype)\n")
    assert "1 verified" in bench("--elements", 64, "mean/i8", backend=path)[0]


def test_json_can_go_to_standard_output(dtcheck, mock):
    done = dtcheck("bench", "--backend", mock, *QUICK, "--elements", 8, "--json", "-", "abs/i8")
    assert json.loads(done.stdout)["context"]["dtcheck_backend"] == "mock"


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["sqrt/f32", "sqrt/c64"], {}, '"sqrt/c64" matches no benchmark'),
        (["cast/f32/f16/layout"], {}, "matches no benchmark"),
        (["pow/f32/f32"], {}, "supports none of these kernels"),
        (["--elements", 2**36, "where/c128"], {}, "half of memory"),
        (["sqrt/f32"], {"MOCK_DEVICE": "emulated"}, "mock is emulated"),
    ],
)
def test_a_refusal_is_one_line_and_keeps_the_old_file(
    dtcheck, mock, tmp_path, arguments, env, message
):
    path = tmp_path / "bench.json"
    path.write_text("old")
    done = dtcheck("bench", "--backend", mock, "--json", path, *arguments, status=2, env=env)
    (line,) = done.stderr.splitlines()
    assert message in line
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("kernel", "rule", "value"),
    [
        ("cast/f32/bf16", "rounding", "toward_zero"),
        ("divide/f32/f32", "division", "reciprocal"),
        ("add/i8/i8", "int_overflow", "saturate"),
        ("sum/bf16", "accumulate", "narrow"),
        ("matmul/f32/f32", "accumulate", "tf32"),
        ("sum/u8", "promotion", "torch"),
    ],
)
def test_bench_and_run_agree_about_a_departure(dtcheck, tmp_path, kernel, rule, value):
    profile = tmp_path / "profile.yaml"
    profile.write_text(f"rules: [{{select: {kernel}/values, {rule}: {value}}}]")
    backend = "--backend", "reference", "--option", f"{rule}={value}"
    for flags, status in (((), 1), (("--profile", profile), 0)):
        dtcheck("run", *backend, *flags, f"{kernel}/values", status=status)
        dtcheck("bench", *backend, *flags, *QUICK, "--elements", 4096, kernel, status=status)


def test_a_profile_pins_what_it_declares(bench, tmp_path):
    profile = tmp_path / "profile.yaml"
    profile.write_text("rules: [{select: cast/f32/bf16, rounding: toward_zero}]")
    kernels = "cast/f32/bf16", "cast/f32/f16"
    table, file, _ = bench("--profile", profile, "--elements", 100, *kernels, status=1)
    assert "wrong: element " in line_of(table, "cast/f32/bf16")
    assert "1 verified, 1 wrong" in table
    assert file["context"]["dtcheck_profile"] == str(profile)


def test_a_profile_may_be_a_stock_name_and_must_be_valid(bench, dtcheck, mock, tmp_path):
    _, file, _ = bench("--profile", "numpy", "--elements", 8, "abs/i8")
    assert file["context"]["dtcheck_profile"] == "numpy"
    assert file["context"]["dtcheck_copy_method"] == "fastest"
    profile = tmp_path / "profile.yaml"
    profile.write_text("roundng: up")
    done = dtcheck("bench", "--backend", mock, "--profile", profile, "abs/i8", status=2)
    assert 'profile.yaml:1: unknown rule "roundng"' in done.stderr


@pytest.mark.parametrize(("kernel", "call"), [("sum/bf16", "a, axis"), ("matmul/f16/f16", "a, b")])
def test_a_narrow_accumulator_does_not_excuse_any_result(bench, tmp_path, kernel, call):
    profile, path = tmp_path / "profile.yaml", tmp_path / "mine.py"
    profile.write_text("accumulate: narrow")
    name = kernel.partition("/")[0]
    source = f"import numpy as np\ndef {name}({call}): return np.{name}({call}) * a.dtype.type(%s)"
    flags = "--profile", profile, "--elements", 65536, kernel
    path.write_text(source % "1")
    assert "1 verified" in bench(*flags, backend=path)[0]
    path.write_text(source % "0.875")
    assert "with terms of 0 and 1" in bench(*flags, backend=path, status=1)[0]


def test_a_relative_profile_survives_a_change_of_directory(dtcheck, tmp_path):
    (tmp_path / "profile.yaml").write_text("rounding: toward_zero")
    (tmp_path / "mine.py").write_text(
        "import os\n"
        "os.chdir('/')\n"
        "def cast(x, dtype): return (x.view('u4') >> 16).astype('u2').view(dtype)\n"
    )
    flags = "--profile", "profile.yaml", "--json", "out.json", *QUICK, "--elements", 100
    done = dtcheck("bench", "--backend", "mine.py", *flags, "cast/f32/bf16", cwd=tmp_path)
    assert "1 verified" in done.stdout
    assert (tmp_path / "out.json").exists()
