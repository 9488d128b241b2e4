"""Attention, products and convolution in numpy, tiled as on a GPU, with f32 accumulators."""

from functools import partial

import numpy as np

from measure import references
from measure.subject import Array, Subject


def wide(x: Array) -> Array:
    return x.astype(np.float32)


def rounded(x: Array, dtype: Array) -> Array:
    return wide(wide(x).astype(dtype))


def truncated(x: Array, dtype: Array) -> Array:
    nearest = x.astype(dtype)
    return (nearest.view(np.uint16) - (abs(wide(nearest)) > abs(x))).view(dtype)


def flash_attention(
    q: Array, k: Array, v: Array, *, causal: bool = False, block: int = 64, fault: str = ""
) -> Array:
    """Online softmax. As in FlashAttention, the weights are rounded for the second product."""
    dtype, (length, width) = q.dtype, k.shape
    scale = {"scale_of_padded_head": 64**-0.5, "scale_without_root": 1 / width}.get(
        fault, width**-0.5
    )
    q, (k, v) = wide(q), (np.pad(wide(x), [(0, -length % block), (0, 0)]) for x in (k, v))
    top = np.full((len(q), 1), -np.inf, np.float32)
    total, out = np.zeros_like(top), np.zeros_like(q)
    end = length // block * block if fault == "last_block_dropped" else length
    for start in range(0, end, block):
        rows, columns = np.arange(len(q))[:, None], np.arange(start, start + block)
        seen = columns < (len(k) if fault == "padding_unmasked" else length)
        if fault == "last_key_masked":
            seen = columns < length - 1
        if fault == "narrow_mask_index":
            rows, columns = rounded(rows, dtype), rounded(columns, dtype)
        if causal:
            seen = seen & (columns <= rows + (fault == "mask_off_by_one"))
        scores = np.where(seen, q @ k[start : start + block].T * scale, -np.inf)
        new_top = np.maximum(top, scores.max(1, keepdims=True))
        if fault == "no_max_subtraction":
            new_top = np.zeros_like(top)
        exp = np.exp2 if fault == "exp2_without_log2e" else np.exp
        weights, rescale, top = exp(scores - new_top), exp(top - new_top), new_top
        tile = start - block if fault == "stale_value_tile" and start + block >= end else start
        total = total * (1 if fault == "sum_not_rescaled" else rescale)
        total += weights.sum(1, keepdims=True)
        out = out * (1 if fault == "output_not_rescaled" else rescale)
        out += rounded(weights, dtype) @ v[tile : tile + block]
        if fault == "narrow_accumulator":
            out = rounded(out, dtype)
        if fault == "narrow_sum":
            total = rounded(total, dtype)
    return (out / total).astype(dtype)


def split_k_matmul(a: Array, b: Array, *, fault: str = "") -> Array:
    """Four splits of K, each in steps of 16."""
    dtype, depth, step = a.dtype, len(b), 16
    if fault == "operands_through_f16":
        a, b = rounded(a, np.float16), rounded(b, np.float16)
    a, b = wide(a), wide(b)
    starts = np.arange(0, depth - (step - 1) * (fault == "tail_dropped"), step)
    parts = []
    for split in np.array_split(starts, 4):
        part = np.zeros((len(a), b.shape[1]), np.float32)
        for start in split:
            part += a[:, start : start + step] @ b[start : start + step]
            if fault == "narrow_accumulator":
                part = rounded(part, dtype)
        parts.append(part)
    if fault == "corner_of_one_split_lost":
        parts[-1][-1, -1] = 0
    out = np.sum(parts, 0)
    return truncated(out, dtype) if fault == "output_truncated" else out.astype(dtype)


def conv1d(x: Array, weight: Array, *, fault: str = "") -> Array:
    """Each tile of 32 outputs loads its inputs and a halo."""
    taps, length, tile = weight.shape[-1], x.shape[-1], 32
    halo, filters = taps // 2, wide(weight[..., ::-1] if fault == "taps_reversed" else weight)
    border = [(0, 0), (0, 0), (halo, halo)]
    padded = np.pad(wide(x), border, "edge" if fault == "edge_padding" else "constant")
    out = np.zeros((len(x), len(weight), length), np.float32)
    for start in range(0, length, tile):
        count = min(tile, length - start)
        loaded = padded[..., start : start + count + 2 * halo].copy()
        if fault == "halo_one_short":
            loaded[..., -1] = 0
        for tap in range(taps):
            out[..., start : start + count] += filters[..., tap] @ loaded[..., tap : tap + count]
    return out.astype(x.dtype)


FLASH = Subject(
    "flash_attention",
    "online softmax in blocks of 64 keys",
    flash_attention,
    references.attention,
    [(48, 56), (200, 56), (200, 56)],
)
CAUSAL = Subject(
    "flash_causal",
    "the same, causal",
    partial(flash_attention, causal=True),
    references.causal_attention,
    [(288, 32)] * 3,
)
DECODE = Subject(
    "flash_decode",
    "a few queries on a long cache, in pages of 16 keys",
    partial(flash_attention, block=16),
    references.attention,
    [(4, 32), (4096, 32), (4096, 32)],
)
MATMUL = Subject(
    "split_k_matmul",
    "a product in four splits of K",
    split_k_matmul,
    references.matmul,
    [(24, 4100), (4100, 20)],
)
CONV = Subject(
    "tiled_conv1d",
    "a convolution in tiles with a halo",
    conv1d,
    references.conv1d,
    [(2, 8, 100), (12, 8, 5)],
)

SUBJECTS = [
    FLASH,
    FLASH.planted("last_block_dropped", "the partial last block of keys is left out"),
    FLASH.planted("last_key_masked", "the bounds mask is one short"),
    FLASH.planted("padding_unmasked", "the keys that pad the last block score 0"),
    FLASH.planted("output_not_rescaled", "the output is not rescaled for a new maximum"),
    FLASH.planted("sum_not_rescaled", "the sum is not rescaled for a new maximum"),
    FLASH.planted("no_max_subtraction", "exp is taken of the raw scores", scale=40),
    FLASH.planted("scale_without_root", "the scores are divided by d"),
    FLASH.planted("scale_of_padded_head", "the scale is that of a head of 64, not 56"),
    FLASH.planted("exp2_without_log2e", "exp2 stands for exp"),
    FLASH.planted("stale_value_tile", "the last block uses the values of the one before"),
    CAUSAL,
    CAUSAL.planted("mask_off_by_one", "a query sees the next key"),
    CAUSAL.planted("narrow_mask_index", "the mask compares indices in bf16", dtypes=["bf16"]),
    DECODE,
    DECODE.planted("narrow_accumulator", "the output is rounded after each page"),
    DECODE.planted("narrow_sum", "the sum of the weights is rounded after each page"),
    DECODE.planted("last_key_masked", "the newest of 4,096 keys is left out"),
    MATMUL,
    MATMUL.planted("tail_dropped", "the last 4 of 4,100 terms are left out"),
    MATMUL.planted("narrow_accumulator", "the accumulator is rounded after each 16 terms"),
    MATMUL.planted("corner_of_one_split_lost", "one output lacks one split"),
    MATMUL.planted("output_truncated", "the output is rounded toward zero"),
    MATMUL.planted(
        "operands_through_f16", "bf16 operands pass through f16", dtypes=["bf16"], scale=1e5
    ),
    CONV,
    CONV.planted("edge_padding", "the padding repeats the edge"),
    CONV.planted("halo_one_short", "each tile lacks the last input of its halo"),
    CONV.planted("taps_reversed", "the filter is reversed"),
]
