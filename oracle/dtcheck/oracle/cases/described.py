"""The cases of the formats of the user's own. Each gets those of a built-in float of its kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..casts import reaches
from ..compute import compute
from ..dtypes import BF16, E4M3, E8M0, F16, F32, Dtype, Kind, Specials, of_kind
from ..ops import Op, of_form, original
from ..rules import OPEN_MASKS
from ..tensor import Call, Tensor
from . import (
    blocks,
    casts,
    elementwise,
    matmul,
    qparams,
    quantization,
    reductions,
    rows,
    stochastic,
)
from .addends import held
from .affine_stems import Stem
from .case import Case, Check, answered, case
from .samples import crossed, landmarks, offset_from_one

# The built-in float that an operation takes if it takes a format of this kind.
_MODELS = {Kind.SCALE: E8M0, Kind.SMALL_FLOAT: E4M3, Kind.FLOAT: F16}
_SOURCES = (F16, BF16, F32)


def cases(formats: Sequence[Dtype]) -> Iterator[Case]:
    others = of_kind(Kind.UNQUANTIZED)
    for dtype in formats:
        pairs = [(other, dtype) for other in others]
        pairs += [(dtype, other) for other in (*others, *formats)]
        yield from casts.between([pair for pair in pairs if reaches(*pair)])
        for op in of_form("elementwise"):
            if _takes(op, dtype) and not _is_always_open(op, dtype):
                yield from elementwise.cases_of(op, dtype)
        yield from _reductions(dtype)
        if dtype.has_zero:
            yield from _products(dtype)
            yield from _of_magnitudes(dtype, _stochastic_casts(dtype))
        if dtype.kind is Kind.SMALL_FLOAT and _shares_a_binade(F32, dtype):
            yield from _of_magnitudes(dtype, _quantizers(dtype))
            yield from _dequantizers(dtype)
        if dtype.bits < 8:
            yield from (each for op in ("pack", "unpack") for each in blocks.packing(op, dtype))


def _takes(op: Op, dtype: Dtype) -> bool:
    return _MODELS[dtype.kind] in op.takes


@np.errstate(all="ignore")
def _is_always_open(op: Op, dtype: Dtype) -> bool:
    """As `acosh` is, in a format with no NaN whose numbers are all below 1. It could not fail."""
    if dtype.specials is not Specials.FINITE or op.value_count > 2 or op.inputs > op.value_count:
        return False
    marks = landmarks(dtype)
    inputs = crossed(marks, marks) if op.inputs == 2 else (marks,)
    return bool(compute(Call(op.name, inputs))[0].marked(*OPEN_MASKS).all())


def _rewritten(old: Case, rewrite: Callable[[list[Check]], Iterator[Check]]) -> Case:
    return case([old.id], lambda: rewrite(old.checks()))


def _around_one(dtype: Dtype) -> Dtype:
    """The format, or if it lacks the everyday numbers, one that has them by another bias."""
    offset = offset_from_one(dtype)
    return replace(dtype, bias=dtype.bias + offset) if offset else dtype


def _reductions(dtype: Dtype) -> Iterator[Case]:
    model = _around_one(dtype)
    for op in (*original("reduce"), *rows.operations()):
        family = reductions if op in original("reduce") else rows
        if not _takes(op, dtype) or (op.name == "log_softmax" and not dtype.signed):
            continue
        if model is not dtype and op.accuracy.kind in ("sum", "mean", "exact"):
            # These results grow as their inputs do, so the same codes are hard under any bias.
            rewrite = partial(_rescaled, dtype, model.bias - dtype.bias)
            yield from (_rewritten(each, rewrite) for each in family.cases_of(op, model))
        elif dtype.least <= 1 <= dtype.largest:  # or else nearly all results are out of range
            yield from family.cases_of(op, dtype)


def _products(dtype: Dtype) -> Iterator[Case]:
    model = _around_one(dtype)
    if model is dtype:
        yield from matmul.cases_of(dtype, dtype)
    elif dtype.least**2 <= dtype.largest and dtype.largest**2 >= dtype.least:
        # Half of the offset in each factor puts their products in the middle of the range.
        rewrite = partial(_rescaled, dtype, (model.bias - dtype.bias) // 2)
        yield from (_rewritten(each, rewrite) for each in matmul.cases_of(model, model))


def _rescaled(dtype: Dtype, shift: int, checks: list[Check]) -> Iterator[Check]:
    """The calls in `dtype`, with each input times 2^shift. None becomes zero by that."""

    def moved(x: Tensor) -> Tensor:
        values = np.ldexp(x.floats(), shift)
        sizes = np.where(values == 0, 0, np.maximum(np.abs(values), dtype.least))
        return held(dtype, np.copysign(sizes, values))

    return (answered(replace(call, inputs=tuple(map(moved, call.inputs)))) for call, _ in checks)


def _shares_a_binade(source: Dtype, dtype: Dtype) -> bool:
    return max(source.emin, dtype.emin) <= min(source.emax, max(dtype.emax, dtype.emin))


def _stochastic_casts(dtype: Dtype) -> Iterator[Case]:
    for source in (F32, F16, BF16):
        if dtype.precision < source.precision and _shares_a_binade(source, dtype):
            yield from stochastic.cases_of(source, dtype)


def _quantizers(codes: Dtype) -> Iterator[Case]:
    for op in ("quantize", "quantize_blocked"):
        stems = [Stem(op, codes, source) for source in _SOURCES]
        for stem in (*stems, Stem(op, codes, F16, F16), Stem(op, codes, BF16, BF16)):
            yield from quantization.cases_of(stem)
    for source in _SOURCES:
        yield from blocks.mx_quantization(source, codes)


def _dequantizers(codes: Dtype) -> Iterator[Case]:
    for op in ("dequantize", "dequantize_blocked"):
        yield from quantization.cases_of(Stem(op, codes, F32))
        for half in (F16, BF16):
            yield from quantization.cases_of(Stem(op, codes, half, half))
            yield from quantization.cases_of(Stem(op, codes, half))
    yield from blocks.scaled_elements("mx_dequantize", codes)
    for source in _SOURCES:
        yield from qparams.cases_of(source, codes)


def _of_magnitudes(target: Dtype, made: Iterator[Case]) -> Iterator[Case]:
    return made if target.signed else (_rewritten(each, _without_signs) for each in made)


def _without_signs(checks: list[Check]) -> Iterator[Check]:
    """A negative input is open in an unsigned target, so only one last call keeps its signs."""
    for call, _ in checks:
        yield answered(_with_magnitudes(call))
    signed = (check for check in checks if check[1][0].marked(*OPEN_MASKS).any())
    if check := next(signed, None):
        yield check


def _with_magnitudes(call: Call) -> Call:
    x, *others = call.inputs
    magnitudes = np.asarray(x.data & x.dtype.sign_bit - 1)
    return replace(call, inputs=(Tensor(x.dtype, magnitudes), *others))
