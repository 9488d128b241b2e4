#include "accuracy_line.h"

#include "accuracy_verdict.h"
#include "method_faults.h"

#include <string.h>

static bool is_lack_of_accuracy(const fault_class *fault) {
    const method_fault kinds[] = {LOW_ACCURACY, NARROW_INTERMEDIATE, RANGE_REDUCTION};
    bool found = false;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        found |= strcmp(fault->cause, pattern_of_method(kinds[i])->cause) == 0;
    }
    return found;
}

void add_accuracy_line(const call_list *list, const rule_config *config, outcome *result) {
    const error_stats *errors = result->errors;
    bool applies = errors && result->class_count && !result->profile_line;
    for (size_t i = 0; applies && i < result->class_count; i++) {
        applies = is_lack_of_accuracy(&result->classes[i]) ||
                  starts_with(result->classes[i].cause, "subnormals=");
    }
    if (applies) {
        find_bound_met(list, config, result);
    }
    if (!applies || !errors->meets_ulp) {
        return;
    }
    append(&result->profile_line, "- {select: %.*s, max_ulp: %.15g",
           (int)(strrchr(result->id, '/') - result->id), result->id, errors->meets_ulp);
    if (errors->meets_flushing) {
        append(&result->profile_line, ", subnormals: %s",
               dt_rule_of(DT_RULE_SUBNORMALS)->values[errors->meets_flushing]);
    }
    append(&result->profile_line, "}");
}
