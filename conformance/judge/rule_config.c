#include "rule_config.h"

#include "block_results.h"
#include "encoded_block.h"

#include <dtcheck/describe.h>

rule_config with_rule_of(rule_config config, dt_rule rule, const dt_rules *from) {
    if (rule == DT_RULE_ACCUMULATOR) {
        dt_copy_accumulator(&config.rules, from);
    }
    return with_rule(config, rule, from->value[rule]);
}

rule_set rules_that_are(int answer) {
    rule_set rules = 0;
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        rules |= dt_rule_of(rule)->answer == answer ? rule_bit(rule) : 0;
    }
    return rules;
}

static rule_set rules_of_dtype(dt_dtype dtype, bool pointwise) {
    const dt_format *part = dt_format_of(dt_format_of(dtype)->part);
    if (!(part->kind & DT_FLOATS)) {
        return 0;
    }
    rule_set rules = DT_BY(ROUNDING) | DT_BY(SUBNORMALS);
    rules |= pointwise ? DT_BY(CAST_VIA) : 0;
    rules |= pointwise && part->kind == DT_KIND_SCALE ? DT_BY(E8M0_ROUNDING) : 0;
    rules |=
        part->kind == DT_KIND_SMALL_FLOAT && part->specials != DT_FINITE ? DT_BY(F8_OVERFLOW) : 0;
    return rules;
}

bool mixes_tensors(const dt_call *call) {
    const dt_operation *operation = dt_operation_of(call->op);
    const dt_view *a = &call->in[0], *b = &call->in[1];
    return operation->form == DT_FORM_ELEMENTWISE && operation->inputs == 2 &&
           a->dtype != b->dtype && !((a->flags | b->flags) & DT_HOST_SCALAR);
}

static bool has_narrowable_operand(const dt_call *call) {
    static const dt_rules narrowing = {.value[DT_RULE_MATMUL_OPERANDS] = DT_OPERANDS_NARROWED};
    return dt_narrowed_operand(call, &narrowing, 0) || dt_narrowed_operand(call, &narrowing, 1);
}

static bool is_f4(dt_dtype dtype) {
    return dt_builtin_twin(dtype) == DT_F4E2M1;
}

bool quantizes_to_f4(const dt_call *call) {
    return dt_operation_of(call->op)->form == DT_FORM_QUANTIZE && is_f4(call->out[0].dtype);
}

static bool is_16_bit_float(dt_dtype dtype) {
    return dtype == DT_F16 || dtype == DT_BF16;
}

/* The rules of a quantization's row whose values all agree on the call's dtypes. */
static rule_set idle_quantization_rules(const dt_call *call) {
    return (is_16_bit_float(call->in[1].dtype) ? 0 : DT_BY(QUANTIZE_PRECISION)) |
           (is_16_bit_float(call->out[0].dtype) ? 0 : DT_BY(DEQUANTIZE_PRECISION)) |
           (dt_is(call->dtype, DT_FLOATS) ? DT_BY(QPARAMS_DIVISOR) : 0);
}

static bool converts_f4(const dt_call *call) {
    switch (dt_operation_of(call->op)->form) {
    case DT_FORM_CAST:
    case DT_FORM_QUANTIZE:
    case DT_FORM_DEQUANTIZE:
    case DT_FORM_MX_QUANTIZE:
    case DT_FORM_MX_DEQUANTIZE:
    case DT_FORM_NVFP4:
        return is_f4(call->in[0].dtype) || is_f4(call->out[0].dtype);
    default:
        return false;
    }
}

rule_set rules_of_call(const dt_call *call) {
    if (is_bounded_encoder(call)) {
        return DT_BY(SUBNORMALS); /* the bound takes in the others */
    }
    const dt_operation *operation = dt_operation_of(call->op);
    bool pointwise = dt_op_is_pointwise(call->op);
    rule_set rules = operation->rules | rules_of_dtype(call->out[0].dtype, pointwise);
    for (int i = 0; i < operation->inputs; i++) {
        const dt_view *in = &call->in[i];
        bool mixed = in->dtype != call->in[0].dtype || in->flags;
        rules |= rules_of_dtype(in->dtype, pointwise);
        rules |= pointwise && in->rank == 0 ? DT_BY(SCALAR_PRECISION) : 0;
        rules |= mixed && operation->gives == DT_GIVES_COMPARISON ? DT_BY(PROMOTION) : 0;
    }
    if (call->op == DT_OP_OWN) { /* whose operands are never cast */
        return rules & ~DT_BY(CAST_VIA) & ~DT_BY(SCALAR_PRECISION);
    }
    rules &= has_pinned_blocks(call) ? DT_BY(SUBNORMALS) : rules;
    rules |= call->op == DT_OP_BLOCK_QUANTIZE ? dt_block_of(call->block_format)->rules : 0;
    rules &= ~idle_quantization_rules(call);
    rules |= quantizes_to_f4(call) ? DT_BY(ZERO_SIGN) : 0;
    rules |= converts_f4(call) ? DT_BY(F4_ZERO) : 0;
    rules &= call->op == DT_OP_CAST_STOCHASTIC ? ~DT_BY(ROUNDING) : rules;
    rules |= mixes_tensors(call) ? DT_BY(MIXED_OPERANDS) : 0;
    rules &=
        dt_is(call->out[0].dtype, DT_FLOATS) ? rules : ~(DT_BY(MATMUL_RESULT) | DT_BY(ACCUMULATOR));
    rules &= has_narrowable_operand(call) ? rules : ~DT_BY(MATMUL_OPERANDS);
    if (call->op == DT_OP_BLOCK_MATMUL) { /* whose bound has room for any last rounding */
        return (rules & ~DT_BY(ROUNDING)) | DT_BY(MATMUL_OPERANDS);
    }
    if (!dt_is(call->out[0].dtype, DT_INTEGERS)) {
        return rules & ~DT_BY(INT_MATMUL);
    }
    return rules | (pointwise ? DT_BY(INT_OVERFLOW) : 0);
}
