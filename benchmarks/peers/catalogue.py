"""Every kernel of the tables, in every layout and shape of `dtcheck bench`."""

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
# The section `products` has this one, whose scales make each row many.
TIMED_ELSEWHERE = ("scaled_matmul",)
# The dtypes that numpy or PyTorch computes on in vector registers.
VECTOR_DTYPES = {
    *("bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"),
    *("f16", "bf16", "f32", "f64", "c64", "c128", "qint8", "quint8"),
}


class Entry(NamedTuple):
    """`layout` may also be a shape of `matmul`, or `tiny`."""

    id: str
    layout: str

    def __str__(self) -> str:
        return " ".join(self)

    @property
    def op(self) -> str:
        return self.id.partition("/")[0]

    @property
    def dtypes(self) -> list[str]:
        return [name for name in self.id.split("/")[1:] if name != "scalar"]

    def make(self, workloads: Workloads, elements: int) -> Workload:
        if self.layout == TINY:
            return workloads.make(self.id, TINY_ELEMENTS)
        if self.op == "matmul":
            return workloads.make(self.id, elements, shape=self.layout)
        return workloads.make(self.id, elements, layout=self.layout)


def entries(workloads: Workloads) -> Iterator[Entry]:
    for id in workloads.ids(*set(abi.OPS) - {*WITHOUT_PEER, *TIMED_ELSEWHERE}):
        layouts = workloads.shapes if id.startswith("matmul/") else workloads.layouts_of(id)
        yield from (Entry(id, layout) for layout in (*layouts, TINY))
