"""`cast_stochastic` against gfloat, and what its inputs are meant to show."""

from functools import cache

import gfloat
import numpy as np
import pytest
from gfloat import formats

from dtcheck.oracle.cases import stochastic as inputs
from dtcheck.oracle.compute import compute
from dtcheck.oracle.rules import Rules
from dtcheck.oracle.stochastic import counts, fractions

FORMATS = {
    "bf16": formats.format_info_bfloat16,
    "f16": formats.format_info_binary16,
    "f8e4m3fn": formats.format_info_ocp_e4m3,
    "f8e5m2": formats.format_info_ocp_e5m2,
    "f6e2m3": formats.format_info_ocp_e2m3,
    "f6e3m2": formats.format_info_ocp_e3m2,
    "f4e2m1": formats.format_info_ocp_e2m1,
}
MODES = {
    "a": gfloat.RoundMode.StochasticFastest,
    "b": gfloat.RoundMode.StochasticFast,
    "c": gfloat.RoundMode.Stochastic,
}
CASES = {case.id: cache(case.checks) for case in inputs.cases() if case.id.endswith("/values")}


@pytest.mark.parametrize("variant", MODES)
@pytest.mark.parametrize("target", FORMATS)
@np.errstate(all="ignore")
def test_the_oracle_agrees_with_gfloat(target, variant):
    for call, _ in CASES[f"cast_stochastic/f32/{target}/values"]():
        x, bits = call.inputs[0].floats(), call.inputs[1].integers().astype(np.int64)
        has_overflow = call.dtype.bits >= 8
        expected = gfloat.round_ndarray(
            FORMATS[target], x, MODES[variant], not has_overflow, bits, call.bit_count
        )
        (answer,) = compute(call, Rules(stochastic=variant))
        pinned = ~answer.marked("open")
        np.testing.assert_array_equal(answer.tensor.floats()[pinned], expected[pinned])


def test_each_bit_count_needs_its_lowest_bit_and_tells_the_variants_apart():
    for name, checks in CASES.items():
        for call, _ in checks():
            if call.draws != 2**call.bit_count:
                continue
            x = call.inputs[0].floats()
            a, b, c = (counts(x, call.dtype, call.bit_count, variant) for variant in "abc")
            source = call.inputs[0].dtype
            dropped = max(
                source.precision - call.dtype.precision, np.log2(call.dtype.least / source.least)
            )
            assert call.bit_count > dropped or (a % 2 == 1).any(), (name, call.bit_count)
            if call.bit_count < min(dropped, 20):
                assert (a != c).any(), (name, call.bit_count)
                assert (b != c).any(), (name, call.bit_count)
            if call.bit_count <= 8 and "f16/bf16" not in name:
                inexact = x[fractions(x, call.dtype) > 0]
                kinds = {(v < 0, abs(v) < call.dtype.least_normal) for v in inexact}
                assert len(kinds) == 4, (name, call.bit_count)
