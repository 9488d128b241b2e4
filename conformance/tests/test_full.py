"""The sweeps that --full adds. test_huge.py has its other cases."""

import json

import pytest

from dtcheck.oracle.manifest import write_pack_manifest

SWEEP = "cast/f32/bf16/sweep"


def test_a_sweep_checks_every_input_and_counts_no_replacement(results):
    cases = results("--backend", "cpu", SWEEP, "cast/i32/f8e8m0/sweep")["cases"]
    # The hard values come on top. Zero and the negative numbers are open in f8e8m0.
    for case, inputs in zip(cases, (2**31 - 1, 2**32), strict=True):
        assert (case["status"], "unchecked" in case) == ("passed", False)
        assert inputs <= case["checked"] < inputs + 2**20


def test_a_sweep_finds_one_wrong_input_that_the_default_cases_miss(results, misbehaving):
    results(*misbehaving("one_input"), "cast/f32/bf16")
    (case,) = results(*misbehaving("one_input"), SWEEP, status=1)["cases"]
    (example,) = case["examples"]
    assert example["inputs"][0].startswith("f32:0x3c6ef362")
    assert (example["expected"][:11], example["actual"][:11]) == ("bf16:0x3c6f", "bf16:0x3c6e")
    assert case["unchecked"] == ["the sweep stopped at its first failure"]


def test_a_wrong_checksum_is_not_blamed_on_the_backend(dtcheck, results, tmp_path):
    pack = tmp_path / "pack"
    dtcheck("oracle", "--out", pack, "cast/f32/bf16")
    record = json.loads((pack / "calls.jsonl").read_text().splitlines()[-1])
    with (pack / "arrays.bin").open("r+b") as arrays:
        arrays.seek(record["sweep"]["checksums"]["reference"])
        arrays.write(bytes(8))
    places = json.loads((pack / "manifest.json").read_text())["cases"]
    write_pack_manifest(pack, places, every_case=False)  # as if the oracle had computed it so
    (case,) = results("--backend", "cpu", "--oracle", pack, SWEEP, status=1)["cases"]
    assert case["cause"] == "oracle_mismatch"


@pytest.mark.nightly
def test_a_declared_departure_is_sampled(results, misbehaving, written):
    profile = written("p.yaml", "rules: [{select: cast, rounding: toward_zero}]")
    (case,) = results(*misbehaving("truncates"), "--profile", profile, SWEEP)["cases"]
    assert (case["status"], case["sampled"]) == ("declared", True)
    assert 2**26 <= case["checked"] < 2**27
    assert "sampled, one chunk in 64" in case["unchecked"][0]


@pytest.fixture
def pack_without_checksums(dtcheck, tmp_path):
    """A version 1 pack whose sweep gives its inputs alone, as that of a bounded function does."""
    made, pack = tmp_path / "made", tmp_path / "pack"
    dtcheck("oracle", "--out", made, "cast/f32/bf16")
    pack.mkdir()
    arrays = (made / "arrays.bin").rename(pack / "arrays.bin")
    calls, cases = "", {}
    for record in map(json.loads, (made / "calls.jsonl").read_text().splitlines()):
        record.pop("checksummed", None)
        record.get("sweep", {}).pop("checksums", None)
        cases[record["id"]] = [len(calls), len(json.dumps(record))]
        calls += json.dumps(record) + "\n"
    (pack / "calls.jsonl").write_text(calls)
    sizes = {"calls_bytes": len(calls), "arrays_bytes": arrays.stat().st_size}
    manifest = {"format": "dtcheck-pack", "version": 1, "oracle": "made", "cases": cases, **sizes}
    (pack / "manifest.json").write_text(json.dumps(manifest))
    return pack


def test_a_sweep_without_checksums_is_compared_with_the_reference(
    results, misbehaving, pack_without_checksums
):
    flags = *misbehaving("late_input"), "--oracle", pack_without_checksums
    (case,) = results(*flags, SWEEP, status=1)["cases"]
    assert (case["wrong"], case["examples"][0]["inputs"][0][:14]) == (1, "f32:0xed6ef362")
    assert 2**24 < case["checked"] < 2**25


@pytest.mark.nightly
def test_a_sweep_without_checksums_is_never_sampled(
    results, misbehaving, written, pack_without_checksums
):
    profile = written("p.yaml", "rounding: toward_zero")
    flags = *misbehaving("truncates"), "--oracle", pack_without_checksums, "--profile", profile
    (case,) = results(*flags, SWEEP)["cases"]
    assert (case["status"], "sampled" in case, case["checked"] > 2**32) == ("declared", False, True)


@pytest.mark.parametrize("how", ["declines_blocks", "declines_later", "declines_once"])
def test_a_sweep_that_the_backend_declines_is_skipped(results, misbehaving, how):
    passed, skipped = results(*misbehaving(how), "cast/bf16/f32/values", SWEEP)["cases"]
    assert (skipped["status"], skipped["reason"]) == ("skipped", "not this size")
    assert "a block that the backend declined" in skipped["unchecked"][0]
    assert passed["status"] == "passed"


@pytest.mark.parametrize(
    ("how", "examples"),
    [("wrong_and_declines", 0), ("wrong_and_declines_once", 1), ("wrong_then_declines", 1)],
)
def test_a_declined_block_does_not_hide_a_wrong_one_before_it(results, misbehaving, how, examples):
    (case,) = results(*misbehaving(how), SWEEP, status=1)["cases"]
    assert case["cause"] not in ("oracle_mismatch", "not_repeatable")
    assert len(case.get("examples", [])) == examples


def test_an_error_in_one_block_is_an_error(results, misbehaving):
    (case,) = results(*misbehaving("errs_later"), SWEEP, status=1)["cases"]
    assert (case["cause"], "not this size" in case["explanation"]) == ("error", True)
