"""`cast_via` through a 16-bit float, and the ties of `round`."""

import pytest

ROUND = "round/f16/values"
AWAY = ("--backend", "reference", "--option", "rounding=ties_away")
EVEN = ("--backend", "reference")


@pytest.mark.parametrize("via", ["f16", "bf16"])
def test_a_cast_through_a_16_bit_float_is_named(results, via):
    backend = ("--backend", "reference", "--option", f"cast_via={via}")
    (case,) = results(*backend, "cast/f32/f8e4m3fn/values", status=1)["cases"]
    assert case["cause"] == f"cast_via={via}"
    assert f"through {via}" in case["explanation"]


def test_round_obeys_ties_away(dtcheck, results):
    done = dtcheck("eval", "round", "f32:-2.5", "--rule", "rounding=ties_away")
    assert done.stdout.startswith("f32:0xc0400000 ")
    (case,) = results(*AWAY, ROUND, status=1)["cases"]
    assert case["cause"] == "rounding=ties_away"


@pytest.mark.parametrize("select", ["round", "round/f16", "[cast, round]"])
def test_an_entry_that_names_round_pins_its_ties(results, written, select):
    profile = ("--profile", written("mine.yaml", f"- {{select: {select}, rounding: ties_away}}"))
    assert results(*AWAY, *profile, ROUND)["cases"][0]["status"] == "declared"
    (case,) = results(*EVEN, *profile, ROUND, status=1)["cases"]
    assert case["cause"] == "rounding=nearest_even"


@pytest.mark.parametrize(
    "text", ["rounding: ties_away", "- {select: '*/f16', rounding: ties_away}"]
)
def test_a_broad_entry_allows_either_tie_of_round(results, written, text):
    profile = ("--profile", written("mine.yaml", text))
    assert results(*AWAY, *profile, "round/f16")["cases"][0]["status"] == "declared"
    assert results(*EVEN, *profile, "round/f16")["verdict"] == "conforms"
    results(*EVEN, *profile, "add/f16/f16/values", status=1)
