# onednn 2.6.3, on avx512_core_bf16 (AMD EPYC)
# These are its failures under --profile onednn.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 1
known:
  - select: ["*/f16"]
    cause: "sign_of_zero"
    reason: "A reorder to or from f16 turns -0 into +0"
  - select: ["cast/f32/bf16", "abs/bf16/values"]
    cause: "subnormals=flush_inputs"
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["add/bf16/bf16", "subtract/bf16/bf16", "multiply/bf16/bf16", "divide/bf16/bf16",
      "sum/bf16/values", "mean/bf16/values"]
    cause: "subnormals=flush_outputs"
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["matmul/bf16/bf16/values"]
    cause: "subnormals=flush_both"
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["minimum/bf16/bf16/values", "maximum/bf16/bf16/values"]
    cause: "wrong_values"
    reason: "The binary minimum and maximum drop NaN"
  - select: ["minimum/bf16/bf16/layout", "maximum/bf16/bf16/layout"]
    cause: "subnormals=flush_inputs,nan_lost"
    reason: "The binary minimum and maximum drop NaN"
  - select: ["minimum/f32/f32", "maximum/f32/f32"]
    cause: "nan_lost"
    reason: "The binary minimum and maximum drop NaN"
  - select: ["abs/bf16/layout"]
    cause: "subnormals=flush_inputs,strided_output"
    reason: "abs of +0 is -0 in a strided tensor"
  - select: ["abs/f32/layout"]
    cause: "strided_output"
    reason: "abs of +0 is -0 in a strided tensor"
  - select: ["max/bf16/values", "min/bf16/values"]
    cause: "wrong_values"
    reason: "The max and min reductions drop NaN, and stop at the largest finite value"
  - select: ["max/*/layout", "min/*/layout"]
    cause: "nan_lost"
    reason: "The max and min reductions drop NaN, and stop at the largest finite value"
  - select: ["max/f32/values", "min/f32/values"]
    cause: "nonfinite_inputs"
    reason: "The max and min reductions drop NaN, and stop at the largest finite value"
