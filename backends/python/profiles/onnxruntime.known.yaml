# onnxruntime 1.32.0, on CPUExecutionProvider (AMD EPYC)
# These are its failures under --profile onnxruntime.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 1
known:
  - select: ["cast/i32/bf16", "*/i32/f8e8m0", "cast/i64/bf16", "*/i64/f8e8m0", "cast/u32/bf16",
      "*/u32/f8e8m0", "cast/u64/bf16", "*/u64/f8e8m0", "cast/f64/f16", "cast/f64/bf16",
      "*/f64/f8e4m3fnuz", "*/f64/f8e5m2fnuz", "*/f64/f8e8m0", "saturate_cast/f64"]
    cause: "cast_via=f32"
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e4m3fn"]
    cause: "cast_via=f32,nan_lost"
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e5m2"]
    cause: "cast_via=f32,overflow"
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i16/f8e4m3fn", "cast/i32/f8e4m3fn", "cast/i64/f8e4m3fn", "cast/u16/f8e4m3fn",
      "cast/u32/f8e4m3fn", "cast/u64/f8e4m3fn", "cast/f16/f8e4m3fn", "cast/bf16/f8e4m3fn",
      "cast/f32/f8e4m3fn"]
    cause: "nan_lost"
    reason: "A cast to f8e4m3fn that should not saturate gives 448 from 480 up to 496"
  - select: ["cast/i32/f8e5m2", "cast/i64/f8e5m2", "cast/u16/f8e5m2", "cast/u32/f8e5m2",
      "cast/u64/f8e5m2/layout", "cast/f16/f8e5m2", "cast/bf16/f8e5m2", "cast/f32/f8e5m2"]
    cause: "overflow"
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/u64/f8e5m2/values"]
    cause: "wrong_values"
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/f16/i4/values", "cast/f16/u4", "cast/bf16/i4", "cast/bf16/u4", "cast/f32/i4",
      "cast/f32/u4", "cast/f64/i4", "cast/f64/u4", "cast/f8e4m3fn/i4", "cast/f8e4m3fn/u4",
      "cast/f8e5m2/u4", "cast/f8e4m3fnuz/i4", "cast/f8e4m3fnuz/u4", "cast/f8e5m2fnuz/u4"]
    cause: "wrong_values"
    reason: "A cast from a float to i4 or u4 rounds, where the other integer casts truncate"
  - select: ["cast/f16/i4/layout", "cast/f8e5m2/i4", "cast/f8e5m2fnuz/i4", "cast/f8e8m0/i4/values",
      "cast/f8e8m0/u4/values"]
    cause: "off_by_one"
    reason: "A cast from a float to i4 or u4 rounds, where the other integer casts truncate"
  - select: ["cast/f8e8m0/i4/layout", "cast/f8e8m0/u4/layout"]
    cause: "zero_results"
    reason: "A cast from a float to i4 or u4 rounds, where the other integer casts truncate"
  - select: ["cast/f8e4m3fn/bool", "cast/f8e5m2/bool"]
    cause: "zero_inputs"
    reason: "A cast of an f8 to bool tests its bits, not its value"
  - select: ["cast/f8e8m0/bool"]
    cause: "wrong_values"
    reason: "A cast of an f8 to bool tests its bits, not its value"
  - select: ["saturate_cast/f8e5m2/f8e5m2"]
    cause: "nonfinite_inputs"
    reason: "A saturating cast from f8e5m2 to itself keeps inf"
  - select: ["pow/i32/i32", "pow/i64/i64"]
    cause: "wrong_values"
    reason: "Integer Pow is computed in f64"
  - select: ["sign/f16", "sign/bf16"]
    cause: "nan_lost"
    reason: "Sign of an f16 or bf16 NaN is 0"
  - select: ["where/f16", "where/f32", "where/f64"]
    cause: "sign_of_zero"
    reason: "Where turns -0 into +0"
  - select: ["sum/i64/values"]
    cause: "above_2^53"
    reason: "i64 ReduceSum adds in f64"
  - select: ["max/f16", "max/f32", "max/f64", "min/f16", "min/f32", "min/f64"]
    cause: "nan_lost"
    reason: "ReduceMax and ReduceMin drop NaN"
  - select: ["matmul/*/i8/layout", "matmul/u8/u8/layout"]
    cause: "empty"
    reason: "MatMulInteger leaves its output unwritten when the inner axis is empty"
  - select: ["matmul/u32/u32/layout", "matmul/u64/u64/layout"]
    cause: "error"
    reason: "MatMul of u32 or u64 fails when the inner axis is empty"
