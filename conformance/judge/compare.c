#include "compare.h"

#include "allowance.h"
#include "element.h"
#include "expected_values.h"

#include <string.h>

static bool output_passes(element_ref at, const char *all_expected, const rule_config *config,
                          mismatch_visitor *visit, void *context) {
    enum { RUN = 64 }; /* elements that are first compared as bytes */
    const dt_view *out = &at.call->args.out[at.output];
    int64_t count = dt_view_count(out), size = dt_size(out->dtype);
    bool passes = true;
    for (; at.index < count; at.index++) {
        const char *actual = (const char *)out->data + at.index * size;
        const char *expected = all_expected + at.index * size;
        int64_t run = count - at.index < RUN ? count - at.index : RUN;
        if (at.index % RUN == 0 && memcmp(actual, expected, (size_t)(run * size)) == 0) {
            at.index += run - 1;
        } else if (!same_element(out->dtype, actual, expected, false) &&
                   !difference_is_allowed(at, expected, config)) {
            mismatch found = {.at = at};
            memcpy(found.expected, expected, (size_t)size);
            passes = false;
            if (!visit || !visit(&found, context)) {
                break;
            }
        }
    }
    return passes;
}

static bool outputs_pass(test_call *call, const rule_config *config, mismatch_visitor *visit,
                         void *context) {
    expected_values expected = expected_under(call, config);
    if (!expected.of[0]) {
        return false;
    }
    bool passes = true;
    for (int i = 0; i < operation_of(call)->outputs && (passes || visit); i++) {
        passes &= output_passes((element_ref){call, i, 0}, expected.of[i], config, visit, context);
    }
    return passes;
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
           outputs_pass(call, config, visit, context);
}
