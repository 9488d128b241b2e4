"""`dtcheck bench` on products: their shapes, their scales, and declared accumulators."""

import pytest

F8 = "scaled_matmul/f8e4m3fn/f8e4m3fn/f32"
SCALED = """
import numpy as np
def spread(x, scale):
    scale = np.atleast_2d(scale).astype("f8")
    return x.astype("f8") * np.kron(scale, np.ones(np.floor_divide(x.shape, scale.shape)))
def scaled_matmul(a, b, a_scale, b_scale, dtype):
    return (%s).astype(dtype)
"""


@pytest.mark.parametrize("device", [None, "timed"])
def test_each_shape_and_scale_has_a_name_of_its_own(bench, device):
    flags = "--shape", "square", "--shape", "VECTOR_NK", "--scales", "tensor", "--scales", "mx"
    kernels = "scaled_matmul/bf16/i8/f32", "matmul/f16/f16", "abs/i8"
    table, _, runs = bench(*flags, "--elements", 4900, *kernels, device=device)
    assert {name: run[0]["bytes"] for name, run in runs.items() if "elements" in name} == {
        "abs/i8/elements:4900": 2 * 4900,
        "matmul/f16/f16/elements:4900": 6 * 4900,
        "matmul/f16/f16/elements:4900/shape:vector_nk": 2 * 4900 + 4 * 70,
        "scaled_matmul/bf16/i8/f32/elements:4900": 7 * 4900,
        "scaled_matmul/bf16/i8/f32/elements:4096/scales:mx": 7 * 4096 + 2 * 64,
        "scaled_matmul/bf16/i8/f32/elements:4900/shape:vector_nk": 4900 + 6 * 70,
        "scaled_matmul/bf16/i8/f32/elements:4096/shape:vector_nk/scales:mx": 4096 + 8 * 64,
    }
    first = runs["matmul/f16/f16/elements:4900/shape:vector_nk"][0]
    assert first["items_per_second"] == pytest.approx(4900e9 / first["real_time"])
    assert "scaled_matmul/bf16/i8/f32 vector_nk mx " in table
    assert "7 verified" in table


def test_the_default_products_have_shapes_and_scales_of_their_own(bench):
    _, _, runs = bench("--elements", 16)
    assert "scaled_matmul/bf16/i4/bf16/elements:16/shape:vector_nk/scales:group" in runs
    assert [name for name in runs if name.startswith("matmul/f32")] == [
        "matmul/f32/f32/elements:16",
        "matmul/f32/f32/elements:16/shape:vector_nk",
    ]


def test_an_unknown_shape_is_refused(dtcheck, mock):
    done = dtcheck("bench", "--backend", mock, "--shape", "vectr", "matmul/f32/f32", status=2)
    assert 'unknown shape "vectr"; did you mean "vector"?' in done.stderr


@pytest.mark.parametrize(
    ("kernel", "setting", "declared"),
    [
        (F8, "accumulator=h100", "accumulator: h100"),
        (F8, "accumulator=block:4/fraction_bits:11", "accumulator: {block: 4, fraction_bits: 11}"),
        ("matmul/bf16/bf16", "matmul_result=f32", "matmul_result: f32"),
        ("scaled_matmul/bf16/i8/f32", "matmul_operands=narrowed", "matmul_operands: narrowed"),
    ],
)
def test_a_departure_passes_only_where_it_is_declared(bench, tmp_path, kernel, setting, declared):
    profile = tmp_path / "profile.yaml"
    profile.write_text(declared)
    flags = "--option", setting, "--elements", 4096, kernel
    bench(*flags, backend="reference", status=1)
    assert "1 verified" in bench("--profile", profile, *flags, backend="reference")[0]


def test_a_short_accumulator_does_not_excuse_any_result(bench, tmp_path):
    profile, path = tmp_path / "profile.yaml", tmp_path / "mine.py"
    profile.write_text("accumulator: {block: 32, fraction_bits: 13}")
    flags = "--profile", profile, "--shape", "vector", "--scales", "row", "--elements", 2**20, F8
    path.write_text(SCALED % "spread(a, a_scale) @ spread(b, b_scale)")
    assert "1 verified" in bench(*flags, backend=path)[0]
    path.write_text(SCALED % "spread(a, a_scale) @ spread(b, b_scale) * 1.001")
    assert "with terms of 0 and 1" in bench(*flags, backend=path, status=1)[0]
