"""`check_function` on elementwise functions: right kernels pass, and faults get their causes."""

import functools
import math
import os
import re
import signal
import threading

import ml_dtypes
import numpy as np
import pytest

import dtcheck as api

BF16, F32 = ml_dtypes.bfloat16, np.float32
nightly = pytest.mark.nightly


def working_in(dtype, formula, result=None):
    def kernel(*inputs):
        return np.asarray(formula(*(x.astype(dtype) for x in inputs))).astype(
            result or inputs[0].dtype
        )

    return kernel


in_f32, in_f64 = functools.partial(working_in, F32), functools.partial(working_in, np.float64)


def mish(x):
    return x * np.tanh(np.log1p(np.exp(x)))


def fast_mish(x):
    return in_f32(mish)(x)


def silu(x):
    small = np.exp(-np.abs(x))
    return x * (np.where(x < 0, small, 1) / (1 + small))


def swiglu(a, b):
    return a / (1 + np.exp(-a)) * b


def gated(a, b):
    return b * b / (1 + np.exp(-a))


def lerp(a, b, t):
    return a + t * (b - a)


def causes(result):
    return {case.id.rpartition("/")[2]: case.cause for case in result.failures}


def test_a_right_kernel_passes_on_every_input_and_its_results_can_be_read(tmp_path, dtcheck):
    good = api.check_function(fast_mish, reference=mish, dtypes=["bf16"], max_ulp=1)
    assert [(case.id, case.status) for case in good.cases] == [
        ("fast_mish/bf16/values", "passed"),
        ("fast_mish/bf16/layout", "passed"),
    ]
    case = good.cases[0]
    assert not good.warnings and case.checked == 65536
    assert case.record["accuracy"]["inputs"] == "all" and len(case.record["accuracy"]["bins"]) > 80

    def overflows(x):
        grown = np.exp(x) * (np.exp(x) + 2)
        return x * (grown / (grown + 2))

    bad = api.check_function(in_f32(overflows), reference=mish, dtypes=[BF16], name="fast_mish")
    assert causes(bad) == {"values": "early_overflow", "layout": "early_overflow"}
    case = bad.cases[0]
    assert "from 44.5 to inf" in case.explanation and "give domain=" in case.explanation
    (x,) = case.inputs
    assert (case.wrong == (x.astype(F32) > 44.4)).all() and case.actual.dtype == BF16
    with pytest.raises(AssertionError, match=r"dtcheck\.check_function\(kernel, reference=mish"):
        bad.assert_ok()

    good.save(tmp_path / "good.json")
    bad.save(tmp_path / "bad.json")
    changes = dtcheck("compare", tmp_path / "good.json", tmp_path / "bad.json", status=1).stdout
    assert "fast_mish/bf16/values" in changes
    dtcheck("report", "--html", tmp_path / "page.html", tmp_path / "good.json")
    assert re.search(r"fast_mish.*<svg", (tmp_path / "page.html").read_text(), re.DOTALL)


def test_max_ulp_is_that_of_a_plain_scan():
    kernel = in_f32(lambda x: np.tanh(x) * F32(1.002))
    result = api.check_function(kernel, reference=np.tanh, dtypes=["float16"], max_ulp=8)
    x = np.arange(0x7C00, dtype=np.uint16).view(np.float16)
    exact = np.tanh(x.astype(float))
    spacing = 2.0 ** (np.floor(np.log2(np.maximum(exact, 2.0**-14))) - 10)
    errors = np.abs(kernel(x) - exact) / spacing
    assert result.ok and result.cases[0].max_ulp == pytest.approx(errors.max())
    assert abs(result.cases[0].record["max_ulp_input"][0]) == x[errors.argmax()]


def truncates(x):
    return (np.array(mish(x.astype(F32))).view(np.uint32) >> 16).astype(np.uint16).view(BF16)


def flushes(x):
    return np.where(np.abs(mish(x)) < 2.0**-126, 0 * x, mish(x))


def drops_tail(x):
    result = np.array(fast_mish(x))
    result.reshape(-1)[x.size // 8 * 8 :] = 0
    return result


def ignores_strides(x):
    if x.size and min(x.strides, default=0) > 0:
        x = np.lib.stride_tricks.as_strided(x, strides=np.empty(x.shape, x.dtype).strides)
    return fast_mish(x)


def clears_first(x, out):
    out[...] = 0
    out[...] = fast_mish(x)


def crashes(x):
    if x.size == 77:
        os.kill(os.getpid(), signal.SIGSEGV)
    return fast_mish(x)


def changes_its_input(x):
    x[...] = fast_mish(x)
    return x


@pytest.mark.parametrize(
    ("kernel", "keywords", "check", "cause"),
    [
        (truncates, {"max_ulp": 0.5}, "values", "rounding=toward_zero"),
        (in_f32(flushes), {}, "values", "subnormals=flush_outputs"),
        (in_f32(lambda x: np.where(x == x, mish(x), 0)), {}, "values", "nan_lost"),
        (in_f32(lambda x: np.where(x == -np.inf, 1, mish(x))), {}, "values", "special_value"),
        (in_f32(mish, F32), {}, "values", "result_dtype"),
        (clears_first, {}, "layout", "in_place"),
        (crashes, {}, "layout", "crash:SIGSEGV"),
        pytest.param(in_f32(silu), {}, "values", "other_function", marks=nightly),
        pytest.param(drops_tail, {}, "layout", "tail", marks=nightly),
        pytest.param(ignores_strides, {}, "layout", "strided", marks=nightly),
        pytest.param(changes_its_input, {}, "values", "input_changed", marks=nightly),
    ],
)
def test_causes(kernel, keywords, check, cause):
    result = api.check_function(kernel, reference=mish, dtypes=["bf16"], **keywords)
    assert causes(result).get(check) == cause, str(result)


def test_the_advised_keywords_make_it_pass():
    check = functools.partial(api.check_function, in_f32(flushes), reference=mish, dtypes=["f16"])
    coarse = functools.partial(
        api.check_function, in_f32(lambda x: np.tanh(x) * F32(0.99)), reference=np.tanh
    )
    advice = re.search(r"give max_ulp=([\d.]*\d)", coarse(dtypes=["f16"]).cases[0].explanation)
    assert coarse(dtypes=["f16"], max_ulp=float(advice[1])).ok
    flushed = check(dtypes=["bf16"], subnormals="flush_outputs")
    assert flushed.ok and flushed.cases[0].status == "declared"


def naive_elu(x):
    x[x < 0] = np.exp(x[x < 0]) - 1
    return x


def test_a_naive_reference_fails_no_right_kernel_and_says_what_it_leaves():
    softplus = api.check_function(
        in_f32(lambda x: np.logaddexp(x, 0)),
        reference=lambda x: np.log(1 + np.exp(x)),
        dtypes=["bf16"],
    )
    assert softplus.ok and softplus.cases[0].max_ulp < 0.51
    assert "Any result passes on 15,182 inputs (712 to 3.38953e+38)" in softplus.warnings[0]
    assert "loses its own accuracy" in softplus.warnings[1]
    assert softplus.verdict == "conforms where checked; 1 case sampled"
    assert "a step of the reference overflows" in softplus.unchecked[softplus.cases[0].id][0]

    # The reference's own cancellation excuses no more than float64 loses.
    cancels = in_f32(lambda x: np.where(x < 0, np.exp(x) - 1, x))
    result = api.check_function(cancels, reference=naive_elu, dtypes=["bf16"])
    assert causes(result)["values"] == "cancellation"


def test_either_zero_passes_unless_its_sign_is_pinned():
    check = functools.partial(
        api.check_function,
        in_f32(lambda x: np.maximum(x, 0) + 0),
        reference=lambda x: x * (x > 0),
        dtypes=["f8e5m2"],
    )
    assert check().ok
    assert causes(check(zero_sign="ordered"))["values"] == "sign_of_zero"


def test_nan_at_an_infinite_input_is_pinned_where_there_is_no_limit():
    kernel = in_f32(lambda x: np.sin(np.where(np.isinf(x), 0, x)))
    result = api.check_function(kernel, reference=np.sin, dtypes=["f8e5m2"])
    assert causes(result)["values"] == "nan_lost"


def test_nan_passes_for_inf_only_where_its_factor_underflows():
    check = functools.partial(api.check_function, dtypes=["f8e5m2"] * 2, domain=[(-200, 9), None])
    check(in_f32(swiglu), reference=swiglu, max_ulp=1).assert_ok()
    check(in_f32(gated), reference=gated).assert_ok()
    loses_inf = in_f32(lambda a, b: np.where(np.isinf(b), np.nan, a + b))
    assert causes(check(loses_inf, reference=np.add))["values"] == "special_value"


def test_a_bias_from_narrow_steps_is_not_called_truncation():
    result = api.check_function(mish, reference=mish, dtypes=["bf16"], max_ulp=1)
    assert causes(result)["values"] == "narrow_intermediate,early_underflow"


@nightly
def test_inf_less_inf_has_no_limit():
    def kernel(a, mask, b):
        return np.where(np.isinf(a) & (a == b) & mask, 0, np.where(mask, a - b, a))

    result = api.check_function(
        lambda a, mask, b: kernel(a.astype(F32), mask, b.astype(F32)).astype(a.dtype),
        reference=lambda a, mask, b: np.where(mask, a - b, a),
        dtypes=["f8e5m2", "bool", "f8e5m2"],
    )
    assert causes(result)["values"] == "nan_lost" and result.cases[0].wrong_count == 2


def test_a_threshold_that_is_one_f32_off_is_found():
    result = api.check_function(
        lambda x: np.where(x > np.nextafter(F32(0.7345678), F32(1)), x, F32(0)),
        reference=lambda x: np.where(x > F32(0.7345678), x, 0),
        dtypes=["fp32"],
    )
    assert result.cases[0].wrong_count == 1 and "function/f32/values" in result


def test_mixed_dtypes():
    def masked_scale(mask, q, scale):
        return np.where(mask, 0, q * scale.astype(F32)).astype(np.float16)

    result = api.check_function(
        masked_scale,
        reference=lambda mask, q, scale: np.where(~mask, q * scale, 0),
        dtypes=[bool, "torch.int8", ml_dtypes.float8_e4m3fn],
        result_dtype="half",
    )
    case = result["masked_scale/bool/i8/f8e4m3fn/values"]
    assert result.ok and case.checked == 1 << 17 and case.record["accuracy"]["inputs"] == "all"
    assert len(case.record["max_ulp_input"]) == 3


def test_an_integer_result_is_exact():
    check = functools.partial(api.check_function, dtypes=["f8e4m3fn"], result_dtype="i8")
    result = check(in_f32(np.rint, np.int8), reference=np.rint)
    assert result.ok and "no certain value that i8 holds" in result.warnings[0]
    assert not check(in_f32(lambda x: np.floor(x + 0.5), np.int8), reference=np.rint).ok


def test_a_format_of_the_users_own():
    twin = {"name": "chip8", "exponent_bits": 4, "mantissa_bits": 3, "bias": 11, "specials": "fnuz"}

    def kernel(x, formula=np.tanh):
        return in_f32(formula)(x.view(ml_dtypes.float8_e4m3b11fnuz)).view(x.dtype)

    check = functools.partial(api.check_function, reference=np.tanh, dtypes=["chip8"], formats=twin)
    assert check(kernel)["kernel/chip8/values"].status == "passed"
    assert causes(check(functools.partial(kernel, formula=np.sin)))["values"] == "other_function"


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"reference": math.tanh}, "np.vectorize"),
        ({"reference": np.vectorize(math.log)}, r"ValueError.* at \(-.*give domain="),
        ({"reference": lambda x: 1.0}, "returned a scalar"),
        ({"reference": lambda x: x[1:]}, r"returned the shape \(255,\)"),
        ({"reference": lambda x: x.astype(F32)}, "returned float32"),
        ({"reference": lambda x: x - x.mean()}, "not elementwise"),
        ({"reference": lambda x: 0 * x}, "nothing but zeros"),
        ({"result_dtype": "i8"}, "round in the reference"),
        ({"abs_error": 1}, "zeros would meet it"),
        ({"max_ulp": 16}, "zeros would meet it"),
        ({"max_ulp": 0.25}, "^no result can meet a max_ulp of 0.25"),
        ({"subnormals": "flush"}, "flush_both"),
        ({"domain": (1, 0)}, "put the lower end first"),
        ({"dtypes": "bf16"}, "give a list"),
        ({"dtypes": ["bf17"]}, 'did you mean "bf16"'),
        ({"dtypes": ["c64"]}, "not c64"),
        ({"dtypes": ["f16"] * 5}, "at most 4"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(api.Error, match=message):
        api.check_function(
            in_f32(np.tanh), **{"reference": np.tanh, "dtypes": ["f8e4m3fn"]} | keywords
        )


def test_the_reference_gets_only_the_domain():
    result = api.check_function(
        np.log, reference=np.vectorize(math.log), dtypes=["f16"], domain=(1e-7, math.inf)
    )
    assert result.ok and result.cases[0].id == "own_log/f16/values"
    assert "outside the domain" in result.warnings[0]


def test_in_process_takes_a_reference_that_cannot_be_copied():
    lock, lengths = threading.Lock(), []

    def reference(x):
        with lock:
            return np.tanh(x)

    def kernel(x):
        lengths.append(x.size)
        return in_f32(np.tanh)(x)

    assert api.check_function(kernel, reference=reference, dtypes=["f8e5m2"], in_process=True).ok
    assert 130 in lengths


def test_a_reference_that_fails_in_the_worker_is_an_error_and_no_verdict():
    caller = os.getpid()

    def reference(x):
        assert os.getpid() == caller, "no licence here"
        return np.tanh(x)

    with pytest.raises(api.Error, match="the reference raised AssertionError: no licence here"):
        api.check_function(in_f32(np.tanh), reference=reference, dtypes=["f8e5m2"])


def test_a_known_failure(tmp_path):
    known = tmp_path / "known.yaml"
    known.write_text("known: [{select: squash/f8e5m2, cause: other_function, reason: new}]")
    result = api.check_function(
        in_f32(np.cos), reference=np.tanh, dtypes=["f8e5m2"], name="Squash", known=known
    )
    assert result.ok and {case.status for case in result.cases} == {"known"}


def addcmul(a, b, c, value):
    return a + value * b * c


@pytest.mark.parametrize(
    ("kernel", "reference", "dtypes", "keywords", "cause"),
    [
        (in_f32(lambda a, b: silu(a) * b), swiglu, ["bf16"] * 2, {}, None),
        *(
            pytest.param(*row, marks=nightly)
            for row in [
                (in_f32(swiglu), swiglu, ["bf16"] * 2, {}, "early_overflow"),
                (
                    lambda a, b: in_f32(silu)(a) * b,
                    swiglu,
                    ["f16"] * 2,
                    {},
                    "narrow_intermediate,special_value",
                ),
                (lerp, lerp, ["f32"] * 3, {"domain": (-1e9, 1e9)}, None),
                (lerp, lerp, ["f32"] * 3, {"domain": (-1e9, 1e9), "max_ulp": 4}, "cancellation"),
                (lerp, lerp, ["bf16"] * 3, {"domain": (-1e9, 1e9)}, "narrow_intermediate"),
                (in_f32(lerp), lerp, ["bf16"] * 3, {}, "early_overflow"),
                (in_f32(addcmul), addcmul, ["f16"] * 4, {}, None),
                (fast_mish, mish, ["f32"], {}, None),
                (fast_mish, mish, ["f32"], {"max_ulp": 4}, "early_underflow"),
                (mish, mish, ["f64"], {"full": True}, None),
                (fast_mish, mish, ["f64"], {}, "narrower_float"),
                (in_f64(swiglu), swiglu, ["f16"] * 2, {"full": True, "max_ulp": 0.5}, None),
            ]
        ),
    ],
)
def test_wider_and_several_arguments(kernel, reference, dtypes, keywords, cause):
    result = api.check_function(kernel, reference=reference, dtypes=dtypes, **keywords)
    assert causes(result).get("values") == cause and result.ok == (not cause), str(result)


@nightly
def test_a_sweep_finds_the_one_wrong_input_and_counts_a_wrong_interval():
    lone, first, last = F32(1234.5677), F32(-3.0001), F32(-3.0002)

    def kernel(x):
        y = np.array(x * F32(1.5))
        y.view(np.uint32)[...] += np.uint32(40) * (x == lone)
        y.view(np.uint32)[...] += np.uint32(9) * ((x <= first) & (x >= last))
        return y

    result = api.check_function(kernel, reference=lambda x: 1.5 * x, dtypes=["f32"], full=True)
    case = result["kernel/f32/sweep"]
    assert case.checked == 2**32
    assert case.wrong_count == 2 + last.view(np.uint32) - first.view(np.uint32)
    assert case.record["max_ulp_input"] == [lone] and abs(case.max_ulp - 40) <= 0.5
    assert "1 in [1234.56775, 1234.56775]" in case.explanation


@nightly
def test_a_sweep_to_bf16_allows_for_the_reference_and_for_nothing_else():
    lone = F32(-1.2345678e-10)

    def kernel(x):
        return np.where(x == lone, 2 * x, np.expm1(x)).astype(BF16)

    result = api.check_function(
        kernel,
        reference=naive_elu,
        dtypes=["f32"],
        result_dtype="bf16",
        domain=(-(2.0**-32), -(2.0**-58)),
        full=True,
    )
    assert causes(result).keys() == {"sweep"}
    case = result["kernel/f32/sweep"]
    assert case.wrong_count == 1 and case.record["max_ulp_input"] == [lone]
