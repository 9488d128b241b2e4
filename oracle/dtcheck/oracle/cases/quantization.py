"""Inputs for `quantize`, `dequantize` and their blocked forms."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..dtypes import BF16, F16, F32, I32, Dtype, Kind, is_f8
from ..random_bits import Random
from ..rounding import nearest, ulp
from ..tensor import Array, Call, Tensor, joined, wrapped
from . import qparams, shapes, weight_blocks
from .affine_codes import hard_codes, middle_code, ties
from .affine_stems import Stem, stems
from .case import Case, Check, added_later, answered, case
from .samples import both_signs, finite, landmarks, offset_from_one, stepped, with_neighbours

# Powers of two give exact ties. So do small odd numbers, whose reciprocals are inexact.
SCALES = (1.0, 0.5, 5 / 255, 0.1, 7 / 8, 41 / 64, 3.0, 1e30)
BLOCKED = (
    ((5, 5), 0, 2),
    ((5, 5), 1, 2),
    ((4, 4), 0, 1),
    ((4, 4), 1, 4),
    ((3, 7), 1, 100),
    ((70, 3), 0, 32),
    ((3, 10, 5), 1, 4),
    (shapes.HIGH_RANK, 2, 2),
    ((0, 5), 1, 2),
    (shapes.SPLIT, 1, 32),
)
# By the dtype of the scale.
THREADED_CODES = {F32: ("i16", "u2", "f4e2m1"), F16: ("u4", "qint8"), BF16: ("u4", "f8e4m3fn")}
MOST_TIES = 64  # in a row of a case that release 0.1.0 did not have


def cases() -> Iterator[Case]:
    for stem in stems():
        yield from cases_of(stem)
    yield from qparams.cases()


def cases_of(stem: Stem) -> Iterator[Case]:
    yield case((*stem.name, "values"), _values, stem)
    yield case((*stem.name, "layout"), _layout, stem)


def _zero_points(codes: Dtype, random: Random, shape: shapes.Shape) -> Tensor:
    low, high = (0, 0) if codes.is_a(Kind.FLOATS) else (codes.lowest, codes.highest)
    return wrapped(I32, random.integers(low, high, shape))


def _positive(scales: Tensor) -> Tensor:
    """Puts the nearest valid scale in place of 0 and inf."""
    return Tensor(scales.dtype, np.clip(scales.data, 1, scales.dtype.largest_code))


def _row_parameters(stem: Stem, scales: list[float]) -> tuple[Tensor, Tensor]:
    """Zero points that are odd, zero, and at either end."""
    codes, middle = stem.codes, middle_code(stem.codes)
    points = np.zeros(1)
    if not codes.is_a(Kind.FLOATS):
        low, high = codes.lowest, codes.highest
        points = np.clip(
            [middle + 5, middle, middle - 1, low, 1, high, middle + 2, middle + 1], low, high
        )
    return _positive(nearest(scales, stem.scale)), wrapped(I32, np.resize(points, len(scales)))


def _by_rows(call: Call) -> Iterator[Call]:
    """The ways to give each row of a matrix its own scale, from a call per axis 0."""
    x, *parameters = call.inputs
    turned = Tensor(x.dtype, x.data.T)
    if call.op.endswith("_blocked"):
        block = 32 if x.shape[1] > 32 else x.shape[1]
        count = shapes.cut(x.shape, 1, block)[1]
        wide = [Tensor(p.dtype, np.repeat(p.data[:, None], count, axis=1)) for p in parameters]
        yield replace(call, inputs=(x, *wide), axis=1, block_size=block)
        tall = (Tensor(p.dtype, p.data.T) for p in wide)
        yield replace(call, inputs=(turned, *tall), axis=0, block_size=block)
        return
    if x.shape[0] <= 16:
        for row in range(x.shape[0]):
            yield replace(call, inputs=tuple(operand[row] for operand in call.inputs), axis=None)
    yield call
    yield replace(call, inputs=(turned, *parameters), axis=1)


def _values(stem: Stem) -> Iterator[Check]:
    for inputs in _quantize_inputs(stem) if stem.quantizes else _dequantize_inputs(stem):
        yield from map(answered, _by_rows(stem.call(inputs, 0)))
    if stem.is_blocked:
        yield from added_later(weight_blocks.values(stem))


def _with_zero_point_0(stem: Stem, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    """Repeats the rows of extreme scales, so that a fault there is not blamed on zero points."""
    if stem.is_in_f32 or stem.codes.is_a(Kind.FLOATS):
        return inputs
    x, scales = (each[len(SCALES) - 1 :] for each in inputs[:2])
    more = (x, scales, wrapped(I32, np.zeros(scales.shape)))
    return tuple(
        Tensor(a.dtype, np.concatenate([a.data, b.data])) for a, b in zip(inputs, more, strict=True)
    )


def _ties_of_row(stem: Stem, midpoints: Array, row: int) -> Array:
    """The rows share the ties out, in pairs of both signs."""
    if stem.was_in_first_release or midpoints.size <= MOST_TIES:
        return midpoints
    shuffled = midpoints.reshape(-1, 2)[Random("ties").order(midpoints.size // 2)]
    return np.roll(shuffled, row * MOST_TIES).ravel()[:MOST_TIES]


def _quantize_inputs(stem: Stem) -> Iterator[tuple[Tensor, ...]]:
    source, codes = stem.floats, stem.codes
    random, midpoints = Random("quantize", source, codes), ties(codes)
    # It gives subnormals a code of their own. Only in f16 is it subnormal itself.
    tiny = max(source.least_normal / 4, F16.least * 48 if stem.scale is F16 else F32.least_normal)
    scales, zero_points = _row_parameters(stem, [*SCALES, tiny])
    marks = landmarks(source)
    is_open = np.isnan(marks.floats()) & (not is_f8(codes))
    rows = []
    for row, scale in enumerate(scales.floats()):
        spread = random.uniform(-1.1, 1.1, 64) * midpoints.max() * scale
        near = with_neighbours(finite(_ties_of_row(stem, midpoints, row) * scale, source))
        if codes.is_described:  # its ties may lie below the source's range, and beside 0 is a NaN
            near.data[np.isnan(near.floats())] = 0
        rows.append(joined(marks[~is_open], near, finite(spread, source)).data)
    yield _with_zero_point_0(stem, (Tensor(source, np.array(rows)), scales, zero_points))

    # Scales made to measure bring even a 16-bit x within one f32 step of a tie.
    count = 512 if stem.was_in_first_release else 128
    x = finite(np.abs(random.scattered(-4, 4, count)), source).floats()
    fitted = finite(x / np.abs(random.choice(midpoints[: midpoints.size // 2], x.size)), stem.scale)
    fitted = _positive(stepped(_positive(fitted), random.integers(-1, 1, x.size)))
    pairs = nearest(both_signs(x), source).reshape((-1, 2))
    yield pairs, fitted, _zero_points(codes, random, x.shape)
    if is_open.any():
        yield marks[is_open].reshape((1, -1)), scales[:1], zero_points[:1]


def _dequantize_inputs(stem: Stem) -> Iterator[tuple[Tensor, ...]]:
    random, every = Random("dequantize", stem.codes), hard_codes(stem.codes)
    # Each scale is within the range of the result, to which a backend may first cast it.
    dtypes = (stem.scale, stem.floats)
    narrowest = F16 if F16 in dtypes else BF16 if BF16 in dtypes else F32
    least = F16.least * 48 if narrowest is F16 else F32.least_normal
    usual = np.minimum([*SCALES, least, narrowest.largest], narrowest.largest)
    if stem.was_in_first_release:
        scattered = random.scattered(-20, 20, 32)
    else:
        scattered = random.scattered(-14, 6, 17)
    for scales in (usual, np.abs(scattered)):
        q = Tensor(stem.codes, np.tile(every.data, (len(scales), 1)))
        inputs = (q, *_row_parameters(stem, list(scales)))
        yield _with_zero_point_0(stem, inputs) if scales is usual else inputs
    if stem.scale is F32 and stem.floats is not F32:
        yield _products_beside_ties(stem, random)


def _products_beside_ties(stem: Stem, random: Random) -> tuple[Tensor, ...]:
    """Scales made to measure put each product so near a tie of the result that f32 rounds to it."""
    q = wrapped(stem.codes, random.integers(3, min(2**stem.codes.bits - 1, 100), (64, 1)))
    if stem.codes.is_described:  # some of those codes may be 0, negative or not finite
        q = wrapped(stem.codes, random.integers(1, stem.codes.largest_code, q.shape))
    steps = q.floats() if stem.codes.is_a(Kind.FLOATS) else q.integers()
    below = finite(random.uniform(1, 4, q.shape), stem.floats).floats()
    scales = _positive(nearest(((below + ulp(below, stem.floats) / 2) / steps).ravel(), F32))
    return q[:, [0, 0]], scales, wrapped(I32, np.zeros(scales.shape))


def _forms(stem: Stem) -> list[tuple[shapes.Shape, int | None, int | None]]:
    """The shape, axis and block size of each call of a layout case."""
    forms: list[tuple[shapes.Shape, int | None, int | None]]
    if stem.is_blocked:
        forms = [((2, n), 1, 16) for n in shapes.AROUND_VECTORS[::2]] + list(BLOCKED)
    else:
        is_common = stem.floats is stem.scale is F32 and stem.codes.name == "qint8"
        lengths = shapes.lengths(F32 if is_common else stem.codes)
        forms = [((n,), None, None) for n in (*lengths, math.prod(shapes.LATER_SPLIT) + 3)]
        forms += [((), None, None), ((3, 4, 5), None, None), (shapes.SPLIT, 0, None)]
        forms += [(shape, axis, None) for shape, axis in (*shapes.WITH_AXES[:-1], ((3, 67), 1))]
    if stem.was_in_first_release:
        return forms
    # Threads share the work alike whatever the dtypes, so only some cases pay for such a call.
    is_threaded = stem.floats is stem.scale and stem.codes.name in THREADED_CODES[stem.scale]
    most = math.prod(shapes.SPLIT) if is_threaded else 1024
    return [form for form in forms if math.prod(form[0]) <= most]


def _layout(stem: Stem) -> Iterator[Check]:
    reach = 12 if stem.codes.bits == 2 else 28 if stem.codes.name == "f4e2m1" else 60
    for shape, axis, block in _forms(stem):
        random = Random("quantized layout", shape)
        each = () if axis is None else shapes.cut(shape, axis, block) if block else (shape[axis],)
        if stem.quantizes:  # quarters, so that half of the scales meet ties in every lane
            quarters = random.integers(-reach, reach, shape)
            x = finite(np.ldexp(quarters / 4, offset_from_one(stem.codes)), stem.floats)
        else:
            x = wrapped(stem.codes, random.words(shape))
        scales = nearest(random.choice([0.5, 0.1, 1, 7 / 8, 2, 0.3], each), stem.scale)
        yield answered(stem.call((x, scales, _zero_points(stem.codes, random, each)), axis, block))
    if stem.is_blocked:
        yield from added_later(weight_blocks.layout(stem))
