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
    reason: "The binary minimum and maximum drop NaN"
  - select: ["minimum/bf16/bf16/layout"]
    cause: "subnormals=flush_inputs,nan_lost"
    classes: [{cause: "nan_lost", wrong: 12799, nans: 12799},
      {cause: "subnormals=flush_inputs", wrong: 13799, worst_ulps: 127}]
    reason: "The binary minimum and maximum drop NaN"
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
    reason: "The binary minimum and maximum drop NaN"
  - select: ["maximum/bf16/bf16/layout"]
    cause: "subnormals=flush_inputs,nan_lost"
    classes: [{cause: "nan_lost", wrong: 12799, nans: 12799},
      {cause: "subnormals=flush_inputs", wrong: 14701, worst_ulps: 127}]
    reason: "The binary minimum and maximum drop NaN"
  - select: ["maximum/f32/f32/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 118021, nans: 118021}]
    reason: "The binary minimum and maximum drop NaN"
  - select: ["abs/bf16/values"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 254, worst_ulps: 127}]
    reason: "abs of +0 is -0 in a strided tensor"
  - select: ["abs/bf16/layout"]
    cause: "subnormals=flush_inputs,strided_output"
    classes: [{cause: "subnormals=flush_inputs", wrong: 783, worst_ulps: 1},
      {cause: "strided_output", wrong: 1}]
    reason: "abs of +0 is -0 in a strided tensor"
  - select: ["abs/f32/layout"]
    cause: "strided_output"
    classes: [{cause: "strided_output", wrong: 1}]
    reason: "abs of +0 is -0 in a strided tensor"
  - select: ["square/bf16/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 1022, worst_ulps: 127}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["square/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 1493, worst_ulps: 11}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["relu/bf16/values"]
    cause: "subnormals=flush_inputs,nan_lost"
    classes: [{cause: "nan_lost", wrong: 254, nans: 254},
      {cause: "subnormals=flush_inputs", wrong: 127, worst_ulps: 127}]
    reason: "relu and clip drop NaN, and a strided relu of -inf is NaN"
  - select: ["relu/bf16/layout"]
    cause: "subnormals=flush_inputs,strided_output,nan_lost"
    classes: [{cause: "nan_lost", wrong: 1493, nans: 1493},
      {cause: "strided_output", wrong: 105, nans: 1},
      {cause: "subnormals=flush_inputs", wrong: 783, worst_ulps: 1}]
    reason: "relu and clip drop NaN, and a strided relu of -inf is NaN"
  - select: ["relu/f32/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 52, nans: 52}]
    reason: "relu and clip drop NaN, and a strided relu of -inf is NaN"
  - select: ["relu/f32/layout"]
    cause: "strided_output,nan_lost"
    classes: [{cause: "nan_lost", wrong: 61699, nans: 61699},
      {cause: "strided_output", wrong: 97, nans: 1}]
    reason: "relu and clip drop NaN, and a strided relu of -inf is NaN"
  - select: ["clip/bf16/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 18, worst_ulps: 1}]
    reason: "relu and clip drop NaN, and a strided relu of -inf is NaN"
  - select: ["exp/bf16/values"]
    cause: "early_underflow,nan_lost"
    classes: [{cause: "nan_lost", wrong: 254, nans: 254},
      {cause: "early_underflow", wrong: 11, worst_ulps: 179}]
    reason: "exp of NaN is inf; exp is 0 from -87 down, where it is still a normal number, and so
      are logistic, swish and softmax"
  - select: ["exp/bf16/layout"]
    cause: "subnormals=flush_outputs,nan_lost"
    classes: [{cause: "nan_lost", wrong: 1494, nans: 1494},
      {cause: "subnormals=flush_outputs", wrong: 783, worst_ulps: 2}]
    reason: "exp of NaN is inf; exp is 0 from -87 down, where it is still a normal number, and so
      are logistic, swish and softmax"
  - select: ["exp/f32/values"]
    cause: "range_reduction,early_underflow,nan_lost"
    classes: [{cause: "nan_lost", wrong: 6, nans: 6},
      {cause: "early_underflow", wrong: 322, worst_ulps: 11211768},
      {cause: "range_reduction", wrong: 35, worst_ulps: 5}]
    reason: "exp of NaN is inf; exp is 0 from -87 down, where it is still a normal number, and so
      are logistic, swish and softmax"
  - select: ["exp/f32/layout"]
    cause: "range_reduction,early_underflow,nan_lost"
    classes: [{cause: "nan_lost", wrong: 26486, nans: 26486},
      {cause: "early_underflow", wrong: 88119, worst_ulps: 8388390},
      {cause: "range_reduction", wrong: 17613, worst_ulps: 4}]
    reason: "exp of NaN is inf; exp is 0 from -87 down, where it is still a normal number, and so
      are logistic, swish and softmax"
  - select: ["log/bf16/values"]
    cause: "special_value,subnormal"
    classes: [{cause: "special_value", wrong: 1, worst_ulps: 13760},
      {cause: "subnormal", wrong: 63, worst_ulps: 8}]
    reason: "log has an absolute error of 1e-6, so that log(1) is not 0, soft_relu can be negative
      and logsoftmax positive"
  - select: ["log/bf16/layout"]
    cause: "special_value,subnormal"
    classes: [{cause: "special_value", wrong: 782, worst_ulps: 13760},
      {cause: "subnormal", wrong: 782, worst_ulps: 8}]
    reason: "log has an absolute error of 1e-6, so that log(1) is not 0, soft_relu can be negative
      and logsoftmax positive"
  - select: ["log/f32/values"]
    cause: "cancellation,low_accuracy,subnormal"
    classes: [{cause: "cancellation", wrong: 4260, worst_ulps: 1786773504},
      {cause: "subnormal", wrong: 39, worst_ulps: 1998748},
      {cause: "low_accuracy", wrong: 472, worst_ulps: 15}]
    reason: "log has an absolute error of 1e-6, so that log(1) is not 0, soft_relu can be negative
      and logsoftmax positive"
  - select: ["log/f32/layout"]
    cause: "cancellation,low_accuracy,subnormal"
    classes: [{cause: "cancellation", wrong: 1100792, worst_ulps: 1786773504},
      {cause: "subnormal", wrong: 17685, worst_ulps: 1998748},
      {cause: "low_accuracy", wrong: 105734, worst_ulps: 14}]
    reason: "log has an absolute error of 1e-6, so that log(1) is not 0, soft_relu can be negative
      and logsoftmax positive"
  - select: ["tanh/bf16/values"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 252, worst_ulps: 127}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["tanh/bf16/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 1424, worst_ulps: 114}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["sigmoid/bf16/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 11, worst_ulps: 179}]
    reason: "exp is 0 from -87 down, where it is still a normal number, and so are logistic, swish
      and softmax"
  - select: ["sigmoid/bf16/layout"]
    cause: "subnormals=flush_outputs,strided_output"
    classes: [{cause: "strided_output", wrong: 2, nans: 2},
      {cause: "subnormals=flush_outputs", wrong: 783, worst_ulps: 2}]
    reason: "A strided logistic of NaN is 0"
  - select: ["sigmoid/f32/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 317, worst_ulps: 10676084}]
    reason: "exp is 0 from -87 down, where it is still a normal number, and so are logistic, swish
      and softmax"
  - select: ["sigmoid/f32/layout"]
    cause: "early_underflow,strided_output"
    classes: [{cause: "strided_output", wrong: 2, nans: 2},
      {cause: "early_underflow", wrong: 88127, worst_ulps: 8388390}]
    reason: "exp is 0 from -87 down, where it is still a normal number, and so are logistic, swish
      and softmax"
  - select: ["silu/bf16/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 526, worst_ulps: 1012}]
    reason: "exp is 0 from -87 down, where it is still a normal number, and so are logistic, swish
      and softmax"
  - select: ["silu/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 4480, worst_ulps: 117}]
    reason: "exp is 0 from -87 down, where it is still a normal number, and so are logistic, swish
      and softmax"
  - select: ["silu/f32/values"]
    cause: "early_underflow"
    classes: [{cause: "early_underflow", wrong: 322, worst_ulps: 64990018}]
    reason: "exp is 0 from -87 down, where it is still a normal number, and so are logistic, swish
      and softmax"
  - select: ["silu/f32/layout"]
    cause: "early_underflow"
    classes: [{cause: "early_underflow", wrong: 79320, worst_ulps: 49936300}]
    reason: "exp is 0 from -87 down, where it is still a normal number, and so are logistic, swish
      and softmax"
  - select: ["gelu/bf16/values", "gelu_tanh/bf16/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 506, worst_ulps: 128}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["gelu/bf16/layout", "gelu_tanh/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 4480, worst_ulps: 117}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["softplus/bf16/values"]
    cause: "subnormals=flush_outputs,narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 399, worst_ulps: 26792},
      {cause: "subnormals=flush_outputs", wrong: 13, worst_ulps: 457}]
    reason: "log has an absolute error of 1e-6, so that log(1) is not 0, soft_relu can be negative
      and logsoftmax positive"
  - select: ["softplus/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 783, worst_ulps: 2}]
    reason: "log has an absolute error of 1e-6, so that log(1) is not 0, soft_relu can be negative
      and logsoftmax positive"
  - select: ["softplus/f32/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 2962, worst_ulps: 1756693727}]
    reason: "log has an absolute error of 1e-6, so that log(1) is not 0, soft_relu can be negative
      and logsoftmax positive"
  - select: ["softplus/f32/layout"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 695678, worst_ulps: 1754230555}]
    reason: "log has an absolute error of 1e-6, so that log(1) is not 0, soft_relu can be negative
      and logsoftmax positive"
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
    reason: "The max and min reductions drop NaN, and stop at the largest finite value"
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
    reason: "The max and min reductions drop NaN, and stop at the largest finite value"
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
  - select: ["prod/bf16/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 2, worst_ulps: 64}]
    reason: "Whatever is written as bf16 loses its subnormals"
  - select: ["softmax/bf16/values"]
    cause: "narrow_intermediate,nan_lost,nonfinite_inputs"
    classes: [{cause: "nan_lost", wrong: 53, nans: 53},
      {cause: "nonfinite_inputs", wrong: 3, nans: 3},
      {cause: "narrow_intermediate", wrong: 24, worst_ulps: 9}]
    reason: "softmax and logsoftmax of a row with a NaN have numbers in them; bf16 softmax rounds
      the exponentials to bf16 before it divides"
  - select: ["softmax/bf16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 657, worst_ulps: 1}]
    reason: "bf16 softmax rounds the exponentials to bf16 before it divides"
  - select: ["softmax/f32/values"]
    cause: "nan_lost,negative_inputs"
    classes: [{cause: "nan_lost", wrong: 53, nans: 53},
      {cause: "negative_inputs", wrong: 5, worst_ulps: 584744, nans: 3}]
    reason: "softmax and logsoftmax of a row with a NaN have numbers in them; exp is 0 from -87
      down, where it is still a normal number, and so are logistic, swish and softmax"
  - select: ["log_softmax/bf16/values"]
    cause: "narrow_intermediate,nan_lost,nonfinite_inputs"
    classes: [{cause: "nan_lost", wrong: 53, nans: 53},
      {cause: "nonfinite_inputs", wrong: 3, nans: 3},
      {cause: "narrow_intermediate", wrong: 9, worst_ulps: 13769}]
    reason: "softmax and logsoftmax of a row with a NaN have numbers in them; log has an absolute
      error of 1e-6, so that log(1) is not 0, soft_relu can be negative and logsoftmax positive"
  - select: ["log_softmax/bf16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 14, worst_ulps: 13760}]
    reason: "log has an absolute error of 1e-6, so that log(1) is not 0, soft_relu can be negative
      and logsoftmax positive"
  - select: ["log_softmax/f32/values"]
    cause: "low_accuracy,nan_lost,nonfinite_inputs"
    classes: [{cause: "nan_lost", wrong: 53, nans: 53},
      {cause: "nonfinite_inputs", wrong: 3, nans: 3},
      {cause: "low_accuracy", wrong: 162, worst_ulps: 902360131}]
    reason: "softmax and logsoftmax of a row with a NaN have numbers in them; log has an absolute
      error of 1e-6, so that log(1) is not 0, soft_relu can be negative and logsoftmax positive"
  - select: ["log_softmax/f32/layout"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 514, worst_ulps: 901775360}]
    reason: "log has an absolute error of 1e-6, so that log(1) is not 0, soft_relu can be negative
      and logsoftmax positive"
  - select: ["layer_norm/bf16/layout"]
    cause: "stray_write"
    classes: [{cause: "stray_write", wrong: 20},
      {cause: "strided_output", wrong: 945, worst_ulps: 33437}]
    reason: "Layer normalization takes rows that have gaps between them for dense, and writes in the
      gaps"
  - select: ["layer_norm/f32/layout"]
    cause: "stray_write"
    classes: [{cause: "stray_write", wrong: 20},
      {cause: "strided_output", wrong: 946, worst_ulps: 2191276629}]
    reason: "Layer normalization takes rows that have gaps between them for dense, and writes in the
      gaps"
