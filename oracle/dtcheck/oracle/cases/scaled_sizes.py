"""`scaled_matmul` at the sizes for which libraries have different kernels."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..dtypes import BF16, F16, F32, Dtype, Kind
from ..random_bits import Random
from ..tensor import Array, Call, Size, Tensor
from . import granularities
from .addends import held
from .granularities import PER_ROW, PER_TENSOR, Blocks, Granularity
from .hard_lines import COLUMNS, ROWS, Lines, cut
from .sizes import BESIDE_TILES, DEEP, FEW_TERMS, LONGEST

# The pairs for which libraries have many kernels.
TUNED = {
    *("f8e4m3fn/f8e4m3fn", "f4e2m1/f4e2m1", "i8/i8", "f16/f16", "bf16/bf16"),
    *("f16/u4", "bf16/i4", "bf16/i8"),
}
ALIGNED_TERMS = 32
FAR_FROM_16_BITS = 1 + 7 / 2**11  # a scale that both f16 and bf16 miss by about half an ulp

# Each is rounded up to what its granularity allows.
SMALL = (Size(1, DEEP, 64), Size(33, DEEP, 48))
LARGE = (Size(256, DEEP, 256), Size(16, 8224, 16))
LARGE_IF_TUNED = (
    *(Size(rows, DEEP, 32) for rows in (4, 16, 17, 64, 65, 129)),
    *(Size(1, DEEP, 512), Size(1, 4128, 16), Size(17, LONGEST, 16)),
    *(Size(1, DEEP, 256, b_transposed=True), Size(256, DEEP, 256, b_transposed=True)),
)


def scaled_matmul_calls(a: Dtype, b: Dtype, result: Dtype) -> Iterator[Call]:
    """Each granularity of a pair is large with one result dtype, or with all if it is tuned."""
    is_tuned, usual = f"{a}/{b}" in TUNED, granularities.usual(a, b)
    turn = (BF16, F32, F16).index(result)
    for place, granularity in enumerate(usual):
        has_turn = place % 3 == turn or place == turn % len(usual)
        sizes = SMALL + LARGE * (is_tuned or has_turn) + LARGE_IF_TUNED * (is_tuned and has_turn)
        length = 3 * granularity.multiples[1] if granularity.multiples[1] >= 128 else DEEP
        yield _call((a, b), result, granularity, length, _rounded_up(sizes, granularity, length))
    if is_tuned:
        single = (size for size in FEW_TERMS + BESIDE_TILES if not size.a_batch + size.b_batch)
        any_sizes = tuple(replace(size, k=max(size.k, ALIGNED_TERMS)) for size in single)
        yield _call((a, b), result, PER_ROW if turn else PER_TENSOR, ALIGNED_TERMS, any_sizes)
    yield _with_odd_scales(a, b, result)


def _rounded_up(sizes: Iterable[Size], granularity: Granularity, length: int) -> tuple[Size, ...]:
    block = max(granularity.a.outer, granularity.b.outer)
    made = []
    for size in sizes:
        extents = zip((size.m, max(size.k, length), size.n), granularity.multiples, strict=True)
        m, k, n = (-(-extent // unit) * unit for extent, unit in extents)
        made.append(replace(size, m=m, k=k, n=n, block=block if block > 1 else 0))
    return tuple(made)


def _call(
    dtypes: tuple[Dtype, Dtype],
    result: Dtype,
    granularity: Granularity,
    length: int,
    sizes: tuple[Size, ...],
) -> Call:
    lines = Lines(
        dtypes, result, length, Random("hard lines", length), 2 * granularity.varies_along_k
    )
    rows, columns = lines.every_kind()
    columns.append(lines.signs(COLUMNS))  # kernels take 16 at a time
    sides = granularity.a, granularity.b
    # Lines that share a scale come twice, with another scale.
    both = [
        each * (2 if blocks.outer > 1 else 1)
        for each, blocks in zip((rows, columns), sides, strict=True)
    ]
    a_scale, b_scale = (
        _scales(lines, side, sides[side], len(both[side])) for side in (ROWS, COLUMNS)
    )
    inputs = *lines.operands(*both), a_scale, Tensor(b_scale.dtype, b_scale.data.T.copy())
    return Call("scaled_matmul", inputs, dtype=result, enlarge_to=sizes)


def _scales(lines: Lines, side: int, blocks: Blocks, count: int) -> Tensor:
    """Powers of two, under which terms still cancel. A line that can spare the bits has more."""
    if blocks.is_one:
        return held(blocks.dtype, np.array(1.0))
    across = {0: 1, 1: count}.get(blocks.outer, 2)
    along = lines.length // (blocks.inner or lines.length)
    dtype, random = lines.dtypes[side], Random("scales of lines", side)
    exponents = random.integers(0, 1, (across, along))
    exponents = np.maximum(exponents, exponents[:, ::-1]) if along > 3 else exponents
    exponents[:, lines.sparse_places * along // lines.length] = 0
    exponents += np.arange(across)[:, None] % 2 - (
        5 if dtype.is_a(Kind.INTEGERS) and dtype.bits == 8 else 1 + side
    )
    scales = np.ldexp(1.0, exponents)
    if blocks.outer == 1:
        scales[lines.SPARE_BITS[side]] *= _odd_scales(
            blocks.dtype, random, len(lines.SPARE_BITS[side])
        )[:, None]
    return held(blocks.dtype, scales if blocks.rank else scales[0, 0])


def _odd_scales(dtype: Dtype, random: Random, count: int) -> Array:
    """From 1 to 2, with more bits than f16 has, or else with all of their own."""
    return np.asarray(
        cut(random.integers(2**10, 2**11 - 1, count) * 2 + 1, dtype.precision) / 2**11
    )


def _with_odd_scales(a: Dtype, b: Dtype, result: Dtype) -> Call:
    """Sums of few bits, since one scale is that of every line."""
    random = Random("odd scales")
    lines = Lines((a, b), result, ALIGNED_TERMS, random)
    operands = lines.operands(
        [lines.signs(ROWS) for _ in range(5)], [lines.signs(COLUMNS) for _ in range(16)]
    )
    scales = (held(F32, np.array(x)) for x in (0.875, FAR_FROM_16_BITS))
    return Call("scaled_matmul", (*operands, *scales), dtype=result, enlarge_to=LARGE[:1])
