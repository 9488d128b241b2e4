"""`huge` cases. Those whose rows are far apart need almost no memory."""

import re

import pytest

# Each with the operands that have rows, inputs first.
FAR_APART = {
    "cast/f16/f16/huge": (0, 1),
    "add/f16/f16/huge": (0, 1, 2),
    "max/f16/huge": (0, 1),
    "matmul/bf16/bf16/huge": (0, 1, 2),
    "quantize_blocked/f16/qint8/huge": (0, 1, 2, 3),
    "dequantize_blocked/qint8/huge": (0, 1, 2, 3),
    "choose_qparams/f16/quint8/huge": (0,),
    "mx_quantize/bf16/f4e2m1/huge": (0, 1, 2),
    "mx_dequantize/f4e2m1/huge": (0, 1, 2),
    "pack/f4e2m1/huge": (0, 1),
    "unpack/f4e2m1/huge": (0, 1),
}
NO_ROOM = {"DTCHECK_MEMORY_GIB": "1"}


def test_every_form_of_operation_has_a_case_of_each_size(results, root, pack):
    header = (root / "reference/include/dtcheck/op.h").read_text()
    forms = dict(re.findall(r"^    X\(\w+, +(\w+), +(\w+),", header, re.M))
    cases = results("--backend", "cpu", "--oracle", pack, "*/huge", env=NO_ROOM)["cases"]
    assert {case["id"] for case in cases if case["status"] == "passed"} == set(FAR_APART)
    dense = {forms[case["id"].split("/")[0]] for case in cases if case.get("machine_limit")}
    assert dense == set(forms.values())


@pytest.mark.parametrize("operand", range(4))
def test_a_short_offset_in_any_operand_is_caught(results, altered, operand):
    ids = [case for case, operands in FAR_APART.items() if operand in operands]
    cases = results(*altered(wraps=operand), *ids, status=1)["cases"]
    # What lies between the rows is zero, which is no valid scale.
    invalid = {"quantize_blocked/f16/qint8/huge", "dequantize_blocked/qint8/huge"}
    assert {case["id"]: case.get("cause") for case in cases} == {
        case: "error" if operand == 1 and case in invalid else "huge" for case in ids
    }


def test_a_huge_case_skips_where_memory_is_short(results):
    selectors = "cast/u8/i8/huge", "cast/u8/i8/values"
    small, huge = results("--backend", "cpu", *selectors, env=NO_ROOM)["cases"]
    assert (small["status"], huge["status"], huge["machine_limit"]) == ("passed", "skipped", True)
    assert huge["reason"] == "it needs 12.0 GiB of free memory"


@pytest.mark.parametrize(("option", "machine_limit"), [("declines", False), ("exhausts", True)])
def test_only_a_lack_of_memory_is_the_machines_limit(results, altered, option, machine_limit):
    _, case = results(*altered(**{option: 2**31}), "sum/u8/values", "sum/u8/huge")["cases"]
    if "free memory" in case["reason"]:
        pytest.skip(case["reason"])
    assert (case["reason"], case.get("machine_limit", False)) == ("too large", machine_limit)


def test_a_wrong_small_call_says_that_the_huge_one_did_not_run(results):
    flags = "--backend", "reference", "--option", "rounding=toward_zero"
    (case,) = results(*flags, "cast/f16/bf16/huge", status=1)["cases"]
    assert case["unchecked"] == ["the huge call did not run, because a small one is wrong"]


@pytest.mark.nightly
def test_a_short_offset_in_a_dense_output_is_caught(results, altered):
    _, case = results(*altered(wraps=1), "pack/u4/values", "unpack/u4/huge", status=None)["cases"]
    if case.get("machine_limit"):
        pytest.skip(case["reason"])
    assert (case["cause"], len(case["unchecked"])) == ("huge", 1)
