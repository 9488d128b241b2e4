"""Each case of QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear that the installed `onnx`
package has, as calls of the oracle and of the reference."""

import importlib

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.backend.test.case import node

from dtcheck.oracle.compute import compute
from dtcheck.oracle.dtypes import DTYPES, I32
from dtcheck.oracle.tensor import Call, wrapped
from oracle.tests.test_reference import Reference, library  # noqa: F401

OPERATORS = ("QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear")
# Of two dtypes stored alike, the later row is that of codes: qint8, not i8.
BY_NUMPY = {np.dtype(dtype.numpy): dtype for dtype in DTYPES.values()}


def onnx_cases():
    """Importing an operator's module makes its cases. `collect_testcases` would make all others."""
    for operator in OPERATORS:
        importlib.import_module(f"{node.__name__}.{operator.lower()}")
    prefixes = tuple(f"test_{operator.lower()}" for operator in OPERATORS)
    return {case.name: case for case in node._NodeTestCases if case.name.startswith(prefixes)}


CASES = onnx_cases()


def as_array(x):
    return numpy_helper.to_array(x) if isinstance(x, TensorProto) else np.asarray(x)


def as_tensor(array):
    dtype = BY_NUMPY[array.dtype]
    return wrapped(dtype, array.view(dtype.storage))


def affine_call(op, x, scale, zero_point=None, *, axis=1, block_size=0, output_dtype=0):
    """An attribute that is not named here is an error, so none is ignored."""
    asked = BY_NUMPY[helper.tensor_dtype_to_np_dtype(output_dtype)] if output_dtype else None
    if op == "quantize" and not asked:
        asked = DTYPES["quint8"] if zero_point is None else BY_NUMPY[zero_point.dtype]
    points = np.zeros(scale.shape) if zero_point is None else zero_point.astype(np.float64)
    shape = () if scale.size == 1 and not block_size else scale.shape
    inputs = (
        as_tensor(x),
        as_tensor(scale.reshape(shape)),
        wrapped(I32, points.astype(int).reshape(shape)),
    )
    op += "_blocked" * bool(block_size)
    return Call(op, inputs, asked, axis % x.ndim if shape else None, block_size or None)


def outputs_of(evaluate, operator, inputs, attributes):
    if operator != "DynamicQuantizeLinear":
        op = operator.removesuffix("Linear").lower()
        return evaluate(affine_call(op, *inputs, **attributes))
    assert not attributes
    x, codes = as_tensor(*inputs), DTYPES["quint8"]
    scale, zero_point = evaluate(Call("choose_qparams", (x,), codes, symmetric=False))
    (y,) = evaluate(Call("quantize", (x, scale, zero_point), codes))
    return y, scale, wrapped(codes, zero_point.integers())


def test_every_operator_has_cases():
    for operator in OPERATORS:
        assert f"test_{operator.lower()}" in CASES


@pytest.mark.parametrize("name", CASES)
def test_the_oracle_and_the_reference_give_the_outputs_of_onnx(library, name):  # noqa: F811
    def by_oracle(call):
        answers = compute(call)
        assert not any("open" in answer.masks for answer in answers)
        return [answer.tensor for answer in answers]

    def by_reference(call):
        return Reference(library, call).results({})

    # An expanded case has the data of another, for a graph of simpler operators.
    (only,) = CASES[name.partition("_expanded")[0]].model.graph.node
    attributes = {each.name: helper.get_attribute_value(each) for each in only.attribute}
    assert CASES[name].data_sets
    for inputs, outputs in CASES[name].data_sets:
        for evaluate in (by_oracle, by_reference):
            results = outputs_of(evaluate, only.op_type, [*map(as_array, inputs)], attributes)
            for result, output in zip(results, outputs, strict=True):
                expected = as_tensor(as_array(output))
                assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
                np.testing.assert_array_equal(result.data, expected.data)
