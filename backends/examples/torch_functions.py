"""Checks two PyTorch functions that dtcheck does not have, and a faulty form of each.

python torch_functions.py
"""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

import dtcheck


def plain_mish(x: Any) -> Any:
    return x * np.tanh(np.logaddexp(0, x))


def mish(x: torch.Tensor) -> torch.Tensor:
    return functional.mish(x)


def fast_mish(x: torch.Tensor) -> torch.Tensor:
    e = torch.exp(x.float())
    n = e * (e + 2)
    return (x * n / (n + 2)).to(x.dtype)


def plain_attention(q: Any, k: Any, v: Any) -> Any:
    scores = np.where(np.tri(len(q), dtype=bool), q @ k.T / np.sqrt(q.shape[1]), -np.inf)
    weights = np.exp(scores - scores.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True) @ v


def attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
    return functional.scaled_dot_product_attention(q, k, v, is_causal=True)


def leaking_attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
    seen = torch.ones(len(q), len(k), dtype=torch.bool).tril(1)  # tril(0) is causal
    return functional.scaled_dot_product_attention(q, k, v, attn_mask=seen)


if __name__ == "__main__":
    for function in mish, fast_mish:
        result = dtcheck.check_function(
            function, reference=plain_mish, dtypes=["bf16"], max_ulp=1, arrays="torch"
        )
        print(result, end="\n\n")

    for kernel in attention, leaking_attention:
        result = dtcheck.check_function(
            kernel,
            reference=plain_attention,
            dtypes=["bf16"] * 3,
            shapes=[(128, 64)] * 3,
            arrays="torch",
        )
        print(result, end="\n\n")
