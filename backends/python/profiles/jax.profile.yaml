# What JAX does on purpose, on the CPU.
format: dtcheck-profile
version: 1
rules:
  - promotion: jax
    reason: its own lattice, in which an integer never widens a float
  - select: ["*/bf16", "*/f32", "*/f64", "*/c64", "*/c128"]
    subnormals: flush_both
    reason: XLA runs with the CPU's flush-to-zero and denormals-are-zero modes on
  - select: [cast, negative, abs, where, "logical_*/bf16", copysign, nextafter]
    subnormals: keep
    reason: these move or test bits, which the modes do not touch
  - select: [expm1, sin, tan, atan, tanh/bf16, tanh/f32]
    subnormals: keep
    reason: these return a tiny input as it is
  - select: [cast/bf16/f64, cast/bf16/c128, cast/f32/bool, cast/f32/f64, cast/f32/c128,
      cast/f64/bool, cast/c64/bool, cast/c64/f64, cast/c64/c128, cast/c128/bool]
    subnormals: flush_inputs
    reason: these casts are floating-point instructions
  - select: [cast/f64/bf16, cast/f64/f32, cast/f64/c64, cast/c128/bf16, cast/c128/f32,
      cast/c128/c64]
    subnormals: flush_outputs
    reason: these casts are floating-point instructions
  - select: scaled_matmul
    subnormals: keep
    reason: the narrower operands are widened first, and their subnormals are normal in f32
  - select: ["sum/f[48]e*", "prod/f[48]e*", "cumulative_sum/f[48]e*", "cumulative_sum/*f16"]
    accumulate: narrow
    reason: only f16 and bf16 are widened for a sum or a product, and nothing is for a scan
  - select: matmul
    int_matmul: operand
