"""A pack that lacks cases or checksums never passes for a whole and sound one."""

import json
import shutil

import pytest

REFERENCE = "--backend", "reference"
CASE = "cast/f32/bf16/values"


@pytest.fixture(scope="module")
def partial(dtcheck, tmp_path_factory):
    folder = tmp_path_factory.mktemp("partial")
    return dtcheck("oracle", "--out", folder, "cast/FP32/torch.bfloat16").stdout.strip()


def test_the_oracle_takes_the_names_that_list_takes(dtcheck, partial):
    listed = dtcheck("list", "--full", "cast/FP32/torch.bfloat16").stdout
    assert CASE in listed
    assert dtcheck("list", "--full", "--oracle", partial).stdout == listed


@pytest.mark.parametrize("selectors", [(), ("cast",), ("cast/f32",), ("*/bf16/values",)])
def test_a_selection_past_a_partial_pack_is_warned_of(results, partial, selectors):
    run = results(*REFERENCE, "--oracle", partial, *selectors)
    (warning,) = run["warnings"]
    assert run["partial_pack"] and "partial" in warning and "cast/f32/bf16" in warning


@pytest.mark.parametrize("selector", ["cast/f32/bf16", CASE])
def test_a_selection_within_it_is_not(results, partial, selector):
    assert not results(*REFERENCE, "--oracle", partial, selector).get("warnings")


def test_a_whole_pack_is_not_partial(results, pack):
    assert not results(*REFERENCE, "--oracle", pack, CASE).get("partial_pack")


def test_a_case_that_it_lacks(refusal, partial):
    assert "is a partial pack" in refusal("run", *REFERENCE, "--oracle", partial, "add/f32/f32")


def test_merge_keeps_what_any_shard_says(dtcheck, pack, tmp_path):
    paths = [tmp_path / f"{i}.json" for i in (1, 2)]
    for i, path in enumerate(paths, start=1):
        flags = "--oracle", pack, "--shard", f"{i}/2", "--json", path
        dtcheck("run", *REFERENCE, *flags, "cast/u8/f16")
        said = {"warnings": ["both", f"shard {i}"], "partial_pack": i == 2}
        path.write_text(json.dumps(json.loads(path.read_text()) | said))
    dtcheck("merge", "--json", tmp_path / "all.json", *paths)
    merged = json.loads((tmp_path / "all.json").read_text())
    assert (merged["warnings"], merged["partial_pack"]) == (["both", "shard 1", "shard 2"], True)


def zero(data, place):
    return bytes(len(data))


def flip(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


@pytest.fixture
def with_checksums(dtcheck, tmp_path):
    dtcheck("oracle", "--out", tmp_path / "pack", CASE)
    return tmp_path / "pack"


@pytest.fixture
def without_checksums(root, tmp_path):
    return shutil.copytree(root / "ci/tests/frozen/pack", tmp_path / "pack")


@pytest.mark.parametrize("damage", [zero, flip])
@pytest.mark.parametrize("kind", ["with_checksums", "without_checksums"])
def test_damaged_arrays_give_no_verdict(request, refusal, kind, damage):
    arrays = request.getfixturevalue(kind) / "arrays.bin"
    first = json.loads(arrays.with_name("calls.jsonl").read_text().splitlines()[0])
    arrays.write_bytes(damage(arrays.read_bytes(), first["calls"][0]["outputs"][0]["at"]))
    for rounding in ("nearest_even", "toward_zero"):
        flags = "--option", f"rounding={rounding}", "--oracle", arrays.parent
        assert "arrays.bin is damaged" in refusal("run", *REFERENCE, *flags)


def test_a_pack_without_checksums_is_said_to_be_unverified(results, without_checksums):
    run = results(*REFERENCE, "--oracle", without_checksums)
    assert run["partial_pack"] and "no checksums" in run["warnings"][-1]
