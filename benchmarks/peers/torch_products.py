"""PyTorch's ways to compute a product on the CPU, on the workload's own memory."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from peers.race import Contender, repeated, wall_clock
from peers.torch_peer import NAME, Form, as_tensor, produce
from peers.workloads import Array, Workload, numpy_dtype

_HALVES = (torch.float16, torch.bfloat16)


def _operand(array: Array) -> Any:
    """PyTorch computes on no 4-bit or 6-bit dtype, so it gets the same values in a byte each."""
    if array.dtype.name.startswith(("float4", "float6")):
        array = array.astype(np.float32).astype(numpy_dtype("f8e4m3fn"))
    elif array.dtype.name in ("int4", "uint4"):
        array = array.astype(np.int8)
    transposed = not array.flags.c_contiguous
    return as_tensor(array.T, "cpu").T if transposed else as_tensor(array, "cpu")


def _is_outer(a_scale: Any, b_scale: Any) -> bool:
    """Whether no scale changes along K, so that the scales can multiply the product."""
    return all(s.ndim == 0 or s.shape[axis] == 1 for s, axis in ((a_scale, 1), (b_scale, 0)))


def _dequantizer(x: Any, scale: Any, dtype: Any) -> Form:
    """Writes `x` times its scale into a matrix of the same order, which is allocated once."""
    if not x.is_contiguous():
        transposed = _dequantizer(x.T, scale.T if scale.ndim else scale, dtype)
        return lambda: transposed().T
    unscaled = scale.ndim == 0 and scale.item() == 1
    if unscaled and x.dtype == dtype:
        return lambda: x
    wide = torch.empty(x.shape, dtype=dtype)
    if unscaled:
        return partial(wide.copy_, x)
    rows, columns = scale.shape or (1, 1)
    blocks = wide.view(rows, x.shape[0] // rows, columns, x.shape[1] // columns)

    def dequantize() -> Any:
        wide.copy_(x)
        blocks.mul_(scale.to(dtype).reshape(rows, 1, columns, 1))
        return wide

    return dequantize


def _dequantized(a: Any, b: Any, a_scale: Any, b_scale: Any, out: Any, dtype: Any) -> Form:
    left, right = _dequantizer(a, a_scale, dtype), _dequantizer(b, b_scale, dtype)
    if dtype == out.dtype:
        return lambda: torch.mm(left(), right(), out=out)
    wide = torch.empty(out.shape, dtype=dtype)
    return lambda: out.copy_(torch.mm(left(), right(), out=wide))


def _weight_only(a: Any, b: Any, b_scale: Any, bits: int) -> Iterator[tuple[str, Form]]:
    """Both kernels read whole vectors without a check, and so take only whole tiles."""
    depth, columns = b.shape
    if depth % 32 or columns % 64 or b_scale.shape[1:] != (columns,) or b_scale.dtype != a.dtype:
        return
    steps = b_scale.shape[0]
    if bits == 8 and steps == 1 and b.T.is_contiguous():
        yield "_weight_int8pack_mm", partial(torch._weight_int8pack_mm, a, b.T, b_scale[0])
    if bits == 4 and depth // steps in (32, 64, 128, 256):
        # The kernel takes code - 8, times the scale, plus an offset.
        packed = torch._convert_weight_to_int4pack_for_cpu((b.T.int() + 8).contiguous(), 1)
        scales = torch.stack([b_scale, torch.zeros_like(b_scale)], 2).contiguous()
        kernel = torch._weight_int4pack_mm_for_cpu
        yield "_weight_int4pack_mm_for_cpu", partial(kernel, a, packed, depth // steps, scales)


def _scaled_forms(workload: Workload, out: Any) -> Iterator[tuple[str, Form]]:
    a, b, a_scale, b_scale = map(_operand, workload.inputs)
    names = [array.dtype.name for array in workload.inputs[:2]]
    is_outer = _is_outer(a_scale, b_scale)
    wide = torch.empty(out.shape, dtype=torch.float32)

    def scaled(product: Any) -> Any:
        return out.copy_(torch.mul(product, a_scale, out=wide).mul_(b_scale))

    if all(name.startswith("float8") for name in names) and is_outer:
        if a_scale.ndim == b_scale.ndim == 0:
            arguments = (a, b, a_scale, b_scale)
            yield "_scaled_mm", partial(torch._scaled_mm, *arguments, out_dtype=out.dtype, out=out)
        else:
            one = torch.ones(())
            product = partial(torch._scaled_mm, a, b, one, one, out_dtype=wide.dtype, out=wide)
            yield "_scaled_mm, mul", lambda: scaled(product())
    if names == ["int8", "int8"] and is_outer:
        sums = torch.empty(out.shape, dtype=torch.int32)
        yield "_int_mm, mul", lambda: scaled(torch._int_mm(a, b, out=sums))
    if a.dtype in _HALVES and a.dtype == out.dtype and names[1] in ("int8", "int4"):
        yield from _weight_only(a, b, b_scale, 8 if names[1] == "int8" else 4)
    if a.dtype == b.dtype == out.dtype and is_outer:
        yield "mm, mul", lambda: torch.mm(a, b, out=out).mul_(a_scale * b_scale)
    for dtype, label in ((torch.bfloat16, "bf16"), (torch.float32, "f32")):
        if dtype == torch.float32 or torch.float16 not in (a.dtype, b.dtype):
            yield f"dequantize to {label}, mm", _dequantized(a, b, a_scale, b_scale, out, dtype)


def _plain_forms(workload: Workload, out: Any) -> Iterator[tuple[str, Form]]:
    a, b = map(_operand, workload.inputs)
    if a.dtype == b.dtype == torch.int8:
        yield "_int_mm", partial(torch._int_mm, a, b, out=out)
    elif a.is_floating_point():
        one = torch.ones(())
        yield "mm", partial(torch.mm, a, b, out=out)
        yield "cast to f32, mm", _dequantized(a, b, one, one, out, torch.float32)


def contenders(workload: Workload) -> list[Contender]:
    forms = _plain_forms if workload.op == "matmul" else _scaled_forms
    return [
        Contender(NAME, wall_clock(repeated(form)), partial(produce, form, workload.output), label)
        for label, form in forms(workload, as_tensor(workload.output, "cpu"))
    ]
