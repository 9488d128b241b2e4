#include "names.h"

#include <dtcheck/rules.h>

/* The count of the names, and the names. */
#define VALUES(...)                                                                                \
    sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *), (const char *const[]) {          \
        __VA_ARGS__                                                                                \
    }

static const dt_rule_info rows[DT_RULE_END] = {
    [DT_RULE_ROUNDING] = {"rounding", DT_PINNED,
                          VALUES("nearest_even", "toward_zero", "ties_away", "up", "down",
                                 "ties_toward_zero", "stochastic")},
    [DT_RULE_CAST_VIA] = {"cast_via", DT_PINNED, VALUES("direct", "f32", "f64", "f16", "bf16")},
    [DT_RULE_SUBNORMALS] = {"subnormals", DT_PINNED,
                            VALUES("keep", "flush_inputs", "flush_outputs", "flush_both")},
    [DT_RULE_F8_OVERFLOW] = {"f8_overflow", DT_CHOICE,
                             VALUES("nonfinite", "saturate", "saturate_finite")},
    [DT_RULE_E8M0_ROUNDING] = {"e8m0_rounding", DT_CHOICE, VALUES("nearest", "up", "down")},
    [DT_RULE_INVALID_TO_INT] = {"invalid_to_int", DT_OPEN, VALUES("saturate", "x86", "wrap")},
    [DT_RULE_INT_OVERFLOW] = {"int_overflow", DT_PINNED, VALUES("wrap", "saturate")},
    [DT_RULE_INT_DIVISION] = {"int_division", DT_OPEN, VALUES("zero")},
    [DT_RULE_WIDE_SHIFT] = {"wide_shift", DT_OPEN, VALUES("fill", "mask")},
    [DT_RULE_ZERO_SIGN] = {"zero_sign", DT_OPEN, VALUES("ordered")},
    [DT_RULE_DIVISION] = {"division", DT_PINNED, VALUES("exact", "reciprocal")},
    [DT_RULE_QUANTIZE] = {"quantize", DT_PINNED,
                          VALUES("divide", "reciprocal", "zero_point_first")},
    [DT_RULE_MX_SCALE] = {"mx_scale", DT_CHOICE, VALUES("floor", "ceil", "rceil")},
    [DT_RULE_SCALAR_PRECISION] = {"scalar_precision", DT_CHOICE, VALUES("result", "wide", "exact")},
    [DT_RULE_INT_MATMUL] = {"int_matmul", DT_CHOICE, VALUES("i32", "operand")},
    [DT_RULE_ACCUMULATE] = {"accumulate", DT_PINNED, VALUES("wide", "narrow", "tf32")},
    [DT_RULE_PROMOTION] = {"promotion", DT_PINNED,
                           VALUES("reference", "numpy", "array_api", "torch", "jax", "maidenx",
                                  "torsh", "volta", "mxnet")},
    [DT_RULE_MIXED_OPERANDS] = {"mixed_operands", DT_CHOICE, VALUES("cast", "exact", "wide")},
    [DT_RULE_MATMUL_RESULT] = {"matmul_result", DT_PINNED,
                               VALUES("promoted", "f32", "f16", "bf16")},
    [DT_RULE_MATMUL_OPERANDS] = {"matmul_operands", DT_PINNED,
                                 VALUES("exact", "narrowed", "f16", "bf16")},
    [DT_RULE_ACCUMULATOR] = {"accumulator", DT_PINNED,
                             VALUES("exact", "v100", "a100", "ada", "h100", "b200", "h100_mma",
                                    "b200_mma")},
    [DT_RULE_FMA] = {"fma", DT_PINNED, VALUES("fused", "unfused")},
    [DT_RULE_TRUNC_QUOTIENT] = {"trunc_quotient", DT_CHOICE, VALUES("exact", "rounded", "wide")},
    [DT_RULE_ARG_NAN] = {"arg_nan", DT_PINNED, VALUES("first", "skip")},
    [DT_RULE_QUANTIZE_PRECISION] = {"quantize_precision", DT_CHOICE, VALUES("f32", "scale")},
    [DT_RULE_DEQUANTIZE_PRECISION] = {"dequantize_precision", DT_CHOICE,
                                      VALUES("exact", "f32", "result")},
    [DT_RULE_QPARAMS_DIVISOR] = {"qparams_divisor", DT_PINNED, VALUES("127", "127.5", "128")},
    [DT_RULE_QPARAMS_ZERO] = {"qparams_zero", DT_PINNED,
                              VALUES("one", "epsilon", "zero", "positive")},

    [DT_RULE_NVFP4_ORDER] = {"nvfp4_order", DT_PINNED,
                             VALUES("element_first", "scales_first", "tensor_first")},
    [DT_RULE_NVFP4_SCALE] = {"nvfp4_scale", DT_PINNED, VALUES("signed", "unsigned")},
    [DT_RULE_F4_ZERO] = {"f4_zero", DT_PINNED, VALUES("signed", "positive")},
    [DT_RULE_E8M0_TOP] = {"e8m0_top", DT_PINNED, VALUES("nan", "number")},

    [DT_RULE_Q8_0_ENCODER] = {"q8_0_encoder", DT_CHOICE, VALUES("reference", "x86", "neon")},
    [DT_RULE_BLOCK_FMA] = {"block_fma", DT_CHOICE, VALUES("unfused", "fused")},
    [DT_RULE_MXFP4_SCALE] = {"mxfp4_scale", DT_CHOICE, VALUES("floor", "log2f")},
    [DT_RULE_MXFP4_TIES] = {"mxfp4_ties", DT_CHOICE, VALUES("toward_zero", "even")},
    [DT_RULE_NF4_ENCODER] = {"nf4_encoder", DT_CHOICE, VALUES("reciprocal", "divide")},

    [DT_RULE_BLOCK_ACTIVATIONS] = {"block_activations", DT_CHOICE,
                                   VALUES("exact", "q8_0", "q8_1", "q8_k")},

    [DT_RULE_STOCHASTIC] = {"stochastic", DT_CHOICE, VALUES("a", "b", "c")},
};

const dt_rule_info *dt_rule_of(dt_rule rule) {
    return rule >= 0 && rule < DT_RULE_END ? &rows[rule] : NULL;
}

dt_rule dt_find_rule(const char *name) {
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        if (dt_is_named(name, rows[rule].name)) {
            return rule;
        }
    }
    return -1;
}

int dt_find_rule_value(dt_rule rule, const char *name) {
    const dt_rule_info *row = dt_rule_of(rule);
    for (int value = 0; row && value < row->value_count; value++) {
        if (dt_is_named(name, row->values[value])) {
            return value;
        }
    }
    return -1;
}
