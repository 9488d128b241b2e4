#include "own_results.h"

#include "cast_view.h"
#include "element.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

dt_status prepare_call(dt_call *call, const dt_rules *rules, dt_error *error) {
    if (call->op != DT_OP_OWN) {
        return dt_prepare(call, rules, error);
    }
    /* The inputs broadcast as the terms of a sum do. */
    dt_call sum = dt_call_of(DT_OP_ADD);
    sum.out[0] = dt_dense_view(NULL, DT_F32, 0, NULL);
    dt_status status = DT_OK;
    for (int i = 0; status == DT_OK && i < dt_own_operation.inputs; i++) {
        sum.in[0] = sum.out[0];
        sum.in[1] = dt_dense_view(NULL, DT_F32, call->in[i].rank, call->in[i].shape);
        status = dt_prepare(&sum, NULL, error);
    }
    call->out[0] = dt_dense_view(NULL, own_result_dtype(), sum.out[0].rank, sum.out[0].shape);
    return status;
}

static void read_inputs(const dt_call *call, int64_t index, const dt_rules *rules, double *inputs) {
    const bool flushes = rules && (rules->value[DT_RULE_SUBNORMALS] & DT_FLUSH_INPUTS);
    for (int i = 0; i < dt_own_operation.inputs; i++) {
        const dt_view *in = &call->in[i];
        const void *element = dt_view_at(in, &call->out[0], index);
        double x = part_value(in->dtype, element, 0);
        bool is_flushed = flushes && (classify(in->dtype, element) & IS_SUBNORMAL);
        inputs[i] = isnan(x) ? NAN : is_flushed ? copysign(0, x) : x;
    }
}

/* The rest of a call is usually wanted next, so a miss fetches that too. */
static own_value value_in_call(const dt_call *call, int64_t index, const dt_rules *rules,
                               double *inputs) {
    enum { MOST_AT_ONCE = 1 << 16 };
    read_inputs(call, index, rules, inputs);
    const own_value *found = fetched_own_value(inputs);
    if (!found) {
        int64_t width = dt_own_operation.inputs, count = dt_view_count(&call->out[0]) - index;
        count = count < MOST_AT_ONCE ? count : MOST_AT_ONCE;
        double *rows = malloc((size_t)(count * width) * sizeof *rows);
        for (int64_t i = 0; rows && i < count; i++) {
            read_inputs(call, index + i, rules, &rows[i * width]);
        }
        fetch_own_values(rows ? rows : inputs, rows ? count : 1);
        free(rows);
        found = fetched_own_value(inputs);
    }
    return found ? *found : (own_value){.value = NAN, .doubt = INFINITY};
}

own_value own_value_at(element_ref at, const dt_rules *rules, double inputs[DT_MAX_INPUTS]) {
    return value_in_call(&at.call->args, at.index, rules, inputs);
}

dt_status compute_call(const dt_call *call, const dt_rules *rules, dt_error *error) {
    if (call->op != DT_OP_OWN) {
        return dt_compute(call, rules, error);
    }
    const dt_view *out = &call->out[0];
    int64_t count = dt_view_count(out);
    double *values = malloc((size_t)(count + 1) * sizeof *values), inputs[DT_MAX_INPUTS];
    if (!values) {
        return dt_fail(error, DT_ERROR_MEMORY, "out of memory");
    }
    for (int64_t i = 0; i < count; i++) {
        values[i] = value_in_call(call, i, rules, inputs).value;
    }
    /* The values are no operands, so only the rules of a result touch them. */
    dt_rules last_step = rules ? *rules : (dt_rules){0};
    last_step.value[DT_RULE_CAST_VIA] = DT_VIA_DIRECT;
    last_step.value[DT_RULE_SUBNORMALS] &= DT_FLUSH_OUTPUTS;
    dt_status status =
        cast_view(dt_dense_view(values, DT_F64, out->rank, out->shape), *out, &last_step, error);
    free(values);
    return status;
}

exact_result own_exact_result(const own_value *given, const double inputs[DT_MAX_INPUTS],
                              dt_dtype dtype) {
    exact_result exact = {.input_count = dt_own_operation.inputs,
                          .value = given->value,
                          .doubt = given->doubt,
                          .ulp = ulp_at(dtype, given->value),
                          .is_special = !isfinite(given->value)};
    memcpy(exact.inputs, inputs, (size_t)exact.input_count * sizeof *inputs);
    bool is_narrow = dt_format_of(dtype)->mantissa_bits < dt_format_of(DT_F32)->mantissa_bits;
    exact.bound = (is_narrow ? 1 : dt_own_operation.accuracy.ulps) * exact.ulp + given->slack;
    return exact;
}

static mark_set marks_of(const exact_result *exact, dt_dtype dtype) {
    if (isinf(exact->doubt)) {
        return MARK_OPEN;
    }
    if (!dt_is(dtype, DT_FLOATS)) {
        return 0;
    }
    double excess = fabs(exact->value) - largest_value(dtype);
    bool may_saturate = dt_is(dtype, DT_KIND_SMALL_FLOAT) && dt_format_of(dtype)->bits == 8 &&
                        excess > exact->ulp / 2;
    return (excess <= exact->bound ? MARK_BOUNDED : 0) | (may_saturate ? DT_BY(F8_OVERFLOW) : 0);
}

dt_status expect_own_results(test_call *call, dt_error *error) {
    dt_call args = call->args;
    const dt_dtype dtype = args.out[0].dtype;
    const size_t count = (size_t)dt_view_count(&args.out[0]);
    expectation *expected = &call->expected[0];
    *expected = (expectation){.dtype = dtype,
                              .values = malloc(bytes_of(&args.out[0]) + 1),
                              .marks = calloc(count + 1, sizeof(mark_set)),
                              .exact = calloc(count + 1, sizeof(double)),
                              .bounds[DT_ACCUMULATE_WIDE] = calloc(count + 1, sizeof(double))};
    double *bounds = expected->bounds[DT_ACCUMULATE_WIDE], inputs[DT_MAX_INPUTS];
    if (!expected->values || !expected->marks || !expected->exact || !bounds) {
        return dt_fail(error, DT_ERROR_MEMORY, "out of memory");
    }
    for (size_t i = 0; i < count; i++) {
        own_value given = value_in_call(&args, (int64_t)i, NULL, inputs);
        exact_result exact = own_exact_result(&given, inputs, dtype);
        call->marks |= expected->marks[i] = marks_of(&exact, dtype);
        expected->exact[i] = exact.value;
        bounds[i] = exact.bound;
    }
    args.out[0].data = expected->values;
    return compute_call(&args, NULL, error);
}
