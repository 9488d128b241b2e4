"""`dtcheck probe` on products and sums, and the accumulator as a cause. See also test_probe.c."""

import json
from pathlib import Path

import pytest

F8 = "scaled_matmul/f8e4m3fn/f8e4m3fn/f32"
H100 = "keeps 13 fraction bits in blocks of 32, as H100 f8 does"


@pytest.fixture
def summing(pack):
    """The flags that run summing_backend.py with these options."""

    def flags(**options):
        pairs = (part for item in options.items() for part in ("--option", "{}={}".format(*item)))
        backend = Path(__file__).with_name("summing_backend.py")
        return ("--backend", backend, "--oracle", pack, "--jobs", 1, *pairs)

    return flags


@pytest.fixture
def probe(dtcheck, tmp_path):
    """Probes the `values` case of a stem, and gives the profile's path and the case."""

    def run(flags, stem):
        profile, stored = tmp_path / "probed.yaml", tmp_path / "probed.json"
        dtcheck("probe", *flags, "--output", profile, "--json", stored, f"{stem}/values")
        (case,) = json.loads(stored.read_text())["cases"]
        return profile, case

    return run


def test_a_short_unit_is_the_cause_and_its_entry_makes_the_run_pass(summing, probe, results):
    profile, case = probe(summing(), F8)
    assert case["cause"] == "accumulator=block:32/fraction_bits:13"
    assert case["explanation"] == f"It {H100}."
    assert case["profile_line"].endswith("accumulator: {block: 32, fraction_bits: 13}}")
    assert [found["gpus"] for found in case["accumulation"]] == [["H100 f8"]]
    text = profile.read_text()
    assert text.count("accumulator: {block: 32, fraction_bits: 13}\n") == 1 and H100 in text
    run = results(*summing(), "--profile", profile, f"{F8}/values")
    assert run["cases"][0]["status"] == "declared" and "warnings" not in run
    assert run["cases"][0]["checked"] == case["checked"]


def test_a_declaration_that_is_too_generous_fails_with_the_true_model(summing, results, written):
    profile = written("profile.yaml", "accumulator: h100")
    flags = summing(block=12, bits=11, every=96)
    (case,) = results(*flags, "--profile", profile, f"{F8}/values", status=1)["cases"]
    assert case["cause"] == "accumulator=block:12/fraction_bits:11/promote_every:96"
    assert "f32 every 96 terms" in case["explanation"] and " as " not in case["explanation"]


@pytest.mark.parametrize(
    ("stem", "block", "bits", "gpus"),
    [
        ("scaled_matmul/f16/f16/f16", 4, 23, ["V100 f16"]),
        ("scaled_matmul/bf16/bf16/f32", 8, 24, ["A100 bf16", "Ada bf16"]),
        ("scaled_matmul/f8e4m3fn/f8e5m2/f16", 16, 13, ["Ada f8"]),
        ("scaled_matmul/f16/f16/f32", 16, 25, ["H100 f16", "B200 f16"]),
        ("scaled_matmul/f8e5m2/f8e5m2/bf16", 32, 25, ["B200 f8"]),
    ],
)
def test_known_gpus_are_named(summing, probe, stem, block, bits, gpus):
    profile, case = probe(summing(block=block, bits=bits), stem)
    assert case["accumulation"][0]["gpus"] == gpus
    assert f"accumulator: {{block: {block}, fraction_bits: {bits}}}" in profile.read_text()
    assert case["status"] == "passed" or bits < 23


@pytest.mark.parametrize(
    ("options", "stem", "keys"),
    [
        ({"how": "f32", "lanes": 8}, "sum/f32", "cuts: sum, lanes: 8"),
        ({"how": "pairwise"}, "sum/bf16", "cuts: sum, order: pairwise"),
        ({"how": "f32"}, "matmul/f32/f32", "cuts: products"),
    ],
)
def test_the_order_of_f32_additions_is_found(summing, probe, options, stem, keys):
    (found,) = probe(summing(**options), stem)[1]["accumulation"]
    assert found["model"] == f"{{block: 1, fraction_bits: 23, rounding: nearest_even, {keys}}}"
    assert found["fit"] == "all"


@pytest.mark.parametrize(("how", "bits"), [("shuffled", 23), ("floor", 13)])
def test_it_says_when_no_model_fits(summing, probe, how, bits):
    profile, case = probe(summing(how=how), "matmul/f16/f16")
    text = profile.read_text()
    assert f"No model fits. It keeps {bits} fraction bits" in text and "accumulator:" not in text
    assert ("differ from call to call" in text) == (how == "shuffled")
    assert "accumulator=" not in case.get("cause", "")


@pytest.mark.nightly
def test_a_kernel_for_large_products_is_described_beside_the_small_one(summing, probe):
    profile, case = probe(summing(how="f32", tf32_from=17), "matmul/f32/f32")
    small, large = case["accumulation"]
    assert "TF32" not in small["explanation"] and "rounds operands to TF32" in large["explanation"]
    assert "In calls of 256 by 256" in profile.read_text()


@pytest.mark.parametrize("fails", ["crash", pytest.param("hang", marks=pytest.mark.nightly)])
@pytest.mark.parametrize(("bits", "status"), [(25, 0), (13, 1)])
def test_a_death_in_a_probe_leaves_the_verdict(summing, results, fails, bits, status):
    flags = (*summing(bits=bits, fails=fails), "--probe", "--timeout", 10)
    (case,) = results(*flags, "matmul/f16/f16/values", status=status)["cases"]
    assert case["checked"] and case["accumulation"][0]["fit"] == "not_probed"
    assert not {"crash:SIGSEGV", "timeout"} & {fault["cause"] for fault in case.get("classes", [])}


@pytest.mark.sanitize
def test_shards_keep_the_findings_and_the_report_sets_them_side_by_side(dtcheck, pack, tmp_path):
    def run(name, *flags):
        flags += ("--oracle", pack, "--probe", "--json", tmp_path / name, "sum/bf16/values")
        dtcheck("run", "--backend", "reference", *flags, "sum/i8/values", status=None)
        return tmp_path / name

    short = ("--option", "accumulator=block:5/fraction_bits:12")
    shards = [run(f"{i}.json", *short, "--shard", f"{i}/2") for i in (1, 2)]
    dtcheck("merge", "--json", tmp_path / "short.json", *shards, status=None)
    page, summary = tmp_path / "report.html", tmp_path / "report.md"
    dtcheck(
        "report", tmp_path / "short.json", run("exact.json"), "--html", page, "--markdown", summary
    )
    (row,) = (line for line in summary.read_text().splitlines() if line.startswith("| `sum/"))
    stem, short_cell, exact_cell = (cell.strip() for cell in row.strip("|").split("|"))
    assert (stem, short_cell) == ("`sum/bf16`", "12 bits, blocks of 5, truncated, sequential")
    assert exact_cell.startswith("exact")
    assert "It keeps 12 fraction bits in blocks of 5; truncates" in page.read_text()
