# What Metal forces on the `mps` backend. Its own kernels work round the GPU's flushing of
# subnormals, but it has no say in those of MetalPerformanceShaders.
format: dtcheck-profile
version: 1
rules:
  - select: [matmul/f32/f32, matmul/bf16/bf16, matmul/bf16/f32, matmul/f32/bf16]
    subnormals: flush_both
    reason: MetalPerformanceShaders multiplies in f32, whose subnormals the GPU flushes
  - select: [matmul/f16/f32, matmul/f32/f16]
    subnormals: flush_outputs
    reason: the same, but a subnormal f16 operand is normal in f32, and is kept
