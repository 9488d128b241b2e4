"""numpy with ml_dtypes, writing into the workload's own output."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from dtcheck.backends import abi
from peers import numpy_steps
from peers.race import IN_STEPS, Contender, repeated, wall_clock
from peers.workloads import Array, Workload

NAME = "numpy"
_REDUCTIONS: dict[str, np.ufunc] = {
    "sum": np.add,
    "prod": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
}
_UFUNC_NAMES = {"round": "rint"}


def _operands(workload: Workload) -> list[Array]:
    """A host scalar has the dtype of the tensor, which spares numpy a promotion in each call."""
    dtype = workload.inputs[0].dtype
    return [x.astype(dtype) if workload.is_scalar(i) else x for i, x in enumerate(workload.inputs)]


def _one_call(workload: Workload) -> Callable[[], Any] | None:
    op, axis, out = workload.op, workload.axis, workload.output
    x, *rest = _operands(workload)
    match op:
        case "cast":
            drops_a_part = x.dtype.kind == "c" and out.dtype.kind not in "bc"
            return partial(np.copyto, out, x.real if drops_a_part else x, casting="unsafe")
        case "where":
            # It takes no output, and keeps the order of its inputs.
            where: Callable[[], Any] = partial(np.where, x, rest[0], rest[1])
            return where if where().flags.c_contiguous else lambda: np.ascontiguousarray(where())
        case "relu":
            return partial(np.maximum, x, np.zeros((), x.dtype), out=out)
        case "minimum" | "maximum":  # these warn of an output that is given by position
            return partial(getattr(np, op), x, *rest, out=out)
        case "clip":
            return partial(x.clip, *rest, out=out)
        case "round" if x.dtype.kind in "iu":
            return partial(x.round, out=out)
        case "sum" | "prod" | "max" | "min":
            return partial(_REDUCTIONS[op].reduce, x, axis, out.dtype, out)
        case "mean" | "var":
            return partial(getattr(x, op), axis, out.dtype, out)
        case "argmax" | "argmin":
            return partial(getattr(x, op), axis, out)
        case "cumulative_sum":
            return partial(np.add.accumulate, x, workload.call.axis, out.dtype, out)
    ufunc = getattr(np, _UFUNC_NAMES.get(op, op), None)
    if not isinstance(ufunc, np.ufunc):
        return None
    if abi.OPS[op].gives in ("FLOAT", "PRODUCT") and x.dtype != out.dtype:
        return partial(ufunc, x, *rest, out=out, dtype=out.dtype)
    return partial(ufunc, x, *rest, out)


def _produce(call: Callable[[], Any], out: Array) -> None:
    result = call()
    if result is not None and result is not out:
        out[...] = result


def contenders(workload: Workload) -> list[Contender]:
    try:
        direct = _one_call(workload)
        call = direct or numpy_steps.call(workload, _operands(workload))
        if call is None:
            return []
        call()
    except TypeError:  # it has no loop for these dtypes
        return []
    produce = partial(_produce, call, workload.output)
    return [Contender(NAME, wall_clock(repeated(call)), produce, "" if direct else IN_STEPS)]
