# torch 2.10.0, on cpu AVX512 (AMD EPYC)
# These are its failures under --profile torch --threads 2.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 2
known:
  - select: ["cast/i32/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 1796, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i32/bf16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 21570, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i32/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 10, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i32/f8e8m0/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 2586, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i64/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 10082, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i64/bf16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 52496, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i64/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 80, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/i64/f8e8m0/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 11270, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u32/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 1033, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u32/bf16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 18077, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u32/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 11, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u32/f8e8m0/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 1742, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u64/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 5172, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u64/bf16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 55139, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u64/f8e8m0/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 83, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/u64/f8e8m0/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 5269, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/bf16/f8e8m0/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 31, worst_ulps: 1}]
    reason: "A cast to f8e8m0 rounds up everything between its two least values"
  - select: ["cast/bf16/f8e8m0/layout"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 890, worst_ulps: 1}]
    reason: "A cast to f8e8m0 rounds up everything between its two least values"
  - select: ["cast/f32/f8e8m0/values", "cast/c64/f8e8m0/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 5, worst_ulps: 1}]
    reason: "A cast to f8e8m0 rounds up everything between its two least values"
  - select: ["cast/f32/f8e8m0/layout"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 8949, worst_ulps: 1}]
    reason: "A cast to f8e8m0 rounds up everything between its two least values"
  - select: ["cast/f64/f16/values", "cast/c128/f16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 63942, worst_ulps: 1, nans: 2}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 63887, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/bf16/values", "cast/c128/bf16/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 65717, worst_ulps: 1, nans: 2}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/bf16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 53530, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e4m3fn/values", "cast/c128/f8e4m3fn/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 709, worst_ulps: 1, nans: 5}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e4m3fn/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 15324, worst_ulps: 1, nans: 5}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e5m2/values", "cast/c128/f8e5m2/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 682, worst_ulps: 1, nans: 6}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e5m2/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 14541, worst_ulps: 1, nans: 6}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e4m3fnuz/values", "cast/c128/f8e4m3fnuz/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 693, worst_ulps: 1, nans: 8}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e4m3fnuz/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 16344, worst_ulps: 1, nans: 8}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e5m2fnuz/values", "cast/c128/f8e5m2fnuz/values"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 647, worst_ulps: 1, nans: 8}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e5m2fnuz/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 13559, worst_ulps: 1, nans: 938}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/f64/f8e8m0/values", "cast/c128/f8e8m0/values"]
    cause: "cast_via=f32,off_by_one"
    classes: [{cause: "cast_via=f32", wrong: 461, worst_ulps: 1},
      {cause: "off_by_one", wrong: 2, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice; A cast to f8e8m0 rounds
      up everything between its two least values"
  - select: ["cast/f64/f8e8m0/layout"]
    cause: "cast_via=f32,off_by_one"
    classes: [{cause: "cast_via=f32", wrong: 21210, worst_ulps: 1},
      {cause: "off_by_one", wrong: 2, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice; A cast to f8e8m0 rounds
      up everything between its two least values"
  - select: ["cast/c64/f8e8m0/layout"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 922, worst_ulps: 1}]
    reason: "A cast to f8e8m0 rounds up everything between its two least values"
  - select: ["cast/c128/f16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 53104, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/c128/bf16/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 56181, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/c128/f8e4m3fn/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 11956, worst_ulps: 1, nans: 5}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/c128/f8e5m2/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 14661, worst_ulps: 1, nans: 6}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/c128/f8e4m3fnuz/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 15394, worst_ulps: 1, nans: 925}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/c128/f8e5m2fnuz/layout"]
    cause: "cast_via=f32"
    classes: [{cause: "cast_via=f32", wrong: 11954, worst_ulps: 1, nans: 925}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice"
  - select: ["cast/c128/f8e8m0/layout"]
    cause: "cast_via=f32,off_by_one"
    classes: [{cause: "cast_via=f32", wrong: 21928, worst_ulps: 1},
      {cause: "off_by_one", wrong: 2, worst_ulps: 1}]
    reason: "A cast to a narrow float goes through f32, and so rounds twice; A cast to f8e8m0 rounds
      up everything between its two least values"
  - select: ["add/c64/c64/values"]
    cause: "sign_of_zero,nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 2035, nans: 2035},
      {cause: "sign_of_zero", wrong: 16}]
    reason: "Complex addition and subtraction give a NaN part beside an infinite one"
  - select: ["add/c64/c64/layout"]
    cause: "sign_of_zero,nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 47651, nans: 47651},
      {cause: "sign_of_zero", wrong: 867}]
    reason: "Complex addition and subtraction give a NaN part beside an infinite one"
  - select: ["add/c128/c128/values"]
    cause: "sign_of_zero,nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 2027, nans: 2027},
      {cause: "sign_of_zero", wrong: 14}]
    reason: "Complex addition and subtraction give a NaN part beside an infinite one"
  - select: ["add/c128/c128/layout"]
    cause: "sign_of_zero,nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 59075, nans: 59075},
      {cause: "sign_of_zero", wrong: 886}]
    reason: "Complex addition and subtraction give a NaN part beside an infinite one"
  - select: ["subtract/c64/c64/values"]
    cause: "sign_of_zero,nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 2016, nans: 2016},
      {cause: "sign_of_zero", wrong: 1}]
    reason: "Complex addition and subtraction give a NaN part beside an infinite one"
  - select: ["subtract/c64/c64/layout"]
    cause: "nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 49486, nans: 49486}]
    reason: "Complex addition and subtraction give a NaN part beside an infinite one"
  - select: ["subtract/c64/scalar/values", "subtract/c128/scalar/values"]
    cause: "sign_of_zero,nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 102, nans: 102},
      {cause: "sign_of_zero", wrong: 5}]
    reason: "Complex addition and subtraction give a NaN part beside an infinite one"
  - select: ["subtract/c128/c128/values"]
    cause: "sign_of_zero,nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 2008, nans: 2008},
      {cause: "sign_of_zero", wrong: 1}]
    reason: "Complex addition and subtraction give a NaN part beside an infinite one"
  - select: ["subtract/c128/c128/layout"]
    cause: "nonfinite_inputs"
    classes: [{cause: "nonfinite_inputs", wrong: 58184, nans: 58184}]
    reason: "Complex addition and subtraction give a NaN part beside an infinite one"
  - select: ["divide/i8/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 140, worst_ulps: 1}]
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["divide/i16/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 73, worst_ulps: 1}]
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["divide/i32/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 37, worst_ulps: 1}]
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["divide/i64/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 31, worst_ulps: 1}]
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["divide/u8/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 113, worst_ulps: 1}]
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["divide/u16/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 50, worst_ulps: 1}]
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["divide/u32/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 30, worst_ulps: 1}]
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["divide/u64/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 44, worst_ulps: 1}]
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["divide/f16/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 156, worst_ulps: 1}]
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["divide/bf16/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 163, worst_ulps: 1}]
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["divide/f32/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 205, worst_ulps: 1}]
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["divide/f64/scalar/values"]
    cause: "scalar_first"
    classes: [{cause: "scalar_first", wrong: 166, worst_ulps: 1}]
    reason: "A host scalar divided by a tensor is multiplied by the reciprocal"
  - select: ["divide/c64/c64/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 15, nans: 15}]
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/c64/c64/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 1805, nans: 1805}]
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/c128/c128/values"]
    cause: "subnormal"
    classes: [{cause: "subnormal", wrong: 19, nans: 19}]
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["divide/c128/c128/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 4373, nans: 4373}]
    reason: "Complex zero divided by a subnormal is NaN"
  - select: ["floor_divide/f16/f16/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 127, worst_ulps: 2}]
    reason: "floor_divide of f16 and bf16 rounds along the way: bf16 560 // 3 is 187"
  - select: ["floor_divide/f16/f16/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 3505, worst_ulps: 1}]
    reason: "floor_divide of f16 and bf16 rounds along the way: bf16 560 // 3 is 187"
  - select: ["floor_divide/f16/scalar/values"]
    cause: "subnormal,wrong_values"
    classes: [{cause: "wrong_values", wrong: 1, worst_ulps: 1024},
      {cause: "subnormal", wrong: 1, worst_ulps: 1}]
    reason: "floor_divide keeps a host scalar in f32 on the right, but rounds it to f16 or bf16 on
      the left"
  - select: ["floor_divide/bf16/bf16/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 151, worst_ulps: 2}]
    reason: "floor_divide of f16 and bf16 rounds along the way: bf16 560 // 3 is 187"
  - select: ["floor_divide/bf16/bf16/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 4370, worst_ulps: 2}]
    reason: "floor_divide of f16 and bf16 rounds along the way: bf16 560 // 3 is 187"
  - select: ["floor_divide/bf16/scalar/values"]
    cause: "body,wrong_values"
    classes: [{cause: "wrong_values", wrong: 3, worst_ulps: 16256},
      {cause: "body", wrong: 9, worst_ulps: 1}]
    reason: "floor_divide keeps a host scalar in f32 on the right, but rounds it to f16 or bf16 on
      the left"
  - select: ["remainder/bf16/bf16/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 257, nans: 257}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["remainder/bf16/bf16/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 7975, nans: 7975}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["remainder/bf16/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 72, nans: 72}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["remainder/f32/f32/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 258, nans: 258}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["remainder/f32/f32/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 63252, nans: 63252, varies: true}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["remainder/f32/scalar/values", "remainder/f64/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 58, nans: 58}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["remainder/f64/f64/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 264, nans: 264}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["remainder/f64/f64/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 5366, nans: 5366}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["pow/bf16/scalar/values", "pow/f32/scalar/values", "pow/f64/scalar/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, nans: 2}]
    reason: "-0 to the power of the host scalar -0.5 is -inf"
  - select: ["sqrt/i8/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 11, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/i8/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 10310, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/i16/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 4723, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/i16/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 13808, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/i32/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 143, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/i32/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 14603, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/i64/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 158, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/i64/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 11173, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/u8/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 49, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/u8/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 43144, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/u16/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 13016, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/u16/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 47366, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/u32/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 336, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/u32/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 48977, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/u64/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 341, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/u64/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 32688, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/f32/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 688, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/f32/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 214932, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/f64/values"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 138, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["sqrt/f64/layout"]
    cause: "off_by_one"
    classes: [{cause: "off_by_one", wrong: 2580, worst_ulps: 1}]
    reason: "sqrt is not correctly rounded"
  - select: ["negative/c64/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 89}]
    reason: "Complex negation loses the sign of a zero in a whole vector"
  - select: ["negative/c64/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 3482}]
    reason: "Complex negation loses the sign of a zero in a whole vector"
  - select: ["negative/c128/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 110}]
    reason: "Complex negation loses the sign of a zero in a whole vector"
  - select: ["negative/c128/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 2632}]
    reason: "Complex negation loses the sign of a zero in a whole vector"
  - select: ["abs/f8e4m3fn/values", "abs/f8e5m2/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 1}]
    reason: "abs of an f8 -0 stays negative in a whole vector"
  - select: ["abs/f8e4m3fn/layout", "abs/f8e5m2/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 829}]
    reason: "abs of an f8 -0 stays negative in a whole vector"
  - select: ["sign/f16/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 2046, nans: 2046}]
    reason: "sign of NaN is 0"
  - select: ["sign/f16/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 9640, nans: 9640}]
    reason: "sign of NaN is 0"
  - select: ["sign/bf16/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 254, nans: 254}]
    reason: "sign of NaN is 0"
  - select: ["sign/bf16/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 1800, nans: 1800}]
    reason: "sign of NaN is 0"
  - select: ["sign/f32/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 52, nans: 52}]
    reason: "sign of NaN is 0"
  - select: ["sign/f32/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 44843, nans: 44843}]
    reason: "sign of NaN is 0"
  - select: ["sign/f64/values"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 108, nans: 108}]
    reason: "sign of NaN is 0"
  - select: ["sign/f64/layout"]
    cause: "nan_lost"
    classes: [{cause: "nan_lost", wrong: 2653, nans: 2653}]
    reason: "sign of NaN is 0"
  - select: ["equal/i8/scalar/values", "equal/i16/scalar/values", "equal/i32/scalar/values",
      "equal/u8/scalar/values", "equal/u16/scalar/values", "equal/u32/scalar/values",
      "not_equal/i8/scalar/values", "not_equal/i16/scalar/values", "not_equal/i32/scalar/values",
      "not_equal/u8/scalar/values", "not_equal/u16/scalar/values", "not_equal/u32/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 4, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["equal/i64/scalar/values", "equal/u64/scalar/values", "not_equal/i64/scalar/values",
      "not_equal/u64/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 2, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["equal/f8e4m3fn/scalar/values", "equal/f8e5m2/scalar/values",
      "equal/f8e4m3fnuz/scalar/values", "equal/f8e5m2fnuz/scalar/values",
      "not_equal/f8e4m3fn/scalar/values", "not_equal/f8e5m2/scalar/values",
      "not_equal/f8e4m3fnuz/scalar/values", "not_equal/f8e5m2fnuz/scalar/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 2, worst_ulps: 1}]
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
  - select: ["less/i64/scalar/values", "less_equal/i64/scalar/values", "greater/i64/scalar/values",
      "greater_equal/i64/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 97, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["less/u8/scalar/values", "less_equal/u8/scalar/values", "greater/u8/scalar/values",
      "greater_equal/u8/scalar/values"]
    cause: "scalar_range"
    classes: [{cause: "scalar_range", wrong: 54, worst_ulps: 1}]
    reason: "A comparison wraps a host scalar that is outside the tensor's dtype"
  - select: ["isfinite/f8e8m0/values"]
    cause: "nan_inputs"
    classes: [{cause: "nan_inputs", wrong: 1, worst_ulps: 1}]
    reason: "isfinite is true for the NaN of f8e8m0"
  - select: ["isfinite/f8e8m0/layout"]
    cause: "nan_inputs"
    classes: [{cause: "nan_inputs", wrong: 930, worst_ulps: 1}]
    reason: "isfinite is true for the NaN of f8e8m0"
  - select: ["clip/u64/scalar/values"]
    cause: "promotion=jax"
    classes: [{cause: "promotion=jax", wrong: 1}]
    reason: "clip of u64 refuses a host scalar from 2^63 up"
  - select: ["trunc_divide/i32/i32/values", "trunc_divide/i32/scalar/values",
      "trunc_divide/i64/i64/values", "trunc_divide/i64/scalar/values"]
    cause: "crash:SIGFPE"
    classes: [{cause: "crash:SIGFPE", wrong: 1}]
    reason: "Truncating division dies on the least integer over -1"
  - select: ["trunc_divide/f16/scalar/values"]
    cause: "scalar_second,body"
    classes: [{cause: "scalar_second", wrong: 22, worst_ulps: 15360},
      {cause: "body", wrong: 4, worst_ulps: 64}]
    reason: "Truncating division rounds the quotient to f16 or bf16 in a whole vector, but not with
      a host scalar on the right"
  - select: ["trunc_divide/bf16/scalar/values"]
    cause: "scalar_second"
    classes: [{cause: "scalar_second", wrong: 14, worst_ulps: 4}]
    reason: "Truncating division rounds the quotient to f16 or bf16 in a whole vector, but not with
      a host scalar on the right"
  - select: ["fmod/bf16/bf16/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 396, nans: 396}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["fmod/bf16/bf16/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 19350, nans: 19350, varies: true}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["fmod/bf16/scalar/values", "fmod/f32/scalar/values", "fmod/f64/scalar/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 2, nans: 2}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["fmod/f32/f32/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 443, nans: 443}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["fmod/f32/f32/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 152625, nans: 152625}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["fmod/f64/f64/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 446, nans: 446}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["fmod/f64/f64/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 21359, nans: 21359}]
    reason: "remainder and fmod are NaN in a whole vector where the quotient would overflow"
  - select: ["rsqrt/f16/layout"]
    cause: "strided,tail"
    classes: [{cause: "strided", wrong: 25, worst_ulps: 1},
      {cause: "tail", wrong: 17, worst_ulps: 1}]
    reason: "rsqrt of f16 and bf16 rounds the square root first, outside a whole vector"
  - select: ["rsqrt/bf16/layout"]
    cause: "strided,tail"
    classes: [{cause: "tail", wrong: 12, worst_ulps: 1},
      {cause: "strided", wrong: 10, worst_ulps: 1}]
    reason: "rsqrt of f16 and bf16 rounds the square root first, outside a whole vector"
  - select: ["sinh/bf16/values", "cosh/bf16/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 2, nans: 2}]
    reason: "sinh and cosh overflow early in a whole vector: from 88.7 in f32, where 89.4 is finite"
  - select: ["sinh/f32/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 63, nans: 63}]
    reason: "sinh and cosh overflow early in a whole vector: from 88.7 in f32, where 89.4 is finite"
  - select: ["sinh/f32/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 17860, nans: 17860}]
    reason: "sinh and cosh overflow early in a whole vector: from 88.7 in f32, where 89.4 is finite"
  - select: ["sinh/f64/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 49, nans: 49}]
    reason: "sinh and cosh overflow early in a whole vector: from 88.7 in f32, where 89.4 is finite"
  - select: ["sinh/f64/layout", "cosh/f64/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 850, nans: 850}]
    reason: "sinh and cosh overflow early in a whole vector: from 88.7 in f32, where 89.4 is finite"
  - select: ["cosh/f32/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 57, nans: 57}]
    reason: "sinh and cosh overflow early in a whole vector: from 88.7 in f32, where 89.4 is finite"
  - select: ["cosh/f32/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 8930, nans: 8930}]
    reason: "sinh and cosh overflow early in a whole vector: from 88.7 in f32, where 89.4 is finite"
  - select: ["cosh/f64/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 51, nans: 51}]
    reason: "sinh and cosh overflow early in a whole vector: from 88.7 in f32, where 89.4 is finite"
  - select: ["erf/f16/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 3712, worst_ulps: 5}]
    reason: "erf of f16 and bf16 has an absolute error, and so no accuracy near zero"
  - select: ["erf/f16/layout"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 17531, worst_ulps: 4}]
    reason: "erf of f16 and bf16 has an absolute error, and so no accuracy near zero"
  - select: ["erf/bf16/values"]
    cause: "cancellation"
    classes: [{cause: "cancellation", wrong: 28340, worst_ulps: 13404}]
    reason: "erf of f16 and bf16 has an absolute error, and so no accuracy near zero"
  - select: ["erf/bf16/layout"]
    cause: "early_underflow,low_accuracy"
    classes: [{cause: "early_underflow", wrong: 96228, worst_ulps: 13393},
      {cause: "low_accuracy", wrong: 3414, worst_ulps: 8}]
    reason: "erf of f16 and bf16 has an absolute error, and so no accuracy near zero"
  - select: ["sigmoid/bf16/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 7, worst_ulps: 24}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows, below -88.7 in f32"
  - select: ["sigmoid/bf16/layout"]
    cause: "subnormals=flush_outputs"
    classes: [{cause: "subnormals=flush_outputs", wrong: 931, worst_ulps: 2}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows, below -88.7 in f32"
  - select: ["sigmoid/f32/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 244, worst_ulps: 2097151}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows, below -88.7 in f32"
  - select: ["sigmoid/f32/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 80673, worst_ulps: 944474}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows, below -88.7 in f32"
  - select: ["sigmoid/f64/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 250, worst_ulps: 1125899906842523}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows, below -88.7 in f32"
  - select: ["sigmoid/f64/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 6983, worst_ulps: 811891403154529}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows, below -88.7 in f32"
  - select: ["silu/bf16/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 16, worst_ulps: 647}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows, below -88.7 in f32"
  - select: ["silu/f32/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 246, worst_ulps: 45183509}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows, below -88.7 in f32"
  - select: ["silu/f32/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 62747, worst_ulps: 43792053}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows, below -88.7 in f32"
  - select: ["silu/f64/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 247, worst_ulps: 37768512159758272}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows, below -88.7 in f32"
  - select: ["silu/f64/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 6059, worst_ulps: 36031704013887960}]
    reason: "sigmoid and silu are 0 once exp(-x) overflows, below -88.7 in f32"
  - select: ["gelu/bf16/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 633, worst_ulps: 128, nans: 127}]
    reason: "gelu is inf from half the largest value up"
  - select: ["gelu/bf16/layout"]
    cause: "body"
    classes: [{cause: "body", wrong: 5257, worst_ulps: 117, nans: 725}]
    reason: "gelu is inf from half the largest value up"
  - select: ["gelu/f32/values"]
    cause: "body"
    classes: [{cause: "body", wrong: 3, nans: 3}]
    reason: "gelu is inf from half the largest value up"
  - select: ["softplus/f64/values"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 237, worst_ulps: 580163}]
    reason: "softplus gives x itself above 20, which is too soon for f64"
  - select: ["softplus/f64/layout"]
    cause: "low_accuracy"
    classes: [{cause: "low_accuracy", wrong: 5190, worst_ulps: 395090}]
    reason: "softplus gives x itself above 20, which is too soon for f64"
  - select: ["matmul/i8/i8/layout", "matmul/i16/i16/layout", "matmul/i32/i32/layout",
      "matmul/i64/i64/layout", "matmul/u8/u8/layout", "matmul/f16/f16/layout",
      "matmul/f32/f32/layout", "matmul/f64/f64/layout", "matmul/f8e4m3fn/f8e4m3fn/layout",
      "matmul/f8e5m2/f8e5m2/layout", "matmul/f8e4m3fnuz/f8e4m3fnuz/layout",
      "matmul/f8e5m2fnuz/f8e5m2fnuz/layout", "matmul/c64/c64/layout", "matmul/c128/c128/layout"]
    cause: "error"
    classes: [{cause: "error", wrong: 1}]
    reason: "A batch times a matrix raises an error when `out` is transposed"
  - select: ["matmul/bf16/bf16/values"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 26422, worst_ulps: 96}]
    reason: "A bf16 product of some size reads subnormal operands as zero"
  - select: ["matmul/bf16/bf16/layout"]
    cause: "error"
    classes: [{cause: "error", wrong: 1},
      {cause: "subnormals=flush_inputs", wrong: 7189, worst_ulps: 96}]
    reason: "A batch times a matrix raises an error when `out` is transposed; A bf16 product of some
      size reads subnormal operands as zero"
  - select: ["quantize/f32/qint8/values"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 8, worst_ulps: 255}]
    reason: "quantize sends +inf, and other huge values, to the wrong end of the range"
  - select: ["quantize/f32/quint8/values"]
    cause: "overflow"
    classes: [{cause: "overflow", wrong: 41, worst_ulps: 255}]
    reason: "quantize sends +inf, and other huge values, to the wrong end of the range"
  - select: ["promote/u16/i32/values", "promote/u16/i64/values", "promote/u16/u32/values",
      "promote/u16/u64/values", "promote/u32/i64/values", "promote/u32/u64/values"]
    cause: "wrong_values"
    classes: [{cause: "wrong_values", wrong: 12, worst_ulps: 1}]
    reason: "A comparison wraps a wider 0-d tensor to the dtype of a u16 or u32 tensor"
  - select: ["scaled_matmul/i8/i8/f32/layout"]
    cause: "broadcast,negative_inputs"
    classes: [{cause: "broadcast", wrong: 714, worst_ulps: 2391673434},
      {cause: "negative_inputs", wrong: 48, worst_ulps: 2372077929}]
    reason: "_int_mm leaves its output unwritten when a row's stride is less than its length"
  - select: ["scaled_matmul/i8/i8/bf16/layout"]
    cause: "broadcast,negative_inputs"
    classes: [{cause: "broadcast", wrong: 714, worst_ulps: 36494},
      {cause: "negative_inputs", wrong: 48, worst_ulps: 36195}]
    reason: "_int_mm leaves its output unwritten when a row's stride is less than its length"
  - select: ["scaled_matmul/i8/i8/f16/layout"]
    cause: "broadcast,negative_inputs"
    classes: [{cause: "broadcast", wrong: 714, nans: 714},
      {cause: "negative_inputs", wrong: 48, nans: 48}]
    reason: "_int_mm leaves its output unwritten when a row's stride is less than its length"
  - select: ["scaled_matmul/bf16/bf16/bf16/values"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 11539, worst_ulps: 124}]
    reason: "A bf16 product of some size reads subnormal operands as zero"
  - select: ["scaled_matmul/bf16/bf16/bf16/layout"]
    cause: "subnormals=flush_inputs"
    classes: [{cause: "subnormals=flush_inputs", wrong: 5611, worst_ulps: 12}]
    reason: "A bf16 product of some size reads subnormal operands as zero"
  - select: ["prod/f16/values"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 36, worst_ulps: 512, nans: 1}]
    reason: "prod of f16 and bf16 accumulates in that dtype"
  - select: ["prod/f16/layout"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 180, worst_ulps: 2}]
    reason: "prod of f16 and bf16 accumulates in that dtype"
  - select: ["prod/bf16/values"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 64, worst_ulps: 3}]
    reason: "prod of f16 and bf16 accumulates in that dtype"
  - select: ["prod/bf16/layout"]
    cause: "accumulate=narrow"
    classes: [{cause: "accumulate=narrow", wrong: 66, worst_ulps: 2}]
    reason: "prod of f16 and bf16 accumulates in that dtype"
  - select: ["softmax/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 6, worst_ulps: 1}]
    reason: "softmax of f16 and bf16 rounds twice along any axis but the last"
  - select: ["softmax/f16/layout"]
    cause: "narrow_intermediate,threads"
    classes: [{cause: "narrow_intermediate", wrong: 30, worst_ulps: 1},
      {cause: "threads", wrong: 4, worst_ulps: 1}]
    reason: "softmax of f16 and bf16 rounds twice along any axis but the last"
  - select: ["softmax/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 5, worst_ulps: 1}]
    reason: "softmax of f16 and bf16 rounds twice along any axis but the last"
  - select: ["softmax/bf16/layout"]
    cause: "narrow_intermediate,threads"
    classes: [{cause: "narrow_intermediate", wrong: 86, worst_ulps: 1},
      {cause: "threads", wrong: 1, worst_ulps: 1}]
    reason: "softmax of f16 and bf16 rounds twice along any axis but the last"
  - select: ["log_softmax/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 66630, worst_ulps: 104, nans: 66601}]
    reason: "log_softmax and logsumexp of f16 and bf16 round the sum to that dtype, so that a long
      f16 row gives inf"
  - select: ["log_softmax/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 66814, worst_ulps: 40, nans: 66601}]
    reason: "log_softmax and logsumexp of f16 and bf16 round the sum to that dtype, so that a long
      f16 row gives inf"
  - select: ["log_softmax/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 29, worst_ulps: 14035}]
    reason: "log_softmax and logsumexp of f16 and bf16 round the sum to that dtype, so that a long
      f16 row gives inf"
  - select: ["log_softmax/bf16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 169, worst_ulps: 57}]
    reason: "log_softmax and logsumexp of f16 and bf16 round the sum to that dtype, so that a long
      f16 row gives inf"
  - select: ["logsumexp/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 4, worst_ulps: 27, nans: 1}]
    reason: "log_softmax and logsumexp of f16 and bf16 round the sum to that dtype, so that a long
      f16 row gives inf"
  - select: ["logsumexp/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 332, worst_ulps: 11}]
    reason: "log_softmax and logsumexp of f16 and bf16 round the sum to that dtype, so that a long
      f16 row gives inf"
  - select: ["logsumexp/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 2, worst_ulps: 4}]
    reason: "log_softmax and logsumexp of f16 and bf16 round the sum to that dtype, so that a long
      f16 row gives inf"
  - select: ["logsumexp/bf16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 1019, worst_ulps: 10}]
    reason: "log_softmax and logsumexp of f16 and bf16 round the sum to that dtype, so that a long
      f16 row gives inf"
