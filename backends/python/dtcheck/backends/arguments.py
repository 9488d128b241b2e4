"""The positional arguments of each operation's function."""

from collections.abc import Callable
from typing import Any, NamedTuple

from dtcheck.backends import abi


class Parameters(NamedTuple):
    dtype: Any  # a numpy dtype, or None
    axis: int | None
    block_size: int
    length: int
    symmetric: bool
    format: str | None = None
    bit_count: int = 0


def _block_size(op: abi.Operation, given: Parameters) -> list[int]:
    return [given.block_size] if op.name.endswith("_blocked") else []


# The positional arguments of an operation's function, from its inputs and parameters. A form that
# has no parameters gets the inputs alone.
ARGUMENTS: dict[str, Callable[[abi.Operation, list[Any], Parameters], list[Any]] | None] = {
    "CAST": lambda _, x, p: [*x, p.dtype],
    "ELEMENTWISE": None,
    "REDUCE": lambda _, x, p: [*x, p.axis],
    "MATMUL": None,
    "QUANTIZE": lambda op, x, p: [x[0], p.dtype, *x[1:], p.axis, *_block_size(op, p)],
    "DEQUANTIZE": lambda op, x, p: [*x, p.axis, *_block_size(op, p)],
    "QPARAMS": lambda _, x, p: [*x, p.dtype, p.symmetric],
    "MX_QUANTIZE": lambda _, x, p: [*x, p.dtype, p.axis],
    "MX_DEQUANTIZE": lambda _, x, p: [*x, p.axis],
    "NVFP4": lambda _, x, p: [*x, p.axis],
    "PACK": None,
    "UNPACK": lambda _, x, p: [*x, p.dtype, p.length],
    "SCALED_MATMUL": lambda _, x, p: [*x, p.dtype],
    "ALONG_AXIS": lambda _, x, p: [*x, p.axis],
    "NORM": None,
    "NVFP4_QUANTIZE": lambda _, x, p: [*x, p.axis],
    "BLOCK_ENCODE": lambda _, x, p: [*x, p.format],
    "BLOCK_DECODE": lambda _, x, p: [*x, p.format],
    "BLOCK_MATMUL": lambda _, x, p: [*x, p.format],
    "STOCHASTIC": lambda _, x, p: [x[0], p.dtype, x[1], p.bit_count],
}


def count(op: abi.Operation) -> int:
    arrange, inputs = ARGUMENTS.get(op.form), [None] * op.inputs
    return len(arrange(op, inputs, Parameters(None, None, 0, 0, False)) if arrange else inputs)
