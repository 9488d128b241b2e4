# onnxruntime 1.32.0, on CPUExecutionProvider (AMD EPYC)
# These are its failures under --profile onnxruntime --threads 2.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 2
known:
  - select: ["cast/i16/f8e4m3fn/values", "cast/i16/f8e4m3fn/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 32, nans: 32}]
    reason: "A cast to f8e4m3fn that should not saturate gives 448 from 480 up to 496"
  - select: ["cast/i32/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 1796, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i32/bf16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 21570, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i32/f8e4m3fn/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 7, nans: 7}]
    reason: "A cast to f8e4m3fn that should not saturate gives 448 from 480 up to 496"
  - select: ["cast/i32/f8e4m3fn/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 877, nans: 877}]
    reason: "A cast to f8e4m3fn that should not saturate gives 448 from 480 up to 496"
  - select: ["cast/i32/f8e5m2/values"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 20, nans: 20}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/i32/f8e5m2/layout"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 879, nans: 879}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/i32/f8e8m0/values", "saturate_cast/i32/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 13, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i32/f8e8m0/layout", "saturate_cast/i32/f8e8m0/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 3452, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i64/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 10082, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i64/bf16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 52496, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i64/f8e4m3fn/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 9, nans: 9}]
    reason: "A cast to f8e4m3fn that should not saturate gives 448 from 480 up to 496"
  - select: ["cast/i64/f8e4m3fn/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 883, nans: 883}]
    reason: "A cast to f8e4m3fn that should not saturate gives 448 from 480 up to 496"
  - select: ["cast/i64/f8e5m2/values", "cast/i64/f8e5m2/layout"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 16, nans: 16}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/i64/f8e8m0/values", "saturate_cast/i64/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 117, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i64/f8e8m0/layout", "saturate_cast/i64/f8e8m0/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 18318, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u16/f8e4m3fn/values", "cast/u16/f8e4m3fn/layout", "cast/bf16/f8e4m3fn/values",
      "cast/bf16/f8e4m3fn/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 16, nans: 16}]
    reason: "A cast to f8e4m3fn that should not saturate gives 448 from 480 up to 496"
  - select: ["cast/u16/f8e5m2/values"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 4096, nans: 4096}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/u16/f8e5m2/layout"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 22320, nans: 22320}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/u32/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 1033, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u32/bf16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 18077, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u32/f8e4m3fn/values", "cast/f32/f8e4m3fn/values", "cast/f32/f8e4m3fn/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 4, nans: 4}]
    reason: "A cast to f8e4m3fn that should not saturate gives 448 from 480 up to 496"
  - select: ["cast/u32/f8e4m3fn/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 863, nans: 863}]
    reason: "A cast to f8e4m3fn that should not saturate gives 448 from 480 up to 496"
  - select: ["cast/u32/f8e5m2/values"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 15, nans: 15}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/u32/f8e5m2/layout"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 875, nans: 875}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/u32/f8e8m0/values", "saturate_cast/u32/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 16, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u32/f8e8m0/layout", "saturate_cast/u32/f8e8m0/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 887, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u64/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 5172, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u64/bf16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 55139, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u64/f8e4m3fn/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 3, nans: 3}]
    reason: "A cast to f8e4m3fn that should not saturate gives 448 from 480 up to 496"
  - select: ["cast/u64/f8e4m3fn/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 1722, nans: 1722}]
    reason: "A cast to f8e4m3fn that should not saturate gives 448 from 480 up to 496"
  - select: ["cast/u64/f8e5m2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 9, nans: 9}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/u64/f8e5m2/layout"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 859, nans: 859}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/u64/f8e8m0/values", "saturate_cast/u64/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 110, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u64/f8e8m0/layout", "saturate_cast/u64/f8e8m0/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 7023, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f16/i4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 5184, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f16/i4/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 25883, worst_ulps: 1}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f16/u4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 4096, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f16/u4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 32100, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f16/f8e4m3fn/values", "cast/f16/f8e4m3fn/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 128, nans: 128}]
    reason: "A cast to f8e4m3fn that should not saturate gives 448 from 480 up to 496"
  - select: ["cast/f16/f8e5m2/values"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 256, nans: 256}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/f16/f8e5m2/layout"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 4808, nans: 4808}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/f16/i2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 3328, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f16/i2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 18877, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f16/u2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 3072, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f16/u2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 22330, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/bf16/i4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 648, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/bf16/i4/layout"]
    cause: "overflow,off_by_one"
    classes: [{cause: "overflow", wrong: 930, worst_ulps: 15},
      {cause: "off_by_one", wrong: 5161, worst_ulps: 1}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/bf16/u4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 512, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/bf16/u4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 5250, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/bf16/f8e5m2/values", "cast/bf16/f8e5m2/layout"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 32, nans: 32}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/bf16/i2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 416, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/bf16/u2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 384, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f32/i4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 197, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f32/i4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 259761, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f32/u4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 152, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f32/u4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 197069, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f32/f8e5m2/values", "cast/f32/f8e5m2/layout"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 36, nans: 36}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf"
  - select: ["cast/f32/i2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 118, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f32/i2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 134320, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f32/u2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 112, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f32/u2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 161258, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f64/i4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 164, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f64/i4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 20764, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f64/u4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 127, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f64/u4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 13777, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f64/f16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 63942, worst_ulps: 1, nans: 2}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 63887, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 65717, worst_ulps: 1, nans: 2}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/bf16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 53530, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e4m3fn/values"]
    cause: "cast_via=f32,nan_lost"
    classes: [{cause: "cast_via=f32", wrong: 709, worst_ulps: 1, nans: 5},
      {cause: "nan_lost", wrong: 4, nans: 4}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice; A cast to f8e4m3fn that
      should not saturate gives 448 from 480 up to 496"
  - select: ["cast/f64/f8e4m3fn/layout"]
    cause: "cast_via=f32,nan_lost"
    classes: [{cause: "cast_via=f32", wrong: 15324, worst_ulps: 1, nans: 5},
      {cause: "nan_lost", wrong: 4, nans: 4}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice; A cast to f8e4m3fn that
      should not saturate gives 448 from 480 up to 496"
  - select: ["cast/f64/f8e5m2/values"]
    cause: "cast_via=f32,overflow"
    classes: [{cause: "overflow", wrong: 40, nans: 40},
      {cause: "cast_via=f32", wrong: 676, worst_ulps: 1}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf; A cast to a narrow
      float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e5m2/layout"]
    cause: "cast_via=f32,overflow"
    classes: [{cause: "overflow", wrong: 40, nans: 40},
      {cause: "cast_via=f32", wrong: 14535, worst_ulps: 1}]
    reason: "A cast to f8e5m2 gives NaN for some values that overflow to inf; A cast to a narrow
      float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e4m3fnuz/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 693, worst_ulps: 1, nans: 8}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e4m3fnuz/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 16344, worst_ulps: 1, nans: 8}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e5m2fnuz/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 647, worst_ulps: 1, nans: 8}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e5m2fnuz/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 13559, worst_ulps: 1, nans: 938}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e8m0/values", "saturate_cast/f64/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 418, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e8m0/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 15918, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/i2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 94, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f64/i2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 10279, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f64/u2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 91, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f64/u2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 12890, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e4m3fn/bool/values", "cast/f8e5m2/bool/values"]
    cause: "zero_inputs"
    classes: [{cause: "zero_inputs", wrong: 1, worst_ulps: 1}]
    reason: "A cast of an f8 to bool tests its bits, not its value"
  - select: ["cast/f8e4m3fn/bool/layout", "cast/f8e5m2/bool/layout"]
    cause: "zero_inputs"
    classes: [{cause: "zero_inputs", wrong: 861, worst_ulps: 1}]
    reason: "A cast of an f8 to bool tests its bits, not its value"
  - select: ["cast/f8e4m3fn/i4/values", "cast/f8e4m3fnuz/i4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 40, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e4m3fn/i4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 54324, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e4m3fn/u4/values", "cast/f8e4m3fnuz/u4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 28, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e4m3fn/u4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 42255, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e4m3fn/i2/values", "cast/f8e4m3fnuz/i2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 26, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e4m3fn/i2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 42580, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e4m3fn/u2/values", "cast/f8e4m3fnuz/u2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 24, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e4m3fn/u2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 38778, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e5m2/i4/values", "cast/f8e5m2fnuz/i4/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 16, worst_ulps: 1}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e5m2/i4/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 20658, worst_ulps: 1}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e5m2/u4/values", "cast/f8e5m2fnuz/u4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 12, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e5m2/u4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 19808, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e5m2/i2/values", "cast/f8e5m2fnuz/i2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 13, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e5m2/i2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 20631, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e5m2/u2/values", "cast/f8e5m2fnuz/u2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 12, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e5m2/u2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 17237, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e4m3fnuz/i4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 46767, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e4m3fnuz/u4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 30971, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e4m3fnuz/i2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 35380, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e4m3fnuz/u2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 33575, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e5m2fnuz/i4/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 20608, worst_ulps: 1}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e5m2fnuz/u4/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 19734, worst_ulps: 15}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e5m2fnuz/i2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 18914, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e5m2fnuz/u2/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 19812, worst_ulps: 3}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e8m0/bool/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 1, worst_ulps: 1}]
    reason: "A cast of an f8 to bool tests its bits, not its value"
  - select: ["cast/f8e8m0/bool/layout"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 869, worst_ulps: 1}]
    reason: "A cast of an f8 to bool tests its bits, not its value"
  - select: ["cast/f8e8m0/i4/values", "cast/f8e8m0/u4/values", "cast/f8e8m0/i2/values",
      "cast/f8e8m0/u2/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 1, worst_ulps: 1}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e8m0/i4/layout", "cast/f8e8m0/u4/layout"]
    cause: "zero_results"
    classes: [{cause: "zero_results", wrong: 2578, worst_ulps: 1}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e8m0/i2/layout"]
    cause: "zero_results"
    classes: [{cause: "zero_results", wrong: 1732, worst_ulps: 1}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["cast/f8e8m0/u2/layout"]
    cause: "zero_results"
    classes: [{cause: "zero_results", wrong: 876, worst_ulps: 1}]
    reason: "A cast from a float to a sub-byte integer rounds, where the other integer casts
      truncate"
  - select: ["saturate_cast/f64/f8e4m3fn/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 704, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["saturate_cast/f64/f8e4m3fn/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 14615, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["saturate_cast/f64/f8e5m2/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 676, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["saturate_cast/f64/f8e5m2/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 12942, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["saturate_cast/f64/f8e4m3fnuz/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 685, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["saturate_cast/f64/f8e4m3fnuz/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 14721, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["saturate_cast/f64/f8e5m2fnuz/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 639, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["saturate_cast/f64/f8e5m2fnuz/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 11982, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["saturate_cast/f64/f8e8m0/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 16863, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["saturate_cast/f8e5m2/f8e5m2/values"]
    cause: "nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 2, nans: 2}]
    reason: "A saturating cast from f8e5m2 to itself keeps inf"
  - select: ["saturate_cast/f8e5m2/f8e5m2/layout"]
    cause: "nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 3575, nans: 3575}]
    reason: "A saturating cast from f8e5m2 to itself keeps inf"
  - select: ["pow/i32/i32/values"]
    cause: "int_overflow=saturate,overflow"
    classes: [{cause: "overflow", wrong: 2070, worst_ulps: 4294967295},
      {cause: "int_overflow=saturate", wrong: 482, worst_ulps: 4294902015}]
    reason: "Integer Pow is computed in f64"
  - select: ["pow/i32/i32/layout"]
    cause: "int_overflow=saturate,overflow"
    classes: [{cause: "overflow", wrong: 140162, worst_ulps: 4294967295},
      {cause: "int_overflow=saturate", wrong: 41326, worst_ulps: 4012826879}]
    reason: "Integer Pow is computed in f64"
  - select: ["pow/i64/i64/values"]
    cause: "int_overflow=saturate,above_2^53"
    classes: [{cause: "above_2^53", wrong: 4397, worst_ulps: 1000000000000000000},
      {cause: "int_overflow=saturate", wrong: 1095, worst_ulps: 1000000000000000000}]
    reason: "Integer Pow is computed in f64"
  - select: ["pow/i64/i64/layout"]
    cause: "int_overflow=saturate,above_2^53"
    classes: [{cause: "above_2^53", wrong: 157645, worst_ulps: 1000000000000000000},
      {cause: "int_overflow=saturate", wrong: 38944, worst_ulps: 1000000000000000000}]
    reason: "Integer Pow is computed in f64"
  - select: ["sign/f16/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 2046, nans: 2046}]
    reason: "Sign of an f16 or bf16 NaN is 0"
  - select: ["sign/f16/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 9649, nans: 9649}]
    reason: "Sign of an f16 or bf16 NaN is 0"
  - select: ["sign/bf16/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 254, nans: 254}]
    reason: "Sign of an f16 or bf16 NaN is 0"
  - select: ["sign/bf16/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 1802, nans: 1802}]
    reason: "Sign of an f16 or bf16 NaN is 0"
  - select: ["where/f16/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 28}]
    reason: "Where turns -0 into +0"
  - select: ["where/f16/layout"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 1855}]
    reason: "Where turns -0 into +0"
  - select: ["where/f32/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 25}]
    reason: "Where turns -0 into +0"
  - select: ["where/f32/layout"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 1887}]
    reason: "Where turns -0 into +0"
  - select: ["where/f64/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 30}]
    reason: "Where turns -0 into +0"
  - select: ["where/f64/layout"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 3730}]
    reason: "Where turns -0 into +0"
  - select: ["trunc_divide/i32/i32/values", "trunc_divide/i64/i64/values"]
    cause: "crash:SIGFPE"
    classes: [{cause: "crash:SIGFPE", wrong: 1}]
    reason: "Integer Div dies on a zero divisor, and on the least integer over -1"
  - select: ["sin/f64/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 413, worst_ulps: 1000000000000000000}]
    reason: "f64 Sin and Cos lose every digit beside their zeros"
  - select: ["sin/f64/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 5736, worst_ulps: 564}]
    reason: "f64 Sin and Cos lose every digit beside their zeros"
  - select: ["cos/f64/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 314, worst_ulps: 1000000000000000000}]
    reason: "f64 Sin and Cos lose every digit beside their zeros"
  - select: ["cos/f64/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 1356, worst_ulps: 53}]
    reason: "f64 Sin and Cos lose every digit beside their zeros"
  - select: ["tanh/f32/values"]
    cause: "subnormals=flush_inputs,low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 63, worst_ulps: 100},
      {cause: "subnormals=flush_inputs", wrong: 11, worst_ulps: 85}]
    reason: "f32 Tanh is up to 100 ulps off for the tiniest inputs"
  - select: ["tanh/f32/layout"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 17915, worst_ulps: 95}]
    reason: "f32 Tanh is up to 100 ulps off for the tiniest inputs"
  - select: ["tanh/f64/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 1, worst_ulps: 7}]
    reason: "f64 Tanh reaches 1 too early, and is 7 ulps off there"
  - select: ["sigmoid/f16/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 129, worst_ulps: 2}]
    reason: "Sigmoid, and so Swish, has a small absolute error but no relative accuracy below zero"
  - select: ["sigmoid/f16/layout"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 1730, worst_ulps: 1}]
    reason: "Sigmoid, and so Swish, has a small absolute error but no relative accuracy below zero"
  - select: ["sigmoid/f32/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 2837, worst_ulps: 865864699}]
    reason: "Sigmoid, and so Swish, has a small absolute error but no relative accuracy below zero"
  - select: ["sigmoid/f32/layout"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 707767, worst_ulps: 848170144}]
    reason: "Sigmoid, and so Swish, has a small absolute error but no relative accuracy below zero"
  - select: ["sigmoid/f64/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 2073, worst_ulps: 1000000000000000000}]
    reason: "Sigmoid, and so Swish, has a small absolute error but no relative accuracy below zero"
  - select: ["sigmoid/f64/layout"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "early_underflow", wrong: 19921, worst_ulps: 1000000000000000000},
      {cause: "low_accuracy", wrong: 17256, worst_ulps: 7562408525017}]
    reason: "Sigmoid, and so Swish, has a small absolute error but no relative accuracy below zero"
  - select: ["silu/f16/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 868, worst_ulps: 24}]
    reason: "Sigmoid, and so Swish, has a small absolute error but no relative accuracy below zero"
  - select: ["silu/f16/layout"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 4383, worst_ulps: 8}]
    reason: "Sigmoid, and so Swish, has a small absolute error but no relative accuracy below zero"
  - select: ["silu/f32/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 2837, worst_ulps: 898033691}]
    reason: "Sigmoid, and so Swish, has a small absolute error but no relative accuracy below zero"
  - select: ["silu/f32/layout"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 636093, worst_ulps: 875067014}]
    reason: "Sigmoid, and so Swish, has a small absolute error but no relative accuracy below zero"
  - select: ["silu/f64/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 2079, worst_ulps: 1000000000000000000}]
    reason: "Sigmoid, and so Swish, has a small absolute error but no relative accuracy below zero"
  - select: ["silu/f64/layout"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "early_underflow", wrong: 18989, worst_ulps: 1000000000000000000},
      {cause: "low_accuracy", wrong: 18129, worst_ulps: 7089757992204}]
    reason: "Sigmoid, and so Swish, has a small absolute error but no relative accuracy below zero"
  - select: ["gelu_tanh/f64/values"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "early_underflow", wrong: 4, worst_ulps: 1000000000000000000},
      {cause: "low_accuracy", wrong: 3179, worst_ulps: 10092891219}]
    reason: "f64 Gelu with tanh has only the accuracy of f32"
  - select: ["gelu_tanh/f64/layout"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 71803, worst_ulps: 6039118508}]
    reason: "f64 Gelu with tanh has only the accuracy of f32"
  - select: ["sum/i64/values"]
    cause: "above_2^53"
    classes: [{cause: "above_2^53", wrong: 128, worst_ulps: 1000000000000000000}]
    reason: "i64 ReduceSum adds in f64"
  - select: ["max/f16/values", "min/f16/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 306, nans: 306}]
    reason: "ReduceMax and ReduceMin drop NaN"
  - select: ["max/f16/layout", "min/f16/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 771, nans: 771}]
    reason: "ReduceMax and ReduceMin drop NaN"
  - select: ["max/f32/values", "max/f64/values", "min/f32/values", "min/f64/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 318, nans: 318}]
    reason: "ReduceMax and ReduceMin drop NaN"
  - select: ["max/f32/layout", "min/f32/layout"]
    cause: "unaligned,nan_lost"
    classes: [{cause: "nan_lost", wrong: 771, nans: 771},
      {cause: "unaligned", wrong: 4, nans: 4}]
    reason: "ReduceMax and ReduceMin drop NaN"
  - select: ["max/f64/layout", "min/f64/layout"]
    cause: "unaligned,nan_lost"
    classes: [{cause: "nan_lost", wrong: 393, nans: 393},
      {cause: "unaligned", wrong: 2, nans: 2}]
    reason: "ReduceMax and ReduceMin drop NaN"
  - select: ["matmul/i8/i8/layout", "matmul/u8/u8/layout", "matmul/u8/i8/layout"]
    cause: "not_written"
    classes: [{cause: "not_written", wrong: 24, worst_ulps: 1515870811}]
    reason: "MatMulInteger leaves its output unwritten when the inner axis is empty"
  - select: ["matmul/u32/u32/layout", "matmul/u64/u64/layout"]
    cause: "error"
    classes: [{cause: "error", wrong: 12}]
    reason: "MatMul of u32 or u64 fails when the inner axis is empty"
  - select: ["scaled_matmul/i8/i8/f32/layout", "scaled_matmul/u8/i8/f32/layout"]
    cause: "empty"
    classes: [{cause: "empty", wrong: 672, worst_ulps: 1265446188}]
    reason: "MatMulInteger leaves its output unwritten when the inner axis is empty"
  - select: ["scaled_matmul/i8/i8/bf16/layout", "scaled_matmul/u8/i8/bf16/layout"]
    cause: "empty"
    classes: [{cause: "empty", wrong: 672, worst_ulps: 19309}]
    reason: "MatMulInteger leaves its output unwritten when the inner axis is empty"
  - select: ["scaled_matmul/i8/i8/f16/layout", "scaled_matmul/u8/i8/f16/layout"]
    cause: "empty"
    classes: [{cause: "empty", wrong: 672, nans: 672}]
    reason: "MatMulInteger leaves its output unwritten when the inner axis is empty"
  - select: ["argmax/f16/values"]
    cause: "nan_inputs"
    classes: [{cause: "nan_inputs", wrong: 390, worst_ulps: 30}]
    reason: "ArgMax and ArgMin pass over a NaN"
  - select: ["argmax/f32/values"]
    cause: "nan_inputs"
    classes: [{cause: "nan_inputs", wrong: 402, worst_ulps: 31}]
    reason: "ArgMax and ArgMin pass over a NaN"
  - select: ["argmax/f64/values"]
    cause: "nan_inputs"
    classes: [{cause: "nan_inputs", wrong: 402, worst_ulps: 34}]
    reason: "ArgMax and ArgMin pass over a NaN"
  - select: ["argmin/f16/values"]
    cause: "nan_inputs"
    classes: [{cause: "nan_inputs", wrong: 390, worst_ulps: 29}]
    reason: "ArgMax and ArgMin pass over a NaN"
  - select: ["argmin/f32/values"]
    cause: "nan_inputs"
    classes: [{cause: "nan_inputs", wrong: 402, worst_ulps: 32}]
    reason: "ArgMax and ArgMin pass over a NaN"
  - select: ["argmin/f64/values"]
    cause: "nan_inputs"
    classes: [{cause: "nan_inputs", wrong: 402, worst_ulps: 33}]
    reason: "ArgMax and ArgMin pass over a NaN"
  - select: ["prod/i64/values"]
    cause: "above_2^53"
    classes: [{cause: "above_2^53", wrong: 119, worst_ulps: 1000000000000000000}]
    reason: "i64 ReduceProd multiplies in f64"
  - select: ["prod/i64/layout"]
    cause: "above_2^53"
    classes: [{cause: "above_2^53", wrong: 1147, worst_ulps: 1000000000000000000}]
    reason: "i64 ReduceProd multiplies in f64"
  - select: ["log_softmax/f64/values"]
    cause: "nan_lost,wrong_values"
    classes: [{cause: "nan_lost", wrong: 67, nans: 67},
      {cause: "wrong_values", wrong: 43, nans: 43}]
    reason: "f64 LogSoftmax of a row with a NaN has numbers in it"
  - select: ["logsumexp/f16/values", "logsumexp/f32/values", "logsumexp/f64/values"]
    cause: "nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 2, nans: 2}]
    reason: "ReduceLogSumExp is -inf for a row that starts with -inf and whose other elements lie
      far below zero"
