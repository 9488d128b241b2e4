# jax 0.10.2, on cpu (AMD EPYC)
# These are its failures under --profile jax --threads 2.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 2
known:
  - select: ["cast/i32/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 1796, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i32/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 10, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i64/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 10082, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i64/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 80, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u32/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 1033, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u32/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 11, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u64/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 5172, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u64/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 83, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/bf16/f8e8m0/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 31, worst_ulps: 1}]
    reason: "A cast to f8e8m0 rounds up everything between its two least values"
  - select: ["cast/f32/f8e8m0/values", "cast/c64/f8e8m0/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 5, worst_ulps: 1}]
    reason: "A cast to f8e8m0 rounds up everything between its two least values"
  - select: ["cast/f64/f16/values", "cast/c128/f16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 63942, worst_ulps: 1, nans: 2}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/bf16/values", "cast/c128/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 65459, worst_ulps: 1, nans: 2}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e8m0/values", "cast/c128/f8e8m0/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 4, worst_ulps: 1}]
    reason: "A cast to f8e8m0 rounds up everything between its two least values"
  - select: ["cast/f4e2m1/i4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, worst_ulps: 2}]
    reason: "The largest f4e2m1, 6, is taken for inf by isinf and by casts to integers"
  - select: ["cast/f4e2m1/i8/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, worst_ulps: 122}]
    reason: "The largest f4e2m1, 6, is taken for inf by isinf and by casts to integers"
  - select: ["cast/f4e2m1/i16/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, worst_ulps: 32762}]
    reason: "The largest f4e2m1, 6, is taken for inf by isinf and by casts to integers"
  - select: ["cast/f4e2m1/i32/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, worst_ulps: 2147483642}]
    reason: "The largest f4e2m1, 6, is taken for inf by isinf and by casts to integers"
  - select: ["cast/f4e2m1/i64/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, worst_ulps: 1000000000000000000}]
    reason: "The largest f4e2m1, 6, is taken for inf by isinf and by casts to integers"
  - select: ["cast/f4e2m1/u4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 7, worst_ulps: 9}]
    reason: "The largest f4e2m1, 6, is taken for inf by isinf and by casts to integers"
  - select: ["cast/f4e2m1/u8/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 7, worst_ulps: 249}]
    reason: "The largest f4e2m1, 6, is taken for inf by isinf and by casts to integers"
  - select: ["cast/f4e2m1/u16/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 7, worst_ulps: 65529}]
    reason: "The largest f4e2m1, 6, is taken for inf by isinf and by casts to integers"
  - select: ["cast/f4e2m1/u32/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 7, worst_ulps: 4294967289}]
    reason: "The largest f4e2m1, 6, is taken for inf by isinf and by casts to integers"
  - select: ["cast/f4e2m1/u64/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 7, worst_ulps: 1000000000000000000}]
    reason: "The largest f4e2m1, 6, is taken for inf by isinf and by casts to integers"
  - select: ["add/f8e8m0/f8e8m0/values"]
    cause: "off_by_one,wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, nans: 2},
      {cause: "off_by_one", wrong: 4, worst_ulps: 1}]
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["subtract/f8e8m0/f8e8m0/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 2, worst_ulps: 1}]
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["subtract/c64/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 10, worst_ulps: 8388607, nans: 4}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["subtract/c128/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 10, worst_ulps: 4503599627370495, nans: 4}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["multiply/f8e8m0/f8e8m0/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 404, nans: 404}]
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["multiply/f8e8m0/scalar/values", "minimum/f8e8m0/scalar/values"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 2, nans: 2}]
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["divide/bool/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 1, nans: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/i4/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 8, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/i8/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 100, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/i16/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 35, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/i32/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 45, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/i64/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 52, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/u4/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 10, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/u8/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 210, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/u16/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 43, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/u32/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 42, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/u64/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 41, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/f16/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 199, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/f32/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 167, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/f64/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 172, worst_ulps: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/f8e8m0/f8e8m0/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 395, nans: 395}]
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["divide/f8e8m0/scalar/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 1, nans: 1}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["divide/i2/i2/values", "divide/i2/scalar/values"]
    cause: "overflow,zero_results"
    classes: [{cause: "overflow", wrong: 8, worst_ulps: 3},
      {cause: "zero_results", wrong: 2, worst_ulps: 1}]
    reason: "True division of 2-bit integers is integer division"
  - select: ["divide/u2/u2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, worst_ulps: 3}]
    reason: "True division of 2-bit integers is integer division"
  - select: ["divide/u2/scalar/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, worst_ulps: 3}]
    reason: "Division by a host scalar or a broadcast value multiplies by the reciprocal"
  - select: ["floor_divide/f16/f16/values"]
    cause: "sign_of_zero,wrong_values"
    classes: [{cause: "wrong_values", wrong: 130, worst_ulps: 2},
      {cause: "sign_of_zero", wrong: 632}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f16/scalar/values"]
    cause: "sign_of_zero,off_by_one"
    classes: [{cause: "off_by_one", wrong: 1, worst_ulps: 1},
      {cause: "sign_of_zero", wrong: 90}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/bf16/bf16/values"]
    cause: "sign_of_zero,wrong_values"
    classes: [{cause: "wrong_values", wrong: 158, worst_ulps: 2},
      {cause: "sign_of_zero", wrong: 696}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/bf16/scalar/values"]
    cause: "sign_of_zero,wrong_values"
    classes: [{cause: "wrong_values", wrong: 20, worst_ulps: 2},
      {cause: "sign_of_zero", wrong: 87}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f32/f32/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 728}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f32/scalar/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 96}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f64/f64/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 690}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f64/scalar/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 87}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e4m3fn/f8e4m3fn/values"]
    cause: "sign_of_zero,wrong_values"
    classes: [{cause: "wrong_values", wrong: 1571, worst_ulps: 2},
      {cause: "sign_of_zero", wrong: 8362}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e4m3fn/scalar/values"]
    cause: "sign_of_zero,off_by_one"
    classes: [{cause: "off_by_one", wrong: 50, worst_ulps: 1},
      {cause: "sign_of_zero", wrong: 128}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e5m2/f8e5m2/values"]
    cause: "sign_of_zero,off_by_one"
    classes: [{cause: "off_by_one", wrong: 939, worst_ulps: 1},
      {cause: "sign_of_zero", wrong: 7963}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e5m2/scalar/values"]
    cause: "sign_of_zero,off_by_one"
    classes: [{cause: "off_by_one", wrong: 39, worst_ulps: 1},
      {cause: "sign_of_zero", wrong: 125}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e4m3fnuz/f8e4m3fnuz/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 1570, worst_ulps: 2}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e4m3fnuz/scalar/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 47, worst_ulps: 1}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e5m2fnuz/f8e5m2fnuz/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 973, worst_ulps: 1}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e5m2fnuz/scalar/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 39, worst_ulps: 1}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e8m0/f8e8m0/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 24349, nans: 24349}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e8m0/scalar/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 252, nans: 252}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f4e2m1/f4e2m1/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 70}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f4e2m1/scalar/values"]
    cause: "sign_of_zero"
    classes: [{cause: "sign_of_zero", wrong: 8}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e3m4/f8e3m4/values"]
    cause: "sign_of_zero,wrong_values"
    classes: [{cause: "wrong_values", wrong: 126, worst_ulps: 2, nans: 22},
      {cause: "sign_of_zero", wrong: 6467}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e3m4/scalar/values"]
    cause: "sign_of_zero,wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, worst_ulps: 2},
      {cause: "sign_of_zero", wrong: 113}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e4m3/f8e4m3/values"]
    cause: "sign_of_zero,wrong_values"
    classes: [{cause: "wrong_values", wrong: 1426, worst_ulps: 2},
      {cause: "sign_of_zero", wrong: 7473}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e4m3/scalar/values"]
    cause: "sign_of_zero,off_by_one"
    classes: [{cause: "off_by_one", wrong: 46, worst_ulps: 1},
      {cause: "sign_of_zero", wrong: 121}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e4m3b11fnuz/f8e4m3b11fnuz/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 1058, worst_ulps: 2, nans: 108}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["floor_divide/f8e4m3b11fnuz/scalar/values"]
    cause: "overflow,off_by_one"
    classes: [{cause: "overflow", wrong: 4, nans: 4},
      {cause: "off_by_one", wrong: 19, worst_ulps: 1}]
    reason: "Float floor_divide rounds at each step, and gets the sign of a zero wrong"
  - select: ["remainder/bf16/bf16/values"]
    cause: "subnormal,wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, worst_ulps: 272},
      {cause: "subnormal", wrong: 189, worst_ulps: 127}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["remainder/bf16/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 12, worst_ulps: 127}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["remainder/f32/f32/values"]
    cause: "subnormal,wrong_values"
    classes: [{cause: "wrong_values", wrong: 1, worst_ulps: 30977478},
      {cause: "subnormal", wrong: 211, worst_ulps: 8388607}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["remainder/f32/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 12, worst_ulps: 8388607}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["remainder/f64/f64/values"]
    cause: "subnormal,wrong_values"
    classes: [{cause: "wrong_values", wrong: 1, worst_ulps: 10340841496867918},
      {cause: "subnormal", wrong: 192, worst_ulps: 4503599627370495}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["remainder/f64/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 12, worst_ulps: 4503599627370495}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["pow/i8/i8/values"]
    cause: "zero_results"
    classes: [{cause: "zero_results", wrong: 727, worst_ulps: 128}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/i8/scalar/values"]
    cause: "zero_results"
    classes: [{cause: "zero_results", wrong: 8, worst_ulps: 128}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/i16/i16/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 414, worst_ulps: 64256}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/i16/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 48, worst_ulps: 56320}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/i32/i32/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 731, worst_ulps: 3999240704}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/i32/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 72, worst_ulps: 3840600064}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/i64/i64/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 1549, worst_ulps: 1000000000000000000}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/i64/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 123, worst_ulps: 1000000000000000000}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/u8/u8/values"]
    cause: "zero_results"
    classes: [{cause: "zero_results", wrong: 2159, worst_ulps: 254}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/u8/scalar/values"]
    cause: "zero_results"
    classes: [{cause: "zero_results", wrong: 24, worst_ulps: 128}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/u16/u16/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 797, worst_ulps: 65534}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/u16/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 96, worst_ulps: 64512}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/u32/u32/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 1182, worst_ulps: 4294967294}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/u32/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 152, worst_ulps: 4138831872}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/u64/u64/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 1976, worst_ulps: 1000000000000000000}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/u64/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 219, worst_ulps: 1000000000000000000}]
    reason: "Integer pow reads only the low 6 bits of the exponent"
  - select: ["pow/bf16/bf16/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 135, worst_ulps: 16256, nans: 123}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["pow/bf16/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 10, nans: 10}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["pow/f32/f32/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 134, worst_ulps: 1065353216, nans: 116}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["pow/f32/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 12, worst_ulps: 436207616, nans: 10}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["pow/f64/f64/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 133, worst_ulps: 1000000000000000000, nans: 115}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["pow/f64/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 12, worst_ulps: 1000000000000000000, nans: 10}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["pow/f8e8m0/f8e8m0/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 6, worst_ulps: 11, nans: 2}]
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["pow/f8e8m0/scalar/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 1, worst_ulps: 11}]
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["minimum/f8e8m0/f8e8m0/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 538, nans: 538}]
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["maximum/f8e8m0/f8e8m0/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, nans: 2}]
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["sqrt/f8e8m0/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 1, nans: 1}]
    reason: "Arithmetic on the least f8e8m0, which is no subnormal, reads it as zero"
  - select: ["sqrt/f8e3m4/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 3, worst_ulps: 1}]
    reason: "sqrt of f8e3m4 rounds up where the root is just below a midpoint"
  - select: ["isinf/f4e2m1/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, worst_ulps: 1}]
    reason: "The largest f4e2m1, 6, is taken for inf by isinf and by casts to integers"
  - select: ["equal/i4/scalar/values", "equal/i8/scalar/values", "equal/i16/scalar/values",
      "equal/i32/scalar/values", "equal/u4/scalar/values", "equal/u8/scalar/values",
      "equal/u16/scalar/values", "equal/u32/scalar/values", "equal/i2/scalar/values",
      "equal/u2/scalar/values", "not_equal/i4/scalar/values", "not_equal/i8/scalar/values",
      "not_equal/i16/scalar/values", "not_equal/i32/scalar/values", "not_equal/u4/scalar/values",
      "not_equal/u8/scalar/values", "not_equal/u16/scalar/values", "not_equal/u32/scalar/values",
      "not_equal/i2/scalar/values", "not_equal/u2/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 4, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["equal/u64/scalar/values", "not_equal/u64/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 2, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["less/i4/scalar/values", "less/u16/scalar/values", "less_equal/i4/scalar/values",
      "less_equal/u16/scalar/values", "greater/i4/scalar/values", "greater/u16/scalar/values",
      "greater_equal/i4/scalar/values", "greater_equal/u16/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 58, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["less/i8/scalar/values", "less_equal/i8/scalar/values", "greater/i8/scalar/values",
      "greater_equal/i8/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 90, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["less/i16/scalar/values", "less_equal/i16/scalar/values", "greater/i16/scalar/values",
      "greater_equal/i16/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 94, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["less/i32/scalar/values", "less_equal/i32/scalar/values", "greater/i32/scalar/values",
      "greater_equal/i32/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 134, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["less/u4/scalar/values", "less_equal/u4/scalar/values", "greater/u4/scalar/values",
      "greater_equal/u4/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 42, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["less/u8/scalar/values", "less_equal/u8/scalar/values", "greater/u8/scalar/values",
      "greater_equal/u8/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 54, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["less/u32/scalar/values", "less_equal/u32/scalar/values", "greater/u32/scalar/values",
      "greater_equal/u32/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 86, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["less/u64/scalar/values", "less_equal/u64/scalar/values", "greater/u64/scalar/values",
      "greater_equal/u64/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 59, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["less/i2/scalar/values", "less/u2/scalar/values", "less_equal/i2/scalar/values",
      "less_equal/u2/scalar/values", "greater/i2/scalar/values", "greater/u2/scalar/values",
      "greater_equal/i2/scalar/values", "greater_equal/u2/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 14, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["logical_and/f8e8m0/scalar/values", "logical_xor/f8e8m0/scalar/values"]
    cause: "zero_inputs"
    classes: [{cause: "zero_inputs", wrong: 512, worst_ulps: 1}]
    reason: "A host scalar 0 is true beside an f8e8m0 tensor"
  - select: ["bitwise_right_shift/u4/u4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 36, worst_ulps: 14}]
    reason: "A right shift of u2 or u4 copies the top bit"
  - select: ["bitwise_right_shift/u4/scalar/values"]
    cause: "scalar_second"
    classes: [{cause: "scalar_second", wrong: 16, worst_ulps: 14}]
    reason: "A right shift of u2 or u4 copies the top bit"
  - select: ["bitwise_right_shift/u2/u2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 17, worst_ulps: 2}]
    reason: "A right shift of u2 or u4 copies the top bit"
  - select: ["bitwise_right_shift/u2/scalar/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 70, worst_ulps: 2}]
    reason: "A right shift of u2 or u4 copies the top bit"
  - select: ["nextafter/bf16/bf16/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 13, worst_ulps: 235}]
    reason: "nextafter steps through the subnormals, but takes any two of them for equal"
  - select: ["nextafter/bf16/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 3, worst_ulps: 126}]
    reason: "nextafter steps through the subnormals, but takes any two of them for equal"
  - select: ["nextafter/f32/f32/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 13, worst_ulps: 8388607}]
    reason: "nextafter steps through the subnormals, but takes any two of them for equal"
  - select: ["nextafter/f32/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 3, worst_ulps: 8388606}]
    reason: "nextafter steps through the subnormals, but takes any two of them for equal"
  - select: ["nextafter/f64/f64/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 12, worst_ulps: 4503599627370495}]
    reason: "nextafter steps through the subnormals, but takes any two of them for equal"
  - select: ["nextafter/f64/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 3, worst_ulps: 4503599627370494}]
    reason: "nextafter steps through the subnormals, but takes any two of them for equal"
  - select: ["nextafter/f8e4m3fnuz/f8e4m3fnuz/values", "nextafter/f8e5m2fnuz/f8e5m2fnuz/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 153, nans: 153}]
    reason: "nextafter of an fnuz format steps from the least negative number to NaN, not to zero"
  - select: ["nextafter/f8e4m3fnuz/scalar/values", "nextafter/f8e5m2fnuz/scalar/values",
      "nextafter/f8e4m3b11fnuz/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 2, nans: 2}]
    reason: "nextafter of an fnuz format steps from the least negative number to NaN, not to zero"
  - select: ["nextafter/f8e4m3b11fnuz/f8e4m3b11fnuz/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 154, nans: 154}]
    reason: "nextafter of an fnuz format steps from the least negative number to NaN, not to zero"
  - select: ["fmod/bf16/bf16/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 267, worst_ulps: 127}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["fmod/bf16/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 8, worst_ulps: 127}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["fmod/f32/f32/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 250, worst_ulps: 8388607}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["fmod/f32/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 8, worst_ulps: 8388607}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["fmod/f64/f64/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 210, worst_ulps: 4503599627370495}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["fmod/f64/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 8, worst_ulps: 4503599627370495}]
    reason: "remainder, fmod, pow and complex subtraction flush some subnormals and keep others"
  - select: ["exp/f32/values"]
    cause: "range_reduction"
    classes: [{cause: "range_reduction", wrong: 3, worst_ulps: 4}]
    reason: "f32 exp is over 4 ulps off just below its overflow"
  - select: ["exp2/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 4284, worst_ulps: 14}]
    reason: "exp2 is exp(x log 2) with the product rounded, so its error grows with x: 14 ulps in
      f16"
  - select: ["exp2/bf16/values"]
    cause: "narrow_intermediate,missing_overflow"
    classes: [{cause: "missing_overflow", wrong: 1, nans: 1},
      {cause: "narrow_intermediate", wrong: 1261, worst_ulps: 93}]
    reason: "exp2 is exp(x log 2) with the product rounded, so its error grows with x: 14 ulps in
      f16"
  - select: ["exp2/f32/values"]
    cause: "range_reduction"
    classes: [{cause: "range_reduction", wrong: 1053, worst_ulps: 67}]
    reason: "exp2 is exp(x log 2) with the product rounded, so its error grows with x: 14 ulps in
      f16"
  - select: ["exp2/f64/values"]
    cause: "range_reduction"
    classes: [{cause: "range_reduction", wrong: 1637, worst_ulps: 673, nans: 1}]
    reason: "exp2 is exp(x log 2) with the product rounded, so its error grows with x: 14 ulps in
      f16"
  - select: ["exp2/f8e4m3fn/values"]
    cause: "missing_overflow,low_accuracy"
    classes: [{cause: "missing_overflow", wrong: 1, nans: 1},
      {cause: "low_accuracy", wrong: 5, worst_ulps: 2}]
    reason: "exp2 is exp(x log 2) with the product rounded, so its error grows with x: 14 ulps in
      f16"
  - select: ["exp2/f8e5m2/values", "exp2/f8e5m2fnuz/values"]
    cause: "low_accuracy,wrong_values"
    classes: [{cause: "low_accuracy", wrong: 7, worst_ulps: 7},
      {cause: "wrong_values", wrong: 1, worst_ulps: 6}]
    reason: "exp2 is exp(x log 2) with the product rounded, so its error grows with x: 14 ulps in
      f16"
  - select: ["exp2/f8e4m3fnuz/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 6, worst_ulps: 2}]
    reason: "exp2 is exp(x log 2) with the product rounded, so its error grows with x: 14 ulps in
      f16"
  - select: ["exp2/f8e3m4/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 4, worst_ulps: 1}]
    reason: "exp2 is exp(x log 2) with the product rounded, so its error grows with x: 14 ulps in
      f16"
  - select: ["exp2/f8e4m3/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 5, worst_ulps: 2}]
    reason: "exp2 is exp(x log 2) with the product rounded, so its error grows with x: 14 ulps in
      f16"
  - select: ["exp2/f8e4m3b11fnuz/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 6, worst_ulps: 3}]
    reason: "exp2 is exp(x log 2) with the product rounded, so its error grows with x: 14 ulps in
      f16"
  - select: ["expm1/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 2489, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["expm1/f32/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 22, worst_ulps: 4}]
    reason: "f32 and f64 expm1 are beyond 3 ulps at some inputs"
  - select: ["expm1/f64/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 3, worst_ulps: 4}]
    reason: "f32 and f64 expm1 are beyond 3 ulps at some inputs"
  - select: ["log2/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 2301, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["log2/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 4580, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["log2/f8e4m3fn/values", "log2/f8e4m3fnuz/values", "log2/f8e4m3/values",
      "sigmoid/f8e5m2/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 2, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["log2/f8e5m2/values", "log2/f8e5m2fnuz/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 13, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["log2/f4e2m1/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 7, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["log2/f8e3m4/values", "log10/f8e4m3b11fnuz/values", "asinh/f8e4m3fn/values",
      "asinh/f8e4m3fnuz/values", "asinh/f8e4m3/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 4, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["log2/f8e4m3b11fnuz/values", "acosh/f8e3m4/values", "softplus/f8e4m3fn/values",
      "softplus/f8e4m3fnuz/values", "softplus/f8e4m3/values", "softplus/f8e4m3b11fnuz/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 1, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["log10/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 670, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["log10/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 1876, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["log10/f8e4m3fn/values", "log10/f8e4m3fnuz/values", "log10/f8e4m3/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 5, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["log10/f4e2m1/values"]
    cause: "special_value"
    classes: [{cause: "special_value", wrong: 16, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["log10/f8e3m4/values", "hypot/f8e4m3fn/scalar/values",
      "hypot/f8e4m3fnuz/scalar/values", "hypot/f8e4m3/scalar/values",
      "hypot/f8e4m3b11fnuz/scalar/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 8, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["log1p/f32/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 4, worst_ulps: 2}]
    reason: "log1p, and so atanh, is over 100 ulps off near -0.414 in f64, and over 2 in f32"
  - select: ["log1p/f64/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 40, worst_ulps: 127}]
    reason: "log1p, and so atanh, is over 100 ulps off near -0.414 in f64, and over 2 in f32"
  - select: ["asin/f16/values"]
    cause: "narrow_intermediate,early_underflow"
    classes: [{cause: "narrow_intermediate", wrong: 1140, worst_ulps: 1},
      {cause: "early_underflow", wrong: 2, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["asin/bf16/values"]
    cause: "narrow_intermediate,early_underflow"
    classes: [{cause: "early_underflow", wrong: 254, worst_ulps: 255},
      {cause: "narrow_intermediate", wrong: 22, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["asin/f32/values"]
    cause: "early_underflow"
    classes: [{cause: "early_underflow", wrong: 4, worst_ulps: 16777215}]
    reason: "asin of a number just above the subnormals is 0"
  - select: ["asin/f64/values"]
    cause: "early_underflow"
    classes: [{cause: "early_underflow", wrong: 4, worst_ulps: 9007199254740991}]
    reason: "asin of a number just above the subnormals is 0"
  - select: ["asin/f8e4m3fn/values", "asin/f8e4m3fnuz/values", "asin/f8e4m3/values",
      "asin/f8e4m3b11fnuz/values"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 6, worst_ulps: 1},
      {cause: "early_underflow", wrong: 2, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["asin/f8e5m2/values", "asin/f8e5m2fnuz/values"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "early_underflow", wrong: 2, worst_ulps: 1},
      {cause: "low_accuracy", wrong: 2, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["asin/f4e2m1/values"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 22, worst_ulps: 1}]
    reason: "Subnormals of bf16, f32 and f64 are flushed to zero"
  - select: ["asin/f8e3m4/values"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 18, worst_ulps: 1},
      {cause: "early_underflow", wrong: 2, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["acos/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 9, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["acos/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 2, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["sinh/f32/values"]
    cause: "range_reduction"
    classes: [{cause: "range_reduction", wrong: 2064, worst_ulps: 24, nans: 2}]
    reason: "sinh and cosh round x - log 2 before they take exp, so their error grows with x"
  - select: ["sinh/f64/values", "cosh/f64/values"]
    cause: "range_reduction"
    classes: [{cause: "range_reduction", wrong: 1637, worst_ulps: 496}]
    reason: "sinh and cosh round x - log 2 before they take exp, so their error grows with x"
  - select: ["cosh/f32/values"]
    cause: "range_reduction"
    classes: [{cause: "range_reduction", wrong: 2065, worst_ulps: 24, nans: 2}]
    reason: "sinh and cosh round x - log 2 before they take exp, so their error grows with x"
  - select: ["tanh/f64/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 20, worst_ulps: 6}]
    reason: "f64 tanh is 6 ulps off where it nears 1"
  - select: ["asinh/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 842, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["asinh/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 6, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["acosh/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 81, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["acosh/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 11, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["atanh/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 84, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["atanh/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 8, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["atanh/f64/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 101, worst_ulps: 127}]
    reason: "log1p, and so atanh, is over 100 ulps off near -0.414 in f64, and over 2 in f32"
  - select: ["atanh/f4e2m1/values"]
    cause: "special_value"
    classes: [{cause: "special_value", wrong: 23, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["atanh/f8e3m4/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 4, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["atan2/bf16/bf16/values"]
    cause: "special_value,subnormal"
    classes: [{cause: "subnormal", wrong: 165, worst_ulps: 127, nans: 164},
      {cause: "special_value", wrong: 6, worst_ulps: 16329}]
    reason: "atan2 of two subnormals is NaN"
  - select: ["atan2/f32/f32/values"]
    cause: "special_value,subnormal"
    classes: [{cause: "subnormal", wrong: 229, worst_ulps: 8388607, nans: 228},
      {cause: "special_value", wrong: 6, worst_ulps: 1070141403}]
    reason: "atan2 of two subnormals is NaN"
  - select: ["atan2/f64/f64/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 276, worst_ulps: 1000000000000000000}]
    reason: "atan2 of two subnormals is NaN"
  - select: ["atan2/f64/scalar/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 2, worst_ulps: 1000000000000000000}]
    reason: "atan2 of two subnormals is NaN"
  - select: ["hypot/f16/f16/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 420, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["hypot/f16/scalar/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 18, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["hypot/bf16/bf16/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 381, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["hypot/bf16/scalar/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 10, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["hypot/f8e4m3fn/f8e4m3fn/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 480, worst_ulps: 1, nans: 16}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["hypot/f8e5m2/f8e5m2/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 240, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["hypot/f8e4m3fnuz/f8e4m3fnuz/values", "hypot/f8e4m3b11fnuz/f8e4m3b11fnuz/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 472, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["hypot/f8e5m2fnuz/f8e5m2fnuz/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 248, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["hypot/f8e3m4/f8e3m4/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 1192, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["hypot/f8e3m4/scalar/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 24, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["hypot/f8e4m3/f8e4m3/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 440, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["sigmoid/f16/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 669, worst_ulps: 255},
      {cause: "narrow_intermediate", wrong: 2604, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["sigmoid/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 246, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["sigmoid/f8e4m3fn/values", "sigmoid/f8e5m2fnuz/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 50, nans: 50},
      {cause: "narrow_intermediate", wrong: 2, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["sigmoid/f8e4m3fnuz/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 44, nans: 44},
      {cause: "narrow_intermediate", wrong: 2, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["sigmoid/f8e3m4/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 11, worst_ulps: 4},
      {cause: "narrow_intermediate", wrong: 9, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["sigmoid/f8e4m3/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "narrow_intermediate", wrong: 2, worst_ulps: 1},
      {cause: "early_overflow", wrong: 1, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["sigmoid/f8e4m3b11fnuz/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 26, nans: 26},
      {cause: "narrow_intermediate", wrong: 2, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["silu/f16/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 860, worst_ulps: 2439},
      {cause: "narrow_intermediate", wrong: 2842, worst_ulps: 3}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["silu/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 265, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["silu/f8e4m3fn/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 50, nans: 50},
      {cause: "narrow_intermediate", wrong: 7, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["silu/f8e5m2/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 1, worst_ulps: 5},
      {cause: "narrow_intermediate", wrong: 1, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["silu/f8e4m3fnuz/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 44, nans: 44},
      {cause: "narrow_intermediate", wrong: 5, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["silu/f8e5m2fnuz/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 50, nans: 50},
      {cause: "narrow_intermediate", wrong: 1, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["silu/f8e3m4/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 18, worst_ulps: 11},
      {cause: "narrow_intermediate", wrong: 4, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["silu/f8e4m3/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 5, worst_ulps: 8},
      {cause: "narrow_intermediate", wrong: 6, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["silu/f8e4m3b11fnuz/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 26, nans: 26},
      {cause: "narrow_intermediate", wrong: 4, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["gelu/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 1424, worst_ulps: 12}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["gelu/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 187, worst_ulps: 11}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["gelu/f8e4m3fn/values", "gelu/f8e5m2/values", "gelu/f8e4m3fnuz/values",
      "gelu/f8e5m2fnuz/values", "gelu/f4e2m1/values"]
    cause: "error"
    classes: [{cause: "error", wrong: 1}]
    reason: "gelu of the small floats does not compile"
  - select: ["gelu_tanh/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 2493, worst_ulps: 3881}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["gelu_tanh/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 313, worst_ulps: 15171}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["gelu_tanh/f64/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 3, worst_ulps: 25068567953542080}]
    reason: "f64 gelu in its tanh form is less accurate than its formula, as tanh is"
  - select: ["gelu_tanh/f8e4m3fn/values"]
    cause: "narrow_intermediate,early_overflow,early_underflow"
    classes: [{cause: "early_overflow", wrong: 93, nans: 93},
      {cause: "early_underflow", wrong: 4, worst_ulps: 14},
      {cause: "narrow_intermediate", wrong: 7, worst_ulps: 4}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["gelu_tanh/f8e5m2/values"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 4, worst_ulps: 42},
      {cause: "early_underflow", wrong: 4, worst_ulps: 36}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["gelu_tanh/f8e4m3fnuz/values"]
    cause: "narrow_intermediate,early_overflow,early_underflow"
    classes: [{cause: "early_overflow", wrong: 85, nans: 85},
      {cause: "early_underflow", wrong: 5, worst_ulps: 22},
      {cause: "narrow_intermediate", wrong: 7, worst_ulps: 4}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["gelu_tanh/f8e5m2fnuz/values"]
    cause: "early_overflow,early_underflow,low_accuracy"
    classes: [{cause: "early_overflow", wrong: 85, nans: 85},
      {cause: "low_accuracy", wrong: 4, worst_ulps: 46},
      {cause: "early_underflow", wrong: 4, worst_ulps: 40}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["gelu_tanh/f8e3m4/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "narrow_intermediate", wrong: 3, worst_ulps: 1},
      {cause: "early_overflow", wrong: 1, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["gelu_tanh/f8e4m3/values"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "early_underflow", wrong: 4, worst_ulps: 14},
      {cause: "low_accuracy", wrong: 7, worst_ulps: 4}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["gelu_tanh/f8e4m3b11fnuz/values"]
    cause: "narrow_intermediate,early_overflow,early_underflow"
    classes: [{cause: "early_overflow", wrong: 53, nans: 53},
      {cause: "early_underflow", wrong: 4, worst_ulps: 46},
      {cause: "narrow_intermediate", wrong: 7, worst_ulps: 4}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["softplus/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 196, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["softplus/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 3, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["softplus/f8e3m4/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 1, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f16/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 405, worst_ulps: 2246}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f16/scalar/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 30, worst_ulps: 7}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/bf16/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 375, worst_ulps: 29739}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/bf16/scalar/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 30, worst_ulps: 95}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e4m3fn/f8e4m3fn/values"]
    cause: "narrow_intermediate,low_accuracy,negative_inputs"
    classes: [{cause: "negative_inputs", wrong: 270, worst_ulps: 236},
      {cause: "narrow_intermediate", wrong: 868, worst_ulps: 19},
      {cause: "low_accuracy", wrong: 152, worst_ulps: 15}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e4m3fn/scalar/values", "logaddexp/f8e4m3/scalar/values"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "early_underflow", wrong: 4, worst_ulps: 13},
      {cause: "low_accuracy", wrong: 30, worst_ulps: 3}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e5m2/f8e5m2/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 328, worst_ulps: 73}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e5m2/scalar/values"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 10, worst_ulps: 45},
      {cause: "early_underflow", wrong: 4, worst_ulps: 39}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e4m3fnuz/f8e4m3fnuz/values"]
    cause: "narrow_intermediate,low_accuracy,negative_inputs"
    classes: [{cause: "negative_inputs", wrong: 328, worst_ulps: 238},
      {cause: "narrow_intermediate", wrong: 978, worst_ulps: 31},
      {cause: "low_accuracy", wrong: 158, worst_ulps: 13}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e4m3fnuz/scalar/values"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "early_underflow", wrong: 6, worst_ulps: 21},
      {cause: "low_accuracy", wrong: 38, worst_ulps: 3}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e5m2fnuz/f8e5m2fnuz/values"]
    cause: "narrow_intermediate,low_accuracy,negative_inputs"
    classes: [{cause: "low_accuracy", wrong: 78, worst_ulps: 246},
      {cause: "negative_inputs", wrong: 30, worst_ulps: 246},
      {cause: "narrow_intermediate", wrong: 328, worst_ulps: 81}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e5m2fnuz/scalar/values"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 10, worst_ulps: 49},
      {cause: "early_underflow", wrong: 4, worst_ulps: 43}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e3m4/f8e3m4/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 346, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e3m4/scalar/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 14, worst_ulps: 1}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e4m3/f8e4m3/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 870, worst_ulps: 19}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e4m3b11fnuz/f8e4m3b11fnuz/values"]
    cause: "narrow_intermediate,missing_overflow,low_accuracy,negative_inputs"
    classes: [{cause: "negative_inputs", wrong: 376, worst_ulps: 238},
      {cause: "narrow_intermediate", wrong: 1248, worst_ulps: 77},
      {cause: "low_accuracy", wrong: 150, worst_ulps: 11},
      {cause: "missing_overflow", wrong: 12, worst_ulps: 2}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["logaddexp/f8e4m3b11fnuz/scalar/values"]
    cause: "early_underflow,low_accuracy,wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, worst_ulps: 222},
      {cause: "early_underflow", wrong: 6, worst_ulps: 45},
      {cause: "low_accuracy", wrong: 38, worst_ulps: 3}]
    reason: "Composite functions of f16, bf16 and the small floats round each step to that dtype"
  - select: ["sum/f8e3m4/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 22, nans: 22}]
    reason: "Sums and products of the small floats accumulate in their own dtype"
  - select: ["sum/f8e4m3/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 23, nans: 23}]
    reason: "Sums and products of the small floats accumulate in their own dtype"
  - select: ["mean/f8e4m3fn/values"]
    cause: "accumulate=narrow,long"
    classes: [{cause: "accumulate=narrow", wrong: 200, worst_ulps: 23, nans: 26},
      {cause: "long", wrong: 28, nans: 28}]
    reason: "Sums and products of the small floats accumulate in their own dtype"
  - select: ["mean/f8e5m2/values"]
    cause: "accumulate=narrow,long"
    classes: [{cause: "long", wrong: 3, nans: 3},
      {cause: "accumulate=narrow", wrong: 224, worst_ulps: 101}]
    reason: "Sums and products of the small floats accumulate in their own dtype"
  - select: ["mean/f8e4m3fnuz/values"]
    cause: "accumulate=narrow,long"
    classes: [{cause: "accumulate=narrow", wrong: 172, worst_ulps: 32, nans: 26},
      {cause: "long", wrong: 28, nans: 28}]
    reason: "Sums and products of the small floats accumulate in their own dtype"
  - select: ["mean/f8e5m2fnuz/values"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 228, worst_ulps: 106, nans: 2}]
    reason: "Sums and products of the small floats accumulate in their own dtype"
  - select: ["mean/f4e2m1/values"]
    cause: "accumulate=narrow,zero_inputs"
    classes: [{cause: "accumulate=narrow", wrong: 186, worst_ulps: 3},
      {cause: "zero_inputs", wrong: 7, worst_ulps: 2}]
    reason: "Sums and products of the small floats accumulate in their own dtype"
  - select: ["mean/f8e3m4/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 40, worst_ulps: 2, nans: 4}]
    reason: "Sums and products of the small floats accumulate in their own dtype"
  - select: ["mean/f8e4m3/values"]
    cause: "accumulate=narrow,zero_inputs"
    classes: [{cause: "zero_inputs", wrong: 38, worst_ulps: 36, nans: 24},
      {cause: "accumulate=narrow", wrong: 173, worst_ulps: 24}]
    reason: "Sums and products of the small floats accumulate in their own dtype"
  - select: ["mean/f8e4m3b11fnuz/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 235, worst_ulps: 54, nans: 92}]
    reason: "Sums and products of the small floats accumulate in their own dtype"
  - select: ["mean/i2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 103, worst_ulps: 2}]
    reason: "The mean of 2-bit integers is computed in their own dtype"
  - select: ["mean/u2/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 101, worst_ulps: 3}]
    reason: "The mean of 2-bit integers is computed in their own dtype"
  - select: ["max/f16/values", "min/f16/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 315, nans: 315}]
    reason: "max and min of a large array lose NaN"
  - select: ["max/bf16/values"]
    cause: "subnormals=keep,nan_lost"
    classes: [{cause: "nan_lost", wrong: 327, nans: 327},
      {cause: "subnormals=keep", wrong: 150, worst_ulps: 127}]
    reason: "max and min of a large array lose NaN; max and min keep a subnormal that other
      operations read as zero"
  - select: ["max/f32/values"]
    cause: "nan_lost,subnormal"
    classes: [{cause: "nan_lost", wrong: 672, nans: 672},
      {cause: "subnormal", wrong: 11, worst_ulps: 7221181}]
    reason: "max and min of a large array lose NaN; max and min keep a subnormal that other
      operations read as zero"
  - select: ["max/f64/values"]
    cause: "nan_lost,subnormal"
    classes: [{cause: "nan_lost", wrong: 672, nans: 672},
      {cause: "subnormal", wrong: 17, worst_ulps: 4503599627370495}]
    reason: "max and min of a large array lose NaN; max and min keep a subnormal that other
      operations read as zero"
  - select: ["min/bf16/values"]
    cause: "subnormals=keep,nan_lost"
    classes: [{cause: "nan_lost", wrong: 327, nans: 327},
      {cause: "subnormals=keep", wrong: 170, worst_ulps: 127}]
    reason: "max and min of a large array lose NaN; max and min keep a subnormal that other
      operations read as zero"
  - select: ["min/f32/values"]
    cause: "nan_lost,subnormal"
    classes: [{cause: "nan_lost", wrong: 672, nans: 672},
      {cause: "subnormal", wrong: 12, worst_ulps: 7221181}]
    reason: "max and min of a large array lose NaN; max and min keep a subnormal that other
      operations read as zero"
  - select: ["min/f64/values"]
    cause: "nan_lost,subnormal"
    classes: [{cause: "nan_lost", wrong: 672, nans: 672},
      {cause: "subnormal", wrong: 18, worst_ulps: 4503599627370495}]
    reason: "max and min of a large array lose NaN; max and min keep a subnormal that other
      operations read as zero"
  - select: ["matmul/f8e5m2/f8e5m2/values", "matmul/f8e5m2fnuz/f8e5m2fnuz/values"]
    cause: "negative_inputs"
    classes: [{cause: "negative_inputs", wrong: 1, worst_ulps: 1}]
    reason: "matmul of 8-bit floats goes through f16, and so rounds twice"
  - select: ["matmul/f16/f32/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 8692, worst_ulps: 956301312}]
    reason: "Subnormals of bf16, f32 and f64 are flushed to zero"
  - select: ["matmul/f32/f16/values"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 9514, worst_ulps: 956301312}]
    reason: "Subnormals of bf16, f32 and f64 are flushed to zero"
  - select: ["promote/i8/i16/values", "promote/i8/i32/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 1},
      {cause: "wrong_values", wrong: 7, worst_ulps: 64}]
    reason: "pow with a 0-d integer exponent keeps the dtype of the base; Division by a host scalar
      or a broadcast value multiplies by the reciprocal"
  - select: ["promote/i8/i64/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 1},
      {cause: "wrong_values", wrong: 7, worst_ulps: 64},
      {cause: "body", wrong: 4, worst_ulps: 1}]
    reason: "pow with a 0-d integer exponent keeps the dtype of the base; Division by a host scalar
      or a broadcast value multiplies by the reciprocal"
  - select: ["promote/i64/u64/values"]
    cause: "above_2^53"
    classes: [{cause: "above_2^53", wrong: 5, worst_ulps: 1}]
    reason: "i64 is compared with u64 in f64"
  - select: ["scaled_matmul/f8e4m3fn/f8e4m3fn/f32/values"]
    cause: "per_block"
    classes: [{cause: "per_block", wrong: 43, worst_ulps: 1225945}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f8e4m3fn/f8e4m3fn/bf16/values"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 7, worst_ulps: 19}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f8e4m3fn/f8e5m2/f32/values"]
    cause: "scales_rounded,per_block"
    classes: [{cause: "per_block", wrong: 501, worst_ulps: 749654},
      {cause: "scales_rounded", wrong: 310, worst_ulps: 34773}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f8e5m2/f8e4m3fn/f32/values",
      "scaled_matmul/f8e5m2fnuz/f8e4m3fnuz/f32/values"]
    cause: "scales_rounded,per_block"
    classes: [{cause: "per_block", wrong: 473, worst_ulps: 2789611},
      {cause: "scales_rounded", wrong: 308, worst_ulps: 34773}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f8e5m2/f8e5m2/f32/values",
      "scaled_matmul/f8e5m2fnuz/f8e5m2fnuz/f32/values"]
    cause: "scales_rounded,per_block"
    classes: [{cause: "per_block", wrong: 467, worst_ulps: 1103681},
      {cause: "scales_rounded", wrong: 314, worst_ulps: 34773}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f8e4m3fnuz/f8e4m3fnuz/f32/values"]
    cause: "scales_rounded,per_block"
    classes: [{cause: "per_block", wrong: 486, worst_ulps: 1379520},
      {cause: "scales_rounded", wrong: 305, worst_ulps: 37257}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f8e4m3fnuz/f8e5m2fnuz/f32/values"]
    cause: "scales_rounded,per_block"
    classes: [{cause: "per_block", wrong: 501, worst_ulps: 749654},
      {cause: "scales_rounded", wrong: 310, worst_ulps: 37257}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f4e2m1/f4e2m1/f32/values"]
    cause: "error"
    classes: [{cause: "error", wrong: 128},
      {cause: "subnormal", wrong: 41, worst_ulps: 480759}]
    reason: "lax.dot of two f4e2m1 matrices into f32 does not compile; lax.scaled_dot rounds
      operands, scales and their products to bf16, even for an f32 result"
  - select: ["scaled_matmul/f8e4m3fn/f4e2m1/f32/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 44, worst_ulps: 9681314}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/i8/i8/f32/values"]
    cause: "per_block"
    classes: [{cause: "per_block", wrong: 45, worst_ulps: 1871461}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/u8/i8/f32/values"]
    cause: "per_block"
    classes: [{cause: "per_block", wrong: 43, worst_ulps: 3224239}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f16/f16/f32/values"]
    cause: "per_block,mx_scales"
    classes: [{cause: "mx_scales", wrong: 48, worst_ulps: 4911968},
      {cause: "per_block", wrong: 45, worst_ulps: 1741861}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/bf16/bf16/f32/values"]
    cause: "subnormals=flush_inputs,per_block"
    classes: [{cause: "subnormals=flush_inputs", wrong: 21234, worst_ulps: 8126464},
      {cause: "per_block", wrong: 44, worst_ulps: 1830412}]
    reason: "Subnormals of bf16, f32 and f64 are flushed to zero; lax.scaled_dot rounds operands,
      scales and their products to bf16, even for an f32 result"
  - select: ["scaled_matmul/f16/i8/f32/values"]
    cause: "per_block"
    classes: [{cause: "per_block", wrong: 1376, worst_ulps: 942448640}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f16/i4/f32/values"]
    cause: "per_block"
    classes: [{cause: "per_block", wrong: 2704, worst_ulps: 951484416}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f16/u4/f32/values"]
    cause: "per_block"
    classes: [{cause: "per_block", wrong: 54434, worst_ulps: 951484416}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f16/f8e4m3fn/f32/values"]
    cause: "per_block"
    classes: [{cause: "per_block", wrong: 1353, worst_ulps: 939524096}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f16/f8e5m2/f32/values"]
    cause: "per_block"
    classes: [{cause: "per_block", wrong: 1331, worst_ulps: 939524096}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f16/f4e2m1/f32/values"]
    cause: "per_block,mx_scales"
    classes: [{cause: "mx_scales", wrong: 955, worst_ulps: 947912704},
      {cause: "per_block", wrong: 141, worst_ulps: 454189}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/bf16/i8/f32/values"]
    cause: "subnormals=flush_inputs,per_block"
    classes: [{cause: "subnormals=flush_inputs", wrong: 14989, worst_ulps: 8126464},
      {cause: "per_block", wrong: 5245, worst_ulps: 953420}]
    reason: "Subnormals of bf16, f32 and f64 are flushed to zero; lax.scaled_dot rounds operands,
      scales and their products to bf16, even for an f32 result"
  - select: ["scaled_matmul/bf16/i4/f32/values"]
    cause: "subnormals=flush_inputs,per_block"
    classes: [{cause: "per_block", wrong: 7366, worst_ulps: 12499968},
      {cause: "subnormals=flush_inputs", wrong: 18504, worst_ulps: 12435456}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result; Subnormals of bf16, f32 and f64 are flushed to zero"
  - select: ["scaled_matmul/bf16/u4/f32/values"]
    cause: "subnormals=flush_inputs,per_block"
    classes: [{cause: "subnormals=flush_inputs", wrong: 3926, worst_ulps: 12435456},
      {cause: "per_block", wrong: 563, worst_ulps: 557504}]
    reason: "Subnormals of bf16, f32 and f64 are flushed to zero; lax.scaled_dot rounds operands,
      scales and their products to bf16, even for an f32 result"
  - select: ["scaled_matmul/bf16/f8e4m3fn/f32/values"]
    cause: "subnormals=flush_outputs,per_block"
    classes: [{cause: "subnormals=flush_outputs", wrong: 3789, worst_ulps: 8126464},
      {cause: "per_block", wrong: 282, worst_ulps: 1855744}]
    reason: "Subnormals of bf16, f32 and f64 are flushed to zero; lax.scaled_dot rounds operands,
      scales and their products to bf16, even for an f32 result"
  - select: ["scaled_matmul/bf16/f8e5m2/f32/values"]
    cause: "subnormals=flush_outputs,per_block"
    classes: [{cause: "subnormals=flush_outputs", wrong: 3416, worst_ulps: 8126464},
      {cause: "per_block", wrong: 280, worst_ulps: 1471488}]
    reason: "Subnormals of bf16, f32 and f64 are flushed to zero; lax.scaled_dot rounds operands,
      scales and their products to bf16, even for an f32 result"
  - select: ["scaled_matmul/bf16/f4e2m1/f32/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 3875, worst_ulps: 12435456}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/f16/u2/f32/values"]
    cause: "per_block"
    classes: [{cause: "per_block", wrong: 2592, worst_ulps: 943095808}]
    reason: "lax.scaled_dot rounds operands, scales and their products to bf16, even for an f32
      result"
  - select: ["scaled_matmul/bf16/i2/f32/values"]
    cause: "subnormals=flush_inputs,scales_rounded"
    classes: [{cause: "subnormals=flush_inputs", wrong: 3926, worst_ulps: 8126464},
      {cause: "scales_rounded", wrong: 48, worst_ulps: 89189}]
    reason: "Subnormals of bf16, f32 and f64 are flushed to zero; lax.scaled_dot rounds operands,
      scales and their products to bf16, even for an f32 result"
  - select: ["cumulative_sum/i8/values"]
    cause: "result_dtype"
    classes: [{cause: "result_dtype", wrong: 7}]
    reason: "cumsum keeps the input's dtype, and accumulates in it"
  - select: ["softmax/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 67333, worst_ulps: 255}]
    reason: "softmax, log_softmax and logsumexp of f16 and bf16 round each step to that dtype"
