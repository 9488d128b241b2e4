"""`dtcheck bench` on the block formats."""

import pytest

KERNELS = (
    "block_dequantize/q4_k",
    "block_quantize/f16/q5_0",
    "block_quantize/f32/q6_k",
    "block_matmul/q8_0/bf16",
    "nvfp4_quantize/f32/f4e2m1",
)


def test_blocks_count_as_their_elements_and_their_bytes(bench):
    table, _, runs = bench("--elements", 4400, *KERNELS)
    assert {name: run[0]["bytes"] for name, run in runs.items() if "elements" in name} == {
        "block_dequantize/q4_k/elements:4096": 16 * 144 + 4 * 4096,
        "block_quantize/f16/q5_0/elements:4096": 2 * 4096 + 128 * 22,
        "block_quantize/f32/q6_k/elements:4096": 4 * 4096 + 16 * 210,
        "block_matmul/q8_0/bf16/elements:4096/shape:vector": 128 * 34 + 2 * 64 + 4 * 64,
        "nvfp4_quantize/f32/f4e2m1/elements:4400": 5 * 4400 + 275,
    }
    assert "5 verified" in table


def test_a_batch_multiplies_the_work(bench):
    _, _, runs = bench("--shape", "batch8", "--elements", 4096, "block_matmul/q4_0/f32")
    first = runs["block_matmul/q4_0/f32/elements:4096/shape:batch8"][0]
    assert first["items_per_second"] == pytest.approx(8 * 4096e9 / first["real_time"])


def test_each_choice_is_verified(bench):
    for rule, kernel in (
        ("q8_0_encoder:x86", "block_quantize/bf16/q8_0"),
        ("mxfp4_ties:even", "block_quantize/bf16/mxfp4"),
        ("block_activations:q8_k", "block_matmul/q4_k/f32"),
    ):
        assert "1 verified" in bench("--option", f"rule={rule}", "--elements", 4096, kernel)[0]


def test_a_backend_that_writes_zeros_is_wrong(bench, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("""
import ml_dtypes, numpy as np
def block_dequantize(data, format):
    return np.zeros((len(data), 4096), "f4")
def block_quantize(x, format):
    return np.zeros((len(x), {"q5_0": 128 * 22, "q6_k": 16 * 210}[format]), "u1")
def block_matmul(data, x, format):
    return np.zeros((len(data), 1), "f4")
def nvfp4_quantize(x, tensor_scale, axis):
    return np.zeros(4096, ml_dtypes.float4_e2m1fn), np.zeros(256, ml_dtypes.float8_e4m3fn)
""")
    assert "0 verified, 5 wrong" in bench("--elements", 4096, *KERNELS, backend=path, status=1)[0]
