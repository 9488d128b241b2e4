"""The float64 references of the layers of particular models."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtr

from measure.references import attention, log_softmax, sigmoid, softmax, standardize
from measure.subject import Array

WINDOW = 24
CAP = 30


def window_attention(q: Array, k: Array, v: Array) -> Array:
    """Position, head, channel. Neighbouring heads share keys; a query sees WINDOW earlier ones."""
    k, v = (np.repeat(x, q.shape[1] // x.shape[1], 1) for x in (k, v))
    seen = np.tri(len(q), dtype=bool) & ~np.tri(len(q), k=-WINDOW - 1, dtype=bool)
    scores = np.einsum("qhd,khd->hqk", q, k) / np.sqrt(q.shape[-1])
    return np.einsum("hqk,khd->qhd", softmax(np.where(seen, scores, -np.inf)), v)


def capped_attention(q: Array, k: Array, v: Array) -> Array:
    return softmax(CAP * np.tanh(q @ k.T / np.sqrt(q.shape[-1]) / CAP)) @ v


def alibi_attention(q: Array, k: Array, v: Array) -> Array:
    distances = np.arange(len(k))[::-1]
    return softmax(q @ k.T / np.sqrt(q.shape[-1]) - distances / 16) @ v


def attention_query_gradient(q: Array, k: Array, v: Array, gradient: Array) -> Array:
    scale = q.shape[-1] ** -0.5
    delta = (gradient * attention(q, k, v)).sum(-1, keepdims=True)
    return softmax(q @ k.mT * scale) * (gradient @ v.mT - delta) @ k * scale


def softmax_gradient(x: Array, gradient: Array) -> Array:
    y = softmax(x)
    return y * (gradient - (y * gradient).sum(-1, keepdims=True))


def logsumexp(x: Array) -> Array:
    return np.logaddexp.reduce(x, -1)


def kl_divergence(student: Array, teacher: Array) -> Array:
    return (softmax(teacher) * (log_softmax(teacher) - log_softmax(student))).sum(-1)


def depthwise_conv(x: Array, weight: Array) -> Array:
    """Height, width, channel; a stride of 2, with the padding at the end."""
    padded = np.pad(x, [(0, 1), (0, 1), (0, 0)])
    return np.einsum(
        "hwcij,ijc->hwc", sliding_window_view(padded, (3, 3), (0, 1))[::2, ::2], weight
    )


def gelu_block(x: Array, up: Array, down: Array) -> Array:
    hidden = standardize(x) @ up / np.sqrt(len(up))
    return x + hidden * ndtr(hidden) @ down / np.sqrt(len(down))


def recurrence(x: Array, gate: Array) -> Array:
    states = x.copy()
    for step, decay in enumerate(sigmoid(gate[1:] + 6), 1):
        states[step] += decay * states[step - 1]
    return states


def lstm_cell(x: Array, h: Array, c: Array, x_weight: Array, h_weight: Array) -> Array:
    enter, forget, new, leave = np.split(x @ x_weight.T + h @ h_weight.T, 4, -1)
    return sigmoid(leave) * np.tanh(sigmoid(forget) * c + sigmoid(enter) * np.tanh(new))


def batch_norm(x: Array) -> Array:
    return standardize(x.T).T


def unit_rows(x: Array) -> Array:
    return x / np.maximum(np.linalg.norm(x, axis=-1, keepdims=True), 1e-12)


def cosine_scores(a: Array, b: Array) -> Array:
    return unit_rows(a) @ unit_rows(b).T


def mixture_of_experts(x: Array, router: Array, experts: Array) -> Array:
    logits = x @ router / len(router)
    chosen = np.argsort(-logits, stable=True)[:, :2]
    weights = softmax(np.take_along_axis(logits, chosen, 1))
    return np.einsum("tk,td,tkde->te", weights, x, experts[chosen])


def spectrum(x: Array) -> Array:
    return abs(np.fft.rfft(x))
