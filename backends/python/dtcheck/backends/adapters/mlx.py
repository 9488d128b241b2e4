"""MLX. Options: `device` (cpu or gpu; mps and cuda mean gpu), and `compile` (true or false),
which lets the activations of mlx.nn compile themselves, for each rank and layout."""

from functools import partial
from typing import Any

import mlx.core as mx
import mlx.nn as nn
import numpy as np

from dtcheck.backends import abi
from dtcheck.backends.adapters import adapting, memory, scales
from dtcheck.backends.adapters.adapting import Function, Staged

name = "mlx"
version = mx.__version__
device = "cpu"

_TO_MLX = {
    ours: theirs
    for ours, theirs in adapting.dtypes_of(mx, "bool_").items()
    if isinstance(theirs, mx.Dtype)
}
_TO_NUMPY = {theirs: ours for ours, theirs in _TO_MLX.items()}
_LACKS = "[Nn]ot supported|[Oo]nly .* supported|[Uu]nsupported"
_NAMES = {
    "pow": "power",
    "bitwise_left_shift": "left_shift",
    "bitwise_right_shift": "right_shift",
    "cumulative_sum": "cumsum",
    **{name: f"arc{name[1:]}" for name in ("asin", "acos", "atan", "asinh", "acosh", "atanh")},
    "atan2": "arctan2",
}
# The functions that lie outside mlx.core itself.
_FUNCTIONS: dict[str, Function] = {
    "cast": mx.array.astype,
    "relu": nn.relu,
    "silu": nn.silu,
    "gelu": nn.gelu,
    "gelu_tanh": nn.gelu_approx,
    "softplus": nn.softplus,
    "log_softmax": nn.log_softmax,
    "rms_norm": mx.fast.rms_norm,
    "layer_norm": mx.fast.layer_norm,
}
# By the dtypes of the weights and of their scales: the mode of quantized_matmul, and its groups.
_MODES = {
    ("uint4", "float16"): ("affine", (32, 64, 128)),
    ("uint4", "bfloat16"): ("affine", (32, 64, 128)),
    ("float4_e2m1fn", "float8_e8m0fnu"): ("mxfp4", (32,)),
    ("float8_e4m3fn", "float8_e8m0fnu"): ("mxfp8", (32,)),
    ("float4_e2m1fn", "float8_e4m3fn"): ("nvfp4", (16,)),
}
_CODE_BITS = {"uint2": 2, "uint4": 4, "uint8": 8}


def configure(device: str = "cpu", compile: str = "false") -> None:
    compiled = adapting.switch("compile", compile)
    (mx.enable_compile if compiled else mx.disable_compile)()
    on_cpu = adapting.choose("device", device, ["cpu", "gpu", "mps", "cuda"]) == "cpu"
    chosen = mx.Device(mx.cpu if on_cpu else mx.gpu)
    if not mx.is_available(chosen):
        raise ValueError(f'cannot use the device "{device}": MLX finds no GPU')
    mx.set_default_device(chosen)
    globals()["device"] = ("cpu" if on_cpu else "gpu") + ", compiled" * compiled


def supports(op: str, dtypes: tuple[np.dtype[Any], ...]) -> bool:
    if op == "scaled_matmul":
        return dtypes[0] == dtypes[-1] and any(dtypes[1].name == name for name, _ in _MODES)
    if op == "dequantize_blocked":
        return dtypes[0].name in _CODE_BITS
    return all(dtype in _TO_MLX for dtype in dtypes)


def _argument(x: Any) -> Any:
    if not adapting.is_tensor(x):
        return _TO_MLX[x] if isinstance(x, np.dtype) else x
    # Data crosses as unsigned integers, since mx.array narrows f64 and does not know bfloat16.
    span = memory.Span([x.view(f"u{x.itemsize}")])
    flat = mx.array(span.padded()).view(_TO_MLX[x.dtype])
    return mx.as_strided(flat, x.shape, *span.layout(x, padded=True))


def _array(result: Any) -> Any:
    dtype = _TO_NUMPY[result.dtype]
    bits = mx.contiguous(result).view(_TO_MLX[np.dtype(f"u{dtype.itemsize}")])
    mx.eval(bits)  # an error in here would otherwise be raised inside numpy's buffer request
    return np.array(bits).view(dtype)


def _stage(function: Function, *operands: Any) -> Staged:
    """Each call builds its graph anew, since MLX evaluates an array only once."""

    def compute() -> Any:
        try:
            result = function(*operands)
            mx.eval(result)
        except Exception as error:
            adapting.skip_if_lacking(error, _LACKS)
            raise
        return result

    return Staged(compute, _array)


def _adapt(op: abi.Operation) -> Function:
    function = _FUNCTIONS.get(op.name) or getattr(mx, _NAMES.get(op.name, op.name))

    def stage(*values: Any) -> Staged:
        if op.form == "NORM":
            adapting.require_f32_epsilon(values[0], values[-1])
        dense = adapting.with_dense_result(function, mx.contiguous, values)
        return _stage(dense, *map(_argument, values))

    return adapting.staged(adapting.skipping(stage, _LACKS))


__getattr__ = adapting.operations(_adapt)


def prepare_bench(op: str, *arguments: Any) -> dict[str, Any]:
    """The first call after each load, which is never timed, evaluates the operands too."""
    if op == "dequantize_blocked":
        adapting.require_dense(arguments[0])  # its codes are packed
    return adapting.prepare_staged(globals().get(op) or __getattr__(op))


@adapting.staged
def dequantize_blocked(q: Any, scale: Any, zero_point: Any, axis: int, block: int) -> Staged:
    whole = q.size and q.ndim > 1 and axis == q.ndim - 1 and q.shape[-1] % block == 0
    scales.require(
        whole and block in (32, 64, 128), "dequantize has whole groups of 32, 64 or 128 in rows"
    )
    # MLX adds a float bias to code times scale, which is a zero point only if neither term rounds.
    is_exact = scale.dtype == np.float32 and np.all(scale == scale.astype(np.float16))
    scales.require(is_exact or not zero_point.any(), "dequantize has a bias, not a zero point")
    bits = _CODE_BITS[q.dtype.name]
    rows = scales.packed_rows(q.reshape(-1, q.shape[-1]), bits)
    words = mx.array(np.ascontiguousarray(rows).view(np.uint32).reshape(*q.shape[:-1], -1))
    biases = (scale.astype(np.float32) * -zero_point).astype(scale.dtype)
    dequantize = partial(mx.dequantize, group_size=block, bits=bits)
    return _stage(dequantize, words, _argument(scale), _argument(biases))


@adapting.staged
def scaled_matmul(a: Any, b: Any, a_scale: Any, b_scale: Any, dtype: np.dtype[Any]) -> Staged:
    mode, sizes = _MODES.get((b.dtype.name, b_scale.dtype.name), ("", ()))
    is_affine = mode == "affine"
    known = mode and (not is_affine or b_scale.dtype == dtype)
    scales.require(known, f"quantized_matmul has no scales of {b_scale.dtype} for {b.dtype}")
    group = scales.weight_group("quantized_matmul", b, a_scale, b_scale, sizes)
    bits = 8 if mode == "mxfp8" else 4
    weights = mx.array(np.ascontiguousarray(scales.packed_rows(b.T, bits)).view(np.uint32))
    by_row = _argument(b_scale.T if is_affine else b_scale.T.view(np.uint8))
    biases = mx.zeros_like(by_row) if is_affine else None
    multiply = partial(mx.quantized_matmul, group_size=group, bits=bits, mode=mode)
    return _stage(multiply, _argument(a), weights, by_row, biases)
