/* The points on which real libraries differ, as an argument to the reference. */
#ifndef DTCHECK_RULES_H
#define DTCHECK_RULES_H

#include <dtcheck/call.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The values of each rule of op.h, which are only ever appended. Value 0 is the reference's. */
enum {
    DT_NEAREST_EVEN,
    DT_TOWARD_ZERO,
    DT_TIES_AWAY,
    DT_ROUND_UP,
    DT_ROUND_DOWN,
    DT_TIES_TOWARD_ZERO,
    DT_ROUND_STOCHASTIC
};
enum { DT_VIA_DIRECT, DT_VIA_F32, DT_VIA_F64, DT_VIA_F16, DT_VIA_BF16 };
/* Masks: DT_FLUSH_BOTH is the other two together. */
enum { DT_KEEP_SUBNORMALS, DT_FLUSH_INPUTS, DT_FLUSH_OUTPUTS, DT_FLUSH_BOTH };
enum { DT_F8_NONFINITE, DT_F8_SATURATE, DT_F8_SATURATE_FINITE };
enum { DT_E8M0_NEAREST, DT_E8M0_UP, DT_E8M0_DOWN };
enum { DT_INVALID_SATURATE, DT_INVALID_X86, DT_INVALID_WRAP };
enum { DT_INT_WRAP, DT_INT_SATURATE };
enum { DT_SHIFT_FILL, DT_SHIFT_MASK };
enum { DT_DIVISION_EXACT, DT_DIVISION_RECIPROCAL };
enum { DT_QUANTIZE_DIVIDE, DT_QUANTIZE_RECIPROCAL, DT_QUANTIZE_ZERO_POINT_FIRST };
enum { DT_MX_FLOOR, DT_MX_CEIL, DT_MX_RCEIL };
enum { DT_SCALAR_RESULT, DT_SCALAR_WIDE, DT_SCALAR_EXACT };
enum { DT_MATMUL_I32, DT_MATMUL_OPERAND };
enum { DT_ACCUMULATE_WIDE, DT_ACCUMULATE_NARROW, DT_ACCUMULATE_TF32 };
enum {
    DT_PROMOTION_REFERENCE,
    DT_PROMOTION_NUMPY,
    DT_PROMOTION_ARRAY_API,
    DT_PROMOTION_TORCH,
    DT_PROMOTION_JAX,
    DT_PROMOTION_MAIDENX,
    DT_PROMOTION_TORSH,
    DT_PROMOTION_VOLTA,
    DT_PROMOTION_MXNET
};
enum { DT_MIXED_CAST, DT_MIXED_EXACT, DT_MIXED_WIDE };
enum { DT_RESULT_PROMOTED, DT_RESULT_F32, DT_RESULT_F16, DT_RESULT_BF16 };
enum { DT_OPERANDS_EXACT, DT_OPERANDS_NARROWED, DT_OPERANDS_F16, DT_OPERANDS_BF16 };
enum {
    DT_ACCUMULATOR_EXACT,
    DT_ACCUMULATOR_V100,
    DT_ACCUMULATOR_A100,
    DT_ACCUMULATOR_ADA,
    DT_ACCUMULATOR_H100,
    DT_ACCUMULATOR_B200,
    DT_ACCUMULATOR_H100_MMA,
    DT_ACCUMULATOR_B200_MMA,
    DT_ACCUMULATOR_CUSTOM = 255 /* set by dt_set_accumulator; it has no name in the rule's row */
};
enum { DT_FMA_FUSED, DT_FMA_UNFUSED };
enum { DT_QUOTIENT_EXACT, DT_QUOTIENT_ROUNDED, DT_QUOTIENT_WIDE };
enum { DT_ARG_NAN_FIRST, DT_ARG_NAN_SKIP };
enum { DT_QUANTIZE_IN_F32, DT_QUANTIZE_IN_SCALE };
enum { DT_DEQUANTIZE_EXACT, DT_DEQUANTIZE_IN_F32, DT_DEQUANTIZE_IN_RESULT };
enum { DT_DIVISOR_127, DT_DIVISOR_127_5, DT_DIVISOR_128 };
enum { DT_ZERO_SCALE_ONE, DT_ZERO_SCALE_EPSILON, DT_ZERO_SCALE_ZERO, DT_ZERO_SCALE_POSITIVE };

enum { DT_NVFP4_ELEMENT_FIRST, DT_NVFP4_SCALES_FIRST, DT_NVFP4_TENSOR_FIRST };
enum { DT_NVFP4_SIGNED, DT_NVFP4_UNSIGNED };
enum { DT_F4_ZERO_SIGNED, DT_F4_ZERO_POSITIVE };
enum { DT_E8M0_TOP_NAN, DT_E8M0_TOP_NUMBER };

enum { DT_Q8_0_REFERENCE, DT_Q8_0_X86, DT_Q8_0_NEON };
enum { DT_BLOCK_UNFUSED, DT_BLOCK_FUSED };
enum { DT_MXFP4_FLOOR, DT_MXFP4_LOG2F };
enum { DT_MXFP4_TIES_TOWARD_ZERO, DT_MXFP4_TIES_EVEN };
enum { DT_NF4_RECIPROCAL, DT_NF4_DIVIDE };

enum { DT_ACTIVATIONS_EXACT, DT_ACTIVATIONS_Q8_0, DT_ACTIVATIONS_Q8_1, DT_ACTIVATIONS_Q8_K };

enum { DT_STOCHASTIC_A, DT_STOCHASTIC_B, DT_STOCHASTIC_C };

/* All zeros is the reference. So is NULL, wherever a function takes a pointer to rules. */
typedef struct dt_rules {
    uint8_t value[60];      /* by rule, then spare room; the last 16 hold a custom accumulator */
    dt_dtype default_float; /* what bool and integers give for a float; DT_NO_DTYPE means f32 */
} dt_rules;

/* How the suite holds a backend to a rule that its profile does not mention. */
enum { DT_PINNED, DT_CHOICE, DT_OPEN };

typedef struct dt_rule_info {
    const char *name;
    int answer; /* DT_PINNED, DT_CHOICE or DT_OPEN */
    int value_count;
    const char *const *values;
} dt_rule_info;

/* The row of a rule, in static storage; NULL for an unknown one. */
DT_API const dt_rule_info *dt_rule_of(dt_rule rule);

/* Look a name up in any letter case; -1 when it is unknown. */
DT_API dt_rule dt_find_rule(const char *name);
DT_API int dt_find_rule_value(dt_rule rule, const char *name);

#ifdef __cplusplus
}
#endif

#endif
