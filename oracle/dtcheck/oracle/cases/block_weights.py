"""Weights for `block_matmul`, as [rows, bytes]."""

import numpy as np

from ..block_formats import BlockFormat
from ..block_layouts import LAYOUTS, Fields, Layout
from ..dtypes import E8M0, F16
from ..random_bits import Random
from ..rounding import nearest
from ..tensor import Array

SCALES = ("scale", "minimum")


def _random_fields(layout: Layout, random: Random, rows: int, length: int) -> Fields:
    blocks = rows * length // layout.format.elements
    return {
        name: random.integers(0, (1 << width) - 1, (blocks, count))
        for name, places in layout.places.items()
        for count, width in [places.shape]
    }


def _scale_bits(layout: Layout, values: Array) -> Array:
    if layout.scale_dtype is E8M0:
        return np.asarray(np.frexp(values)[1] + 127, np.int64)
    return nearest(values, layout.scale_dtype).data.astype(np.int64)


def _set_scales(layout: Layout, fields: Fields, random: Random, are_powers: bool) -> None:
    for name in (name for name in SCALES if name in fields):
        shape = fields[name].shape
        powers = np.ldexp(random.signs(shape) * 1.0, random.integers(-6, -5, shape))
        values = powers if are_powers else random.scattered(-9, -6, shape)
        fields[name] = _scale_bits(
            layout, np.abs(values) if layout.scale_dtype is not F16 else values
        )


def _rows(layout: Layout, fields: Fields, rows: int) -> Array:
    return layout.pack(fields).reshape(rows, -1)


def _fields(format: BlockFormat, kind: str, rows: int, length: int) -> tuple[Layout, Fields]:
    layout, random = LAYOUTS[format], Random("block_matmul", kind, format, rows, length)
    fields = _random_fields(layout, random, rows, length)
    _set_scales(layout, fields, random, are_powers=kind != "usual")
    return layout, fields


def usual(format: BlockFormat, rows: int, length: int) -> Array:
    """Random bits, under scales of full precision and of a model's size."""
    return _rows(*_fields(format, "usual", rows, length), rows)


def whole_groups(format: BlockFormat, rows: int, length: int) -> Array:
    """Random bits under scales that are powers of two."""
    return _rows(*_fields(format, "groups", rows, length), rows)


def coarse(format: BlockFormat, rows: int, length: int) -> Array:
    """Weights of so few bits that long sums are exact, and that bf16 holds nearly all."""
    layout, fields = _fields(format, "coarse", rows, length)
    if "sub_scales" in fields:
        levels = np.arange(16.0) if layout.sub_levels is None else layout.sub_levels
        small = np.flatnonzero((levels != 0) & (np.abs(levels) <= 3))
        fields["sub_scales"] = small[fields["sub_scales"] % len(small)]
    if "sub_minimums" in fields:
        fields["sub_minimums"] %= 8
    if format.name == "nf4":
        fields["codes"] = np.array([0, 15, 0, 15, 7])[fields["codes"] % 5]
    return _rows(layout, fields, rows)


def any_scales(format: BlockFormat, rows: int, length: int) -> Array:
    """A size for each row, from the subnormals to the top of the range. The last has zeros."""
    layout, fields = _fields(format, "any", rows, length)
    random, per_row = Random("block_matmul", "sizes", format, rows), length // format.elements
    sizes = (
        (-23, -19, -15, -14, -3, 4, 15)
        if layout.scale_dtype is F16
        else (-128, -127, -126, -60, 0, 33, 100)
    )
    exponents = np.resize(sizes, rows).repeat(per_row)[:, None]
    for name in (name for name in SCALES if name in fields):
        values = np.ldexp(random.uniform(1, 1.999, exponents.shape), exponents)
        values = values * random.signs(values.shape)
        values[-1] = 0 if name == "scale" else values[-1]
        fields[name] = _scale_bits(layout, values)
    return _rows(layout, fields, rows)


def extreme(format: BlockFormat, length: int) -> Array:
    """Rows of the greatest level and of the least, under the greatest sub-scale and the least."""
    layout, fields = _fields(format, "extreme", 4, length)
    row = np.arange(4).repeat(length // format.elements)[:, None]
    fields["codes"][:] = np.where(row % 2, layout.levels.argmin(), layout.levels.argmax())
    if "sub_scales" in fields:
        top = (1 << layout.places["sub_scales"].shape[1]) - 1
        levels = layout.sub_levels
        ends = (top, top) if levels is None else (levels.argmax(), levels.argmin())
        fields["sub_scales"][:] = np.where(row < 2, *ends)
    if "sub_minimums" in fields:
        fields["sub_minimums"][:] = np.where(row % 2, -1, 1)
    fields["scale"][:] = fields["scale"][0]
    return _rows(layout, fields, 4)


def not_finite(format: BlockFormat, length: int) -> Array:
    """One scale of each odd row is NaN or inf. mxfp4 has neither."""
    layout, fields = _fields(format, "not finite", 7, length)
    per_row = length // format.elements
    if layout.scale_dtype is not E8M0:
        last = "minimum" if "minimum" in fields else "scale"
        for row, name, value in ((1, "scale", np.nan), (3, "scale", np.inf), (5, last, -np.inf)):
            fields[name][row * per_row + row // 3 % per_row] = _scale_bits(layout, np.array(value))
    return _rows(layout, fields, 7)
