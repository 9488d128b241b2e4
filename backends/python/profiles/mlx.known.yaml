# mlx 0.32.5, on cpu (AMD EPYC)
# These are its failures under --profile mlx --threads 2.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 2
known:
  - select: ["add/u64/scalar/values", "subtract/u64/scalar/values", "multiply/u64/scalar/values",
      "floor_divide/u64/scalar/values", "remainder/u64/scalar/values", "minimum/u64/scalar/values",
      "maximum/u64/scalar/values", "where/u64/scalar/values", "bitwise_and/u64/scalar/values",
      "bitwise_or/u64/scalar/values", "bitwise_xor/u64/scalar/values"]
    cause: "promotion=jax"
    classes: [{cause: "promotion=jax", wrong: 2}]
    reason: "A host scalar from 2^63 up is refused beside a u64 tensor"
  - select: ["floor_divide/i32/i32/values", "floor_divide/i32/scalar/values",
      "floor_divide/i64/i64/values", "floor_divide/i64/scalar/values", "remainder/i32/i32/values",
      "remainder/i32/scalar/values", "remainder/i64/i64/values", "remainder/i64/scalar/values"]
    cause: "crash:SIGFPE"
    classes: [{cause: "crash:SIGFPE", wrong: 1}]
    reason: "floor_divide and remainder die on the least integer over -1"
  - select: ["floor_divide/f16/f16/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 462, worst_ulps: 15360}]
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["floor_divide/f16/f16/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 12041, worst_ulps: 15360}]
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["floor_divide/f16/scalar/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 36, worst_ulps: 15360}]
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["floor_divide/bf16/bf16/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 475, worst_ulps: 16256}]
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["floor_divide/bf16/bf16/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 8412, worst_ulps: 16256}]
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["floor_divide/bf16/scalar/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 49, worst_ulps: 16256}]
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["floor_divide/f32/f32/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 362, worst_ulps: 1065353216}]
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["floor_divide/f32/f32/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 38746, worst_ulps: 1065353216}]
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["floor_divide/f32/scalar/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 47, worst_ulps: 1065353216}]
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["floor_divide/f64/f64/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 415, worst_ulps: 1000000000000000000}]
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["floor_divide/f64/f64/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 8305, worst_ulps: 1000000000000000000}]
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["floor_divide/f64/scalar/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 47, worst_ulps: 1000000000000000000}]
    reason: "Float floor_divide rounds the quotient before it takes the floor"
  - select: ["sign/f16/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 2046, nans: 2046}]
    reason: "sign of NaN is 0"
  - select: ["sign/f16/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 6776, nans: 6776}]
    reason: "sign of NaN is 0"
  - select: ["sign/bf16/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 254, nans: 254}]
    reason: "sign of NaN is 0"
  - select: ["sign/bf16/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 1279, nans: 1279}]
    reason: "sign of NaN is 0"
  - select: ["sign/f32/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 52, nans: 52}]
    reason: "sign of NaN is 0"
  - select: ["sign/f32/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 23959, nans: 23959}]
    reason: "sign of NaN is 0"
  - select: ["sign/f64/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 108, nans: 108}]
    reason: "sign of NaN is 0"
  - select: ["sign/f64/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 1872, nans: 1872}]
    reason: "sign of NaN is 0"
  - select: ["equal/u64/scalar/values", "not_equal/u64/scalar/values"]
    cause: "error"
    classes: [{cause: "error", wrong: 2},
      {cause: "scalar_range", wrong: 2, worst_ulps: 1}]
    reason: "A host scalar from 2^63 up is refused beside a u64 tensor; A comparison wraps a
      negative host scalar beside a u64 tensor"
  - select: ["less/u64/scalar/values", "less_equal/u64/scalar/values", "greater/u64/scalar/values",
      "greater_equal/u64/scalar/values"]
    cause: "error"
    classes: [{cause: "error", wrong: 2},
      {cause: "scalar_range", wrong: 59, worst_ulps: 1}]
    reason: "A host scalar from 2^63 up is refused beside a u64 tensor; A comparison wraps a
      negative host scalar beside a u64 tensor"
  - select: ["sum/i8/values", "sum/i16/values", "sum/i32/values", "sum/u8/values", "sum/u16/values",
      "sum/u32/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 12}]
    reason: "Integer sums and means wrap at 32 bits"
  - select: ["sum/i8/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 1781}]
    reason: "Integer sums and means wrap at 32 bits"
  - select: ["sum/i16/layout", "sum/i32/layout", "sum/u8/layout", "sum/u16/layout",
      "sum/u32/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 377}]
    reason: "Integer sums and means wrap at 32 bits"
  - select: ["mean/i32/values"]
    cause: "above_2^24"
    classes: [{cause: "above_2^24", wrong: 23, worst_ulps: 2633625009}]
    reason: "Integer sums and means wrap at 32 bits"
  - select: ["mean/u32/values"]
    cause: "above_2^31"
    classes: [{cause: "above_2^31", wrong: 46, worst_ulps: 84468198}]
    reason: "Integer sums and means wrap at 32 bits"
  - select: ["mean/f16/values"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 11, worst_ulps: 1, nans: 2}]
    reason: "mean of f16 or bf16 rounds the sum before it divides"
  - select: ["mean/f16/layout"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 24, worst_ulps: 1}]
    reason: "mean of f16 or bf16 rounds the sum before it divides"
  - select: ["mean/bf16/values"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 4, worst_ulps: 1}]
    reason: "mean of f16 or bf16 rounds the sum before it divides"
  - select: ["promote/i32/u64/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 5, worst_ulps: 1}]
    reason: "u64 is compared with a signed integer in f32"
  - select: ["promote/i64/u64/values"]
    cause: "above_2^53"
    classes: [{cause: "above_2^53", wrong: 5, worst_ulps: 1}]
    reason: "u64 is compared with a signed integer in f32"
  - select: ["promote/u64/i32/values", "promote/u64/i64/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 4, worst_ulps: 1}]
    reason: "u64 is compared with a signed integer in f32"
  - select: ["promote/f64/c64/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 6}]
    reason: "f64 with a complex number narrows to c64"
  - select: ["promote/f64/c128/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 2}]
    reason: "f64 with a complex number narrows to c64"
  - select: ["promote/c64/f64/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 4}]
    reason: "f64 with a complex number narrows to c64"
