# onednn 2.6.3, on avx512_core_bf16 (AMD EPYC)
# These are its failures under --profile onednn --threads 2.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 2
known:
  - select: ["cast/f16/f16/values", "cast/f16/f32/values", "cast/f32/f16/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 1}]
    reason: "A reorder to or from f16 turns -0 into +0"
  - select: ["cast/f16/f16/layout", "cast/f16/f32/layout"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 923}]
    reason: "A reorder to or from f16 turns -0 into +0"
  - select: ["cast/f32/f16/layout"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 9017}]
    reason: "A reorder to or from f16 turns -0 into +0"
  - select: ["cast/f32/bf16/values"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 881, worst_ulps: 128}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["cast/f32/bf16/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 45005, worst_ulps: 128}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["add/bf16/bf16/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 125, worst_ulps: 127}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["add/bf16/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 8132, worst_ulps: 127}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["subtract/bf16/bf16/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 118, worst_ulps: 127}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["subtract/bf16/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 11744, worst_ulps: 126}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["multiply/bf16/bf16/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 659, worst_ulps: 128}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["multiply/bf16/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 19477, worst_ulps: 128}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["divide/bf16/bf16/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 594, worst_ulps: 128}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["divide/bf16/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 15202, worst_ulps: 127}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["minimum/bf16/bf16/values"]
    cause: "subnormals=flush_inputs,nan_lost"
    classes: [{cause: "nan_lost", wrong: 323, nans: 323},
      {cause: "subnormals=flush_inputs", wrong: 179, worst_ulps: 127}]
    reason: "The binary minimum and maximum drop NaN; Whatever is written as bf16 loses its
      subnormals"
  - select: ["minimum/bf16/bf16/layout"]
    cause: "subnormals=flush_inputs,nan_lost"
    classes: [{cause: "nan_lost", wrong: 12799, nans: 12799},
      {cause: "subnormals=flush_inputs", wrong: 13799, worst_ulps: 127}]
    reason: "The binary minimum and maximum drop NaN; Whatever is written as bf16 loses its
      subnormals"
  - select: ["minimum/f32/f32/values", "maximum/f32/f32/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 322, nans: 322}]
    reason: "The binary minimum and maximum drop NaN"
  - select: ["minimum/f32/f32/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 118022, nans: 118022}]
    reason: "The binary minimum and maximum drop NaN"
  - select: ["maximum/bf16/bf16/values"]
    cause: "subnormals=flush_inputs,nan_lost"
    classes: [{cause: "nan_lost", wrong: 323, nans: 323},
      {cause: "subnormals=flush_inputs", wrong: 157, worst_ulps: 127}]
    reason: "The binary minimum and maximum drop NaN; Whatever is written as bf16 loses its
      subnormals"
  - select: ["maximum/bf16/bf16/layout"]
    cause: "subnormals=flush_inputs,nan_lost"
    classes: [{cause: "nan_lost", wrong: 12799, nans: 12799},
      {cause: "subnormals=flush_inputs", wrong: 14701, worst_ulps: 127}]
    reason: "The binary minimum and maximum drop NaN; Whatever is written as bf16 loses its
      subnormals"
  - select: ["maximum/f32/f32/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 118021, nans: 118021}]
    reason: "The binary minimum and maximum drop NaN"
  - select: ["abs/bf16/values"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 254, worst_ulps: 127}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["abs/bf16/layout"]
    cause: "subnormals=flush_inputs,strided_output"
    classes: [{cause: "subnormals=flush_inputs", wrong: 783, worst_ulps: 1},
      {cause: "strided_output", wrong: 1}]
    reason: "Whatever is written as bf16 loses its subnormals; abs of +0 is -0 in a strided tensor"
  - select: ["abs/f32/layout"]
    cause: "strided_output"
    classes: [{cause: "strided_output", wrong: 1}]
    reason: "abs of +0 is -0 in a strided tensor"
  - select: ["sum/bf16/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 1, worst_ulps: 4}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["mean/bf16/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 3, worst_ulps: 65}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["max/bf16/values"]
    cause: "subnormals=flush_inputs,nan_lost"
    classes: [{cause: "nan_lost", wrong: 318, nans: 318},
      {cause: "subnormals=flush_inputs", wrong: 149, worst_ulps: 127}]
    reason: "The max and min reductions drop NaN, and stop at the largest finite value; Whatever is
      written as bf16 loses its subnormals"
  - select: ["max/bf16/layout", "max/f32/layout", "min/bf16/layout", "min/f32/layout"]
    cause: "strided_output,nan_lost"
    classes: [{cause: "nan_lost", wrong: 779, nans: 779},
      {cause: "strided_output", wrong: 1, nans: 1}]
    reason: "The max and min reductions drop NaN, and stop at the largest finite value"
  - select: ["max/f32/values", "min/f32/values"]
    cause: "nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 319, nans: 319}]
    reason: "The max and min reductions drop NaN, and stop at the largest finite value"
  - select: ["min/bf16/values"]
    cause: "subnormals=flush_inputs,nan_lost"
    classes: [{cause: "nan_lost", wrong: 318, nans: 318},
      {cause: "subnormals=flush_inputs", wrong: 170, worst_ulps: 127}]
    reason: "The max and min reductions drop NaN, and stop at the largest finite value; Whatever is
      written as bf16 loses its subnormals"
  - select: ["matmul/i8/i8/values"]
    cause: "above_2^24"
    classes: [{cause: "above_2^24", wrong: 9581, worst_ulps: 1}]
    reason: "A product of i8 by i8 rounds its i32 result to f32"
  - select: ["matmul/i8/i8/layout"]
    cause: "above_2^24"
    classes: [{cause: "above_2^24", wrong: 8701, worst_ulps: 1}]
    reason: "A product of i8 by i8 rounds its i32 result to f32"
  - select: ["matmul/bf16/bf16/values"]
    cause: "subnormals=flush_both"
    classes: [{cause: "subnormals=flush_both", wrong: 26466, worst_ulps: 256}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["matmul/bf16/bf16/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 7189, worst_ulps: 96}]
    reason: "A bf16 product reads subnormal operands as zero"
  - select: ["scaled_matmul/bf16/bf16/f32/values"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 21234, worst_ulps: 8126464}]
    reason: "A bf16 product reads subnormal operands as zero"
  - select: ["scaled_matmul/bf16/bf16/f32/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 6968, worst_ulps: 3890688}]
    reason: "A bf16 product reads subnormal operands as zero"
  - select: ["scaled_matmul/bf16/bf16/bf16/values"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 15982, worst_ulps: 124}]
    reason: "A bf16 product reads subnormal operands as zero"
  - select: ["scaled_matmul/bf16/bf16/bf16/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 5611, worst_ulps: 12}]
    reason: "A bf16 product reads subnormal operands as zero"
  - select: ["scaled_matmul/bf16/bf16/f16/values"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 6824}]
    reason: "A bf16 product reads subnormal operands as zero"
  - select: ["scaled_matmul/bf16/bf16/f16/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 416}]
    reason: "A bf16 product reads subnormal operands as zero"
