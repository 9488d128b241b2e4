# ggml 0.12.0, on CPU with SSE3 LLAMAFILE OPENMP REPACK (AMD EPYC)
# These are its failures under --profile ggml --threads 2.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 2
known:
  - select: ["sign/f16/values", "relu/f16/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 2046, nans: 2046}]
    reason: "sign, relu and clamp drop NaN"
  - select: ["sign/f16/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 9499, nans: 9499}]
    reason: "sign, relu and clamp drop NaN"
  - select: ["sign/bf16/values", "relu/bf16/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 254, nans: 254}]
    reason: "sign, relu and clamp drop NaN"
  - select: ["sign/bf16/layout", "relu/bf16/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 1775, nans: 1775}]
    reason: "sign, relu and clamp drop NaN"
  - select: ["sign/f32/values", "relu/f32/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 52, nans: 52}]
    reason: "sign, relu and clamp drop NaN"
  - select: ["sign/f32/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 44794, nans: 44794}]
    reason: "sign, relu and clamp drop NaN"
  - select: ["round/f16/values"]
    cause: "rounding=ties_away"
    classes: [{cause: "rounding=ties_away", wrong: 1024, worst_ulps: 15360}]
    reason: "round takes ties away from zero"
  - select: ["round/f16/layout"]
    cause: "rounding=ties_away"
    classes: [{cause: "rounding=ties_away", wrong: 2554, worst_ulps: 4}]
    reason: "round takes ties away from zero"
  - select: ["round/bf16/values"]
    cause: "rounding=ties_away"
    classes: [{cause: "rounding=ties_away", wrong: 128, worst_ulps: 16256}]
    reason: "round takes ties away from zero"
  - select: ["round/bf16/layout"]
    cause: "rounding=ties_away"
    classes: [{cause: "rounding=ties_away", wrong: 850, worst_ulps: 2}]
    reason: "round takes ties away from zero"
  - select: ["round/f32/values"]
    cause: "rounding=ties_away"
    classes: [{cause: "rounding=ties_away", wrong: 197, worst_ulps: 1065353216}]
    reason: "round takes ties away from zero"
  - select: ["round/f32/layout"]
    cause: "rounding=ties_away"
    classes: [{cause: "rounding=ties_away", wrong: 89461, worst_ulps: 1048576}]
    reason: "round takes ties away from zero"
  - select: ["relu/f16/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 6893, nans: 6893}]
    reason: "sign, relu and clamp drop NaN"
  - select: ["relu/f32/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 62678, nans: 62678}]
    reason: "sign, relu and clamp drop NaN"
  - select: ["clip/f16/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 1005, nans: 1005}]
    reason: "sign, relu and clamp drop NaN"
  - select: ["clip/f16/scalar/values", "clip/f32/scalar/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 18, nans: 18}]
    reason: "sign, relu and clamp drop NaN"
  - select: ["clip/f32/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 1409, nans: 1409}]
    reason: "sign, relu and clamp drop NaN"
  - select: ["expm1/f16/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 1}]
    reason: "expm1 is exp(x) - 1, which cancels near 0"
  - select: ["expm1/f16/layout"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 920}]
    reason: "expm1 is exp(x) - 1, which cancels near 0"
  - select: ["expm1/bf16/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 27776, worst_ulps: 13183}]
    reason: "expm1 is exp(x) - 1, which cancels near 0"
  - select: ["expm1/bf16/layout"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 94920, worst_ulps: 13183}]
    reason: "expm1 is exp(x) - 1, which cancels near 0"
  - select: ["expm1/f32/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 962, worst_ulps: 864026623}]
    reason: "expm1 is exp(x) - 1, which cancels near 0"
  - select: ["expm1/f32/layout"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 259512, worst_ulps: 814864682}]
    reason: "expm1 is exp(x) - 1, which cancels near 0"
  - select: ["sigmoid/bf16/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 7, worst_ulps: 24}]
    reason: "sigmoid and silu are 0 below -88.7, where exp(-x) overflows"
  - select: ["sigmoid/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 920, worst_ulps: 2}]
    reason: "sigmoid and silu are 0 below -88.7, where exp(-x) overflows"
  - select: ["sigmoid/f32/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 244, worst_ulps: 2097151}]
    reason: "sigmoid and silu are 0 below -88.7, where exp(-x) overflows"
  - select: ["sigmoid/f32/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 80575, worst_ulps: 944474}]
    reason: "sigmoid and silu are 0 below -88.7, where exp(-x) overflows"
  - select: ["silu/f32/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 246, worst_ulps: 45183509}]
    reason: "sigmoid and silu are 0 below -88.7, where exp(-x) overflows"
  - select: ["silu/f32/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 62682, worst_ulps: 43792053}]
    reason: "sigmoid and silu are 0 below -88.7, where exp(-x) overflows"
  - select: ["gelu_tanh/f32/values"]
    cause: "narrower_float"
    classes: [{cause: "narrower_float", wrong: 4989, worst_ulps: 855948530}]
    reason: "gelu of an f32 comes from a table of f16"
  - select: ["gelu_tanh/f32/layout"]
    cause: "narrower_float"
    classes: [{cause: "narrower_float", wrong: 1413904, worst_ulps: 679000545}]
    reason: "gelu of an f32 comes from a table of f16"
  - select: ["softplus/f16/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 3, worst_ulps: 1}]
    reason: "softplus is log(1 + exp(x)), which is 0 from -17 down"
  - select: ["softplus/bf16/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 370, worst_ulps: 13156}]
    reason: "softplus is log(1 + exp(x)), which is 0 from -17 down"
  - select: ["softplus/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 920, worst_ulps: 2}]
    reason: "softplus is log(1 + exp(x)), which is 0 from -17 down"
  - select: ["softplus/f32/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 2805, worst_ulps: 864026623}]
    reason: "softplus is log(1 + exp(x)), which is 0 from -17 down"
  - select: ["softplus/f32/layout"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 662158, worst_ulps: 851352960}]
    reason: "softplus is log(1 + exp(x)), which is 0 from -17 down"
  - select: ["mx_quantize/bf16/f4e2m1/values", "mx_quantize/bf16/f4e2m1/layout"]
    cause: "scale_wraps"
    classes: [{cause: "scale_wraps", wrong: 302, worst_ulps: 254, nans: 11}]
    reason: "The MXFP4 scale of a block below 2^-125 wraps around, to as much as the NaN byte 255"
  - select: ["mx_quantize/f32/f4e2m1/values", "mx_quantize/f32/f4e2m1/layout"]
    cause: "scale_wraps,rounded_logarithm"
    classes: [{cause: "scale_wraps", wrong: 128, worst_ulps: 254, nans: 3},
      {cause: "rounded_logarithm", wrong: 4548, worst_ulps: 2}]
    reason: "The MXFP4 scale of a block below 2^-125 wraps around, to as much as the NaN byte 255;
      The MXFP4 scale is twice too large just below a power of two, where log2f rounds up"
  - select: ["block_quantize/bf16/mxfp4/values", "block_quantize/bf16/mxfp4/layout"]
    cause: "scale_wraps"
    classes: [{cause: "scale_wraps", wrong: 120}]
    reason: "The MXFP4 scale of a block below 2^-125 wraps around, to as much as the NaN byte 255"
  - select: ["block_quantize/f32/mxfp4/values"]
    cause: "scale_wraps"
    classes: [{cause: "scale_wraps", wrong: 122}]
    reason: "The MXFP4 scale of a block below 2^-125 wraps around, to as much as the NaN byte 255"
  - select: ["argmax/f32/values"]
    cause: "last_extreme,nan_inputs"
    classes: [{cause: "last_extreme", wrong: 184, worst_ulps: 571},
      {cause: "nan_inputs", wrong: 722, worst_ulps: 31}]
    reason: "argmax gives the last of equal maxima; argmax forgets all that comes before a NaN"
  - select: ["argmax/f32/layout"]
    cause: "last_extreme"
    classes: [{cause: "last_extreme", wrong: 2131, worst_ulps: 143}]
    reason: "argmax gives the last of equal maxima"
  - select: ["nvfp4_quantize/bf16/f4e2m1/values", "nvfp4_quantize/f32/f4e2m1/values"]
    cause: "zeroed"
    classes: [{cause: "zeroed", wrong: 442}]
    reason: "The NVFP4 encoder turns an element far above its range into 0"
