"""Inputs for the `values` check of `scaled_matmul`.

Every intermediate of every order of scaling, multiplying and adding is zero or a normal f32, except
where a bf16 operand is itself subnormal.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ..dtypes import BF16, F16, Dtype, Kind, Specials
from ..elementwise import numbers
from ..random_bits import Random
from ..tensor import Array, all_codes
from . import granularities
from .exact_terms import LADDER_LENGTH, TOP, ExactTerms, Factors
from .scaled_calls import Inputs, Product, Scales, short_scales, small_integers

UNIT = -10  # an exponent with which 1 to 2^24 units are normal numbers in every result dtype
LONG = 17 * 128


def inputs(a: Dtype, b: Dtype, result: Dtype) -> Iterator[Inputs]:
    yield from _of_any_result(a, b)
    for granularity in granularities.usual(a, b):
        yield from _far_scales(Product(a, b, granularity), (4, -12) if result is F16 else (50, -50))


@lru_cache(maxsize=1)
def _of_any_result(a: Dtype, b: Dtype) -> list[Inputs]:
    made: list[Inputs] = []
    terms = ExactTerms(a, b)
    for granularity in granularities.usual(a, b):
        product = Product(a, b, granularity)
        made += [*_scales(product), *_special_scales(product), *_operands(product)]
        made += [*_last_rounding(product, terms), *_accumulator(product, terms)]
    for granularity in granularities.others(a, b):
        made += _scales(Product(a, b, granularity))
    return made


def _random(*name: object) -> Random:
    """The name has no dtype, so that the pack can share the operands among cases."""
    return Random("scaled_matmul", *name)


def _small(product: Product, m: int, blocks: int) -> Factors:
    """About 32 terms of a sum are not zero, so that it is exact with few fraction bits."""
    (m, k, n), random = product.shape(m, 32, 16, blocks), _random("small")
    columns = small_integers(product.b, random, (n, k)) * (random.integers(1, k, (n, k)) <= 32)
    return Factors(small_integers(product.a, random, (m, k)), columns)


def _full(dtype: Dtype, random: Random, shape: tuple[int, int]) -> Array:
    """With every bit in use. Every other line is positive, so that its bound is a few ulps."""
    if dtype.is_a(Kind.INTEGERS):
        values = random.integers(max(dtype.lowest, -dtype.highest), dtype.highest, shape) * 1.0
    else:
        values = random.scattered(-1, 1, shape)
    values[::2] = np.abs(values[::2])
    return values


def _full_scales(product: Product, random: Random) -> Scales:
    integer_bits = sum(d.bits - 2 for d in (product.a, product.b) if d.is_a(Kind.INTEGERS))
    exponents = product.split(-min(integer_bits, 8))

    def draw(side: int, dtype: Dtype, shape: tuple[int, ...]) -> Array:
        values = np.abs(random.scattered(-2, 0, shape))
        # Rounding 4/3 to any precision moves it by a third of an ulp.
        return np.asarray(np.ldexp(values if values.size > 1 else 4 / 3, exponents[side]))

    return draw


def _scales(product: Product) -> Iterator[Inputs]:
    a, b = product.sides
    is_large = a.outer > 1 and b.outer > 1 and product.granularity.aligned
    if is_large:
        # One term in each column is exact in any dtype, so the pack holds no bounds for it.
        factors = _small(product, 1, blocks=2)
        n, k = factors.columns.shape
        yield product.inputs(
            Factors(factors.rows, np.eye(n, k)[_random().order(n)]), short_scales(_random())
        )
        return
    # Where M is N, a kernel can take one operand's scales for the other's.
    is_square = product.granularity == granularities.PER_ROW
    yield product.inputs(
        _small(product, 16 if is_square else 2 if b.outer > 1 else 4, blocks=2),
        short_scales(_random()),
    )
    yield full_precision(product, (1 if b.outer > 1 else 3, 32, 16))


def full_precision(product: Product, size: tuple[int, int, int]) -> Inputs:
    (m, k, n), random = product.shape(*size, blocks=2), _random("full")
    factors = Factors(_full(product.a, random, (m, k)), _full(product.b, random, (n, k)))
    return product.inputs(factors, _full_scales(product, random))


def _with_last(scales: Scales, value: float, sides: tuple[int, ...]) -> Scales:
    def draw(side: int, dtype: Dtype, shape: tuple[int, ...]) -> Array:
        values = np.array(scales(side, dtype, shape))
        if side in sides:
            values.flat[-1] = value
        return values

    return draw


def _special_scales(product: Product) -> Iterator[Inputs]:
    factors, b = _small(product, 2, blocks=2), product.granularity.b
    is_per_tensor = not b.rank
    for sides in ((0,), (1,)) if is_per_tensor else ((0, 1),):
        yield product.inputs(factors, _with_last(short_scales(_random()), math.nan, sides))
    if b.dtype.kind is not Kind.SCALE:
        yield product.inputs(
            factors, _with_last(short_scales(_random()), 0, (1,) if is_per_tensor else (0, 1))
        )
    if b.dtype.bits > 8:  # matrix units read no sign from a narrower scale

        def signed(side: int, dtype: Dtype, shape: tuple[int, ...]) -> Array:
            signs = _random("signs", side).signs(shape) if shape else 2 * side - 1
            return np.asarray(short_scales(_random())(side, dtype, shape) * signs)

        yield product.inputs(factors, signed)


@lru_cache(maxsize=4)
def _far_scales(product: Product, exponents: tuple[int, int]) -> list[Inputs]:
    """One scale is great and the other tiny. Their product has these exponents, if it can."""
    factors, (a, b), made = _small(product, 2, blocks=2), product.sides, []
    for exponent in exponents:
        of_a = 0 if a.is_one else _far(a.dtype, 90 if exponent > 0 else -90)
        scales = short_scales(_random(), (of_a, _far(b.dtype, exponent - of_a)))
        made.append(product.inputs(factors, scales))
    return made


def _far(dtype: Dtype, exponent: int) -> int:
    """Leaves room for a short scale, and for its product with a small integer."""
    return min(max(exponent, dtype.emin + 1), dtype.emax - 3)


def _codes(dtype: Dtype) -> Array:
    """Rows of 16 finite values: all of them, or in 16 bits a sample with subnormals."""
    if dtype.bits <= 8:
        values = np.resize(numbers(all_codes(dtype)) * 1.0, max(2**dtype.bits, 16))
        return np.where(np.isfinite(values), values, 0).reshape(-1, 16)
    random = _random("codes")
    exponents = np.linspace(dtype.emin, min(dtype.emax, 100), 7).round().astype(int)[:, None]
    subnormals = random.integers(1, 2**dtype.mantissa_bits - 1, (1, 16)) * dtype.least
    return np.vstack(
        [subnormals * random.signs(16), np.ldexp(random.scattered(0, 0, (7, 16)), exponents)]
    )


def _extremes(dtype: Dtype) -> Array:
    if dtype.is_a(Kind.INTEGERS):
        return np.array([1.0, dtype.highest, dtype.lowest, 0])
    least, largest = (2.0**-60, 2.0**60) if dtype is BF16 else (dtype.least, dtype.largest)
    values = [1, least, -largest, -0.0, largest, -3 * least]
    values += [math.nan] * bool(dtype.nan_code)
    return np.array(values + [math.inf, -math.inf] * (dtype.specials is Specials.IEEE))


def _operands(product: Product) -> Iterator[Inputs]:
    def unscaled(rows: Array, columns: Array) -> Inputs:
        return product.shifted(Factors(rows, columns), 0)

    of_a, of_b = _codes(product.a), _codes(product.b)
    yield unscaled(of_a, np.eye(16))
    yield unscaled(np.eye(16), of_b)

    # Every product of two extremes. A zero does not hide inf or NaN, and inf - inf is NaN.
    rows, columns = (np.outer(_extremes(d), [1]) for d in (product.a, product.b))
    rows, columns = np.pad(rows, ((0, 0), (0, 1))), np.pad(columns, ((0, 0), (0, 1)))
    if product.a.specials is Specials.IEEE:
        rows, columns = np.vstack([rows, [math.inf, -math.inf]]), np.vstack([columns, [1, 1]])
    yield unscaled(rows, columns)


def _last_rounding(product: Product, terms: ExactTerms) -> Iterator[Inputs]:
    offsets = np.arange(16)

    # From 8 units below a midpoint to 7 above. It follows an even number, or the last of a binade.
    # The greater sums have more bits below the result's last.
    powers = {12, min(TOP - 1, max(terms.span + 4, 12))}
    halves = [(power, 2 ** (power - d.precision)) for power in sorted(powers) for d in (BF16, F16)]
    midpoints = [
        tie for power, half in halves for tie in (2**power + half, 2 ** (power + 1) - half)
    ]
    factors = terms.sums(np.array(midpoints) - 8, offsets)
    yield product.shifted(factors, UNIT - terms.unit_exponent)

    # The ends of the range of f16. A sum that overflows does so by far, and in any accumulator.
    yield product.shifted(terms.sums(np.array([8174, 10240]), offsets), 3 - terms.unit_exponent)
    yield product.shifted(terms.sums(np.array([0, 4088]), offsets), -26 - terms.unit_exponent)

    # Each sum is a midpoint, until the last bit of a scale moves it up.
    for side, blocks in enumerate(product.sides):
        if blocks.dtype.bits > 8 and not blocks.is_one:
            nudge = 1 + 2.0 ** -min(blocks.dtype.mantissa_bits, 12)
            factors = terms.sums(np.array([2**BF16.precision, 2**F16.precision]) + 1, 2 * offsets)
            by = (1, nudge) if side else (nudge, 1)
            yield product.shifted(factors, UNIT - terms.unit_exponent, by)


def _accumulator(product: Product, terms: ExactTerms) -> Iterator[Inputs]:
    exponent = UNIT - terms.unit_exponent
    yield product.shifted(terms.ladder(), exponent)
    yield product.shifted(terms.runs(512), exponent)
    if 512 << terms.span < 2**TOP:
        yield product.shifted(terms.runs(2048), exponent)
    if terms.span < TOP and product.granularity.varies_along_k:
        yield _ladder_of_scales(product)
    yield _long_sums(product)


def _ladder_of_scales(product: Product) -> Inputs:
    """As ExactTerms.ladder, for dtypes of little range. The first and last blocks are scaled up."""
    rungs = np.arange(14)  # what f8e4m3fn scales of `a` can span; those of `b` give the rest
    rows, columns = np.ones((len(rungs), LADDER_LENGTH)), np.zeros((16, LADDER_LENGTH))
    columns[:, [0, -1]] = 1, -1
    columns[np.arange(16), 32 + 12 * np.arange(16)] = 1

    def draw(side: int, _dtype: Dtype, shape: tuple[int, ...]) -> Array:
        exponents = np.full(shape, UNIT // 2)
        exponents[:, [0, -1]] += TOP - rungs[-1] if side else rungs[:, None]
        return np.asarray(np.ldexp(1.0, exponents))

    return product.inputs(Factors(rows, columns), draw)


def _long_sums(product: Product) -> Inputs:
    """Small terms of either sign, and great ones whose unscaled sum passes f16's range and 2^24."""
    a, b = product.a, product.b
    rows, columns = (
        small_integers(a, _random("rows"), (2, LONG)),
        small_integers(b, _random("columns"), (16, LONG)),
    )
    tops = [d.highest if d.is_a(Kind.INTEGERS) else min(d.largest, 384) for d in (a, b)]
    rows[1], columns[::4], columns[1::4] = tops[0], tops[1], np.abs(columns[1::4])
    exponent = min(12 - math.ceil(math.log2(LONG * tops[0] * tops[1])), 0)
    exponents = product.split(max(exponent, -13) if product.granularity.a.is_one else exponent)
    return product.inputs(Factors(rows, columns), short_scales(_random(), exponents))
