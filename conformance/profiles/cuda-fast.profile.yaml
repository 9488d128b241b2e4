# f32 under nvcc's --use_fast_math, from the tables of the CUDA Programming Guide. Those count from
# the rounded result, so each bound in ulps is 0.5 more here.
# The guide gives no figure for __tanf or __powf, which keep the specification's bounds.
# The flag also flushes subnormals: declare that in a copy of this file.
format: dtcheck-profile
version: 1
rules:
  - select: exp/f32
    max_ulp: 2.5
    ulp_growth: 1.173
  - select: log/f32
    max_ulp: 3.5
    abs_error: 2^-21.41
    abs_error_domain: [0.5, 2]
  - select: log2/f32
    max_ulp: 2.5
    abs_error: 2^-22
    abs_error_domain: [0.5, 2]
  - select: log10/f32
    max_ulp: 3.5
    abs_error: 2^-24
    abs_error_domain: [0.5, 2]
  - select: sin/f32
    abs_error: 2^-21.41
    domain: [-pi, pi]
  - select: cos/f32
    abs_error: 2^-21.19
    domain: [-pi, pi]
  - select: tanh/f32
    max_ulp: 2^13
    reason: a relative error of 2^-11
  - select: [divide/f32/f32, divide/f32/scalar]
    max_ulp: 2.5
    domain: [-2^126, 2^126]
  - select: [reciprocal/f32, sqrt/f32, expm1/f32, log1p/f32]
    max_ulp: 1.5
  - select: [exp2/f32, rsqrt/f32, asin/f32, acos/f32, atan/f32, cosh/f32, erf/f32]
    max_ulp: 2.5
  - select: [atan2/f32/f32, hypot/f32/f32, sinh/f32, asinh/f32, atanh/f32]
    max_ulp: 3.5
