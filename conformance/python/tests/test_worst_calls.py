"""A case's arrays are those that the judge saw, for each kind of check and operation."""

import ctypes
import pickle

import numpy as np
import pytest

import dtcheck


def differs(output):
    return output.expected.view(f"V{output.expected.itemsize}") != output.actual.view(
        f"V{output.actual.itemsize}"
    )


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("option", "case_id", "dtypes", "wrong_outputs"),
    [
        ("rounding=up", "multiply/bf16/bf16/layout", ["bfloat16"], [True]),
        ("rounding=up", "quantize/f32/u4/values", ["uint4"], [True]),
        ("rounding=up", "mx_quantize/f32/f4e2m1/values",
         ["float4_e2m1fn", "float8_e8m0fnu"], [True, False]),
        ("subnormals=flush_both", "sum/f32/values", ["float32"], [True]),
        ("subnormals=flush_both", "block_quantize/f16/q8_0/values", ["uint8"], [True]),
    ],
)  # fmt: skip
def test_each_kind_of_output(option, case_id, dtypes, wrong_outputs):
    options = dict([option.split("=")])
    (case,) = dtcheck.check(case_id, backend="reference", options=options)
    assert [output.actual.dtype.name for output in case.outputs] == dtypes
    assert [output.wrong.any() for output in case.outputs] == wrong_outputs
    assert 0 < case.wrong.sum() <= case.wrong_count
    assert differs(case.outputs[0])[case.wrong].all()
    assert (
        case.record["reproduce"] == f"dtcheck run --backend reference --option {option} {case_id}"
    )


@pytest.mark.sanitize
def test_a_pass_keeps_the_call_with_its_largest_error():
    result = dtcheck.check("exp/f32/values", "matmul/f32/f32/values", backend="cpu", jobs=1)
    exp, matmul = result["exp/f32/values"], result["matmul/f32/f32/values"]
    assert exp.record["max_ulp_input"][0] in exp.inputs[0]
    assert differs(matmul).any() and not matmul.wrong.any()
    assert np.matmul(*matmul.arguments).shape == matmul.actual.shape


def test_expected_values_follow_the_backends_choice():
    options = {"f8_overflow": "saturate"}
    (case,) = dtcheck.check("cast/f16/f8e4m3fn/values", backend="reference", options=options)
    overflows = np.isfinite(case.inputs[0]) & (case.inputs[0] > 1000)
    assert case.ok and set(case.expected[overflows].astype(float)) == {448}


def test_a_format_of_your_own_is_its_bits():
    chip = {"name": "chip8", "exponent_bits": 4, "mantissa_bits": 3, "bias": 11, "specials": "fnuz"}
    (case,) = dtcheck.check("cast/f16/chip8/values", backend="reference", formats=[chip])
    assert case.ok and case.actual.dtype == np.uint8
    assert case.actual.dtype.metadata["name"] == case.arguments[1].metadata["name"] == "chip8"
    assert case.expected[case.inputs[0] == 1].tolist() == [11 << 3]


@pytest.mark.sanitize
def test_a_death_keeps_the_call_that_it_happened_in(build):
    options = {"fault": "zero_divisor_aborts"}
    plugin = build / "tests/faults.so"
    (case,) = dtcheck.check("floor_divide/i32/i32/values", backend=plugin, options=options)
    assert (case.cause, case.actual) == ("crash:SIGABRT", None) and case.checked
    assert 0 in case.inputs[1][case.wrong]


def test_a_long_run_keeps_some_calls_and_fetches_the_rest(tmp_path):
    profile = tmp_path / "profile.yaml"
    profile.write_text("rounding: nearest_even")
    selectors = "cast/*f16/*/values", "cast/f[36][24]/*f16/values", "cast/f64/f[36]?/values"
    result = dtcheck.check(*selectors, backend="cpu", profile=profile, jobs=1)
    data = pickle.dumps(result)
    assert result.ok and 32 << 20 < len(data) < 48 << 20
    copy, (*_, before_last, last) = pickle.loads(data), result.cases
    assert copy.cases[0].actual.size
    with pytest.raises(dtcheck.Error, match="pickled result cannot"):
        assert copy.cases[-1].inputs
    assert last.inputs[0].dtype == np.float64 and last.wrong.size == last.actual.size > 0

    profile.write_text("rounding: up")
    with pytest.raises(dtcheck.Error, match="other results when it ran again"):
        assert before_last.inputs


@pytest.mark.nightly
@pytest.mark.parametrize("cause", ["wrong_values", "error", "crash:SIGSEGV"])
def test_a_sweep_keeps_the_part_that_failed(cause):
    rare = np.uint32(70001 * 0x9E3779B1 % 2**32)

    def cast(x, dtype):
        found = x.view(np.uint32) == rare
        if found.any() and cause != "wrong_values":
            return 1 / 0 if cause == "error" else ctypes.string_at(0)
        return np.where(found, np.float32(1), x).astype(dtype)

    (case,) = dtcheck.check("cast/f32/bf16/sweep", cast=cast)
    assert case.cause == cause and case.wrong.size <= 1 << 20
    assert rare in case.inputs[0][case.wrong].view(np.uint32)
    assert case.actual is None or case.wrong.sum() == 1


@pytest.mark.nightly
def test_a_huge_product_keeps_one_row_and_column():
    def matmul(a, b):
        product = a @ b
        if a.shape[-1] >= 4096:
            product[..., -1, -1] += 1000
        return product

    (case,) = dtcheck.check("matmul/f32/f32/huge", matmul=matmul)
    assert case.cause == "huge" and case.wrong.tolist() == [[True]]
    assert case.expected == case.inputs[0].astype(float) @ case.inputs[1]
    assert case.actual == pytest.approx(case.expected + 1000)
