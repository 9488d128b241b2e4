"""The small products that the runner enlarges. Each must show every fault on its diagonal, since a
product of one row and one column has no other element."""

import numpy as np
import pytest

from dtcheck.oracle.cases import scaled_sizes, sizes
from dtcheck.oracle.cases.hard_lines import exponents, precision
from dtcheck.oracle.compute import compute
from dtcheck.oracle.dtypes import DTYPES, F64, Kind
from dtcheck.oracle.elementwise import numbers
from dtcheck.oracle.rounding import rounded_to, ulp

PLAIN = ["f16/f16", "bf16/bf16", "f32/f32", "f64/f64", "f8e4m3fn/f8e4m3fn", "f8e5m2/f8e5m2"]
PLAIN += ["f16/f32", "f32/f16", "bf16/f32", "f32/bf16"]
SCALED = ["f8e4m3fn/f8e4m3fn/bf16", "f8e5m2/f8e4m3fn/f32", "f16/f16/bf16", "bf16/i8/f16"]


def with_bits(x, bits, to_integer=np.rint):
    fraction, exponent = np.frexp(x)
    return np.ldexp(to_integer(np.ldexp(fraction, bits)), exponent - bits)


def narrowed(x, dtype):
    return with_bits(x, precision(dtype) - (4 if dtype.bits >= 32 else 1))


def flushed(x, dtype):
    return np.where(np.abs(x) < 2.0 ** exponents(dtype)[0], 0, x)


def of_less_range(x, dtype):
    return np.where(np.abs(x) >= 2.0 ** (exponents(dtype)[1] // 4), np.inf, x)


def in_order(terms, store):
    total = np.zeros(len(terms))
    for column in terms.T:
        total = store(total + column)
    return total


def in_two_splits(terms, dtype):
    return sum(rounded_to(half.sum(1), dtype) for half in np.array_split(terms, 2, 1))


def biased(sign):
    def add(terms, dtype):
        total = terms.sum(1)
        return total + sign * (ulp(total, dtype) / 16 if dtype.bits < 32 else total * 2.0**-22)

    return add


OPERAND_FAULTS = (narrowed, flushed, of_less_range)
SUM_FAULTS = {
    "short": lambda terms, dtype: in_order(
        terms, lambda x: with_bits(x, 52 if dtype is F64 else 23)
    ),
    "narrow": lambda terms, dtype: in_order(terms, lambda x: rounded_to(x, dtype)),
    "splits": in_two_splits,
    "truncates": lambda terms, dtype: with_bits(terms.sum(1), dtype.precision, np.trunc),
    "bias up": biased(1),
    "bias down": biased(-1),
    "constant": lambda terms, dtype: terms.sum(1) + max(dtype.least, 2.0**-60),
}
NEED_A_NARROW_RESULT = {"narrow", "splits", "truncates"}


def sources(stem):
    dtypes = [DTYPES[name] for name in stem.split("/")]
    if len(dtypes) == 3:
        return list(scaled_sizes.scaled_matmul_calls(*dtypes))[:-1]
    return [call for call in sizes.matmul_calls(*dtypes) if call.enlarge_to]


def diagonal_terms(call, change=lambda side, x: x):
    factors = [change(side, numbers(x) * 1.0) for side, x in enumerate(call.inputs[:2])]
    for side, scale in enumerate(np.atleast_2d(numbers(x)) for x in call.inputs[2:]):
        blocks = np.ones(np.array(factors[side].shape) // scale.shape)
        factors[side] = factors[side] * np.kron(scale, blocks)
    return factors[0] * factors[1].T[: len(factors[0])]


@pytest.mark.parametrize("stem", PLAIN + SCALED)
@np.errstate(all="ignore")
def test_each_fault_changes_a_pinned_result_of_the_diagonal(stem):
    for call in sources(stem):
        (answer,) = compute(call)
        dtype, pinned = answer.tensor.dtype, ~np.diag(answer.marked("bounded"))

        def shows(sums, answer=answer, dtype=dtype, pinned=pinned):
            return (rounded_to(sums, dtype) != np.diag(answer.tensor.floats()))[pinned].any()

        assert not shows(diagonal_terms(call).sum(1))
        for name, add in SUM_FAULTS.items():
            if dtype.bits < 32 or name not in NEED_A_NARROW_RESULT:
                assert shows(add(diagonal_terms(call), dtype)), (name, call.inputs[0].shape)
        for side, operand in enumerate(call.inputs[:2]):
            for fault in OPERAND_FAULTS[: 1 if operand.dtype.is_a(Kind.INTEGERS) else None]:
                if fault is not narrowed and operand.dtype.emax > dtype.emax:
                    continue

                def change(at, x, side=side, fault=fault, operand=operand):
                    return fault(x, operand.dtype) if at == side else x

                assert shows(diagonal_terms(call, change).sum(1)), (fault, side, operand.shape)


@pytest.mark.parametrize("stem", ["i8/i8", "u8/i8", "u8/u8"])
def test_bytes_pass_16_bits_in_pairs_and_24_bits_in_a_large_product(stem):
    small, large = ([numbers(x).astype(np.int64) for x in call.inputs] for call in sources(stem))
    pairs = (small[0] * small[1].T).reshape(-1, 2).sum(1)
    assert pairs.max() >= 2**15
    sums = (large[0] * large[1].T).sum(1)
    assert (sums.astype(np.float32).astype(np.int64) != sums).any()
