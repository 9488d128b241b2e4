"""PyTorch's own kernels, and eager compositions of them that round every intermediate."""

from functools import partial

import torch
from torch.nn import functional

from measure import references
from measure.references import EPSILON
from measure.subject import Array, Subject


def layer_norm(x: Array, weight: Array, bias: Array) -> Array:
    return functional.layer_norm(x, weight.shape, weight, bias, EPSILON)


def group_norm(x: Array, weight: Array, bias: Array) -> Array:
    return functional.group_norm(x, 4, weight, bias, EPSILON)


def rms_norm(x: Array, weight: Array) -> Array:
    return functional.rms_norm(x, weight.shape, weight, EPSILON)


def cross_entropy(logits: Array) -> Array:
    labels = torch.from_numpy(references.labels(*logits.shape))
    return functional.cross_entropy(logits, labels, reduction="none")


def avg_pool(x: Array, *, fault: str = "") -> Array:
    return functional.avg_pool2d(x, 3, 2, 1, count_include_pad=fault == "padding_counted")


def max_pool(x: Array, *, fault: str = "") -> Array:
    if fault == "zero_padding":
        return functional.max_pool2d(functional.pad(x, (1, 1, 1, 1)), 3, 2)
    return functional.max_pool2d(x, 3, 2, 1)


def upsample(x: Array, *, fault: str = "") -> Array:
    aligned = fault == "corners_aligned"
    return functional.interpolate(x, scale_factor=2, mode="bilinear", align_corners=aligned)


def eager_attention(q: Array, k: Array, v: Array, *, fault: str = "") -> Array:
    scores = q @ k.transpose(-2, -1) * q.shape[-1] ** -0.5
    future = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1)
    if fault == "small_mask_value":
        scores = scores - 30 * future.to(q.dtype)
    else:
        scores = scores.masked_fill(future, -torch.inf)
    return torch.softmax(scores, -1, dtype=torch.float32).to(q.dtype) @ v


def llama_rope(x: Array, *, fault: str = "") -> Array:
    length, width = x.shape[-2:]
    frequencies = 1 / 10000 ** (torch.arange(0, width, 2).float() / width)
    angles = torch.outer(torch.arange(length).float(), frequencies).repeat(1, 2)
    if fault == "narrow_angle":
        angles = angles.to(x.dtype)
    first, second = x.chunk(2, -1)
    return x * angles.cos().to(x.dtype) + torch.cat([-second, first], -1) * angles.sin().to(x.dtype)


def llama_rms_norm(x: Array, weight: Array, *, fault: str = "") -> Array:
    wide = x if fault == "squares_in_f16" else x.float()
    return weight * (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + EPSILON)).to(x.dtype)


def swiglu_mlp(x: Array, gate: Array, up: Array, down: Array, *, fault: str = "") -> Array:
    activation = functional.gelu if fault == "gelu_for_silu" else functional.silu
    hidden = activation(functional.linear(x, gate)) * functional.linear(x, up)
    return functional.linear(hidden, down)


subject = partial(Subject, library="torch")
HEADS = [(1, 2, 128, 64)] * 3
IMAGES = [(2, 4, 17, 17)]

AVG_POOL = subject("torch_avg_pool2d", "`avg_pool2d`", avg_pool, references.avg_pool, IMAGES)
MAX_POOL = subject("torch_max_pool2d", "`max_pool2d`", max_pool, references.max_pool, IMAGES)
UPSAMPLE = subject(
    "torch_interpolate", "bilinear `interpolate`", upsample, references.upsample, IMAGES
)
ATTENTION = subject(
    "eager_attention",
    "causal attention with rounded scores and weights",
    eager_attention,
    references.causal_attention,
    [(2, 96, 48)] * 3,
)
ROPE = subject(
    "llama_rope",
    "RoPE with rounded tables and products",
    llama_rope,
    references.rope,
    [(2, 128, 64)],
)
RMS_NORM = subject(
    "llama_rms_norm",
    "RMS norm, rounded before the weight",
    llama_rms_norm,
    references.rms_norm,
    [(16, 512), (512,)],
)
MLP = subject(
    "swiglu_mlp",
    "three products and a gate, each rounded",
    swiglu_mlp,
    references.swiglu_mlp,
    [(16, 64), (160, 64), (160, 64), (64, 160)],
)

SUBJECTS = [
    subject(
        "torch_sdpa",
        "`scaled_dot_product_attention`",
        functional.scaled_dot_product_attention,
        references.attention,
        HEADS,
    ),
    subject(
        "torch_sdpa_causal",
        "the same, with `is_causal`",
        partial(functional.scaled_dot_product_attention, is_causal=True),
        references.causal_attention,
        HEADS,
    ),
    subject(
        "torch_conv1d",
        "`conv1d`",
        partial(functional.conv1d, padding=3),
        references.conv1d,
        [(2, 16, 120), (24, 16, 7)],
    ),
    subject(
        "torch_conv2d",
        "`conv2d` with a bias",
        partial(functional.conv2d, padding=1),
        references.conv2d,
        [(1, 16, 14, 14), (24, 16, 3, 3), (24,)],
    ),
    subject(
        "torch_linear",
        "`linear`",
        functional.linear,
        references.linear,
        [(32, 512), (48, 512), (48,)],
    ),
    subject(
        "torch_layer_norm",
        "`layer_norm`",
        layer_norm,
        references.layer_norm,
        [(16, 768), (768,), (768,)],
    ),
    subject(
        "torch_group_norm",
        "`group_norm`",
        group_norm,
        references.group_norm,
        [(2, 16, 12, 12), (16,), (16,)],
    ),
    subject("torch_rms_norm", "`rms_norm`", rms_norm, references.rms_norm, [(16, 768), (768,)]),
    subject(
        "torch_cross_entropy",
        "`cross_entropy`",
        cross_entropy,
        references.cross_entropy,
        [(32, 1000)],
    ),
    subject(
        "torch_softmax",
        "`softmax`",
        partial(torch.softmax, dim=-1),
        references.softmax,
        [(16, 1000)],
    ),
    subject(
        "torch_cumsum", "`cumsum`", partial(torch.cumsum, dim=-1), references.cumsum, [(8, 1000)]
    ),
    AVG_POOL,
    AVG_POOL.planted("padding_counted", "the padding counts in the divisor"),
    MAX_POOL,
    MAX_POOL.planted("zero_padding", "the padding is 0, not -inf"),
    UPSAMPLE,
    UPSAMPLE.planted("corners_aligned", "`align_corners` is set"),
    ATTENTION,
    ATTENTION.planted("small_mask_value", "the mask subtracts 30 from a score", scale=16),
    ROPE,
    ROPE.planted("narrow_angle", "the angle is rounded to the input's dtype"),
    RMS_NORM,
    RMS_NORM.planted("squares_in_f16", "the squares overflow f16", dtypes=["f16"], scale=100),
    MLP,
    MLP.planted("gelu_for_silu", "the gate is GELU"),
]
