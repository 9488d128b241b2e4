"""The cases of `block_matmul`. A shape here is rows, inner length and columns."""

from collections.abc import Callable, Iterator

import numpy as np

from ..block_formats import BLOCK_FORMATS, BlockFormat
from ..dtypes import BF16, F16, F32, U8, Dtype
from ..rounding import nearest
from ..tensor import Array, Call, Tensor
from . import block_activations as activations
from . import block_weights as weights
from .case import Case, Check, answered, case

Operands = Iterator[tuple[Array, Array]]
BATCHES = (1, 2, 3, 4, 5, 8, 9, 16)


def cases() -> Iterator[Case]:
    for format in BLOCK_FORMATS.values():
        for dtype in (F32, F16, BF16):
            for check, operands in (("values", _values), ("layout", _layout)):
                yield case(("block_matmul", format, dtype, check), _checks, operands, format, dtype)


def _checks(
    operands: Callable[[BlockFormat, Dtype], Operands], format: BlockFormat, dtype: Dtype
) -> Iterator[Check]:
    for data, x in operands(format, dtype):
        yield answered(Call("block_matmul", (Tensor(U8, data), nearest(x, dtype)), format=format))


def _lengths(format: BlockFormat) -> tuple[int, ...]:
    """Odd and even counts of blocks, on both sides of those that a loop takes at once."""
    counts = (1, 2, 3, 1, 2, 1) if format.elements == 256 else (1, 2, 3, 5, 4, 9)
    return tuple(count * format.elements for count in counts)


def _exact(format: BlockFormat, m: int, k: int, n: int) -> tuple[Array, Array]:
    return weights.coarse(format, m, k), activations.held(k, n)


def _two_blocks(format: BlockFormat) -> int:
    """Or one, if that is long."""
    return min(2 * format.elements, 256)


def _held(format: BlockFormat) -> Operands:
    """A layout case has these too, or a misread weight would be taken for a bad quantizer."""
    lengths, two = _lengths(format), _two_blocks(format)
    # Every bit of the codes and of the groups' scales shows in these, under every choice.
    yield weights.whole_groups(format, 9, lengths[2]), activations.held(lengths[2], 1)
    yield weights.whole_groups(format, 5, lengths[3]), activations.held(lengths[3], 4)
    yield _exact(format, 3, 512, 2)
    # So does every bit of a block's scale, where a result has one term.
    yield weights.any_scales(format, 15, two), activations.one_hot(two, 8)


def _values(format: BlockFormat, dtype: Dtype) -> Operands:
    lengths, two = _lengths(format), _two_blocks(format)
    yield from _held(format)
    # These show the choice.
    yield weights.usual(format, 5, lengths[2]), activations.usual(lengths[2], 1, dtype)
    yield weights.coarse(format, 4, two), activations.usual(two, 4, dtype)
    yield weights.usual(format, 2, two), activations.not_finite(two, dtype)
    yield weights.usual(format, 2, two), activations.ends_of_range(two, dtype)
    if dtype is F32:
        yield from _more_values(format, two)


def _more_values(format: BlockFormat, two: int) -> Operands:
    block = format.elements
    yield weights.usual(format, 2, block), 127 * np.eye(block)
    yield weights.any_scales(format, 17, block), activations.one_hot(block, 1)
    for n in (1, 4):
        yield weights.extreme(format, 512), activations.extreme(512, n)
    yield weights.not_finite(format, two), activations.held(two, 2)
    yield weights.usual(format, 2, 256), activations.zero_blocks(256)
    for m, n, k in zip((7, 4, 17, 8, 5, 3), (2, 3, 1, 8, 5, 16), _lengths(format), strict=True):
        yield weights.whole_groups(format, m, k), activations.held(k, n)
    yield weights.usual(format, 8, 256), activations.usual(256, 8, F32)
    yield _exact(format, 3, 4096, 1)
    yield weights.coarse(format, 3, 14336), activations.sparse(14336, 1)
    yield weights.coarse(format, 2, 4096 + block), activations.sparse(4096 + block, 4)
    yield _exact(format, 2, 1024, 3)


def _layout(format: BlockFormat, dtype: Dtype) -> Operands:
    block, lengths = format.elements, _lengths(format)
    yield from _held(format)
    yield _exact(format, 2, block, 3)
    for m, k, n in ((0, block, 2), (3, 0, 2), (3, block, 0)):
        yield np.zeros((m, k // block * format.bytes), np.uint8), np.zeros((k, n))
    # A library may have a kernel for each small batch.
    for n in range(6, 18):
        if dtype is not F32 or n not in BATCHES:
            yield _exact(format, 2, block, n)
    if dtype is not F32:
        return
    for turn, (m, n) in enumerate(zip((1, 15, 9, 16, 6, 33, 7, 4), BATCHES, strict=True)):
        yield _exact(format, m, lengths[turn % len(lengths)], n)
    yield _exact(format, 65, block, 1)
    yield _exact(format, 5, block, 33)
    yield _exact(format, 2, block, 65)
    # With `lengths`, each count of blocks that is left after steps of 8, or of 4 long blocks.
    for count in (4,) if block == 256 else (6, 7, 8, 15):
        for n in (1, 4):
            yield _exact(format, 3, count * block, n)
    yield _exact(format, 7, 1024, 4)  # the runner repeats the rows of this one
