#include "expected_values.h"

#include "cast_view.h"
#include "enlargement.h"
#include "neighbours.h"
#include "operands.h"
#include "own_results.h"

#include <dtcheck/compute.h>

/* One element of a pointwise call, worked out in f64 or c128 and cast to the backend's dtype. */
static dt_status cast_wide_result(element_ref at, const dt_rules *rules) {
    double wide[2];
    dt_call alone = at.call->args;
    alone.out[0] = dt_dense_view(wide, DT_F64, 0, NULL);
    for (int i = 0; i < operation_of(at.call)->inputs; i++) {
        alone.in[i] = dt_dense_view((void *)input_of(at, i), alone.in[i].dtype, 0, NULL);
        alone.out[0].dtype =
            dt_is(alone.in[i].dtype, DT_KIND_COMPLEX) ? DT_C128 : alone.out[0].dtype;
    }
    void *result = element_at(at.call->recomputed[0], dtype_at(at), at.index);
    dt_status status = dt_compute(&alone, rules, NULL);
    return status == DT_OK
               ? cast_view(alone.out[0], dt_dense_view(result, dtype_at(at), 0, NULL), rules, NULL)
               : status;
}

/* For a dtype that the operation cannot work in, such as an integer one for `divide`. */
static dt_status cast_reference_result(const test_call *call, const dt_rules *rules) {
    dt_view from = call->args.out[0], to = from;
    from.dtype = call->expected[0].dtype;
    from.data = call->expected[0].values;
    to.data = call->recomputed[0];
    if (from.data) {
        return cast_view(from, to, rules, NULL);
    }
    dt_status status = dt_op_is_pointwise(call->args.op) ? DT_OK : DT_UNSUPPORTED;
    for (int64_t i = 0, count = dt_view_count(&to); status == DT_OK && i < count; i++) {
        status = cast_wide_result((element_ref){(test_call *)call, 0, i}, rules);
    }
    return status;
}

static expected_values expected_of_enlarged(const test_call *call, const rule_config *config) {
    const dt_view *out = &call->args.out[0];
    const void *small = expected_of_source(call, config);
    int64_t columns = out->shape[out->rank - 1];
    for (int64_t first = 0; small && first < dt_view_count(out); first += columns) {
        gather_output_row(call, first / columns, small,
                          element_at(call->recomputed[0], out->dtype, first));
    }
    return (expected_values){{small ? call->recomputed[0] : NULL}};
}

static expected_values computed_under(const test_call *call, const rule_config *config) {
    /* `accumulate` and `accumulator` only widen a bound, and `int_matmul` only picks a dtype. */
    dt_rules rules = config->rules;
    rules.value[DT_RULE_ACCUMULATE] = DT_ACCUMULATE_WIDE;
    rules.value[DT_RULE_ACCUMULATOR] = DT_ACCUMULATOR_EXACT;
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
        if (compute_call(&args, &rules, NULL) == DT_OK ||
            (!same_dtype && operation_of(call)->outputs == 1 &&
             cast_reference_result(call, &rules) == DT_OK)) {
            return (expected_values){{call->recomputed[0], call->recomputed[1]}};
        }
    }
    /* The reference refuses a scalar out of range, for which the oracle may have an answer. */
    return same_dtype ? (expected_values){{call->expected[0].values, call->expected[1].values}}
                      : (expected_values){0};
}

expected_values expected_under(const test_call *call, const rule_config *config) {
    return call->enlargement ? expected_of_enlarged(call, config)
                             : with_chosen_neighbours(call, config, computed_under(call, config));
}
