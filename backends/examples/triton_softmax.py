"""Checks a Triton softmax in Triton's interpreter, and then one that skips the maximum.

python triton_softmax.py
"""

import os
from functools import partial
from typing import Any

os.environ["TRITON_INTERPRET"] = "1"  # before the import; on a GPU, pass device="cuda" instead

import torch
import triton
import triton.language as tl

import dtcheck


@triton.jit
def softmax_row(x: Any, out: Any, width: int, block: tl.constexpr, stable: tl.constexpr) -> None:
    columns = tl.arange(0, block)
    places, inside = tl.program_id(0) * width + columns, columns < width
    row = tl.load(x + places, mask=inside, other=-float("inf")).to(tl.float32)
    weights = tl.exp(row - tl.max(row) if stable else row)
    tl.store(out + places, weights / tl.sum(weights), mask=inside)


def softmax(x: torch.Tensor, axis: int, stable: bool = True) -> torch.Tensor:
    rows = x.movedim(axis, -1).contiguous()
    out, width = torch.empty_like(rows), rows.shape[-1]
    if rows.numel():
        grid = (rows.numel() // width,)
        softmax_row[grid](rows, out, width, triton.next_power_of_2(width), stable)
    return out.movedim(-1, axis)


if __name__ == "__main__":
    for kernel in softmax, partial(softmax, stable=False):
        print(dtcheck.check("softmax/f16/values", softmax=kernel, arrays="torch"), end="\n\n")
