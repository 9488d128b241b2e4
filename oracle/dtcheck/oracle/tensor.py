"""Arrays of any dtype, a call on them, and its answer."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .block_formats import BlockFormat
from .codes import values_of
from .dtypes import Dtype, Kind

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Tensor:
    dtype: Dtype
    data: Array  # of dtype.storage
    scalar: bool = False  # a number of the host language

    def __getitem__(self, index: Any) -> "Tensor":
        return replace(self, data=np.asarray(self.data[index]))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    def reshape(self, shape: tuple[int, ...]) -> "Tensor":
        return replace(self, data=self.data.reshape(shape))

    def as_scalar(self) -> "Tensor":
        return replace(self, scalar=True)

    def integers(self) -> Array:
        """Bool, integers or codes: as i64 if the dtype is signed, else as u64."""
        if self.dtype.kind is Kind.BOOL:
            return np.asarray(self.data != 0, np.uint64)
        wide = self.data.astype(np.uint64)
        if self.dtype.lowest == 0:
            return wide
        spare = 64 - self.dtype.bits
        return np.asarray(wide.view(np.int64) << spare >> spare)

    def floats(self) -> Array:
        """The values of a float tensor as f64, which holds them all."""
        if self.dtype.bits <= 16:
            return np.asarray(_values_by_code(self.dtype).take(self.data))
        if self.dtype.is_described:
            return values_of(self.data, self.dtype)
        with np.errstate(invalid="ignore"):  # signalling NaNs
            return np.asarray(self.data.view(self.dtype.numpy), np.float64)

    def parts(self) -> tuple["Tensor", "Tensor"]:
        """The real and imaginary parts of a complex tensor."""
        part = self.dtype.part
        real, imaginary = self.data.real.view(part.storage), self.data.imag.view(part.storage)
        return Tensor(part, real), Tensor(part, imaginary)


@cache
def _values_by_code(dtype: Dtype) -> Array:
    codes = all_codes(dtype).data
    if dtype.is_described:
        return values_of(codes, dtype)
    with np.errstate(invalid="ignore"):
        values = np.asarray(codes.view(dtype.numpy), np.float64)
    # A NaN has the sign of its code, except in a format with a single NaN.
    is_negative = dtype.has_negative_zero & (codes >> dtype.bits - 1 == 1)
    return np.where(np.isnan(values), np.copysign(np.nan, 0.5 - is_negative), values)


def all_codes(dtype: Dtype) -> Tensor:
    count = 2 if dtype.kind is Kind.BOOL else 1 << dtype.bits
    return Tensor(dtype, np.arange(count).astype(dtype.storage))


def wrapped(dtype: Dtype, integers: Any) -> Tensor:
    """Keeps the low bits of an array of integers or truth values."""
    words = np.asarray(integers).astype(dtype.storage)
    has_spare_bits = dtype.bits < 8 * words.itemsize
    return Tensor(dtype, np.asarray(words & (1 << dtype.bits) - 1) if has_spare_bits else words)


def from_parts(dtype: Dtype, real: Tensor, imaginary: Tensor) -> Tensor:
    pairs = np.stack(np.broadcast_arrays(real.data, imaginary.data), axis=-1)
    return Tensor(dtype, np.ascontiguousarray(pairs).view(dtype.storage)[..., 0])


def joined(*tensors: Tensor) -> Tensor:
    return Tensor(tensors[0].dtype, np.concatenate([tensor.data.ravel() for tensor in tensors]))


@dataclass(frozen=True)
class Size:
    """What the runner enlarges a product to. docs/formats.md explains the fields."""

    m: int
    k: int
    n: int
    a_batch: int = 0
    b_batch: int = 0
    a_transposed: bool = False
    b_transposed: bool = False
    block: int = 0


@dataclass(frozen=True)
class Call:
    op: str
    inputs: tuple[Tensor, ...]
    dtype: Dtype | None = None
    axis: int | None = None
    block_size: int | None = None
    count: int | None = None
    symmetric: bool | None = None
    added_later: bool = False  # release 0.1.0 did not have this call in its case
    sweep_only: bool = False  # the last call of a `values` case, which only its sweep makes
    enlarge_to: tuple[Size, ...] = ()
    format: BlockFormat | None = None
    bit_count: int | None = None
    draws: int | None = None  # the runner also gives each input this many random values


@dataclass
class Answer:
    """One output, and how it is judged. docs/formats.md explains the masks and the bounds."""

    tensor: Tensor
    masks: dict[str, Array] = field(default_factory=dict)
    bounds: dict[str, Array] = field(default_factory=dict)  # "exact", "bound" and its variants
    may_refuse: bool = False
    refused: bool = False  # the reference does not mix these dtypes, so only the shape counts

    def mark(self, name: str, where: Any) -> "Answer":
        if np.any(where):
            self.masks[name] = np.asarray(self.marked(name) | where)
        return self

    def mark_as(self, other: "Answer") -> "Answer":
        for name, mask in other.masks.items():
            self.mark(name, mask)
        return self

    def unmark(self, name: str) -> "Answer":
        self.masks.pop(name, None)
        return self

    def bound(self, name: str, where: Any, **bounds: Array) -> "Answer":
        """Marks elements with a mask that needs bounds, and gives them those."""
        if np.any(where):
            for key, values in bounds.items():
                self.bounds[key] = np.where(where, values, self.bounds.get(key, 0.0))
        return self.mark(name, where)

    def marked(self, *names: str) -> Array:
        union = np.zeros(self.tensor.shape, bool)
        for name in self.masks.keys() & names:
            union |= self.masks[name]
        return union

    def __getitem__(self, index: Any) -> "Answer":
        return self._rearranged(lambda array: np.asarray(array[index]))

    def reshape(self, shape: tuple[int, ...]) -> "Answer":
        return self._rearranged(lambda array: array.reshape(shape))

    def with_last_axis_at(self, axis: int | None) -> "Answer":
        return self._rearranged(lambda array: np.moveaxis(array, -1, -1 if axis is None else axis))

    def _rearranged(self, arrange: Callable[[Array], Array]) -> "Answer":
        other = Answer(replace(self.tensor, data=arrange(self.tensor.data)))
        for name, mask in self.masks.items():
            other.mark(name, arrange(mask))
        if other.masks.keys() & {"bounded", "accumulate"}:
            other.bounds = {name: arrange(array) for name, array in self.bounds.items()}
        return other
