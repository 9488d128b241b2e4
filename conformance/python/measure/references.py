"""The float64 references, written from the definitions."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from measure.subject import Array

EPSILON = 1e-5


def labels(rows: int, classes: int) -> Array:
    return np.random.default_rng(7).integers(classes, size=rows)


def log_softmax(x: Array) -> Array:
    shifted = x - x.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def softmax(x: Array) -> Array:
    return np.exp(log_softmax(x))


def cross_entropy(logits: Array) -> Array:
    return -log_softmax(logits)[np.arange(len(logits)), labels(*logits.shape)]


def attention(q: Array, k: Array, v: Array) -> Array:
    return softmax(q @ k.mT / np.sqrt(q.shape[-1])) @ v


def causal_attention(q: Array, k: Array, v: Array) -> Array:
    scores = q @ k.mT / np.sqrt(q.shape[-1])
    return softmax(np.where(np.tri(q.shape[-2], dtype=bool), scores, -np.inf)) @ v


def matmul(a: Array, b: Array) -> Array:
    return a @ b


def linear(x: Array, weight: Array, bias: Array) -> Array:
    return x @ weight.T + bias


def standardize(x: Array) -> Array:
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + EPSILON)


def layer_norm(x: Array, weight: Array, bias: Array) -> Array:
    return standardize(x) * weight + bias


def group_norm(x: Array, weight: Array, bias: Array) -> Array:
    """Four groups."""
    normal = standardize(x.reshape(len(x), 4, -1)).reshape(x.shape)
    return normal * weight[:, None, None] + bias[:, None, None]


def rms_norm(x: Array, weight: Array) -> Array:
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + EPSILON) * weight


def rope(x: Array) -> Array:
    """Element i turns with element i + d/2."""
    length, width = x.shape[-2:]
    angles = np.outer(np.arange(length), 10000.0 ** (-np.arange(0, width, 2) / width))
    first, second = np.split(x, 2, -1)
    turned = (first + 1j * second) * np.exp(1j * angles)
    return np.concatenate([turned.real, turned.imag], -1)


def sigmoid(x: Array) -> Array:
    return np.exp(-np.logaddexp(0, -x))


def swiglu(x: Array) -> Array:
    gate, up = np.split(x, 2, -1)
    return gate * sigmoid(gate) * up


def swiglu_mlp(x: Array, gate: Array, up: Array, down: Array) -> Array:
    return swiglu(x @ np.concatenate([gate, up]).T) @ down.T


def cumsum(x: Array) -> Array:
    return np.cumsum(x, -1)


def conv1d(x: Array, weight: Array) -> Array:
    """Zero padding keeps the length."""
    taps = weight.shape[-1]
    padded = np.pad(x, [(0, 0), (0, 0), (taps // 2, taps // 2)])
    return np.einsum("nclk,ock->nol", sliding_window_view(padded, taps, -1), weight, optimize=True)


def windows(x: Array, stride: int, fill: float = 0) -> Array:
    """The 3 by 3 windows of images with a border of `fill`."""
    padded = np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=fill)
    return sliding_window_view(padded, (3, 3), (2, 3))[:, :, ::stride, ::stride]


def conv2d(x: Array, weight: Array, bias: Array) -> Array:
    products = np.einsum("nchwij,ocij->nohw", windows(x, 1), weight, optimize=True)
    return products + bias[:, None, None]


def avg_pool(x: Array) -> Array:
    """The padding is not counted."""
    return windows(x, 2).sum((-2, -1)) / windows(np.ones_like(x), 2).sum((-2, -1))


def max_pool(x: Array) -> Array:
    return windows(x, 2, -np.inf).max((-2, -1))


def upsample(x: Array) -> Array:
    """Bilinear, to twice the size, with the samples at the centres of the pixels."""

    def weights(size: int) -> Array:
        places = np.clip((np.arange(2 * size) + 0.5) / 2 - 0.5, 0, size - 1)
        return np.maximum(0, 1 - abs(places[:, None] - np.arange(size)))

    return weights(x.shape[-2]) @ x @ weights(x.shape[-1]).T
