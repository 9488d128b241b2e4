"""Each fault of a case is a class, with the right cause, its count, and examples that show it."""

import re

import pytest

HEAD = "import ml_dtypes\nimport numpy as np\n\n"

MX_ENCODER = """
def encode(x, dtype, axis, exponents=lambda e: np.clip(e, -127, 127), divisor=np.exp2, finish=None):
    rows = np.moveaxis(x, axis, -1).astype(float)
    starts = np.arange(0, rows.shape[-1], 32)
    if not rows.size or not np.isfinite(rows).all():
        raise NotImplementedError
    greatest = np.maximum.reduceat(abs(rows), starts, -1)
    power = exponents(np.where(greatest > 0, np.frexp(greatest)[1] - 3, -127))
    scaled = np.clip(rows / divisor(power)[..., np.arange(rows.shape[-1]) // 32], -6, 6)
    codes = finish(scaled) if finish else scaled
    scales = ((power + 127) % 256).astype("u1").view(ml_dtypes.float8_e8m0fnu)
    grid = np.where(abs(codes) < 2, 0.5, np.where(abs(codes) < 4, 1, 2))
    codes = (np.rint(codes / grid) * grid).astype(dtype)
    return np.moveaxis(codes, -1, axis), np.moveaxis(scales, -1, axis)
"""


@pytest.fixture
def failure(results, written, pack):
    """The result of one case on a backend with the given source."""

    def run(source, case_id):
        backend = written("mine.py", HEAD + source)
        (case,) = results("--backend", backend, "--oracle", pack, case_id, status=1)["cases"]
        assert case["wrong"] if "wrong" in case else case["classes"][0]["unit"] == "calls"
        elements = [each["wrong"] for each in case["classes"] if "unit" not in each]
        assert sum(elements) == case.get("wrong", 0)
        return case

    return run


def causes(case):
    return [each["cause"] for each in case["classes"]]


def test_blocks_with_the_least_scale_are_no_tail(failure):
    source = """
def mx_quantize(x, dtype, axis):
    return encode(x, dtype, axis, divisor=lambda e: np.exp2(np.maximum(e, -126)))
"""
    case = failure(MX_ENCODER + source, "mx_quantize/f32/f4e2m1/values")
    assert causes(case) == ["halved"]
    assert "tiny_scale" in case["classes"][0]["also"]
    assert "the scale f8e8m0:0x00" in case["examples"][0]["context"]


@pytest.mark.parametrize("check", ["values", "layout"])
def test_a_wrapped_scale_comes_before_ties_and_signs(failure, check):
    source = """
def ties_down(scaled):
    return np.where(scaled > -0.25, np.maximum(scaled - 1e-12, 0), scaled - 1e-12)

def mx_quantize(x, dtype, axis):
    return encode(x, dtype, axis, exponents=lambda e: e, finish=ties_down)
"""
    case = failure(MX_ENCODER + source, f"mx_quantize/f32/f4e2m1/{check}")
    assert causes(case) == ["scale_wraps", "ties", "f4_zero=positive"]
    assert "stop at -127" in case["classes"][0]["explanation"]
    assert "where f8e8m0:0x00" in case["examples"][0]["context"]


def test_random_rounding_is_named(failure):
    source = """
chance = np.random.default_rng(5)

def cast(x, dtype):
    noisy = np.array(x).view("u4") + chance.integers(1 << 16, size=x.shape)
    return np.where(np.isnan(x), 0x7FFF, noisy >> 16).astype("u2").view(dtype)
"""
    case = failure(source, "cast/f32/bf16/values")
    assert causes(case) == ["rounding=stochastic"]
    assert case["classes"][0]["varies"]


def test_a_result_that_was_wrong_once_does_not_repeat(failure):
    source = """
calls = iter(range(1000))

def multiply(a, b):
    product = np.array(a * b)
    if next(calls) == 1:
        product.flat[9] = 1234
    return product
"""
    case = failure(source, "multiply/f32/f32/values")
    assert (causes(case), case["wrong"]) == (["not_repeatable"], 1)


def test_truncation_is_named_beside_a_second_fault(failure):
    source = """
def cast(x, dtype):
    high = (np.array(x).view("u4") >> 16).astype("u2")
    tiny = (x != 0) & (abs(x) < 2.0**-126)
    return np.where(np.isnan(x), np.uint16(0x7FFF), high ^ tiny * np.uint16(2)).view(dtype)
"""
    case = failure(source, "cast/f32/bf16/values")
    assert case["cause"] == "rounding=toward_zero,subnormal"


def test_a_cast_through_f16_is_named(failure):
    source = "def cast(x, dtype):\n    return x.astype('f2').astype(dtype)"
    case = failure(source, "cast/f32/f8e4m3fn/values")
    assert (causes(case), case["former_cause"]) == (["cast_via=f16"], "near_ties")


def test_three_faults_of_one_ulp_are_told_apart(failure):
    source = """
def cast(x, dtype):
    size = abs(x.astype(float))
    step = np.exp2(np.maximum(np.frexp(size)[1] - 11, -24))
    rounded = np.floor(size / step + 0.5) * step
    rounded = np.where(size < 2.0**-14, np.minimum(rounded, 2.0**-14 - 2.0**-24), rounded)
    return np.copysign(np.where(size >= 65505, np.inf, rounded), x).astype(dtype)
"""
    case = failure(source, "cast/f32/f16/values")
    assert causes(case) == ["overflow", "rounding=ties_away", "subnormal"]


def test_a_few_wrong_numbers_come_before_many_wrong_signs(failure):
    source = """
def round(x):
    shift = np.copysign(np.float32(2**23), x)
    return np.where(abs(x) < 2**24, x + shift - shift, x)
"""
    case = failure(source, "round/f32/values")
    numbers, signs = case["classes"]
    assert signs["cause"] == "sign_of_zero"
    assert numbers["wrong"] < signs["wrong"] / 10
    assert case["examples"][0] == numbers["examples"][0]


def test_an_example_of_a_product_has_its_row_and_column(failure):
    source = """
def matmul(a, b):
    product = np.array(a @ b)
    product[..., 2:3, 1:2] += 1
    return product
"""
    case = failure(source, "matmul/i32/i32/values")
    for example in case["examples"]:
        assert re.search(r"row 2 \[.+\] times column 1 \[.+\]", example["context"])


def test_a_place_is_named_only_if_the_error_needs_it(failure):
    """Both backends are wrong in the same sums, of which only one is right once they are padded."""
    drops = "def sum(x, axis):\n    x = x.ravel() if axis is None else np.moveaxis(x, axis, -1)\n"
    tail = drops + "    return x[..., : x.shape[-1] // 64 * 64].sum(-1)"
    assert causes(failure(tail, "sum/i64/values")) == ["tail"]
    values = drops + "    return x.sum(-1) + (np.count_nonzero(x, -1) % 64 > 0) * (x.shape[-1] > 1)"
    assert not {"tail", "long"} & set(causes(failure(values, "sum/i64/values")))


def test_a_fault_of_one_length_is_no_tail(failure):
    source = "def add(a, b):\n    return np.array(a + b) ^ np.int32(np.size(a) == 50)"
    assert causes(failure(source, "add/i32/i32/layout")) == ["position"]


def test_a_large_error_is_given_as_values_and_not_in_ulps(failure):
    case = failure("def sqrt(x):\n    return np.sqrt(x) * 1e9", "sqrt/f32/values")
    assert re.search(r"At worst it gives \S+ where \S+ is expected", case["explanation"])
    assert "ulp" not in case["explanation"]


def test_an_error_in_one_call_hides_no_other(failure):
    source = """
def add(a, b):
    if np.ndim(a) > 4:
        raise ValueError("too many axes")
    return np.where(np.isnan(a + b), 0, a + b).astype("f4")
"""
    assert causes(failure(source, "add/f32/f32/layout")) == ["error", "nan_lost"]


def test_the_summary_has_one_heading_for_each_fault(dtcheck, written, pack):
    source = """
def negative(x):
    return np.where(np.isnan(x), 1, 0 - x).astype(x.dtype)

def abs(x):
    return np.where(np.isnan(x), 1, np.abs(x)).astype(x.dtype)
"""
    flags = ("--summary", "--backend", written("mine.py", HEAD + source), "--oracle", pack)
    text = dtcheck("run", *flags, "negative/f32/values", "abs/f32/values", status=1).stdout
    headings = re.findall("^FAILED in .*", text, re.MULTILINE)
    assert headings == ["FAILED in 2 cases: nan_lost", "FAILED in 1 case: sign_of_zero"]


def test_sums_that_are_right_in_parts_are_long(failure):
    source = """
def sum(x, axis):
    terms = x.size if axis is None else x.shape[axis]
    return x.sum(axis) + (terms > 300)
"""
    assert causes(failure(source, "sum/i64/layout")) == ["long"]
