"""numpy's form, in several passes, of each function that is no ufunc but can be made of them."""

import math
from collections.abc import Callable

import numpy as np

from peers.workloads import Array, Workload

LACKS = ("erf", "gelu")


def call(workload: Workload) -> Callable[[], Array] | None:
    x, out = workload.inputs[0], workload.output

    def constant(value: float) -> Array:
        return np.array(value).astype(x.dtype)

    one = constant(1)

    def one_plus_exp(power: Array) -> Array:
        np.add(np.exp(power, out=out), one, out=out)
        return out

    match workload.op:
        case "rsqrt":
            return lambda: np.divide(one, np.sqrt(x, out=out), out=out)
        case "sigmoid" | "silu":
            top = one if workload.op == "sigmoid" else x
            return lambda: np.divide(top, one_plus_exp(np.negative(x, out=out)), out=out)
        case "softplus":
            return lambda: np.log1p(np.exp(x, out=out), out=out)
        case "gelu_tanh":
            factor = -2 * math.sqrt(2 / math.pi)
            linear, cubic = constant(factor), constant(0.044715 * factor)

            def run() -> Array:
                np.add(np.multiply(np.square(x, out=out), cubic, out=out), linear, out=out)
                np.divide(x, one_plus_exp(np.multiply(out, x, out=out)), out=out)
                return out

            return run
        case _:
            return None
