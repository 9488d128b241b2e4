"""Declaring a product's accumulator, its result dtype and a narrowed operand."""

import pytest

F8 = "scaled_matmul/f8e5m2/f8e4m3fn/f32/values"


def nightly(*values):
    return pytest.param(*values, marks=pytest.mark.nightly)


@pytest.fixture
def judged(results, written):
    """The one case, run on a Python backend or on the reference with these options."""

    def run(backend, profile, case_id):
        if backend.startswith("def "):
            flags = [
                "--backend",
                written("backend.py", f"import ml_dtypes, numpy as np\n{backend}"),
            ]
        else:
            flags = ["--backend", "reference", *(f"--option={x}" for x in backend.split())]
        path = written("profile.yaml", profile)
        (case,) = results(*flags, "--profile", path, case_id, status=None)["cases"]
        return case

    return run


@pytest.mark.parametrize(
    ("model", "declared", "status"),
    [
        ("h100", "h100", "declared"),
        ("h100", "\n  block: 32\n  fraction_bits: 14", "failed"),
        nightly("h100", "{block: 32, fraction_bits: 13, promote_every: 128}", "failed"),
        nightly("block:32/fraction_bits:13/promote_every:128", "h100", "declared"),
        nightly("block:32/fraction_bits:12", "h100", "failed"),
        ("block:32/fraction_bits:22", "", "failed"),
        ("block:4/fraction_bits:23", "", "passed"),
        nightly("b200_mma", "", "passed"),
        ("exact", "h100", "passed"),
    ],
)
def test_a_declared_accumulator_allows_itself_and_no_worse(judged, model, declared, status):
    case = judged(f"accumulator={model}", declared and f"accumulator: {declared}", F8)
    assert case["status"] == status


def test_a_departure_names_its_model(judged):
    case = judged("accumulator=h100", "accumulator: {Block: 32, FRACTION_BITS: 13}", F8)
    assert case["departures"] == {"accumulator": "block:32/fraction_bits:13"}


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("{block: 32}", "needs fraction_bits"),
        ("{block: 32, fraction_bit: 13}", 'no key "fraction_bit"'),
        ("{block: [32], fraction_bits: 13}", "takes one value"),
        ("{block: 32 fraction_bits 13}", "takes one value"),
        ("{block: 0, fraction_bits: 13}", "from 1 to 4096"),
        ("{}", "needs a block"),
        ("13", "{block: L, fraction_bits: F}"),
    ],
)
def test_a_bad_accumulator_is_refused_with_its_line(refusal, written, value, words):
    line = refusal("run", "--profile", written("p.yaml", f"\naccumulator: {value}"), F8)
    assert "p.yaml:2: " in line
    assert words in line


F16 = "matmul/f16/f16/values"
WIDE_RESULT = "def matmul(a, b): return (a.astype('f4') @ b.astype('f4')){}"


def test_a_wide_result_is_named_and_can_be_declared(judged):
    backend = WIDE_RESULT.format("")
    assert judged(backend, "", F16)["cause"] == "matmul_result=f32"
    assert judged(backend, "matmul_result: f32", F16)["status"] == "declared"


@pytest.mark.parametrize(
    "change", [".astype('f2').astype('f4')", nightly(" * np.float32(1 + 2**-20)")]
)
def test_a_declared_result_is_held_to_its_own_precision(judged, change):
    assert judged(WIDE_RESULT.format(change), "matmul_result: f32", F16)["status"] == "failed"


def test_a_narrowed_operand_is_named_and_can_be_declared(judged):
    mixed, rule = "matmul/f16/f32/values", "matmul_operands: narrowed"
    narrows = "def matmul(a, b): return a.astype('f4') @ b.astype('f2').astype('f4')"
    assert judged(narrows, "", mixed)["cause"] == "matmul_operands=narrowed"
    assert judged(narrows, rule, mixed)["status"] == "declared"
    assert judged(WIDE_RESULT.format(""), rule, mixed)["status"] == "passed"


@pytest.mark.nightly
def test_an_operand_narrowed_further_than_is_declared_fails(judged):
    narrows = "def matmul(a, b): return a.astype('f4') @ b.astype('bfloat16').astype('f4')"
    case = judged(narrows, "matmul_operands: narrowed", "matmul/f16/f32/values")
    assert case["status"] == "failed"


def test_weights_rounded_to_the_activations_dtype_can_be_declared(judged):
    weights = "scaled_matmul/bf16/i4/f32/values"
    assert judged("matmul_operands=narrowed", "", weights)["status"] == "failed"
    case = judged("matmul_operands=narrowed", "matmul_operands: narrowed", weights)
    assert case["status"] == "declared"


def test_a_small_bias_is_not_taken_for_a_narrow_accumulator(judged):
    biased = """def matmul(a, b):
    wide = a.astype('f4') @ b.astype('f4')
    return (wide * np.float32(1 + 2**-14 * (a.shape[-1] > 1000))).astype(a.dtype)"""
    case = judged(biased, "", F16)
    assert case["status"] == "failed"
    assert "accumulate" not in case["cause"]
