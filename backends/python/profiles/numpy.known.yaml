# numpy 2.4.6 (ml_dtypes 0.7.0), on cpu (AMD EPYC)
# These are its failures under --profile numpy --threads 2.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 2
known:
  - select: ["divide/c64/c64/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 15, nans: 15}]
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/c64/c64/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 1286, nans: 1286}]
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/c128/c128/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 19, nans: 19}]
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/c128/c128/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 3075, nans: 3075}]
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["pow/i4/i4/values", "pow/u4/u4/values", "pow/i2/i2/values", "pow/u2/u2/values",
      "minimum/i4/i4/values", "minimum/u4/u4/values", "minimum/i2/i2/values",
      "minimum/u2/u2/values", "maximum/i4/i4/values", "maximum/u4/u4/values",
      "maximum/i2/i2/values", "maximum/u2/u2/values", "negative/i4/values", "negative/u4/values",
      "negative/i2/values", "negative/u2/values", "abs/i4/values", "abs/u4/values", "abs/i2/values",
      "abs/u2/values", "sign/i4/values", "sign/u4/values", "sign/i2/values", "sign/u2/values",
      "floor/i4/values", "floor/u4/values", "floor/i2/values", "floor/u2/values", "ceil/i4/values",
      "ceil/u4/values", "ceil/i2/values", "ceil/u2/values", "trunc/i4/values", "trunc/u4/values",
      "trunc/i2/values", "trunc/u2/values", "round/i4/values", "round/u4/values", "round/i2/values",
      "round/u2/values", "bitwise_and/i4/i4/values", "bitwise_and/u4/u4/values",
      "bitwise_and/i2/i2/values", "bitwise_and/u2/u2/values", "bitwise_or/i4/i4/values",
      "bitwise_or/u4/u4/values", "bitwise_or/i2/i2/values", "bitwise_or/u2/u2/values",
      "bitwise_xor/i4/i4/values", "bitwise_xor/u4/u4/values", "bitwise_xor/i2/i2/values",
      "bitwise_xor/u2/u2/values", "bitwise_invert/i4/values", "bitwise_invert/u4/values",
      "bitwise_invert/i2/values", "bitwise_invert/u2/values", "square/i4/values",
      "square/u4/values", "square/i2/values", "square/u2/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 1}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["pow/i4/i4/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 277}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["pow/u4/u4/layout", "pow/u2/u2/layout", "bitwise_right_shift/i4/i4/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 271}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["pow/i2/i2/layout", "bitwise_left_shift/u4/u4/layout",
      "bitwise_left_shift/u2/u2/layout", "bitwise_right_shift/u4/u4/layout",
      "bitwise_right_shift/u2/u2/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 266}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["minimum/i4/i4/layout", "maximum/i4/i4/layout", "bitwise_or/i4/i4/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 278}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["minimum/u4/u4/layout", "minimum/u2/u2/layout", "maximum/u4/u4/layout",
      "maximum/u2/u2/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 268}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["minimum/i2/i2/layout", "maximum/i2/i2/layout", "bitwise_xor/i2/i2/layout",
      "fmod/i4/i4/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 273}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["negative/i4/layout", "bitwise_invert/i4/layout", "square/i4/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 187}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["negative/u4/layout", "negative/i2/layout", "negative/u2/layout", "abs/i2/layout",
      "sign/i2/layout", "floor/i2/layout", "ceil/i2/layout", "trunc/i2/layout", "round/i2/layout",
      "bitwise_invert/i2/layout", "square/u4/layout", "square/i2/layout", "square/u2/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 185}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["abs/i4/layout", "sign/i4/layout", "floor/i4/layout", "ceil/i4/layout",
      "trunc/i4/layout", "round/i4/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 186}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["abs/u4/layout", "abs/u2/layout", "sign/u4/layout", "sign/u2/layout",
      "floor/u4/layout", "floor/u2/layout", "ceil/u4/layout", "ceil/u2/layout", "trunc/u4/layout",
      "trunc/u2/layout", "round/u4/layout", "round/u2/layout", "bitwise_invert/u4/layout",
      "bitwise_invert/u2/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 184}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["isnan/f32/layout", "isfinite/f32/layout"]
    cause: "strided_output"
    classes: [{cause: "strided_output", wrong: 675, worst_ulps: 1}]
    reason: "isnan, isinf, isfinite and signbit leave most of a strided `out` unwritten"
  - select: ["isnan/f64/layout", "isfinite/f64/layout"]
    cause: "strided_output"
    classes: [{cause: "strided_output", wrong: 787, worst_ulps: 1}]
    reason: "isnan, isinf, isfinite and signbit leave most of a strided `out` unwritten"
  - select: ["isinf/f32/layout"]
    cause: "not_written"
    classes: [{cause: "not_written", wrong: 672, worst_ulps: 1}]
    reason: "isnan, isinf, isfinite and signbit leave most of a strided `out` unwritten"
  - select: ["isinf/f64/layout"]
    cause: "not_written"
    classes: [{cause: "not_written", wrong: 784, worst_ulps: 1}]
    reason: "isnan, isinf, isfinite and signbit leave most of a strided `out` unwritten"
  - select: ["bitwise_and/i4/i4/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 279}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["bitwise_and/u4/u4/layout", "bitwise_and/u2/u2/layout", "bitwise_or/u4/u4/layout",
      "bitwise_or/u2/u2/layout", "bitwise_xor/u2/u2/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 269}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["bitwise_and/i2/i2/layout", "bitwise_or/i2/i2/layout",
      "bitwise_left_shift/i4/i4/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 272}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["bitwise_xor/i4/i4/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 283}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["bitwise_xor/u4/u4/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 270}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["bitwise_left_shift/i4/i4/values", "bitwise_left_shift/u4/u4/values",
      "bitwise_left_shift/i2/i2/values", "bitwise_left_shift/u2/u2/values",
      "bitwise_right_shift/i4/i4/values", "bitwise_right_shift/u4/u4/values",
      "bitwise_right_shift/i2/i2/values", "bitwise_right_shift/u2/u2/values", "clip/i4/values",
      "clip/u4/values", "clip/i2/values", "clip/u2/values", "fmod/u4/u4/values",
      "fmod/u2/u2/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 2}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["bitwise_left_shift/i2/i2/layout", "bitwise_right_shift/i2/i2/layout",
      "fmod/u4/u4/layout", "fmod/i2/i2/layout", "fmod/u2/u2/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 267}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["copysign/f8e4m3fnuz/f8e4m3fnuz/values", "copysign/f8e5m2fnuz/f8e5m2fnuz/values",
      "copysign/f8e4m3b11fnuz/f8e4m3b11fnuz/values"]
    cause: "sign_of_nan"
    classes: [{cause: "sign_of_nan", wrong: 297, worst_ulps: 254}]
    reason: "signbit and copysign take the NaN of an fnuz format, which has no sign, for negative"
  - select: ["copysign/f8e4m3fnuz/f8e4m3fnuz/layout"]
    cause: "sign_of_nan"
    classes: [{cause: "sign_of_nan", wrong: 2738, worst_ulps: 254}]
    reason: "signbit and copysign take the NaN of an fnuz format, which has no sign, for negative"
  - select: ["copysign/f8e4m3fnuz/scalar/values"]
    cause: "sign_of_nan"
    classes: [{cause: "sign_of_nan", wrong: 2, worst_ulps: 144}]
    reason: "signbit and copysign take the NaN of an fnuz format, which has no sign, for negative"
  - select: ["copysign/f8e5m2fnuz/f8e5m2fnuz/layout"]
    cause: "sign_of_nan"
    classes: [{cause: "sign_of_nan", wrong: 2958, worst_ulps: 254}]
    reason: "signbit and copysign take the NaN of an fnuz format, which has no sign, for negative"
  - select: ["copysign/f8e5m2fnuz/scalar/values"]
    cause: "sign_of_nan"
    classes: [{cause: "sign_of_nan", wrong: 2, worst_ulps: 136}]
    reason: "signbit and copysign take the NaN of an fnuz format, which has no sign, for negative"
  - select: ["copysign/f8e4m3b11fnuz/f8e4m3b11fnuz/layout"]
    cause: "sign_of_nan"
    classes: [{cause: "sign_of_nan", wrong: 14537, worst_ulps: 254}]
    reason: "signbit and copysign take the NaN of an fnuz format, which has no sign, for negative"
  - select: ["copysign/f8e4m3b11fnuz/scalar/values"]
    cause: "sign_of_nan"
    classes: [{cause: "sign_of_nan", wrong: 2, worst_ulps: 192}]
    reason: "signbit and copysign take the NaN of an fnuz format, which has no sign, for negative"
  - select: ["signbit/f32/layout"]
    cause: "strided_output"
    classes: [{cause: "strided_output", wrong: 758, worst_ulps: 1}]
    reason: "isnan, isinf, isfinite and signbit leave most of a strided `out` unwritten"
  - select: ["signbit/f64/layout"]
    cause: "strided_output"
    classes: [{cause: "strided_output", wrong: 820, worst_ulps: 1}]
    reason: "isnan, isinf, isfinite and signbit leave most of a strided `out` unwritten"
  - select: ["signbit/f8e4m3fnuz/values", "signbit/f8e5m2fnuz/values",
      "signbit/f8e4m3b11fnuz/values"]
    cause: "sign_of_nan"
    classes: [{cause: "sign_of_nan", wrong: 1, worst_ulps: 1}]
    reason: "signbit and copysign take the NaN of an fnuz format, which has no sign, for negative"
  - select: ["signbit/f8e4m3fnuz/layout", "signbit/f8e5m2fnuz/layout",
      "signbit/f8e4m3b11fnuz/layout"]
    cause: "sign_of_nan"
    classes: [{cause: "sign_of_nan", wrong: 1268, worst_ulps: 1}]
    reason: "signbit and copysign take the NaN of an fnuz format, which has no sign, for negative"
  - select: ["nextafter/f16/f16/values", "nextafter/f16/scalar/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 2}]
    reason: "f16 nextafter of two zeros gives the first, where C gives the second"
  - select: ["nextafter/f16/f16/layout"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 684}]
    reason: "f16 nextafter of two zeros gives the first, where C gives the second"
  - select: ["clip/i4/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 343}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["clip/u4/layout", "clip/u2/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 308}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["clip/bf16/values", "clip/f8e4m3fn/values", "clip/f8e5m2/values", "clip/f6e2m3/values",
      "clip/f6e3m2/values", "clip/f4e2m1/values", "clip/f8e3m4/values", "clip/f8e4m3/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 3}]
    reason: "clip of bf16 and the small floats gives a wider dtype"
  - select: ["clip/bf16/layout", "clip/f8e4m3fn/layout", "clip/f8e5m2/layout",
      "clip/f8e4m3fnuz/layout", "clip/f8e5m2fnuz/layout", "clip/f6e2m3/layout",
      "clip/f6e3m2/layout", "clip/f4e2m1/layout", "clip/f8e3m4/layout", "clip/f8e4m3/layout",
      "clip/f8e4m3b11fnuz/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 354}]
    reason: "clip of bf16 and the small floats gives a wider dtype"
  - select: ["clip/f8e4m3fnuz/values", "clip/f8e5m2fnuz/values", "clip/f8e4m3b11fnuz/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 2}]
    reason: "clip of bf16 and the small floats gives a wider dtype"
  - select: ["clip/i2/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 324}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["fmod/i4/i4/values", "fmod/i2/i2/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 3}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["mean/i4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 30, worst_ulps: 8}]
    reason: "The mean of sub-byte integers adds them in their own dtype, and so wraps"
  - select: ["mean/i4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2414, worst_ulps: 5}]
    reason: "The mean of sub-byte integers adds them in their own dtype, and so wraps"
  - select: ["mean/u4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 86, worst_ulps: 15}]
    reason: "The mean of sub-byte integers adds them in their own dtype, and so wraps"
  - select: ["mean/u4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2106, worst_ulps: 6}]
    reason: "The mean of sub-byte integers adds them in their own dtype, and so wraps"
  - select: ["mean/f16/values"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 2, nans: 2}]
    reason: "The mean of f16 into `out` rounds the sum to f16 first, and so overflows"
  - select: ["mean/i2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 35, worst_ulps: 2}]
    reason: "The mean of sub-byte integers adds them in their own dtype, and so wraps"
  - select: ["mean/i2/layout"]
    cause: "broadcast,tail"
    classes: [{cause: "tail", wrong: 468, worst_ulps: 2},
      {cause: "broadcast", wrong: 15, worst_ulps: 2}]
    reason: "The mean of sub-byte integers adds them in their own dtype, and so wraps"
  - select: ["mean/u2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 104, worst_ulps: 3}]
    reason: "The mean of sub-byte integers adds them in their own dtype, and so wraps"
  - select: ["mean/u2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 3222, worst_ulps: 3}]
    reason: "The mean of sub-byte integers adds them in their own dtype, and so wraps"
  - select: ["max/i4/values", "max/u4/values", "max/i2/values", "max/u2/values", "min/i4/values",
      "min/u4/values", "min/i2/values", "min/u2/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 8}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["max/i4/layout", "max/u4/layout", "max/i2/layout", "max/u2/layout", "min/i4/layout",
      "min/u4/layout", "min/i2/layout", "min/u2/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 350}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["matmul/i4/i4/values", "matmul/u4/u4/values", "matmul/i2/i2/values",
      "matmul/u2/u2/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 40}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["matmul/i4/i4/layout", "matmul/u4/u4/layout", "matmul/i2/i2/layout",
      "matmul/u2/u2/layout"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 365}]
    reason: "Sub-byte integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["var/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 51, worst_ulps: 7451, nans: 9}]
    reason: "var of f16 and bf16 works in that dtype: the squares of f16 overflow from 256 up"
  - select: ["var/f16/layout"]
    cause: "narrow_intermediate,transposed"
    classes: [{cause: "narrow_intermediate", wrong: 524, worst_ulps: 64},
      {cause: "transposed", wrong: 20, worst_ulps: 3}]
    reason: "var of f16 and bf16 works in that dtype: the squares of f16 overflow from 256 up"
  - select: ["var/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 68, worst_ulps: 16000}]
    reason: "var of f16 and bf16 works in that dtype: the squares of f16 overflow from 256 up"
  - select: ["var/bf16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 1746, worst_ulps: 15488}]
    reason: "var of f16 and bf16 works in that dtype: the squares of f16 overflow from 256 up"
