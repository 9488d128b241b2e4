"""The oracle against MPFR, fractions, Python's integers and gfloat, on the pack's own inputs."""

import math
import operator
from fractions import Fraction

import gfloat
import gfloat.formats
import gmpy2
import numpy as np
import pytest

from dtcheck.oracle.cases import casts, operands, triples
from dtcheck.oracle.cases.catalog import select
from dtcheck.oracle.casts import cast
from dtcheck.oracle.compute import compute
from dtcheck.oracle.dtypes import C64, C128, DTYPES, E8M0, F32, F64, I32, Kind, Specials, of_kind
from dtcheck.oracle.elementwise import numbers
from dtcheck.oracle.ops import MX_ELEMENTS, OPS
from dtcheck.oracle.rounding import nearest
from dtcheck.oracle.rules import VALUES, Rules
from dtcheck.oracle.tensor import Call, all_codes, wrapped

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

FLOATS = of_kind(Kind.FLOAT | Kind.SMALL_FLOAT)
INTEGERS = of_kind(Kind.INTEGERS)
MODES = [mode for mode in VALUES["rounding"] if mode != "stochastic"]
MPFR_MODES = {
    "nearest_even": gmpy2.RoundToNearest,
    "toward_zero": gmpy2.RoundToZero,
    "up": gmpy2.RoundUp,
    "down": gmpy2.RoundDown,
}
# Wide enough for the sum of any two f64 to be exact.
EXACT = gmpy2.context(precision=2200)


def sample(count, *tensors):
    step = max(tensors[0].data.size // count, 1)
    return tuple(x[::step] for x in tensors)


def rounded(value, dtype, mode="nearest_even"):
    """An mpfr, as a cast writes it."""
    if mode.startswith("ties"):
        low, high = (to_grid(value, dtype, side) for side in ("down", "up"))
        is_tie = EXACT.add(low, high) == EXACT.mul(value, 2)
        pick = max if mode == "ties_away" else min
        result = pick(low, high, key=abs) if is_tie else to_grid(value, dtype, "nearest_even")
    else:
        result = to_grid(value, dtype, mode)
    if abs(result) > dtype.largest:
        inward = gmpy2.is_finite(value) and mode in ("toward_zero", "down" if value > 0 else "up")
        if inward or dtype.specials is Specials.FINITE:
            return math.copysign(dtype.largest, gmpy2.sign(value))
        return gmpy2.sign(value) * math.inf if dtype.specials is Specials.IEEE else math.nan
    if gmpy2.is_nan(result) and dtype.specials is Specials.FINITE:
        return 0.0
    return float(result) + 0.0 if dtype.specials is Specials.FNUZ else float(result)


def to_grid(value, dtype, mode):
    least = dtype.emin - dtype.precision + 2
    context = gmpy2.context(
        precision=dtype.precision, emin=least, subnormalize=True, round=MPFR_MODES[mode]
    )
    return context.plus(value)


def mpfr(number):
    if isinstance(number, Fraction):
        return EXACT.div(gmpy2.mpfr(number.numerator, 5000), gmpy2.mpfr(number.denominator, 5000))
    return gmpy2.mpfr(number, 64)


def assert_same(answer, expected, *inputs):
    """repr tells the zeros apart, and no NaN from another."""
    got = numbers(answer.tensor).ravel().tolist()
    for index, (a, b) in enumerate(zip(got, expected, strict=True)):
        assert repr(a) == repr(b), [numbers(x).ravel()[index] for x in inputs]


@pytest.mark.parametrize(
    "name", ["f16", "bf16", "f32", "f8e4m3fn", "f8e5m2", "f6e2m3", "f6e3m2", "f4e2m1"]
)
def test_casts_match_gfloat(name):
    dtype = DTYPES[name]
    known = {"f16": "binary16", "bf16": "bfloat16", "f32": "binary32"}
    info = getattr(gfloat.formats, "format_info_" + known.get(name, "ocp_" + name[2:6]))
    modes = ("TiesToEven", "TowardZero", "TiesToAway", "TowardPositive", "TowardNegative")
    x = casts.inputs(F64, dtype)
    x = x[np.abs(x.floats()) < 1e300]
    for mode, theirs in zip(MODES[: len(modes)], modes, strict=True):  # it lacks the later ones
        for saturate in (False, True):
            clamps = saturate or dtype.specials is Specials.FINITE
            expected = gfloat.round_ndarray(info, x.floats(), gfloat.RoundMode[theirs], clamps)
            got = cast(x, dtype, Rules(rounding=mode), saturate).tensor.floats()
            np.testing.assert_array_equal(got, expected, err_msg=f"{mode} {saturate}")


@pytest.mark.parametrize("dtype", [d for d in of_kind(Kind.FLOATS) if d.bits <= 16], ids=repr)
def test_the_table_describes_each_format(dtype):
    values = all_codes(dtype).floats()
    assert values[np.isfinite(values)].max() == dtype.largest
    assert values[values > 0].min() == dtype.least
    assert np.isnan(values[dtype.nan_code]) == np.isnan(values).any()
    assert np.signbit(values[values == 0]).any() == dtype.has_negative_zero


@pytest.mark.parametrize("source", ["f64", "f32", "i64", "u64", "i32"])
@pytest.mark.parametrize("target", FLOATS, ids=repr)
def test_casts_to_floats_match_mpfr(source, target):
    (x,) = sample(250, casts.inputs(DTYPES[source], target))
    values = [mpfr(v) for v in numbers(x).tolist()]
    for mode in MODES:
        expected = [rounded(v, target, mode) for v in values]
        assert_same(cast(x, target, Rules(rounding=mode)), expected, x)
    if target.precision < F32.precision:
        twice = [rounded(mpfr(rounded(v, F32)), target) for v in values]
        assert_same(cast(x, target, Rules(cast_via="f32")), twice, x)


def wrap(number, dtype):
    return (number - dtype.lowest) % 2**dtype.bits + dtype.lowest


def clamp(number, dtype):
    return max(dtype.lowest, min(number, dtype.highest))


@pytest.mark.parametrize("target", INTEGERS, ids=repr)
def test_casts_to_integers_match_python(target):
    x = casts.inputs(F64, target)
    values = [math.trunc(v) if math.isfinite(v) else v for v in x.floats().tolist()]
    valid = [target.lowest <= v <= target.highest for v in values]
    edge = 2**31 if target.bits < 32 or target is I32 else 2**63
    policies = {
        "saturate": lambda v: 0 if v != v else clamp(v, target),
        "wrap": lambda v: wrap(v, target) if isinstance(v, int) else 0,
        "x86": lambda v: wrap(v if -edge <= v < edge else -edge, target),
    }
    for name, policy in policies.items():
        answer = cast(x, target, Rules(invalid_to_int=name))
        assert_same(
            answer, [v if ok else policy(v) for v, ok in zip(values, valid, strict=True)], x
        )
        assert (~answer.marked("invalid_to_int")).tolist() == valid


def test_e8m0_takes_a_power_of_two_on_either_side():
    x = casts.inputs(F64, E8M0)
    x = x[(x.floats() >= E8M0.least) & (x.floats() <= E8M0.largest)]
    values = x.floats().tolist()
    below = [2.0 ** int(gmpy2.floor(EXACT.log2(mpfr(v)))) for v in values[::8]]
    goes_up = {"nearest": lambda r: r >= 1.5, "up": lambda r: r > 1, "down": lambda r: False}
    for mode, rule in goes_up.items():
        expected = [p * (1 + rule(v / p)) for v, p in zip(values[::8], below, strict=True)]
        assert_same(cast(x[::8], E8M0, Rules(e8m0_rounding=mode)), expected, x[::8])


def exact_floor_divide(a, b):
    if not (gmpy2.is_finite(a) and gmpy2.is_finite(b) and a and b):
        return EXACT.div(a, b)
    return EXACT.rint_floor(EXACT.div(a, b))


def exact_remainder(a, b):
    if gmpy2.is_nan(rest := EXACT.fmod(a, b)):
        return rest
    if rest == 0:
        return gmpy2.copy_sign(rest, b)
    return rest if (rest < 0) == (b < 0) else EXACT.add(rest, b)


@pytest.mark.parametrize("dtype", FLOATS, ids=repr)
@pytest.mark.parametrize(
    "op", ["add", "subtract", "multiply", "divide", "sqrt", "floor_divide", "remainder"]
)
def test_float_arithmetic_matches_mpfr(op, dtype):
    inputs = (operands.singles(op, dtype),) if op == "sqrt" else operands.pairs(op, dtype)
    inputs = sample(100 if dtype.bits <= 8 else 500, *inputs)
    rows = [
        [mpfr(v) for v in row] for row in zip(*(x.floats().tolist() for x in inputs), strict=True)
    ]
    for mode in reversed(MODES):  # the last, nearest even, is the one with true bounds
        # Only the sign of a zero sum depends on the direction of this context.
        context = gmpy2.context(EXACT, round=gmpy2.RoundDown) if mode == "down" else EXACT
        exact = {"floor_divide": exact_floor_divide, "remainder": exact_remainder}.get(op)
        exact = exact or getattr(context, op if op == "sqrt" else op[:3])
        (answer,) = compute(Call(op, inputs), Rules(rounding=mode))
        pinned = np.flatnonzero(~answer.marked("bounded"))
        expected = [rounded(exact(*rows[i]), dtype, mode) for i in pinned]
        assert_same(answer[pinned], expected, *(x[pinned] for x in inputs))
    for i in np.flatnonzero(answer.marked("bounded")):
        assert abs(exact(*rows[i]) / answer.bounds["exact"][i] - 1) <= 2.0**-51


def exact_fma(dtype, a, b, c):
    return gmpy2.context(precision=4400).fma(a, b, c)


def exact_nextafter(dtype, a, b):
    if gmpy2.is_nan(a) or gmpy2.is_nan(b) or a == b:
        return b if a == b else gmpy2.nan()
    if gmpy2.is_infinite(a):
        return gmpy2.copy_sign(mpfr(dtype.largest), a)
    moved = EXACT.add(a, EXACT.div(dtype.least, 4 if b > a else -4))
    return to_grid(moved, dtype, "up" if b > a else "down")


def truncated_in(format_):
    def quotient(dtype, a, b):
        return EXACT.rint_trunc(mpfr(rounded(EXACT.div(a, b), format_(dtype))))

    return quotient


def unfused(dtype, a, b, c):
    return EXACT.add(mpfr(rounded(EXACT.mul(a, b), dtype)), c)


EXACT_OPERATIONS = [
    ("square", {}, lambda _, a: EXACT.mul(a, a)),
    ("reciprocal", {}, lambda _, a: EXACT.div(1, a)),
    ("fma", {}, exact_fma),
    ("fma", {"fma": "unfused"}, unfused),
    ("nextafter", {}, exact_nextafter),
    ("fmod", {}, lambda _, a, b: EXACT.fmod(a, b)),
    ("trunc_divide", {}, lambda _, a, b: EXACT.rint_trunc(EXACT.div(a, b))),
    ("trunc_divide", {"trunc_quotient": "rounded"}, truncated_in(lambda dtype: dtype)),
    ("trunc_divide", {"trunc_quotient": "wide"}, truncated_in(lambda d: F64 if d is F64 else F32)),
]


@pytest.mark.parametrize(("op", "rules", "exact"), EXACT_OPERATIONS)
@pytest.mark.parametrize("count", [200, pytest.param(1 << 17, marks=pytest.mark.nightly)])
def test_an_exact_operation_matches_mpfr(op, rules, exact, count):
    for dtype in FLOATS:
        made = (
            triples.MAKERS[op](dtype) if op == "fma" else operands.values(op, dtype, OPS[op].inputs)
        )
        inputs = sample(count, *made)
        (answer,) = compute(Call(op, inputs), Rules(**rules))
        closed = ~answer.marked("open")
        inputs = [x[closed] for x in inputs]
        rows = zip(*(map(mpfr, x.floats().tolist()) for x in inputs), strict=True)
        assert_same(answer[closed], [rounded(exact(dtype, *row), dtype) for row in rows], *inputs)


@pytest.mark.parametrize("dtype", FLOATS, ids=repr)
def test_the_sign_of_a_nan_is_its_top_bit(dtype):
    a, b = operands.pairs("copysign", dtype)
    sign = 1 << dtype.bits - 1
    negative = (b.data >= sign) & (dtype.has_negative_zero | (b.data != sign))
    assert np.array_equal(compute(Call("signbit", (b,)))[0].tensor.data, negative)
    (answer,) = compute(Call("copysign", (a, b)))
    has_sign = dtype.has_negative_zero | (a.data % sign != 0)
    assert np.array_equal((answer.tensor.data >= sign)[has_sign], negative[has_sign])
    assert np.array_equal(np.abs(answer.tensor.floats()), np.abs(a.floats()), equal_nan=True)


@pytest.mark.parametrize("dtype", FLOATS, ids=repr)
def test_pow_matches_mpfr(dtype):
    a, b = sample(3000, *operands.pairs("pow", dtype))
    (answer,) = compute(Call("pow", (a, b)))
    context, bounded = gmpy2.context(precision=120), answer.marked("bounded")
    exact = [context.pow(mpfr(x), mpfr(y)) for x, y in zip(a.floats(), b.floats(), strict=True)]
    for i in np.flatnonzero(bounded):
        ours = answer.bounds["exact"][i]
        slack = max(0.51 * math.ulp(ours), F64.least if dtype is F64 else 2.0**-499)
        assert abs(context.sub(exact[i], ours)) <= slack, (a.floats()[i], b.floats()[i])
    assert_same(
        answer[~bounded],
        [rounded(exact[i], dtype) for i in np.flatnonzero(~bounded)],
        a[~bounded],
        b[~bounded],
    )


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


INTEGER_OPERATIONS = {
    "trunc_divide": lambda a, b: b and truncated(a, b),
    "fmod": lambda a, b: b and a - b * truncated(a, b),
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floor_divide": lambda a, b: b and a // b,
    "remainder": lambda a, b: b and a % b,
    "pow": lambda a, b: pow(a, abs(b), 2**64) if b >= 0 or abs(a) == 1 else 0,
    "minimum": min,
    "bitwise_xor": operator.xor,
    "bitwise_left_shift": lambda a, b: a << (b if 0 <= b < 64 else 64),
    "bitwise_right_shift": lambda a, b: a >> (b if 0 <= b < 64 else 64),
}


@pytest.mark.parametrize("dtype", INTEGERS, ids=repr)
@pytest.mark.parametrize("op", INTEGER_OPERATIONS)
def test_integer_arithmetic_matches_python(op, dtype):
    inputs = sample(2000, *operands.pairs(op, dtype))
    exact = list(map(INTEGER_OPERATIONS[op], *(x.integers().tolist() for x in inputs)))
    assert_same(compute(Call(op, inputs))[0], [wrap(n, dtype) for n in exact], *inputs)
    if op in ("add", "subtract", "multiply"):
        (answer,) = compute(Call(op, inputs), Rules(int_overflow="saturate"))
        assert_same(answer, [clamp(n, dtype) for n in exact], *inputs)


@pytest.mark.parametrize("dtype", [C64, C128], ids=repr)
@pytest.mark.parametrize("op", ["multiply", "divide", "abs"])
def test_complex_results_match_mpc(op, dtype):
    call, (answer,) = select([f"{op}/{dtype}"])[0].checks()[0]
    function = getattr(gmpy2.context(precision=200), op[:3])
    assert answer.masks["bounded"].all()
    columns = [numbers(x) for x in call.inputs] + [answer.bounds[k] for k in ("exact", "bound")]
    for *row, ours, bound in zip(*(column[::3].tolist() for column in columns), strict=True):
        exact = function(*map(gmpy2.mpc, row))
        assert abs(exact - ours) <= abs(exact) * (2.0**-53 if dtype is C128 else 2.0**-51)
        roundoff = abs(exact) * 2.0**-dtype.part.precision
        assert 8 * roundoff <= bound <= 9.1 * roundoff, row


@pytest.mark.parametrize("name", ["f16", "bf16", "f32", "f64", "f8e4m3fn", "f4e2m1"])
@pytest.mark.parametrize("op", ["sum", "mean", "matmul"])
def test_float_sums_match_fractions(op, name):
    dtype = DTYPES[name]
    for call, _ in select([f"{op}/{name}"])[0].checks():
        values = [x.floats() for x in call.inputs]
        if not np.isfinite(values[0]).all() or values[0].size > 2100:
            continue
        exact = [np.vectorize(Fraction, [object])(x) for x in values]
        totals = exact[0] @ exact[1] if op == "matmul" else getattr(np, op)(exact[0], call.axis)
        for mode in ("nearest_even", "up"):
            expected = [rounded(mpfr(total), dtype, mode) for total in np.ravel(totals)]
            assert_same(compute(call, Rules(rounding=mode))[0], expected)


@pytest.mark.parametrize("codes", ["qint8", "u4", "f8e4m3fn"])
def test_quantize_matches_mpfr(codes):
    dtype = DTYPES[codes]
    for call, (answer,) in select([f"quantize/f32/{codes}/values"])[0].checks():
        if call.axis is not None or answer.masks:
            continue
        x, scale, zero_point = (numbers(operand).tolist() for operand in call.inputs)
        ratios = [rounded(EXACT.div(mpfr(v), mpfr(scale)), F32) for v in x[::4]]
        ratios = np.clip(ratios, *((-448, 448) if dtype.is_a(Kind.FLOATS) else (-999, 999)))
        if dtype.is_a(Kind.FLOATS):
            expected = [rounded(mpfr(r), dtype) for r in ratios]
        else:
            expected = [clamp(round(r) + zero_point, dtype) for r in ratios]
        assert_same(answer[::4], expected, call.inputs[0][::4])


@pytest.mark.parametrize("name", ["e4m3", "e5m2", "e2m3", "e3m2", "e2m1"])
def test_mx_matches_gfloat(name):
    (dtype,) = (d for d in MX_ELEMENTS if name in d.name)
    info = getattr(gfloat.formats, f"format_info_mxfp{dtype.bits}_{name}")
    call, answers = select([f"mx_quantize/bf16/{dtype}/values"])[0].checks()[0]
    (back,) = compute(Call("mx_dequantize", tuple(a.tensor for a in answers), axis=1))
    for block, ours in zip(call.inputs[0].floats()[::16], back.tensor.floats()[::16], strict=True):
        np.testing.assert_array_equal(
            ours, gfloat.quantize_block(info, block, gfloat.compute_scale_amax)
        )


def test_the_examples_of_onnx_and_dlpack():
    x = nearest([0, 2, -3, -2.5, 1.34, 0.5], F32)
    scale, zero_point = compute(Call("choose_qparams", (x,), DTYPES["quint8"], symmetric=False))
    assert (scale.tensor.floats(), zero_point.tensor.integers()) == (np.float32(5 / 255), 153)
    (packed,) = compute(Call("pack", (wrapped(DTYPES["f6e2m3"], [0x01, 0x3F, 0x2A]),)))
    assert packed.tensor.data.tobytes() == (0x01 | 0x3F << 6 | 0x2A << 12).to_bytes(3, "little")
