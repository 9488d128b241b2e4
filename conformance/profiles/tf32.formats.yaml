# TensorFloat-32: the exponent of f32 and the mantissa of f16. An element is these 19 bits, in the
# low bits of four bytes; shift it left by 13 to get the f32 of the same value.
format: dtcheck-formats
version: 1
formats:
  - {name: tf32, exponent_bits: 8, mantissa_bits: 10, specials: ieee}
