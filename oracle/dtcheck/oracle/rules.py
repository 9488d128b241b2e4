"""The points on which libraries differ, as docs/rules.md defines them."""

from dataclasses import dataclass, fields, replace

# The first value of each is the reference's. Of the `promotion` rule the oracle knows only that.
VALUES = {
    "rounding": (
        "nearest_even",
        "toward_zero",
        "ties_away",
        "up",
        "down",
        "ties_toward_zero",
        "stochastic",
    ),
    "cast_via": ("direct", "f32", "f64", "f16", "bf16"),
    "subnormals": ("keep", "flush_inputs", "flush_outputs", "flush_both"),
    "f8_overflow": ("nonfinite", "saturate", "saturate_finite"),
    "e8m0_rounding": ("nearest", "up", "down"),
    "invalid_to_int": ("saturate", "x86", "wrap"),
    "int_overflow": ("wrap", "saturate"),
    "int_division": ("zero",),
    "wide_shift": ("fill", "mask"),
    "zero_sign": ("ordered",),
    "division": ("exact", "reciprocal"),
    "quantize": ("divide", "reciprocal", "zero_point_first"),
    "mx_scale": ("floor", "ceil", "rceil"),
    "scalar_precision": ("result", "wide", "exact"),
    "int_matmul": ("i32", "operand"),
    "accumulate": ("wide", "narrow", "tf32"),
    "mixed_operands": ("cast", "exact", "wide"),
    "fma": ("fused", "unfused"),
    "trunc_quotient": ("exact", "rounded", "wide"),
    "arg_nan": ("first", "skip"),
    "quantize_precision": ("f32", "scale"),
    "dequantize_precision": ("exact", "f32", "result"),
    "qparams_divisor": ("127", "127.5", "128"),
    "qparams_zero": ("one", "epsilon", "zero", "positive"),
    "nvfp4_order": ("element_first", "scales_first", "tensor_first"),
    "nvfp4_scale": ("signed", "unsigned"),
    "f4_zero": ("signed", "positive"),
    "e8m0_top": ("nan", "number"),
    "q8_0_encoder": ("reference", "x86", "neon"),
    "block_fma": ("unfused", "fused"),
    "mxfp4_scale": ("floor", "log2f"),
    "mxfp4_ties": ("toward_zero", "even"),
    "nf4_encoder": ("reciprocal", "divide"),
    "block_activations": ("exact", "q8_0", "q8_1", "q8_k"),
    "stochastic": ("a", "b", "c"),
}

# The masks whose elements may hold any value, or make the call fail.
OPEN_MASKS = ("open", "invalid_to_int", "int_division", "wide_shift")


@dataclass(frozen=True)
class Rules:
    rounding: str = "nearest_even"
    cast_via: str = "direct"
    subnormals: str = "keep"
    f8_overflow: str = "nonfinite"
    e8m0_rounding: str = "nearest"
    invalid_to_int: str = "saturate"
    int_overflow: str = "wrap"
    int_division: str = "zero"
    wide_shift: str = "fill"
    zero_sign: str = "ordered"
    division: str = "exact"
    quantize: str = "divide"
    mx_scale: str = "floor"
    scalar_precision: str = "result"
    int_matmul: str = "i32"
    accumulate: str = "wide"
    mixed_operands: str = "cast"
    fma: str = "fused"
    trunc_quotient: str = "exact"
    arg_nan: str = "first"
    quantize_precision: str = "f32"
    dequantize_precision: str = "exact"
    qparams_divisor: str = "127"
    qparams_zero: str = "one"
    nvfp4_order: str = "element_first"
    nvfp4_scale: str = "signed"
    f4_zero: str = "signed"
    e8m0_top: str = "nan"
    q8_0_encoder: str = "reference"
    block_fma: str = "unfused"
    mxfp4_scale: str = "floor"
    mxfp4_ties: str = "toward_zero"
    nf4_encoder: str = "reciprocal"
    block_activations: str = "exact"
    stochastic: str = "a"

    def __post_init__(self) -> None:
        for rule in fields(self):
            value, known = getattr(self, rule.name), VALUES[rule.name]
            if value not in known:
                raise ValueError(f'{rule.name} has no value "{value}"; use {", ".join(known)}')

    def but(self, **values: str) -> "Rules":
        return replace(self, **values)

    @property
    def flushes_inputs(self) -> bool:
        return self.subnormals in ("flush_inputs", "flush_both")

    @property
    def flushes_outputs(self) -> bool:
        return self.subnormals in ("flush_outputs", "flush_both")


REFERENCE = Rules()
