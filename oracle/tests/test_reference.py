"""The C reference against the oracle, under every value of every rule."""

import ctypes
import json
import random
import shutil
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pytest

from dtcheck.backends import abi
from dtcheck.backends.described import FIRST_ID
from dtcheck.oracle.block_formats import BLOCK_FORMATS
from dtcheck.oracle.cache import Cache, part_name
from dtcheck.oracle.cases.case import elements
from dtcheck.oracle.cases.catalog import entries, entries_of
from dtcheck.oracle.compute import compute
from dtcheck.oracle.dtypes import DTYPES, Kind, described, is_original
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

    def __init__(self, library, call, own=None):
        """`own` is a described format, and the first that this library was given."""
        self.library, self.error = library, abi.Error()
        self.dtypes = {row.id: DTYPES[name] for name, row in abi.DTYPES.items()} | {FIRST_ID: own}
        ids = {dtype: number for number, dtype in self.dtypes.items()}
        self.outputs = abi.OPS[call.op].outputs
        self.arrays = [np.array(x.data, order="C") for x in call.inputs]
        self.call = abi.Call(
            size=ctypes.sizeof(abi.Call),
            op=abi.OPS[call.op].id,
            dtype=ids[call.dtype] if call.dtype else 0,
            axis=abi.NO_AXIS if call.axis is None else call.axis,
            block_size=call.block_size or 0,
            count=call.count or 0,
            symmetric=bool(call.symmetric),
            block_format=abi.BLOCK_FORMATS[call.format.name].id if call.format else 0,
            bit_count=call.bit_count or 0,
        )
        for view, x, array in zip(self.call.inputs, call.inputs, self.arrays, strict=False):
            view.data, view.dtype = array.ctypes.data, ids[x.dtype]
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
            dtype = self.dtypes[view.dtype]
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
            if sign := {"up": 1, "down": -1}.get(departure.get("rounding")):
                # The oracle may not see what lies past this.
                at_top = answer.bounds["exact"] == sign * result.dtype.part.largest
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


def description(name, exponent_bits, mantissa_bits, bias, specials, signed=True, zero=True):
    return dict(locals())


ODD_FORMATS = [
    description("chip8", 4, 3, 11, "fnuz"),
    description("unsigned_p3109", 4, 4, 8, "p3109", signed=False),
    description("tf32", 8, 10, 127, "ieee"),
    description("no_mantissa", 7, 0, 64, "p3109"),
    description("one_exponent_bit", 1, 6, 0, "finite"),
    description("all_subnormal", 1, 4, 0, "ieee"),
    description("three_bits", 2, 0, 1, "finite"),
    description("five_bits", 2, 2, 1, "nan_only"),
    description("negative_bias", 4, 3, -20, "ieee"),
    description("large_bias", 4, 3, 60, "nan_only"),
    description("twelve_bits", 5, 6, 15, "ieee"),
    description("unsigned_half", 6, 10, 31, "ieee", signed=False),
    description("finite_half", 5, 10, 15, "finite"),
    description("fp24", 7, 16, 63, "ieee"),
    description("nearly_f32", 7, 23, 63, "ieee"),
    description("past_f32", 9, 22, 255, "ieee"),
    description("long_mantissa", 3, 28, 3, "nan_only"),
    description("vast", 5, 10, -400, "fnuz"),
    description("five_bit_scale", 5, 0, 15, "nan_only", signed=False, zero=False),
    description("finite_scale", 4, 0, 7, "finite", signed=False, zero=False),
    description("scale_with_inf", 9, 0, 255, "p3109", signed=False, zero=False),
]


def random_description(seed):
    chance = random.Random(seed)
    exponent_bits, signed = chance.randint(1, 8), chance.random() < 0.7
    mantissa_bits = chance.randint(0, chance.choice([0, 3, 7, 12, 23]))
    mantissa_bits = max(mantissa_bits, 3 - exponent_bits)
    bias = 2 ** (exponent_bits - 1) + chance.choice([-1, 0, 5, 40, 300]) * chance.choice([1, -1])
    specials = chance.choice(
        ["finite", "nan_only", "fnuz", "p3109"] + ["ieee"] * (mantissa_bits > 0)
    )
    zero = signed or mantissa_bits > 0 or chance.random() < 0.5
    return description(f"seed{seed}", exponent_bits, mantissa_bits, bias, specials, signed, zero)


FORMATS = [*ODD_FORMATS, *map(random_description, range(12))]
QUICK_FORMATS = [pytest.param(each, 41, id=each["name"]) for each in FORMATS[:4]]
WHOLE_FORMATS = [
    pytest.param(each, 1, id=f"{each['name']}-all", marks=pytest.mark.nightly) for each in FORMATS
]


def library_with(fields, library, folder):
    """A copy, since a library keeps its formats for the life of the process."""
    copy = ctypes.CDLL(shutil.copy(library._name, folder))
    specials = ["finite", "ieee", "nan_only", "fnuz", None, "p3109"].index(fields["specials"])
    given = abi.Description(
        name=fields["name"].encode(),
        specials=specials,
        has_sign=fields["signed"],
        has_zero=fields["zero"],
        **{key: fields[key] for key in ("exponent_bits", "mantissa_bits", "bias")},
    )
    dtype = ctypes.c_int32()
    assert copy.dt_describe(ctypes.byref(given), ctypes.byref(dtype), None) == abi.OK
    assert dtype.value == FIRST_ID
    return copy


@pytest.mark.parametrize(("fields", "stride"), QUICK_FORMATS + WHOLE_FORMATS)
@np.errstate(all="ignore")
def test_the_reference_agrees_on_a_described_format(library, tmp_path, fields, stride):
    """Under each rule value that changes the reference's result, and a share of the others."""
    own, problems, turn = described(fields), [], 0
    with_format = library_with(fields, library, tmp_path)
    cases = [case for name, case in entries_of([own]).items() if name.endswith("/values")]
    for case in cases[len(fields["name"]) % stride :: stride]:
        checks = case.checks()
        for whole, _ in checks[:: 1 + len(checks) // 6]:
            call = shortened(whole, 300)
            if call.inputs[0].data.size > 5000:
                continue
            reference = Reference(with_format, call, own)
            usual = raw(reference.results({}))
            for departure in ({}, *DEPARTURES):
                results, turn = reference.results(departure), turn + 1
                if departure and raw(results) == usual and turn % 23:
                    continue
                answers = compute(call, Rules(**departure))
                if problem := disagreement(call, answers, results, departure):
                    problems.append(f"{case.id} under {departure}: {problem}")
    assert turn
    assert not problems, f"{len(problems)} calls disagree:\n" + "\n".join(problems[:12])


@pytest.mark.nightly
@pytest.mark.parametrize("fields", FORMATS, ids=lambda fields: fields["name"])
def test_the_reference_passes_the_cases_of_a_described_format(results, tmp_path, fields):
    path = tmp_path / "formats.yaml"
    path.write_text(json.dumps({"format": "dtcheck-formats", "version": 1, "formats": [fields]}))
    ids = [name for name in entries_of([described(fields)]) if not name.endswith("/sweep")]
    cache = {"DTCHECK_CACHE": str(tmp_path / "cache")}
    ran = results("--jobs", 1, "--backend", "reference", "--formats", path, *ids, env=cache)
    assert [case["status"] for case in ran["cases"]] == ["passed"] * len(ids)
    shutil.rmtree(tmp_path / "cache")


def test_the_rule_tables_agree(library):
    table = {}
    while row := library.dt_rule_of(len(table)):
        values = row.contents.values[: row.contents.value_count]
        table[row.contents.name.decode()] = tuple(value.decode() for value in values)
    for rule in ("promotion", "matmul_result", "matmul_operands", "accumulator"):
        del table[rule]  # the oracle knows only the reference's value
    assert table == VALUES
    assert Rules(**{rule: values[0] for rule, values in table.items()}) == REFERENCE
