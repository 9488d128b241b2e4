#include "exact_results.h"

#include "bounds.h"
#include "operands.h"
#include "own_results.h"

#include <math.h>

bool has_function_value(const test_call *call) {
    bool known = (accuracy_keys_of(call->args.op) & DECLARES_DOMAIN) &&
                 dt_is(call->args.out[0].dtype, DT_FLOATS);
    for (int i = 0; known && i < operation_of(call)->inputs; i++) {
        known = !dt_is(call->args.in[i].dtype, DT_KIND_COMPLEX);
    }
    return known;
}

exact_result stored_exact_result(element_ref at) {
    const expectation *stored = &at.call->expected[0];
    const double *value = stored->exact + at.index * parts_of(stored->dtype);
    exact_result exact = {.value = parts_of(stored->dtype) > 1 ? hypot(value[0], value[1]) : *value,
                          .rest = stored->exact_rest ? stored->exact_rest[at.index] : 0,
                          .bound = stored->bounds[DT_ACCUMULATE_WIDE][at.index]};
    exact.ulp = ulp_at(dtype_at(at), exact.value);
    exact.input_count = has_function_value(at.call) ? operation_of(at.call)->inputs : 0;
    for (int i = 0; i < exact.input_count; i++) {
        exact.inputs[i] = part_value(at.call->args.in[i].dtype, input_of(at, i), 0);
    }
    return exact;
}

static bool is_stored(element_ref at) {
    const expectation *stored = &at.call->expected[0];
    return stored->marks && (stored->marks[at.index] & MARK_BOUNDED) && stored->exact &&
           stored->bounds[DT_ACCUMULATE_WIDE];
}

static bool rules_move_operands(const test_call *call, const rule_config *config) {
    const uint8_t *rules = config->rules.value;
    bool casts = false;
    for (int i = 0; i < operation_of(call)->inputs; i++) {
        casts = casts || call->args.in[i].dtype != call->args.out[0].dtype;
    }
    return casts || rules[DT_RULE_SUBNORMALS] || call->args.out[0].dtype != call->expected[0].dtype;
}

bool find_exact_result(element_ref at, const rule_config *config, exact_result *exact) {
    bool computable = has_function_value(at.call);
    if (computable && at.call->args.op == DT_OP_OWN) {
        double read[DT_MAX_INPUTS];
        own_value given = own_value_at(at, &config->rules, read);
        *exact = own_exact_result(&given, read, dtype_at(at));
        return !isinf(given.doubt);
    }
    if (is_stored(at) && !(computable && rules_move_operands(at.call, config))) {
        *exact = stored_exact_result(at);
        return true;
    }
    double inputs[DT_MAX_INPUTS] = {0};
    if (!computable || read_real_operands(at, dtype_at(at), &config->rules, inputs) != DT_OK) {
        return false;
    }
    *exact = exact_function_result(at.call->args.op, dtype_at(at), inputs[0], inputs[1], config);
    return true;
}
