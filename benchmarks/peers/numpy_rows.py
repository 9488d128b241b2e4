"""numpy's form of each operation of the section `rows` that is no ufunc of the same name."""

from collections.abc import Callable
from functools import partial

import numpy as np

from peers.workloads import Array, Workload


def _softmax(op: str, x: Array, out: Array) -> Callable[[], object]:
    scratch = np.empty_like(x)

    def run() -> object:
        largest = x.max(-1, keepdims=True)
        shifted = np.subtract(x, largest, out=scratch if op == "logsumexp" else out)
        total = np.exp(shifted, out=scratch).sum(-1, keepdims=True)
        if op == "softmax":
            return np.divide(scratch, total, out=out)
        if op == "log_softmax":
            return np.subtract(shifted, np.log(total), out=out)
        return np.add(largest[:, 0], np.log(total[:, 0]), out=out)

    return run


def _norm(inputs: list[Array], out: Array) -> Callable[[], object]:
    x, weight, *bias, epsilon = inputs
    scratch = np.empty_like(x)

    def run() -> object:
        centred = np.subtract(x, x.mean(-1, keepdims=True), out=out) if bias else x
        spread = np.square(centred, out=scratch).mean(-1, keepdims=True) + epsilon.astype(x.dtype)
        np.multiply(np.multiply(centred, 1 / np.sqrt(spread), out=out), weight, out=out)
        return np.add(out, bias[0], out=out) if bias else out

    return run


def call(workload: Workload) -> Callable[[], object] | None:
    (x, *rest), out = workload.inputs, workload.output
    match workload.op:
        case "fma":
            return lambda: np.add(np.multiply(x, rest[0], out=out), rest[1], out=out)
        case "relu":
            return partial(np.maximum, x, x.dtype.type(0), out=out)
        case "clip":
            return partial(x.clip, *(limit.astype(x.dtype, copy=False) for limit in rest), out=out)
        case "trunc_divide" if x.dtype.kind == "i":
            y = rest[0]
            return lambda: np.floor_divide(np.subtract(x, np.fmod(x, y, out=out), out=out), y, out)
        case "trunc_divide":
            return lambda: np.trunc(np.divide(x, rest[0], out=out), out=out)
        case "argmax" | "argmin" | "prod" | "var":
            return partial(getattr(x, workload.op), axis=-1, out=out)
        case "cumulative_sum":
            return partial(x.cumsum, axis=-1, out=out)
        case "softmax" | "log_softmax" | "logsumexp":
            return _softmax(workload.op, x, out)
        case "rms_norm" | "layer_norm":
            return _norm(workload.inputs, out)
        case _:
            return None
