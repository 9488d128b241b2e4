"""Runs the ggml backend, where it was built. ci/nightly runs all of it against its known list."""

import pytest
from scoreboard.library import Library

FLAGS = ("--backend", "ggml", "--jobs", 1, "--threads", 1)


@pytest.fixture(autouse=True)
def built(build):
    if not (build / "lib/dtcheck/backends/ggml.so").exists():
        pytest.skip("ggml was not found; ci/setup --test fetches it if micromamba is installed")


def test_each_kind_of_graph_passes(results):
    ids = [
        "cast/f32/bf16/values",
        "divide/f32/scalar/values",
        "subtract/f16/f16/values",
        "tanh/f32/values",
        "mean/f32/values",
        "softmax/f32/values",
        "layer_norm/f32/values",
        "scaled_matmul/f16/f16/f32/values",
        "block_dequantize/q6_k/layout",
        "block_quantize/f16/q5_1/values",
        "block_matmul/q4_0/bf16/values",
        "dequantize_blocked/i4/values",
        "dequantize_blocked/quint8/values",
        "nvfp4_quantize/f16/f4e2m1/values",
    ]
    cases = results(*FLAGS, *ids)["cases"]
    assert {case["id"]: case["status"] for case in cases} == dict.fromkeys(ids, "passed")


def test_the_profile_declares_what_ggml_does_on_purpose(results):
    departures = {
        "matmul/f16/f16/values": {"matmul_result"},
        "matmul/f32/f16/values": {"matmul_operands"},  # some terms overflow as they are narrowed
        "mx_quantize/f16/f4e2m1/values": {"rounding", "f4_zero"},
        "mx_dequantize/f4e2m1/values": {"e8m0_top", "f4_zero"},
        "nvfp4_dequantize/f4e2m1/values": {"nvfp4_scale", "f4_zero"},
    }
    found = results(*FLAGS, "--profile", "ggml", *departures)
    assert {case["id"]: set(case["departures"]) for case in found["cases"]} == departures
    assert not found.get("warnings")


def test_the_scale_that_wraps_is_named(results):
    ids = ("mx_quantize/bf16/f4e2m1/values", "block_quantize/bf16/mxfp4/values")
    cases = results(*FLAGS, "--profile", "ggml", *ids, status=1)["cases"]
    assert [case["cause"] for case in cases] == ["scale_wraps"] * 2


def test_two_faults_of_argmax_are_told_apart(results):
    (case,) = results(*FLAGS, "argmax/f32/values", status=1)["cases"]
    assert {each["cause"] for each in case["classes"]} == {"last_extreme", "nan_inputs"}


def test_what_would_abort_in_ggml_is_skipped(results):
    ids = ("softmax/f16/values", "gelu/bf16/values", "cast/f16/i32/values", "block_dequantize/nf4")
    assert {case["status"] for case in results(*FLAGS, *ids, status=2)["cases"]} == {"skipped"}


def test_devices_are_named(dtcheck):
    call = ("eval", "--backend", "ggml", "negative", "f32:1", "--option")
    assert dtcheck(*call, "device=cpu").stdout == "f32:0xbf800000 -1.0\n"
    unknown = dtcheck(*call, "device=abacus", status=2).stderr
    assert 'no device "abacus"' in unknown and "CPU" in unknown
    assert "device=NAME" in dtcheck(*call, "threads=2", status=2).stderr


@pytest.mark.nightly
def test_the_reproducers_compile_and_show_the_scale_that_wraps():
    library = Library.load("ggml")
    assert library.reproduce("")[library.findings[0]] == (True, "gives `255` for `0`")
