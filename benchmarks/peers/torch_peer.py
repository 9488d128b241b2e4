"""PyTorch. On the CPU its tensors share the workload's memory; on a GPU they are copies of it."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch

from dtcheck.backends import abi
from peers import torch_forms
from peers.race import Contender, Timer, repeated, wall_clock
from peers.workloads import Array, Workload

NAME = "PyTorch"
Form = torch_forms.Form


def _dtype_of(array: Array) -> Any:
    """None where PyTorch has no dtype with these elements. Its 2-bit and 4-bit ones hold none."""
    name = array.dtype.name
    return None if name in ("int2", "int4", "uint2", "uint4") else getattr(torch, name, None)


def as_tensor(array: Array, device: str) -> Any:
    bits = array if array.dtype.kind == "c" else array.view(f"i{array.itemsize}")
    return torch.from_numpy(bits).view(_dtype_of(array)).to(device)


def _forms(workload: Workload, device: str) -> Iterator[tuple[str, Form]]:
    op, form = workload.op, abi.OPS[workload.op].form
    if form in ("QUANTIZE", "DEQUANTIZE"):
        operands = (as_tensor(array, device) for array in workload.by_scale())
        yield from getattr(torch_forms, form.lower())(*operands)
        return
    tensors = [as_tensor(array, device) for array in workload.inputs]
    numbers = [x.item() if workload.is_scalar(i) else x for i, x in enumerate(tensors)]
    out = as_tensor(workload.output, device)
    found: list[Form] = []
    if form in ("REDUCE", "ALONG_AXIS", "NORM"):
        found += torch_forms.on_rows(op, numbers, workload.axis, out)
    elif form in ("CAST", "ELEMENTWISE", "MATMUL"):
        found += torch_forms.elementwise(op, numbers, out)
    elif workload.id == "choose_qparams/f32/quint8":
        found.append(partial(torch._choose_qparams_per_tensor, tensors[0]))
    if form == "ELEMENTWISE" and workload.is_scalar(1):  # which some take only as a 0-d tensor
        alike = (x.to(tensors[0].dtype) for x in tensors)
        found += torch_forms.elementwise(op, list(alike), out)
    if op == "matmul" and out.dtype == torch.int32 != tensors[0].dtype:
        found = [partial(torch._int_mm, *tensors, out=out)]
    yield from (("", each) for each in found)


def produce(form: Form, *outputs: Array) -> None:
    result = form()
    if isinstance(result, tuple):
        for output, number in zip(outputs, result, strict=True):
            output[...] = number
        return
    codes = (result.int_repr() if result.is_quantized else result).cpu()
    as_tensor(outputs[0], "cpu").copy_(codes.reshape(outputs[0].shape))


def _event_clock(form: Form) -> Timer:
    def timer(times: int) -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        repeated(form)(times)
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1000

    return timer


def _with_dense_result(form: Form) -> Form | None:
    """A form that allocates its result may give it the order of the input, which is less work."""
    try:
        result = form()
    except (RuntimeError, TypeError):  # it has no kernel for these dtypes, or for a number
        return None
    is_dense = isinstance(result, tuple) or result.is_contiguous()
    return form if is_dense else lambda: form().contiguous()


def sees_gpu() -> bool:
    return bool(torch.cuda.is_available())


def contenders(workload: Workload, device: str = "cpu") -> list[Contender]:
    if not all(map(_dtype_of, (*workload.inputs, *workload.outputs))):
        return []
    # The quantized dtypes announce that they are deprecated.
    with warnings.catch_warnings(action="ignore"):
        forms = [(label, _with_dense_result(form)) for label, form in _forms(workload, device)]
    return [
        Contender(
            NAME,
            _event_clock(form) if device == "cuda" else wall_clock(repeated(form)),
            partial(produce, form, *workload.outputs),
            label,
        )
        for label, form in forms
        if form
    ]


def set_threads(count: int) -> None:
    torch.set_num_threads(count)


def version() -> str:
    return f"{torch.__version__} ({torch.backends.cpu.get_cpu_capability().lower()})"
