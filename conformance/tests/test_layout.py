"""What `layout` and `promote` cases give a backend: views, thread counts and wider 0-d tensors."""

import json
from collections import defaultdict

import pytest

from dtcheck.oracle.ops import of_form

VECTOR_KINDS = {"offset", "stepped", "reversed"}
MATRIX_KINDS = VECTOR_KINDS | {"padded", "flipped", "transposed"}
KINDS_BY_RANK = [{"offset"}, VECTOR_KINDS, MATRIX_KINDS, MATRIX_KINDS | {"swapped"}]
MATRIX_REPEATS = {"repeats first", "repeats last", "repeats all"}
REPEATS_BY_RANK = [set(), {"repeats all"}, MATRIX_REPEATS, MATRIX_REPEATS | {"repeats middle"}]


def dense_strides(shape, order=None, gap=0):
    """`order` has the axes from the slowest to the fastest."""
    strides, stride = [0] * len(shape), 1
    for axis in reversed(order or range(len(shape))):
        strides[axis] = stride
        stride, gap = stride * shape[axis] + gap, 0
    return strides


def kinds_of(view):
    long = [(n, stride) for n, stride in zip(view["shape"], view["strides"], strict=True) if n > 1]
    shape, strides = [n for n, _ in long], [stride for _, stride in long]
    axes, dense = list(range(len(shape))), dense_strides(shape)
    if strides == dense:
        return {"offset"} if view["offset"] else set()
    zeros = [axis for axis in axes if strides[axis] == 0]
    swapped = axes[:-2] + axes[:-3:-1]
    tests = {
        "stepped": strides[-1] > 1 and strides == [stride * strides[-1] for stride in dense],
        "reversed": strides == [-stride for stride in dense],
        "flipped": strides == [-dense[0], *dense[1:]],
        "padded": strides[-1] == 1 and strides == dense_strides(shape, gap=5),
        "transposed": strides == dense_strides(shape, axes[::-1]),
        "swapped": len(shape) > 2 and strides == dense_strides(shape, swapped),
        "repeats first": zeros == [0],
        "repeats middle": len(zeros) == 1 and 0 < zeros[0] < axes[-1],
        "repeats last": zeros == axes[-1:],
        "repeats all": zeros == axes,
    }
    return {kind for kind, holds in tests.items() if holds} or {"other"}


@pytest.fixture
def logged(results, altered, tmp_path):
    def run(*arguments):
        results(*altered(log=tmp_path / "log"), "--jobs", 1, *arguments)
        return [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]

    return run


def test_every_operand_of_every_operation_alone_gets_every_kind_of_view(dtcheck, logged):
    ids = dtcheck("list").stdout.split()
    cases = {case.split("/")[0]: case for case in ids if case.endswith("/layout")}
    assert set(cases) == {case.split("/")[0] for case in ids} - {"promote"}
    seen, ranks, inputs = defaultdict(set), defaultdict(int), {}
    for call in logged(*cases.values()):
        if any(0 in view["shape"] for view in call["views"]):
            continue
        kinds = [kinds_of(view) for view in call["views"]]
        inputs[call["op"]] = call["inputs"]
        for index, view in enumerate(call["views"]):
            operand = call["op"], index
            ranks[operand] = max(ranks[operand], min(sum(n > 1 for n in view["shape"]), 3))
            if not any(kinds[:index] + kinds[index + 1 :]):
                seen[operand] |= kinds[index]
    assert set(inputs) == set(cases)
    assert (
        min(ranks[op, 0] for op in cases.keys() - {"unpack", "scaled_matmul", "block_matmul"})
        == ranks["matmul", 1]
        == 3
    )
    assert [ranks["scaled_matmul", index] for index in range(5)] == [2] * 5
    assert [ranks["block_matmul", index] for index in range(3)] == [2] * 3
    missing = {}
    for (op, index), rank in ranks.items():
        due = KINDS_BY_RANK[rank] | (REPEATS_BY_RANK[rank] if index < inputs[op] else set())
        if due - seen[op, index]:
            missing[op, index] = due - seen[op, index]
    assert missing == {}


def test_every_binary_operation_meets_a_wider_zero_d_tensor_on_each_side(logged):
    seen = set()
    for call in logged("promote/f16/f32", "promote/i8/i32"):
        values = call["views"][call["inputs"] - 2 : call["inputs"]]
        for side, (wide, narrow) in enumerate((values, values[::-1])):
            is_zero_d = not wide["shape"] and not wide["scalar"]
            if is_zero_d and narrow["shape"] and wide["dtype"] in ("f32", "i32"):
                seen.add((call["op"], side))
    names = [op.name for op in of_form("elementwise")]
    mixing = of_form("elementwise")[: names.index("square")]  # later ones have no `promote` calls
    binary = [op.name for op in mixing if op.value_count == 2]
    assert seen == {(name, side) for name in binary for side in (0, 1)}


@pytest.mark.parametrize(("usual", "counts"), [(1, {1, 3}), (3, {1, 2, 3}), (8, {1, 3, 8})])
def test_a_long_call_runs_under_several_thread_counts(logged, usual, counts):
    calls = logged("--threads", usual, "max/i8/layout", "min/i8/values")
    assert {call["threads"] for call in calls if call["op"] == "max"} == counts
    assert {call["threads"] for call in calls if call["op"] == "min"} == {usual}


def test_a_sum_that_changes_with_the_thread_count_passes_and_is_reported(results, altered):
    cases = results(*altered(shares="summed"), "sum/f32/layout", "sum/f16/layout")["cases"]
    varies = {case["id"]: case.get("varies_with_threads", False) for case in cases}
    assert varies == {"sum/f32/layout": True, "sum/f16/layout": False}


def test_a_sum_that_is_wrong_only_with_threads_fails_on_one_core(results, altered):
    flags = *altered(shares="dropped"), "--threads", 1
    (case,) = results(*flags, "sum/f32/layout", status=1)["cases"]
    assert case["wrong"] > 0


WIDER = """
import numpy as np

def add(a, b):
    return np.add(a, b)

def {name}(a, b):
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.ndim > b.ndim:
        return np.{name}(a, b.astype(a.dtype)).astype(np.{name}(a, b).dtype)
    return np.{name}(a, b)
"""


@pytest.mark.parametrize(
    ("name", "case"), [("multiply", "promote/f16/f32"), ("greater", "promote/i8/i32")]
)
def test_an_operation_that_narrows_a_zero_d_tensor_fails(results, pack, written, name, case):
    flags = "--backend", written("narrows.py", WIDER.format(name=name)), "--oracle", pack
    (failed,) = results(*flags, case, status=1)["cases"]
    assert f"in {name} of" in failed["examples"][0]["where"]
