format: dtcheck-profile
version: 1
rules:
  - select: matmul
    matmul_result: f32
    matmul_operands: narrowed
    reason: ggml_mul_mat gives f32, and first rounds the activations to the dtype of the weights
  - select: [mx_quantize, mx_dequantize, nvfp4_quantize, nvfp4_dequantize]
    f4_zero: positive
    reason: its table of f4 values holds integers, so code 8 is +0
  - select: [mx_quantize, nvfp4_quantize]
    rounding: ties_toward_zero
    reason: the encoder takes the first of the nearest codes
  - select: mx_quantize
    mx_scale: floor
  - select: mx_dequantize
    e8m0_top: number
    reason: it has no NaN scale
  - select: nvfp4_dequantize
    nvfp4_scale: unsigned
    reason: its block scale is an unsigned e4m3
