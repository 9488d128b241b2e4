"""The oracle on formats of the user's own: against the built-in floats, bit arithmetic, gfloat and
fractions."""

import itertools
import operator
from dataclasses import replace
from fractions import Fraction

import gfloat
import gfloat.formats
import numpy as np
import pytest

from dtcheck.oracle.cases import casts, operands
from dtcheck.oracle.cases.case import Case, elements
from dtcheck.oracle.cases.catalog import entries, entries_of
from dtcheck.oracle.casts import cast
from dtcheck.oracle.compute import compute
from dtcheck.oracle.dtypes import DTYPES, F32, F64, Kind, Specials, described, of_kind
from dtcheck.oracle.ops import OPS
from dtcheck.oracle.random_bits import Random
from dtcheck.oracle.rounding import nearest
from dtcheck.oracle.rules import VALUES, Rules
from dtcheck.oracle.tensor import Call, Tensor, all_codes, wrapped

DEPARTURES = [Rules(**{rule: value}) for rule, values in VALUES.items() for value in values[1:]]
FLOATS = [dtype for dtype in of_kind(Kind.FLOATS) if dtype.bits <= 32]
GFLOAT_MODES = {
    "nearest_even": "TiesToEven",
    "toward_zero": "TowardZero",
    "ties_away": "TiesToAway",
    "up": "TowardPositive",
    "down": "TowardNegative",
}


def own(exponent_bits, mantissa_bits, bias, specials, signed=True, zero=True):
    return described({"name": "own", **locals()})


def twin_of(dtype):
    specials = "nan_only" if dtype.kind is Kind.SCALE else dtype.specials.name
    layout = (dtype.exponent_bits, dtype.mantissa_bits, dtype.bias)
    return own(*layout, specials, dtype.signed, dtype.has_zero)


def same_values(a, b):
    return np.array_equal(a, b, equal_nan=True) and all((np.signbit(a) == np.signbit(b))[a == 0])


def in_twin(call, dtype, twin):
    inputs = (replace(x, dtype=twin) if x.dtype is dtype else x for x in call.inputs)
    return replace(call, inputs=tuple(inputs), dtype=twin if call.dtype is dtype else call.dtype)


def contents(answers):
    def raw(arrays):
        return {name: array.tobytes() for name, array in arrays.items()}

    return [(each.tensor.data.tobytes(), raw(each.masks), raw(each.bounds)) for each in answers]


def sampled_calls(dtype, twin, stride):
    """Of every `stride`th built-in `values` case that the twin has too."""
    ids = (name.replace("/own", f"/{dtype}") for name in entries_of([twin]) if "/values" in name)
    shared = [name for name in dict.fromkeys(ids) if name in entries()]
    for name in shared[FLOATS.index(dtype) % stride :: stride]:
        for call, _ in entries()[name].checks()[:12]:
            size = max(x.data.size for x in call.inputs)
            if OPS[call.op].form in ("cast", "elementwise") and size > 2000:
                call = elements(call, np.s_[:: size // 1000])
            yield name, call


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("stride", [61, pytest.param(1, marks=pytest.mark.nightly)])
def test_a_description_of_a_built_in_float_gives_its_results(dtype, stride):
    twin, turns = twin_of(dtype), itertools.cycle(DEPARTURES)
    assert twin.is_described
    for name, call in sampled_calls(dtype, twin, stride):
        is_cast = OPS[call.op].form == "cast"
        for rules in (Rules(), *(DEPARTURES[:20] if is_cast else itertools.islice(turns, 3))):
            expected, actual = compute(call, rules), compute(in_twin(call, dtype, twin), rules)
            assert contents(actual) == contents(expected), (name, rules)


@pytest.mark.parametrize("mode", GFLOAT_MODES)
def test_tf32_is_the_top_19_bits_of_an_f32(mode):
    tf32 = own(8, 10, 127, "ieee")
    codes = all_codes(tf32)
    with np.errstate(invalid="ignore"):
        assert same_values(codes.floats(), (codes.data << 13).view(np.float32).astype(float))

    x = casts.inputs(F32, tf32)
    words = x.data[~np.isnan(x.floats())].astype(np.int64)
    negative = words >> 31 == 1
    increment = {
        "nearest_even": 0xFFF + (words >> 13 & 1),
        "toward_zero": 0,
        "ties_away": 0x1000,
        "up": 0x1FFF * ~negative,
        "down": 0x1FFF * negative,
    }[mode]
    assert np.count_nonzero(words & 0x1FFF == 0x1000) > 3000  # ties
    actual = cast(wrapped(F32, words), tf32, Rules(rounding=mode)).tensor.data
    assert np.array_equal(actual, (words + increment) >> 13)


def gfloat_formats(widths):
    """Each float of gfloat, with its description."""
    for info in vars(gfloat.formats).values():
        if isinstance(info, gfloat.FormatInfo) and info.k <= 32 and not info.is_twos_complement:
            specials = {0: "finite", 1: "nan_only"}.get(info.num_high_nans, "ieee")
            layout = (info.expBits, info.precision - 1, info.bias)
            yield info, own(*layout, specials, info.is_signed, info.has_subnormals)
    for k, sign, domain in itertools.product(widths, gfloat.Signedness, gfloat.Domain):
        for precision in range(1, k + 1):
            info = gfloat.formats.format_info_p3109(k, precision, sign, domain)
            layout = (info.expBits, precision - 1, info.bias)
            if info.expBits == 0:  # evenly spaced codes, as one exponent bit gives too
                layout = (1, precision - 2, 1)
            if info.expBits <= 9:
                specials = "p3109" if domain is gfloat.Domain.Extended else "fnuz"
                yield info, own(*layout, specials, info.is_signed)


@pytest.mark.parametrize(
    "widths", [(3, 4, 8), pytest.param((5, 6, 7, 9, 12, 15), marks=pytest.mark.nightly)]
)
@np.errstate(all="ignore")
def test_the_formats_of_gfloat(widths):
    count = 0
    for info, dtype in gfloat_formats(widths):
        count += 1
        codes = all_codes(dtype) if dtype.bits <= 16 else wrapped(dtype, Random().words(4096))
        theirs = gfloat.decode_ndarray(info, codes.data.astype(np.int64))
        assert same_values(codes.floats(), theirs), info.name
        if not dtype.has_zero:  # `e8m0_rounding` rounds these
            continue
        x = casts.inputs(F64, dtype)
        x = x[:: 1 + x.data.size // 8000]
        x = x[(x.floats() >= 0) | dtype.signed]
        for (mode, their_mode), saturate in itertools.product(GFLOAT_MODES.items(), (False, True)):
            answer = cast(x, dtype, Rules(rounding=mode), saturate)
            clamps = saturate or dtype.specials is Specials.FINITE
            theirs = gfloat.round_ndarray(info, x.floats(), gfloat.RoundMode[their_mode], clamps)
            pinned = ~answer.marked("open")
            assert np.isnan(x.floats()[~pinned]).all()
            assert same_values(answer.tensor.floats()[pinned], theirs[pinned]), (info.name, mode)
    assert count > 60


@pytest.mark.parametrize("op", ["add", "multiply", "divide"])
@pytest.mark.parametrize("layout", [(3, 28, 3), (9, 22, 255), (4, 12, -300)], ids=str)
@np.errstate(all="ignore")
def test_arithmetic_that_f32_cannot_do_is_rounded_once(op, layout):
    """Under `down` and `up` the results are neighbours, and the exact one lies between them."""
    dtype = own(*layout, "ieee")
    a, b = (x[::7] for x in operands.pairs(op, dtype))
    low, near, high = (
        compute(Call(op, (a, b)), Rules(rounding=mode))[0].tensor
        for mode in ("down", "nearest_even", "up")
    )
    ordinary = np.all([np.isfinite(x.floats()) for x in (a, b, low, high)], axis=0)
    function = {"add": operator.add, "multiply": operator.mul, "divide": operator.truediv}[op]
    for at in np.flatnonzero(ordinary):
        x, y, below, nearer, above = (
            Fraction(float(t[at].floats())) for t in (a, b, low, near, high)
        )
        exact = function(x, y)
        steps = abs(int(low.data[at]) % dtype.sign_bit - int(high.data[at]) % dtype.sign_bit)
        assert below == exact == above or (below < exact < above and steps == 1)
        assert abs(nearer - exact) == min(exact - below, above - exact)
        assert exact - below != above - exact or below == above or near.data[at] % 2 == 0
    assert ordinary.sum() > 10


def test_a_negative_value_is_open_in_an_unsigned_format():
    x = nearest([-1.0, -1e-30, -np.inf, -0.0, 1.0], F32)
    for specials, nan in (("p3109", 0xFF), ("ieee", 0xF8), ("finite", 0)):
        dtype = own(4, 4, 8, specials, signed=False)
        for saturate in (False, True):
            answer = cast(x, dtype, saturate=saturate)
            assert answer.tensor.data.tolist() == [0 if saturate else nan] * 3 + [0, 0x80]
            assert answer.masks["open"].tolist() == [True] * 3 + [False] * 2


def test_the_least_f64_rounds_up_to_a_large_least_value():
    x = Tensor(F64, np.array([1], np.uint64))
    assert cast(x, own(4, 3, -20, "ieee"), Rules(rounding="up")).tensor.data.tolist() == [1]


@pytest.mark.parametrize(("layout", "op"), [((2, 2, 1), "add"), ((5, 6, 15), "exp")], ids=str)
def test_inputs_that_can_be_counted_are_all_there(layout, op):
    dtype = own(*layout, "nan_only")
    case = next(each for name, each in entries_of([dtype]).items() if name.startswith(f"{op}/"))
    assert isinstance(case, Case)
    seen = {
        codes
        for call, _ in case.checks()
        for codes in zip(*(x.data.tolist() for x in call.inputs), strict=True)
    }
    assert len(seen) == 1 << dtype.bits * OPS[op].inputs


def test_a_format_has_the_cases_of_a_built_in_float_of_its_kind():
    for name in ("f8e5m2", "f4e2m1", "f8e8m0", "f16"):
        built_in = {each for each in entries() if set(each.split("/")[1:-1]) <= {name, "scalar"}}
        theirs = {each.replace(f"/{name}", "/own") for each in built_in}
        missing = theirs - entries_of([twin_of(DTYPES[name])]).keys()
        # A format is never promoted, and the sweeps of functions and NVFP4 know their own dtypes.
        kinds = {each.split("/")[0] for each in missing if not each.endswith("/sweep")}
        assert kinds <= {"promote", "scaled_matmul", "nvfp4_dequantize", "nvfp4_quantize"}, name
