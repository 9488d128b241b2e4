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
  - select: ["clip/u64/scalar/values"]
    cause: "promotion=jax"
    classes: [{cause: "promotion=jax", wrong: 1}]
    reason: "A host scalar from 2^63 up is refused beside a u64 tensor"
  - select: ["exp/bf16/values"]
    cause: "early_overflow,early_underflow"
    classes: [{cause: "early_overflow", wrong: 1, nans: 1},
      {cause: "early_underflow", wrong: 9, worst_ulps: 66}]
    reason: "f32 exp is inf from 88.4, and 0 wherever the result is subnormal"
  - select: ["exp/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 670, worst_ulps: 2}]
    reason: "f32 exp is inf from 88.4, and 0 wherever the result is subnormal"
  - select: ["exp/f32/values"]
    cause: "range_reduction,early_overflow,early_underflow"
    classes: [{cause: "range_reduction", wrong: 1283, worst_ulps: 62, nans: 1},
      {cause: "early_overflow", wrong: 29, nans: 29},
      {cause: "early_underflow", wrong: 298, worst_ulps: 5700692}]
    reason: "f32 exp is inf from 88.4, and 0 wherever the result is subnormal"
  - select: ["exp/f32/layout"]
    cause: "range_reduction,early_overflow"
    classes: [{cause: "early_overflow", wrong: 47873, worst_ulps: 975229, nans: 4789},
      {cause: "range_reduction", wrong: 205500, worst_ulps: 58}]
    reason: "f32 exp is inf from 88.4, and 0 wherever the result is subnormal"
  - select: ["rsqrt/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 366, worst_ulps: 1}]
    reason: "rsqrt of f16 and bf16 rounds the square root first"
  - select: ["rsqrt/f16/layout"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 1210, worst_ulps: 1}]
    reason: "rsqrt of f16 and bf16 rounds the square root first"
  - select: ["rsqrt/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 637, worst_ulps: 1}]
    reason: "rsqrt of f16 and bf16 rounds the square root first"
  - select: ["rsqrt/bf16/layout"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 601, worst_ulps: 1}]
    reason: "rsqrt of f16 and bf16 rounds the square root first"
  - select: ["sin/f16/values", "sin/bf16/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 1}]
    reason: "sin of -0 is +0"
  - select: ["sin/f16/layout", "sin/bf16/layout"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 670}]
    reason: "sin of -0 is +0"
  - select: ["sin/f32/values"]
    cause: "range_reduction,sign_of_zero"
    classes: [{cause: "range_reduction", wrong: 16, worst_ulps: 1665570},
      {cause: "sign_of_zero", wrong: 1}]
    reason: "f32 sin and cos lose most digits beside the zeros of a large argument; sin of -0 is +0"
  - select: ["sin/f32/layout"]
    cause: "range_reduction,sign_of_zero"
    classes: [{cause: "range_reduction", wrong: 4790, worst_ulps: 6},
      {cause: "sign_of_zero", wrong: 9636}]
    reason: "f32 sin and cos lose most digits beside the zeros of a large argument; sin of -0 is +0"
  - select: ["cos/f32/values"]
    cause: "range_reduction"
    classes: [{cause: "range_reduction", wrong: 11, worst_ulps: 1665570}]
    reason: "f32 sin and cos lose most digits beside the zeros of a large argument"
  - select: ["erf/f16/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 3713, worst_ulps: 5}]
    reason: "erf has an absolute error, and so no accuracy near zero"
  - select: ["erf/f16/layout"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 13592, worst_ulps: 4}]
    reason: "erf has an absolute error, and so no accuracy near zero"
  - select: ["erf/bf16/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 28341, worst_ulps: 13404}]
    reason: "erf has an absolute error, and so no accuracy near zero"
  - select: ["erf/bf16/layout"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "early_underflow", wrong: 68591, worst_ulps: 13393},
      {cause: "low_accuracy", wrong: 2371, worst_ulps: 8}]
    reason: "erf has an absolute error, and so no accuracy near zero"
  - select: ["erf/f32/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 1013, worst_ulps: 875701102}]
    reason: "erf has an absolute error, and so no accuracy near zero"
  - select: ["erf/f32/layout"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 138736, worst_ulps: 688673828}]
    reason: "erf has an absolute error, and so no accuracy near zero"
  - select: ["sigmoid/f16/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 669, worst_ulps: 255},
      {cause: "narrow_intermediate", wrong: 38, worst_ulps: 1}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["sigmoid/f16/layout"]
    cause: "subnormals=flush_outputs,low_accuracy"
    classes: [{cause: "subnormals=flush_outputs", wrong: 2477, worst_ulps: 160},
      {cause: "low_accuracy", wrong: 589, worst_ulps: 1}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["sigmoid/bf16/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 8, worst_ulps: 40},
      {cause: "narrow_intermediate", wrong: 11, worst_ulps: 1}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["sigmoid/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 670, worst_ulps: 2}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["sigmoid/f32/values"]
    cause: "range_reduction,early_underflow"
    classes: [{cause: "early_underflow", wrong: 280, worst_ulps: 4194393},
      {cause: "range_reduction", wrong: 541, worst_ulps: 52}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["sigmoid/f32/layout"]
    cause: "range_reduction,early_overflow"
    classes: [{cause: "early_overflow", wrong: 43084, worst_ulps: 944474},
      {cause: "range_reduction", wrong: 81281, worst_ulps: 33}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["sigmoid/f64/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 250, worst_ulps: 1125899906842523}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["sigmoid/f64/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 4899, worst_ulps: 811891403154529}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["silu/f16/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 860, worst_ulps: 2439},
      {cause: "narrow_intermediate", wrong: 989, worst_ulps: 3}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["silu/f16/layout"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "early_underflow", wrong: 3077, worst_ulps: 1846},
      {cause: "low_accuracy", wrong: 3063, worst_ulps: 1}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["silu/bf16/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 17, worst_ulps: 733},
      {cause: "narrow_intermediate", wrong: 102, worst_ulps: 2}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["silu/f32/values"]
    cause: "range_reduction,early_underflow"
    classes: [{cause: "early_underflow", wrong: 287, worst_ulps: 53573168},
      {cause: "range_reduction", wrong: 476, worst_ulps: 52}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["silu/f32/layout"]
    cause: "range_reduction,early_underflow"
    classes: [{cause: "early_underflow", wrong: 43070, worst_ulps: 49936300},
      {cause: "range_reduction", wrong: 66905, worst_ulps: 45}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["silu/f64/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 247, worst_ulps: 37768512159758272}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["silu/f64/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 4229, worst_ulps: 36031704013887960}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows in the input's dtype, below -11.1 in f16"
  - select: ["gelu/f16/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 1023, nans: 1023},
      {cause: "narrow_intermediate", wrong: 2435, worst_ulps: 3915}]
    reason: "gelu and gelu_approx round each step to the input's dtype, and gelu overflows from half
      the largest value"
  - select: ["gelu/f16/layout"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 612, nans: 612},
      {cause: "narrow_intermediate", wrong: 4849, worst_ulps: 3156}]
    reason: "gelu and gelu_approx round each step to the input's dtype, and gelu overflows from half
      the largest value"
  - select: ["gelu/bf16/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 127, nans: 127},
      {cause: "narrow_intermediate", wrong: 300, worst_ulps: 15167}]
    reason: "gelu and gelu_approx round each step to the input's dtype, and gelu overflows from half
      the largest value"
  - select: ["gelu/bf16/layout"]
    cause: "early_overflow,early_underflow,low_accuracy"
    classes: [{cause: "early_overflow", wrong: 616, nans: 616},
      {cause: "early_underflow", wrong: 670, worst_ulps: 15149},
      {cause: "low_accuracy", wrong: 1190, worst_ulps: 6}]
    reason: "gelu and gelu_approx round each step to the input's dtype, and gelu overflows from half
      the largest value"
  - select: ["gelu/f32/values", "gelu/f64/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 3, nans: 3}]
    reason: "gelu and gelu_approx round each step to the input's dtype, and gelu overflows from half
      the largest value"
  - select: ["gelu_tanh/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 2492, worst_ulps: 3881}]
    reason: "gelu and gelu_approx round each step to the input's dtype, and gelu overflows from half
      the largest value"
  - select: ["gelu_tanh/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 3648, worst_ulps: 2434}]
    reason: "gelu and gelu_approx round each step to the input's dtype, and gelu overflows from half
      the largest value"
  - select: ["gelu_tanh/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 314, worst_ulps: 15171}]
    reason: "gelu and gelu_approx round each step to the input's dtype, and gelu overflows from half
      the largest value"
  - select: ["gelu_tanh/bf16/layout"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "early_underflow", wrong: 670, worst_ulps: 15126},
      {cause: "low_accuracy", wrong: 1190, worst_ulps: 6}]
    reason: "gelu and gelu_approx round each step to the input's dtype, and gelu overflows from half
      the largest value"
  - select: ["softplus/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 196, worst_ulps: 1}]
    reason: "logaddexp and softplus of f16 and bf16 round each step to that dtype"
  - select: ["softplus/bf16/values"]
    cause: "narrow_intermediate,early_underflow"
    classes: [{cause: "early_underflow", wrong: 9, worst_ulps: 66},
      {cause: "narrow_intermediate", wrong: 3, worst_ulps: 1}]
    reason: "logaddexp and softplus of f16 and bf16 round each step to that dtype"
  - select: ["softplus/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 670, worst_ulps: 2}]
    reason: "logaddexp and softplus of f16 and bf16 round each step to that dtype"
  - select: ["softplus/f32/values"]
    cause: "range_reduction,early_underflow"
    classes: [{cause: "early_underflow", wrong: 297, worst_ulps: 5853985},
      {cause: "range_reduction", wrong: 359, worst_ulps: 60}]
    reason: "f32 exp is inf from 88.4, and 0 wherever the result is subnormal"
  - select: ["softplus/f32/layout"]
    cause: "range_reduction,early_underflow"
    classes: [{cause: "early_underflow", wrong: 52611, worst_ulps: 4906212},
      {cause: "range_reduction", wrong: 33424, worst_ulps: 31}]
    reason: "f32 exp is inf from 88.4, and 0 wherever the result is subnormal"
  - select: ["logaddexp/f16/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 405, worst_ulps: 2246}]
    reason: "logaddexp and softplus of f16 and bf16 round each step to that dtype"
  - select: ["logaddexp/f16/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 2458, worst_ulps: 178}]
    reason: "logaddexp and softplus of f16 and bf16 round each step to that dtype"
  - select: ["logaddexp/f16/scalar/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 30, worst_ulps: 7}]
    reason: "logaddexp and softplus of f16 and bf16 round each step to that dtype"
  - select: ["logaddexp/bf16/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 399, worst_ulps: 29739}]
    reason: "logaddexp and softplus of f16 and bf16 round each step to that dtype"
  - select: ["logaddexp/bf16/bf16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 2525, worst_ulps: 29416}]
    reason: "logaddexp and softplus of f16 and bf16 round each step to that dtype"
  - select: ["logaddexp/bf16/scalar/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 30, worst_ulps: 95}]
    reason: "logaddexp and softplus of f16 and bf16 round each step to that dtype"
  - select: ["logaddexp/f32/f32/values"]
    cause: "special_value,negative_inputs"
    classes: [{cause: "negative_inputs", wrong: 44, worst_ulps: 4258463},
      {cause: "special_value", wrong: 21, worst_ulps: 3262089}]
    reason: "f32 exp is inf from 88.4, and 0 wherever the result is subnormal"
  - select: ["logaddexp/f32/f32/layout"]
    cause: "special_value,subnormal"
    classes: [{cause: "subnormal", wrong: 4781, worst_ulps: 19675},
      {cause: "special_value", wrong: 4812, worst_ulps: 37}]
    reason: "f32 exp is inf from 88.4, and 0 wherever the result is subnormal"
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
  - select: ["argmax/bool/values", "argmin/bool/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 13}]
    reason: "argmax and argmin give u32"
  - select: ["argmax/bool/layout", "argmax/i8/layout", "argmax/i16/layout", "argmax/i32/layout",
      "argmax/i64/layout", "argmax/u8/layout", "argmax/u16/layout", "argmax/u32/layout",
      "argmax/u64/layout", "argmax/f16/layout", "argmax/f64/layout", "argmin/bool/layout",
      "argmin/i8/layout", "argmin/i16/layout", "argmin/i32/layout", "argmin/i64/layout",
      "argmin/u8/layout", "argmin/u16/layout", "argmin/u32/layout", "argmin/u64/layout",
      "argmin/f16/layout", "argmin/f64/layout"]
    cause: "error"
    classes: [{cause: "error", wrong: 3},
      {cause: "result_dtype", wrong: 422}]
    reason: "argmax, argmin, logsumexp and log_softmax refuse a tensor that has no rows; argmax and
      argmin give u32"
  - select: ["argmax/i8/values", "argmax/u8/values", "argmin/i8/values", "argmin/u8/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 12}]
    reason: "argmax and argmin give u32"
  - select: ["argmax/i16/values", "argmax/i32/values", "argmax/i64/values", "argmax/u16/values",
      "argmax/u32/values", "argmax/u64/values", "argmin/i16/values", "argmin/i32/values",
      "argmin/i64/values", "argmin/u16/values", "argmin/u32/values", "argmin/u64/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 14}]
    reason: "argmax and argmin give u32"
  - select: ["argmax/f16/values", "argmax/bf16/values", "argmax/f32/values", "argmax/f64/values",
      "argmin/f16/values", "argmin/bf16/values", "argmin/f32/values", "argmin/f64/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 21}]
    reason: "argmax and argmin give u32"
  - select: ["argmax/bf16/layout", "argmin/bf16/layout"]
    cause: "error"
    classes: [{cause: "error", wrong: 3},
      {cause: "result_dtype", wrong: 424}]
    reason: "argmax, argmin, logsumexp and log_softmax refuse a tensor that has no rows; argmax and
      argmin give u32"
  - select: ["argmax/f32/layout", "argmin/f32/layout"]
    cause: "error"
    classes: [{cause: "error", wrong: 3},
      {cause: "result_dtype", wrong: 1792}]
    reason: "argmax, argmin, logsumexp and log_softmax refuse a tensor that has no rows; argmax and
      argmin give u32"
  - select: ["cumulative_sum/i8/values", "cumulative_sum/i16/values", "cumulative_sum/u16/values",
      "cumulative_sum/u32/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 7}]
    reason: "Integer cumsum and prod wrap at 32 bits or fewer"
  - select: ["cumulative_sum/i8/layout", "cumulative_sum/i16/layout", "cumulative_sum/i32/layout",
      "cumulative_sum/u8/layout", "cumulative_sum/u16/layout", "cumulative_sum/u32/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 392}]
    reason: "Integer cumsum and prod wrap at 32 bits or fewer"
  - select: ["cumulative_sum/i32/values", "cumulative_sum/u8/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 8}]
    reason: "Integer cumsum and prod wrap at 32 bits or fewer"
  - select: ["cumulative_sum/f16/values"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 2744, worst_ulps: 19264}]
    reason: "cumsum of f16 and bf16 accumulates in that dtype"
  - select: ["cumulative_sum/f16/layout"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 234, worst_ulps: 8}]
    reason: "cumsum of f16 and bf16 accumulates in that dtype"
  - select: ["cumulative_sum/bf16/values"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 70710, worst_ulps: 1026}]
    reason: "cumsum of f16 and bf16 accumulates in that dtype"
  - select: ["cumulative_sum/bf16/layout"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 273, worst_ulps: 8}]
    reason: "cumsum of f16 and bf16 accumulates in that dtype"
  - select: ["prod/i8/values", "prod/i16/values", "prod/i32/values", "prod/u8/values",
      "prod/u16/values", "prod/u32/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 11}]
    reason: "Integer cumsum and prod wrap at 32 bits or fewer"
  - select: ["prod/i8/layout", "prod/i16/layout", "prod/i32/layout", "prod/u8/layout",
      "prod/u16/layout", "prod/u32/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 431}]
    reason: "Integer cumsum and prod wrap at 32 bits or fewer"
  - select: ["softmax/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 68645, worst_ulps: 3841}]
    reason: "softmax, log_softmax and logsumexp of f16 and bf16 work in that dtype"
  - select: ["softmax/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 18673, worst_ulps: 6}]
    reason: "softmax, log_softmax and logsumexp of f16 and bf16 work in that dtype"
  - select: ["softmax/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 2387, worst_ulps: 47}]
    reason: "softmax, log_softmax and logsumexp of f16 and bf16 work in that dtype"
  - select: ["softmax/bf16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 65164, worst_ulps: 10}]
    reason: "softmax, log_softmax and logsumexp of f16 and bf16 work in that dtype"
  - select: ["softmax/f32/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 2, worst_ulps: 584744}]
    reason: "f32 exp is inf from 88.4, and 0 wherever the result is subnormal"
  - select: ["log_softmax/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 17, worst_ulps: 104}]
    reason: "softmax, log_softmax and logsumexp of f16 and bf16 work in that dtype"
  - select: ["log_softmax/f16/layout"]
    cause: "error"
    classes: [{cause: "error", wrong: 4},
      {cause: "narrow_intermediate", wrong: 2245, worst_ulps: 44}]
    reason: "argmax, argmin, logsumexp and log_softmax refuse a tensor that has no rows; softmax,
      log_softmax and logsumexp of f16 and bf16 work in that dtype"
  - select: ["log_softmax/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 12, worst_ulps: 14035}]
    reason: "softmax, log_softmax and logsumexp of f16 and bf16 work in that dtype"
  - select: ["log_softmax/bf16/layout"]
    cause: "error"
    classes: [{cause: "error", wrong: 4},
      {cause: "narrow_intermediate", wrong: 6864, worst_ulps: 53}]
    reason: "argmax, argmin, logsumexp and log_softmax refuse a tensor that has no rows; softmax,
      log_softmax and logsumexp of f16 and bf16 work in that dtype"
  - select: ["log_softmax/f32/layout", "log_softmax/f64/layout"]
    cause: "error"
    classes: [{cause: "error", wrong: 4}]
    reason: "argmax, argmin, logsumexp and log_softmax refuse a tensor that has no rows"
  - select: ["logsumexp/f16/layout"]
    cause: "error"
    classes: [{cause: "error", wrong: 3},
      {cause: "narrow_intermediate", wrong: 234, worst_ulps: 10}]
    reason: "argmax, argmin, logsumexp and log_softmax refuse a tensor that has no rows; softmax,
      log_softmax and logsumexp of f16 and bf16 work in that dtype"
  - select: ["logsumexp/bf16/layout"]
    cause: "error"
    classes: [{cause: "error", wrong: 3},
      {cause: "narrow_intermediate", wrong: 972, worst_ulps: 5}]
    reason: "argmax, argmin, logsumexp and log_softmax refuse a tensor that has no rows; softmax,
      log_softmax and logsumexp of f16 and bf16 work in that dtype"
  - select: ["logsumexp/f32/layout", "logsumexp/f64/layout"]
    cause: "error"
    classes: [{cause: "error", wrong: 3}]
    reason: "argmax, argmin, logsumexp and log_softmax refuse a tensor that has no rows"
  - select: ["var/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 51, worst_ulps: 522, nans: 9}]
    reason: "var of f16 and bf16 works in that dtype: the squares of f16 overflow from 256 up"
  - select: ["var/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 477, worst_ulps: 256}]
    reason: "var of f16 and bf16 works in that dtype: the squares of f16 overflow from 256 up"
  - select: ["var/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 45, worst_ulps: 13440}]
    reason: "var of f16 and bf16 works in that dtype: the squares of f16 overflow from 256 up"
  - select: ["var/bf16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 1442, worst_ulps: 14976}]
    reason: "var of f16 and bf16 works in that dtype: the squares of f16 overflow from 256 up"
  - select: ["rms_norm/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 14, worst_ulps: 1}]
    reason: "rms_norm and layer_norm of f16 and bf16 round the normalized value before they apply
      the weight"
  - select: ["rms_norm/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 273, worst_ulps: 1}]
    reason: "rms_norm and layer_norm of f16 and bf16 round the normalized value before they apply
      the weight"
  - select: ["rms_norm/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 17, worst_ulps: 1}]
    reason: "rms_norm and layer_norm of f16 and bf16 round the normalized value before they apply
      the weight"
  - select: ["rms_norm/bf16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 941, worst_ulps: 1}]
    reason: "rms_norm and layer_norm of f16 and bf16 round the normalized value before they apply
      the weight"
  - select: ["rms_norm/f64/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 40, worst_ulps: 827591103}]
    reason: "f64 rms_norm and layer_norm have only the accuracy of f32"
  - select: ["layer_norm/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 173, worst_ulps: 584}]
    reason: "rms_norm and layer_norm of f16 and bf16 round the normalized value before they apply
      the weight"
  - select: ["layer_norm/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 3062, worst_ulps: 511}]
    reason: "rms_norm and layer_norm of f16 and bf16 round the normalized value before they apply
      the weight"
  - select: ["layer_norm/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 254, worst_ulps: 30315}]
    reason: "rms_norm and layer_norm of f16 and bf16 round the normalized value before they apply
      the weight"
  - select: ["layer_norm/bf16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 7382, worst_ulps: 15106}]
    reason: "rms_norm and layer_norm of f16 and bf16 round the normalized value before they apply
      the weight"
  - select: ["layer_norm/f64/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 40, worst_ulps: 8329933935}]
    reason: "f64 rms_norm and layer_norm have only the accuracy of f32"
