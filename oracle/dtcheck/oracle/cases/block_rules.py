"""Inputs for `block_quantize`, in the formats whose encoder is a simple rule."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ..block_encoding import CHOICES, ENCODERS, nf4_ratios, open_bytes
from ..block_formats import BLOCK_FORMATS, BlockFormat
from ..block_layouts import LAYOUTS, Layout
from ..dtypes import BF16, E8M0, F16, F32, Dtype
from ..ops import OPS
from ..random_bits import Random
from ..rounding import nearest, rounded_to, ulp
from ..rules import REFERENCE, VALUES
from ..tensor import Array, Call
from . import block_inputs as inputs
from .block_bytes import layout_shapes
from .case import Case, Check, answered, case
from .samples import finite, stepped


def cases() -> Iterator[Case]:
    for source in OPS["block_quantize"].takes:
        for format in BLOCK_FORMATS.values():
            if not format.searches:
                yield case(("block_quantize", source, format, "values"), _values, source, format)
                yield case(("block_quantize", source, format, "layout"), _layout, source, format)


def _extreme_level(layout: Layout) -> float:
    """What the element of the largest magnitude is, in units of the scale."""
    levels = layout.levels
    return float(levels[0] if levels[0] < -levels.max() else levels.max())


def _near_ties(layout: Layout, source: Dtype, scales: Array, random: Random) -> Array:
    """Under each scale, the numbers nearest to the midpoints of its levels, and some neighbours."""
    top, shape = _extreme_level(layout), (scales.size, layout.format.elements)
    levels = np.unique(layout.levels[np.abs(layout.levels) <= abs(top)])
    midpoints = (levels[:-1] + levels[1:]) / 2
    if top < 0:
        midpoints = np.append(midpoints, -top - 0.5)  # its code has to be clamped
    leaders = finite(scales * top, source).floats()
    turns = np.arange(shape[0] * shape[1]).reshape(shape)
    ties = midpoints[turns % midpoints.size] * (leaders / top)[:, None]
    steps = np.resize([0, 0, -1, 0, 1], scales.size)[:, None] + np.zeros(shape, np.int64)
    steps[::5, 1::2] = random.integers(-2, 2, steps[::5, 1::2].shape)
    blocks = stepped(finite(ties, source), steps).floats()
    blocks = np.clip(blocks, -np.abs(leaders)[:, None], np.abs(leaders)[:, None])
    if layout.minimum_sign:
        blocks[:, -1] = 0
        blocks[:, :-1] = inputs.led_by(leaders, blocks[:, :-1])
        return np.asarray(blocks)
    return inputs.led_by(leaders, blocks)


def _beside_midpoints(layout: Layout) -> Iterator[Array]:
    """A table of irregular levels may be slightly off. These tell that from another tie rule."""
    if layout.scale_dtype is F32:
        midpoints = (layout.levels[:-1] + layout.levels[1:]) / 2
        distances = np.ldexp([[-1.0], [1.0]], np.arange(-20, -4, 2))
        ratios = np.resize(midpoints + distances.reshape(-1, 1), (4, layout.format.elements - 1))
        yield np.hstack([np.ones((4, 1)), ratios])


def _telling(layout: Layout, source: Dtype, random: Random) -> Array:
    """Near ties on which each two values of the format's choice differ, where there are any."""
    top = _extreme_level(layout)
    few_bits = np.arange(1, 256, 2) / 64
    spread = (1 + np.arange(1024) / 1024)[:: 1 if layout.scale_dtype is F32 else 4]
    spread = spread + random.uniform(0, 2.0**-11, spread.size)
    scales = np.concatenate([np.repeat(few_bits, 2), few_bits / top, spread / top])
    blocks = _settled(layout, _near_ties(layout, source, scales, random))
    rule = CHOICES[layout.format.name][0]
    encode = ENCODERS[layout.format.name]
    codes = [encode(layout, blocks, REFERENCE.but(**{rule: v}))["codes"] for v in VALUES[rule]]
    chosen = [np.flatnonzero((a != b).any(axis=1))[:8] for a, b in combinations(codes, 2)]
    return np.asarray(blocks[np.unique(np.concatenate([*chosen, np.arange(0, len(blocks), 48)]))])


def _settled(layout: Layout, x: Array) -> Array:
    """Takes out what hangs on a detail that no choice names."""
    if layout.scale_dtype is F32:
        # On a midpoint that was rounded up to f32, the nearest level is the upper one.
        exact = (layout.levels[:-1] + layout.levels[1:]) / 2
        raised = rounded_to(exact, F32)[rounded_to(exact, F32) > exact]
        ratios = [nf4_ratios(x, REFERENCE.but(nf4_encoder=v)) for v in VALUES["nf4_encoder"]]
        return np.where(np.isin(ratios, raised).any(axis=0), 0.0, x)
    if layout.scale_dtype is E8M0:
        # Two good log2f may differ where the logarithm is about half an ulp below a whole number.
        fraction, above = np.frexp(np.abs(x).max(axis=1))
        spacing = ulp(above - 2.0**-10, F32)
        gap = (1 - fraction) * 1.4426950408889634 / spacing
        return np.asarray(x[~((gap > 0.4) & (gap < 1.4)) & ~((gap < 1.4) & (above > F32.emax))])
    return x


def _with_scales(layout: Layout, scales: Array, random: Random) -> Array:
    """Blocks that get about these scales, with an extreme of either sign."""
    leaders = scales * _extreme_level(layout) * random.signs(scales.size)
    blocks = inputs.with_maxima(leaders, layout.format.elements, random)
    if layout.minimum_sign:
        blocks = np.abs(blocks) * np.sign(leaders)[:, None]
        blocks[np.arange(len(blocks)), np.abs(blocks).argmin(axis=1)] = 0
    return blocks


def _everyday(layout: Layout, source: Dtype, random: Random) -> Array:
    elements = layout.format.elements
    powers = np.resize([1.0, 2.0**-5, 8.0], 20 if layout.levels.size > 32 else 10)
    exact_ties = _near_ties(layout, source, powers, random)
    tied_scales = np.ldexp(1 + np.arange(1, 16, 2) * 2.0**-11, np.arange(-8, 0))
    return np.concatenate(
        [
            inputs.weights(16, elements, random),
            exact_ties,
            # With a minimum that is not zero, or with the other sign of the extreme.
            exact_ties - 4 * powers[:, None] if layout.minimum_sign else -exact_ties,
            _telling(layout, source, random),
            _with_scales(layout, tied_scales, random),
            inputs.outliers(elements, elements, random),
            inputs.equal_extremes(12, elements, random),
            inputs.one_sided(12, elements, random),
        ]
    )


def _ends_of_range(layout: Layout, source: Dtype, random: Random) -> Iterator[Array]:
    """Scales that are subnormal, that vanish, that just fit, and that may not."""
    elements = layout.format.elements
    least = source.emin - source.mantissa_bits
    if layout.scale_dtype is F16:
        yield _with_scales(layout, np.ldexp(random.uniform(1, 2, 13), np.arange(-25, -12)), random)
        sizes = np.ldexp([1.0, 0.99, 1.0, 1.0], [-25, -25, -30, -60])
        yield _with_scales(layout, sizes, random)
    exponents = np.append(np.arange(source.emin - 5, source.emin + 5), [least, least + 2])
    tiny = np.concatenate([np.ldexp(1.0, exponents), np.ldexp(1.7, exponents), [1e-38]])
    yield inputs.with_maxima(tiny * random.signs(tiny.size), elements, random)

    top = F16.largest * abs(_extreme_level(layout)) if layout.scale_dtype is F16 else F32.largest
    top = min(top, source.largest)
    huge = inputs.with_maxima(top * np.array([0.01, -0.2, 0.49, -0.99, 0.99, 1]), elements, random)
    yield np.maximum(huge, -0.99 * F16.largest) * 0.9 if layout.minimum_sign else huge
    if top < source.largest:
        beyond = np.array([1.01 * top, -4 * top, source.largest, -source.largest])
        yield inputs.with_maxima(beyond, elements, random)


def _encoded(x: Array, source: Dtype, format: BlockFormat) -> Check:
    return answered(Call("block_quantize", (nearest(x, source),), format=format))


def _in_rows(blocks: Array) -> Array:
    row = next(n for n in (4, 3, 2, 1) if len(blocks) % n == 0)
    return blocks.reshape(-1, row * blocks.shape[1])


def _values(source: Dtype, format: BlockFormat) -> Iterator[Check]:
    layout, random = LAYOUTS[format], Random("block rules", source, format)
    everyday = _everyday(layout, source, random)
    exponents = np.array([-9, -3, 0, 1, 4, 9, 13])
    if layout.scale_dtype is not F16 and source is not F16:
        exponents = np.append(exponents, [-100, -40, 40, 100])
    maxima = inputs.beside_powers(source, exponents, np.array([-64, -4, -1, 0, 1]))
    groups = (
        everyday,
        inputs.with_maxima(maxima * random.signs(maxima.size), format.elements, random),
        inputs.constants(format.elements),
        np.concatenate([everyday[:1], inputs.zeros(format.elements)]),
        *_ends_of_range(layout, source, random),
        *_beside_midpoints(layout),
    )
    for group in groups:
        blocks = _settled(layout, finite(group, source).floats())
        fields = ENCODERS[format.name](layout, blocks, REFERENCE)
        is_open = open_bytes(layout, blocks, fields)
        for chosen in (~is_open.any(axis=1), is_open.any(axis=1)):
            if chosen.any():
                yield _encoded(_in_rows(blocks[chosen]), source, format)
    pinned = _settled(layout, finite(everyday[:12], source).floats())
    yield _encoded(_in_rows(inputs.with_nonfinite(pinned)), source, format)


def _layout(source: Dtype, format: BlockFormat) -> Iterator[Check]:
    for shape in layout_shapes(format):
        # Every format meets the same numbers, which the pack holds once. bf16 holds them all.
        count = int(np.prod(shape)) * format.elements // 32
        values = rounded_to(inputs.weights(count, 32, Random("block rows", count)), BF16)
        yield _encoded(values.reshape(*shape[:-1], shape[-1] * format.elements), source, format)
