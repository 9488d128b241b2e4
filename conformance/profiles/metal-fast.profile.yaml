# f32 under Metal's fast math, which is its default, from the Metal Shading Language Specification.
# That defines tan, atan2, log10, pow and the hyperbolic functions by formulas, with no figure, so
# they keep the specification's bounds.
# A device may also flush subnormals: declare that in a copy of this file.
format: dtcheck-profile
version: 1
rules:
  - select: [exp/f32, exp2/f32]
    max_ulp: 3
    ulp_growth: 2
  - select: log/f32
    max_ulp: 3
    abs_error: 2^-21
    abs_error_domain: [0.5, 2]
  - select: log2/f32
    max_ulp: 2
    abs_error: 2^-22
    abs_error_domain: [0.5, 2]
  - select: [sin/f32, cos/f32]
    abs_error: 2^-13
    domain: [-pi, pi]
  - select: [asin/f32, acos/f32, atan/f32]
    max_ulp: 5
  - select: rsqrt/f32
    max_ulp: 2
  - select: sqrt/f32
    max_ulp: 4.5
    reason: x * rsqrt(x), where 2 ulps of rsqrt may be 4 of the result
  - select: reciprocal/f32
    max_ulp: 1
    domain: [-2^126, 2^126]
  - select: [divide/f32/f32, divide/f32/scalar]
    max_ulp: 2.5
    domain: [-2^126, 2^126]
