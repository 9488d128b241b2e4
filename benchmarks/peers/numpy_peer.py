"""numpy with ml_dtypes, writing into the workload's own output."""

from collections.abc import Callable
from functools import partial

import numpy as np

from peers import numpy_functions, numpy_rows
from peers.race import Contender, repeated, wall_clock
from peers.workloads import Array, Workload

NAME = "numpy"


def _quantize(x: Array, scale: Array, zero_point: Array, out: Array) -> Callable[[], None]:
    scratch, zero = np.empty_like(x), zero_point.astype(x.dtype)
    codes = np.iinfo(out.dtype)

    def run() -> None:
        np.rint(np.divide(x, scale, out=scratch), out=scratch)
        if zero:
            np.add(scratch, zero, out=scratch)
        np.copyto(out, scratch.clip(codes.min, codes.max, out=scratch), casting="unsafe")

    return run


def _dequantize(codes: Array, scale: Array, zero_point: Array, out: Array) -> Callable[[], None]:
    zero = zero_point.astype(out.dtype)

    def run() -> None:
        np.copyto(out, codes)
        if zero:
            np.subtract(out, zero, out=out)
        np.multiply(out, scale, out=out)

    return run


def _call(workload: Workload) -> Callable[[], object]:
    (x, *rest), out = workload.inputs, workload.output
    match workload.op:
        case "cast":
            return partial(np.copyto, out, x, casting="unsafe")
        case "sum":
            return partial(np.add.reduce, x, axis=workload.call.axis, out=out)
        case "quantize":
            return _quantize(x, rest[0], rest[1], out)
        case "dequantize":
            return _dequantize(x, rest[0], rest[1], out)
        case op:
            return partial(getattr(np, op), x, *rest, out=out)


def contenders(workload: Workload) -> list[Contender]:
    if workload.op in numpy_functions.LACKS:
        return []
    call = numpy_rows.call(workload) or numpy_functions.call(workload) or _call(workload)
    return [Contender(NAME, wall_clock(repeated(call)), call)]
