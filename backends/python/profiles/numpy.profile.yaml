# What numpy and ml_dtypes do on purpose.
format: dtcheck-profile
version: 1
rules:
  - select: [sum/f16, "sum/f[468]e*", sum/bf16, "mean/f[468]e*", mean/bf16]
    accumulate: narrow
    reason: the accumulator has the result's dtype, unless the caller names another
  - select: ["cumulative_sum/*f16", "cumulative_sum/f[468]e*", "prod/*f16", "prod/f[468]e*"]
    accumulate: narrow
    reason: the same holds for scans and products
  - select: matmul
    int_matmul: operand
  - select: [matmul/bf16, "matmul/f[468]e*"]
    matmul_result: f32
    reason: ml_dtypes leaves its products to numpy's f32 loop
