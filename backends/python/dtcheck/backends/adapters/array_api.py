"""Any Array API namespace. Options: `namespace` (a module, such as cupy) and `device`."""

import importlib
import operator
import sys
from typing import Any

import numpy as np

from dtcheck.backends import abi, loader
from dtcheck.backends.adapters import REQUIREMENTS, adapting, memory
from dtcheck.backends.adapters.adapting import Function

name = "array_api"

_DEFAULT = "array_api_strict"
# The standard has no `out`. These are its only way to have an operation write into an array.
_IN_PLACE: dict[str, Function] = {
    "add": operator.iadd,
    "subtract": operator.isub,
    "multiply": operator.imul,
    "divide": operator.itruediv,
    "floor_divide": operator.ifloordiv,
    "remainder": operator.imod,
    "pow": operator.ipow,
    "bitwise_and": operator.iand,
    "bitwise_or": operator.ior,
    "bitwise_xor": operator.ixor,
    "bitwise_left_shift": operator.ilshift,
    "bitwise_right_shift": operator.irshift,
}

_xp: Any = None
_copies = False
_placement: dict[str, Any] = {}
_dtypes: dict[np.dtype[Any], Any] = {}


def configure(namespace: str = _DEFAULT, device: str = "") -> None:
    global _xp, _copies
    try:
        _xp = importlib.import_module(namespace)
    except ModuleNotFoundError as error:
        packages = REQUIREMENTS[name] if namespace == _DEFAULT else [error.name or namespace]
        raise loader.missing(f"the namespace {namespace}", error, packages) from error
    if not hasattr(_xp, "asarray"):
        raise ValueError(f"{namespace} is not an Array API namespace: it has no asarray")
    if device:
        devices = {str(found): found for found in _xp.__array_namespace_info__().devices()}
        _placement["device"] = devices[adapting.choose("device", device, list(devices))]
    # Results come back by DLPack, and numpy reads only its own dtypes that way.
    _dtypes.update((k, v) for k, v in adapting.dtypes_of(_xp).items() if k.isbuiltin == 1)
    release = getattr(sys.modules[namespace.partition(".")[0]], "__version__", "")
    place = str(_xp.asarray(0, **_placement).device)
    probe = np.zeros(4, np.int32)[::2]
    _copies = not memory.overlaps(_array(_xp.asarray(probe, **_placement)), probe)
    globals().update(version=f"{namespace} {release}".strip(), device=place)


def supports(op: str, dtypes: tuple[np.dtype[Any], ...]) -> bool:
    return hasattr(_xp, _name(op)) and all(dtype in _dtypes for dtype in dtypes)


def _name(op: str) -> str:
    return "astype" if op == "cast" else op


def _tensor(x: Any) -> Any:
    if _copies and x.size:
        span = memory.Span([x])
        strides, offset = span.layout(x, padded=True)
        flat = _xp.asarray(span.padded(max(map(abs, strides), default=0)), **_placement)
        if (view := memory.by_slicing(_xp, flat, x.shape, strides, offset)) is not None:
            return view
    return _xp.asarray(x, **_placement)


def _argument(x: Any) -> Any:
    if adapting.is_tensor(x):
        return _tensor(x)
    return _dtypes[x] if isinstance(x, np.dtype) else x


def _array(result: Any) -> Any:
    # numpy gives a scalar for a 0-d result, which has no DLPack.
    return np.from_dlpack(_xp.asarray(result), device="cpu")


def _adapt(op: abi.Operation) -> Function:
    if op.form == "NORM":
        raise AttributeError(op.name)  # the standard has none, and so fixes no arguments

    def call(*arguments: Any, out: Any = None) -> Any:
        if not hasattr(_xp, _name(op.name)):
            raise NotImplementedError(f"the namespace has no {_name(op.name)}")
        function, operands = getattr(_xp, _name(op.name)), [*map(_argument, arguments)]
        if out is not None and memory.same_view(arguments[0], out):
            function = _IN_PLACE.get(op.name, function)
        keywords = {"axis": operands.pop()} if op.form in adapting.WITH_AXIS else {}
        return _array(function(*operands, **keywords))

    # The standard leaves out such calls as `divide` on integers, and so do strict namespaces.
    return adapting.skipping(call, "(?i)only .* dtypes are allowed|should not be permitted")


__getattr__ = adapting.operations(_adapt)


def prepare_bench(op: str, *arguments: Any) -> dict[str, Any]:
    if _copies:
        raise NotImplementedError("the standard has no way to wait for this namespace's results")
    function = adapting.with_dense_result(_on_tensors(op, arguments), _dense, arguments)
    return {"call": function, "upload": _own_tensor, "download": _array}


def _own_tensor(x: Any) -> Any:
    return _tensor(memory.as_numpy_allocates(x))


def _dense(x: Any) -> Any:
    return _xp.reshape(_xp.reshape(x, (-1,)), x.shape)


def _on_tensors(op: str, arguments: tuple[Any, ...]) -> Any:
    function = getattr(_xp, _name(op))
    if op == "cast":
        __getattr__(op)(np.zeros(1, arguments[0].dtype), arguments[1])  # which may skip
        dtype = _dtypes[arguments[1]]
        return lambda x, _: function(x, dtype)
    if abi.OPS[op].form in adapting.WITH_AXIS:
        return lambda x, axis: function(x, axis=axis)
    return function
