"""Gradients, cells, losses and routing in PyTorch."""

from functools import partial

import torch
from torch.nn import functional

from measure import model_references
from measure.subject import Array, Subject


def sdpa_query_gradient(q: Array, k: Array, v: Array, gradient: Array) -> Array:
    q = q.detach().requires_grad_()
    with torch.enable_grad():
        out = functional.scaled_dot_product_attention(q, k, v)
        return torch.autograd.grad(out, q, gradient)[0]


def softmax_gradient(x: Array, gradient: Array, *, fault: str = "") -> Array:
    """From the saved, rounded output."""
    y = torch.softmax(x, -1).float()
    products = y * gradient
    summed = products[:, :128] if fault == "sum_of_first_block" else products
    return (products - y * summed.sum(-1, keepdim=True)).to(x.dtype)


def kl_divergence(student: Array, teacher: Array, *, fault: str = "") -> Array:
    log_student, log_teacher = (x.float().log_softmax(-1) for x in (student, teacher))
    if fault == "log_of_softmax":
        log_student = student.float().softmax(-1).log()
    terms = functional.kl_div(log_student, log_teacher, reduction="none", log_target=True)
    return terms.sum(-1).to(student.dtype)


def lstm_cell(
    x: Array, h: Array, c: Array, x_weight: Array, h_weight: Array, *, fault: str = ""
) -> Array:
    if fault == "gates_swapped":
        x_weight, h_weight = (
            weight.unflatten(0, (4, -1))[[1, 0, 2, 3]].flatten(0, 1)
            for weight in (x_weight, h_weight)
        )
    return torch.lstm_cell(x, (h, c), x_weight, h_weight)[0]


def batch_norm(x: Array, *, fault: str = "") -> Array:
    if fault == "n_minus_one":
        variance, mean = torch.var_mean(x.float(), 0)
        return functional.batch_norm(x.float(), mean, variance).to(x.dtype)
    return functional.batch_norm(x, None, None, training=True)


def cosine_scores(a: Array, b: Array, *, fault: str = "") -> Array:
    floor = 1e-3 if fault == "large_epsilon" else 1e-12
    a, b = (functional.normalize(x.float(), dim=-1, eps=floor).to(x.dtype) for x in (a, b))
    return a @ b.T


def mixture_of_experts(x: Array, router: Array, experts: Array, *, fault: str = "") -> Array:
    logits = x.float() @ router.float() / len(router)
    top, chosen = (part[:, :2] for part in logits.sort(descending=True, stable=True))
    weights = top.softmax(-1).to(x.dtype)
    out = torch.zeros_like(x)
    for number, expert in enumerate(experts):
        tokens, ranks = torch.where(chosen == number)
        if fault == "tokens_over_capacity_dropped":
            tokens, ranks = tokens[:16], ranks[:16]
        out.index_add_(0, tokens, x[tokens] @ expert * weights[tokens, ranks, None])
    return out


def spectrum(x: Array) -> Array:
    return torch.fft.rfft(x).abs()


subject = partial(Subject, library="torch", dtypes=("bf16", "f16", "f32"))

SOFTMAX = subject(
    "softmax_gradient",
    "the gradient of softmax, from its rounded output",
    softmax_gradient,
    model_references.softmax_gradient,
    [(20, 136)] * 2,
)
KL = subject(
    "kl_divergence",
    "`kl_div` of two `log_softmax`",
    kl_divergence,
    model_references.kl_divergence,
    [(40, 250)] * 2,
)
LSTM = subject(
    "torch_lstm_cell",
    "`lstm_cell`",
    lstm_cell,
    model_references.lstm_cell,
    [(12, 20), (12, 24), (12, 24), (96, 20), (96, 24)],
)
BATCH_NORM = subject(
    "torch_batch_norm",
    "`batch_norm` in training",
    batch_norm,
    model_references.batch_norm,
    [(48, 40)],
)
COSINE = subject(
    "cosine_scores",
    "a product of normalized, rounded rows",
    cosine_scores,
    model_references.cosine_scores,
    [(24, 200), (30, 200)],
)
EXPERTS = subject(
    "mixture_of_experts",
    "each token goes to two of six experts",
    mixture_of_experts,
    model_references.mixture_of_experts,
    [(48, 32), (32, 6), (6, 32, 32)],
)

SUBJECTS = [
    subject(
        "torch_sdpa_backward",
        "the query's gradient of `scaled_dot_product_attention`",
        sdpa_query_gradient,
        model_references.attention_query_gradient,
        [(1, 1, 70, 40)] * 4,
    ),
    subject(
        "torch_rfft",
        "the magnitude of `rfft`",
        spectrum,
        model_references.spectrum,
        [(6, 400)],
        dtypes=["f32"],
    ),
    SOFTMAX,
    SOFTMAX.planted("sum_of_first_block", "the row's sum has 128 of its 136 terms"),
    KL,
    KL.planted("log_of_softmax", "the log is taken of a softmax, which underflows", scale=30),
    LSTM,
    LSTM.planted("gates_swapped", "the input and forget gates are swapped"),
    BATCH_NORM,
    BATCH_NORM.planted("n_minus_one", "the variance of 48 values is divided by 47"),
    COSINE,
    COSINE.planted("large_epsilon", "a norm is at least 1e-3, not 1e-12", scale=3e-5),
    EXPERTS,
    EXPERTS.planted("tokens_over_capacity_dropped", "an expert takes only 16 tokens"),
]
