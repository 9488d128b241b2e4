#include "verdict.h"

#include "accumulator_fault.h"
#include "accuracy_line.h"
#include "accuracy_verdict.h"
#include "call_faults.h"
#include "call_text.h"
#include "causes.h"
#include "encoder_examples.h"
#include "encoder_faults.h"
#include "former_cause.h"
#include "generator_verdict.h"
#include "mismatch_groups.h"
#include "mismatch_stats.h"
#include "observations.h"
#include "protocol.h"
#include "random_bits_faults.h"
#include "result_dtype.h"
#include "scale_faults.h"
#include "value_faults.h"

#include <stdlib.h>
#include <string.h>

/* A rule value that gives a wrong dtype, or NULL. */
static char *dtype_rule(const rule_faults *exact) {
    for (int i = 0; i < exact->count; i++) {
        if (rule_bit(exact->items[i].rule) &
            (DT_BY(PROMOTION) | DT_BY(INT_MATMUL) | DT_BY(MATMUL_RESULT))) {
            return cause_of_settings(rule_bit(exact->items[i].rule), &exact->items[i].config);
        }
    }
    return NULL;
}

/* A rule value that changes both dtypes and values is one fault, which counts its results. */
static void merge_dtype_class(outcome *result, const char *cause) {
    fault_class *of_calls = cause ? outcome_class(result, cause) : NULL;
    for (size_t i = 0; of_calls && i < result->class_count; i++) {
        fault_class *each = &result->classes[i];
        if (each > of_calls && strcmp(each->cause, cause) == 0) {
            char *explanation = each->explanation;
            each->explanation = of_calls->explanation;
            of_calls->explanation = explanation;
            class_free(of_calls);
            result->class_count--;
            memmove(of_calls, of_calls + 1,
                    (size_t)(result->classes + result->class_count - of_calls) * sizeof *each);
            return;
        }
    }
}

static void copy_words(words *to, const words *from, size_t first) {
    for (size_t i = first; i < from->count; i++) {
        words_add(to, from->items[i]);
    }
}

/* Takes ownership of `value_cause`. */
static void name_case(outcome *result, bool has_errors, const rule_faults *rules,
                      char *value_cause) {
    const fault_class *first = &result->classes[0];
    if (!has_errors && rules->causes.count) {
        result->cause = copy_text(rules->causes.items[0]);
        copy_words(&result->also, &rules->causes, 1);
        result->profile_line = profile_line_for(result->cause, result->id);
    } else {
        result->cause = copy_text(first->counts_calls ? first->cause : value_cause);
        copy_words(&result->also, &first->also, result->class_count == 1 ? 0 : SIZE_MAX);
    }
    for (size_t i = 0; i < result->class_count; i++) {
        append(&result->explanation, "%s%s", i ? "\n" : "", result->classes[i].explanation);
    }
    result->status = CASE_FAILED;
    free(value_cause);
}

static void add_former_cause(const rerunner *rerun, const call_list *list,
                             const rule_config *config, outcome *result) {
    words former = find_former_causes(rerun, list, *config);
    if (former.count && strcmp(former.items[0], result->cause) != 0) {
        result->former_cause = copy_text(former.items[0]);
        copy_words(&result->former_also, &former, 1);
    }
    words_free(&former);
}

/* The outcome has the classes of any errors. `rest_passes` says that dtypes and values are right.
 */
static void diagnose(const rerunner *rerun, rule_search *search, bool rest_passes,
                     rule_config *config, outcome *result) {
    const call_list *list = search->list;
    const rule_config given = *config;
    bool has_errors = result->class_count;
    rule_faults rules = {0};
    char *value_cause = NULL, *note = NULL;
    if (!rest_passes && !(value_cause = add_own_generator_class(rerun, list, result))) {
        rules = find_exact_rules(search, config);
        if (rules.count == 1 && rules.items[0].rule == DT_RULE_ACCUMULATE &&
            (unlikely_rules(list, config) & DT_BY(ACCUMULATE))) {
            rule_faults_free(&rules);
        }
        if (!rules.count) {
            fit_choices(list, config);
        }
        /* The bound of a narrow accumulator takes in any error of an ulp. */
        bool is_unexplained =
            !rules.count || rules.items[rules.count - 1].rule == DT_RULE_ACCUMULATE;
        if (is_unexplained && !has_errors &&
            name_stochastic_rounding(rerun, list, config, result, &note)) {
            add_former_cause(rerun, list, &given, result);
            rule_faults_free(&rules);
            return;
        }
        note = note ? note : add_accumulator_fault(rerun, list, config, &rules);
        char *of_dtypes = dtype_rule(&rules);
        add_dtype_classes(list, config, of_dtypes, result);
        value_cause = is_bounded_encoder(&list->items[0]->args)
                          ? add_encoder_classes(rerun, list, config, &rules, result)
                          : add_value_classes(rerun, list, config, &rules, result);
        add_cast_odds_class(list, config, &rules, &value_cause, result);
        merge_dtype_class(result, of_dtypes);
        free(of_dtypes);
    }
    if (note && result->class_count) {
        append(&result->classes[result->class_count - 1].explanation, " %s", note);
    }
    free(note);
    if (result->class_count) {
        name_case(result, has_errors, &rules, value_cause);
    } else {
        outcome_fail(result, "wrong_values",
                     copy_text("No one value of each choice fits all of its results."));
    }
    add_former_cause(rerun, list, &given, result);
    rule_faults_free(&rules);
}

/* Counts the results and the declined calls, and says why those were declined. A scalar out of
 * range and an overlapping output may be refused. */
static void count_checked(const call_list *list, outcome *result) {
    enum { MOST_REASONS = 3 };
    words messages = {0};
    result->checked += count_places(list);
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        if (call->status != DT_UNSUPPORTED || call->violation || call->may_refuse ||
            (call->views & VIEW_OVERLAP)) {
            continue;
        }
        const char *message = call->message ? call->message : "";
        bool is_declined = !strstr(message, OMITTED_CALL);
        result->skipped_calls += is_declined;
        if (messages.count < MOST_REASONS && !words_have(&messages, message)) {
            words_add(&messages, message);
            words_take(&result->unchecked,
                       format("%s%s: %s", is_declined ? "declined " : "",
                              describe_call(&call->args, call->views).text, message));
        }
    }
    words_free(&messages);
}

/* Whether a refusal to mix dtypes was held to a promotion profile, which could have failed it. */
static bool has_checked_refusal(const call_list *list, const rule_config *config) {
    for (size_t i = 0; i < list->count && (config->declared & DT_BY(PROMOTION)); i++) {
        if (list->items[i]->refused && !error_is_allowed(list->items[i], config)) {
            return true;
        }
    }
    return false;
}

static void skip(const call_list *list, outcome *result) {
    result->status = CASE_SKIPPED;
    result->skipped_calls = 0;
    words_free(&result->unchecked);
    for (size_t i = 0; i < list->count && !result->reason; i++) {
        result->reason = copy_text(list->items[i]->message);
    }
    result->reason = result->reason ? result->reason : copy_text("no call has a result to check");
}

void decide_case(const rerunner *rerun, const call_list *list, rule_config *config,
                 outcome *result) {
    keep_values_of_wrong_type(list);
    count_checked(list, result);
    add_error_classes(list, config, result);
    rule_search search = {.list = list};
    bool passes = resolve_choices(&search, config);
    rule_set needed = 0;
    if (!passes || result->class_count) {
        diagnose(rerun, &search, passes, config, result);
    } else if (!generator_passes(rerun, list, config, &needed, result)) {
        return;
    } else if (result->checked ||
               (starts_with(result->id, "promote/") && has_checked_refusal(list, config))) {
        result->departures = settings_of(needed | departures_in_effect(&search, config), config);
        add_accuracy_departures(&search, config, result);
        result->status = result->departures.count ? CASE_DECLARED : CASE_PASSED;
        observe_choices(list, config, result);
        observe_open(list, config, result);
    } else {
        skip(list, result);
        return;
    }
    add_measured_errors(list, config, result);
    add_error_ratios(list, config, result);
    add_accuracy_line(list, config, result);
    skip_if_bound_is_vacuous(list, config, result);
}
