"""The bounded encoders: what passes, what is reported, and how a failure is shown."""

import shlex

import pytest

CASE = "nvfp4_quantize/f32/f4e2m1/values"
# `scale` is a block's before it is rounded to `s`, and `ratio` an element's.
NVFP4 = """
import ml_dtypes, numpy as np
def nvfp4_quantize(x, t, axis):
    if axis != x.ndim - 1 or x.shape[-1] % 16 or not x.size:
        raise NotImplementedError
    b = x.astype("f4").reshape(-1, 16)
    a, sixth = abs(b).max(1, keepdims=True), np.float32(1 / 6)
    with np.errstate(all="ignore"):
        scale = np.minimum({scale}, 448)
        stored = scale.astype(ml_dtypes.float8_e4m3fn)
        s = stored.astype("f4")
        ratio = np.where(s == 0, 0, {ratio})
    elements = np.clip(ratio, -6, 6).astype(ml_dtypes.float4_e2m1fn)
    return elements.reshape(x.shape), stored.reshape(*x.shape[:-1], -1)
"""


@pytest.fixture
def nvfp4(results, written):
    def run(scale="a / 6 / t", ratio="b / (s * t)", case=CASE, status=0):
        backend = written("encoder.py", NVFP4.format(scale=scale, ratio=ratio))
        (found,) = results("--backend", backend, case, status=status)["cases"]
        return found

    return run


@pytest.mark.parametrize(
    ("scale", "ratio"),
    [
        pytest.param("a * (1 / t * sixth)", "b * (1 / (s * t))", id="reciprocals"),
        pytest.param("a / 6 / t", "b / (scale * t)", id="codes before the scale is rounded"),
        pytest.param("2 ** np.ceil(np.log2(a / 6 / t))", "b / (s * t)", id="powers of two"),
    ],
)
def test_a_recipe_passes_and_its_ratios_are_reported(nvfp4, scale, ratio):
    case = nvfp4(scale, ratio)
    assert case["status"] == "passed"
    assert 0.5 < case["call_error_ratio"] < case["block_error_ratio"] < 2.5


def test_a_call_is_held_to_a_tighter_limit_than_its_blocks(nvfp4):
    """On the normal values of the first call, it nearly always rounds down."""
    is_first = "t == 1 and x.size == 2048 and a.max() < 16"
    ratio = "b / (s * t)"
    gap = f"np.select([abs({ratio}) < 2, abs({ratio}) < 4], [0.5, 1], 2)"
    offset = f"(0.05 if {is_first} else 0.5)"
    case = nvfp4(ratio=f"np.floor({ratio} / {gap} + {offset}) * {gap}", status=1)
    assert case["call_error_ratio"] > 1.5
    (fault,) = case["classes"]
    assert any("where 1.5 is allowed" in each["context"] for each in fault["examples"])


def test_a_failure_shows_its_block_and_can_be_evaluated(nvfp4, dtcheck):
    case = nvfp4(ratio="b / (s * t) / 2", status=1)
    assert case["cause"] == "halved"
    example = case["examples"][0]
    assert "times the plain error, where 2.5 is allowed" in example["context"]
    *elements, scale = dtcheck(*shlex.split(case["eval"])[1:]).stdout.splitlines()
    assert len(elements) == 16
    assert f"the scale {scale} " in example["context"]


def test_a_fault_of_long_calls_is_named(nvfp4):
    spoiled = "b / (s * t) * np.where(np.arange(len(b))[:, None] < 256, 1, -1)"
    assert nvfp4(ratio=spoiled, case=CASE.replace("values", "layout"), status=1)["cause"] == "long"


def test_flushed_inputs_can_be_declared(results, written):
    case = "block_quantize/f16/q2_k/values"
    flushing = ("--backend", "reference", "--option", "subnormals=flush_inputs", case)
    assert results(*flushing, status=1)["cases"][0]["cause"] == "subnormals=flush_inputs"
    profile = written("flushing.yaml", "subnormals: flush_inputs")
    assert results(*flushing, "--profile", profile)["cases"][0]["status"] == "declared"
