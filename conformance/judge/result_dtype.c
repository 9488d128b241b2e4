#include "result_dtype.h"

#include "operands.h"

#include <dtcheck/promotion.h>

bool op_promotes(dt_op op) {
    int form = dt_operation_of(op)->form;
    return form == DT_FORM_ELEMENTWISE || form == DT_FORM_REDUCE || form == DT_FORM_MATMUL ||
           keeps_rows(op);
}

mark_set open_marks(const rule_config *config) {
    return MARK_OPEN | (rules_that_are(DT_OPEN) & ~config->declared & ~DT_BY(ZERO_SIGN));
}

bool error_is_allowed(const test_call *call, const rule_config *config) {
    return call->may_refuse || (call->marks & open_marks(config)) || (call->views & VIEW_OVERLAP);
}

/* The result dtype that is required with no promotion profile; DT_NO_DTYPE where none is. */
static dt_dtype pinned_dtype(const test_call *call, const rule_config *config) {
    const dt_call *args = &call->args;
    const dt_operation *operation = operation_of(call);
    dt_rules rules = config->rules;
    dt_dtype dtype, expected = call->expected[0].dtype;
    if (args->op == DT_OP_OWN) {
        return expected;
    }
    rules.value[DT_RULE_PROMOTION] = DT_PROMOTION_REFERENCE;
    if ((operation->rules & DT_BY(INT_MATMUL)) && dt_is(expected, DT_INTEGERS)) {
        return dt_result_dtype(args, &rules, &dtype, NULL) == DT_OK ? dtype : DT_NO_DTYPE;
    }
    rules.value[DT_RULE_PROMOTION] = DT_PROMOTION_ARRAY_API;
    if (dt_result_dtype(args, &rules, &dtype, NULL) == DT_OK) {
        return dtype;
    }
    bool keeps_dtype = true, one_dtype = true;
    for (int i = 0; i < operation->inputs; i++) {
        const dt_view *in = &args->in[i];
        if (dt_role_of(args->op, i) == DT_ROLE_VALUE) {
            keeps_dtype = keeps_dtype && in->dtype == expected && !in->flags;
            one_dtype = one_dtype && in->dtype == args->in[0].dtype && !in->flags;
        }
    }
    if (operation->gives == DT_GIVES_INDEX) {
        return DT_I64;
    }
    if (operation->gives == DT_GIVES_COMPARISON || operation->gives == DT_GIVES_TRUTH) {
        return one_dtype || !call->refused ? DT_BOOL : DT_NO_DTYPE;
    }
    return keeps_dtype ? expected : DT_NO_DTYPE;
}

bool dtype_passes(const test_call *call, const rule_config *config, dt_dtype *expected) {
    dt_dtype actual = call->refused ? DT_NO_DTYPE : call->args.out[0].dtype;
    if (!op_promotes(call->args.op) ||
        (call->status != DT_OK && (!call->refused || error_is_allowed(call, config)))) {
        return true;
    }
    bool is_declared_product = call->args.op == DT_OP_MATMUL &&
                               config->rules.value[DT_RULE_MATMUL_RESULT] &&
                               dt_is(call->expected[0].dtype, DT_FLOATS);
    if (((config->declared & DT_BY(PROMOTION)) || is_declared_product) && !call->may_refuse) {
        dt_status status = dt_result_dtype(&call->args, &config->rules, expected, NULL);
        if (status != DT_UNSUPPORTED) {
            *expected = status == DT_OK ? *expected : DT_NO_DTYPE;
            return actual == *expected;
        }
    }
    *expected = pinned_dtype(call, config);
    /* Codes have no values without a scale, so nothing in such a result could be checked. */
    if (*expected == DT_NO_DTYPE && !call->refused && !dt_is(actual, DT_UNQUANTIZED)) {
        *expected = call->expected[0].dtype;
        return false;
    }
    return *expected == DT_NO_DTYPE || actual == *expected;
}

void resolve_dtype_choice(const test_call *call, rule_config *config) {
    rule_config other = *config;
    other.rules.value[DT_RULE_INT_MATMUL] = DT_MATMUL_OPERAND;
    dt_dtype expected;
    if (!(config->declared & DT_BY(INT_MATMUL)) && !dtype_passes(call, config, &expected) &&
        dtype_passes(call, &other, &expected)) {
        *config = other;
    }
}
