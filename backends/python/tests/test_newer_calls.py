"""Backends as a user of release 0.1.0 wrote them, on dtypes that the release never gave them."""

import pytest

TABLES = """
import ml_dtypes
import numpy as np

WORKING = {"int4": np.int8, "int8": np.int8, "float8_e4m3fn": np.float32, "float32": np.float32}
CODES = {"int4": (-8, 7), "uint4": (0, 15), "int8": (-128, 127), "uint8": (0, 255)}

def supports(op, dtypes):
    return op != "negative" or bool(WORKING[dtypes[0].name])

def negative(x):
    return (-x.astype(WORKING[x.dtype.name])).astype(x.dtype)

def cast(x, dtype):
    return x.astype(WORKING[x.dtype.name]).astype(dtype)

def bitwise_invert(x, out):
    out[...] = (~x.astype(WORKING[x.dtype.name])).astype(x.dtype)

def max(x, axis):
    assert x.dtype.name in WORKING, "unknown dtype"
    return x.astype(WORKING[x.dtype.name]).max(axis).astype(x.dtype)

def spread(values, x, axis):
    return values if axis is None else values.reshape([-1] + [1] * (x.ndim - 1 - axis))

def quantize(x, dtype, scale, zero_point, axis):
    assert scale.dtype == np.float32
    codes = np.rint(x.astype(np.float32) / spread(scale, x, axis)) + spread(zero_point, x, axis)
    return np.clip(np.nan_to_num(codes), *CODES[dtype.name]).astype(dtype)

def dequantize(q, scale, zero_point, axis):
    offsets = q.astype(np.int32) - spread(zero_point, q, axis)
    return offsets.astype(np.float32) * spread(scale, q, axis).astype(np.float32)

def choose_qparams(x, dtype, symmetric):
    return np.float32(np.abs(x).max() / np.iinfo(dtype).max), np.int32(0)

def quantize_blocked(x, dtype, scale, zero_point, axis, block_size):
    if x.shape[axis] % block_size or block_size == 1 or x.size == 0:
        raise NotImplementedError("only whole blocks")
    raise KeyError(CODES[dtype.name])
"""
SKIPS = {
    "negative/i2/values": "supports raised KeyError: 'int2'",
    "cast/f8e4m3/f32/values": "cast raised KeyError: 'float8_e4m3'",
    "cast/u2/f32/layout": "cast raised KeyError: 'uint2'",
    "bitwise_invert/i2/values": "bitwise_invert raised KeyError: 'int2'",
    "max/f8e3m4/values": "max raised AssertionError: unknown dtype",
    "quantize/f32/i16/values": "quantize raised KeyError: 'int16'",
    "quantize/f32/f4e2m1/values": "quantize raised KeyError: 'float4_e2m1fn'",
    "quantize/f16/qint8/f16/values": "quantize raised AssertionError",
    "dequantize/qint8/f16/f16/values": "dequantize returned float32 for a scale of float16",
    "choose_qparams/f32/f8e4m3fn/values": "choose_qparams raised ValueError: Invalid integer",
    "quantize_blocked/f32/u2/values": "",
}
PASSES = (
    *("negative/i4/values", "cast/f8e4m3fn/f32/values", "bitwise_invert/i4/values"),
    *("max/i4/values", "quantize/f32/qint8/values", "dequantize/qint8/values"),
    # Newer calls that its code happens to serve.
    *("cast/i8/i2/values", "dequantize/i16/values"),
)
# The release made these calls, so the same exceptions are bugs.
FAILURES = "negative/u4/values", "cast/f8e5m2/f32/values", "quantize/f32/f8e5m2/values"

FAULTY = """
import numpy as np

def cast(x, dtype):
    return np.zeros(x.shape, dtype)

def negative(x):
    assert x.size == 1
    return (-x.astype(np.int8)).astype(x.dtype)

def cast_stochastic(x, dtype, random_bits, bit_count):
    return {}[dtype.name]
"""


@pytest.fixture
def run(results, tmp_path):
    def run(source, *cases):
        (tmp_path / "mine.py").write_text(source)
        found = results("--backend", tmp_path / "mine.py", "--jobs", 1, *cases, status=None)
        return {case["id"]: case for case in found["cases"]}

    return run


def test_an_exception_on_a_newer_signature_is_a_skip_that_quotes_it(run):
    cases = run(TABLES, *SKIPS, *PASSES, *FAILURES)
    expected = dict.fromkeys(SKIPS, "skipped") | dict.fromkeys(PASSES, "passed")
    expected |= dict.fromkeys(FAILURES, "failed")
    assert {name: case["status"] for name, case in cases.items()} == expected
    for name, reason in SKIPS.items():
        assert reason in cases[name]["reason"]


def test_what_passes_its_trial_is_judged_as_usual(run):
    cases = run(FAULTY, "cast/f32/f8e3m4/values", "negative/i2/values")
    assert [case["status"] for case in cases.values()] == ["failed"] * 2
    assert cases["negative/i2/values"]["cause"] == "error"


def test_a_later_operation_has_no_trial(run):
    (case,) = run(FAULTY, "cast_stochastic/f32/f8e4m3/values").values()
    assert (case["status"], case["cause"]) == ("failed", "error")


MIXING = """
import numpy as np

def add(a, b):
    tensors = [x for x in (a, b) if isinstance(x, np.ndarray)]
    if len({x.dtype for x in tensors}) > 1 or tensors[0].dtype.name == "uint2":
        raise TypeError("not these dtypes")
    return (np.asarray(a).astype("i8") + np.asarray(b).astype("i8")).astype(tensors[0].dtype)
"""


def test_a_refusal_to_mix_counts_only_if_the_dtype_is_taken_alone(run):
    cases = run(MIXING, "promote/i2/i8/values", "promote/u2/i8/values")
    assert [case["status"] for case in cases.values()] == ["passed", "skipped"]
