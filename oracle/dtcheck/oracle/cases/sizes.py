"""Products at the sizes for which libraries have different kernels.

A pack holds a small product and the sizes that the runner enlarges it to. docs/formats.md says how.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..dtypes import Dtype, Kind, Specials
from ..promotion import promote
from ..random_bits import Random
from ..tensor import Call, Size, Tensor, wrapped
from . import samples
from .hard_lines import COLUMNS, LEAST_LENGTH, ROWS, Lines

# The pairs for which libraries have many kernels.
TUNED = {"f16", "bf16", "f32", "f64", "f8e4m3fn", "i8", "u8"}
DEEP = 256  # terms of the small product from which the large ones are made
LONGEST = 16411  # a prime past 2^14

# From a product of 16 terms.
FEW_TERMS = (
    *(Size(1, 16, 1), Size(1, 67, 65), Size(65, 67, 1)),
    *(Size(17, 33, 15), Size(32, 32, 32), Size(33, 63, 65), Size(17, 31, 17, 3, 3)),
    Size(33, 17, 31, a_transposed=True, b_transposed=True),
)
BESIDE_TILES = (
    *(Size(15, 17, 17), Size(16, 16, 16), Size(31, 65, 33), Size(63, 127, 31), Size(64, 64, 64)),
    *(Size(65, 129, 63), Size(127, 33, 129), Size(128, 128, 128), Size(129, 47, 127)),
    *(Size(2, 64, 128), Size(4, 64, 256), Size(8, 128, 128), Size(256, 64, 4), Size(128, 64, 8)),
    *(
        Size(64, 64, 64, 2, 0),
        Size(33, 32, 65, 1, 2),
        Size(31, 33, 32, 0, 2),
        Size(4, 16, 4, 130, 130),
    ),
    *(Size(1, 64, 129, 15, 15), Size(129, 64, 1, 1, 15), Size(1, 64, 1, 300, 300)),
    *(Size(64, 64, 64, a_transposed=True), Size(65, 127, 63, b_transposed=True)),
    *(Size(65, 64, 1, a_transposed=True), Size(32, 32, 32, 2, 2, b_transposed=True)),
)
# From a product of DEEP terms.
LARGE = (Size(256, DEEP, 256), Size(16, 4112, 16))
LARGE_IF_TUNED = (
    *(Size(1, DEEP, 512), Size(513, DEEP + 1, 1), Size(1, 4099, 17), Size(17, 4099, 1)),
    *(Size(1, 8200, 1), Size(32, 8224, 32), Size(17, LONGEST, 15), Size(8, 4100, 8, 2, 2)),
    Size(1, DEEP, 256, b_transposed=True),
    Size(256, DEEP, 256, b_transposed=True),
)
LARGE_BATCH = Size(257, DEEP + 3, 259, 2, 2)
LARGE_BATCH_DTYPES = {"f16", "bf16", "f32"}


def matmul_calls(a: Dtype, b: Dtype) -> Iterator[Call]:
    is_tuned = {a.name, b.name} <= TUNED
    small = FEW_TERMS + BESIDE_TILES * is_tuned
    large = LARGE + LARGE_IF_TUNED * is_tuned
    if a is b and a.name in LARGE_BATCH_DTYPES:
        large += (LARGE_BATCH,)
    calls = _integer_calls if a.is_a(Kind.INTEGERS) else _float_calls
    return calls(a, b, small, large)


def _float_calls(
    a: Dtype, b: Dtype, small: tuple[Size, ...], large: tuple[Size, ...]
) -> Iterator[Call]:
    def lines(length: int) -> Lines:
        return Lines((a, b), promote(a, b), length, Random("hard lines", length))

    for made, sizes in ((lines(LEAST_LENGTH), small), (lines(DEEP), large)):
        yield Call("matmul", made.operands(*made.every_kind()), enlarge_to=sizes)
    made = lines(128)
    yield Call("matmul", made.operands(*made.graded_steps()))
    if made.result.bits <= 32:
        made = lines(1024)
        rows, columns = made.graded_levels()
        if rows:
            yield Call("matmul", made.operands(rows, columns))
    made = lines(LONGEST)
    rows = [made.highest_hill(ROWS)]
    if made.result.specials is Specials.NAN_ONLY:
        # A short accumulator can lose all of f8e4m3fn's range on that row, but nothing on this one.
        rows.append(np.eye(1, LONGEST, LONGEST - 1)[0])
    yield Call("matmul", made.operands(rows, [made.highest_hill(COLUMNS)]))


def _integer_lines(dtype: Dtype, random: Random, length: int) -> Tensor:
    """The ends of the range, whose pairs pass 16 bits; an odd sum near them; and random bits."""
    ends = [dtype.highest, dtype.lowest, dtype.highest, dtype.lowest or dtype.highest]
    words = samples.from_integers(dtype, ends).integers().view(np.uint64)[:, None]
    inward = np.zeros((4, length), np.int64)
    inward[1, length // 2 :] = -(dtype.lowest // 2)
    inward[2, 1] = -1
    inward[3] = random.integers(0, 1, length) * (1 if dtype.lowest else -1)
    return wrapped(
        dtype, np.concatenate([words + inward.view(np.uint64), random.words((3, length))])
    )


def _integer_calls(
    a: Dtype, b: Dtype, small: tuple[Size, ...], large: tuple[Size, ...]
) -> Iterator[Call]:
    def operands(length: int, lines: slice = np.s_[:]) -> tuple[Tensor, Tensor]:
        random = Random("integer lines", length)
        rows, columns = (_integer_lines(dtype, random, length)[lines] for dtype in (a, b))
        return rows, Tensor(b, columns.data.T.copy())

    # It takes so many 8-bit products to pass the precision of f32.
    deep = -(-(2**24) // ((a.highest - 2) * (b.highest - 2)) // 64) * 64 if a.bits == 8 else DEEP
    large = tuple(
        replace(size, k=size.k + deep - DEEP) if size.k < deep else size for size in large
    )
    yield Call("matmul", operands(LEAST_LENGTH), enlarge_to=small)
    yield Call("matmul", operands(deep), enlarge_to=large)
    yield Call("matmul", operands(LONGEST, np.s_[-1:]))
