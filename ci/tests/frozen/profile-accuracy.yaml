format: dtcheck-profile
version: 1
rules:
  - select: sigmoid
    max_ulp: 0.5
    abs_error: 2^-2
    abs_error_domain: [-pi, inf]
  - select: hypot/f64
    max_ulp: 0.75
    ulp_growth: 1e-320
    domain: [-1e300, 1e300]
