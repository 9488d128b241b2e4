"""Triton kernels, run in its interpreter. It has no bf16 arithmetic."""

import os
from functools import partial

import torch

from measure import references
from measure.subject import Array, Subject

os.environ["TRITON_INTERPRET"] = "1"  # read on import

import triton
import triton.language as tl


@triton.jit
def softmax_row(x: Array, out: Array, width: int, block: tl.constexpr, fault: tl.constexpr) -> None:
    columns = tl.arange(0, block)
    places, inside = tl.program_id(0) * width + columns, columns < width
    row = tl.load(x + places, inside, 0 if fault == "padding_is_zero" else -float("inf"))
    row = row.to(tl.float32)
    top = tl.max(row)
    if fault == "maximum_starts_at_zero":
        top = tl.maximum(top, 0)
    weights = tl.exp(row - top)
    result = weights / tl.sum(weights)
    if fault == "subnormals_flushed":
        result = tl.where(result < 2**-14, 0, result)
    tl.store(out + places, result, inside)


def softmax(x: Array, *, fault: str = "") -> Array:
    x = x.contiguous()
    out = torch.empty_like(x)
    softmax_row[(len(x),)](x, out, x.shape[1], triton.next_power_of_2(x.shape[1]), fault)
    return out


@triton.jit
def matmul_tile(
    a: Array, b: Array, out: Array, m: int, n: int, k: tl.constexpr, fault: tl.constexpr
) -> None:
    rows = tl.program_id(0) * 32 + tl.arange(0, 32)[:, None]
    columns = tl.program_id(1) * 32 + tl.arange(0, 32)[None, :]
    total = tl.zeros((32, 32), tl.float32)
    for start in range(0, k, 64):
        terms = start + tl.arange(0, 64)
        inside = terms < k + (fault == "mask_includes_k")
        left = tl.load(a + (rows * k + terms[None, :]) % (m * k), inside[None, :], 0)
        right = tl.load(b + (terms[:, None] * n + columns) % (k * n), inside[:, None], 0)
        if fault == "tf32_operands":
            left = (left.to(tl.int32, bitcast=True) & -8192).to(tl.float32, bitcast=True)
            right = (right.to(tl.int32, bitcast=True) & -8192).to(tl.float32, bitcast=True)
        total = tl.dot(left, right, total, input_precision="ieee")
    tl.store(out + rows * n + columns, total, (rows < m) & (columns < n))


def matmul(a: Array, b: Array, *, fault: str = "") -> Array:
    (m, k), n = a.shape, b.shape[1]
    out = a.new_zeros(m, n)
    grid = m // 32 if fault == "grid_rounded_down" else triton.cdiv(m, 32), triton.cdiv(n, 32)
    matmul_tile[grid](a.contiguous(), b.contiguous(), out, m, n, k, fault)
    return out


@triton.jit
def attend(
    q: Array, k: Array, v: Array, out: Array, length: tl.constexpr, fault: tl.constexpr
) -> None:
    rows, channels = tl.program_id(0) * 32 + tl.arange(0, 32), tl.arange(0, 16)[None, :]
    queries = tl.load(q + rows[:, None] * 16 + channels)
    top = tl.full((32,), -float("inf"), tl.float32)
    total, sums = tl.zeros((32,), tl.float32), tl.zeros((32, 16), tl.float32)
    for start in range(0, length, 32):
        columns = start + tl.arange(0, 32)
        keys = tl.load(k + columns[:, None] * 16 + channels)
        values = tl.load(v + columns[:, None] * 16 + channels)
        log2e = 1.44 if fault == "short_log2e" else 1.44269504
        scores = tl.dot(queries, tl.trans(keys), input_precision="ieee") * (log2e / 4)
        hidden = -1e4 if fault == "finite_mask" else -float("inf")
        scores = tl.where(columns[None, :] <= rows[:, None], scores, hidden)
        new_top = tl.maximum(top, tl.max(scores, 1))
        weights, rescale = tl.exp2(scores - new_top[:, None]), tl.exp2(top - new_top)
        if fault == "rescale_after_adding":
            total = (total + tl.sum(weights, 1)) * (rescale if start else 1)
        else:
            total = total * rescale + tl.sum(weights, 1)
        sums = tl.dot(weights.to(values.dtype), values, sums * rescale[:, None], "ieee")
        top = new_top
    tl.store(out + rows[:, None] * 16 + channels, sums / total[:, None])


def attention(q: Array, k: Array, v: Array, *, fault: str = "") -> Array:
    """Causal, for heads of 16 and a length that is a multiple of 32."""
    out = q.new_empty(q.shape)
    attend[(len(q) // 32,)](q.contiguous(), k.contiguous(), v.contiguous(), out, len(q), fault)
    return out


subject = partial(Subject, library="triton", dtypes=("f16", "f32"))

SOFTMAX = subject("triton_softmax", "one program a row", softmax, references.softmax, [(6, 1021)])
MATMUL = subject(
    "triton_matmul", "tiles of 32 by 32", matmul, references.matmul, [(33, 300), (300, 40)]
)
ATTENTION = subject(
    "triton_attention",
    "causal, with `exp2`",
    attention,
    references.causal_attention,
    [(96, 16)] * 3,
)

SUBJECTS = [
    SOFTMAX,
    SOFTMAX.planted("padding_is_zero", "3 masked lanes load 0, not -inf", offset=-4),
    SOFTMAX.planted("maximum_starts_at_zero", "the maximum is at least 0", offset=-200),
    SOFTMAX.planted("subnormals_flushed", "subnormal results become 0", dtypes=["f16"]),
    MATMUL,
    MATMUL.planted("mask_includes_k", "the mask is `<= k`, so one more term is read"),
    MATMUL.planted("grid_rounded_down", "the last row has no program"),
    MATMUL.planted("tf32_operands", "f32 operands are cut to TF32", dtypes=["f32"]),
    ATTENTION,
    ATTENTION.planted("short_log2e", "log2(e) is 1.44"),
    ATTENTION.planted("rescale_after_adding", "the new weights are rescaled with the old sum"),
    ATTENTION.planted("finite_mask", "masked scores are -10,000, not -inf", scale=1e4),
]
