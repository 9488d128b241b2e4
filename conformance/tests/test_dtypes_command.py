"""`dtcheck dtypes`."""

import json

import ml_dtypes
import numpy as np
import pytest


@pytest.fixture(scope="module")
def rows(dtcheck):
    document = json.loads(dtcheck("dtypes", "--json").stdout)
    assert (document["format"], document["version"]) == ("dtcheck-dtypes", 1)
    assert len(document["dtypes"]) == 32
    return document["dtypes"]


def test_integer_ranges_are_numpys(rows):
    for row in filter(lambda row: row["is_int"], rows):
        info = ml_dtypes.iinfo(np.dtype(row["numpy"]))
        assert (row["lowest"], row["largest"], row["bits"]) == (info.min, info.max, info.bits)


def test_float_fields_and_ranges_are_numpys(rows):
    names = {
        "lowest": "min",
        "largest": "max",
        "least_positive": "smallest_subnormal",
        "least_normal": "smallest_normal",
        "epsilon": "eps",
        "exponent_bits": "nexp",
        "mantissa_bits": "nmant",
    }
    for row in filter(lambda row: row["is_float"] or row["is_complex"], rows):
        info = ml_dtypes.finfo(np.dtype(row["numpy"]))
        assert {key: row[key] for key in names} == {
            key: float(getattr(info, name)) for key, name in names.items()
        }, row["name"]


def test_special_values_are_those_among_the_codes(rows):
    for row in filter(lambda row: row["is_float"] and row["size"] <= 2, rows):
        codes = np.arange(2 ** row["bits"]).astype(f"u{row['size']}")
        values = codes.view(row["numpy"]).astype(np.float32)
        assert row["has_inf"] == np.isinf(values).any()
        assert row["has_nan"] == np.isnan(values).any()
        assert row["has_negative_zero"] == np.signbit(values[values == 0]).any()


def test_the_text_has_a_line_for_each(dtcheck, rows):
    lines = {line.split()[0]: line.split() for line in dtcheck("dtypes").stdout.splitlines()[1:]}
    assert list(lines) == [row["name"] for row in rows]
    assert (
        " ".join(lines["f8e4m3fn"][1:]) == "8 4 3 7 -448 448 0.00195312 float signed numeric nan -0"
    )
    assert {
        line.index(" 8 ") for line in dtcheck("dtypes").stdout.splitlines() if "f8" in line
    } == {16}
    assert str(2**64 - 1) in lines["u64"]
    assert "f32" in dtcheck("dtypes", "f32", status=2).stderr


@pytest.mark.parametrize("typed", ["E4M3", "fp8_e4m3", "f8e4n3"])
def test_a_name_that_may_mean_either_e4m3_gets_both(dtcheck, typed):
    for command in ("eval", "cast", "f32:1", "--to", typed), ("list", f"cast/f32/{typed}"):
        message = dtcheck(*command, status=2).stderr
        assert 'did you mean "f8e4m3fn"' in message and '"f8e4m3" is the IEEE form' in message
