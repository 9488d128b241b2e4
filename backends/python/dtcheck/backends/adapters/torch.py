"""PyTorch. Options: `device` (cpu, cuda, cuda:1, mps, ...), `compile` (true or false), and
`int_divide` (floor or trunc), which picks the kernel behind `floor_divide` of integers."""

import functools
import operator
import warnings
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from dtcheck.backends import abi
from dtcheck.backends.adapters import adapting, memory, torch_devices, torch_products
from dtcheck.backends.adapters.adapting import Function, Staged
from dtcheck.backends.adapters.torch_tensors import (
    TO_TORCH,
    Storage,
    is_reversed,
    to_array,
    to_tensor,
)

name = "torch"
version = str(torch.__version__)
device = "cpu"
set_threads = torch.set_num_threads

_QUANTIZED = {np.dtype(np.int8): torch.qint8, np.dtype(np.uint8): torch.quint8}
_LACKS = (
    "not implemented for|must be Tensor, not|on a bool tensor|with two bool tensors"
    "|does not support bool input|could not infer output dtype|MPS.* (does not|doesn't) support"
    r"|(copysign|clip|fmod)\(\) received an invalid combination"  # of host scalars and tensors
)

# Users write these as operators, and only operators take a host scalar on the left.
_OPERATORS: dict[str, Function] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "pow": operator.pow,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "bitwise_invert": operator.invert,
    "bitwise_left_shift": operator.lshift,
    "bitwise_right_shift": operator.rshift,
}
# The functions whose names differ from the operations'.
_FUNCTIONS: dict[str, Function] = {
    "equal": torch.eq,
    "bitwise_invert": torch.bitwise_not,
    "max": torch.amax,
    "min": torch.amin,
    "trunc_divide": functools.partial(torch.div, rounding_mode="trunc"),
    "cumulative_sum": torch.cumsum,
    "var": functools.partial(torch.var, correction=0),
}
# These take no `out`.
_ALLOCATING: dict[str, Function] = {
    "isnan": torch.isnan,
    "isinf": torch.isinf,
    "isfinite": torch.isfinite,
    "relu": torch.relu,
    "silu": functional.silu,
    "gelu": functional.gelu,
    "gelu_tanh": functools.partial(functional.gelu, approximate="tanh"),
    "softplus": functional.softplus,
    "rms_norm": lambda x, *rest: functional.rms_norm(x, x.shape[-1:], *rest),
    "layer_norm": lambda x, *rest: functional.layer_norm(x, x.shape[-1:], *rest),
}

_device = torch.device("cpu")
_compiled = False
_truncates = False


def configure(device: str = "cpu", compile: str = "false", int_divide: str = "floor") -> None:
    global _device, _compiled, _truncates
    _truncates = adapting.choose("int_divide", int_divide, ["floor", "trunc"]) == "trunc"
    _compiled = adapting.switch("compile", compile)
    _device = torch_devices.find(device)
    warnings.simplefilter("ignore", UserWarning)
    if _compiled:
        # Past these limits torch.compile would stop compiling.
        limits = torch._dynamo.config
        limits.recompile_limit = limits.accumulated_recompile_limit = 2**31
    globals()["device"] = torch_devices.label(_device) + ", compiled" * _compiled


def supports(op: str, dtypes: tuple[np.dtype[Any], ...]) -> bool:
    if op == "quantize":
        return dtypes[0] == dtypes[1] == np.float32 and dtypes[-1] in _QUANTIZED and not _compiled
    if op == "dequantize":
        return dtypes[0] in _QUANTIZED and dtypes[1] == np.float32 and not _compiled
    if op == "choose_qparams":
        return dtypes[1].name in ("int8", "uint8", "int16", "uint16") and not _compiled
    if op == "scaled_matmul":
        return all(x in TO_TORCH or x.name == "int4" for x in dtypes) and not _compiled
    if op == "matmul" and dtypes[0] != dtypes[1]:
        return False
    return all(dtype in TO_TORCH for dtype in dtypes)


def _tensor(x: Any) -> Any:
    return to_tensor(x, _device)


def _write_into(out: Any, function: Function, operands: tuple[Any, ...]) -> Any:
    shared = [
        x
        for x in operands
        if memory.overlaps(x, out) and x.dtype == out.dtype and not is_reversed(x)
    ]
    if not shared and _device.type == "cpu":
        function(*map(_tensor, operands), out=_tensor(out))
        return out
    storage = Storage([out, *shared], _device)
    tensors = [storage.view(x) if any(x is y for y in shared) else _tensor(x) for x in operands]
    function(*tensors, out=storage.view(out))
    storage.write_back()
    return out


def _in_chosen_mode(function: Function, **options: Any) -> Any:
    def traced(*operands: Any) -> Any:
        return function(*operands)

    return torch.compile(traced, fullgraph=True, **options) if _compiled else function


def _build(function: Function, writing: Function | None) -> Function:
    """`function`, in the chosen mode, on numpy arrays. `writing` is its form that takes `out`."""
    run = _in_chosen_mode(function)

    def allocate(*operands: Any) -> Any:
        return to_array(run(*map(_tensor, operands)))

    if writing is None or _compiled:
        return adapting.skipping(allocate, _LACKS)

    def call(*operands: Any, out: Any = None) -> Any:
        if out is None or is_reversed(out) or not adapting.is_tensor(operands[0]):
            return allocate(*operands)
        return _write_into(out, writing, operands)

    return adapting.skipping(call, _LACKS)


def _where(condition: Any, a: Any, b: Any, out: Any) -> None:
    if torch.is_tensor(a) and torch.is_tensor(b):
        torch.where(condition, a, b, out=out)
    else:
        out.copy_(torch.where(condition, a, b))  # the forms with a host scalar take no `out`


def _reduce(op: str, function: Function, x: Any, axis: int | None, **keywords: Any) -> Any:
    """The reductions differ in how they name every axis."""
    if axis is not None:
        return function(x, axis, **keywords)
    if op == "logsumexp":
        return function(x, tuple(range(max(x.ndim, 1))), **keywords)
    if op in ("argmax", "argmin", "var") or not keywords:
        return function(x, **keywords)
    if op == "prod":  # it takes `out` only with an axis
        return keywords["out"].copy_(function(x))
    return function(x, (), **keywords)


def _floor_by_truncation(a: Any, b: Any) -> Any:
    """The step down depends on the operands alone, and so hides no error in the quotient."""
    if torch.result_type(a, b).is_floating_point:
        return a // b
    quotient = torch.div(a, b, rounding_mode="trunc")
    return quotient - ((a % b != 0) & ((a < 0) != (b < 0))).to(quotient.dtype)


def _forms(op: abi.Operation, has_axis: bool = False) -> tuple[Function, Function | None]:
    """The function of tensors, and its form that takes `out`, if it has one."""
    if op.name == "floor_divide" and _truncates:
        return _floor_by_truncation, None
    if op.name == "cast":
        return lambda x, dtype: x.to(dtype), lambda x, _, out: out.copy_(x)
    if op.name in _ALLOCATING:
        return _ALLOCATING[op.name], None
    function = _FUNCTIONS.get(op.name) or getattr(torch, op.name)
    if op.form == "REDUCE" and not has_axis:
        function = functools.partial(_reduce, op.name, function)
    return _OPERATORS.get(op.name, function), _where if op.name == "where" else function


__getattr__ = adapting.operations(lambda op: _build(*_forms(op)))


def prepare_bench(op: str, *arguments: Any) -> dict[str, Any]:
    synchronise = torch_devices.synchroniser(_device)
    if op in globals():
        if op == "dequantize":  # a quantized tensor is a copy of the codes
            adapting.require_dense(arguments[0])
        return adapting.prepare_staged(globals()[op], synchronise)
    function, writing = _forms(abi.OPS[op], has_axis=arguments[-1] is not None)
    moves = {"upload": _tensor, "download": to_array, "synchronise": synchronise}
    if op == "cast":
        __getattr__(op)(np.zeros(1, arguments[0].dtype), arguments[1])  # which may skip
    if writing and not _compiled and adapting.is_tensor(arguments[0]):
        return {"call": writing, "out": True, **moves}
    function = _converter(TO_TORCH[arguments[1]]) if op == "cast" else function
    function = adapting.with_dense_result(function, torch.Tensor.contiguous, arguments)
    return {"call": _in_chosen_mode(function, dynamic=False), **moves}


def _converter(dtype: Any) -> Function:
    return lambda x, _: x.to(dtype, copy=True)


@adapting.staged
def scaled_matmul(a: Any, b: Any, a_scale: Any, b_scale: Any, dtype: np.dtype[Any]) -> Staged:
    product = torch_products.Product(_tensor, (a, b, a_scale, b_scale), dtype)
    lacks = f"{_LACKS}|{torch_products.LACKS}"
    return Staged(adapting.skipping(adapting.skipping(product.stage, lacks)(), lacks), to_array)


@adapting.staged
def quantize(x: Any, dtype: np.dtype[Any], scale: Any, zero_point: Any, axis: int | None) -> Staged:
    if axis is None:
        function, operands = torch.quantize_per_tensor, [_tensor(x), scale.item(), int(zero_point)]
    else:
        function = torch.quantize_per_channel
        operands = [*map(_tensor, (x, scale, zero_point)), axis]
    compute = functools.partial(function, *operands, _QUANTIZED[dtype])
    return Staged(compute, lambda q: to_array(q.int_repr()))


@adapting.staged
def choose_qparams(x: Any, dtype: np.dtype[Any], symmetric: bool) -> Staged:
    if not x.size:
        raise NotImplementedError("an observer has no range until it has seen an element")
    try:
        from torch.ao.quantization.observer import MinMaxObserver
    except ImportError as error:  # it is deprecated
        raise NotImplementedError("this torch has no observers") from error
    scheme = torch.per_tensor_symmetric if symmetric else torch.per_tensor_affine
    tensor = _tensor(x)
    observer = MinMaxObserver(TO_TORCH[dtype], scheme).to(tensor.device)

    def compute() -> Any:
        observer(tensor)
        return observer.calculate_qparams()

    def finish(found: Any) -> tuple[Any, Any]:
        scale, zero_point = found
        return to_array(scale.reshape(())), to_array(zero_point.reshape(()).to(torch.int32))

    return Staged(compute, finish)


@adapting.staged
def dequantize(q: Any, scale: Any, zero_point: Any, axis: int | None) -> Staged:
    # These two are the only way to make a quantized tensor from its codes.
    if axis is None:
        tensor = torch._make_per_tensor_quantized_tensor(_tensor(q), scale.item(), int(zero_point))
    else:
        tensor = torch._make_per_channel_quantized_tensor(
            *map(_tensor, (q, scale, zero_point)), axis
        )
    return Staged(tensor.dequantize, to_array)
