#include "accuracy_verdict.h"

#include "accuracy_keys.h"
#include "element.h"
#include "exact_results.h"
#include "fatal.h"
#include "operands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool passes_without(rule_search *search, const rule_config *resolved, unsigned keys) {
    rule_config without = *resolved;
    without.accuracy.keys &= ~keys;
    return resolve_choices(search, &without);
}

void add_accuracy_departures(rule_search *search, const rule_config *resolved, outcome *result) {
    unsigned keys = resolved->accuracy.keys, needed = 0;
    /* The bound of the user's own function has no specification to depart from. */
    if (!keys || search->list->items[0]->args.op == DT_OP_OWN ||
        passes_without(search, resolved, keys)) {
        return;
    }
    for (unsigned key = 1; key < DECLARES_END; key <<= 1) {
        bool is_needed = key == keys || ((key & keys) && !passes_without(search, resolved, key));
        needed |= is_needed ? key : 0;
    }
    add_accuracy_settings(&result->departures, &resolved->accuracy, needed ? needed : keys);
}

/* Whether the calls of a function hold every bit pattern of its inputs. */
static bool has_every_input(const call_list *list) {
    enum { MOST_BITS = 18 };
    const test_call *first = list->items[0];
    const int inputs = operation_of(first)->inputs;
    int starts[DT_MAX_INPUTS + 1] = {0};
    for (int i = 0; i < inputs; i++) {
        dt_dtype dtype = first->args.in[i].dtype;
        starts[i + 1] = starts[i] + (dtype == DT_BOOL ? 1 : dt_format_of(dtype)->bits);
    }
    if (starts[inputs] > MOST_BITS || !has_function_value(first)) {
        return false;
    }
    int64_t missing = INT64_C(1) << starts[inputs];
    const uint32_t last_pattern = (uint32_t)missing - 1;
    bool *seen = allocate((size_t)missing, sizeof *seen);
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        bool counts = call->status == DT_OK;
        for (int input = 0; input < inputs; input++) {
            counts = counts && call->args.in[input].dtype == first->args.in[input].dtype;
        }
        int64_t count = counts ? dt_view_count(&call->args.out[0]) : 0;
        for (element_ref at = {call, 0, 0}; at.index < count; at.index++) {
            uint32_t pattern = 0;
            for (int input = 0; input < inputs; input++) {
                uint32_t one = 0;
                memcpy(&one, input_of(at, input), (size_t)dt_size(call->args.in[input].dtype));
                pattern |= one << starts[input];
            }
            missing -= !seen[pattern & last_pattern];
            seen[pattern & last_pattern] = true;
        }
    }
    free(seen);
    return missing == 0;
}

void add_measured_errors(const call_list *list, const rule_config *config, outcome *result) {
    if (starts_with(result->id, "promote/")) {
        return;
    }
    error_stats *stats = result->errors ? result->errors : allocate(1, sizeof *stats);
    /* A layout case repeats the inputs of the values case many times. */
    enum { ENOUGH_OF_A_LAYOUT = 4096 };
    bool is_layout = ends_with(result->id, "/layout");
    stats->enough = is_layout ? ENOUGH_OF_A_LAYOUT : 0;
    bool pinned_too = config->accuracy.keys || result->status == CASE_FAILED;
    for (size_t i = 0; i < list->count; i++) {
        measure_errors(stats, list->items[i], config, pinned_too);
    }
    if (!stats->measured && !stats->not_finite) {
        free(stats);
        result->errors = NULL;
        return;
    }
    stats->inputs = !is_layout && has_every_input(list) ? INPUTS_ALL : stats->inputs;
    if (is_layout) {
        memset(stats->bins, 0, sizeof stats->bins);
    }
    result->errors = stats;
}

void find_bound_met(const call_list *list, const rule_config *config, outcome *result) {
    if (result->status != CASE_FAILED || !result->errors || result->errors->meets_ulp ||
        result->classes[0].counts_calls) {
        return;
    }
    /* Results with less than two good bits are no approximation. */
    const dt_format *format = dt_format_of(list->items[0]->args.out[0].dtype);
    double most_ulps = format->kind & DT_FLOATS ? ldexp(1, format->mantissa_bits - 1) : 0;
    for (int flushing = 0; flushing < dt_rule_of(DT_RULE_SUBNORMALS)->value_count; flushing++) {
        rule_config tried = flushing ? with_rule(*config, DT_RULE_SUBNORMALS, flushing) : *config;
        /* What a flushed result may be depends on the bound. */
        override_accuracy(&tried.accuracy,
                          &(declared_accuracy){DECLARES_MAX_ULP, .max_ulp = most_ulps});
        rule_search search = {.list = list};
        if (!resolve_choices(&search, &tried)) {
            continue;
        }
        error_stats stats = {0};
        for (size_t i = 0; i < list->count; i++) {
            measure_errors(&stats, list->items[i], &tried, true);
        }
        tried.accuracy.max_ulp = ulps_to_declare(&stats, result->errors->inputs == INPUTS_ALL);
        if (resolve_choices(&search, &tried)) {
            result->errors->meets_ulp = tried.accuracy.max_ulp;
            result->errors->meets_flushing = flushing;
            return;
        }
    }
}

static bool bounds_some_result(test_call *call, const rule_config *config) {
    int64_t count =
        call->status == DT_OK && !call->enlargement ? dt_view_count(&call->args.out[0]) : 0;
    for (element_ref at = {call, 0, 0}; at.index < count; at.index++) {
        exact_result exact;
        if (find_exact_result(at, config, &exact) && !exact.is_special &&
            !is_outside_domain(&config->accuracy, exact.inputs, exact.input_count) &&
            fabs(exact.value) <= largest_value(dtype_at(at)) &&
            allowed_ulps(&exact, &config->accuracy) * exact.ulp + exact.doubt < fabs(exact.value)) {
            return true;
        }
    }
    return false;
}

void skip_if_bound_is_vacuous(const call_list *list, const rule_config *config, outcome *result) {
    bool is_own = list->items[0]->args.op == DT_OP_OWN && has_function_value(list->items[0]);
    if (is_own ? !outcome_passes(result)
               : result->status != CASE_DECLARED || !config->accuracy.keys ||
                     !has_accuracy_setting(&result->departures)) {
        return;
    }
    for (size_t i = 0; i < list->count; i++) {
        if (bounds_some_result(list->items[i], config)) {
            return;
        }
    }
    char *settings = words_join(&result->departures, ", ");
    result->status = CASE_SKIPPED;
    result->checked = 0;
    result->reason =
        is_own ? copy_text("the bound leaves nothing to check: zeros would meet it; give a smaller "
                           "max_ulp or abs_error")
               : format("the profile (%s) leaves nothing to check: zeros would meet it", settings);
    words_free(&result->departures);
    free(settings);
}
