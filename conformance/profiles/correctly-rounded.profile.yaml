# Every function gives the float that is nearest to its exact value.
format: dtcheck-profile
version: 1
rules:
  - select: [exp, exp2, expm1, log, log2, log10, log1p, rsqrt, pow, hypot, erf,
             sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, asinh, acosh, atanh,
             sigmoid, silu, gelu, gelu_tanh, softplus, logaddexp]
    max_ulp: 0.5
