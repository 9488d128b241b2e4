# array_api array_api_strict 2.6.1, on array_api_strict.Device('CPU_DEVICE') (AMD EPYC)
# These are its failures under --profile array_api --threads 2.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 2
known:
  - select: ["divide/c64/c64/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 15, nans: 15}]
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/c64/c64/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 1286, nans: 1286}]
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/c128/c128/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 19, nans: 19}]
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/c128/c128/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 3075, nans: 3075}]
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["clip/f32/scalar/values"]
    cause: "error"
    classes: [{cause: "error", wrong: 1}]
    reason: "clip compares an f32 limit with a host scalar in f64, and so refuses equal limits"
