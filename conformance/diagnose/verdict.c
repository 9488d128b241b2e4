#include "verdict.h"

#include "call_text.h"
#include "causes.h"
#include "examples.h"
#include "names.h"
#include "observations.h"
#include "result_dtype.h"
#include "rule_search.h"

#include <stdlib.h>

static void fail_in_call(outcome *result, const test_call *call, const char *cause,
                         const char *what) {
    call_text text = describe_call(&call->args, call->views);
    outcome_fail(result, cause, format("%s The call was %s.", what, text.text));
}

static bool fail_on_error(const call_list *list, const rule_config *config, outcome *result) {
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        bool is_error = call->status != DT_OK && call->status != DT_UNSUPPORTED && !call->refused;
        if (call->violation) {
            fail_in_call(result, call, call->violation, call->message);
            return true;
        }
        if (is_error && !error_is_allowed(call, config)) {
            const char *cause = call->status == DT_ERROR_DTYPE   ? "result_dtype"
                                : call->status == DT_ERROR_SHAPE ? "result_shape"
                                                                 : "error";
            fail_in_call(result, call, cause, "It gave an error on valid input.");
            append(&result->explanation, "\n%s", call->message);
            return true;
        }
    }
    return false;
}

static char *describe_wrong_dtype(const test_call *call, dt_dtype expected) {
    const char *name = operation_of(call)->name, *actual = dt_name(call->args.out[0].dtype);
    if (call->refused) {
        return format("%s gave an error; expected a result of %s.", name, dt_name(expected));
    }
    return format("%s gave a result of %s; expected %s.", name, actual,
                  expected == DT_NO_DTYPE ? "an error" : dt_name(expected));
}

static bool fail_on_dtype(const call_list *list, const rule_config *config, outcome *result) {
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        dt_dtype expected;
        if (dtype_passes(call, config, &expected)) {
            continue;
        }
        char *what = describe_wrong_dtype(call, expected);
        fail_in_call(result, call, call->refused ? "error" : "result_dtype", what);
        free(what);
        if (call->refused) {
            append(&result->explanation, "\n%s", call->message);
        }
        return true;
    }
    return false;
}

/* The values of `rules` in the config, each as "RULE=VALUE". */
static words settings_of(rule_set rules, const rule_config *config) {
    words settings = {0};
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        if (rules & rule_bit(rule)) {
            words_take(&settings, setting_text(rule, config->rules.value[rule]));
        }
    }
    return settings;
}

static void add_cause(rule_set changed, const rule_config *passing, void *causes) {
    words settings = settings_of(changed, passing);
    words_take(causes, words_join(&settings, ","));
    words_free(&settings);
}

static bool fail_by_rules(rule_search *search, rule_config *config, outcome *result) {
    words causes = {0};
    if (!find_rule_causes(search, config, add_cause, &causes)) {
        return false;
    }
    char *explanation = explain_rules(causes.items[0]);
    if (fail_on_dtype(search->list, config, result)) {
        append(&explanation, "\n%s", result->explanation);
    }
    outcome_fail(result, causes.items[0], explanation);
    result->profile_line = profile_line_for(result->cause, result->id);
    for (size_t i = 1; i < causes.count; i++) {
        words_add(&result->also, causes.items[i]);
    }
    words_free(&causes);
    mismatch_stats stats = count_mismatches(search->list, config);
    add_examples(&stats, result);
    return true;
}

/* One rule value may explain most of the mismatches and a pattern the rest, as when dropping the
 * low bits both truncates and turns some NaNs into inf. */
static bool fail_by_rule_and_pattern(const rerunner *rerun, const call_list *list,
                                     rule_config config, const mismatch_stats *stats,
                                     outcome *result) {
    const rule_config before = config;
    mismatch_stats rest = *stats;
    rule_set candidates = candidate_rules(list, &config) & ~DT_BY(ACCUMULATE);
    dt_rule rule = change_best_rule(list, &config, candidates, &rest);
    if (rule < 0 || rest.count == 0 || rest.count > stats->count / 2) {
        return false;
    }
    /* If the rule makes new mismatches, the backend follows it only for some elements. */
    if (count_common_mismatches(list, &before, &config) < rest.count) {
        return false;
    }
    pattern found = find_pattern(rerun, list, &config, &rest);
    if (found.specific) {
        char *cause = setting_text(rule, config.rules.value[rule]);
        char *explanation = explain_rules(cause);
        append(&cause, ",%s", found.cause);
        append(&explanation, " Other mismatches remain. %s", found.explanation);
        outcome_fail(result, cause, explanation);
        free(cause);
    }
    free(found.explanation);
    return found.specific;
}

static void fail_by_pattern(const rerunner *rerun, const call_list *list, rule_config *config,
                            outcome *result) {
    mismatch_stats stats = count_mismatches(list, config);
    while (change_best_rule(list, config, free_choices(list, config), &stats) >= 0) {
    }
    resolve_dtype_choice(list->items[0], config);
    add_examples(&stats, result);
    if (fail_on_dtype(list, config, result) ||
        fail_by_rule_and_pattern(rerun, list, *config, &stats, result)) {
        return;
    }
    pattern found = find_pattern(rerun, list, config, &stats);
    outcome_fail(result, found.cause, found.explanation);
}

/* Returns whether the backend answered any call, if only by refusing to mix dtypes. */
static bool count_checked(const call_list *list, outcome *result) {
    bool answered = false;
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        result->skipped_calls += call->status == DT_UNSUPPORTED;
        answered = answered || call->status == DT_OK ||
                   (call->refused && starts_with(result->id, "promote/"));
        for (int output = 0; call->status == DT_OK && output < operation_of(call)->outputs;
             output++) {
            result->checked += dt_view_count(&call->args.out[output]);
        }
    }
    return answered;
}

void decide_case(const rerunner *rerun, const call_list *list, rule_config *config,
                 outcome *result) {
    bool answered = count_checked(list, result);
    if (fail_on_error(list, config, result)) {
        return;
    }
    rule_search search = {.list = list};
    if (!resolve_choices(&search, config)) {
        if (!fail_by_rules(&search, config, result)) {
            fail_by_pattern(rerun, list, config, result);
        }
    } else if (answered) {
        result->departures = settings_of(departures_in_effect(&search, config), config);
        result->status = result->departures.count ? CASE_DECLARED : CASE_PASSED;
        observe_choices(list, config, result);
        observe_open(list, config, result);
    } else {
        result->status = CASE_SKIPPED;
        result->skipped_calls = 0;
        result->reason = copy_text(list->items[0]->message);
    }
}
