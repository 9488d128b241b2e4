"""The large products that the runner makes from the small ones of a pack."""

import json

import pytest

from dtcheck.oracle.cases import sizes
from dtcheck.oracle.pack import write_pack
from dtcheck.oracle.tensor import Size

TILES = (16, 32, 64, 128)


@pytest.fixture
def products(results, altered, tmp_path):
    """Each call as its batches, M, K and N, and whether each operand is transposed."""

    def run(case):
        results(*altered(log=tmp_path / "log"), case)
        found = set()
        for line in (tmp_path / "log").read_text().splitlines():
            a, b = json.loads(line)["views"][:2]
            batches = (*a["shape"][:-2],), (*b["shape"][:-2],)
            swapped = (x["strides"][-2] == 1 < x["strides"][-1] for x in (a, b))
            found.add((batches, *a["shape"][-2:], b["shape"][-1], *swapped))
        return found

    return run


def test_a_common_dtype_has_every_kind_of_size(products):
    found = products("matmul/f16/f16/values")
    beside_tiles = {1, *(tile + step for tile in TILES for step in (-1, 0, 1))}
    assert beside_tiles <= {m for _, m, *_ in found} & {call[3] for call in found}
    for is_batch in (False, True):
        sizes = [call[1:4] for call in found if any(call[0]) == is_batch]
        assert any(min(size) >= 256 for size in sizes)
        assert any(k > 4096 and min(m, n) > 1 for m, k, n in sizes)
        assert any(m == 1 and n > 128 for m, _, n in sizes)
        assert any(m > 128 and n == 1 for m, _, n in sizes)
    assert {((2,), ()), ((), (2,)), ((1,), (2,))} <= {call[0] for call in found}
    assert max(call[2] for call in found) > 16384


def test_layout_transposes_each_operand_of_a_large_product(products):
    found = products("matmul/bf16/bf16/layout")
    assert {(True, False), (False, True)} <= {call[4:] for call in found if min(call[1:4]) >= 63}


WRONG_AT_SOME_SIZES = """
import numpy as np
def matmul(a, b):
    (m, k), n = a.shape[-2:], b.shape[-1]
    return np.matmul(a, b) + np.int32({condition})
"""


@pytest.mark.parametrize(
    ("condition", "cause", "words"),
    [
        ("m >= 20 and n >= 41", "size", "with 20 rows or more and 41 columns or more."),
        ("m == 32", "size", "with some counts of rows (32, but not 31 or 33)."),
        ("a.ndim > 2", "size", "with a batch."),
        ("k > 2000", "long", "with 2001 terms or more."),
    ],
)
def test_a_failure_says_at_which_sizes_it_comes(results, written, condition, cause, words):
    backend = written("sized.py", WRONG_AT_SOME_SIZES.format(condition=condition))
    (case,) = results("--backend", backend, "matmul/i32/i32/values", status=1)["cases"]
    assert case["cause"] == cause
    assert words in case["explanation"]


@pytest.mark.parametrize(
    ("size", "words"),
    [
        (Size(256, 8, 256), "cannot be enlarged"),
        (Size(0, 256, 1), "cannot be enlarged"),
        (Size(8, 256, 8, 2, 3), "cannot be enlarged"),
        (Size(2**26, 2**26, 2**26, 2**26), "past the limit of elements"),
    ],
)
def test_a_pack_with_an_impossible_size_is_refused(dtcheck, monkeypatch, tmp_path, size, words):
    monkeypatch.setattr(sizes, "LARGE", (size,))
    write_pack(tmp_path, ["matmul/i16/i16/values"])
    done = dtcheck("run", "--backend", "reference", "--oracle", tmp_path, status=2)
    assert words in done.stderr


def model(bits, **others):
    return {"block": 32, "fraction_bits": bits, **others}


def as_option(accumulator):
    return "accumulator=" + "/".join(f"{key}:{value}" for key, value in accumulator.items())


@pytest.mark.parametrize(
    "case",
    [
        *("matmul/f8e4m3fn/f8e4m3fn", "matmul/f8e5m2fnuz/f8e5m2fnuz"),
        *("sum/f8e5m2", "sum/f8e4m3fn", "sum/bf16", "mean/f16", "sum/f32"),
    ],
)
@pytest.mark.parametrize(
    ("actual", "declared", "status"),
    [
        (model(23), None, "passed"),
        (model(13), model(13), "declared"),
        pytest.param(model(22), None, "failed", marks=pytest.mark.nightly),
        pytest.param(model(12), model(13), "failed", marks=pytest.mark.nightly),
    ],
)
def test_an_accumulator_is_held_to_its_bits(results, tmp_path, case, actual, declared, status):
    profile = tmp_path / "profile.yaml"
    rules = [{"select": case, "accumulator": declared}] if declared else []
    profile.write_text(json.dumps({"rules": rules}))
    flags = "--backend", "reference", "--option", as_option(actual), "--profile", profile
    (found,) = results(*flags, f"{case}/values", status=None)["cases"]
    assert found["status"] == status


@pytest.mark.parametrize("case", ["matmul/f8e4m3fn/f8e4m3fn", "sum/f16"])
def test_an_accumulator_is_held_to_its_interval(results, tmp_path, case):
    profile = tmp_path / "profile.yaml"
    declared = model(13, promote_every=128)
    profile.write_text(json.dumps({"rules": [{"select": case, "accumulator": declared}]}))
    flags = "--backend", "reference", "--option", as_option(model(13, promote_every=256))
    results(*flags, "--profile", profile, f"{case}/values", status=1)
