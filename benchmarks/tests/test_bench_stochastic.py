"""`dtcheck bench` on stochastic rounding."""

import pytest

WITH_BITS = "cast_stochastic/f32/f8e4m3fn"


@pytest.fixture
def verdicts(bench, root, tmp_path):
    profile = tmp_path / "profile.yaml"
    profile.write_text("rules:\n  - rounding: stochastic\n")

    def run(backend, *options, status):
        flags = ("--profile", profile, "--elements", 70000, "--min-time", 0.001, *options)
        runs = bench(*flags, WITH_BITS, "cast/f32/bf16", backend=root / backend, status=status)[2]
        said = {
            name: run[0].get("label") or run[0].get("error_message") for name, run in runs.items()
        }
        return [said[f"{kernel}/elements:70000"] for kernel in (WITH_BITS, "cast/f32/bf16")]

    return run


def test_any_map_of_the_bits_and_a_generator_are_verified(verdicts):
    assert verdicts("conformance/tests/random_backend.py", status=0) == ["verified"] * 2


def test_neighbours_with_the_wrong_odds_are_not(verdicts):
    said = verdicts("conformance/faults/backend.py", "--option", "fault=inverts_odds", status=1)
    assert all("wrong odds" in each for each in said), said
