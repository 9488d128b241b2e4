"""`check_function` with `shapes`. conformance/python/measure has the real kernels."""

import os

import ml_dtypes
import numpy as np
import pytest

import dtcheck

BF16, F16, F32 = ml_dtypes.bfloat16, np.float16, np.float32
ROWS, QKV, PRODUCT = [(16, 64)], [(24, 16), (40, 16), (40, 16)], [(16, 128), (128, 16)]


def check(kernel, reference, shapes, dtypes="bf16", **keywords):
    dtypes = [dtypes] * len(shapes) if isinstance(dtypes, str) else dtypes
    keywords = {"in_process": True, **keywords}
    with np.errstate(all="ignore"):
        return dtcheck.check_function(
            kernel, reference=reference, dtypes=dtypes, shapes=shapes, **keywords
        )


def fused(function):
    """In f32, with one rounding."""

    def kernel(*arrays):
        wide = (x if x.dtype.kind in "iub" else x.astype(F32) for x in arrays)
        return np.asarray(function(*wide)).astype(arrays[0].dtype)

    return kernel


def opaque(function):
    return lambda *arrays: function(*map(np.asarray, arrays))


def softmax(x):
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def log_softmax(x):
    x = x - x.max(-1, keepdims=True)
    return x - np.log(np.exp(x).sum(-1, keepdims=True))


def attention(q, k, v):
    return softmax(q @ k.T / 4) @ v


def norm(x, epsilon=1e-5, ddof=0):
    centred = x - x.mean(-1, keepdims=True)
    return centred / np.sqrt(x.var(-1, keepdims=True, ddof=ddof) + epsilon)


def rms_norm(x):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-6)


def rope(x, positions=None):
    positions = np.arange(len(x)) if positions is None else positions
    angles = positions.astype(x.dtype)[:, None] * np.array([0.93, 0.1], x.dtype)
    a, b, cos, sin = x[:, :2], x[:, 2:], np.cos(angles), np.sin(angles)
    return np.concatenate([a * cos - b * sin, a * sin + b * cos], axis=1)


def divergence(a, b):
    return (np.exp(log_softmax(a)) * (log_softmax(a) - log_softmax(b))).sum(-1)


def eager_attention(q, k, v):
    return fused(np.matmul)(fused(softmax)(fused(np.matmul)(q, k.T) / q.dtype.type(4)), v)


def eager_divergence(a, b):
    a, b = fused(log_softmax)(a), fused(log_softmax)(b)
    return fused(lambda x: x.sum(-1))(np.exp(a) * (a - b))


def blocked(size):
    def product(a, b):
        total = np.zeros((len(a), b.shape[1]), a.dtype)
        for at in range(0, len(b), size):
            total = fused(lambda t, x, y: t + x @ y)(total, a[:, at : at + size], b[at : at + size])
        return total

    return product


def truncated(a, b):
    return ((a.astype(F32) @ b.astype(F32)).view(np.uint32) >> 16).astype(np.uint16).view(BF16)


def top(x):
    return softmax(x).argmax(-1)


CORRECT = {
    "eager attention": (eager_attention, opaque(attention), QKV, "bf16"),
    "eager attention in f16": (eager_attention, attention, QKV, "f16"),
    "hidden intermediates": (eager_divergence, opaque(divergence), ROWS * 2, "bf16"),
    "two partial sums": (blocked(64), np.matmul, PRODUCT, "bf16"),
    "f32 angles": (fused(rope), rope, [(2048, 4)], "f32"),
    "positions": (fused(rope), rope, [(32, 4), (32,)], ["f16", "i32"]),
    "ties": (lambda x: fused(softmax)(x).argmax(-1), opaque(top), ROWS, "bf16"),
    "f8": (lambda a, b: a.astype(F32) @ b.astype(F32), np.matmul, PRODUCT, "f8e4m3fn"),
    "0-d": (lambda a, x: a * x, np.multiply, [(), (32,)], "f16"),
    "complex": (np.fft.rfft, np.fft.rfft, ROWS, "f32"),
}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_kernel_passes(name):
    check(*CORRECT[name]).assert_ok()


def masked(x, factor=1):
    return np.where(np.tri(16, 64) > 0, x * factor, -1e9)


def uneven(x, last=1e-4):
    return x * np.array([1] * 63 + [last], x.dtype)


# The kernel, its reference, shapes and dtype; then the cause, and words of the explanation.
FAULTY = {
    "last key": (
        (fused(lambda q, k, v: attention(q, k[:-1], v[:-1])), attention, QKV),
        ("ignored_inputs", "index 39 along axis 0 of arguments 1 and 2"),
    ),
    "accumulator": ((blocked(4), np.matmul, PRODUCT), ("accumulate=narrow", "loses small terms")),
    "truncation": ((truncated, np.matmul, PRODUCT), ("rounding=toward_zero", "truncates to bf16")),
    "scale": ((fused(lambda a, b: a @ b * 1.01), np.matmul, PRODUCT), ("wrong_scale", "1.01")),
    "mask": ((fused(lambda x: masked(x, 1.1)), masked, ROWS), ("wrong_scale", "times 1.1")),
    "bias": ((fused(lambda x: norm(x) + 0.03), norm, ROWS), ("biased", "+0.03")),
    "n - 1": ((fused(lambda x: norm(x, ddof=1)), norm, ROWS), ("wrong_scale", "sqrt(63/64)")),
    "epsilon": ((fused(lambda x: norm(x, 1e-6)), norm, ROWS), ("small_inputs", "epsilon")),
    "no maximum": (
        (fused(lambda x: np.exp(x) / np.exp(x).sum(-1, keepdims=True)), softmax, ROWS),
        ("early_overflow", "NaN or inf"),
    ),
    "squares": (
        (lambda x: x / np.sqrt((x * x).mean(-1, keepdims=True) + F16(1e-6)), rms_norm, ROWS, "f16"),
        ("large_inputs", "at 320"),
    ),
    "padding": (
        (fused(lambda x: x.max(-1, initial=0)), lambda x: x.max(-1), ROWS),
        ("negative_inputs", "below -2"),
    ),
    "index": (
        (fused(lambda x: rope(x, np.arange(512).astype(BF16))), rope, [(512, 4)]),
        ("narrow_index", "up to index 256 along axis 0"),
    ),
    "small column": (
        (fused(lambda x: uneven(x, 2e-4)), uneven, ROWS),
        ("wrong_values", "at index 63 of 64 along axis 1"),
    ),
    "bf16 inside f32": (
        (lambda a, b: a.astype(BF16).astype(F32) @ b, np.matmul, PRODUCT, "f32"),
        ("wrong_values", "all over"),
    ),
    "integers": (
        (lambda a, b: (a.astype(np.int16) @ b).astype(np.int32), np.matmul, PRODUCT, "i8"),
        ("wrong_values", "elements are wrong"),
    ),
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_named(name):
    arguments, (cause, words) = FAULTY[name]
    result = check(*arguments)
    case = result.failures[0]
    assert not result.ok and case.cause == cause and words in case.explanation, result
    error = np.abs(case.actual.astype(float) - case.expected)
    assert case.wrong.any() and np.array_equal(case.wrong, ~(error <= case.allowance))
    wide = [x.astype(np.int64 if name == "integers" else float) for x in case.inputs]
    assert np.array_equal(arguments[1](*wide), case.expected)


def test_faults_of_a_call():
    def changes(x):
        x[0] = 0
        return x

    def noisy(x):
        return softmax(x) * (1 + np.random.default_rng().uniform(-0.01, 0.01, x.shape))

    kernels = {
        "result_shape": lambda x: x[1:],
        "error": lambda x: 1 / 0,
        "input_changed": changes,
        "not_repeatable": fused(noisy),
        "not_finite": lambda x: x * x.dtype.type("nan"),
    }
    for cause, kernel in kernels.items():
        assert check(kernel, softmax, ROWS).failures[0].cause == cause
    declared = check(fused(softmax), softmax, ROWS, result_dtype="f32")
    assert declared.failures[0].explanation == "It returned bf16; expected f32."
    crashed = check(lambda x: os.abort(), softmax, ROWS, in_process=False)
    assert [case.cause for case in crashed.failures] == ["crash:SIGABRT"] * 2
    assert crashed.cases[0].actual is None and crashed.cases[0].expected.shape == ROWS[0]


@pytest.mark.parametrize(
    ("reference", "dtype", "words"),
    [
        (lambda x: x - x, "bf16", "zeros would pass too"),
        (lambda x: x * 1e-12, "f16", "zeros would pass too"),
        (lambda x: (x / 3 - (x / 3).mean(-1, keepdims=True)).sum(-1), "bf16", "zeros would pass"),
        (lambda x: softmax(x).sum(-1), "bf16", "the constant 1 would pass too"),
        (lambda x: x * 1.0001, "bf16", "a copy of argument 0 would pass too"),
    ],
)
def test_a_check_that_proves_nothing_is_refused(reference, dtype, words):
    result = check(fused(reference), reference, ROWS, dtype)
    assert not result.ok and not result.failures and words in str(result)


def test_each_output_is_checked():
    def both(second):
        return lambda x: (fused(softmax)(x), second(x))

    def reference(x):
        return softmax(x), x.argmax(-1)

    assert check(both(lambda x: x.argmax(-1)), reference, ROWS).ok
    case = check(both(lambda x: x.argmin(-1)), reference, ROWS).failures[0]
    assert "of output 1" in case.explanation and not case.outputs[0].wrong.any()
    refused = check(both(np.zeros_like), lambda x: (softmax(x), x * 0), ROWS)
    assert not refused.ok and "zeros would pass too as output 1" in str(refused)


def test_arguments_suit_the_reference():
    def reference(table, rows, lengths, variance):
        kept = np.arange(table.shape[1]) < lengths[:, None]
        return table[rows] * kept / np.sqrt(variance)

    shapes, dtypes = [(50, 12), (8,), (8,), (12,)], ["f16", "i32", "i32", "f16"]
    result = check(fused(reference), reference, shapes, dtypes)
    found = "argument 1 is from 0 to 49; argument 2 is from 1 to 12; argument 3 is positive"
    assert result.ok and found in result.cases[0].derivation

    given = {"domain": {3: (1, 2), 2: (3, 4)}, "inputs": {1: np.arange(8)}}
    for case in check(fused(reference), reference, shapes, dtypes, **given):
        _, rows, lengths, variance = case.inputs
        assert list(rows) == list(range(8)) and set(lengths) == {3, 4}
        assert variance.min() >= 1 and variance.max() <= 2


def test_seeds_and_precision():
    def first_input(seed):
        return check(fused(softmax), softmax, ROWS, seed=seed).cases[0].inputs[0].tobytes()

    assert first_input(1) == first_input(1) != first_input(2)
    assert not check(eager_attention, attention, QKV, intermediates="f32").ok
    assert check(fused(attention), attention, QKV, intermediates="f32").ok
    narrower = check(lambda x: softmax(x).astype(BF16), softmax, ROWS, "f32")
    assert narrower.ok and "returns bf16 from wider inputs" in narrower.warnings[0]


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"shapes": [16]}, r"shapes\[0\] is 16"),
        ({"shapes": [(4,), (4,)], "dtypes": ["bf16"]}, "a shape for each of the 1 dtypes"),
        ({"shapes": [(1 << 20, 1 << 20)]}, "give a smaller shape"),
        ({"dtypes": "c64"}, "not c64"),
        ({"domain": (2, 1)}, "holds no value"),
        ({"inputs": [np.zeros(3)]}, r"has the shape \(3,\)"),
        ({"inputs": {2: np.zeros(3)}}, "the arguments are 0 to 0"),
        ({"seed": -1}, "seed is -1"),
        ({"max_ulp": 1}, "applies only without shapes"),
        ({"reference": lambda x: x.shapes}, "the reference raised AttributeError"),
        ({"reference": lambda x: None}, "the reference returned NoneType"),
        ({"reference": lambda x: x * np.nan}, "all NaN"),
        ({"reference": lambda x: np.random.default_rng().random(x.shape)}, "different results"),
    ],
)
def test_a_bad_argument_is_an_error(keywords, words):
    with pytest.raises(dtcheck.Error, match=words):
        check(**{"kernel": fused(softmax), "reference": softmax, "shapes": ROWS, **keywords})


def test_the_report_says_that_the_allowance_is_an_estimate(dtcheck, tmp_path):
    check(kernel=fused(softmax), reference=softmax, shapes=ROWS).save(tmp_path / "results.json")
    dtcheck("report", tmp_path / "results.json", "--html", tmp_path / "page.html")
    assert "An estimate, not a bound" in (tmp_path / "page.html").read_text()
