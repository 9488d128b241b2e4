"""The cases of `scaled_matmul`, and the inputs of their `layout` check."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import cycle

import numpy as np

from ..dtypes import BF16, DTYPES, F16, F32, Dtype
from ..random_bits import Random
from ..tensor import Call
from . import granularities, scaled_sizes, scaled_values
from .case import Case, Check, answered, case
from .exact_terms import Factors
from .scaled_calls import Inputs, Product, short_scales, small_integers

RESULTS = (F32, BF16, F16)
# Each dtype on the left goes with each on the right.
_FAMILIES = (
    ("f8e4m3fn f8e5m2", "f8e4m3fn f8e5m2"),
    ("f8e4m3fnuz f8e5m2fnuz", "f8e4m3fnuz f8e5m2fnuz"),
    ("f6e2m3 f6e3m2", "f6e2m3 f6e3m2"),
    ("f4e2m1 f8e4m3fn", "f4e2m1"),
    ("i8 u8", "i8"),
    ("f16", "f16"),
    ("bf16", "bf16"),
    ("f16 bf16", "i8 i4 u4 f8e4m3fn f8e5m2 f4e2m1"),
    ("f16", "u2"),
    ("bf16", "i2"),
)
PAIRS = [
    (DTYPES[a], DTYPES[b]) for left, right in _FAMILIES for a in left.split() for b in right.split()
]

# Rows, inner length and columns. The usual granularities round these up to whole blocks.
USUAL_SIZES = ((3, 64, 16), (1, 96, 48))
ANY_SIZES = ((1, 1, 1), (1, 67, 1), (35, 9, 1), (2, 131, 3), (3, 2, 67), (17, 33, 7))
EMPTY_SIZES = ((0, 32, 16), (3, 0, 16), (3, 32, 0))


def cases() -> Iterator[Case]:
    for a, b in PAIRS:
        for result in RESULTS:
            for check, inputs in (("values", scaled_values.inputs), ("layout", _layout)):
                yield case(("scaled_matmul", a, b, result, check), _checks, inputs, a, b, result)


def _checks(
    inputs: Callable[..., Iterable[Inputs]], a: Dtype, b: Dtype, result: Dtype
) -> Iterator[Check]:
    for each in inputs(a, b, result):
        yield answered(Call("scaled_matmul", each, dtype=result))
    if inputs is not _layout:
        yield from map(answered, scaled_sizes.scaled_matmul_calls(a, b, result))


def _layout(a: Dtype, b: Dtype, _result: Dtype) -> list[Inputs]:
    return _layout_of_any_result(a, b)


@lru_cache(maxsize=1)
def _layout_of_any_result(a: Dtype, b: Dtype) -> list[Inputs]:
    usual = granularities.usual(a, b)
    calls = [(each, size) for each in usual for size in USUAL_SIZES[: 1 if each.b.outer > 1 else 2]]
    calls += zip((usual[-1], usual[-1], usual[1]), EMPTY_SIZES, strict=True)
    calls += zip(cycle(granularities.UNALIGNED), ANY_SIZES)
    calls += [(each, (6, 21, 10)) for each in granularities.IRREGULAR]
    exact = [_layout_call(Product(a, b, granularity), size) for granularity, size in calls]
    return [
        *exact,
        scaled_values.full_precision(Product(a, b, granularities.UNALIGNED[1]), (3, 5, 7)),
    ]


def _layout_call(product: Product, size: tuple[int, int, int]) -> Inputs:
    m, k, n = product.shape(*size, blocks=2)
    random = Random("scaled_matmul", "layout", *size)
    # Every third column has one term, so that even a narrow accumulator is exact there.
    column, term = np.indices((n, k))
    kept = (column % 3 != 1) | (term == k - 1 - column // 3 % max(k, 1))
    rows, columns = (
        small_integers(product.a, random, (m, k)),
        small_integers(product.b, random, (n, k)),
    )
    return product.inputs(Factors(rows, columns * kept), short_scales(random))
