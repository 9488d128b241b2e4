"""The reference's functions and operations on rows, against MPFR."""

import gmpy2
import ml_dtypes
import numpy as np
import pytest
from gmpy2 import mpfr

from dtcheck.backends.abi import ACCURACY, OPS

FUNCTIONS = [op for op, row in ACCURACY.items() if row.kind in ("ULPS", "FORMULA") and op != "pow"]
ROUNDINGS = ["nearest_even", "toward_zero", "ties_away", "up", "down", "ties_toward_zero"]
HIGH = gmpy2.context(precision=512)
CUT_TO_F64 = gmpy2.ieee(64)
CUT_TO_F64.round = gmpy2.RoundToZero


def formula(op, reach, x, y=0):
    """Arguments stop at `reach`, where an exponential still shows beside 1 in HIGH."""

    def held(w, limit=reach):
        return w if gmpy2.is_infinite(x) or abs(w) < limit else gmpy2.sign(w) * mpfr(limit)

    def sigmoid(w):
        return 1 / (1 + gmpy2.exp(-held(w)))

    if gmpy2.is_nan(x + 0) or gmpy2.is_nan(y + mpfr(0)):
        return mpfr("nan")
    if op in ("softplus", "logaddexp"):
        if gmpy2.is_infinite(x) or gmpy2.is_infinite(mpfr(y)):
            return max(x, mpfr(y))
        return max(x, y) + gmpy2.log1p(gmpy2.exp(-held(abs(x - y))))
    if op == "sigmoid":
        return sigmoid(x)
    if x == mpfr("-inf"):
        return mpfr("-0")
    if op == "gelu":
        return x * gmpy2.erfc(-held(x / gmpy2.sqrt(2), reach**0.5)) / 2
    inner = gmpy2.sqrt(8 / gmpy2.const_pi()) * (x + mpfr("0.044715") * x**3)
    return x * sigmoid(x if op == "silu" else inner)


def evaluated(op, context, reach, operands):
    operands = [mpfr(x) for x in operands]
    if ACCURACY[op].kind == "FORMULA":
        with gmpy2.context(HIGH):
            return context.mul(formula(op, reach, *operands), 1)
    if op == "rsqrt" and operands[0] == 0:
        return 1 / operands[0]  # MPFR drops the sign that IEEE 754 keeps
    return getattr(context, "rec_sqrt" if op == "rsqrt" else op)(*operands)


def rounded_to_odd(op, arrays):
    """The true values as doubles that round as they do, to any narrower float."""
    with np.errstate(invalid="ignore"):
        columns = [array.astype("f8").tolist() for array in arrays]
    values = [evaluated(op, CUT_TO_F64, 200, operands) for operands in zip(*columns, strict=True)]
    cut = np.array([float(value) for value in values])
    return (cut.view("u8") | np.array([value.rc != 0 for value in values])).view("f8")


def check_correctly_rounded(library, op, arrays):
    truth, dtype = rounded_to_odd(op, arrays), arrays[0].dtype
    for rounding in ROUNDINGS:
        rules = library.rules(rounding=rounding, f8_overflow="saturate_finite")
        expected = library.compute("cast", [truth], dtype, rules=rules)
        actual = library.compute(op, arrays, dtype, rules=rules)
        wrong = actual.view(f"u{dtype.itemsize}") != expected.view(f"u{dtype.itemsize}")
        assert not wrong.any(), (rounding, [a[wrong] for a in (*arrays, actual, expected)])


def operands_from(op, values, pairs):
    if OPS[op].inputs == 1:
        return [values]
    rng = np.random.default_rng(0)
    return [rng.choice(values, pairs) for _ in range(2)]


def codes_of(dtype):
    size = np.dtype(dtype).itemsize
    return np.arange(2 ** ml_dtypes.finfo(dtype).bits, dtype=f"u{size}").view(dtype)


@pytest.mark.parametrize("op", FUNCTIONS)
def test_narrow_floats_are_correctly_rounded(library, op):
    bf16 = codes_of("bfloat16")
    edges = np.concatenate([bf16[start : start + 4] for start in (0, 0x3F80, 0x7F7E, 0x8000)])
    for values in (codes_of("float8_e5m2"), np.concatenate([edges, bf16[::331]])):
        check_correctly_rounded(library, op, operands_from(op, values, 1000))


@pytest.mark.nightly
@pytest.mark.parametrize("op", FUNCTIONS)
@pytest.mark.parametrize(
    "dtype", ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2fnuz", "float6_e2m3fn"]
)
def test_every_narrow_input_is_correctly_rounded(library, op, dtype):
    check_correctly_rounded(library, op, operands_from(op, codes_of(dtype), 50000))


def check_within_half_an_ulp(actual, exact):
    """With a hundredth of an ulp for the long double that it was rounded from."""
    with gmpy2.context(HIGH):
        for value, truth in zip(actual.ravel().tolist(), exact, strict=True):
            if np.isfinite(float(truth)):
                assert abs(value - truth) / np.spacing(abs(float(truth))) <= 0.51, (value, truth)
            else:
                np.testing.assert_equal(value, float(truth))


@pytest.mark.parametrize("op", FUNCTIONS)
def test_f64_is_all_but_correctly_rounded(library, op):
    rng = np.random.default_rng(1)
    values = np.concatenate([rng.uniform(-size, size, 30) for size in (1e-9, 1, 4, 38, 750)])
    # Near its root, the error of logaddexp is absolute.
    arrays = operands_from(op, abs(values) if op == "logaddexp" else values, 150)
    exact = [evaluated(op, HIGH, 800, operands) for operands in zip(*arrays, strict=True)]
    check_within_half_an_ulp(library.compute(op, arrays, "f8"), exact)


def exact_row(op, x, weight, bias, epsilon):
    x = [mpfr(value) for value in x]
    shifted = [value - max(x) for value in x]
    total = gmpy2.fsum(map(gmpy2.exp, shifted))
    if op in ("softmax", "log_softmax"):
        logs = [value - gmpy2.log(total) for value in shifted]
        return list(map(gmpy2.exp, logs)) if op == "softmax" else logs
    if op == "logsumexp":
        return [max(x) + gmpy2.log(total)]
    mean = 0 if op == "rms_norm" else gmpy2.fsum(x) / len(x)
    variance = gmpy2.fsum((value - mean) ** 2 for value in x) / len(x)
    if op == "var":
        return [variance]
    root = gmpy2.sqrt(variance + epsilon)
    return [(value - mean) / root * w + b for value, w, b in zip(x, weight, bias, strict=True)]


@pytest.mark.parametrize("op", [op for op, row in ACCURACY.items() if row.kind == "ROW"])
def test_rows_of_f64_are_all_but_correctly_rounded(library, op):
    rng = np.random.default_rng(2)
    noise = np.linspace(1, 2, 130) * np.resize([1, -1], 130)
    dominated = np.where(np.arange(130) == 7, 0, noise - 60)
    rows = np.array(
        [noise, noise * 1e300, noise + 1e13, noise * 1e-200, dominated, 0 * noise + 0.1]
    )
    weight = rng.uniform(1, 2, 260)[::-2]
    bias = rng.uniform(50, 60, 130) * (op == "layer_norm")
    others = {"rms_norm": [weight, 1e-5], "layer_norm": [weight, bias, 1e-5]}.get(op, [])
    with gmpy2.context(HIGH):
        exact = [y for row in rows for y in exact_row(op, row, weight, bias, 1e-5)]
    turned = np.asfortranarray(rows)
    check_within_half_an_ulp(library.compute(op, [turned, *others], "f8", axis=1), exact)
    if not others:
        actual = library.compute(op, [rows[:, ::-1].copy().T[::-1]], "f8", axis=0)
        check_within_half_an_ulp(actual.T, exact)
