"""The stock adapters' prepared calls. DTCHECK_PYTHON may name the interpreter that has them."""

import os
import subprocess
import sys

import pytest

PYTHON = os.environ.get("DTCHECK_PYTHON", sys.executable)
PLAIN = "add/f32/f32 cast/f32/f16 sum/f32 argmax/f64 where/f32 exp/f32 matmul/f32/f32"
STRIDED = "add/f32/f32 cast/f32/f16 where/f32 --layout transposed --layout strided"
nightly = pytest.mark.nightly


@pytest.mark.parametrize(
    ("name", "selection"),
    [
        ("numpy", f"{PLAIN} --layout dense --layout transposed --layout strided"),
        ("array_api", "add/f32/f32 cast/f32/f64 sum/f32 --layout dense --layout transposed"),
        (
            "onnxruntime",
            f"{PLAIN} cast/i4/f32 quantize_blocked/f32/u4 choose_qparams/f32/quint8 "
            "scaled_matmul/u8/i8/f16",
        ),
        pytest.param(
            "numpy", f"cast/f8e5m2/c128 --layout strided --elements {1 << 22}", marks=nightly
        ),
        pytest.param("onnxruntime", "scaled_matmul/f16/i4/f16 --scales group", marks=nightly),
        pytest.param(
            "torch", f"{PLAIN} gelu/f32 quantize/f32/qint8 dequantize/qint8", marks=nightly
        ),
        pytest.param("torch", f"{STRIDED} relu/f32", marks=nightly),
        pytest.param("torch", "scaled_matmul/bf16/i4/bf16 --scales group", marks=nightly),
        pytest.param("torch", "add/f32/f32 cast/f32/f16 --option compile=true", marks=nightly),
        pytest.param("torchao", "quantize_blocked/f32/u4 mx_quantize/f32/f4e2m1", marks=nightly),
        pytest.param("jax", f"{PLAIN} scaled_matmul/i8/i8/f32", marks=nightly),
        pytest.param("jax", STRIDED, marks=nightly),
        pytest.param("mlx", "add/f32/f32 sum/f32 matmul/f32/f32 gelu/f32", marks=nightly),
        pytest.param("mlx", STRIDED, marks=nightly),
    ],
)
def test_a_stock_adapter_prepares_its_calls(dtcheck, name, selection):
    is_heavy = name in ("torch", "torchao", "jax", "mlx")
    if (
        is_heavy
        and subprocess.run([PYTHON, "-c", f"import {name}"], capture_output=True).returncode
    ):
        pytest.skip(f"{PYTHON} has no {name}")
    flags = "--backend", name, "--profile", name, "--repetitions", 1, "--elements", 16384
    done = dtcheck("bench", *flags, *selection.split(), env={"DTCHECK_PYTHON": PYTHON})
    assert done.stdout.endswith(" verified, 0 wrong, 0 failed, 0 skipped\n"), done.stdout
    assert "threads: 1, " in done.stdout
