"""Runs the oneDNN backend, where it was built."""

import pytest


@pytest.fixture(autouse=True)
def built(build):
    if not (build / "lib/dtcheck/backends/onednn.so").exists():
        pytest.skip("oneDNN was not found")


def test_each_kind_of_primitive_passes(results):
    selectors = ["cast/i8/f32", "subtract/f32/f32", "round/f32", "sum/f32", "matmul/f32/f32"]
    found = results("--backend", "onednn", "--threads", 1, *selectors)
    assert [case["status"] for case in found["cases"]] == ["passed"] * 10


def test_scaled_products_pass_with_the_scales_that_onednn_has(results):
    found = results("--backend", "onednn", "--threads", 1, "scaled_matmul/u8/i8/f32")
    assert [case["status"] for case in found["cases"]] == ["passed"] * 2
    assert all(case["skipped_calls"] for case in found["cases"])


def test_the_primitives_with_parameters_pass(results):
    selectors = [
        "gelu/f32/values",
        "square/f32/values",
        "layer_norm/bf16/values",
        "prod/f32/values",
    ]
    found = results("--backend", "onednn", "--threads", 1, *selectors)
    assert [case["status"] for case in found["cases"]] == ["passed"] * 4


def test_what_means_something_else_is_skipped(results):
    found = results("--backend", "onednn", "cast/f32/i8", "add/i8", "cast/u8/f32/values")
    assert [case["id"] for case in found["cases"] if case["status"] != "skipped"] == [
        "cast/u8/f32/values"
    ]


@pytest.mark.parametrize(("isa", "flushes"), [("avx512_core", False), ("avx512_core_bf16", True)])
def test_the_bf16_cast_flushes_under_one_instruction_set_alone(dtcheck, isa, flushes):
    flags = ["--backend", "onednn", "--option", f"isa={isa}"]
    done = dtcheck("run", *flags, "cast/f32/bf16/values", status=None)
    if "this CPU has" in done.stderr:
        pytest.skip(f"this CPU lacks {isa}")
    assert (done.returncode, "subnormals=flush" in done.stdout) == (flushes, flushes)


def test_an_unknown_option_lists_the_known(dtcheck):
    done = dtcheck("run", "--backend", "onednn", "--option", "isa=z80", "cast/f32", status=2)
    assert "isa=sse41|avx|" in done.stderr
