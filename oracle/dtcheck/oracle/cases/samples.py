"""Hard values of one dtype, from which the cases build their inputs."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from ..dtypes import BOOL, Dtype, Kind, Specials
from ..random_bits import Random, Shape
from ..rounding import encode
from ..tensor import Array, Tensor, all_codes, from_parts, joined, wrapped

STRAY_BOOLS = wrapped(BOOL, [2, 255, 128, 3, 254, 16, 127, 64])


def distinct(x: Tensor) -> Tensor:
    """The first of each real element, in order."""
    return x[np.sort(np.unique(x.data, return_index=True)[1])]


def from_integers(dtype: Dtype, numbers: Iterable[int]) -> Tensor:
    """Those of the numbers that bool or an integer dtype holds."""
    low, high = dtype.lowest, dtype.highest
    return wrapped(dtype, np.array([n % 2**64 for n in numbers if low <= n <= high], np.uint64))


def offset_from_one(dtype: Dtype) -> int:
    """0, unless the bias of a described format keeps it from the everyday numbers, which most
    inputs are. Then the exponent of the middle of its range."""
    if not dtype.is_described:
        return 0
    low = dtype.emin - dtype.mantissa_bits
    middle = (low + dtype.emax) // 2
    is_usual = low <= max(low - middle + 2, -4) and dtype.emax >= min(dtype.emax - middle - 2, 3)
    return 0 if is_usual and low <= 0 <= dtype.emax else middle


def everyday(dtype: Dtype, random: Random, reach: int, shape: Shape) -> Array:
    """Within `reach` binades of 1, or of the middle of a format that lies elsewhere."""
    return np.asarray(np.ldexp(random.scattered(-reach, reach, shape), offset_from_one(dtype)))


def unsigned_if_need_be(values: Array, dtype: Dtype) -> Array:
    """In a described format with no sign, magnitudes are better inputs than a row of zeros."""
    return np.abs(values) if dtype.is_described and not dtype.signed else values


def finite(values: Array, dtype: Dtype) -> Tensor:
    """The nearest finite numbers of a float dtype."""
    values = unsigned_if_need_be(values, dtype)
    return encode(np.asarray(values, np.float64), dtype, saturate=True).tensor


def stepped(x: Tensor, steps: Array | int) -> Tensor:
    """The elements whose codes lie `steps` further on."""
    return wrapped(x.dtype, x.data.astype(np.uint64).view(np.int64) + steps)


def with_neighbours(x: Tensor) -> Tensor:
    return joined(x, stepped(x, 1), stepped(x, -1))


def both_signs(values: Array) -> Array:
    return np.stack([values, -values], axis=-1).ravel()


def crossed(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """Every pair, diagonal by diagonal, so that both operands change from lane to lane."""
    turn, place = np.divmod(np.arange(a.data.size * b.data.size), a.data.size)
    return a[place], b[(place + turn) % b.data.size]


@cache
def landmarks(dtype: Dtype) -> Tensor:
    """A few dozen values at which something changes, everyday ones first."""
    if dtype.kind is Kind.COMPLEX:
        marks = landmarks(dtype.part)
        few = joined(marks[:4], _float_specials(dtype.part))
        pairs = from_parts(dtype, *crossed(few, few))
        return joined(from_parts(dtype, marks, marks[::-1]), pairs)
    if dtype.is_a(Kind.FLOATS):
        familiar = [3.14, 1, 0.1, 2, 0.5, 3, 1.5, 2.5, 7, 13, 169, 560, 1e20]
        whole = 2.0**dtype.mantissa_bits  # from here on, every number is an integer
        edges = [whole - 0.5, whole + 1, 2 * whole - 1, 2 * whole, 2.0 ** (dtype.emax // 2 + 1)]
        beside = with_neighbours(finite(np.array([1, -1, 0.5, dtype.least_normal]), dtype))
        usual = np.ldexp(familiar, offset_from_one(dtype))
        ordinary = finite(both_signs(np.append(usual, edges)), dtype)
        return distinct(joined(ordinary[:4], _float_specials(dtype), ordinary, beside))
    low, high = dtype.lowest, dtype.highest
    numbers = [1, 0, -1, 7, 2, -7, -2, high, low, 3, -3, 11, high - 1, low + 1]
    numbers += [high // 2, high // 2 + 1, low // 2, dtype.bits - 1, dtype.bits]
    for power in (dtype.bits // 2, 8, 24, 31, 32, 40, 53):
        numbers += [2**power - 1, 2**power, 2**power + 1, -(2**power), -(2**power) - 1]
    return distinct(from_integers(dtype, numbers))


def _float_specials(dtype: Dtype) -> Tensor:
    codes = [0, dtype.largest_code, 1, dtype.nan_code]
    if dtype.specials is Specials.IEEE:
        inf = dtype.largest_code + 1
        # A NaN whose payload is all in the low bits turns into inf when they are cut off.
        codes += [inf, inf + 1, inf + (1 << dtype.mantissa_bits) - 1]
    elif dtype.has_inf:
        codes.append(dtype.largest_code + 1)
    sign = 1 << dtype.bits - 1
    return wrapped(dtype, np.array([c ^ s for c in codes for s in (0, sign)], np.uint64))


def random_elements(dtype: Dtype, random: Random, shape: Shape) -> Tensor:
    """Floats of every exponent, or integers of every length."""
    if dtype.kind is Kind.COMPLEX:
        return from_parts(dtype, *(random_elements(dtype.part, random, shape) for _ in range(2)))
    if dtype is BOOL:
        return wrapped(dtype, random.integers(0, 1, shape))
    words = random.words(shape)
    if dtype.is_a(Kind.FLOATS):
        return wrapped(dtype, words)
    dropped = 64 - np.minimum(random.integers(2, dtype.bits * 5 // 4, shape), dtype.bits)
    if dtype.lowest:
        return wrapped(dtype, words.view(np.int64) >> dropped)
    return wrapped(dtype, words >> dropped.astype(np.uint64))


def after_landmarks(x: Tensor) -> Tensor:
    """Each real element once: the landmarks, then the rest shuffled, so any slice is varied."""
    marks = landmarks(x.dtype)
    rest = np.setdiff1d(np.unique(x.data, return_index=True)[0], marks.data, assume_unique=True)
    return joined(marks, Tensor(x.dtype, rest[Random("shuffle").order(rest.size)]))


@cache
def survey(dtype: Dtype) -> Tensor:
    """Every value of a dtype of up to 16 bits. Of a wider one, hard and random values."""
    if dtype.kind is Kind.COMPLEX:
        return paired(dtype, survey(dtype.part))
    if dtype.bits <= 16:
        return after_landmarks(all_codes(dtype))
    random = Random("survey", dtype)
    hard = _hard_floats(dtype, random) if dtype.is_a(Kind.FLOATS) else _hard_integers(dtype)
    return after_landmarks(joined(hard, random_elements(dtype, random, 2048)))


def paired(dtype: Dtype, parts: Tensor) -> Tensor:
    """Complex numbers that have each of `parts` on each side."""
    others = Tensor(parts.dtype, np.roll(parts.data, parts.data.size // 2))
    return joined(landmarks(dtype), from_parts(dtype, parts, others))


def _hard_integers(dtype: Dtype) -> Tensor:
    powers = [sign << power for power in range(dtype.bits + 1) for sign in (1, -1)]
    return from_integers(dtype, (power + step for power in powers for step in range(-2, 3)))


def _hard_floats(dtype: Dtype, random: Random) -> Tensor:
    powers = np.ldexp(1.0, np.arange(-2, 66))
    around = (powers[:, None] + np.array([-1.5, -1, -0.5, 0, 0.5, 1])).ravel()
    single_bits = np.uint64(1) << np.arange(dtype.mantissa_bits, dtype=np.uint64)
    payloads = single_bits + (dtype.largest_code + 1)
    codes = np.concatenate([single_bits, payloads])
    return joined(
        with_neighbours(finite(both_signs(around), dtype)),
        wrapped(dtype, np.concatenate([codes, codes | dtype.sign_bit])),
        finite(random.scattered(dtype.emin - dtype.mantissa_bits, dtype.emin, 128), dtype),
        finite(random.scattered(-3, 8, 512), dtype),
        finite(random.scattered(8, 65, 512), dtype),
    )
