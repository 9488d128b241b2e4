"""The shapes and dtypes of the scales of a `scaled_matmul`."""

import math
from dataclasses import dataclass

from ..dtypes import BF16, E2M1, E4M3, E8M0, F16, F32, Dtype, Kind, Specials, is_f8

WHOLE = 0  # a block that spans its axis


@dataclass(frozen=True)
class Blocks:
    """The part of an operand that shares one scale."""

    outer: int  # rows of `a`, or columns of `b`
    inner: int  # terms
    dtype: Dtype = F32
    rank: int = 2
    is_one: bool = False  # as for the activations of a kernel that scales only its weights

    def counts(self, outer: int, inner: int) -> tuple[int, ...]:
        """The shape of the scales of an operand whose terms lie along its rows."""
        counts = outer // self.outer if self.outer else 1, inner // self.inner if self.inner else 1
        # An empty axis has one scale too, since a kernel may divide by their count.
        return tuple(max(count, 1) for count in counts) if self.rank else ()


@dataclass(frozen=True)
class Granularity:
    a: Blocks
    b: Blocks
    aligned: bool = True  # K is a multiple of 32 and N of 16, as the kernels of GPUs require

    @property
    def multiples(self) -> tuple[int, int, int]:
        """What M, K and N are multiples of."""
        k, n = (32, 16) if self.aligned else (1, 1)
        inner = math.lcm(self.a.inner or 1, self.b.inner or 1, k)
        return self.a.outer or 1, inner, math.lcm(self.b.outer or 1, n)

    @property
    def varies_along_k(self) -> bool:
        return bool(self.a.inner or self.b.inner)


_TENSOR, _LINE = Blocks(WHOLE, WHOLE, rank=0), Blocks(1, WHOLE)
_ONE, _GROUP, _TILE = Blocks(WHOLE, WHOLE, rank=0, is_one=True), Blocks(1, 128), Blocks(128, 128)
_MX, _NVFP4 = Blocks(1, 32, E8M0), Blocks(1, 16, E4M3)

PER_TENSOR, PER_ROW = Granularity(_TENSOR, _TENSOR), Granularity(_LINE, _LINE)
GROUPS, MX = Granularity(_GROUP, _GROUP), Granularity(_MX, _MX)
GROUPS_BY_TILES, TILES = Granularity(_GROUP, _TILE), Granularity(_TILE, _TILE)
UNALIGNED = tuple(Granularity(each, each, aligned=False) for each in (_TENSOR, _LINE))
# No kernel is tuned for these, so they reach the general code.
IRREGULAR = (
    Granularity(Blocks(3, 5, BF16), Blocks(2, 3, E4M3), aligned=False),
    Granularity(Blocks(WHOLE, 7, E8M0), Blocks(5, 1, F16), aligned=False),
)


def _is_weight_only(a: Dtype, b: Dtype) -> bool:
    return a.bits == 16 and b.bits < 16


def _is_mx_element(dtype: Dtype) -> bool:
    return dtype.kind is Kind.SMALL_FLOAT and dtype.specials is not Specials.FNUZ


def usual(a: Dtype, b: Dtype) -> list[Granularity]:
    """Those for which kernels are written. A backend may take just one, so each has every check."""
    if _is_weight_only(a, b):
        weights = [Blocks(1, WHOLE, a), _MX if b is E2M1 else Blocks(1, 128, a)]
        weights += [Blocks(1, 32, a)] if b.is_a(Kind.INTEGERS) and b.bits <= 4 else []
        return [PER_TENSOR, *(Granularity(_ONE, blocks) for blocks in weights)]
    found = [PER_TENSOR, PER_ROW] if b.bits >= 8 else [PER_TENSOR]
    if is_f8(b):
        found.append(GROUPS_BY_TILES if a is b is E4M3 else GROUPS)
    if _is_mx_element(b):
        found.append(MX)
    if a is E2M1:
        found.append(Granularity(_NVFP4, _NVFP4))
    return found


def others(a: Dtype, b: Dtype) -> list[Granularity]:
    """These have only the checks of the scales themselves."""
    found = [
        PER_ROW,
        Granularity(_TENSOR, _LINE),
        Granularity(_LINE, Blocks(WHOLE, WHOLE)),
        *IRREGULAR,
    ]
    if _is_weight_only(a, b):
        weights = [Blocks(1, 32, a), Blocks(1, 64, a), _NVFP4 if b is E2M1 else Blocks(1, 32)]
        found += [Granularity(_ONE, blocks) for blocks in weights]
    else:
        found += [GROUPS, MX]
    if is_f8(a) and is_f8(b):
        found.append(GROUPS_BY_TILES)
    if a is b is E4M3:
        found += [Granularity(_TILE, _GROUP), TILES]
    return [each for each in found if each not in usual(a, b)]
