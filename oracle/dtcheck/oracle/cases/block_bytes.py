"""Inputs for `block_dequantize`."""

from collections.abc import Iterator

import numpy as np

from ..block_formats import BLOCK_FORMATS, BlockFormat
from ..block_layouts import LAYOUTS, Fields, Layout
from ..dtypes import E8M0, U8
from ..random_bits import Random
from ..rounding import nearest
from ..tensor import Array, Call, Tensor
from .case import Case, Check, answered, case


def cases() -> Iterator[Case]:
    for format in BLOCK_FORMATS.values():
        yield case(("block_dequantize", format, "values"), _values, format)
        yield case(("block_dequantize", format, "layout"), _layout, format)


def layout_shapes(format: BlockFormat) -> list[tuple[int, ...]]:
    """In blocks. Kernels take two to eight at a time, and threads split the last shape."""
    counts = (1, 2, 3, 4, 5, 7, 8, 9, 17) if format.elements < 256 else (1, 2, 3, 5)
    row = 256 // format.elements
    shapes: list[tuple[int, ...]] = [(2, count) for count in counts]
    shapes += [(1,), (3,), (5, 1), (2, 3, 2), (2, 1, 2, 1, 1, 2, 1, 1), (0, 2), (2, 0)]
    return [*shapes, (19, 1), (5, 53 * row)]


def _random_fields(layout: Layout, random: Random, count: int) -> Fields:
    return layout.unpack(random.integers(0, 255, (count, layout.format.bytes)).astype(np.uint8))


def _usual_scales(layout: Layout, random: Random, count: int) -> Array:
    if layout.scale_dtype is E8M0:
        return random.integers(117, 129, (count, 1))
    return nearest(random.scattered(-9, 0, (count, 1)), layout.scale_dtype).data.astype(np.int64)


def random_blocks(format: BlockFormat, random: Random, shape: tuple[int, ...]) -> Tensor:
    """Random codes under everyday scales of either sign. The last extent counts blocks."""
    layout, count = LAYOUTS[format], int(np.prod(shape))
    fields = _random_fields(layout, random, count)
    for name in _scale_names(layout):
        fields[name] = _usual_scales(layout, random, count)
    return Tensor(U8, layout.pack(fields).reshape(*shape[:-1], shape[-1] * format.bytes))


def _scale_names(layout: Layout) -> list[str]:
    return [name for name in ("scale", "minimum") if name in layout.fields]


def _every_value(layout: Layout, random: Random) -> Fields:
    """Every code at every element, and every sub-scale and sub-minimum in every sub-block."""
    sizes = {name: 1 << places.shape[1] for name, places in layout.places.items()}
    integers = [name for name in sizes if name not in _scale_names(layout)]
    count = max(32, *(sizes[name] for name in integers))
    fields = {name: _usual_scales(layout, random, count) for name in _scale_names(layout)}
    for name in integers:
        turns = np.argsort(random.words((count, len(layout.places[name]))), axis=0)
        fields[name] = turns % sizes[name]
    return fields


def _hard_scales(layout: Layout, random: Random) -> list[Array]:
    """The bits of the scales of each call."""
    dtype = layout.scale_dtype
    if dtype is E8M0:
        return [np.arange(2, 253), np.arange(2), np.array([253, 254]), np.array([255])]
    unit, top, sign = 1 << dtype.mantissa_bits, dtype.largest_code, 1 << dtype.bits - 1
    # Twice the least normal number and less are apart, since their f32 products may be subnormal.
    exponents = np.unique(np.linspace(5, top // unit, 26).astype(np.int64)) * unit
    normal = exponents + random.integers(0, unit - 1, exponents.size)
    normal = np.append(normal, [dtype.bias * unit, top, top])
    small = np.append(np.arange(1, 5) * unit + random.integers(0, unit - 1, 4), unit)
    single_bits = 1 << np.arange(dtype.mantissa_bits)
    subnormal = np.append(single_bits, [unit - 1, unit // 3])
    nans = top + 1 + np.array([1, unit // 2, unit - 1])
    few = (small, np.array([0]), np.array([top + 1]), nans)
    alternating = (bits + sign * (np.arange(bits.size) % 2) for bits in (normal, subnormal))
    return [*alternating, *(np.concatenate([bits, bits + sign]) for bits in few)]


def _under(layout: Layout, scales: Array, random: Random) -> Fields:
    """Each of these as the scale, as the minimum, and as both."""
    names = _scale_names(layout)
    scales = np.resize(scales, max(scales.size, 4))[:, None]
    usual = _usual_scales(layout, random, len(scales))
    if len(names) == 1:
        columns = [scales]
    else:
        others = np.roll(scales, 1)
        others[::2] = scales[::2]
        columns = [np.vstack([scales, usual, scales]), np.vstack([usual, scales, others])]
    return _random_fields(layout, random, len(columns[0])) | dict(zip(names, columns, strict=True))


def _decoded(layout: Layout, fields: Fields) -> Check:
    """Several blocks to a row where their count allows."""
    data = layout.pack(fields)
    row = next(n for n in (4, 3, 2, 1) if len(data) % n == 0) * layout.format.bytes
    blocks = Tensor(U8, data.reshape(-1, row))
    return answered(Call("block_dequantize", (blocks,), format=layout.format))


def _values(format: BlockFormat) -> Iterator[Check]:
    layout, random = LAYOUTS[format], Random("block bytes", format)
    yield _decoded(layout, _every_value(layout, random))
    for scales in _hard_scales(layout, random):
        yield _decoded(layout, _under(layout, scales, random))


def _layout(format: BlockFormat) -> Iterator[Check]:
    for shape in layout_shapes(format):
        blocks = random_blocks(format, Random("block layout", format, shape), shape)
        yield answered(Call("block_dequantize", (blocks,), format=format))
