"""Norms, losses, scans and RoPE in numpy, in blocks as on a GPU, with f32 arithmetic."""

import numpy as np

from measure import references
from measure.references import EPSILON
from measure.subject import Array, Subject
from measure.tiled_products import rounded, truncated, wide


def welford_layer_norm(x: Array, weight: Array, bias: Array, *, fault: str = "") -> Array:
    """Merges the moments of blocks of 32."""
    dtype, x, width = x.dtype, wide(x), x.shape[1]
    mean, squares = np.zeros((2, len(x), 1), np.float32)
    for count in range(0, width, 32):
        block = x[:, count : count + 32]
        size, block_mean = block.shape[1], block.mean(1, keepdims=True)
        delta = block_mean - mean
        mean += delta * (size / (count + size))
        squares += ((block - block_mean) ** 2).sum(1, keepdims=True)
        if fault != "merge_without_delta":
            squares += delta**2 * (count * size / (count + size))
    if fault == "padding_in_variance":
        squares += -width % 32 * mean**2
    variance = squares / (width - (fault == "n_minus_one"))
    if fault == "one_pass_variance":
        variance = rounded((x * x).mean(1, keepdims=True), dtype) - rounded(mean, dtype) ** 2
    deviation = np.sqrt(variance + (0 if fault.startswith("epsilon") else EPSILON))
    if fault == "epsilon_outside_root":
        deviation += EPSILON
    return ((x - mean) / deviation * wide(weight) + wide(bias)).astype(dtype)


def rms_norm(x: Array, weight: Array, *, fault: str = "") -> Array:
    """Each of 4 lanes sums its share of the squares."""
    dtype, x, width = x.dtype, wide(x), x.shape[1]
    lanes = np.zeros((len(x), 4), np.float32)
    for start in range(0, width, 4):
        lanes += x[:, start : start + 4] ** 2
        if fault == "narrow_accumulator":
            lanes = rounded(lanes, dtype)
    mean = lanes.sum(1, keepdims=True) / (1024 if fault == "padded_width" else width)
    out = x / np.sqrt(mean + (1e-6 if fault == "other_epsilon" else EPSILON)) * wide(weight)
    return truncated(out, dtype) if fault == "output_truncated" else out.astype(dtype)


def cross_entropy(logits: Array, *, fault: str = "") -> Array:
    """An online logsumexp over blocks of 512 classes."""
    x, (rows, classes), block = wide(logits), logits.shape, 512
    top, total = np.full(rows, -np.inf, np.float32), np.zeros(rows, np.float32)
    for start in range(0, classes - (block - 1) * (fault == "last_block_dropped"), block):
        part = x[:, start : start + block]
        new_top = np.maximum(top, part.max(1)) * (fault != "no_max_subtraction")
        total = total * np.exp(top - new_top) + np.exp(part - new_top[:, None]).sum(1)
        top = new_top
    labels = references.labels(rows, classes)
    if fault == "label_in_f16":
        labels = labels.astype(np.float16).astype(int)
    return (top - x[np.arange(rows), labels] + np.log(total)).astype(logits.dtype)


def scan(x: Array, *, fault: str = "") -> Array:
    """Scans blocks of 16, and carries their total."""
    out, carry = np.empty_like(x), np.zeros((len(x), 1), np.float32)
    for start in range(0, x.shape[1], 16):
        block = wide(x[:, start : start + 16])
        sums = carry + np.cumsum(block, 1)
        out[:, start : start + 16] = sums - block if fault == "exclusive" else sums
        carry = sums[:, -1:]
        if fault == "narrow_carry":
            carry = rounded(carry, x.dtype)
        if fault == "carry_one_short":
            carry = sums[:, -2:-1]
    return out


def rope(x: Array, *, fault: str = "") -> Array:
    length, width = x.shape
    positions = wide(np.arange(length) + (fault == "position_off_by_one"))
    frequencies = wide(10000.0 ** (-np.arange(0, width, 2) / width))
    if fault == "narrow_position":
        positions = rounded(positions, x.dtype)
    if fault == "narrow_frequency":
        frequencies = rounded(frequencies, x.dtype)
    angles = np.outer(positions, frequencies)
    cos, sin = np.cos(angles), np.sin(angles)
    first, second = np.split(wide(x), 2, -1)
    if fault == "interleaved_pairs":
        first, second = wide(x[:, ::2]), wide(x[:, 1::2])
    halves = [first * cos - second * sin, second * cos + first * sin]
    return np.concatenate(halves[::-1] if fault == "halves_swapped" else halves, -1).astype(x.dtype)


def swiglu(x: Array, *, fault: str = "") -> Array:
    gate, up = np.split(wide(x), 2, -1)
    if fault == "halves_swapped":
        gate, up = up, gate
    if fault == "sigmoid_overflows":
        return (gate * (np.exp(gate) / (1 + np.exp(gate))) * up).astype(x.dtype)
    return (gate / (1 + np.exp(-gate)) * up).astype(x.dtype)


LAYER_NORM = Subject(
    "welford_layer_norm",
    "layer norm by Welford's merges",
    welford_layer_norm,
    references.layer_norm,
    [(64, 80), (80,), (80,)],
)
RMS_NORM = Subject(
    "lane_rms_norm",
    "RMS norm with a sum in each lane",
    rms_norm,
    references.rms_norm,
    [(16, 1000), (1000,)],
)
LOSS = Subject(
    "online_cross_entropy",
    "cross entropy by an online logsumexp",
    cross_entropy,
    references.cross_entropy,
    [(32, 2600)],
)
SCAN = Subject("block_scan", "a prefix sum with a carry", scan, references.cumsum, [(8, 4096)])
ROPE = Subject("fused_rope", "RoPE with angles in f32", rope, references.rope, [(2200, 16)])
SWIGLU = Subject(
    "fused_swiglu", "SiLU of a half, by the other", swiglu, references.swiglu, [(32, 256)]
)

SUBJECTS = [
    LAYER_NORM,
    LAYER_NORM.planted("n_minus_one", "the variance of 80 values is divided by 79"),
    LAYER_NORM.planted("epsilon_missing", "there is no epsilon", scale=0.003),
    LAYER_NORM.planted("epsilon_outside_root", "epsilon is added after the root", scale=0.003),
    LAYER_NORM.planted("one_pass_variance", "E[x²] - E[x]², of rounded moments", offset=8),
    LAYER_NORM.planted("merge_without_delta", "a merge ignores the difference of the means"),
    LAYER_NORM.planted("padding_in_variance", "masked lanes add mean² to the variance", offset=1),
    RMS_NORM,
    RMS_NORM.planted("narrow_accumulator", "each lane's sum is rounded at each step"),
    RMS_NORM.planted("padded_width", "the sum of 1,000 squares is divided by 1,024"),
    RMS_NORM.planted("other_epsilon", "epsilon is 1e-6, not 1e-5", scale=0.003),
    RMS_NORM.planted("output_truncated", "the output is rounded toward zero"),
    LOSS,
    LOSS.planted("last_block_dropped", "the last 40 of 2,600 classes are left out", scale=10),
    LOSS.planted("no_max_subtraction", "exp is taken of the raw logits", scale=40),
    LOSS.planted("label_in_f16", "the label passes through f16"),
    SCAN,
    SCAN.planted("narrow_carry", "the carry is rounded after each block"),
    SCAN.planted("carry_one_short", "the carry lacks each block's last element"),
    SCAN.planted("exclusive", "each sum lacks its own element"),
    ROPE,
    ROPE.planted("narrow_position", "the position is kept in the input's dtype"),
    ROPE.planted("narrow_frequency", "the frequencies are kept in the input's dtype"),
    ROPE.planted("position_off_by_one", "positions start at 1"),
    ROPE.planted("interleaved_pairs", "neighbours are paired, not halves"),
    ROPE.planted("halves_swapped", "the halves of the output are swapped"),
    SWIGLU,
    SWIGLU.planted("halves_swapped", "the gate is the second half"),
    SWIGLU.planted("sigmoid_overflows", "the sigmoid is exp(x) / (1 + exp(x))", scale=30),
]
