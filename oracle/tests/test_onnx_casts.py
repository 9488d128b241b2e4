"""Each Cast case of the installed `onnx` package, as a call of the oracle and of the reference."""

import importlib

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.backend.test.case import node

from dtcheck.oracle.compute import compute
from dtcheck.oracle.dtypes import E8M0, Kind, is_f8, of_kind
from dtcheck.oracle.rules import OPEN_MASKS, Rules
from dtcheck.oracle.tensor import Call, wrapped
from oracle.tests.test_reference import Reference, library, same_bits  # noqa: F401

BY_NUMPY = {np.dtype(dtype.numpy): dtype for dtype in of_kind(Kind.UNQUANTIZED)}
# ONNX's "nearest" takes a tie upward, as ours does.
E8M0_ROUNDING = {b"up": "up", b"down": "down", b"nearest": "nearest"}


@np.errstate(all="ignore")
def onnx_cases():
    """Importing an operator's module makes its cases. `collect_testcases` would make all others."""
    importlib.import_module(f"{node.__name__}.cast")
    return {case.name: case for case in node._NodeTestCases if case.name.startswith("test_cast_")}


CASES = onnx_cases()


def as_tensor(x):
    array = numpy_helper.to_array(x) if isinstance(x, TensorProto) else np.asarray(x)
    dtype = BY_NUMPY[array.dtype]
    return wrapped(dtype, array.view(dtype.storage))


def cast_call(x, *, to, saturate=1, round_mode=b"up"):
    """And its departure. An attribute that is not named here is an error, so none is ignored."""
    target = BY_NUMPY[helper.tensor_dtype_to_np_dtype(to)]
    op = "saturate_cast" if saturate and (is_f8(target) or target is E8M0) else "cast"
    departure = {"e8m0_rounding": E8M0_ROUNDING[round_mode]} if target is E8M0 else {}
    return Call(op, (x,), target), departure


def has_no_code(x, target):
    """The only inputs of these cases that may be open: ONNX leaves them undefined too."""
    if target is E8M0:
        return x.floats() <= 0
    if x.dtype.is_a(Kind.FLOATS) and target.is_a(Kind.INTEGERS):
        return (x.floats() < target.lowest) | (x.floats() > target.highest)
    return np.zeros(x.shape, bool)


def test_no_case_of_the_operator_is_left_out():
    found = [c.name for c in node._NodeTestCases if c.model.graph.node[0].op_type == "Cast"]
    assert {name for name in found if "_expanded" not in name} == set(CASES)
    assert {"test_cast_FLOAT_to_INT2", "test_cast_e8m0_FLOAT_to_FLOAT8E8M0"} <= set(CASES)


@pytest.mark.parametrize("name", CASES)
def test_the_oracle_and_the_reference_give_the_output_of_onnx(library, name):  # noqa: F811
    (only,) = CASES[name].model.graph.node
    attributes = {each.name: helper.get_attribute_value(each) for each in only.attribute}
    assert CASES[name].data_sets
    for (x,), (y,) in CASES[name].data_sets:
        x, expected = as_tensor(x), as_tensor(y)
        call, departure = cast_call(x, **attributes)
        (answer,) = compute(call, Rules(**departure))
        is_open = answer.marked(*OPEN_MASKS)
        assert not is_open.all() and not (is_open & ~has_no_code(x, call.dtype)).any()
        for result in (answer.tensor, *Reference(library, call).results(departure)):
            assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
            assert (same_bits(result, expected) | is_open).all(), (
                x.data,
                result.data,
                expected.data,
            )
