"""The inputs show faults, and the answers admit every legitimate way to compute."""

import numpy as np
import pytest

from dtcheck.oracle.cases import casts
from dtcheck.oracle.cases.catalog import select
from dtcheck.oracle.compute import compute
from dtcheck.oracle.dtypes import DTYPES, F32, F64, Kind
from dtcheck.oracle.elementwise import numbers
from dtcheck.oracle.random_bits import splitmix64
from dtcheck.oracle.rounding import nearest, rounded_to
from dtcheck.oracle.rules import OPEN_MASKS, VALUES, Rules
from dtcheck.oracle.tensor import Tensor, all_codes

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def checks(selector):
    return [check for case in select([selector]) for check in case.checks()]


def test_the_random_bits_are_splitmix64():
    assert splitmix64(0, 0, 2).tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]
    assert splitmix64(0, 1, 1).tolist() == [0x6E789E6AA1B965F4]


@pytest.mark.parametrize("source", [F32, F64], ids=repr)
@pytest.mark.parametrize("target", ["f16", "bf16", "f8e4m3fnuz", "f8e8m0", "f4e2m1"])
def test_a_cast_meets_every_midpoint_and_its_neighbours(source, target):
    values = np.unique(all_codes(DTYPES[target]).floats())
    values = values[np.isfinite(values)]
    midpoints = nearest((values[1:] + values[:-1]) / 2, source).data
    inputs = casts.inputs(source, DTYPES[target]).data
    assert np.isin([midpoints - 1, midpoints, midpoints + 1], inputs).all()


@pytest.mark.parametrize(
    ("case", "count"),
    [
        ("cast/bf16/i8", 2**16),
        ("sqrt/f16", 2**16),
        ("pow/i8/i8", 2**16),
        ("divide/f6e3m2/f6e3m2", 2**12),
    ],
)
def test_narrow_dtypes_are_covered_in_full(case, count):
    rows = [np.stack([x.data for x in call.inputs], 1) for call, _ in checks(case + "/values")]
    assert len(np.unique(np.concatenate(rows), axis=0)) == count


@pytest.mark.parametrize(
    ("rule", "selectors"),
    [
        (
            "rounding",
            "cast/i64/f64 cast/f32/f4e2m1 add/f32/f32 multiply/f32/f32 subtract/bf16/bf16",
        ),
        ("rounding", "sum/f16 sum/f8e4m3fn mean/bf16 matmul/bf16/bf16 quantize/bf16/i4"),
        ("rounding", "quantize_blocked/f16/f8e5m2 mx_quantize/f16/i8 mx_quantize/f32/f6e2m3"),
        ("cast_via=f32", "cast/f64/bf16 cast/i32/bf16 cast/u64/bf16 cast/c128/f8e4m3fn"),
        ("cast_via=f64", "cast/i64/f32 cast/u64/bf16 cast/i64/c64"),
        ("subnormals", "cast/f32/bf16 add/f64/f64 multiply/f32/f32 sum/f32 mean/f16 max/bf16"),
        ("subnormals", "matmul/f32/f32 matmul/bf16/bf16"),
        ("subnormals=flush_inputs", "quantize/f32/qint8 quantize/f16/u4 mx_quantize/bf16/f4e2m1"),
        ("subnormals=flush_outputs", "dequantize/f8e5m2 mx_dequantize/i8 nvfp4_dequantize/f4e2m1"),
        ("int_overflow", "cast/i64/i32 add/u64/u64 multiply/i32/i32 pow/i16/i16 abs/i64"),
        ("division", "divide/f32/f32 divide/f64/f64 divide/f32/scalar divide/f64/scalar"),
        ("qparams_divisor", "choose_qparams/f32/qint8 choose_qparams/bf16/u16"),
        ("quantize", "quantize/f32/i16 quantize/f32/u2 quantize_blocked/f16/u4/f16"),
        ("quantize", "quantize/f32/qint8 quantize/f16/quint8 quantize_blocked/bf16/i4"),
    ],
)
def test_each_departure_shows_on_pinned_elements(rule, selectors):
    rule, _, value = rule.partition("=")
    for selector in selectors.split():
        found = checks(selector + "/values")
        for departure in [value] if value else sorted(set(VALUES[rule][1:]) - {"stochastic"}):
            rules = Rules(**{rule: departure})
            assert any(
                (
                    (a.tensor.data != compute(call, rules)[0].tensor.data)
                    & ~a.marked(*OPEN_MASKS, "bounded")
                ).any()
                for call, (a, *_) in found
            ), f"{rule}={departure} does not show in {selector}"


@pytest.mark.parametrize(
    ("rule", "selectors"),
    [
        (
            "f8_overflow",
            "cast/f32/f8e5m2 cast/i16/f8e4m3fn divide/f8e4m3fnuz/f8e4m3fnuz sum/f8e5m2",
        ),
        ("e8m0_rounding", "cast/bf16/f8e8m0 saturate_cast/f32/f8e8m0 add/f8e8m0/f8e8m0"),
        ("quantize_precision", "quantize/f16/qint8/f16 quantize_blocked/f32/u4/bf16"),
        ("dequantize_precision", "dequantize/u4/f32/f16 dequantize_blocked/u16/f16/f16"),
        ("mx_scale", "mx_quantize/f32/f8e4m3fn mx_quantize/f16/i8"),
        ("scalar_precision", "multiply/f16/scalar less/bf16/scalar add/f8e5m2/scalar"),
    ],
)
def test_a_choice_is_marked_exactly_where_its_values_differ(rule, selectors):
    for selector in selectors.split():
        differences = 0
        for call, answers in checks(selector + "/values"):
            others = [compute(call, Rules(**{rule: value})) for value in VALUES[rule][1:]]
            for answer, *rest in zip(answers, *others, strict=True):
                differs = np.any([other.tensor.data != answer.tensor.data for other in rest], 0)
                closed = ~answer.marked("open")
                assert np.array_equal(differs & closed, answer.marked(rule) & closed), selector
                differences += differs.sum()
        assert differences, selector


def in_order(terms, add):
    total = np.zeros_like(terms[..., 0])
    for index in range(terms.shape[-1]):
        total = add(total, terms[..., index])
    return total


def pairwise(terms, add):
    while terms.shape[-1] > 1:
        terms = padded(terms, 2)
        terms = add(terms[..., ::2], terms[..., 1::2])
    return terms[..., 0]


def in_lanes(terms, add):
    lanes = padded(terms, 64).reshape(*terms.shape[:-1], -1, 64).swapaxes(-1, -2)
    return pairwise(in_order(lanes, add), add)


def padded(terms, multiple):
    return np.pad(terms, [(0, 0)] * (terms.ndim - 1) + [(0, -terms.shape[-1] % multiple)])


def simulated(call, order, accumulator):
    """The call's result when its terms are added in one order, in one dtype."""
    if call.op == "matmul":
        a, b = (numbers(x) for x in call.inputs)
        terms = a[:, None, :] * b.T
    else:
        x = numbers(call.inputs[0])
        terms = x.ravel() if call.axis is None else np.moveaxis(x, call.axis, -1)

    def stored(values):
        if accumulator.kind is Kind.SMALL_FLOAT:
            return rounded_to(values, accumulator)
        return np.asarray(values).astype(accumulator.numpy).astype(terms.dtype)

    total = order(stored(terms), lambda a, b: stored(a + b))
    total = stored(total / terms.shape[-1]) if call.op == "mean" else total
    dtype = call.inputs[-1].dtype
    if dtype.kind is Kind.COMPLEX:
        return numbers(Tensor(dtype, np.asarray(total, dtype.numpy)))
    return rounded_to(total, dtype)


def passes(answer, got, loose=("bounded",), bound="bound"):
    expected = numbers(answer.tensor)
    good = (got == expected) | (np.isnan(got) & np.isnan(expected))
    if answer.bounds:
        is_near = np.abs(got - answer.bounds["exact"]) <= answer.bounds[bound]
        may_overflow = np.isinf(answer.bounds[bound])
        good |= answer.marked(*loose) & (is_near | may_overflow)
    return good.all()


def sums(op, name):
    """Without the longest products, which take a second to simulate."""
    found = checks(f"{op}/{name}/{name}/values" if op == "matmul" else f"{op}/{name}/values")
    return [(call, answers) for call, answers in found if call.inputs[0].shape[-1] <= 4096]


@pytest.mark.parametrize("name", ["f16", "bf16", "f32", "f64", "c64", "f8e4m3fn", "f6e2m3"])
@pytest.mark.parametrize("op", ["sum", "mean", "matmul"])
def test_every_order_passes_in_a_wide_accumulator(op, name):
    accumulator = DTYPES[name if DTYPES[name].bits >= 32 else "f32"]
    for call, (answer,) in sums(op, name):
        for order in (in_order, pairwise, in_lanes):
            assert passes(answer, simulated(call, order, accumulator)), (
                order,
                call.inputs[0].shape,
            )


@pytest.mark.parametrize("name", ["f16", "bf16", "f8e4m3fn", "f8e5m2", "f4e2m1"])
@pytest.mark.parametrize("op", ["sum", "mean", "matmul"])
def test_a_narrow_accumulator_fails_unless_it_is_declared(op, name):
    for order in (pairwise, in_lanes, *([in_order] if name == "f16" else [])):
        caught = set()
        for call, (answer,) in sums(op, name):
            got = simulated(call, order, DTYPES[name])
            assert passes(answer, got, ("bounded", "accumulate"), "bound_narrow"), call.inputs[
                0
            ].shape
            if not passes(answer, got):
                caught.add(call.axis)
        assert caught >= ({None} if op == "matmul" else {0, 1}), order


@pytest.mark.parametrize("rounds", [False, True])
def test_tf32_fails_unless_it_is_declared(rounds):
    verdicts = []
    for call, (answer,) in sums("matmul", "f32"):
        a, b = (Tensor(F32, (x.data + 0x1000 * rounds) & 0xFFFFE000).floats() for x in call.inputs)
        got = rounded_to(np.einsum("ik,kj", a, b), F32)
        assert passes(answer, got, ("bounded", "accumulate"), "bound_tf32"), a.shape
        verdicts.append(passes(answer, got))
    assert not all(verdicts)
