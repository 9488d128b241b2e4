# What an H100 forces on the `cuda` backend, and `cuda-emulated` copies. For Ada, or for B200, copy
# this file and name that card instead.
format: dtcheck-profile
version: 1
rules:
  - select:
      - scaled_matmul/f8e4m3fn/f8e4m3fn
      - scaled_matmul/f8e4m3fn/f8e5m2
      - scaled_matmul/f8e5m2/f8e4m3fn
    accumulator: h100
    reason: cuBLASLt multiplies these on the f8 tensor cores, which keep 13 fraction bits
