# From the table of accuracy in the WebGPU Shading Language. It defines tan, pow and the hyperbolic
# functions by formulas, with no figure, so they keep the specification's bounds.
# It also allows flushing and an unfused fma: declare those in a copy of this file.
format: dtcheck-profile
version: 1
rules:
  - select: [exp/f32, exp2/f32]
    max_ulp: 3
    ulp_growth: 2
  - select: [log/f32, log2/f32]
    max_ulp: 3
    abs_error: 2^-21
    abs_error_domain: [0.5, 2]
  - select: [sin/f32, cos/f32]
    abs_error: 2^-11
    domain: [-pi, pi]
  - select: asin/f32
    abs_error: 6.81e-5
  - select: acos/f32
    abs_error: 6.77e-5
  - select: [atan/f32, atan2/f32/f32]
    max_ulp: 4096
  - select: tanh/f32
    abs_error: 1e-5
  - select: [divide/f32/f32, divide/f32/scalar, reciprocal/f32]
    max_ulp: 2.5
    domain: [-2^126, 2^126]

  - select: [exp/f16, exp2/f16]
    max_ulp: 1
    ulp_growth: 2
  - select: [log/f16, log2/f16]
    max_ulp: 3
    abs_error: 2^-7
    abs_error_domain: [0.5, 2]
  - select: [sin/f16, cos/f16]
    abs_error: 2^-7
    domain: [-pi, pi]
  - select: [asin/f16, acos/f16]
    abs_error: 3.91e-3
  - select: [atan/f16, atan2/f16/f16]
    max_ulp: 5
  - select: tanh/f16
    abs_error: 1e-5
  - select: [divide/f16/f16, divide/f16/scalar, reciprocal/f16]
    max_ulp: 2.5
    domain: [-2^14, 2^14]

  - select: [rsqrt/f32, rsqrt/f16]
    max_ulp: 2
  - select: [sqrt/f32, sqrt/f16]
    max_ulp: 6.5
    reason: 1 / rsqrt(x), where 2 ulps of rsqrt may be 4 of the result
