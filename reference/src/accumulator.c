/* Which model the rules give a call: a custom one, or a matrix unit of a named GPU. */
#include "accumulator.h"

#include <dtcheck/describe.h>

#include <string.h>

enum { STORED_AT = sizeof((dt_rules){0}.value) - sizeof(dt_accumulator) };
_Static_assert(sizeof(dt_accumulator) == 16 && (int)DT_RULE_END <= STORED_AT,
               "the rules hold both");

dt_accumulator dt_stored_accumulator(const dt_rules *rules) {
    dt_accumulator model;
    memcpy(&model, rules->value + STORED_AT, sizeof model);
    return model;
}

static const char *fault_of(const dt_accumulator *model) {
    if (model->block < 1 || model->block > DT_MAX_BLOCK) {
        return "needs a block of 1 to 4096 terms";
    }
    if (model->fraction_bits < 1 || model->fraction_bits > DT_MAX_FRACTION_BITS) {
        return "needs fraction_bits from 1 to 52";
    }
    if (model->lanes > DT_MAX_LANES) {
        return "has at most 4096 lanes";
    }
    if (model->promote_every && model->promote_every < model->block) {
        return "cannot promote within a block; give a promote_every of at least the block";
    }
    if (model->order == DT_ORDER_ODD_FIRST && model->block != 1) {
        return "needs a block of 1 for the order odd_first";
    }
    if (model->f8_as_f16 && model->block % 2) {
        return "needs an even block for f8_as_f16";
    }
    bool named = model->rounding <= DT_CUT_NEAREST_EVEN && model->cuts <= DT_CUTS_PRODUCTS &&
                 model->order <= DT_ORDER_ODD_FIRST && model->join <= DT_JOIN_SEQUENTIAL &&
                 model->f8_as_f16 <= 1;
    return named ? NULL : "has an unknown rounding, cuts, order, join or f8_as_f16";
}

dt_status dt_check_accumulator(const dt_accumulator *model, dt_error *error) {
    const char *fault = fault_of(model);
    return fault ? dt_fail(error, DT_ERROR_VALUE, "an accumulator %s", fault) : DT_OK;
}

dt_status dt_set_accumulator(dt_rules *rules, const dt_accumulator *model, dt_error *error) {
    dt_status status = dt_check_accumulator(model, error);
    if (status == DT_OK) {
        rules->value[DT_RULE_ACCUMULATOR] = DT_ACCUMULATOR_CUSTOM;
        memcpy(rules->value + STORED_AT, model, sizeof *model);
    }
    return status;
}

void dt_copy_accumulator(dt_rules *to, const dt_rules *from) {
    to->value[DT_RULE_ACCUMULATOR] = from->value[DT_RULE_ACCUMULATOR];
    memmove(to->value + STORED_AT, from->value + STORED_AT, sizeof(dt_accumulator));
}

enum { FOR_F16, FOR_BF16, FOR_TF32, FOR_F8, FOR_F6_AND_F4, UNIT_END };

/* docs/accumulators.md gives the sources of these figures, and says which were measured. */
static const struct gpu {
    struct {
        uint16_t block; /* 0 where it has no unit */
        uint8_t fraction_bits;
    } units[UNIT_END];
    int16_t least_exponent, least_exponent_in_f16;
    bool f8_as_f16;
} gpus[] = {
    [DT_ACCUMULATOR_V100] = {{{4, 23}}, 0, -19, false},
    [DT_ACCUMULATOR_A100] = {{{8, 24}, {8, 24}, {4, 24}}, -132, -20, false},
    [DT_ACCUMULATOR_ADA] = {{{8, 24}, {8, 24}, {4, 24}, {16, 13}}, -132, -20, false},
    [DT_ACCUMULATOR_H100] = {{{16, 25}, {16, 25}, {8, 25}, {32, 13}}, -133, -21, false},
    [DT_ACCUMULATOR_B200] = {{{16, 25}, {16, 25}, {8, 25}, {32, 25}, {32, 25}}, -133, -21, false},
    [DT_ACCUMULATOR_H100_MMA] = {{{16, 25}, {16, 25}, {8, 25}, {16, 25}}, -133, -21, true},
    [DT_ACCUMULATOR_B200_MMA] = {{{16, 25}, {16, 25}, {8, 25}, {16, 25}}, -133, -21, true},
};

/* The unit for a product whose wider operand has `dtype`; UNIT_END if no GPU has one. */
static int unit_for(dt_dtype dtype, const dt_rules *rules) {
    dtype = dt_builtin_twin(dtype);
    switch (dtype) {
    case DT_F16:
        return FOR_F16;
    case DT_BF16:
        return FOR_BF16;
    case DT_F32:
        return rules->value[DT_RULE_ACCUMULATE] == DT_ACCUMULATE_TF32 ? FOR_TF32 : UNIT_END;
    case DT_F8E4M3FN:
    case DT_F8E5M2:
        return FOR_F8;
    case DT_F6E2M3:
    case DT_F6E3M2:
    case DT_F4E2M1:
        return FOR_F6_AND_F4;
    default:
        return UNIT_END;
    }
}

static dt_status model_of_gpu(const dt_call *call, const dt_rules *rules, dt_accumulator *model,
                              dt_error *error) {
    dt_dtype a = call->in[0].dtype, b = call->in[1].dtype;
    if (dt_is(a, DT_INTEGERS) && dt_is(b, DT_INTEGERS)) {
        return DT_OK;
    }
    bool narrowed =
        call->op == DT_OP_MATMUL && rules->value[DT_RULE_MATMUL_OPERANDS] == DT_OPERANDS_NARROWED;
    int spare_bits = dt_format_of(a)->bits - dt_format_of(b)->bits;
    bool by_first = dt_is(b, DT_INTEGERS) || (narrowed ? spare_bits <= 0 : spare_bits >= 0);
    int name = rules->value[DT_RULE_ACCUMULATOR], unit = unit_for(by_first ? a : b, rules);
    const struct gpu *gpu = &gpus[name];
    if (unit == UNIT_END || !gpu->units[unit].block) {
        bool as_tf32 = dt_builtin_twin(by_first ? a : b) == DT_F32 && gpu->units[FOR_TF32].block;
        return dt_fail(error, DT_UNSUPPORTED, "%s has no matrix unit for %s by %s%s",
                       dt_rule_of(DT_RULE_ACCUMULATOR)->values[name], dt_name(a), dt_name(b),
                       as_tf32 ? "; add accumulate=tf32 for its TF32 unit" : "");
    }
    model->block = gpu->units[unit].block;
    model->fraction_bits = gpu->units[unit].fraction_bits;
    model->least_exponent = gpu->least_exponent;
    if (dt_builtin_twin(call->out[0].dtype) == DT_F16 &&
        rules->value[DT_RULE_ACCUMULATE] == DT_ACCUMULATE_NARROW) {
        model->least_exponent = gpu->least_exponent_in_f16;
    }
    if (unit == FOR_F8 && gpu->f8_as_f16) {
        model->f8_as_f16 = 1;
        model->promote_every = 2U * model->block;
    }
    return DT_OK;
}

dt_status dt_accumulator_of(const dt_call *call, const dt_rules *rules, dt_accumulator *model,
                            dt_error *error) {
    *model = (dt_accumulator){0};
    size_t name = rules ? rules->value[DT_RULE_ACCUMULATOR] : DT_ACCUMULATOR_EXACT;
    bool applies = name != DT_ACCUMULATOR_EXACT && dt_is(call->out[0].dtype, DT_FLOATS) &&
                   (dt_operation_of(call->op)->rules & DT_BY(ACCUMULATOR));
    /* Only `scaled_matmul` makes floats of its integers before it adds them. */
    int kinds = call->op == DT_OP_SCALED_MATMUL ? DT_TAKES_NARROW : DT_FLOATS;
    for (int i = 0; i < dt_value_count(call->op); i++) {
        applies = applies && dt_is(call->in[i].dtype, kinds);
    }
    if (!applies) {
        return DT_OK;
    }
    if (name == DT_ACCUMULATOR_CUSTOM) {
        *model = dt_stored_accumulator(rules);
        return dt_check_accumulator(model, error);
    }
    if (name >= sizeof gpus / sizeof *gpus) {
        return dt_fail(error, DT_ERROR_VALUE, "rule accumulator has no value %zu", name);
    }
    return dt_op_is_product(call->op) ? model_of_gpu(call, rules, model, error) : DT_OK;
}
