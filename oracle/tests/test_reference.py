"""The C reference against the oracle, under every value of every rule."""

import ctypes
import json
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pytest

from dtcheck.backends import abi
from dtcheck.oracle.block_formats import BLOCK_FORMATS
from dtcheck.oracle.cache import Cache, part_name
from dtcheck.oracle.cases.case import elements
from dtcheck.oracle.cases.catalog import entries
from dtcheck.oracle.compute import compute
from dtcheck.oracle.dtypes import DTYPES, Kind, is_original
from dtcheck.oracle.elementwise import numbers
from dtcheck.oracle.ops import OPS
from dtcheck.oracle.rounding import ulp
from dtcheck.oracle.rules import REFERENCE, VALUES, Rules
from dtcheck.oracle.tensor import Answer, Call, Tensor

DEPARTURES = [{rule: value} for rule, values in VALUES.items() for value in values[1:]]
SCALED_SAMPLE = [
    f"scaled_matmul/{stem}" for stem in ("f8e5m2/f8e4m3fn/f32", "f4e2m1/f4e2m1/f16", "f16/u4/bf16")
]
LATER_DTYPES = {name for name, dtype in DTYPES.items() if not is_original(dtype)}
AFFINE = [op.name for op in OPS.values() if op.form in ("quantize", "dequantize", "qparams")]
LONG_CALLS = ("matmul", "scaled_matmul", "sum", "mean", "cast_stochastic")
ON_ROWS = list(OPS)[list(OPS).index("argmax") : list(OPS).index("layer_norm") + 1]


class RuleInfo(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("answer", ctypes.c_int),
        ("value_count", ctypes.c_int),
        ("values", ctypes.POINTER(ctypes.c_char_p)),
    )


@pytest.fixture(scope="module")
def library(build):
    (path,) = (p for p in (build / "lib").glob("libdtcheck.*") if p.suffix in (".so", ".dylib"))
    library = ctypes.CDLL(path)
    library.dt_rule_of.restype = ctypes.POINTER(RuleInfo)
    return library


@cache
def c_rules(library, *departure):
    rules = (ctypes.c_uint8 * 64)()
    for name, value in departure:
        rule = library.dt_find_rule(name.encode())
        rules[rule] = library.dt_find_rule_value(rule, value.encode())
    return rules


class Reference:
    """One call, made ready for dt_compute."""

    def __init__(self, library, call):
        self.library, self.error = library, abi.Error()
        self.outputs = abi.OPS[call.op].outputs
        self.arrays = [np.array(x.data, order="C") for x in call.inputs]
        self.call = abi.Call(
            size=ctypes.sizeof(abi.Call),
            op=abi.OPS[call.op].id,
            dtype=abi.DTYPES[call.dtype.name].id if call.dtype else 0,
            axis=abi.NO_AXIS if call.axis is None else call.axis,
            block_size=call.block_size or 0,
            count=call.count or 0,
            symmetric=bool(call.symmetric),
            block_format=abi.BLOCK_FORMATS[call.format.name].id if call.format else 0,
            bit_count=call.bit_count or 0,
        )
        for view, x, array in zip(self.call.inputs, call.inputs, self.arrays, strict=False):
            view.data, view.dtype = array.ctypes.data, abi.DTYPES[x.dtype.name].id
            view.rank, view.flags = array.ndim, abi.HOST_SCALAR * x.scalar
            view.shape[: array.ndim] = array.shape
            view.strides[: array.ndim] = [stride // array.itemsize for stride in array.strides]

    def results(self, departure):
        """None when the reference refuses the operands."""
        rules = c_rules(self.library, *departure.items())
        arguments = ctypes.byref(self.call), rules, ctypes.byref(self.error)
        if self.library.dt_prepare(*arguments) != abi.OK:
            return None
        results = []
        for view in self.call.outputs[: self.outputs]:
            dtype = DTYPES[abi.DTYPE_BY_ID[view.dtype].name]
            results.append(Tensor(dtype, np.empty(view.shape[: view.rank], dtype.storage)))
            view.data = results[-1].data.ctypes.data
        assert self.library.dt_compute(*arguments) == abi.OK, self.error.message
        return results


def same_bits(x, y):
    if x.dtype.kind is Kind.COMPLEX:
        return np.logical_and(*map(same_bits, x.parts(), y.parts()))
    both_nan = x.dtype.is_a(Kind.FLOATS) and np.isnan(x.floats()) & np.isnan(y.floats())
    return (x.data == y.data) | both_nan


def disagreement(call, answers, results, departure):
    """The reference is held to its own stated result on open inputs too."""
    if results is None or answers[0].refused:
        allowed = results is None and (answers[0].refused or answers[0].may_refuse)
        return None if allowed else "only one of them refuses"
    for answer, result in zip(answers, results, strict=True):
        expected = answer.tensor
        if (result.dtype, result.shape) != (expected.dtype, expected.shape):
            return f"{result.dtype}{result.shape}, not {expected.dtype}{expected.shape}"
        good = same_bits(expected, result)
        if OPS[call.op].accuracy.kind == "sign":
            good &= np.signbit(expected.floats()) == np.signbit(result.floats())
        is_complex = any(x.dtype.kind is Kind.COMPLEX for x in call.inputs)
        if is_complex and OPS[call.op].accuracy.roundoffs:
            good |= answer.marked("open")
        if "bounded" in answer.masks and OPS[call.op].form == "elementwise":
            distance = np.abs(numbers(result) - answer.bounds["exact"])
            good |= answer.masks["bounded"] & (distance <= answer.bounds["bound"])
            if departure.get("rounding") == "up":  # the oracle may not see what lies above this
                at_top = answer.bounds["exact"] == result.dtype.part.largest
                good |= answer.masks["bounded"] & at_top & ~(np.abs(numbers(result)) < np.inf)
        if "bounded" in answer.masks and OPS[call.op].accuracy.kind == "row":
            # The reference has 64 bits, so it may round the other way, and lose a few to a bias.
            exact, bound = answer.bounds["exact"], answer.bounds["bound"]
            is_near = np.abs(numbers(result) - exact) <= ulp(exact, result.dtype) + bound / 100
            good |= answer.masks["bounded"] & is_near
        if (bound := answer.bounds.get(f"bound_{departure.get('accumulate')}")) is not None:
            distance = np.abs(numbers(result) - answer.bounds["exact"])
            good |= answer.marked("bounded", "accumulate") & ((distance <= bound) | np.isinf(bound))
        if not good.all():
            at = np.unravel_index(np.argmin(good), good.shape)
            shown = (x for x in call.inputs if x.shape in ((), good.shape))
            inputs = [numbers(x[at] if x.shape else x).item() for x in shown]
            got, wanted = (numbers(x[at]).item() for x in (result, expected))
            return f"{(~good).sum()} wrong; at {at} {inputs} gave {got}, not {wanted}"
    return None


def raw(results):
    return [x.data.tobytes() for x in results or ()]


def shortened(call, limit):
    length = max(x.data.size for x in call.inputs)
    if call.op in ("block_quantize", "block_dequantize"):
        return replace(call, inputs=(call.inputs[0][:: 1 + length // (2 * limit)],))
    if OPS[call.op].form not in ("cast", "elementwise") or length <= limit:
        return call
    return elements(call, np.r_[: limit // 2, limit // 2 : length : 2 * length // limit])


def stored_check(record, arrays):
    def array(at, shape, dtype):
        return np.ndarray(shape, dtype, arrays, at)

    def tensor(view):
        dtype = DTYPES[view["dtype"]]
        return Tensor(dtype, array(view["at"], view["shape"], dtype.storage), "scalar" in view)

    def answer(view):
        if "dtype" not in view:
            return Answer(None, refused=True)
        found, shape = Answer(tensor(view), may_refuse="may_refuse" in record), view["shape"]
        found.masks = {name: array(at, shape, bool) for name, at in view.get("masks", {}).items()}
        for name in view.keys() & {"exact", "bound"}:
            is_complex = name == "exact" and found.tensor.dtype.kind is Kind.COMPLEX
            found.bounds[name] = array(view[name], shape, complex if is_complex else float)
        return found

    parameters = {
        key: record.get(key) for key in ("axis", "block_size", "count", "symmetric", "bit_count")
    }
    parameters["format"] = BLOCK_FORMATS.get(record.get("format"))
    inputs, dtype = tuple(map(tensor, record["inputs"])), DTYPES.get(record.get("dtype"))
    return Call(record["op"], inputs, dtype, **parameters), tuple(map(answer, record["outputs"]))


@lru_cache(maxsize=1)
def open_pack(folder):
    places = json.loads((folder / "manifest.json").read_text())["cases"]
    arrays = np.memmap(folder / "arrays.bin", np.uint8, "r")
    return places, (folder / "calls.jsonl").read_bytes(), arrays


def stored_cases(stems):
    """From the cache, since making them again would take half of the test's time."""
    starts = tuple(f"{stem}/" for stem in stems)
    ids = [name for name in entries() if name.startswith(starts)]
    assert ids
    folder = Cache(verify=False).holding(ids)
    for name in ids:
        is_in_parts = folder.suffix == ".parts"
        places, lines, arrays = open_pack(folder / part_name(name) if is_in_parts else folder)
        at, size = places[name]
        calls = json.loads(lines[at : at + size]).get("calls", ())
        yield name, [stored_check(call, arrays) for call in calls]


def disagreements(library, op, limit, stride):
    """Under a rule value that leaves the reference's result alone, checks each `stride`th call."""
    turn = 0
    is_sample = op == "scaled_matmul" and stride > 1
    for name, checks in stored_cases(SCALED_SAMPLE if is_sample else [op]):
        for call, answers in checks:
            reference = Reference(library, call)
            if problem := disagreement(call, answers, reference.results({}), {}):
                yield f"{name}: {problem}"
            turn += 1
            if name.endswith("/layout") or answers[0].refused or answers[0].may_refuse:
                continue
            if (op == "promote" or "/scalar/" in name) and turn % stride > 1:
                continue
            if LATER_DTYPES.intersection(name.split("/")) and turn % stride > 1:
                continue
            if op in AFFINE and turn % stride > 3:
                continue
            if op in ON_ROWS and (turn % stride > 2 or call.inputs[0].data.size > 16 * limit):
                continue
            if op == "block_matmul" and turn % stride > 1:
                continue
            if op in LONG_CALLS and turn % min(stride, 3):
                continue
            call = shortened(call, limit)
            reference = Reference(library, call)
            usual = reference.results({})
            for number, departure in enumerate(DEPARTURES):
                results = reference.results(departure)
                if raw(results) == raw(usual) and (turn // stride + turn + number) % stride:
                    continue
                answers = compute(call, Rules(**departure))
                if problem := disagreement(call, answers, results, departure):
                    yield f"{name} under {departure}: {problem}"


@pytest.mark.parametrize("op", [*OPS, "promote"])
@pytest.mark.parametrize(
    ("limit", "stride"), [(300, 23), pytest.param(1 << 20, 1, marks=pytest.mark.nightly)]
)
@np.errstate(all="ignore")
def test_the_reference_agrees_under_every_rule_value(library, op, limit, stride):
    problems = list(disagreements(library, op, limit, stride))
    assert not problems, f"{len(problems)} calls disagree:\n" + "\n".join(problems[:12])


def test_the_rule_tables_agree(library):
    table = {}
    while row := library.dt_rule_of(len(table)):
        values = row.contents.values[: row.contents.value_count]
        table[row.contents.name.decode()] = tuple(value.decode() for value in values)
    for rule in ("promotion", "matmul_result", "matmul_operands", "accumulator"):
        del table[rule]  # the oracle knows only the reference's value
    assert table == VALUES
    assert Rules(**{rule: values[0] for rule, values in table.items()}) == REFERENCE
