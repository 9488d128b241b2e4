# torch 2.10.0, on cpu AVX512 (AMD EPYC)
# These are its failures under --profile torch.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 1
known:
  - select: ["cast/i32/bf16", "cast/i32/f8e8m0", "cast/i64/bf16", "cast/i64/f8e8m0",
      "cast/u32/bf16", "cast/u32/f8e8m0", "cast/u64/bf16", "cast/u64/f8e8m0", "cast/f64/f16",
      "cast/f64/bf16", "cast/f64/f8e4m3fn", "cast/f64/f8e5m2", "cast/f64/f8e4m3fnuz",
      "cast/f64/f8e5m2fnuz", "cast/c128/f16", "cast/c128/bf16", "cast/c128/f8e4m3fn",
      "cast/c128/f8e5m2", "cast/c128/f8e4m3fnuz", "cast/c128/f8e5m2fnuz"]
    cause: "cast_via=f32"
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/bf16/f8e8m0", "cast/f32/f8e8m0", "cast/c64/f8e8m0"]
    cause: "subnormal"
    reason: "A cast to f8e8m0 rounds up everything between its two least values"
  - select: ["cast/f64/f8e8m0", "cast/c128/f8e8m0"]
    cause: "off_by_one"
    reason: "A cast to f8e8m0 rounds up everything between its two least values"
  - select: ["add/c64/c64", "add/c128/c128", "subtract/c64/*/values", "subtract/c128/*/values"]
    cause: "wrong_values"
    reason: "Complex addition and subtraction give a NaN part beside an infinite one"
  - select: ["subtract/c64/c64/layout", "subtract/c128/c128/layout"]
    cause: "nonfinite_inputs"
    reason: "Complex addition and subtraction give a NaN part beside an infinite one"
  - select: ["divide/c64/c64/values", "divide/c128/c128/values"]
    cause: "subnormal"
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/c64/c64/layout", "divide/c128/c128/layout"]
    cause: "subnormals=flush_inputs"
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/i8/scalar/values", "divide/i16/scalar/values", "divide/i32/scalar/values",
      "divide/i64/scalar/values", "divide/u8/scalar/values", "divide/u16/scalar/values",
      "divide/u32/scalar/values", "divide/u64/scalar/values", "divide/f16/scalar/values",
      "divide/bf16/scalar/values", "divide/f32/scalar/values", "divide/f64/scalar/values"]
    cause: "scalar_first"
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["floor_divide/f16/f16", "floor_divide/bf16/bf16"]
    cause: "body"
    reason: "floor_divide of f16 and bf16 rounds along the way: bf16 560 // 3 is 187"
  - select: ["floor_divide/f16/scalar/values"]
    cause: "wrong_values"
    reason: "floor_divide keeps a host scalar in f32 on the right, but rounds it to f16 or bf16 on
      the left"
  - select: ["floor_divide/bf16/scalar/values"]
    cause: "scalar_first"
    reason: "floor_divide keeps a host scalar in f32 on the right, but rounds it to f16 or bf16 on
      the left"
  - select: ["remainder/bf16", "remainder/f32", "remainder/f64"]
    cause: "body"
    reason: "remainder is NaN in a whole vector where the quotient would overflow"
  - select: ["pow/bf16/scalar/values", "pow/f32/scalar/values", "pow/f64/scalar/values"]
    cause: "wrong_values"
    reason: "-0 to the power of the host scalar -0.5 is -inf"
  - select: ["sqrt/i8", "sqrt/i16", "sqrt/i32", "sqrt/i64", "sqrt/u8", "sqrt/u16", "sqrt/u32",
      "sqrt/u64", "sqrt/f32", "sqrt/f64"]
    cause: "off_by_one"
    reason: "sqrt is not correctly rounded"
  - select: ["negative/c64", "negative/c128"]
    cause: "body"
    reason: "Complex negation loses the sign of a zero in a whole vector"
  - select: ["abs/f8e4m3fn", "abs/f8e5m2"]
    cause: "body"
    reason: "abs of an f8 -0 stays negative in a whole vector"
  - select: ["sign/f16", "sign/bf16", "sign/f32", "sign/f64"]
    cause: "nan_lost"
    reason: "sign of NaN is 0"
  - select: ["equal/i8/scalar/values", "equal/i16/scalar/values", "equal/i32/scalar/values",
      "equal/i64/scalar/values", "equal/u8/scalar/values", "equal/u16/scalar/values",
      "equal/u32/scalar/values", "equal/u64/scalar/values", "not_equal/i8/scalar/values",
      "not_equal/i16/scalar/values", "not_equal/i32/scalar/values", "not_equal/i64/scalar/values",
      "not_equal/u8/scalar/values", "not_equal/u16/scalar/values", "not_equal/u32/scalar/values",
      "not_equal/u64/scalar/values", "less/i8/scalar/values", "less/i16/scalar/values",
      "less/i32/scalar/values", "less/i64/scalar/values", "less/u8/scalar/values",
      "less_equal/i8/scalar/values", "less_equal/i16/scalar/values", "less_equal/i32/scalar/values",
      "less_equal/i64/scalar/values", "less_equal/u8/scalar/values", "greater/i8/scalar/values",
      "greater/i16/scalar/values", "greater/i32/scalar/values", "greater/i64/scalar/values",
      "greater/u8/scalar/values", "greater_equal/i8/scalar/values",
      "greater_equal/i16/scalar/values", "greater_equal/i32/scalar/values",
      "greater_equal/i64/scalar/values", "greater_equal/u8/scalar/values"]
    cause: "scalar_range"
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["equal/f8e4m3fn/scalar/values", "equal/f8e5m2/scalar/values",
      "equal/f8e4m3fnuz/scalar/values", "equal/f8e5m2fnuz/scalar/values",
      "not_equal/f8e4m3fn/scalar/values", "not_equal/f8e5m2/scalar/values",
      "not_equal/f8e4m3fnuz/scalar/values", "not_equal/f8e5m2fnuz/scalar/values"]
    cause: "wrong_values"
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["quantize/f32/*/values"]
    cause: "overflow"
    reason: "quantize sends +inf, and other huge values, to the wrong end of the range"
