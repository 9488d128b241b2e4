# jax 0.10.2, on cpu (AMD EPYC)
# These are its failures under --profile jax.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 1
known:
  - select: ["cast/i32/bf16/values", "cast/i32/f8e8m0/values", "cast/i64/bf16/values",
      "cast/i64/f8e8m0/values", "cast/u32/bf16/values", "cast/u32/f8e8m0/values",
      "cast/u64/bf16/values", "cast/u64/f8e8m0/values", "cast/f64/f16/values",
      "cast/f64/bf16/values", "cast/c128/f16/values", "cast/c128/bf16/values"]
    cause: "cast_via=f32"
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/bf16/f8e8m0/values", "cast/f32/f8e8m0/values", "cast/c64/f8e8m0/values"]
    cause: "subnormal"
    reason: "A cast to f8e8m0 rounds up everything between its two least values"
  - select: ["cast/f64/f8e8m0/values", "cast/c128/f8e8m0/values"]
    cause: "off_by_one"
    reason: "A cast to f8e8m0 rounds up everything between its two least values"
  - select: ["cast/f4e2m1/i4/values", "cast/f4e2m1/i8/values", "cast/f4e2m1/i16/values",
      "cast/f4e2m1/i32/values", "cast/f4e2m1/i64/values", "cast/f4e2m1/u4/values",
      "cast/f4e2m1/u8/values", "cast/f4e2m1/u16/values", "cast/f4e2m1/u32/values",
      "cast/f4e2m1/u64/values", "isinf/f4e2m1/values"]
    cause: "wrong_values"
    reason: "The largest f4e2m1, 6, is taken for inf by isinf and by casts to integers"
  - select: ["equal/i4/scalar/values", "equal/i8/scalar/values", "equal/i16/scalar/values",
      "equal/i32/scalar/values", "equal/u4/scalar/values", "equal/u8/scalar/values",
      "equal/u16/scalar/values", "equal/u32/scalar/values", "equal/u64/scalar/values",
      "not_equal/i4/scalar/values", "not_equal/i8/scalar/values", "not_equal/i16/scalar/values",
      "not_equal/i32/scalar/values", "not_equal/u4/scalar/values", "not_equal/u8/scalar/values",
      "not_equal/u16/scalar/values", "not_equal/u32/scalar/values", "not_equal/u64/scalar/values",
      "less/i4/scalar/values", "less/i8/scalar/values", "less/i16/scalar/values",
      "less/i32/scalar/values", "less/u4/scalar/values", "less/u8/scalar/values",
      "less/u16/scalar/values", "less/u32/scalar/values", "less/u64/scalar/values",
      "less_equal/i4/scalar/values", "less_equal/i8/scalar/values", "less_equal/i16/scalar/values",
      "less_equal/i32/scalar/values", "less_equal/u4/scalar/values", "less_equal/u8/scalar/values",
      "less_equal/u16/scalar/values", "less_equal/u32/scalar/values",
      "less_equal/u64/scalar/values", "greater/i4/scalar/values", "greater/i8/scalar/values",
      "greater/i16/scalar/values", "greater/i32/scalar/values", "greater/u4/scalar/values",
      "greater/u8/scalar/values", "greater/u16/scalar/values", "greater/u32/scalar/values",
      "greater/u64/scalar/values", "greater_equal/i4/scalar/values",
      "greater_equal/i8/scalar/values", "greater_equal/i16/scalar/values",
      "greater_equal/i32/scalar/values", "greater_equal/u4/scalar/values",
      "greater_equal/u8/scalar/values", "greater_equal/u16/scalar/values",
      "greater_equal/u32/scalar/values", "greater_equal/u64/scalar/values"]
    cause: "scalar_range"
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["divide/bool/scalar/values", "divide/i4/scalar/values", "divide/i8/scalar/values",
      "divide/i16/scalar/values", "divide/i32/scalar/values", "divide/i64/scalar/values",
      "divide/u4/scalar/values", "divide/u8/scalar/values", "divide/u16/scalar/values",
      "divide/u32/scalar/values", "divide/u64/scalar/values", "divide/f16/scalar/values",
      "divide/f32/scalar/values", "divide/f64/scalar/values"]
    cause: "body"
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/f8e8m0/scalar/values"]
    cause: "wrong_values"
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["floor_divide/f16/f16/values", "floor_divide/bf16",
      "floor_divide/f8e4m3fn/f8e4m3fn/values", "floor_divide/f8e4m3fnuz/f8e4m3fnuz/values",
      "floor_divide/f8e8m0"]
    cause: "wrong_values"
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f16/scalar/values", "floor_divide/f8e4m3fn/scalar/values",
      "floor_divide/f8e5m2", "floor_divide/f8e4m3fnuz/scalar/values", "floor_divide/f8e5m2fnuz"]
    cause: "off_by_one"
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f32", "floor_divide/f64", "floor_divide/f4e2m1"]
    cause: "sign_of_zero"
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["pow/i8", "pow/u8"]
    cause: "zero_results"
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/i16/i16/values", "pow/i32/i32/values", "pow/i64/i64/values", "pow/u16/u16/values",
      "pow/u32/u32/values", "pow/u64/u64/values"]
    cause: "wrong_values"
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/i16/scalar/values", "pow/i32/scalar/values", "pow/i64/scalar/values",
      "pow/u16/scalar/values", "pow/u32/scalar/values", "pow/u64/scalar/values"]
    cause: "scalar_first"
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["logical_and/f8e8m0/scalar/values", "logical_xor/f8e8m0/scalar/values"]
    cause: "zero_inputs"
    reason: "A host scalar 0 is true beside an f8e8m0 tensor"
  - select: ["add/f8e8m0/f8e8m0/values", "multiply/f8e8m0/f8e8m0/values",
      "divide/f8e8m0/f8e8m0/values", "pow/f8e8m0", "minimum/f8e8m0/f8e8m0/values",
      "maximum/f8e8m0/f8e8m0/values", "sqrt/f8e8m0/values"]
    cause: "wrong_values"
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["subtract/f8e8m0/f8e8m0/values"]
    cause: "off_by_one"
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["multiply/f8e8m0/scalar/values", "minimum/f8e8m0/scalar/values"]
    cause: "subnormals=flush_inputs"
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["bitwise_right_shift/u4/u4/values"]
    cause: "wrong_values"
    reason: "A right shift of u4 copies the top bit"
  - select: ["bitwise_right_shift/u4/scalar/values"]
    cause: "scalar_second"
    reason: "A right shift of u4 copies the top bit"
  - select: ["mean/f8e4m3fn/values", "mean/f8e4m3fnuz/values"]
    cause: "wrong_values"
    reason: "Sums of the small floats accumulate in their own dtype"
  - select: ["mean/f8e5m2/values", "mean/f8e5m2fnuz/values", "mean/f4e2m1/values"]
    cause: "accumulate=narrow"
    reason: "Sums of the small floats accumulate in their own dtype"
  - select: ["max/f16/values", "min/f16/values"]
    cause: "nan_lost"
    reason: "max and min of a large array lose NaN"
  - select: ["max/bf16/values", "max/f32/values", "max/f64/values", "min/bf16/values",
      "min/f32/values", "min/f64/values"]
    cause: "wrong_values"
    reason: "max and min of a large array lose NaN"
  - select: ["matmul/f8e5m2/f8e5m2/values", "matmul/f8e5m2fnuz/f8e5m2fnuz/values"]
    cause: "accumulate=narrow"
    reason: "matmul of 8-bit floats goes through f16, and so rounds twice"
  - select: ["matmul/f16/f32/values"]
    cause: "subnormals=flush_outputs"
    reason: "Subnormals of bf16, f32 and f64 are flushed to zero"
  - select: ["subtract/c64/scalar/values", "subtract/c128/scalar/values",
      "remainder/bf16/scalar/values", "remainder/f32/scalar/values", "remainder/f64/scalar/values",
      "pow/bf16", "pow/f32", "pow/f64"]
    cause: "subnormal"
    reason: "remainder, pow and complex subtraction flush some subnormals and keep others"
  - select: ["remainder/bf16/bf16/values", "remainder/f32/f32/values", "remainder/f64/f64/values"]
    cause: "wrong_values"
    reason: "remainder, pow and complex subtraction flush some subnormals and keep others"
  - select: ["promote/i64/u64/values"]
    cause: "above_2^53"
    reason: "i64 is compared with u64 in f64"
