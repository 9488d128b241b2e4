"""Stochastic rounding, with the caller's random bits and with the backend's own."""

import json
import re
from pathlib import Path

import pytest

BACKEND = Path(__file__).with_name("random_backend.py")
CAST = "cast/f32/bf16/values"
WITH_BITS = "cast_stochastic/f16/f8e4m3fn"


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    path = tmp_path_factory.mktemp("stochastic") / "profile.yaml"
    path.write_text("rules:\n  - rounding: stochastic\n")
    return path


@pytest.fixture(scope="module")
def run(results, pack):
    def run(*arguments, status, **options):
        pairs = (part for item in options.items() for part in ("--option", "{}={}".format(*item)))
        flags = ("--backend", BACKEND, "--oracle", pack, "--jobs", 1, *pairs)
        return results(*flags, *arguments, status=status)["cases"]

    return run


def seeds(few):
    return pytest.mark.parametrize(
        "seed",
        [*range(few), *(pytest.param(n, marks=pytest.mark.nightly) for n in range(few, 100))],
    )


@seeds(2)
def test_a_correct_backend_passes_on_any_seed(run, profile, seed):
    """The seed also picks the variant, and the map from given bits to results."""
    form = "abc"[seed % 3]
    ids = (CAST, "add/f16/f16/values", WITH_BITS)
    cases = run("--profile", profile, *ids, status=0, seed=seed, form=form)
    assert [case["status"] for case in cases] == ["declared"] * 2 + ["passed"] * 2
    assert [case["departures"] for case in cases[:2]] == [{"rounding": "stochastic"}] * 2
    assert cases[2]["choices"]["stochastic"] == form
    assert not [case["id"] for case in cases if case.get("unchecked")]


def test_thirteen_bits_are_enough(run, profile):
    cases = run("--profile", profile, "cast/f32/f8e4m3fn", status=0, bits=13)
    assert [case["status"] for case in cases] == ["declared"] * 2
    assert not cases[1].get("varies_with_threads")


@pytest.mark.parametrize(
    ("bits", "form"),
    [
        (8, "c"),
        *(
            pytest.param(bits, form, marks=pytest.mark.nightly)
            for bits in range(2, 11)
            for form in "abc"
            if (bits, form) != (8, "c")
        ),
        pytest.param(11, "a", marks=pytest.mark.nightly),
    ],
)
def test_a_generator_with_too_few_bits_is_named(run, profile, bits, form):
    (case,) = run("--profile", profile, CAST, status=1, bits=bits, form=form)
    assert case["cause"] == "too_few_random_bits"
    assert f"random bits, {bits}:" in case["explanation"]
    assert case["classes"][0]["varies"]


@pytest.mark.parametrize(
    ("fault", "cause", "check"),
    [
        pytest.param("negative", "biased_negative", "values", marks=pytest.mark.nightly),
        pytest.param("tail", "biased_tail", "values", marks=pytest.mark.nightly),
        ("one_for_a_call", "shared_random_bits", "values"),
        ("reseeds", "repeated_random_bits", "values"),
        pytest.param("coin", "biased", "values", marks=pytest.mark.nightly),
        pytest.param("subnormal", "biased_subnormal", "values", marks=pytest.mark.nightly),
        pytest.param("strides", "biased_view", "layout", marks=pytest.mark.nightly),
        pytest.param("one_for_a_vector", "shared_random_bits", "values", marks=pytest.mark.nightly),
    ],
)
def test_a_faulty_generator_is_named(run, profile, fault, cause, check):
    (case,) = run("--profile", profile, f"cast/f32/f8e5m2/{check}", status=1, fault=fault)
    assert case["cause"] == cause
    assert case["examples"]


@pytest.mark.parametrize(
    "rounding", ["nearest_even", pytest.param("toward_zero", marks=pytest.mark.nightly)]
)
def test_a_fixed_rounding_is_not_stochastic(results, pack, profile, rounding):
    flags = ("--backend", "reference", "--option", f"rounding={rounding}", "--oracle", pack)
    ids = ("cast/f16/f32/values", CAST, "multiply/f16/f16/values")
    cases = results(*flags, "--profile", profile, *ids, status=1)["cases"]
    assert [case.get("cause") for case in cases] == [None] + [f"rounding={rounding}"] * 2


@pytest.mark.sanitize
def test_the_tests_of_a_generator_under_the_sanitizers(results, pack, profile):
    flags = ("--backend", "reference", "--oracle", pack, "--profile", profile)
    cases = results(*flags, "add/f16/f16/values", WITH_BITS, status=1)["cases"]
    assert [case["status"] for case in cases] == ["failed", "passed", "passed"]


@pytest.mark.nightly
def test_odds_that_are_not_tested_are_reported(run, profile):
    ids = ("sum/bf16/values", "exp/f16/values", "matmul/bf16/bf16/values")
    for case in run("--profile", profile, *ids, status=0):
        assert "the odds are not tested" in " ".join(case["unchecked"]), case["id"]


def test_it_is_named_and_drafted_without_a_profile(run, dtcheck, pack, tmp_path):
    known = tmp_path / "known.yaml"
    (case,) = run(CAST, "--write-known", known, status=None)
    assert case["cause"] == "rounding=stochastic"
    assert case["profile_line"] == "- {select: cast/f32/bf16, rounding: stochastic}"
    assert run(CAST, "--known", known, status=0, seed=1)[0]["status"] == "known"
    former = {"select": CAST, "cause": "stochastic_rounding", "reason": "on purpose"}
    known.write_text(json.dumps({"known": [former]}))
    assert run(CAST, "--known", known, status=0)[0]["status"] == "known"
    draft = dtcheck("probe", "--backend", BACKEND, "--oracle", pack, CAST).stdout
    assert "rounding: stochastic" in draft


def test_it_is_named_in_sums_and_products(run):
    for case in run("sum/bf16/values", "matmul/bf16/bf16/values", status=1):
        assert case["cause"] == "rounding=stochastic"
        assert "odds were not tested" in case["explanation"]


@pytest.mark.nightly
def test_it_is_named_beside_flushing(run):
    (case,) = run("cast/f32/f8e5m2/values", status=1, fault="flushes")
    assert case["cause"] == "rounding=stochastic,subnormals=flush_outputs"


@pytest.mark.parametrize(
    "options", [{"fault": "flaky"}, pytest.param({"bits": 4}, marks=pytest.mark.nightly)]
)
def test_it_is_not_the_cause_of_another_fault(run, options):
    (case,) = run("cast/f32/f8e5m2/values", status=1, **options)
    assert "rounding=stochastic" not in json.dumps(case)
    assert ("too_few_random_bits" in case["explanation"]) == ("bits" in options)


@pytest.mark.parametrize(
    ("takes", "bits"), [(13, 12), pytest.param(32, 8, marks=pytest.mark.nightly)]
)
def test_a_backend_with_one_bit_count_is_still_checked(run, takes, bits):
    stem = "cast_stochastic/f32/f16"
    values, layout = run(stem, status=1, takes=takes, bits=bits, fault="ignores_strides")
    assert values["cause"] == "too_few_random_bits"
    assert re.search(rf"\b{bits}( of 13|:)", values["explanation"])
    assert layout["status"] == "failed"
    assert min(values["skipped_calls"], layout["skipped_calls"]) > 0


def test_eval_takes_the_random_bits(dtcheck, refusal):
    command = ("eval", "cast_stochastic", "f32:1.03125", "--to", "f8e4m3fn", "--bit-count")
    assert "0x38" in dtcheck(*command, 4, "u32:11").stdout
    assert "0x39" in dtcheck(*command, 4, "u32:12").stdout
    assert "more than 4 bits" in refusal(*command, 4, "u32:16")
    assert "from 1 to 32" in refusal(*command, 33, "u32:0")
