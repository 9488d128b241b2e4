"""`huge` cases. Those whose rows are far apart need almost no memory."""

import re

import pytest

# Each with the operands that have rows, inputs first.
FAR_APART = {
    "cast/f16/f16/huge": (0, 1),
    "cast_stochastic/f32/bf16/huge": (0, 1, 2),
    "add/f16/f16/huge": (0, 1, 2),
    "max/f16/huge": (0, 1),
    "matmul/bf16/bf16/huge": (0, 1, 2),
    "block_matmul/q4_k/f32/huge": (0, 1, 2),
    "quantize_blocked/f16/qint8/huge": (0, 1, 2, 3),
    "dequantize_blocked/qint8/huge": (0, 1, 2, 3),
    "choose_qparams/f16/quint8/huge": (0,),
    "mx_quantize/bf16/f4e2m1/huge": (0, 1, 2),
    "mx_dequantize/f4e2m1/huge": (0, 1, 2),
    "nvfp4_quantize/f16/f4e2m1/huge": (0, 2, 3),
    "block_dequantize/q4_k/huge": (0, 1),
    "block_quantize/f32/q4_0/huge": (0, 1),
    "pack/f4e2m1/huge": (0, 1),
    "unpack/f4e2m1/huge": (0, 1),
    "softmax/bf16/huge": (0, 1),
    "rms_norm/bf16/huge": (0, 1, 3),
}
NO_ROOM = {"DTCHECK_MEMORY_GIB": "0.01"}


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


SPLIT_K = "matmul/bf16/bf16", "matmul/f16/f16", "matmul/f32/f32"
SPLIT_K += ("scaled_matmul/f8e4m3fn/f8e4m3fn/bf16",)


def test_a_fault_at_the_sizes_of_split_k_is_caught(results, altered):
    ids = [f"{stem}/huge" for stem in SPLIT_K]
    run = results(*altered(splits=2048), *ids, env={"DTCHECK_MEMORY_GIB": "1"}, status=1)
    assert [case["cause"] for case in run["cases"]] == ["huge"] * len(ids)
    assert all("[2048,12288]" in case["explanation"] for case in run["cases"])


def test_a_product_that_lacks_memory_leaves_its_case_partly_checked(results):
    flags = "--backend", "cpu", "--strict", "matmul/bf16/bf16/huge"
    run = results(*flags, env=NO_ROOM)
    (case,) = run["cases"]
    assert (case["status"], case["machine_limit"], case["skipped_calls"]) == ("passed", True, 5)
    assert "a huge call did not run: it needs 17.0 GiB of free memory" in case["unchecked"]
    assert run["verdict"].startswith("conforms where checked")


@pytest.mark.nightly
def test_the_products_of_under_a_gibibyte_pass_on_cpu(results):
    ids = [f"{stem}/huge" for stem in (*SPLIT_K, "matmul/i8/i8")]
    cases = results("--backend", "cpu", *ids, env={"DTCHECK_MEMORY_GIB": "1"})["cases"]
    assert all(case["checked"] > 2048 * 2048 for case in cases)


@pytest.mark.nightly
def test_a_batch_index_that_wraps_at_32_bits_is_caught(results, altered):
    selectors = "matmul/f8e4m3fn/f8e4m3fn/huge", "pack/u4/values"
    _, case = results(*altered(wraps_batches=32), *selectors, status=None)["cases"]
    if case.get("machine_limit"):
        pytest.skip(case["reason"])
    assert case["cause"] == "huge"
    assert "[65537,256,16]" in case["explanation"]
