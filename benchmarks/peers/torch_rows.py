"""PyTorch's forms of each operation of the section `rows` that takes more than its inputs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional


def forms(op: str, inputs: list[Any], out: Any) -> list[Callable[[], Any]]:
    """Where the usual call has no `out`, it runs beside one that has, and the faster counts."""
    x, *rest = inputs
    match op:
        case "fma":
            return [partial(torch.addcmul, rest[1], x, rest[0], out=out)]
        case "isfinite":
            return [partial(torch.isfinite, x)]
        case "square":
            return [partial(torch.square, x, out=out), partial(torch.mul, x, x, out=out)]
        case "relu":
            return [partial(torch.relu, x), partial(torch.clamp_min, x, 0, out=out)]
        case "clip":
            limits = (limit if limit.ndim else limit.item() for limit in rest)
            return [partial(torch.clamp, x, *limits, out=out)]
        case "trunc_divide":
            return [partial(torch.div, x, rest[0], rounding_mode="trunc", out=out)]
        case "argmax" | "argmin" | "prod" | "logsumexp":
            return [partial(getattr(torch, op), x, -1, out=out)]
        case "var":
            return [partial(torch.var, x, -1, correction=0, out=out)]
        case "cumulative_sum":
            return [partial(torch.cumsum, x, -1, out=out)]
        case "softmax" | "log_softmax":
            return [partial(getattr(torch, op), x, -1, out=out), partial(getattr(torch, op), x, -1)]
        case "rms_norm" | "layer_norm":
            return [partial(getattr(functional, op), x, x.shape[-1:], *rest[:-1], rest[-1].item())]
        case _:
            return []
