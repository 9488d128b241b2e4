# What torchao does on purpose.
format: dtcheck-profile
version: 1
rules:
  - select: ["quantize*/*/*int8", "quantize*/*/[iu][0-9]*"]
    quantize: reciprocal
    reason: quantize_affine multiplies by the reciprocal of the scale
  - select: ["quantize*/f32/*/f16", "quantize*/f32/*/bf16"]
    quantize_precision: f32
    reason: an f32 input times a 16-bit scale is f32
  - select: nvfp4_dequantize
    nvfp4_order: scales_first
    reason: it multiplies the two scales first
  - select: ["choose_qparams/*/*int8", "choose_qparams/*/[iu][0-9]*"]
    qparams_divisor: 127.5
    reason: a symmetric scale spreads the magnitude over half of all the steps
  - select: ["choose_qparams/*/*int8", "choose_qparams/*/[iu][0-9]*"]
    qparams_zero: positive
    reason: choose_qparams_affine gives all-zero input the least normal number as its scale
