# What PyTorch does on purpose, on the CPU.
format: dtcheck-profile
version: 1
rules:
  - promotion: torch
    reason: 0-d tensors are weak, unsigned sums are i64, and u16, u32 and u64 do not mix
  - select: quantize
    quantize: reciprocal
    reason: the kernels multiply by the reciprocal of the scale
  - select: choose_qparams
    qparams_divisor: 127.5
    qparams_zero: epsilon
    reason: the observers centre a symmetric range between two codes, and keep a scale from being tiny
  - select: matmul
    int_matmul: operand
