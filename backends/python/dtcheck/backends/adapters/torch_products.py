"""`scaled_matmul` by PyTorch's own products, for the `torch` adapter."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from dtcheck.backends.adapters import scales
from dtcheck.backends.adapters.adapting import Function
from dtcheck.backends.adapters.scales import require

Compute = Callable[[], Any]

_HALVES = ("float16", "bfloat16")
# What `_scaled_mm` and `_int_mm` say on a GPU of the operands that they do not take.
LACKS = (
    "only supported on CUDA devices with|Multiplication of two Float8_e5m2"
    "|Invalid scaling configuration|is only supported|[Oo]nly .* (is|are) supported"
    "|CUBLAS_STATUS_NOT_SUPPORTED|[Rr]owwise scaling is not currently supported"
    "|Expected b.dtype\\(\\) == at::kFloat8_e4m3fn"
)


def _column_major(x: Any) -> Any:
    return x.T.contiguous().T


class Product:
    """One call. `tensor` makes a tensor on the device of an array, and a dtype of a dtype."""

    def __init__(self, tensor: Function, inputs: tuple[Any, ...], dtype: np.dtype[Any]) -> None:
        self._tensor, self._dtype = tensor, tensor(dtype)
        self._a, self._b, self._a_scale, self._b_scale = inputs
        self._is_outer = scales.are_outer(*inputs)
        self._on_cpu = tensor(np.zeros(())).is_cpu

    def stage(self) -> Compute:
        """Puts the operands in place, and gives what computes the product."""
        a, b = self._a.dtype.name, self._b.dtype.name
        if a.startswith("float8") and b.startswith("float8"):
            return self._f8_on_cpu() if self._on_cpu else self._f8_on_gpu()
        if a == b == "int8":
            return self._integers()
        if a == b and a in _HALVES:
            return self._halves()
        require(a in _HALVES and b in ("int8", "int4"), f"PyTorch has no product of {a} and {b}")
        same = self._tensor(self._a.dtype) == self._tensor(self._b_scale.dtype) == self._dtype
        require(same, "in PyTorch's weight-only products, the scales and result have a's dtype")
        return self._i8_weights() if b == "int8" else self._i4_weights()

    def _operands(self) -> tuple[Any, Any]:
        return self._tensor(self._a), self._tensor(self._b)

    def _scales(self) -> tuple[Any, Any]:
        return self._tensor(self._a_scale), self._tensor(self._b_scale)

    def _scaled(self, product: Compute) -> Compute:
        a_scale, b_scale = self._scales()
        return lambda: (product().float() * a_scale.float() * b_scale.float()).to(self._dtype)

    def _f8_on_cpu(self) -> Compute:
        require(self._is_outer, "on the CPU, _scaled_mm has no scales in blocks")
        a, b = self._operands()
        if self._a_scale.size == self._b_scale.size == 1:
            return partial(torch._scaled_mm, a, b, *self._scales(), out_dtype=self._dtype)
        one = torch.ones(())
        return self._scaled(partial(torch._scaled_mm, a, b, one, one, out_dtype=torch.float32))

    def _f8_on_gpu(self) -> Compute:
        (m, k), n = self._a.shape, self._b.shape[1]
        require(k % 16 == n % 16 == 0, "on a GPU, _scaled_mm takes K and N in multiples of 16")
        a, b = self._operands()
        a_scale, b_scale = self._scales()
        require(a_scale.dtype == b_scale.dtype == torch.float32, "the adapter passes f32 scales")
        if not self._is_outer:
            a_scale, b_scale = (_column_major(torch.atleast_2d(x)) for x in (a_scale, b_scale))
        elif a_scale.numel() != 1 or b_scale.numel() != 1:
            a_scale, b_scale = a_scale.expand(m, 1).contiguous(), b_scale.expand(1, n).contiguous()
        # A copy also has the alignment that cuBLAS needs.
        a, b = (x.clone(memory_format=torch.contiguous_format) for x in (a, b.T))
        operands = a, b.T, a_scale.clone(), b_scale.clone()
        return partial(torch._scaled_mm, *operands, out_dtype=self._dtype)

    def _integers(self) -> Compute:
        require(self._is_outer, "_int_mm has no scales in blocks")
        a, b = self._operands()
        if not self._on_cpu:
            (m, k), n = a.shape, b.shape[1]
            fits = m > 16 and k and n and k % 8 == n % 8 == 0
            require(fits, "on a GPU, _int_mm takes M over 16, and K and N in multiples of 8")
            a, b = a.contiguous(), _column_major(b)
        sums = self._tensor(scales.poisoned_product(a, b, np.int32))
        return self._scaled(partial(torch._int_mm, a, b, out=sums))

    def _halves(self) -> Compute:
        require(self._is_outer, "mm has no scales in blocks")
        a, b = self._operands()
        if not self._on_cpu:
            return self._scaled(partial(torch.mm, a, b, out_dtype=torch.float32))
        fits = a.dtype == self._dtype and self._a_scale.size == self._b_scale.size == 1
        require(fits, "on the CPU, addmm has one scale, and the dtype of its operands")
        alpha = self._a_scale.item() * self._b_scale.item()
        return partial(torch.addmm, a.new_zeros(()), a, b, beta=0, alpha=alpha)

    def _weight_only(self, kernel: str, groups: tuple[int, ...]) -> tuple[Any, Any, int]:
        """These kernels load whole, aligned vectors without a check, and crash on others."""
        group = scales.weight_group(kernel, self._b, self._a_scale, self._b_scale, groups)
        k, n = self._b.shape
        require(self._a.size and k % 32 == n % 16 == 0, f"{kernel} takes whole tiles alone")
        a, b_scale = (self._tensor(x.copy(order="C")).clone() for x in (self._a, self._b_scale))
        return a, b_scale, group

    def _i8_weights(self) -> Compute:
        a, b_scale, _ = self._weight_only("_weight_int8pack_mm", self._b.shape[:1])
        weights = self._tensor(self._b.T.copy(order="C")).clone()
        return partial(torch._weight_int8pack_mm, a, weights, b_scale[0])

    def _i4_weights(self) -> Compute:
        require(self._on_cpu, "the adapter packs i4 weights for the CPU alone")
        a, b_scale, group = self._weight_only("_weight_int4pack_mm_for_cpu", (32, 64, 128, 256))
        # The kernel takes code - 8, times the scale, plus an offset.
        codes = self._tensor(self._b.T.astype(np.int32, order="C") + 8)
        weights = torch._convert_weight_to_int4pack_for_cpu(codes, 1)
        with_offsets = torch.stack([b_scale, torch.zeros_like(b_scale)], 2)
        return partial(torch._weight_int4pack_mm_for_cpu, a, weights, group, with_offsets)
