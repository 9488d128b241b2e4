"""Inputs for `choose_qparams`."""

import math
from collections.abc import Iterator

import numpy as np

from ..dtypes import F32, Dtype, Kind
from ..ops import F8_CODES, INTEGER_CODES, OPS
from ..random_bits import Random
from ..rounding import nearest, rounded_to
from ..tensor import Call, Tensor
from . import shapes
from .affine_stems import RARE_CODES
from .case import Case, Check, added_later, answered, case
from .samples import finite

# Libraries put a floor under the scale of f8 codes, such as 2^-23 or amax >= 2^-9. No such floor
# touches a greatest magnitude of this or more.
LEAST_F8_MAXIMUM = 2.0**-7


def cases() -> Iterator[Case]:
    for source in OPS["choose_qparams"].takes:
        for codes in (*INTEGER_CODES, *F8_CODES):
            if source is F32 or codes.name not in RARE_CODES:
                yield from cases_of(source, codes)


def cases_of(source: Dtype, codes: Dtype) -> Iterator[Case]:
    name = ("choose_qparams", source, codes)
    values = _f8_values if codes.is_a(Kind.FLOATS) else _integer_values
    yield case((*name, "values"), values, source, codes)
    yield case((*name, "layout"), _layout, source, codes)


def _qparams(x: Tensor, codes: Dtype, symmetric: bool) -> Check:
    return answered(Call("choose_qparams", (x,), dtype=codes, symmetric=symmetric))


def _depends_on_order(check: Check, codes: Dtype) -> bool:
    """Beside -32768, f32 keeps only 9 bits of the fraction of `lo / scale`. So the zero point may
    differ where that is rounded before `qmin` is added, which is as good."""
    call, (scale, zero_point) = check
    steps = rounded_to(-call.inputs[0].floats().min(initial=0) / scale.tensor.floats(), F32)
    other = min(codes.lowest + np.rint(steps), codes.highest)
    return "open" not in scale.masks and bool(other != zero_point.tensor.integers())


def _integer_values(source: Dtype, codes: Dtype) -> Iterator[Check]:
    random, span = Random("ranges", source), codes.highest - codes.lowest
    either = [[1.5, 3, 2], [-1.5, -3, -2], [0.0, -0.0], [-7.0], [source.largest / 4, -1e-3]]
    either += [[source.least_normal * 512, -source.least_normal * 256]]
    either += [list(random.scattered(-6, 6, 5)) for _ in range(6)]
    # With a scale of 2, these put the zero point on a tie.
    affine = [[-odd, 2.0 * span - odd] for odd in (1, 3, 5, 7, span, 2 * span - 1)]
    affine += [list(random.uniform(0, 1, 2) * [-1, 1]) for _ in range(6)]
    is_open = [[1, math.nan], [math.inf, -1], [source.largest, -source.largest], [source.least]]
    for values in either + affine + is_open:
        check = _qparams(nearest(values, source), codes, False)
        if codes.bits < 16 or not _depends_on_order(check, codes):
            yield check
    for values in either + is_open:
        yield _qparams(nearest(values, source), codes, True)
    yield from added_later(_qparams(_zeros(source), codes, each) for each in (False, True))


def _zeros(source: Dtype) -> Tensor:
    """As a padded batch or an expert with no tokens has them."""
    return nearest(np.zeros((4, 1024)), source)


def _f8_values(source: Dtype, codes: Dtype) -> Iterator[Check]:
    random = Random("f8 ranges", source)
    ranges = [[1.5, 3, 2], [-1.5, -3, -2], [-7.0], [codes.largest, 1], [LEAST_F8_MAXIMUM, 0]]
    ranges += [[source.largest, -1e-3], [1, -source.largest], [0.0, -0.0]]
    ranges += [list(random.scattered(-6, 12, 5)) for _ in range(12)]
    for values in [*ranges, [1, math.nan], [math.inf, -1]]:
        yield _qparams(nearest(values, source), codes, True)
    yield _qparams(_zeros(source), codes, True)


def _layout(source: Dtype, codes: Dtype) -> Iterator[Check]:
    forms: list[shapes.Shape] = [(n,) for n in shapes.AROUND_VECTORS]
    forms += [(), (0, 3), (5, 5), shapes.HIGH_RANK, shapes.SPLIT, shapes.LATER_SPLIT]
    for turn, shape in enumerate(forms):
        random = Random("range layout", shape)
        values = random.uniform(-1, 1, math.prod(shape))
        values[:1], values[-1:] = random.uniform(2, 3, 1), random.uniform(-5, -4, 1)
        x = finite(values[:: -1 if turn % 4 == 3 else 1].reshape(shape), source)
        yield _qparams(x, codes, turn % 3 == 2 or codes.is_a(Kind.FLOATS))
