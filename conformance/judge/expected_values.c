#include "expected_values.h"

#include <dtcheck/compute.h>

expected_values expected_under(const test_call *call, const rule_config *config) {
    /* `accumulate` only widens a bound, and `int_matmul` only picks a dtype. */
    dt_rules rules = config->rules;
    rules.value[DT_RULE_ACCUMULATE] = DT_ACCUMULATE_WIDE;
    rules.value[DT_RULE_INT_MATMUL] = DT_MATMUL_I32;

    bool same_dtype = call->args.out[0].dtype == call->expected[0].dtype, same_rules = true;
    rule_set relevant = rules_of_call(&call->args);
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        same_rules = same_rules && !(rules.value[rule] && (relevant & rule_bit(rule)));
    }
    if (!same_dtype || !same_rules) {
        dt_call args = call->args;
        for (int i = 0; i < operation_of(call)->outputs; i++) {
            args.out[i].data = call->recomputed[i];
        }
        if (dt_compute(&args, &rules, NULL) == DT_OK) {
            return (expected_values){{call->recomputed[0], call->recomputed[1]}};
        }
    }
    /* The reference refuses a scalar out of range, for which the oracle may have an answer. */
    return same_dtype ? (expected_values){{call->expected[0].values, call->expected[1].values}}
                      : (expected_values){0};
}
