"""PyTorch's ways to compute each operation. Where the usual call has no `out`, it runs beside one
that has, and the faster counts."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from torch.nn import functional

from peers.race import IN_STEPS

# Does the work, and gives the tensor that holds the result.
Form = Callable[[], Any]

_NAMES = {
    "equal": "eq",
    "bitwise_invert": "bitwise_not",
    "max": "amax",
    "min": "amin",
    "cumulative_sum": "cumsum",
}
_QUANTIZED = {torch.int8: torch.qint8, torch.uint8: torch.quint8}


def _function(op: str) -> Callable[..., Any]:
    library = torch._C._nn if op in ("silu", "gelu", "softplus") else torch
    function: Callable[..., Any] = getattr(library, _NAMES.get(op, op))
    return function


def elementwise(op: str, operands: list[Any], out: Any) -> Iterator[Form]:
    """An operand after the first may be a Python number."""
    x, *rest = operands
    match op:
        case "cast":
            yield partial(out.copy_, x)
        case "fma":
            yield partial(torch.addcmul, rest[1], x, rest[0], out=out)
        case "isnan":
            yield from (partial(torch.isnan, x), partial(torch.ne, x, x, out=out))
        case "isinf" | "isfinite":
            yield partial(_function(op), x)
        case "square":
            yield from (partial(torch.square, x, out=out), partial(torch.mul, x, x, out=out))
        case "relu":
            yield from (partial(torch.relu, x), partial(torch.clamp_min, x, 0, out=out))
        case "minimum" | "maximum" if not torch.is_tensor(rest[0]):
            limit = torch.clamp_max if op == "minimum" else torch.clamp_min
            yield partial(limit, x, rest[0], out=out)
        case "trunc_divide":
            yield partial(torch.div, x, rest[0], rounding_mode="trunc", out=out)
        case "gelu_tanh":
            yield partial(_function("gelu"), x, approximate="tanh", out=out)
        case _:
            yield partial(_function(op), x, *rest, out=out)


def on_rows(op: str, operands: list[Any], axis: int | None, out: Any) -> Iterator[Form]:
    x, *rest = operands
    axes = tuple(range(x.ndim)) if axis is None else axis
    match op:
        case "rms_norm" | "layer_norm":
            yield partial(getattr(functional, op), x, x.shape[-1:], *rest)
        case "var":
            yield partial(torch.var, x, axes, correction=0, out=out)
        case "prod" | "argmax" | "argmin" if axis is None:
            yield partial(_function(op), x)
        case "mean":
            yield partial(torch.mean, x, axes, dtype=out.dtype, out=out)
        case _:
            yield partial(_function(op), x, axes, out=out)
    if op in ("softmax", "log_softmax"):
        yield partial(_function(op), x, axis)
    if op in ("max", "min") and axis is None:
        yield partial(getattr(torch, op), x)


def _by_channel(scale: Any, zero: Any) -> tuple[Any, Any, int]:
    return scale.flatten().double(), zero.flatten().long(), scale.shape.index(scale.numel())


def quantize(x: Any, scale: Any, zero: Any, out: Any) -> Iterator[tuple[str, Form]]:
    """The scale and the zero point broadcast against `x`."""
    scratch = torch.empty(x.shape, device=x.device)
    is_float, has_zero = out.is_floating_point(), bool(zero.any())
    codes = (torch.finfo if is_float else torch.iinfo)(out.dtype)

    def in_steps() -> Any:
        torch.div(x if x.dtype == scratch.dtype else scratch.copy_(x), scale, out=scratch)
        if not is_float:
            scratch.round_()
        return out.copy_((scratch.add_(zero) if has_zero else scratch).clamp_(codes.min, codes.max))

    yield IN_STEPS, in_steps
    if out.dtype in _QUANTIZED and scale.ndim == 0:
        arguments = (scale.item(), zero.item(), _QUANTIZED[out.dtype])
        yield "", partial(torch.quantize_per_tensor, x, *arguments)
    elif out.dtype in _QUANTIZED and scale.numel() in scale.shape:
        by_channel = _by_channel(scale, zero)
        yield "", partial(torch.quantize_per_channel, x, *by_channel, _QUANTIZED[out.dtype])


def dequantize(codes: Any, scale: Any, zero: Any, out: Any) -> Iterator[tuple[str, Form]]:
    if zero.any():
        yield IN_STEPS, lambda: out.copy_(codes).sub_(zero).mul_(scale)
    else:
        yield IN_STEPS, lambda: out.copy_(codes).mul_(scale)
    # A quantized tensor made from codes is a copy, so it would not keep their strides.
    if codes.dtype not in _QUANTIZED or out.dtype != torch.float32 or not codes.is_contiguous():
        return
    if scale.ndim == 0:
        tensor = torch._make_per_tensor_quantized_tensor(codes, scale.item(), zero.item())
        yield "", tensor.dequantize
    elif scale.numel() in scale.shape:
        tensor = torch._make_per_channel_quantized_tensor(codes, *_by_channel(scale, zero))
        yield "", tensor.dequantize
