# numpy 2.4.6 (ml_dtypes 0.7.0), on cpu (AMD EPYC)
# These are its failures under --profile numpy.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 1
known:
  - select: ["divide/c64/c64/values", "divide/c128/c128/values"]
    cause: "subnormal"
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/c64/c64/layout", "divide/c128/c128/layout"]
    cause: "subnormals=flush_inputs"
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["pow/i4/i4", "pow/u4/u4", "minimum/i4/i4", "minimum/u4/u4", "maximum/i4/i4",
      "maximum/u4/u4", "negative/i4", "negative/u4", "abs/i4", "abs/u4", "sign/i4", "sign/u4",
      "floor/i4", "floor/u4", "ceil/i4", "ceil/u4", "trunc/i4", "trunc/u4", "round/i4", "round/u4",
      "bitwise_and/i4/i4", "bitwise_and/u4/u4", "bitwise_or/i4/i4", "bitwise_or/u4/u4",
      "bitwise_xor/i4/i4", "bitwise_xor/u4/u4", "bitwise_invert/i4", "bitwise_invert/u4",
      "bitwise_left_shift/i4/i4", "bitwise_left_shift/u4/u4", "bitwise_right_shift/i4/i4",
      "bitwise_right_shift/u4/u4", "max/i4", "max/u4", "min/i4", "min/u4", "matmul/i4/i4",
      "matmul/u4/u4"]
    cause: "result_dtype"
    reason: "4-bit integers come back in a wider dtype from operations that ml_dtypes has no loop
      for"
  - select: ["matmul/bf16/bf16", "matmul/f8e4m3fn/f8e4m3fn", "matmul/f8e5m2/f8e5m2",
      "matmul/f8e4m3fnuz/f8e4m3fnuz", "matmul/f8e5m2fnuz/f8e5m2fnuz", "matmul/f6e2m3/f6e2m3",
      "matmul/f6e3m2/f6e3m2", "matmul/f4e2m1/f4e2m1"]
    cause: "result_dtype"
    reason: "matmul of bf16 and the small floats gives f32"
