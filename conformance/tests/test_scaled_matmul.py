"""What the cases of `scaled_matmul` show of accumulators, and of kernels that take few calls."""

import shlex

import pytest

F8 = "scaled_matmul/f8e4m3fn/f8e5m2/bf16"


@pytest.fixture
def verdicts(results, written, pack):
    """Runs the reference with one accumulator, under a profile that may declare another."""

    def run(actual, declared, *selectors, options=()):
        rules = f"accumulator: {{{declared}}}" if declared else "rounding: nearest_even"
        flags = (
            "--backend",
            "reference",
            "--oracle",
            pack,
            "--option",
            f"accumulator={{{actual}}}",
        )
        flags += ("--profile", written("profile.yaml", rules), *options)
        return {case["status"] for case in results(*flags, *selectors, status=None)["cases"]}

    return run


def nightly(*values):
    return pytest.param(*values, marks=pytest.mark.nightly)


@pytest.mark.parametrize(
    ("block", "selector"), [(128, f"{F8}/values"), nightly(1, "scaled_matmul/*/bf16/values")]
)
def test_23_fraction_bits_conform(verdicts, block, selector):
    assert verdicts(f"block: {block}, fraction_bits: 23", None, selector) == {"passed"}


@pytest.mark.parametrize(
    ("model", "stem"),
    [
        ("block: 128, cuts: sum", "f16/i4/f16"),
        nightly("block: 1", "f4e2m1/f4e2m1/f16"),
        nightly("block: 32, promote_every: 128", "f8e5m2/f8e5m2/bf16"),
    ],
)
def test_22_fraction_bits_fail(verdicts, model, stem):
    selector = f"scaled_matmul/{stem}/values"
    assert verdicts(f"{model}, fraction_bits: 22", None, selector) == {"failed"}


@pytest.mark.parametrize(
    ("declared", "worse"),
    [
        ("fraction_bits: 13, promote_every: 128", "fraction_bits: 13, promote_every: 256"),
        nightly("fraction_bits: 13", "fraction_bits: 12"),
        nightly("fraction_bits: 21", "fraction_bits: 20, cuts: sum"),
        nightly("fraction_bits: 18, promote_every: 32", "fraction_bits: 18, promote_every: 64"),
    ],
)
def test_a_backend_is_held_to_the_accumulator_that_it_declares(verdicts, declared, worse):
    declared, worse = f"block: 32, {declared}", f"block: 32, {worse}"
    assert verdicts(declared, declared, f"{F8}/values") == {"declared"}
    assert verdicts(worse, declared, f"{F8}/values") == {"failed"}


@pytest.mark.nightly
def test_a_declared_accumulator_does_not_hide_a_truncated_result(verdicts):
    model, options = "block: 32, fraction_bits: 13", ("--option", "rounding=toward_zero")
    assert verdicts(model, model, f"{F8}/values", options=options) == {"failed"}


# It has the limits of a GPU library.
ONE_GRANULARITY = """
import numpy as np
def scaled_matmul(a, b, a_scale, b_scale, dtype):
    (m, k), n = a.shape, b.shape[1]
    if k % 16 or n % 16 or not (a.size and b.size and b.flags.f_contiguous):
        raise NotImplementedError("K and N must be multiples of 16, and b column-major")
    if not ({takes}):
        raise NotImplementedError("not this granularity")
    left, right = (
        x.astype("f8") * np.kron(s, np.ones(np.array(x.shape) // s.shape))
        for x, scale in ((a, a_scale), (b, b_scale))
        for s in [np.atleast_2d(scale).astype("f8")]
    )
    return ({total}).astype("f4").astype(dtype)
"""
PRODUCT = 'np.einsum("ik,kj->ij", left, right)'
PER_ROW = "(a_scale.shape, b_scale.shape, b_scale.dtype) == ((m, 1), (1, n), 'f4')"
MX = "a_scale.itemsize == 1 and a_scale.shape == (m, k // 32)"


@pytest.mark.parametrize("takes", [nightly(PER_ROW), MX], ids=["per row", "MX"])
def test_a_kernel_of_one_granularity_is_checked(results, written, pack, takes):
    def run(total, *selectors, status):
        backend = written("kernel.py", ONE_GRANULARITY.format(takes=takes, total=total))
        return results("--backend", backend, "--oracle", pack, *selectors, status=status)["cases"]

    for case in run(PRODUCT, F8, status=0):
        assert case["status"] == "passed"
        assert case["skipped_calls"] > 0
        assert case["checked"] > 500
    (biased,) = run(f"{PRODUCT} * (1 + 2.0**-20)", f"{F8}/values", status=1)
    assert biased["cause"] == "near_ties"


def test_an_example_has_the_terms_and_scales_and_can_be_run_again(results, dtcheck, root, pack):
    flags = ("--backend", root / "conformance/faults/backend.py", "--oracle", pack)
    selector = "scaled_matmul/u8/i8/f32/values"
    (case,) = results(*flags, "--option", "fault=row_scales_in_f16", selector, status=1)["cases"]
    assert "b_scale rounded to f16" in case["explanation"]
    assert "only with scales per row or column" in case["explanation"]
    for example in case["examples"]:
        assert "of 32 terms are not zero: [0] " in example["context"]
        assert example["context"].endswith("per column")

    (case,) = results(*flags, "--option", "fault=nan_scale_is_zero", selector, status=1)["cases"]
    command = shlex.split(case["eval"])[1:]
    example = case["examples"][0]
    assert example["actual"] in dtcheck(*command).stdout
    assert example["expected"] in dtcheck("eval", *command[command.index("scaled_matmul") :]).stdout
