"""An entry of a profile that governs nothing is pointed out."""

import pytest


@pytest.fixture
def warnings(results, pack):
    def run(profile):
        flags = "--backend", "reference", "--oracle", pack, "--profile", profile
        return results(*flags, "cast/u8/u8/values").get("warnings", [])

    return run


@pytest.mark.parametrize(
    ("entries", "said"),
    [
        (["{select: floor, rounding: ties_away}"], ":2: rounding governs nothing"),
        (["{select: round, rounding: up}"], ":2: rounding governs nothing"),
        (["{select: cast/f32/i8, cast_via: f16}"], ":2: cast_via governs nothing"),
        (["{select: add/i32/i32, subnormals: flush_both}"], ":2: subnormals governs nothing"),
        (["{select: add, division: reciprocal}"], ":2: division governs nothing"),
        (["{select: block_quantize/*/q4_0, mxfp4_ties: even}"], ":2: mxfp4_ties governs nothing"),
        (["{select: sum/i32, accumulate: narrow}"], ":2: accumulate governs nothing"),
        (["{select: [add, sqrt/c64], rounding: up}"], '"sqrt/c64" matches no case'),
        (["{select: add/f32, rounding: up}", "{select: add, rounding: down}"], "override"),
    ],
)
def test_an_entry_that_governs_nothing(warnings, written, entries, said):
    text = "rules:\n" + "".join(f"  - {entry}\n" for entry in entries)
    (warning,) = warnings(written("mine.yaml", text))
    assert "mine.yaml" in warning and said in warning


@pytest.mark.parametrize(
    "entry",
    [
        "{select: round, rounding: ties_away}",
        "{select: divide/i32/i32, division: reciprocal}",
        "{select: cast/f64/bf16, cast_via: f32}",
        "{select: matmul/f32, accumulate: tf32}",
        "{select: block_quantize/f32/q8_0, q8_0_encoder: x86}",
        "{select: block_dequantize/q4_k, zero_sign: ordered}",
    ],
)
def test_an_entry_for_cases_that_did_not_run(warnings, written, entry):
    assert warnings(written("mine.yaml", f"rules: [{entry}]")) == []


def test_every_entry_of_a_stock_profile_governs_something(warnings, root):
    profiles = list(root.glob("backends/**/*.profile.yaml"))
    assert profiles
    assert [warning for profile in profiles for warning in warnings(profile)] == []
