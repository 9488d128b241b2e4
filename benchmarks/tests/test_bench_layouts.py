"""`dtcheck bench` with layouts and extents: names, refusals, and the faults that they must show."""

import pytest

LAID_OUT = ("transposed", "permuted", "interleaved", "strided")


def kernels(runs):
    return {name: run[0] for name, run in runs.items() if "elements" in name}


def labels(runs):
    return {name: entry["label"].partition(":")[0] for name, entry in kernels(runs).items()}


def each(flag, values):
    return [word for value in values for word in (flag, value)]


@pytest.mark.sanitize
@pytest.mark.parametrize("device", [None, "timed"])
def test_each_layout_has_a_name_of_its_own_and_counts_no_gaps(bench, device):
    table, _, runs = bench(
        "--layout", "ALL", "--elements", 1024, "add/i8/i8", "max/i8", device=device
    )
    assert {name: entry["bytes"] for name, entry in kernels(runs).items()} == {
        "add/i8/i8/elements:1024": 3 * 1024,
        "add/i8/i8/elements:1024/layout:transposed": 3 * 1024,
        "add/i8/i8/elements:1024/layout:permuted": 3 * 1024,
        "add/i8/i8/elements:972/layout:interleaved": 3 * 972,
        "add/i8/i8/elements:1024/layout:strided": 3 * 1024,
        "add/i8/i8/elements:1024/layout:broadcast_row": 2 * 1024 + 32,
        "add/i8/i8/elements:1024/layout:broadcast_column": 2 * 1024 + 32,
        "max/i8/elements:1024": 1024 + 1,
        "max/i8/elements:1024/layout:strided": 1024 + 1,
        "max/i8/elements:1024/layout:first_axis": 1024 + 32,
        "max/i8/elements:1000/layout:middle_axis": 1000 + 100,
        "max/i8/elements:1024/layout:all_axes": 1024,
        "max/i8/elements:1024/layout:short_rows": 1024 + 64,
    }
    assert "add/i8/i8 broadcast_row " in table and "13 verified" in table
    assert "G ops/s" not in table


def test_a_device_is_filled_in_every_layout_past_a_period(bench):
    flags = "--layout", "all", "--shape", "2x70x1100", "--repetitions", 1
    assert "6 verified" in bench(*flags, "add/i8/i8", device="timed")[0]


def test_extents_are_read_as_they_are_typed(bench):
    typed = "6x8", "6X8", "6,8", " 6 \N{MULTIPLICATION SIGN} 8 ", "(6, 8,)", "06*8", "6 8"
    _, _, runs = bench(*each("--shape", typed), "--layout", "Broadcast-Row", "add/i8/i8")
    assert list(kernels(runs)) == ["add/i8/i8/elements:48/shape:6x8/layout:broadcast_row"]


def test_a_size_beside_extents_adds_the_usual_shape(bench):
    _, _, runs = bench("--shape", "6x8", "--elements", 16, "abs/i8")
    assert set(kernels(runs)) == {"abs/i8/elements:16", "abs/i8/elements:48/shape:6x8"}


def test_products_are_given_in_operations_a_second(bench):
    shapes = "1x40x30_NK", "30x40x1", "5x2x3x4", "matrix_vector", "batched"
    flags = *each("--shape", shapes), "--elements", 1024
    table, _, runs = bench(*flags, "matmul/f32/f32", "abs/i8", device="timed")
    seconds = 4  # by the mock's clock
    assert {
        name.removeprefix("matmul/f32/f32/"): entry["operations_per_second"] * seconds
        for name, entry in kernels(runs).items()
        if "operations_per_second" in entry
    } == {
        "elements:1200/shape:1x40x30_nk": 2 * 1200,
        "elements:1200/shape:30x40x1": 2 * 1200,
        "elements:60/shape:5x2x3x4": 2 * 120,
        "elements:1024/shape:matrix_vector": 2 * 1024,
        "elements:1024/shape:batched": 2 * 4 * 16**3,
    }
    assert runs["matmul/f32/f32/elements:60/shape:5x2x3x4"][0]["items_per_second"] * seconds == 120
    assert "G ops/s" in table and "each is two operations" in table


def test_the_table_gives_twice_the_multiply_adds(bench):
    table, _, _ = bench("--shape", "64x64x64", "matmul/f32/f32", backend="cpu")
    (row,) = (line.split() for line in table.splitlines() if line.startswith("matmul"))
    assert float(row[-2]) == pytest.approx(2 * float(row[-3]), abs=0.02)


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("flags", "kernel", "message"),
    [
        ("--shape 4x0", "abs/i8", "each extent must be 1 or more"),
        ("--shape -4x4", "abs/i8", "each extent must be 1 or more"),
        ("--shape 4294967296x4294967296", "abs/i8", "more than 2^48"),
        ("--shape 99999999999999999999", "abs/i8", "more than 2^48"),
        ("--shape 16777216x16777216 --layout strided", "add/c128/c128", "cannot take"),
        ("--shape 1x2x3x4x5", "abs/i8", "at most 4 extents"),
        ("--shape 4x", "abs/i8", "give whole numbers"),
        ("--shape 1,024", "abs/i8", "write 1,024 as 1024"),
        ("--shape M=4", "abs/i8", "give whole numbers"),
        ("--shape 1.5x4", "abs/i8", "give whole numbers"),
        ("--shape 4x4_nk", "abs/i8", "_nk is for products"),
        ("--shape 4x4", "matmul/f32/f32", "a product takes MxKxN"),
        ("--shape 4x4", "pack/u4", "take one extent"),
        ("--shape 4x100x1", "block_matmul/q4_k/f32", "K must be a multiple of 256"),
        ("--shape 4x100", "block_dequantize/q8_0", "must be a multiple of 32"),
        (
            "--shape 1x128x4 --scales block",
            "scaled_matmul/i8/i8/f32",
            "N must be a multiple of 128",
        ),
        ("--shape batched", "scaled_matmul/i8/i8/f32", "batched is for matmul"),
        ("--shape 4x4 --layout permuted", "abs/i8", "on 4 axes"),
        ("--layout dense --layout broadcast_row", "abs/i8", "two or more tensors"),
        ("--layout transposed", "matmul/f32/f32", "ends in _nk"),
        ("--layout transpose", "abs/i8", 'did you mean "transposed"?'),
    ],
)
def test_what_cannot_be_timed_is_refused(dtcheck, mock, flags, kernel, message):
    done = dtcheck("bench", "--backend", mock, *flags.split(), kernel, status=2)
    assert message in done.stderr and done.stderr.count("\n") == 1


def test_kernels_that_are_left_out_are_named(dtcheck):
    done = dtcheck("bench", "--list", "--layout", "first_axis", "abs/i8", "sum/f32", "rms_norm/f32")
    assert done.stdout == "sum/f32\n"
    assert "--layout first_axis leaves out abs/i8, rms_norm/f32: first_axis is for" in done.stderr
    assert dtcheck("bench", "--list", "--layout", "all", "--shape", "all").stderr == ""
    assert "is for products" in dtcheck("bench", "--list", "--shape", "vector", "abs/i8").stderr


@pytest.mark.parametrize("device", [None, "timed"])
def test_ignored_strides_are_wrong(bench, device):
    flags = "--option", "fault=no_strides", *each("--layout", ("dense", *LAID_OUT))
    selected = "cast/f32/f16", "where/i8", "quantize/f32/qint8", "rms_norm/f32", "sum/f32"
    _, _, runs = bench(*flags, "--elements", 1024, *selected, device=device, status=1)
    found = labels(runs)
    assert len(found) == 18
    assert found == {name: "wrong" if "layout" in name else "verified" for name in found}


def test_another_axis_is_wrong(bench):
    flags = "--option", "fault=last_axis", "--layout", "first_axis", "--layout", "middle_axis"
    _, _, runs = bench(*flags, "--elements", 1024, "sum/f16", "softmax/f32", status=1)
    assert list(labels(runs).values()) == 4 * ["wrong"]


def test_a_write_between_the_elements_of_an_input_is_wrong(bench):
    flags = "--option", "fault=writes_gap", "--layout", "strided", "--elements", 100
    assert "it changed element 197 of input 1" in bench(*flags, "add/i8/i8", status=1)[0]


@pytest.mark.parametrize(
    ("flags", "selected"),
    [
        ("--shape 70000 --layout all_axes", "sum/f32 sum/bf16 sum/c64 max/f16 argmin/i8 prod/f32"),
        ("--shape 65536 --layout all_axes", "mean/f32"),
        ("--shape 2x70000x2", "matmul/f32/f32"),
    ],
)
def test_terms_left_out_of_a_long_row_are_wrong(bench, flags, selected):
    arguments = *flags.split(), *selected.split(), "--repetitions", 1
    assert set(labels(bench(*arguments)[2]).values()) == {"verified"}
    assert set(labels(bench("--option", "fault=short", *arguments, status=1)[2]).values()) == {
        "wrong"
    }


def test_a_row_too_long_to_verify_is_not_timed(bench):
    table, _, runs = bench("--shape", 2**20 + 1, "--shape", 16, "var/f32", backend="cpu")
    assert list(kernels(runs)) == ["var/f32/elements:16/shape:16"]
    assert "skipped: past 1048576 terms" in table


@pytest.mark.parametrize(("flag", "skipped"), [("dense", 7), ("opaque", 0)])
def test_a_backend_that_asks_for_dense_operands_skips_the_others(dtcheck, build, flag, skipped):
    flags = "--backend", build / "tests/flagged.so", "--repetitions", 1, "--elements", 1024
    done = dtcheck("bench", *flags, "--layout", "all", "add/i8/i8", "max/i8", env={"FLAGGED": flag})
    assert f"{13 - skipped} verified, 0 wrong, 0 failed, {skipped} skipped" in done.stdout


def test_a_python_backend_gets_the_strides(bench, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("def negative(x):\n    return -x if x.flags.c_contiguous else x\n")
    flags = *each("--layout", ("dense", *LAID_OUT)), "--elements", 1024, "negative/f32"
    found = labels(bench(*flags, backend=path, status=1)[2])
    assert found == {name: "wrong" if "layout" in name else "verified" for name in found}
    assert len(found) == 5
