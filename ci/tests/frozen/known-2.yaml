# Drafted by dtcheck for reference 0.1.0 on x86_64.
format: dtcheck-known
version: 2
known:
  - select: "cast/u8/f8e5m2/values"
    cause: "rounding=toward_zero"
    classes:
      - {cause: "rounding=toward_zero", wrong: 114, worst_ulps: 1}
    reason: "It truncates instead of rounding to nearest."
  - select: "cast/f6e2m3/f4e2m1/values"
    cause: "rounding=toward_zero"
    classes:
      - {cause: "rounding=toward_zero", wrong: 20, worst_ulps: 1}
    reason: "It truncates instead of rounding to nearest."
  - select: "promote/i8/c64/values"
    cause: "rounding=toward_zero"
    classes:
      - {cause: "rounding=toward_zero", wrong: 106, worst_ulps: 1}
    reason: "It truncates instead of rounding to nearest."
