"""The dtype table."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, Flag, auto
from functools import cached_property
from typing import Any

import numpy as np  # first, since ml_dtypes hides why numpy failed to load

# isort: split
import ml_dtypes


class Kind(Flag):
    BOOL = auto()
    SIGNED = auto()
    UNSIGNED = auto()
    FLOAT = auto()
    SMALL_FLOAT = auto()
    SCALE = auto()
    COMPLEX = auto()
    QUANTIZED = auto()

    INTEGERS = SIGNED | UNSIGNED
    WHOLE = BOOL | INTEGERS
    FLOATS = FLOAT | SMALL_FLOAT | SCALE
    REALS = WHOLE | FLOATS
    UNQUANTIZED = REALS | COMPLEX


class Specials(Enum):
    """How a float format spends its top codes."""

    FINITE = auto()
    IEEE = auto()
    NAN_ONLY = auto()
    FNUZ = auto()
    EXPONENT_ONLY = auto()
    P3109 = auto()  # as FNUZ, with inf in the largest code


@dataclass(frozen=True, eq=False, repr=False)
class Dtype:
    name: str
    numpy: Any  # None for a format of the user's own
    kind: Kind
    bits: int
    exponent_bits: int = 0
    mantissa_bits: int = 0
    bias: int = 0
    specials: Specials = Specials.FINITE
    part_name: str = ""
    signed: bool = True  # of a float: whether it has a sign bit

    def __repr__(self) -> str:
        return self.name

    def is_a(self, kinds: Kind) -> bool:
        return self.kind in kinds

    @property
    def part(self) -> "Dtype":
        """Half of a complex number, the code of a quantized one, or else the dtype itself."""
        return DTYPES[self.part_name] if self.part_name else self

    @property
    def is_described(self) -> bool:
        return self.numpy is None

    @property
    def storage(self) -> np.dtype[Any]:
        """Real elements are kept as unsigned words, which no copy or conversion can alter."""
        size = 1 << ((self.bits - 1) // 8).bit_length()
        return np.dtype(f"<{'c' if self.kind is Kind.COMPLEX else 'u'}{size}")

    @property
    def lowest(self) -> int:
        """Of bool or an integer."""
        return -(1 << self.bits - 1) if self.part.kind is Kind.SIGNED else 0

    @property
    def highest(self) -> int:
        """Of bool or an integer."""
        return 1 if self.kind is Kind.BOOL else self.lowest + (1 << self.bits) - 1

    @property
    def precision(self) -> int:
        return self.mantissa_bits + 1

    @property
    def emin(self) -> int:
        """The exponent of the least normal number."""
        return 1 - self.bias if self.has_zero else -self.bias

    @property
    def emax(self) -> int:
        """The exponent of the largest number, which may be subnormal."""
        return math.frexp(self.largest)[1] - 1

    @property
    def largest_code(self) -> int:
        ones = (1 << self.exponent_bits + self.mantissa_bits) - 1
        if self.specials is Specials.IEEE:
            return ones - (1 << self.mantissa_bits)
        if self.specials is Specials.P3109:
            return ones - (1 if self.signed else 2)
        return ones if self.specials in (Specials.FINITE, Specials.FNUZ) else ones - 1

    @cached_property
    def largest(self) -> float:
        field, fraction = divmod(self.largest_code, 1 << self.mantissa_bits)
        if field == 0 and self.has_zero:
            return fraction * self.least
        return math.ldexp(1 + fraction / 2.0**self.mantissa_bits, field - self.bias)

    @property
    def least_normal(self) -> float:
        return 2.0**self.emin

    @property
    def least(self) -> float:
        """The least positive value."""
        return 2.0 ** (self.emin - self.mantissa_bits)

    @property
    def nan_code(self) -> int:
        """The one NaN that the oracle writes; +0 in a format that has none."""
        if self.specials is Specials.IEEE:
            return self.largest_code + 1 + (1 << self.mantissa_bits - 1)
        return 0 if self.specials is Specials.FINITE else self.largest_code + 1 + self.has_inf

    def holds(self, other: "Dtype") -> bool:
        """Whether this float has every finite magnitude of another."""
        spans = self.least <= other.least and self.largest >= other.largest
        return spans and self.precision >= other.precision

    def is_twin_of(self, other: "Dtype") -> bool:
        """Whether each code has the same value in both."""
        names = ("kind", "bits", "exponent_bits", "mantissa_bits", "bias", "specials")
        return all(getattr(self, name) == getattr(other, name) for name in names)

    @property
    def has_inf(self) -> bool:
        return self.specials in (Specials.IEEE, Specials.P3109)

    @property
    def has_zero(self) -> bool:
        return self.kind is not Kind.SCALE

    @property
    def sign_bit(self) -> int:
        """Of a float. It is 0 if there is none."""
        return self.signed << self.bits - 1

    @property
    def has_negative_zero(self) -> bool:
        has_one_zero = self.specials in (Specials.FNUZ, Specials.P3109) or not self.signed
        return self.part.is_a(Kind.FLOAT | Kind.SMALL_FLOAT) and not has_one_zero


_K, _S, _ml = Kind, Specials, ml_dtypes
_ROWS = (
    Dtype("bool", np.bool_, _K.BOOL, 8),
    Dtype("i4", _ml.int4, _K.SIGNED, 4),
    Dtype("i8", np.int8, _K.SIGNED, 8),
    Dtype("i16", np.int16, _K.SIGNED, 16),
    Dtype("i32", np.int32, _K.SIGNED, 32),
    Dtype("i64", np.int64, _K.SIGNED, 64),
    Dtype("u4", _ml.uint4, _K.UNSIGNED, 4),
    Dtype("u8", np.uint8, _K.UNSIGNED, 8),
    Dtype("u16", np.uint16, _K.UNSIGNED, 16),
    Dtype("u32", np.uint32, _K.UNSIGNED, 32),
    Dtype("u64", np.uint64, _K.UNSIGNED, 64),
    Dtype("f16", np.float16, _K.FLOAT, 16, 5, 10, 15, _S.IEEE),
    Dtype("bf16", _ml.bfloat16, _K.FLOAT, 16, 8, 7, 127, _S.IEEE),
    Dtype("f32", np.float32, _K.FLOAT, 32, 8, 23, 127, _S.IEEE),
    Dtype("f64", np.float64, _K.FLOAT, 64, 11, 52, 1023, _S.IEEE),
    Dtype("f8e4m3fn", _ml.float8_e4m3fn, _K.SMALL_FLOAT, 8, 4, 3, 7, _S.NAN_ONLY),
    Dtype("f8e5m2", _ml.float8_e5m2, _K.SMALL_FLOAT, 8, 5, 2, 15, _S.IEEE),
    Dtype("f8e4m3fnuz", _ml.float8_e4m3fnuz, _K.SMALL_FLOAT, 8, 4, 3, 8, _S.FNUZ),
    Dtype("f8e5m2fnuz", _ml.float8_e5m2fnuz, _K.SMALL_FLOAT, 8, 5, 2, 16, _S.FNUZ),
    Dtype("f8e8m0", _ml.float8_e8m0fnu, _K.SCALE, 8, 8, 0, 127, _S.EXPONENT_ONLY, signed=False),
    Dtype("f6e2m3", _ml.float6_e2m3fn, _K.SMALL_FLOAT, 6, 2, 3, 1),
    Dtype("f6e3m2", _ml.float6_e3m2fn, _K.SMALL_FLOAT, 6, 3, 2, 3),
    Dtype("f4e2m1", _ml.float4_e2m1fn, _K.SMALL_FLOAT, 4, 2, 1, 1),
    Dtype("c64", np.complex64, _K.COMPLEX, 64, part_name="f32"),
    Dtype("c128", np.complex128, _K.COMPLEX, 128, part_name="f64"),
    Dtype("qint8", np.int8, _K.QUANTIZED, 8, part_name="i8"),
    Dtype("quint8", np.uint8, _K.QUANTIZED, 8, part_name="u8"),
    Dtype("f8e3m4", _ml.float8_e3m4, _K.SMALL_FLOAT, 8, 3, 4, 3, _S.IEEE),
    Dtype("f8e4m3", _ml.float8_e4m3, _K.SMALL_FLOAT, 8, 4, 3, 7, _S.IEEE),
    Dtype("f8e4m3b11fnuz", _ml.float8_e4m3b11fnuz, _K.SMALL_FLOAT, 8, 4, 3, 11, _S.FNUZ),
    Dtype("i2", _ml.int2, _K.SIGNED, 2),
    Dtype("u2", _ml.uint2, _K.UNSIGNED, 2),
)
DTYPES = {row.name: row for row in _ROWS}

BOOL, I8, I32, I64, U8, U64 = (DTYPES[name] for name in ("bool", "i8", "i32", "i64", "u8", "u64"))
F16, F32, F64, C64, C128 = (DTYPES[name] for name in ("f16", "f32", "f64", "c64", "c128"))
BF16, E8M0, E4M3, E2M1 = (DTYPES[name] for name in ("bf16", "f8e8m0", "f8e4m3fn", "f4e2m1"))


def described(fields: Mapping[str, Any]) -> Dtype:
    """A format of the user's own, from a description with all its fields."""
    exponent_bits, mantissa_bits, signed = (
        fields[key] for key in ("exponent_bits", "mantissa_bits", "signed")
    )
    bits, specials = signed + exponent_bits + mantissa_bits, Specials[fields["specials"].upper()]
    if specials is Specials.FNUZ and not signed:  # there is no -0, so the NaN is in all ones
        specials = Specials.NAN_ONLY
    kind = Kind.SCALE if not fields["zero"] else Kind.SMALL_FLOAT if bits <= 8 else Kind.FLOAT
    layout = (bits, exponent_bits, mantissa_bits, fields["bias"], specials)
    return Dtype(fields["name"], None, kind, *layout, signed=signed)


def of_kind(kinds: Kind) -> list[Dtype]:
    """Of the built-in dtypes."""
    return [row for row in _ROWS if row.is_a(kinds)]


def accumulator_of(dtype: Dtype) -> Dtype:
    """The narrowest that a result of the dtype may be worked out in."""
    return F32 if F32.holds(dtype.part) else F64


def is_f8(dtype: Dtype) -> bool:
    """Whether it is a small float that can overflow. The built-in ones have 8 bits."""
    return dtype.kind is Kind.SMALL_FLOAT and dtype.specials is not Specials.FINITE


def is_original(dtype: Dtype) -> bool:
    """Whether release 0.1.0 had it. Its cases must keep their calls."""
    return dtype in _ROWS[: _ROWS.index(DTYPES["quint8"]) + 1]
