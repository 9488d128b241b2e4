"""Every pair of an f8 dtype, in calls that are mirror images of each other.

Swapping the operands, or changing their signs, leaves many results, masks and bounds as they are,
and a pack stores equal arrays once. The f8 dtypes of release 0.1.0 keep their single call.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np

from ..compute import compute
from ..dtypes import Dtype, is_f8, is_original
from ..random_bits import Random
from ..tensor import Call, Tensor, all_codes, joined, wrapped
from .case import Check, elements, split_by_openness
from .samples import crossed, landmarks

SIGN = 0x80


def serves(dtype: Dtype) -> bool:
    return is_f8(dtype) and not is_original(dtype) and not dtype.is_described


@cache
def pairs(dtype: Dtype) -> list[tuple[Tensor, Tensor]]:
    """First the landmarks, and the pairs with 0 or 0x80, which a fnuz format does not mirror."""
    marks, zeros, codes = landmarks(dtype), wrapped(dtype, [0, SIGN]), all_codes(dtype)
    sides = zip(crossed(marks, marks), crossed(zeros, codes), crossed(codes, zeros), strict=True)
    a, b = (joined(*side) for side in sides)
    order = Random("mirrored", dtype).order(a.data.size)
    found = [(a[order], b[order])]

    # Both the signs and the greater's side change from lane to lane.
    random, magnitudes = Random("mirrored"), np.array(np.triu_indices(SIGN - 1)) + 1
    magnitudes = magnitudes[:, random.order(magnitudes.shape[1])]
    signed = magnitudes | random.integers(0, 1, magnitudes.shape) * SIGN
    x, y = np.where(random.integers(0, 1, magnitudes.shape[1]), signed, signed[::-1])
    for (left, right), flip_left, flip_right in product(((x, y), (y, x)), (0, SIGN), (0, SIGN)):
        found.append((wrapped(dtype, left ^ flip_left), wrapped(dtype, right ^ flip_right)))
    return found


def split_by_bounds(call: Call) -> Iterator[Check]:
    """Bounds take 16 bytes an element, so the elements that need none go in a call without."""
    (answer,) = compute(call)
    is_bounded = answer.marked("bounded")
    if is_bounded.mean() > 0.8 or not is_bounded.any():
        yield from split_by_openness(call, answer)
        return
    for chosen in (is_bounded, ~is_bounded):
        yield from split_by_openness(elements(call, chosen), answer[chosen])
