format: dtcheck-profile
version: 1
rules:
  - select: matmul/f16/f16
    matmul_result: f32
    accumulator: {block: 8, fraction_bits: 13, promote_every: 128, rounding: nearest_even,
      cuts: sum, lanes: 2, join: halves, order: pairwise, least_exponent: -100, f8_as_f16: false}
  - select: matmul/f16/f32
    matmul_operands: narrowed
  - select: scaled_matmul
    accumulator: h100
