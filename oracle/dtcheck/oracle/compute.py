"""The answer to any call."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from . import quantization, reductions, rows, scans
from .block_decoding import block_dequantize
from .block_encoding import block_quantize
from .block_products import block_matmul
from .casts import cast
from .dtypes import E2M1
from .elementwise import elementwise
from .ops import OPS
from .plain_encoders import nvfp4_quantize
from .rules import REFERENCE, Rules
from .stochastic import cast_stochastic
from .tensor import Answer, Call, Tensor


def _cast(call: Call, rules: Rules) -> Answer:
    assert call.dtype
    return cast(call.inputs[0], call.dtype, rules, saturate=call.op == "saturate_cast")


_FORMS: dict[str, Callable[[Call, Rules], Answer | tuple[Answer, ...]]] = {
    "cast": _cast,
    "stochastic": cast_stochastic,
    "elementwise": elementwise,
    "reduce": reductions.reduce,
    "matmul": reductions.matmul,
    "scaled_matmul": reductions.scaled_matmul,
    "block_matmul": block_matmul,
    "quantize": quantization.quantize,
    "dequantize": quantization.dequantize,
    "qparams": quantization.choose_qparams,
    "mx_quantize": quantization.mx_quantize,
    "mx_dequantize": quantization.mx_dequantize,
    "nvfp4": quantization.nvfp4_dequantize,
    "nvfp4_quantize": nvfp4_quantize,
    "block_decode": block_dequantize,
    "block_encode": block_quantize,
    "pack": quantization.pack,
    "unpack": quantization.unpack,
}
# These have arithmetic that others of their form lack.
_OWN: dict[str, Callable[[Call, Rules], Answer]] = {
    "argmax": scans.place_of_extreme,
    "argmin": scans.place_of_extreme,
    "cumulative_sum": scans.cumulative_sum,
    "prod": scans.prod,
    **{op.name: rows.row_operation for op in OPS.values() if op.accuracy.kind == "row"},
}


# The forms on which `f4_zero` acts.
_CONVERSIONS = {
    "cast",
    "quantize",
    "dequantize",
    "mx_quantize",
    "mx_dequantize",
    "nvfp4",
    "nvfp4_quantize",
}


def _without_code_8(x: Tensor) -> Tensor:
    is_f4 = x.dtype.is_twin_of(E2M1)
    return replace(x, data=np.where(x.data == 8, np.uint8(0), x.data)) if is_f4 else x


def _with_one_f4_zero(call: Call, rules: Rules) -> tuple[Answer, ...]:
    inputs = tuple(map(_without_code_8, call.inputs))
    answers = compute(replace(call, inputs=inputs), rules.but(f4_zero="signed"))
    return tuple(replace(each, tensor=_without_code_8(each.tensor)) for each in answers)


@np.errstate(all="ignore")
def compute(call: Call, rules: Rules = REFERENCE) -> tuple[Answer, ...]:
    """One answer for each output of a valid call. Raises MixError for dtypes that do not mix."""
    if rules.f4_zero == "positive" and OPS[call.op].form in _CONVERSIONS:
        return _with_one_f4_zero(call, rules)
    if rules.rounding == "stochastic":  # as the reference, it gives the likelier neighbour
        rules = rules.but(rounding="nearest_even")
    answers = (_OWN.get(call.op) or _FORMS[OPS[call.op].form])(call, rules)
    return answers if isinstance(answers, tuple) else (answers,)
