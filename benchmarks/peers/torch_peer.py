"""PyTorch. On the CPU its tensors share the workload's memory; on a GPU they are copies of it."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from peers import torch_rows
from peers.race import Contender, Timer, repeated, wall_clock
from peers.workloads import Array, CannotRun, Workload

NAME = "PyTorch"

# Does the work, and gives the tensor that holds the result.
Form = Callable[[], Any]


def as_tensor(array: Array, device: str) -> Any:
    raw = torch.from_numpy(array.reshape(-1).view(np.uint8))
    return raw.view(getattr(torch, array.dtype.name)).reshape(array.shape).to(device)


def _quantize_forms(x: Any, scale: float, zero: int, out: Any) -> Iterator[Form]:
    scratch, codes = torch.empty_like(x), torch.iinfo(out.dtype)

    def in_steps() -> Any:
        torch.div(x, scale, out=scratch).round_()
        return out.copy_((scratch.add_(zero) if zero else scratch).clamp_(codes.min, codes.max))

    yield in_steps
    dtype = torch.qint8 if out.dtype == torch.int8 else torch.quint8
    yield partial(torch.quantize_per_tensor, x, scale, zero, dtype)


def _dequantize_forms(codes: Any, scale: float, zero: int, out: Any) -> Iterator[Form]:
    yield lambda: (out.copy_(codes).sub_(zero) if zero else out.copy_(codes)).mul_(scale)
    yield torch._make_per_tensor_quantized_tensor(codes, scale, zero).dequantize


def _forms(workload: Workload, device: str) -> Iterator[Form]:
    """Every way to do the work. The quantized kernels have no form that takes an output, so they
    run beside plain operations that do, and the faster counts."""
    x, *rest = (as_tensor(array, device) for array in workload.inputs)
    out = as_tensor(workload.output, device)
    if special := torch_rows.forms(workload.op, [x, *rest], out):
        yield from special
        return
    match workload.op:
        case "cast":
            yield partial(out.copy_, x)
        case "sum":
            yield partial(torch.sum, x, workload.call.axis, out=out)
        case "quantize":
            yield from _quantize_forms(x, rest[0].item(), rest[1].item(), out)
        case "dequantize":
            yield from _dequantize_forms(x, rest[0].item(), rest[1].item(), out)
        case "silu" | "gelu" | "softplus":
            yield partial(getattr(torch._C._nn, workload.op), x, out=out)
        case "gelu_tanh":
            yield partial(torch._C._nn.gelu, x, approximate="tanh", out=out)
        case op:
            yield partial(getattr(torch, op), x, *rest, out=out)


def produce(form: Form, output: Array) -> None:
    result = form()
    raw = (result.int_repr() if result.is_quantized else result).view(torch.uint8)
    np.copyto(output.view(np.uint8), raw.cpu().numpy())


def _event_clock(form: Form) -> Timer:
    def timer(times: int) -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        repeated(form)(times)
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1000

    return timer


def _works(form: Form) -> bool:
    try:
        form()
    except NotImplementedError:
        return False
    return True


def contenders(workload: Workload, device: str = "cpu") -> list[Contender]:
    if device == "cuda" and not torch.cuda.is_available():
        raise CannotRun("this PyTorch sees no GPU; install a CUDA build of it")
    # The quantized dtypes announce that they are deprecated.
    with warnings.catch_warnings(action="ignore"):
        forms = list(filter(_works, _forms(workload, device)))
    return [
        Contender(
            NAME,
            _event_clock(form) if device == "cuda" else wall_clock(repeated(form)),
            partial(produce, form, workload.output),
        )
        for form in forms
    ]


def set_threads(count: int) -> None:
    torch.set_num_threads(count)


def version() -> str:
    return str(torch.__version__)
