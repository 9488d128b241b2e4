# What torchao does on purpose.
format: dtcheck-profile
version: 1
rules:
  - select: ["quantize*/*/*int8", "quantize*/*/[iu][0-9]*"]
    quantize: reciprocal
    reason: quantize_affine multiplies by the reciprocal of the scale
  - select: nvfp4_dequantize
    nvfp4_order: scales_first
    reason: it multiplies the two scales first
  - select: ["choose_qparams/*/*int8", "choose_qparams/*/[iu][0-9]*"]
    qparams_divisor: 127.5
    reason: a symmetric scale spreads the magnitude over half of all the steps
