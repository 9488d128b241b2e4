# array_api array_api_strict 2.6.1, on array_api_strict.Device('CPU_DEVICE') (AMD EPYC)
# These are its failures under --profile array_api.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 1
known:
  - select: ["divide/c64/c64/values", "divide/c128/c128/values"]
    cause: "subnormal"
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/c64/c64/layout", "divide/c128/c128/layout"]
    cause: "subnormals=flush_inputs"
    reason: "Complex zero divided by a subnormal is NaN"
