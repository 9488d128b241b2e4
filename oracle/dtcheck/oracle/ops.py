"""The operation table."""

from dataclasses import dataclass
from enum import Enum, auto

from .dtypes import DTYPES, E2M1, U8, Dtype, Kind, accumulator_of, is_f8, of_kind


class Gives(Enum):
    """Where the dtype of the first output comes from."""

    REQUESTED = auto()
    COMMON = auto()
    ARITHMETIC = auto()
    MAGNITUDE = auto()
    FLOAT = auto()
    COMPARISON = auto()
    TRUTH = auto()
    SUM = auto()
    PRODUCT = auto()
    F32 = auto()
    BYTES = auto()
    INDEX = auto()


# Roles. The others are s(cale), z(ero point), t(ensor scale), w(eight), b(ias), e(psilon),
# q(uantized blocks) and r(andom bits).
VALUE, CONDITION = "x", "c"


@dataclass(frozen=True)
class Accuracy:
    """How accurate a float result must be. docs/spec.md defines the kinds."""

    kind: str
    ulps: float = 0
    roundoffs: float = 0  # of the modulus, for complex operands

    def ulps_in(self, dtype: Dtype) -> float:
        """A narrow float is worked out in a wider one, within `ulps` there, and then rounded."""
        if self.kind != "ulps" or dtype.bits >= 32:
            return self.ulps
        share = 2.0 ** (dtype.precision - accumulator_of(dtype).precision)
        return max(1, min(self.ulps, 0.5 + self.ulps * share))


@dataclass(frozen=True)
class Op:
    name: str
    form: str
    roles: str  # a letter for each input
    takes: list[Dtype]
    gives: Gives
    accuracy: Accuracy

    @property
    def inputs(self) -> int:
        return len(self.roles)

    @property
    def value_count(self) -> int:
        """The inputs that are promoted together."""
        return self.roles.count(VALUE)

    @property
    def is_function(self) -> bool:
        """Whether it is elementwise and has a bound on each result, as `exp` and `gelu` do."""
        return self.accuracy.kind in ("ulps", "formula")


_Row = tuple[str, str, str, list[Dtype], Gives, Accuracy]  # names, and the other fields of an Op

INTEGER_CODES = [DTYPES[name] for name in ["i4", "u4", "qint8", "quint8", "i16", "u16", "i2", "u2"]]
F8_CODES = [d for d in DTYPES.values() if is_f8(d)]
CODES = [*INTEGER_CODES, *F8_CODES, E2M1]
MX_ELEMENTS = [DTYPES[name] for name in ["i8", "f8e4m3fn", "f8e5m2", "f6e2m3", "f6e3m2", "f4e2m1"]]
SUB_BYTE = [d for d in DTYPES.values() if d.bits < 8]

_ALL, _REALS = of_kind(Kind.UNQUANTIZED), of_kind(Kind.REALS)
_NUMBERS, _BITS = of_kind(Kind.INTEGERS | Kind.FLOATS), of_kind(Kind.WHOLE)
_SUMMABLE = of_kind(Kind.UNQUANTIZED & ~Kind.SCALE)
_FACTORS = of_kind(Kind.UNQUANTIZED & ~Kind.SCALE & ~Kind.BOOL)
_NARROW = [d for d in _FACTORS if d.bits <= (16 if d.is_a(Kind.FLOATS) else 8)]
_SOURCES = [d for d in of_kind(Kind.FLOAT) if d.bits <= 32]
_INTEGERS, _ORDERED = of_kind(Kind.INTEGERS), of_kind(Kind.REALS & ~Kind.SCALE)
_FLOATS, _WIDE_FLOATS = of_kind(Kind.FLOAT | Kind.SMALL_FLOAT), of_kind(Kind.FLOAT)
_QUANTITIES = of_kind(Kind.INTEGERS | Kind.FLOAT | Kind.SMALL_FLOAT)
_EXACT, _ROUNDED, _ROW = Accuracy("exact"), Accuracy("rounded"), Accuracy("row")


def _function(names: str, roles: str, ulps: float = 0) -> _Row:
    """Without `ulps`, the bound is the error of the function's usual formula."""
    accuracy = Accuracy("ulps" if ulps else "formula", ulps)
    return names, "elementwise", roles, _FLOATS, Gives.COMMON, accuracy


_ROWS: tuple[_Row, ...] = (
    ("cast saturate_cast", "cast", "x", _ALL, Gives.REQUESTED, _ROUNDED),
    ("add subtract", "elementwise", "xx", _ALL, Gives.ARITHMETIC, _ROUNDED),
    ("multiply", "elementwise", "xx", _ALL, Gives.ARITHMETIC, Accuracy("rounded", roundoffs=8)),
    ("divide", "elementwise", "xx", _ALL, Gives.FLOAT, Accuracy("rounded", roundoffs=8)),
    ("floor_divide", "elementwise", "xx", _REALS, Gives.ARITHMETIC, Accuracy("quotient", 2)),
    ("remainder", "elementwise", "xx", _REALS, Gives.ARITHMETIC, _ROUNDED),
    ("pow", "elementwise", "xx", _REALS, Gives.ARITHMETIC, Accuracy("ulps", 16)),
    ("minimum maximum", "elementwise", "xx", _REALS, Gives.COMMON, _EXACT),
    ("sqrt", "elementwise", "x", _REALS, Gives.FLOAT, _ROUNDED),
    ("negative", "elementwise", "x", _ALL, Gives.ARITHMETIC, _EXACT),
    ("abs", "elementwise", "x", _ALL, Gives.MAGNITUDE, Accuracy("exact", roundoffs=8)),
    ("sign", "elementwise", "x", _REALS, Gives.ARITHMETIC, _EXACT),
    ("floor ceil trunc round", "elementwise", "x", _NUMBERS, Gives.COMMON, _EXACT),
    ("isnan isinf", "elementwise", "x", _ALL, Gives.TRUTH, _EXACT),
    ("where", "elementwise", "cxx", _ALL, Gives.COMMON, _EXACT),
    ("equal not_equal", "elementwise", "xx", _ALL, Gives.COMPARISON, _EXACT),
    ("less less_equal", "elementwise", "xx", _REALS, Gives.COMPARISON, _EXACT),
    ("greater greater_equal", "elementwise", "xx", _REALS, Gives.COMPARISON, _EXACT),
    ("logical_and logical_or logical_xor", "elementwise", "xx", _ALL, Gives.TRUTH, _EXACT),
    ("logical_not", "elementwise", "x", _ALL, Gives.TRUTH, _EXACT),
    ("bitwise_and bitwise_or bitwise_xor", "elementwise", "xx", _BITS, Gives.COMMON, _EXACT),
    ("bitwise_invert", "elementwise", "x", _BITS, Gives.COMMON, _EXACT),
    ("bitwise_left_shift", "elementwise", "xx", _INTEGERS, Gives.COMMON, _EXACT),
    ("bitwise_right_shift", "elementwise", "xx", _INTEGERS, Gives.COMMON, _EXACT),
    ("sum", "reduce", "x", _SUMMABLE, Gives.SUM, Accuracy("sum")),
    ("mean", "reduce", "x", _SUMMABLE, Gives.FLOAT, Accuracy("mean")),
    ("max min", "reduce", "x", _ORDERED, Gives.COMMON, _EXACT),
    ("matmul", "matmul", "xx", _FACTORS, Gives.PRODUCT, Accuracy("sum")),
    ("quantize", "quantize", "xsz", _SOURCES, Gives.REQUESTED, _ROUNDED),
    ("dequantize", "dequantize", "xsz", CODES, Gives.F32, _ROUNDED),
    ("quantize_blocked", "quantize", "xsz", _SOURCES, Gives.REQUESTED, _ROUNDED),
    ("dequantize_blocked", "dequantize", "xsz", CODES, Gives.F32, _ROUNDED),
    ("choose_qparams", "qparams", "x", _SOURCES, Gives.F32, _ROUNDED),
    ("mx_quantize", "mx_quantize", "x", _SOURCES, Gives.REQUESTED, _ROUNDED),
    ("mx_dequantize", "mx_dequantize", "xs", MX_ELEMENTS, Gives.F32, _ROUNDED),
    ("nvfp4_dequantize", "nvfp4", "xst", [E2M1], Gives.F32, _ROUNDED),
    ("pack", "pack", "x", SUB_BYTE, Gives.BYTES, _EXACT),
    ("unpack", "unpack", "x", [U8], Gives.REQUESTED, _EXACT),
    ("scaled_matmul", "scaled_matmul", "xxss", _NARROW, Gives.REQUESTED, Accuracy("sum")),
    ("square", "elementwise", "x", _QUANTITIES, Gives.COMMON, _ROUNDED),
    ("reciprocal", "elementwise", "x", _FLOATS, Gives.COMMON, _ROUNDED),
    ("fma", "elementwise", "xxx", _FLOATS, Gives.COMMON, _ROUNDED),
    ("copysign", "elementwise", "xx", _FLOATS, Gives.COMMON, Accuracy("sign")),
    ("signbit", "elementwise", "x", _FLOATS, Gives.TRUTH, _EXACT),
    ("isfinite", "elementwise", "x", _ALL, Gives.TRUTH, _EXACT),
    ("nextafter", "elementwise", "xx", _FLOATS, Gives.COMMON, _EXACT),
    ("relu", "elementwise", "x", _QUANTITIES, Gives.COMMON, _EXACT),
    ("clip", "elementwise", "xxx", _QUANTITIES, Gives.COMMON, _EXACT),
    ("trunc_divide", "elementwise", "xx", _QUANTITIES, Gives.COMMON, _ROUNDED),
    ("fmod", "elementwise", "xx", _QUANTITIES, Gives.COMMON, _EXACT),
    _function("exp exp2", "x", 4),
    _function("expm1", "x", 3),
    _function("log log2 log10", "x", 4),
    _function("log1p", "x", 2),
    _function("rsqrt", "x", 2.5),
    _function("sin cos", "x", 4),
    _function("tan", "x", 6),
    _function("asin acos", "x", 4),
    _function("atan", "x", 5),
    _function("sinh cosh", "x", 4),
    _function("tanh", "x", 5),
    _function("asinh", "x", 4),
    _function("acosh", "x", 4.5),
    _function("atanh", "x", 5),
    _function("erf", "x", 16),
    _function("atan2", "xx", 6),
    _function("hypot", "xx", 4),
    _function("sigmoid silu gelu gelu_tanh softplus", "x"),
    _function("logaddexp", "xx"),
    ("argmax argmin", "reduce", "x", _ORDERED, Gives.INDEX, _EXACT),
    ("cumulative_sum", "along_axis", "x", _SUMMABLE, Gives.SUM, Accuracy("sum")),
    ("prod", "reduce", "x", _ORDERED, Gives.SUM, Accuracy("product")),
    ("softmax log_softmax", "along_axis", "x", _WIDE_FLOATS, Gives.COMMON, _ROW),
    ("logsumexp var", "reduce", "x", _WIDE_FLOATS, Gives.COMMON, _ROW),
    ("rms_norm", "norm", "xwe", _WIDE_FLOATS, Gives.COMMON, _ROW),
    ("layer_norm", "norm", "xwbe", _WIDE_FLOATS, Gives.COMMON, _ROW),
    ("nvfp4_quantize", "nvfp4_quantize", "xt", _SOURCES, Gives.REQUESTED, Accuracy("encoder")),
    ("block_quantize", "block_encode", "x", _SOURCES, Gives.BYTES, Accuracy("encoder")),
    ("block_dequantize", "block_decode", "q", [U8], Gives.F32, _ROUNDED),
    ("block_matmul", "block_matmul", "qx", _SOURCES, Gives.F32, Accuracy("sum")),
    ("cast_stochastic", "stochastic", "xr", _SOURCES, Gives.REQUESTED, Accuracy("count")),
)
OPS = {name: Op(name, *row[1:]) for row in _ROWS for name in row[0].split()}


def of_form(form: str) -> list[Op]:
    return [op for op in OPS.values() if op.form == form]


def original(form: str) -> list[Op]:
    """The operations of a form that release 0.1.0 had. Its cases must keep their calls."""
    names = list(OPS)
    return [op for op in of_form(form) if names.index(op.name) <= names.index("unpack")]
