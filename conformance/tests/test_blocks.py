"""Block formats in `eval`, `dtypes`, exports and the judge. faults.csv has the planted faults."""

import json
import shlex

import pytest

Q4_0 = "0040809191a2a2b3b3c4c4d5d5e6e6f7f7f8"
DECODER = """
import sys
import numpy as np
sys.path.insert(0, {faults!r})
from clean import CleanBackend

def block_dequantize(data, format):
    y = CleanBackend().block_dequantize(data, format)
    {change}
"""


@pytest.fixture
def faulty(root):
    return "--backend", root / "conformance/faults/backend.py", "--option"


@pytest.fixture
def decode_with(results, root, tmp_path):
    def run(change, *flags, status):
        backend = tmp_path / "decoder.py"
        backend.write_text(DECODER.format(faults=str(root / "conformance/faults"), change=change))
        selector = "block_dequantize/q4_0/values"
        return results("--backend", backend, *flags, selector, status=status)["cases"][0]

    return run


@pytest.mark.parametrize("backend", ["reference", "cpu"])
def test_eval_encodes_and_decodes(dtcheck, backend):
    flags = "eval", "--backend", backend
    lines = dtcheck(*flags, "Block_Quantize", "BF16", "Q4_0", *range(-16, 16)).stdout.splitlines()
    assert lines[:2] == [Q4_0, "  scale f16:0x4000 2.0"]
    lines = dtcheck(*flags, "block_dequantize", "Q4_0", "0x0040", Q4_0[4:].upper()).stdout
    values = [float(line.split()[1]) for line in lines.splitlines()]
    assert values == [min(x + x % 2, 14) for x in range(-16, 16)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (f"block_dequantize q4_0 {Q4_0}00", "not whole blocks; a block of q4_0 has 18 bytes"),
        ("block_dequantize q4_k 00 --backend cpu", "not whole blocks; a block of q4_k has 144"),
        ("block_quantize f32 nf4 1 2", "not whole blocks; a block of nf4 has 64 elements"),
        ("block_dequantize q4k 00", 'did you mean "q4_k"'),
        ("block_dequantize q4_0 003", "give two digits for each"),
        ("block_dequantize u8:1 u8:2", "takes a block format and the bytes"),
        ("block_quantize q4_0 1 2", "takes the dtype of the values first"),
        ("block_quantize i32 q4_0" + " 1" * 32, "i32"),
    ],
)
def test_eval_refuses_bad_operands(dtcheck, arguments, message):
    assert message in dtcheck("eval", *arguments.split(), status=2).stderr


def test_the_listed_formats_are_those_that_have_cases(dtcheck):
    rows = json.loads(dtcheck("dtypes", "--blocks", "--json").stdout)["block_formats"]
    ids = dtcheck("list", "block_dequantize/*/values").stdout.split()
    assert [row["name"] for row in rows] == [each.split("/")[1] for each in ids]
    assert rows[7] | {"id": 8, "bytes": 144, "ggml_type": 12, "encoder": "bounded"} == rows[7]


def test_an_export_names_the_format_and_the_bit_count(dtcheck, tmp_path):
    selectors = "block_dequantize/nf4/values", "cast_stochastic/f16/f4e2m1/values"
    dtcheck("oracle", "export", "--to", tmp_path / "out", *selectors)
    cases = json.loads((tmp_path / "out/index.json").read_text())["cases"]
    assert {call["format"] for call in cases[selectors[0]]} == {"nf4"}
    assert all(1 <= call["bit_count"] <= 32 for call in cases[selectors[1]])


@pytest.mark.parametrize(
    "change",
    [
        "return np.where(np.isnan(y), np.float32(np.inf), y)",
        "return np.where(np.isnan(y), np.float32(0), y)",
        "return np.where(np.isinf(y), -y, y)",
    ],
)
def test_only_nan_may_stand_for_inf(decode_with, change):
    assert decode_with(change, status=1)["cause"] == "nonfinite_scale"


def test_a_profile_pins_the_sign_of_a_zero(decode_with, tmp_path):
    profile = tmp_path / "profile.yaml"
    profile.write_text("rules:\n  - {select: block_dequantize, zero_sign: ordered}\n")
    assert decode_with("return y + 0", "--profile", profile, status=1)["cause"] == "sign_of_zero"


def test_a_backend_that_declines_nonfinite_scales_is_checked_on_the_rest(decode_with):
    change = "if np.isfinite(y).all(): return y\n    raise NotImplementedError"
    case = decode_with(change, status=0)
    assert (case["status"], case["skipped_calls"]) == ("passed", 2)


def test_flushed_scales_can_be_declared(results, faulty, tmp_path):
    flags = *faulty, "fault=block_scales_flushed", "block_dequantize/q4_1/values"
    [case] = results(*flags, status=1)["cases"]
    profile = tmp_path / "profile.yaml"
    profile.write_text(f"rules:\n  {case['profile_line']}\n")
    assert results(*flags, "--profile", profile)["cases"][0]["status"] == "declared"


def test_an_example_has_the_codes_and_can_be_computed_again(dtcheck, results, faulty):
    flags = *faulty, "fault=block_codes_unclamped", "block_quantize/f32/q4_0/values"
    [case] = results(*flags, status=1)["cases"]
    first = case["examples"][0]
    assert first["expected"].startswith("code 15 (level 7), which decodes to ")
    assert first["actual"].startswith("code 0 (level -8), which decodes to ")
    assert len({example["where"].split()[4] for example in case["examples"]}) == 3
    _, scale, codes = dtcheck(*shlex.split(case["eval"])[1:]).stdout.splitlines()
    assert first["context"].endswith(scale.strip())
    assert codes.split()[1 + int(first["where"].split()[1])] == "0"
