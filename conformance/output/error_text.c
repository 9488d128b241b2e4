#include "error_text.h"

#include <dtcheck/text.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

char *describe_errors(const error_stats *errors) {
    char *text = format(errors->max_ulp < 1e6 ? "%.3f ulp" : "%.3g ulp", errors->max_ulp);
    for (int i = 0; i < errors->input_count; i++) {
        append(&text, "%s%s", i ? ", " : " at ",
               dt_value_text(DT_F64, &errors->worst_inputs[i]).text);
    }
    append(&text, " (%s); %.3g of the bound",
           errors->inputs == INPUTS_ALL      ? "every input"
           : errors->inputs == INPUTS_SEARCH ? "a lower bound, from a search"
                                             : "a lower bound",
           errors->bound_used);
    if (errors->measured) {
        /* Rounded down, so that 100% means all. */
        double share = (double)errors->correctly_rounded / (double)errors->measured;
        append(&text, "; %g%% correctly rounded", floor(1e4 * share) / 100);
    }
    if (errors->not_finite) {
        append(&text, "; %" PRId64 " more with NaN or inf on one side", errors->not_finite);
    }
    return text;
}

/* A function comes before a sum, and then the case that uses more of its bound. */
static bool goes_before(const outcome *a, const outcome *b) {
    bool a_is_function = a->errors->input_count, b_is_function = b->errors->input_count;
    if (a_is_function != b_is_function) {
        return a_is_function;
    }
    if (a->errors->bound_used != b->errors->bound_used) {
        return a->errors->bound_used > b->errors->bound_used;
    }
    return a < b;
}

char *describe_worst_errors(const record *run) {
    enum { MOST_LISTED = 3 };
    char *text = NULL;
    const outcome *last = NULL;
    for (int listed = 0; listed < MOST_LISTED; listed++) {
        const outcome *next = NULL;
        for (size_t i = 0; i < run->count; i++) {
            const outcome *each = &run->cases[i];
            if (each->errors && !ends_with(each->id, "/layout") &&
                (!last || goes_before(last, each)) && (!next || goes_before(each, next))) {
                next = each;
            }
        }
        if (!(last = next)) {
            break;
        }
        char *errors = describe_errors(next->errors);
        append(&text, "%s%s: %s", text ? "\n" : "", next->id, errors);
        free(errors);
    }
    return text;
}
