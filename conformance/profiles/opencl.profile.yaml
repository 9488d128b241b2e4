# The limits that Khronos's conformance tests enforce on OpenCL's full profile.
# A device may also flush f32 subnormals: declare that in a copy of this file.
format: dtcheck-profile
version: 1
rules:
  - select: [log1p/f32, log1p/f64, rsqrt/f32, rsqrt/f64]
    max_ulp: 2
  - select: [divide/f32/f32, divide/f32/scalar, reciprocal/f32]
    max_ulp: 2.5
  - select: [exp/f32, exp2/f32, expm1/f32, log/f32, log2/f32, log10/f32, sqrt/f32,
             exp/f64, exp2/f64, expm1/f64, log/f64, log2/f64, log10/f64]
    max_ulp: 3
  - select: [sin/f32, cos/f32, asin/f32, acos/f32, sinh/f32, cosh/f32, asinh/f32, acosh/f32,
             sin/f64, cos/f64, asin/f64, acos/f64, sinh/f64, cosh/f64, asinh/f64, acosh/f64,
             hypot/f32/f32, hypot/f64/f64]
    max_ulp: 4
  - select: [tan/f32, atan/f32, tanh/f32, atanh/f32, tan/f64, atan/f64, tanh/f64, atanh/f64]
    max_ulp: 5
  - select: [atan2/f32/f32, atan2/f64/f64]
    max_ulp: 6
  - select: [erf/f32, erf/f64, pow/f32/f32, pow/f64/f64]
    max_ulp: 16

  - select: rsqrt/f16
    max_ulp: 1
  - select: [exp/f16, exp2/f16, expm1/f16, log/f16, log2/f16, log10/f16, log1p/f16,
             sin/f16, cos/f16, asin/f16, acos/f16, atan/f16, atan2/f16/f16, hypot/f16/f16,
             sinh/f16, cosh/f16, tanh/f16, asinh/f16, acosh/f16, atanh/f16]
    max_ulp: 2
  - select: tan/f16
    max_ulp: 2.5
  - select: [erf/f16, pow/f16/f16]
    max_ulp: 4
