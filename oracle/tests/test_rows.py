"""Scans, arg reductions, `prod` and the operations on rows: their answers, and what they admit."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import gmpy2
import numpy as np
import pytest

from dtcheck.oracle.cases.catalog import select
from dtcheck.oracle.dtypes import BF16, DTYPES, F32, F64, Kind, Specials
from dtcheck.oracle.elementwise import numbers
from dtcheck.oracle.ops import OPS
from dtcheck.oracle.reductions import rows_of
from dtcheck.oracle.rounding import from_fraction, rounded_to, ulp

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

EXPONENTIALS, NORMS = ["softmax", "log_softmax", "logsumexp"], ["rms_norm", "layer_norm"]
ROWS, FLOATS = [*EXPONENTIALS, "var", *NORMS], ["f16", "bf16", "f32", "f64"]
SHORT, LONG = 512, 65504


def for_each(name, quick, rest):
    nightly = [pytest.param(each, marks=pytest.mark.nightly) for each in rest if each not in quick]
    return pytest.mark.parametrize(name, [*quick, *nightly])


@dataclass
class Sample:
    """A call and its answer, with the rows along the last axis of a matrix."""

    x: np.ndarray
    others: list
    answer: object

    def passes(self, got, loose=("bounded",), bound="bound"):
        answer, expected = self.answer, numbers(self.answer.tensor)
        got = np.broadcast_to(got, expected.shape)
        good = (got == expected) | ((got != got) & (expected != expected)) | answer.marked("open")
        if answer.bounds:
            limit = answer.bounds.get(bound, answer.bounds["bound"])
            is_near = (np.abs(got - answer.bounds["exact"]) <= limit) | np.isinf(limit)
            good |= answer.marked(*loose) & is_near
        return good.all()


@cache
def samples(op, name, check="values"):
    (case,) = select([f"{op}/{name}/{check}"])
    found = []
    for call, (answer,) in case.checks():
        x = numbers(rows_of(call))
        count = math.prod(x.shape[:-1])
        if OPS[op].form == "along_axis":
            places = np.moveaxis(np.arange(x.size).reshape(call.inputs[0].shape), call.axis, -1)
            answer = answer.reshape((x.size,))[places]
        if x.size:
            others = [numbers(y) for y in call.inputs[1:]]
            found.append(Sample(x.reshape(count, -1), others, answer.reshape((count, -1))))
    return found


def in_mpfr(op, row, weight=None, *others):
    x = [gmpy2.mpfr(value) for value in row]
    if op in EXPONENTIALS:
        top = max(x)
        rest = gmpy2.fsum([gmpy2.exp(value - top) for value in sorted(x)[:-1]])
        if op == "softmax":
            return [gmpy2.exp(value - top) / (1 + rest) for value in x]
        log = gmpy2.log1p(rest)
        return [top + log] if op == "logsumexp" else [value - top - log for value in x]
    mean = gmpy2.fsum(x) / len(x) if op != "rms_norm" else 0
    variance = gmpy2.fsum([(value - mean) ** 2 for value in x]) / len(x)
    if op == "var":
        return [variance]
    root = gmpy2.sqrt(variance + float(others[-1]))
    bias = others[0] if op == "layer_norm" else np.zeros(len(x))
    return [(value - mean) / root * w + b for value, w, b in zip(x, weight, bias, strict=True)]


@for_each("name", ["f16", "f64"], FLOATS)
@pytest.mark.parametrize("op", ROWS)
def test_rows_match_mpfr(op, name):
    count = 0
    for sample in samples(op, name):
        answer = sample.answer
        for row in np.flatnonzero(answer.marked("bounded").any(-1) & (sample.x.shape[1] < SHORT)):
            with gmpy2.context(precision=160):
                results = in_mpfr(op, sample.x[row], *sample.others)
            true = np.array([float(value) for value in results])
            bounded = answer.marked("bounded")[row]
            # A subnormal f64 is rounded twice.
            assert np.all(np.abs(answer.bounds["exact"][row] - true)[bounded] <= F64.least)
            expected, dtype = answer.tensor.floats()[row], DTYPES[name]
            is_nearest = np.abs(expected - true) <= np.maximum(ulp(true, dtype) / 2, F64.least)
            assert np.all(is_nearest | (expected == rounded_to(true, dtype)))
            count += bounded.sum()
    assert count > 100


@for_each("name", ["bf16", "f64", "f8e4m3fn", "i32", "u64"], [d.name for d in OPS["prod"].takes])
@pytest.mark.parametrize("op", ["cumulative_sum", "prod"])
def test_scans_and_products_match_fractions(op, name):
    dtype, count = DTYPES[name], 0
    for sample in samples(op, name):
        for row, got in list(zip(sample.x, numbers(sample.answer.tensor), strict=True))[:8]:
            if len(row) < 128 and np.isfinite(row).all():
                terms = list(map(Fraction, row.tolist()))
                results = [math.prod(terms)] if op == "prod" else list(itertools.accumulate(terms))
                if dtype.is_a(Kind.WHOLE):
                    assert got.view(np.uint64).tolist() == [n % 2**64 for n in results]
                else:
                    odd = [from_fraction(value, dtype, "nearest_even") for value in results]
                    assert np.array_equal(got, rounded_to(np.array(odd), dtype), equal_nan=True)
                count += 1
    assert count > 20


def first_extreme(op, row):
    nans = [place for place, value in enumerate(row) if value != value]
    return nans[0] if nans else row.index((max if op == "argmax" else min)(row))


@for_each("name", ["f16", "f64", "i64", "bool"], [d.name for d in OPS["argmax"].takes])
@pytest.mark.parametrize("op", ["argmax", "argmin"])
def test_arg_reductions_match_python_and_show_faults(op, name):
    dtype, found = DTYPES[name], samples(op, name)
    for sample in found:
        assert sample.passes([[first_extreme(op, row)] for row in sample.x.tolist()])

    def place(x):
        return getattr(np, op)(x, -1, keepdims=True)

    faults = {
        "zeros": lambda x: 0,
        "the last of a tie": lambda x: x.shape[1] - 1 - place(x[:, ::-1]),
        "a dropped last element": lambda x: place(x[:, : max(x.shape[1] - 1, 1)]),
        "an index in f16": lambda x: place(x).astype("f2"),
    }
    if dtype.bits > 8:
        faults["an index of 16 bits"] = lambda x: place(x) % 2**16
        faults["half the bits"] = lambda x: place(x.astype("f4" if dtype.bits > 32 else "e") // 4)
    if dtype.is_a(Kind.FLOATS) and dtype.nan_code:
        faults["skips NaN"] = lambda x: place(np.where(x != x, np.nanmean(x), x))
    if dtype.is_a(Kind.FLOATS) and dtype.has_negative_zero:
        faults["orders the zeros"] = lambda x: place(x + np.copysign(1e-320, x))
    for fault, kernel in faults.items():
        assert not all(sample.passes(kernel(sample.x)) for sample in found), fault


def in_order(x):
    return np.cumsum(x, -1, x.dtype)[:, -1:]


def pairwise(x):
    return np.sum(x, -1, x.dtype, keepdims=True)


def two_pass(op, x, weight=None, *others, total=pairwise, fault=None):
    """In the dtype of x, with at most one fault."""
    number, n = x.dtype.type, x.shape[1]
    end = {"drops the last": max(n - 1, 1), "drops a block": n - n % 4096}.get(fault, n)

    def add_up(terms):
        if fault == "narrow accumulator":
            return in_order(terms[:, :end].astype(total)).astype(number)
        return total(terms[:, :end])

    if op in EXPONENTIALS:
        top = number(0) if fault == "no max" else x.max(-1, keepdims=True)
        top = np.maximum(top, 0) if fault == "max from zero" else top
        weights = np.exp(x - top)
        log = np.log(add_up(weights))
        if op == "logsumexp":
            return top + log
        return weights / add_up(weights) if op == "softmax" else x - top - log
    mean = add_up(x) / number(n) if op != "rms_norm" else number(0)
    variance = add_up((x - mean) * (x - mean)) / number(n - (fault == "n - 1" and n > 1))
    if fault == "one pass":
        variance = np.maximum(add_up(x * x) / number(n) - mean * mean, 0)
    if op == "var":
        return variance
    epsilon = number({"no epsilon": 0, "fixed epsilon": 1e-5}.get(fault, others[-1]))
    root = (
        np.sqrt(variance) + epsilon if fault == "epsilon outside" else np.sqrt(variance + epsilon)
    )
    y = (x - mean) / root * (number(1) if fault == "no weight" else weight)
    return y + others[0] if op == "layer_norm" and fault != "no bias" else y


def by_steps(op, x, weight=None, *others):
    """An online softmax by exp2, or Welford's variance. Each multiplies by a reciprocal."""
    number, n = x.dtype.type, x.shape[1]
    columns = x.T[:, :, None]

    def exp(x, top):
        return np.where(x == -np.inf, 0, np.exp2((x - top) * number(math.log2(math.e))))

    if op in EXPONENTIALS:
        top, total = np.full_like(columns[0], -np.inf), 0
        for column in columns:
            earlier, top = top, np.maximum(top, column)
            total = total * exp(earlier, top) + exp(column, top)
        if op == "logsumexp":
            return top + np.log(total)
        y = exp(x, top) * (1 / total) if op == "softmax" else x - top - np.log(total)
        return np.where(top != top, top, y)
    mean, squares = number(0), number(0)
    for count, column in enumerate(columns, 1):
        step = column - mean
        mean = mean + step * (1 / number(count)) if op != "rms_norm" else mean
        squares = squares + step * (column - mean)
    variance = squares * (1 / number(n))
    if op == "var":
        return variance
    scale = 1 / np.sqrt(variance + others[-1]) * weight
    return x * scale + (others[0] - mean * scale) if op == "layer_norm" else x * scale


def verdicts(op, name, kernel, working=None, lengths=(0, math.inf), check="values", **options):
    dtype = DTYPES[name]
    number = (working or (F64 if dtype is F64 else F32)).numpy
    for sample in samples(op, name, check):
        if lengths[0] <= sample.x.shape[1] <= lengths[1]:
            got = kernel(op, *(x.astype(number) for x in (sample.x, *sample.others)), **options)
            yield sample.passes(rounded_to(np.asarray(got, np.float64), dtype))


@pytest.mark.parametrize("name", FLOATS)
@pytest.mark.parametrize("op", ROWS)
def test_the_usual_implementations_pass(op, name):
    assert all(verdicts(op, name, two_pass))
    assert all(verdicts(op, name, two_pass, total=in_order))
    assert all(verdicts(op, name, by_steps, lengths=(0, 200)))


@pytest.mark.nightly
@pytest.mark.parametrize("check", ["values", "layout"])
@pytest.mark.parametrize("name", FLOATS)
@pytest.mark.parametrize("op", ROWS)
def test_they_pass_on_long_rows_and_layouts_too(op, name, check):
    assert all(verdicts(op, name, two_pass, check=check))
    assert all(verdicts(op, name, by_steps, check=check))


# The last keeps the first element of a row, for a reduction.
GROSS = [
    lambda op, x, *_: 0,
    lambda op, x, *_: 1,
    lambda op, x, *_: x[:, : 1 if OPS[op].form == "reduce" else None],
]


def faults_of(op):
    faults = ["drops the last"]
    faults += ["no max", "max from zero"] if op in EXPONENTIALS else ["n - 1"]
    faults += ["one pass"] if op in ("var", "layer_norm") else []
    faults += ["no epsilon", "fixed epsilon", "epsilon outside", "no weight"] if op in NORMS else []
    return faults + ["no bias"] * (op == "layer_norm")


@for_each("check", ["values"], ["layout"])
@pytest.mark.parametrize("name", FLOATS)
@pytest.mark.parametrize("op", ROWS)
def test_each_fault_of_a_row_fails(op, name, check):
    dtype = DTYPES[name]
    for kernel in GROSS:
        assert not all(verdicts(op, name, kernel, check=check))
    for half in {"f32": [DTYPES["f16"], BF16], "f64": [F32]}.get(name, [dtype]):
        # On the everyday rows, so that neither overflow nor a hard row does the catching.
        everyday = verdicts(op, name, two_pass, half, check=check, total=in_order)
        assert not all(itertools.islice(everyday, 6 if check == "values" else None))
        options = {"fault": "narrow accumulator", "total": half.numpy, "check": check}
        assert not all(verdicts(op, name, two_pass, **options))
    for fault in faults_of(op) if check == "values" else ["drops the last"]:
        assert not all(verdicts(op, name, two_pass, check=check, fault=fault)), fault


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_subtracting_a_rounded_logsumexp_fails(name):
    assert not all(verdicts("log_softmax", name, lambda _, x: x - two_pass("logsumexp", x)))


@pytest.mark.parametrize("name", ["f16", "f32"])
@pytest.mark.parametrize("op", ROWS)
def test_a_long_row_fails_zeros_and_a_dropped_block(op, name):
    long = {"lengths": (LONG, math.inf)}
    assert set(verdicts(op, name, GROSS[0], **long)) == {False}
    assert not all(verdicts(op, name, two_pass, fault="drops a block", **long))


def running(op, x, accumulator, order):
    """`order` is in_order, or pairwise for the steps of a parallel scan."""
    combine = np.multiply if op == "prod" else np.add
    if order is in_order and accumulator.kind is Kind.FLOAT:
        x = combine.accumulate(x.astype(accumulator.numpy), -1, accumulator.numpy).astype(float)
    elif order is in_order:
        x = x.copy()
        for place in range(1, x.shape[1]):
            x[:, place] = rounded_to(combine(x[:, place - 1], x[:, place]), accumulator)
    else:
        x = x.copy()
        for step in 2 ** np.arange((x.shape[1] - 1).bit_length()):
            x[:, step:] = rounded_to(combine(x[:, step:], x[:, :-step]), accumulator)
    return x[:, -1:] if op == "prod" else x


REAL_FLOATS = [d.name for d in OPS["prod"].takes if d.is_a(Kind.FLOATS)]


@for_each("name", [*FLOATS, "f8e5m2"], REAL_FLOATS)
@pytest.mark.parametrize("op", ["cumulative_sum", "prod"])
def test_any_order_passes_and_a_narrow_accumulator_only_if_declared(op, name):
    dtype, found = DTYPES[name], samples(op, name)
    wide, half = (F64, F32) if dtype is F64 else (F32, BF16 if dtype is F32 else dtype)
    for order in (in_order, pairwise):
        caught = False
        for sample in found:
            assert sample.passes(rounded_to(running(op, sample.x, wide, order), dtype))
            if sample.x.shape[1] < 200:
                got = rounded_to(running(op, sample.x, half, order), dtype)
                caught |= not sample.passes(got)
                if half is dtype and dtype.specials is not Specials.FINITE:
                    assert sample.passes(got, ("bounded", "accumulate"), "bound_narrow")
        assert caught


@for_each("check", ["values"], ["layout"])
@for_each("name", ["f16", "f64", "f8e4m3fn", "i32"], [d.name for d in OPS["prod"].takes])
@pytest.mark.parametrize("op", ["cumulative_sum", "prod"])
def test_a_gross_fault_of_a_scan_or_product_fails(op, name, check):
    def drops_the_last(op, x):
        x = np.concatenate([x[:, :-1], np.full_like(x[:, :1], op == "prod")], -1)
        results = np.prod(x, -1, keepdims=True) if op == "prod" else np.cumsum(x, -1)
        return results if x.dtype.kind in "iu" else rounded_to(results, DTYPES[name])

    for kernel in (*GROSS, drops_the_last):
        assert not all(sample.passes(kernel(op, sample.x)) for sample in samples(op, name, check))
