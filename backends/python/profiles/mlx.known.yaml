# mlx 0.32.5, on cpu (AMD EPYC)
# These are its failures under --profile mlx.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 1
known:
  - select: ["add/u64/scalar/values", "subtract/u64/scalar/values", "multiply/u64/scalar/values",
      "floor_divide/u64/scalar/values", "remainder/u64/scalar/values", "minimum/u64/scalar/values",
      "maximum/u64/scalar/values", "where/u64/scalar/values", "bitwise_and/u64/scalar/values",
      "bitwise_or/u64/scalar/values", "bitwise_xor/u64/scalar/values"]
    cause: "promotion=jax"
    reason: "A host scalar from 2^63 up is refused beside a u64 tensor"
  - select: ["equal/u64/scalar/values", "not_equal/u64/scalar/values", "less/u64/scalar/values",
      "less_equal/u64/scalar/values", "greater/u64/scalar/values",
      "greater_equal/u64/scalar/values"]
    cause: "error"
    reason: "A host scalar from 2^63 up is refused beside a u64 tensor"
  - select: ["floor_divide/i32/*/values", "floor_divide/i64/*/values", "remainder/i32/*/values",
      "remainder/i64/*/values"]
    cause: "crash:SIGFPE"
    reason: "floor_divide and remainder die on the least integer over -1"
  - select: ["floor_divide/f16", "floor_divide/bf16", "floor_divide/f32", "floor_divide/f64"]
    cause: "wrong_values"
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["sign/f16", "sign/bf16", "sign/f32", "sign/f64"]
    cause: "nan_lost"
    reason: "sign of NaN is 0"
  - select: ["sum/i8", "sum/i16", "sum/i32", "sum/u8", "sum/u16", "sum/u32"]
    cause: "result_dtype"
    reason: "Integer sums and means wrap at 32 bits"
  - select: ["mean/i32/values"]
    cause: "above_2^24"
    reason: "Integer sums and means wrap at 32 bits"
  - select: ["mean/u32/values"]
    cause: "above_2^31"
    reason: "Integer sums and means wrap at 32 bits"
  - select: ["mean/f16", "mean/bf16/values"]
    cause: "accumulate=narrow"
    reason: "mean of f16 or bf16 rounds the sum before it divides"
  - select: ["promote/i32/u64/values", "promote/u64/i32/values", "promote/u64/i64/values"]
    cause: "wrong_values"
    reason: "u64 is compared with a signed integer in f32"
  - select: ["promote/i64/u64/values"]
    cause: "above_2^53"
    reason: "u64 is compared with a signed integer in f32"
  - select: ["promote/f64/c64/values", "promote/f64/c128/values", "promote/c64/f64/values"]
    cause: "result_dtype"
    reason: "f64 with a complex number narrows to c64"
