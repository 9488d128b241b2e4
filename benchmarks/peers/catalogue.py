"""Every kernel of the tables, in every layout and shape of `dtcheck bench`."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from dtcheck.backends import abi
from peers.workloads import Workload, Workloads

TINY, TINY_ELEMENTS = "tiny", 16
# Neither numpy nor PyTorch has these. The section `blocks` times the block formats against ggml.
WITHOUT_PEER = (
    *("saturate_cast", "cast_stochastic", "pack", "unpack"),
    *("mx_quantize", "mx_dequantize", "nvfp4_quantize", "nvfp4_dequantize"),
    *("block_quantize", "block_dequantize", "block_matmul"),
)
# The dtypes that numpy or PyTorch computes on in vector registers.
VECTOR_DTYPES = {
    *("bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"),
    *("f16", "bf16", "f32", "f64", "c64", "c128", "qint8", "quint8"),
}


class Entry(NamedTuple):
    """`layout` may also be a shape of a product, or `tiny`."""

    id: str
    layout: str
    scales: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))

    @property
    def op(self) -> str:
        return self.id.partition("/")[0]

    @property
    def dtypes(self) -> list[str]:
        return [name for name in self.id.split("/")[1:] if name != "scalar"]

    def make(self, workloads: Workloads, elements: int) -> Workload:
        if self.layout == TINY:
            return workloads.make(self.id, TINY_ELEMENTS)
        if self.op.endswith("matmul"):
            return workloads.make(self.id, elements, self.layout, self.scales or "tensor")
        return workloads.make(self.id, elements, layout=self.layout)


def _scales_of_pytorch(a: str, b: str, result: str) -> tuple[str, ...]:
    """The scales with which it has a kernel for a `scaled_matmul`, and need not dequantize."""
    if {a, b} <= {"f8e4m3fn", "f8e5m2", "f8e4m3fnuz", "f8e5m2fnuz"} or a == b == "i8":
        return "tensor", "row"
    return {"i8": ("row",), "i4": ("group",)}.get(b, ()) if a == result else ()


def entries(workloads: Workloads) -> Iterator[Entry]:
    for id in workloads.ids(*set(abi.OPS) - set(WITHOUT_PEER)):
        op, *dtypes = id.split("/")
        if op == "scaled_matmul":
            shapes = (shape for shape in workloads.shapes if shape != "batched")
            variants = itertools.product(shapes, _scales_of_pytorch(*dtypes))
            yield from (Entry(id, *variant) for variant in variants)
        else:
            layouts = workloads.shapes if op == "matmul" else workloads.layouts_of(id)
            yield from (Entry(id, layout) for layout in (*layouts, TINY))
