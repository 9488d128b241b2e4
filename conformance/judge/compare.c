#include "compare.h"

#include "allowance.h"
#include "block_product.h"
#include "element.h"
#include "encoder_bound.h"
#include "enlargement.h"
#include "expected_values.h"
#include "odds.h"

#include <string.h>

typedef struct comparison {
    const rule_config *config;
    mismatch_visitor *visit;
    void *context;
    bool passes;
} comparison;

/* Any NaN stands for any other, unless the operation pins its sign. */
static bool is_expected_value(element_ref at, const void *actual, const void *expected) {
    dt_dtype dtype = dtype_at(at);
    if (!same_element(dtype, actual, expected, false)) {
        return false;
    }
    return operation_of(at.call)->accuracy.kind != DT_ACCURACY_SIGN ||
           !((stored_bits(dtype, actual) ^ stored_bits(dtype, expected)) >>
             (dt_format_of(dtype)->bits - 1));
}

/* Compares `count` elements from `at` on. Returns whether to go on. */
static bool compare_elements(comparison *work, element_ref at, const char *expected,
                             int64_t count) {
    enum { RUN = 64 }; /* elements that are first compared as bytes */
    dt_dtype dtype = dtype_at(at);
    int64_t size = dt_size(dtype);
    const char *actual = count ? actual_at(at) : NULL;
    for (int64_t i = 0, first = at.index; i < count; i++) {
        const char *one = expected + i * size;
        int64_t run = count - i < RUN ? count - i : RUN;
        at.index = first + i;
        if (i % RUN == 0 && memcmp(actual + i * size, one, (size_t)(run * size)) == 0) {
            i += run - 1;
        } else if (!is_expected_value(at, actual + i * size, one) &&
                   !(at.call->enlargement ? enlarged_difference_is_allowed(at, one)
                                          : difference_is_allowed(at, one, work->config))) {
            mismatch found = {.at = at, .among_expected = one};
            memcpy(found.expected, one, (size_t)size);
            work->passes = false;
            if (!work->visit || !work->visit(&found, work->context)) {
                return false;
            }
        }
    }
    return true;
}

/* A row at a time, so that the expected values of a huge output are never held at once. */
static void compare_enlarged(comparison *work, test_call *call, const void *small) {
    int64_t count = dt_view_count(&call->args.out[0]), columns = call->enlargement->size.lines[1];
    void *expected = call->enlargement->row;
    for (int64_t first = 0; first < count; first += columns) {
        gather_output_row(call, first / columns, small, expected);
        if (!compare_elements(work, (element_ref){call, 0, first}, expected, columns)) {
            return;
        }
    }
}

static bool outputs_pass(test_call *call, const rule_config *config, mismatch_visitor *visit,
                         void *context) {
    if (call->args.op == DT_OP_BLOCK_MATMUL) {
        return block_product_passes(call, config, visit, context);
    }

    if (is_bounded_encoder(&call->args)) {
        return encoding_passes(call, config, visit, context);
    }
    expected_values expected = call->enlargement
                                   ? (expected_values){{expected_of_source(call, config)}}
                                   : expected_under(call, config);
    if (!expected.of[0]) {
        return false;
    }
    comparison work = {config, visit, context, true};
    if (call->enlargement) {
        compare_enlarged(&work, call, expected.of[0]);
        return work.passes;
    }
    for (int i = 0; i < operation_of(call)->outputs && (work.passes || visit); i++) {
        compare_elements(&work, (element_ref){call, i, 0}, expected.of[i],
                         dt_view_count(&call->args.out[i]));
    }
    return work.passes;
}

static bool passes_without_optional_rules(test_call *call, const rule_config *config) {
    rule_config plain = *config;
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        plain = config->optional & rule_bit(rule) ? with_rule(plain, rule, 0) : plain;
    }
    return config->optional && outputs_pass(call, &plain, NULL, NULL);
}

bool values_pass(test_call *call, const rule_config *config, mismatch_visitor *visit,
                 void *context) {
    return call->status != DT_OK || passes_without_optional_rules(call, config) ||
           (outputs_pass(call, config, visit, context) && cast_odds_fit(call, config));
}
