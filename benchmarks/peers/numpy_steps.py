"""numpy's form, in several passes, of each operation for which it has no one call."""

import math
from collections.abc import Callable

import ml_dtypes
import numpy as np

from peers.workloads import Array, Workload

Steps = Callable[[], object]


def _softmax(op: str, x: Array, axis: int | None, out: Array) -> Steps:
    scratch = np.empty(x.shape, x.dtype)

    def run() -> object:
        largest = x.max(axis, keepdims=True)
        shifted = np.subtract(x, largest, out=scratch if op == "logsumexp" else out)
        total = np.exp(shifted, out=scratch).sum(axis, keepdims=True)
        if op == "softmax":
            return np.divide(scratch, total, out=out)
        if op == "log_softmax":
            return np.subtract(shifted, np.log(total), out=out)
        return np.add(largest.reshape(out.shape), np.log(total.reshape(out.shape)), out=out)

    return run


def _norm(inputs: list[Array], out: Array) -> Steps:
    x, weight, *bias, epsilon = inputs
    scratch = np.empty_like(out)

    def run() -> object:
        centred = np.subtract(x, x.mean(-1, keepdims=True), out=out) if bias else x
        spread = np.square(centred, out=scratch).mean(-1, keepdims=True) + epsilon
        np.multiply(np.multiply(centred, 1 / np.sqrt(spread), out=out), weight, out=out)
        return np.add(out, bias[0], out=out) if bias else out

    return run


def _quantize(x: Array, scale: Array, zero_point: Array, out: Array) -> Steps:
    scratch, zero = np.empty(x.shape, np.float32), zero_point.astype(np.float32)
    is_float, has_zero = out.dtype.name.startswith("float"), zero.any()
    codes = (ml_dtypes.finfo if is_float else ml_dtypes.iinfo)(out.dtype)
    low, high = np.float32(codes.min), np.float32(codes.max)

    def run() -> None:
        np.divide(x, scale, out=scratch, dtype=np.float32)
        if not is_float:
            np.rint(scratch, out=scratch)
        if has_zero:
            np.add(scratch, zero, out=scratch)
        np.copyto(out, scratch.clip(low, high, out=scratch), casting="unsafe")

    return run


def _dequantize(codes: Array, scale: Array, zero_point: Array, out: Array) -> Steps:
    zero = zero_point.astype(out.dtype)
    has_zero = zero.any()

    def run() -> None:
        np.copyto(out, codes, casting="unsafe")
        if has_zero:
            np.subtract(out, zero, out=out)
        np.multiply(out, scale, out=out)

    return run


def _activation(op: str, x: Array, out: Array) -> Steps:
    factor = -2 * math.sqrt(2 / math.pi)
    one, linear, cubic = (np.array(c).astype(x.dtype) for c in (1, factor, 0.044715 * factor))

    def over_one_plus_exp(top: Array, power: Array) -> object:
        return np.divide(top, np.add(np.exp(power, out=out), one, out=out), out=out)

    def gelu_tanh() -> object:
        np.add(np.multiply(np.square(x, out=out), cubic, out=out), linear, out=out)
        return over_one_plus_exp(x, np.multiply(out, x, out=out))

    top = one if op == "sigmoid" else x
    return gelu_tanh if op == "gelu_tanh" else lambda: over_one_plus_exp(top, np.negative(x, out))


def call(workload: Workload, operands: list[Array]) -> Steps | None:
    (x, *rest), out = operands, workload.output
    match op := workload.op:
        case "fma":
            return lambda: np.add(np.multiply(x, rest[0], out=out), rest[1], out=out)
        case "trunc_divide" if "int" in x.dtype.name:
            y = rest[0]
            return lambda: np.floor_divide(np.subtract(x, np.fmod(x, y, out=out), out=out), y, out)
        case "trunc_divide":
            return lambda: np.trunc(np.divide(x, rest[0], out=out), out=out)
        case "rsqrt":
            return lambda: np.reciprocal(np.sqrt(x, out=out), out=out)
        case "softplus":
            return lambda: np.log1p(np.exp(x, out=out), out=out)
        case "sigmoid" | "silu" | "gelu_tanh":
            return _activation(op, x, out)
        case "softmax" | "log_softmax" | "logsumexp":
            return _softmax(op, x, workload.axis, out)
        case "rms_norm" | "layer_norm":
            return _norm(operands, out)
        case "quantize" | "quantize_blocked":
            return _quantize(*workload.by_scale())
        case "dequantize" | "dequantize_blocked":
            return _dequantize(*workload.by_scale())
        case _:
            return None
