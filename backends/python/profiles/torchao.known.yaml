# torchao 0.18.0 (torch 2.10.0), on cpu AVX512 (AMD EPYC)
# These are its failures under --profile torchao --threads 2.
# ci/scoreboard writes this list. Reproducers are in docs/generated/scoreboard.md.
format: dtcheck-known
version: 2
known:
  - select: ["quantize/f16/i4/f16/values", "quantize/f16/qint8/f16/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 6, worst_ulps: 5}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows"
  - select: ["quantize/f16/i4/f16/layout", "quantize/f16/qint8/f16/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 4, worst_ulps: 5}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows"
  - select: ["quantize/f16/u4/f16/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 6, worst_ulps: 13}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows"
  - select: ["quantize/f16/u4/f16/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 4, worst_ulps: 13}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows"
  - select: ["quantize/f16/quint8/f16/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 6, worst_ulps: 133}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows"
  - select: ["quantize/f16/quint8/f16/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 4, worst_ulps: 133}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows"
  - select: ["quantize/f16/i16/f16/values"]
    cause: "narrow_intermediate,early_overflow,rounded_limit"
    classes: [{cause: "rounded_limit", wrong: 2294, worst_ulps: 65535},
      {cause: "narrow_intermediate", wrong: 2040, worst_ulps: 14},
      {cause: "early_overflow", wrong: 6, worst_ulps: 5}]
    reason: "Under an f16 scale, the greatest i16 codes wrap around to -32768; Under an f16 scale,
      the zero point of i16 codes is added in f16; The reciprocal of an f16 scale of 2^-16 or less
      overflows"
  - select: ["quantize/f16/i16/f16/layout"]
    cause: "narrow_intermediate,early_overflow,rounded_limit"
    classes: [{cause: "rounded_limit", wrong: 1839, worst_ulps: 65535},
      {cause: "narrow_intermediate", wrong: 23355, worst_ulps: 15},
      {cause: "early_overflow", wrong: 4, worst_ulps: 5}]
    reason: "Under an f16 scale, the greatest i16 codes wrap around to -32768; Under an f16 scale,
      the zero point of i16 codes is added in f16; The reciprocal of an f16 scale of 2^-16 or less
      overflows"
  - select: ["quantize/f16/i2/f16/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 6, worst_ulps: 1}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows"
  - select: ["quantize/f16/i2/f16/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 4, worst_ulps: 1}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows"
  - select: ["quantize/f16/u2/f16/values"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 6, worst_ulps: 3}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows"
  - select: ["quantize/f16/u2/f16/layout"]
    cause: "early_overflow"
    classes: [{cause: "early_overflow", wrong: 4, worst_ulps: 3}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows"
  - select: ["quantize/f32/i4/f16/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 447, worst_ulps: 13},
      {cause: "narrow_intermediate", wrong: 470, worst_ulps: 1}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows; f32 input is multiplied by a
      reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize/f32/i4/f16/layout"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 447, worst_ulps: 13},
      {cause: "narrow_intermediate", wrong: 513, worst_ulps: 1}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows; f32 input is multiplied by a
      reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize/f32/u4/f16/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 426, worst_ulps: 15},
      {cause: "narrow_intermediate", wrong: 472, worst_ulps: 1}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows; f32 input is multiplied by a
      reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize/f32/u4/f16/layout"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 426, worst_ulps: 15},
      {cause: "narrow_intermediate", wrong: 515, worst_ulps: 1}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows; f32 input is multiplied by a
      reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize/f32/qint8/f16/values"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 828, worst_ulps: 133},
      {cause: "narrow_intermediate", wrong: 1013, worst_ulps: 1}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows; f32 input is multiplied by a
      reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize/f32/qint8/f16/layout"]
    cause: "narrow_intermediate,early_overflow"
    classes: [{cause: "early_overflow", wrong: 828, worst_ulps: 133},
      {cause: "narrow_intermediate", wrong: 1460, worst_ulps: 1}]
    reason: "The reciprocal of an f16 scale of 2^-16 or less overflows; f32 input is multiplied by a
      reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize/f32/u4/bf16/values", "quantize/f32/u4/bf16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 536, worst_ulps: 1}]
    reason: "f32 input is multiplied by a reciprocal that was rounded to the 16 bits of the scale"
  - select: ["dequantize/i16/f16/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 890, worst_ulps: 19035}]
    reason: "With an f16 result, i16 codes are rounded to f16 before the zero point is subtracted"
  - select: ["dequantize/i16/f16/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 9892, worst_ulps: 19035}]
    reason: "With an f16 result, i16 codes are rounded to f16 before the zero point is subtracted"
  - select: ["quantize_blocked/f16/i16/f16/values"]
    cause: "narrow_intermediate,rounded_limit"
    classes: [{cause: "rounded_limit", wrong: 60, worst_ulps: 65535},
      {cause: "narrow_intermediate", wrong: 432, worst_ulps: 14}]
    reason: "Under an f16 scale, the greatest i16 codes wrap around to -32768; Under an f16 scale,
      the zero point of i16 codes is added in f16"
  - select: ["quantize_blocked/f16/i16/f16/layout"]
    cause: "narrow_intermediate,rounded_limit"
    classes: [{cause: "rounded_limit", wrong: 2331, worst_ulps: 65535},
      {cause: "narrow_intermediate", wrong: 2592, worst_ulps: 15}]
    reason: "Under an f16 scale, the greatest i16 codes wrap around to -32768; Under an f16 scale,
      the zero point of i16 codes is added in f16"
  - select: ["quantize_blocked/f32/i4/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 65, worst_ulps: 1}]
    reason: "f32 input is multiplied by a reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize_blocked/f32/i4/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 4281, worst_ulps: 1}]
    reason: "f32 input is multiplied by a reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize_blocked/f32/u4/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 128, worst_ulps: 1}]
    reason: "f32 input is multiplied by a reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize_blocked/f32/u4/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 5643, worst_ulps: 1}]
    reason: "f32 input is multiplied by a reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize_blocked/f32/qint8/f16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 250, worst_ulps: 1}]
    reason: "f32 input is multiplied by a reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize_blocked/f32/qint8/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 4841, worst_ulps: 1}]
    reason: "f32 input is multiplied by a reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize_blocked/f32/u4/bf16/values"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 137, worst_ulps: 1}]
    reason: "f32 input is multiplied by a reciprocal that was rounded to the 16 bits of the scale"
  - select: ["quantize_blocked/f32/u4/bf16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 6824, worst_ulps: 1}]
    reason: "f32 input is multiplied by a reciprocal that was rounded to the 16 bits of the scale"
  - select: ["dequantize_blocked/i16/f16/f16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 744, worst_ulps: 112}]
    reason: "With an f16 result, i16 codes are rounded to f16 before the zero point is subtracted"
  - select: ["choose_qparams/f16/i4/values", "choose_qparams/f16/u4/values"]
    cause: "narrow_intermediate,early_overflow,scale_floor"
    classes: [{cause: "early_overflow", wrong: 2, worst_ulps: 8, nans: 1},
      {cause: "scale_floor", wrong: 2, worst_ulps: 116881271},
      {cause: "narrow_intermediate", wrong: 29, worst_ulps: 6007}]
    reason: "The scale of f16 input is inf where its range is past 65504; The scale of integer codes
      is at least the least normal number of the input's dtype; An f32 scale is worked out in the
      16-bit dtype of the input"
  - select: ["choose_qparams/f16/i4/layout", "choose_qparams/f16/u4/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 86, worst_ulps: 6554}]
    reason: "An f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/f16/qint8/values", "choose_qparams/f16/quint8/values"]
    cause: "narrow_intermediate,early_overflow,scale_floor"
    classes: [{cause: "early_overflow", wrong: 2, worst_ulps: 128, nans: 1},
      {cause: "scale_floor", wrong: 2, worst_ulps: 150962047},
      {cause: "narrow_intermediate", wrong: 30, worst_ulps: 7774}]
    reason: "The scale of f16 input is inf where its range is past 65504; The scale of integer codes
      is at least the least normal number of the input's dtype; An f32 scale is worked out in the
      16-bit dtype of the input"
  - select: ["choose_qparams/f16/qint8/layout", "choose_qparams/f16/quint8/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 91, worst_ulps: 7903}]
    reason: "An f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/f16/i16/values"]
    cause: "narrow_intermediate,early_overflow,scale_floor"
    classes: [{cause: "early_overflow", wrong: 2, worst_ulps: 32768, nans: 1},
      {cause: "scale_floor", wrong: 20, worst_ulps: 218103680},
      {cause: "narrow_intermediate", wrong: 26, worst_ulps: 4302}]
    reason: "The scale of f16 input is inf where its range is past 65504; The scale of integer codes
      is at least the least normal number of the input's dtype; An f32 scale is worked out in the
      16-bit dtype of the input"
  - select: ["choose_qparams/f16/i16/layout"]
    cause: "narrow_intermediate,scale_floor"
    classes: [{cause: "scale_floor", wrong: 9, worst_ulps: 6766439},
      {cause: "narrow_intermediate", wrong: 140, worst_ulps: 4322}]
    reason: "The scale of integer codes is at least the least normal number of the input's dtype; An
      f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/f16/i2/values", "choose_qparams/f16/u2/values"]
    cause: "narrow_intermediate,early_overflow,scale_floor"
    classes: [{cause: "early_overflow", wrong: 2, worst_ulps: 2, nans: 1},
      {cause: "scale_floor", wrong: 2, worst_ulps: 97867093},
      {cause: "narrow_intermediate", wrong: 22, worst_ulps: 7339}]
    reason: "The scale of f16 input is inf where its range is past 65504; The scale of integer codes
      is at least the least normal number of the input's dtype; An f32 scale is worked out in the
      16-bit dtype of the input"
  - select: ["choose_qparams/f16/i2/layout", "choose_qparams/f16/u2/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 38, worst_ulps: 5461}]
    reason: "An f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/f16/f8e4m3fn/values"]
    cause: "narrow_intermediate,qparams_zero=zero"
    classes: [{cause: "qparams_zero=zero", wrong: 2, worst_ulps: 1065353216},
      {cause: "narrow_intermediate", wrong: 16, worst_ulps: 14043}]
    reason: "The f8 scale of all-zero input is 0, so its codes are NaN; An f32 scale is worked out
      in the 16-bit dtype of the input"
  - select: ["choose_qparams/f16/f8e4m3fn/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 88, worst_ulps: 3511}]
    reason: "An f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/f16/f8e5m2/values", "choose_qparams/f16/f8e5m2fnuz/values"]
    cause: "narrow_intermediate,qparams_zero=zero"
    classes: [{cause: "qparams_zero=zero", wrong: 2, worst_ulps: 1065353216},
      {cause: "narrow_intermediate", wrong: 16, worst_ulps: 1198373}]
    reason: "The f8 scale of all-zero input is 0, so its codes are NaN; An f32 scale is worked out
      in the 16-bit dtype of the input"
  - select: ["choose_qparams/f16/f8e5m2/layout", "choose_qparams/f16/f8e5m2fnuz/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 88, worst_ulps: 4681}]
    reason: "An f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/f16/f8e4m3fnuz/values"]
    cause: "narrow_intermediate,qparams_zero=zero"
    classes: [{cause: "qparams_zero=zero", wrong: 2, worst_ulps: 1065353216},
      {cause: "narrow_intermediate", wrong: 18, worst_ulps: 3823}]
    reason: "The f8 scale of all-zero input is 0, so its codes are NaN; An f32 scale is worked out
      in the 16-bit dtype of the input"
  - select: ["choose_qparams/f16/f8e4m3fnuz/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 88, worst_ulps: 3823}]
    reason: "An f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/bf16/i4/values", "choose_qparams/bf16/u4/values"]
    cause: "narrow_intermediate,scale_floor"
    classes: [{cause: "scale_floor", wrong: 2, worst_ulps: 8384239},
      {cause: "narrow_intermediate", wrong: 27, worst_ulps: 65536}]
    reason: "The scale of integer codes is at least the least normal number of the input's dtype; An
      f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/bf16/i4/layout", "choose_qparams/bf16/u4/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 91, worst_ulps: 65536}]
    reason: "An f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/bf16/qint8/values", "choose_qparams/bf16/quint8/values"]
    cause: "narrow_intermediate,scale_floor"
    classes: [{cause: "scale_floor", wrong: 2, worst_ulps: 8388351},
      {cause: "narrow_intermediate", wrong: 35, worst_ulps: 57826}]
    reason: "The scale of integer codes is at least the least normal number of the input's dtype; An
      f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/bf16/qint8/layout", "choose_qparams/bf16/quint8/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 127, worst_ulps: 43434}]
    reason: "An f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/bf16/i16/values"]
    cause: "narrow_intermediate,scale_floor"
    classes: [{cause: "scale_floor", wrong: 5, worst_ulps: 8388607},
      {cause: "narrow_intermediate", wrong: 46, worst_ulps: 32610}]
    reason: "The scale of integer codes is at least the least normal number of the input's dtype; An
      f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/bf16/i16/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 149, worst_ulps: 33009}]
    reason: "An f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/bf16/i2/values", "choose_qparams/bf16/u2/values"]
    cause: "narrow_intermediate,scale_floor"
    classes: [{cause: "scale_floor", wrong: 2, worst_ulps: 8366763},
      {cause: "narrow_intermediate", wrong: 16, worst_ulps: 65536}]
    reason: "The scale of integer codes is at least the least normal number of the input's dtype; An
      f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/bf16/i2/layout", "choose_qparams/bf16/u2/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 73, worst_ulps: 43691}]
    reason: "An f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/bf16/f8e4m3fn/values", "choose_qparams/bf16/f8e5m2/values",
      "choose_qparams/bf16/f8e5m2fnuz/values"]
    cause: "narrow_intermediate,qparams_zero=zero"
    classes: [{cause: "qparams_zero=zero", wrong: 2, worst_ulps: 1065353216},
      {cause: "narrow_intermediate", wrong: 14, worst_ulps: 28087}]
    reason: "The f8 scale of all-zero input is 0, so its codes are NaN; An f32 scale is worked out
      in the 16-bit dtype of the input"
  - select: ["choose_qparams/bf16/f8e4m3fn/layout", "choose_qparams/bf16/f8e5m2/layout",
      "choose_qparams/bf16/f8e5m2fnuz/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 85, worst_ulps: 28087}]
    reason: "An f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/bf16/f8e4m3fnuz/values"]
    cause: "narrow_intermediate,qparams_zero=zero"
    classes: [{cause: "qparams_zero=zero", wrong: 2, worst_ulps: 1065353216},
      {cause: "narrow_intermediate", wrong: 15, worst_ulps: 30583}]
    reason: "The f8 scale of all-zero input is 0, so its codes are NaN; An f32 scale is worked out
      in the 16-bit dtype of the input"
  - select: ["choose_qparams/bf16/f8e4m3fnuz/layout"]
    cause: "narrow_intermediate"
    classes: [{cause: "narrow_intermediate", wrong: 88, worst_ulps: 30583}]
    reason: "An f32 scale is worked out in the 16-bit dtype of the input"
  - select: ["choose_qparams/f32/i16/values"]
    cause: "scale_floor"
    classes: [{cause: "scale_floor", wrong: 3, worst_ulps: 8290302}]
    reason: "The scale of integer codes is at least the least normal number of the input's dtype"
  - select: ["choose_qparams/f32/i2/values"]
    cause: "scale_floor"
    classes: [{cause: "scale_floor", wrong: 1, worst_ulps: 8388607}]
    reason: "The scale of integer codes is at least the least normal number of the input's dtype"
  - select: ["choose_qparams/f32/f8e4m3fn/values", "choose_qparams/f32/f8e5m2/values",
      "choose_qparams/f32/f8e4m3fnuz/values", "choose_qparams/f32/f8e5m2fnuz/values"]
    cause: "qparams_zero=zero"
    classes: [{cause: "qparams_zero=zero", wrong: 2, worst_ulps: 1065353216}]
    reason: "The f8 scale of all-zero input is 0, so its codes are NaN"
  - select: ["mx_quantize/bf16/f8e4m3fn/values", "mx_quantize/bf16/f8e4m3fn/layout"]
    cause: "halved"
    classes: [{cause: "halved", wrong: 915, worst_ulps: 8}]
    reason: "An MX block whose scale is 2^-127 comes back halved"
  - select: ["mx_quantize/bf16/f8e5m2/values", "mx_quantize/bf16/f8e5m2/layout"]
    cause: "halved"
    classes: [{cause: "halved", wrong: 1622, worst_ulps: 4}]
    reason: "An MX block whose scale is 2^-127 comes back halved"
  - select: ["mx_quantize/bf16/f6e2m3/values", "mx_quantize/bf16/f6e2m3/layout"]
    cause: "halved"
    classes: [{cause: "halved", wrong: 202, worst_ulps: 8}]
    reason: "An MX block whose scale is 2^-127 comes back halved"
  - select: ["mx_quantize/bf16/f6e3m2/values", "mx_quantize/bf16/f6e3m2/layout"]
    cause: "halved"
    classes: [{cause: "halved", wrong: 637, worst_ulps: 4}]
    reason: "An MX block whose scale is 2^-127 comes back halved"
  - select: ["mx_quantize/bf16/f4e2m1/values", "mx_quantize/bf16/f4e2m1/layout"]
    cause: "halved"
    classes: [{cause: "halved", wrong: 241, worst_ulps: 2}]
    reason: "An MX block whose scale is 2^-127 comes back halved"
  - select: ["mx_quantize/f32/f8e4m3fn/values", "mx_quantize/f32/f8e4m3fn/layout"]
    cause: "halved"
    classes: [{cause: "halved", wrong: 1632, worst_ulps: 8}]
    reason: "An MX block whose scale is 2^-127 comes back halved"
  - select: ["mx_quantize/f32/f8e5m2/values", "mx_quantize/f32/f8e5m2/layout"]
    cause: "halved"
    classes: [{cause: "halved", wrong: 2583, worst_ulps: 4}]
    reason: "An MX block whose scale is 2^-127 comes back halved"
  - select: ["mx_quantize/f32/f6e2m3/values", "mx_quantize/f32/f6e2m3/layout"]
    cause: "halved"
    classes: [{cause: "halved", wrong: 262, worst_ulps: 8}]
    reason: "An MX block whose scale is 2^-127 comes back halved"
  - select: ["mx_quantize/f32/f6e3m2/values", "mx_quantize/f32/f6e3m2/layout"]
    cause: "halved"
    classes: [{cause: "halved", wrong: 453, worst_ulps: 4}]
    reason: "An MX block whose scale is 2^-127 comes back halved"
  - select: ["mx_quantize/f32/f4e2m1/values", "mx_quantize/f32/f4e2m1/layout"]
    cause: "halved"
    classes: [{cause: "halved", wrong: 103, worst_ulps: 2}]
    reason: "An MX block whose scale is 2^-127 comes back halved"
  - select: ["block_dequantize/nf4/values"]
    cause: "level_table"
    classes: [{cause: "level_table", wrong: 4304, worst_ulps: 9157}]
    reason: "The levels of NF4 are rounded to four digits"
  - select: ["block_dequantize/nf4/layout"]
    cause: "level_table"
    classes: [{cause: "level_table", wrong: 387370, worst_ulps: 9197}]
    reason: "The levels of NF4 are rounded to four digits"
  - select: ["block_quantize/f16/nf4/values", "block_quantize/bf16/nf4/values"]
    cause: "moved_thresholds"
    classes: [{cause: "moved_thresholds", wrong: 326}]
    reason: "The NF4 encoder takes its thresholds from those levels, in the dtype of the input"
  - select: ["block_quantize/f16/nf4/layout"]
    cause: "moved_thresholds"
    classes: [{cause: "moved_thresholds", wrong: 138}]
    reason: "The NF4 encoder takes its thresholds from those levels, in the dtype of the input"
  - select: ["block_quantize/bf16/nf4/layout"]
    cause: "moved_thresholds"
    classes: [{cause: "moved_thresholds", wrong: 1151}]
    reason: "The NF4 encoder takes its thresholds from those levels, in the dtype of the input"
  - select: ["block_quantize/f32/nf4/values"]
    cause: "moved_thresholds"
    classes: [{cause: "moved_thresholds", wrong: 1052}]
    reason: "The NF4 encoder takes its thresholds from those levels, in the dtype of the input"
  - select: ["block_quantize/f32/nf4/layout"]
    cause: "moved_thresholds"
    classes: [{cause: "moved_thresholds", wrong: 1063}]
    reason: "The NF4 encoder takes its thresholds from those levels, in the dtype of the input"
