"""An adapter skips a new row of the operation table that its library has no function for."""

from ctypes import byref, c_int32, sizeof

import numpy as np
import pytest

from dtcheck.backends import abi, loader
from dtcheck.backends.bridge import Bridge

HEAVY = [pytest.param(name, marks=pytest.mark.nightly) for name in ("torch", "jax", "mlx")]


def statuses(monkeypatch, module, name, form):
    row = abi.Operation(len(abi.OP_BY_ID) + 1, name, form, 1, 1, "COMMON")
    monkeypatch.setitem(abi.OPS, name, row)
    monkeypatch.setitem(abi.OP_BY_ID, row.id, row)
    monkeypatch.setitem(abi.ROLES, name, "x")
    call, x = abi.Call(size=sizeof(abi.Call), op=row.id, axis=abi.NO_AXIS), np.ones((), np.float32)
    for view in call.inputs[0], call.outputs[0]:
        view.data, view.dtype = x.ctypes.data, abi.DTYPES["f32"].id
    bridge = Bridge(module, "mine")
    return {
        bridge.table.supports(byref(call), None),
        bridge.table.result_dtype(byref(call), byref(c_int32()), None),
        bridge.table.run(byref(call), None),
    }


@pytest.mark.parametrize("form", ["ELEMENTWISE", "REDUCE", "MATMUL", "CAST", "NEW"])
@pytest.mark.parametrize("adapter", ["numpy", "array_api", "onnxruntime", *HEAVY])
def test_a_row_that_the_library_lacks(monkeypatch, adapter, form):
    if adapter in ("torch", "jax", "mlx"):
        pytest.importorskip(adapter)
    module = loader.load(adapter)
    loader.configure(module, adapter, [])
    assert statuses(monkeypatch, module, "no_such_function", form) == {abi.UNSUPPORTED}


def test_a_function_is_called_only_in_a_form_that_the_bridge_knows(monkeypatch):
    module = type(np)("mine")
    module.fresh = lambda x, *_: x
    assert statuses(monkeypatch, module, "fresh", "ELEMENTWISE") == {abi.OK}
    assert statuses(monkeypatch, module, "fresh", "NEW") == {abi.UNSUPPORTED}
