"""Runs the stock adapters on real libraries. DTCHECK_PYTHON may name the interpreter with them."""

import os
import subprocess
import sys
from functools import partial

import pytest
from scoreboard.column import Column
from scoreboard.library import Library

PYTHON = os.environ.get("DTCHECK_PYTHON", sys.executable)
MODULES = {"array_api": "array_api_strict", "mlx": "mlx.core"}
HEAVY = ("torch", "torchao", "jax", "mlx")

# A case of every finding, in any version.
SELECTIONS = {
    "numpy": "cast/f64/*/values cast/f32/f8e8m0 divide/c64 sum/f16 maximum/i4 matmul/bf16 "
    "mean/f16/values mean/i4/values isnan/f32/layout sin/f64/values var/f16/values "
    "copysign/f8e5m2fnuz/f8e5m2fnuz/values nextafter/f16/scalar clip/f8e5m2/values",
    "array_api": "divide/c64 promote/i8 sin/f64/values clip/f32/scalar",
    "onnxruntime": "cast/f64/bf16/values cast/f32/*/values cast/i4/i4 cast/f8e5m2/bool/values "
    "saturate_cast/f8e5m2/*/values remainder/i64/*/values pow/i64/*/values sign/*/values "
    "where/f32/values sum/i64 max/f32 matmul/i8/i8 matmul/u32 quantize_blocked/f32/quint8 "
    "trunc_divide/i32/i32/values fmod/i64/i64/values sin/f64/values tanh/f[36]*/values "
    "erf/f32/values sigmoid/f32/values gelu_tanh/f64/values argmax/f32/values prod/i64/values "
    "log_softmax/f64/values logsumexp/f32/values layer_norm/f32/values",
    "torch": "*",
    "mlx": "*/values argmax/f32",
    "jax": " ".join(Library.load("jax").select),
}
QUANTIZERS = {"torchao": " ".join(Library.load("torchao").select)}


def adapters(*names, nightly=HEAVY):
    return [pytest.param(name, marks=[pytest.mark.nightly] * (name in nightly)) for name in names]


@pytest.fixture(scope="module")
def run(results):
    def run(name, *arguments, status=0):
        probe = [PYTHON, "-c", f"import {MODULES.get(name, name)}"]
        if name in HEAVY and subprocess.run(probe, capture_output=True).returncode:
            pytest.skip(f"{PYTHON} has no {name}")
        flags = ["--backend", name, "--threads", 1, "--timeout", 600]
        return results(*flags, *arguments, status=status, env={"DTCHECK_PYTHON": PYTHON})

    return run


# array_api_strict computes with numpy, and onnxruntime's findings take several seconds.
@pytest.mark.parametrize(
    "name", adapters(*SELECTIONS, *QUANTIZERS, nightly=(*HEAVY, "array_api", "onnxruntime"))
)
def test_findings_are_found_wherever_they_remain(run, root, name):
    stock = partial(run, name, "--profile", name, "--known", name, status=None)
    column = Column(Library.load(name), PYTHON, stock, *(SELECTIONS | QUANTIZERS)[name].split())
    shown = {finding.title for finding, (wrong, _) in column.outcomes.items() if wrong}
    assert {finding.title for finding in column.groups} == shown

    # Another version or CPU may have other faults, but the stock list must account for its own.
    listed = (root / f"backends/python/profiles/{name}.known.yaml").read_text()
    if listed.startswith(f"# {column.tested}\n"):
        assert [c["id"] for c in column.cases if c["status"] == "failed" or c.get("mended")] == []


@pytest.mark.parametrize("name", adapters(*SELECTIONS))
def test_data_crosses_bit_for_bit_in_every_layout(run, name):
    found = run(name, "cast/f64/f64", "subtract/i32/i32", "cast/u64/u64/values", "pack/u4")
    statuses = {case["id"]: case["status"] for case in found["cases"]}
    assert {statuses.pop(f"pack/u4/{check}") for check in ("values", "layout")} == {"skipped"}
    assert list(statuses.values()) == ["passed"] * 5


# A product through each of an adapter's kernels that is right.
SCALED = {
    "onnxruntime": "u8/i8/f32 i8/i8/bf16 f16/i4/f16 f16/u4/f16 f16/i8/f16",
    "torch": "f8e4m3fn/f8e5m2/bf16 i8/i8/f32 f16/f16/f16 bf16/i8/bf16 f16/i4/f16",
    "jax": "f8e4m3fn/f8e4m3fn/f16",
    "mlx": "f16/u4/f16 bf16/f4e2m1/bf16",
}


@pytest.mark.parametrize("name", adapters(*SCALED))
def test_a_scaled_product_runs_where_the_library_has_its_scales(run, name):
    ids = [f"scaled_matmul/{dtypes}/values" for dtypes in SCALED[name].split()]
    cases = run(name, *ids)["cases"]
    assert [case["status"] for case in cases] == ["passed"] * len(ids)
    assert all(case["skipped_calls"] for case in cases)


# An operation of each form, where the library has it and is right.
FORMS = {
    "numpy": "atan2/f32/scalar argmin/i8 cumulative_sum/f32 var/f64",
    "array_api": "clip/i8/scalar argmin/i8 cumulative_sum/f32 var/f64",
    "onnxruntime": "gelu/f32 argmin/i32 cumulative_sum/f32 softmax/f32 rms_norm/f32",
    "torch": "gelu_tanh/f32 argmin/i8 prod/f32 var/f64 logsumexp/f32 rms_norm/f32 layer_norm/f64",
    "jax": "trunc_divide/u8/u8 argmin/i8 cumulative_sum/i64 softmax/f16",
    "mlx": "atan2/f32/f32 cumulative_sum/f32 rms_norm/f32 layer_norm/f32",
}


@pytest.mark.parametrize("name", adapters(*FORMS))
def test_functions_scans_and_norms_get_their_arguments(run, name):
    ids = [f"{stem}/values" for stem in FORMS[name].split()]
    assert [case["status"] for case in run(name, *ids)["cases"]] == ["passed"] * len(ids)


@pytest.mark.nightly
def test_torchao_gets_the_arguments_of_each_quantizer(run):
    ids = ["dequantize/u4", "dequantize_blocked/qint8", "quantize/f32/f8e4m3fn"]
    ids += ["mx_dequantize/f4e2m1", "mx_dequantize/f6e2m3", "nvfp4_quantize/f32/f4e2m1"]
    cases = run("torchao", *(f"{stem}/{check}" for stem in ids for check in ("values", "layout")))
    assert [case["status"] for case in cases["cases"]] == ["passed"] * 2 * len(ids)


@pytest.mark.nightly
@pytest.mark.parametrize("mode", ["floor", "ceil", "rceil"])
def test_torchao_follows_its_mx_scale_but_for_tiny_blocks(run, tmp_path, mode):
    profile = tmp_path / "profile.yaml"
    profile.write_text(f"mx_scale: {mode}\n")
    flags = ["--option", f"mx_scale={mode}", "--profile", profile]
    (case,) = run("torchao", *flags, "mx_quantize/bf16/f4e2m1/values", status=None)["cases"]
    assert case.get("cause") in (None, "halved", "tiny_scale")
    assert case["status"] != "skipped"


def test_the_profile_is_opt_in(run):
    (bare,) = run("numpy", "sum/f16/values", status=1)["cases"]
    (declared,) = run("numpy", "--profile", "numpy", "sum/f16/values")["cases"]
    assert (bare["cause"], declared["status"]) == ("accumulate=narrow", "declared")


def test_a_namespace_and_its_device_are_options(run):
    found = run("array_api", "--option", "namespace=numpy", "--option", "device=cpu", "add/f16/f16")
    assert found["backend"]["version"].startswith("numpy 2")
    assert found["summary"]["passed"] == 2


@pytest.mark.parametrize("name", adapters("torch", "jax"))
def test_compiled_mode(run, name):
    found = run(name, "--option", "compile=true", "cast/i8/f32/values", "add/f32/scalar/values")
    assert found["backend"]["device"].endswith("compiled")
    assert found["summary"]["passed"] == 2
