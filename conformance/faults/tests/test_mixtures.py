"""Seeded random mixtures of two or three planted faults. docs/faults.md gives the method."""

import csv
import random
from pathlib import Path
from typing import NamedTuple

import pytest

FOLDER = Path(__file__).parents[1]
TABLE = csv.DictReader((FOLDER / "tests" / "faults.csv").read_text().splitlines())
CAUSES = {row["name"]: row["cause"] for row in TABLE} | {
    "spoils_tail": "tail",
    "spoils_long_calls": "long",
    "spoils_reversed": "reversed",
    "spoils_transposed": "transposed",
    "spoils_at_random": "not_repeatable",
    "refuses_high_rank": "error",
}

# What each fault changes. Two that change the same thing are not mixed, since one would replace the
# other. Where one step calls another, the outer comes first.
CHANGES = {
    "nan_becomes_inf": "nan",
    "loses_negative_zero": "zero",
    "flushes_outputs": "subnormal",
    "flushes_inputs": "subnormal",
    "subnormals_gain_a_one": "subnormal",
    "truncates_subnormals": "subnormal directed",
    "overflows_early": "overflow",
    "overflow_clamps": "overflow",
    "truncates": "rounding directed overflow",
    "rounds_up": "rounding directed overflow",
    "rounds_down": "rounding directed overflow",
    "ties_away": "rounding",
    "ties_up": "rounding",
    "no_sticky_bit": "rounding",
    "casts_via_f32": "via",
    "saturates_integers": "overflow",
    "floor_divide_truncates": "division",
    "quantizes_by_reciprocal": "division",
    "narrow_code_range": "overflow",
    "mx_elements_overflow": "overflow",
    "sum_drops_tail": "tail",
    "empty_sum_is_nan": "empty",
    "spoils_tail": "tail",
    "spoils_long_calls": "long",
    "spoils_reversed": "reversed",
    "spoils_transposed": "transposed",
    "spoils_at_random": "random",
    "refuses_high_rank": "error",
}

FLOATS = "nan_becomes_inf loses_negative_zero flushes_outputs overflow_clamps"
ROUNDING = "truncates rounds_up rounds_down ties_away"
NARROWING = f"{FLOATS} {ROUNDING} truncates_subnormals overflows_early"
PLACES = "spoils_tail spoils_long_calls spoils_reversed spoils_transposed refuses_high_rank"
# The faults that each case is drawn from. Each fails that case when it is planted alone.
CASES = {
    "cast/f32/f16/values": f"{NARROWING} ties_up no_sticky_bit spoils_at_random",
    "cast/f32/bf16/values": f"{NARROWING} ties_up no_sticky_bit flushes_inputs",
    "cast/f64/f32/values": f"{NARROWING} ties_up no_sticky_bit spoils_at_random",
    "cast/f64/f16/values": f"{FLOATS} ties_away casts_via_f32 overflows_early",
    "multiply/f32/f32/values": f"{FLOATS} {ROUNDING} subnormals_gain_a_one spoils_at_random",
    "multiply/bf16/bf16/values": f"{FLOATS} {ROUNDING} flushes_inputs truncates_subnormals",
    "divide/f32/f32/values": f"{FLOATS} truncates rounds_up flushes_inputs",
    "quantize/f32/qint8/values": f"{ROUNDING} quantizes_by_reciprocal narrow_code_range",
    "mx_quantize/f32/f8e4m3fn/values": "ties_away ties_up loses_negative_zero mx_elements_overflow",
    "cast/f16/bf16/layout": f"{PLACES} nan_becomes_inf loses_negative_zero truncates",
    "add/f16/f16/layout": f"{PLACES} nan_becomes_inf truncates flushes_outputs overflow_clamps",
    "add/i16/i16/layout": f"{PLACES} saturates_integers spoils_at_random",
    "floor_divide/i64/i64/layout": f"{PLACES} floor_divide_truncates",
    "sum/f64/layout": "sum_drops_tail empty_sum_is_nan spoils_reversed refuses_high_rank",
}
NUMPY_NAMES = {"f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64"} | {
    "i16": "int16",
    "i64": "int64",
    "qint8": "int8",
    "f8e4m3fn": "float8_e4m3fn",
}


class Mixture(NamedTuple):
    case: str
    faults: tuple[str, ...]


def draw(count, seed):
    """Distinct mixtures. The cases take turns, until one has no more."""
    chance, found = random.Random(seed), {}
    while len(found) < count:
        for case, names in CASES.items():
            for _ in range(20):
                faults = chance.sample(names.split(), chance.choice((2, 3)))
                changes = [each for fault in faults for each in CHANGES[fault].split()]
                mixture = Mixture(case, tuple(each for each in CHANGES if each in faults))
                if len(set(changes)) == len(changes) and mixture not in found:
                    found[mixture] = None
                    break
    return list(found)[:count]


def run_all(results, pack, mixtures):
    """Each mixture with its case's result. Those of different cases share a run."""
    left = list(mixtures)
    while left:
        batch = {mixture.case: mixture for mixture in reversed(left)}
        arguments = ["--backend", FOLDER / "mixed.py", "--oracle", pack, "--jobs", 1, *batch]
        for case, mixture in batch.items():
            key = "/".join(NUMPY_NAMES.get(part, part) for part in case.split("/")[:-1])
            arguments += ["--option", f"{key}={'+'.join(mixture.faults)}"]
            left.remove(mixture)
        run = results(*arguments, status=1, env={"OPENBLAS_NUM_THREADS": "1"})
        yield from ((batch[case["id"]], case) for case in run["cases"])


def is_named(mixture, case):
    """Whether the classes name each of the faults, and nothing else."""
    planted = {CAUSES[fault] for fault in mixture.faults}
    named = [{each["cause"], *each.get("also", ())} for each in case.get("classes", ())]
    return all(names & planted for names in named) and planted <= set().union(*named)


@pytest.fixture(scope="module")
def pack(dtcheck):
    return dtcheck("oracle").stdout.strip()


@pytest.mark.parametrize("count", [14, pytest.param(200, marks=pytest.mark.nightly)])
def test_every_mixture_is_caught_and_nine_in_ten_are_named(results, pack, count):
    outcomes = list(run_all(results, pack, draw(count, seed=13)))
    misnamed = [
        (*mixture, case.get("cause")) for mixture, case in outcomes if not is_named(mixture, case)
    ]
    print(f"{count - len(misnamed)} of {count} are named", *misnamed, sep="\n")
    assert [case["status"] for _, case in outcomes] == ["failed"] * count
    assert len(misnamed) <= count // 10


@pytest.mark.nightly
def test_each_fault_fails_its_cases_alone(results, pack):
    alone = [Mixture(case, (fault,)) for case, names in CASES.items() for fault in names.split()]
    assert {case["status"] for _, case in run_all(results, pack, alone)} == {"failed"}
