#include "generator_verdict.h"

#include "causes.h"
#include "class_tally.h"
#include "generator_tests.h"
#include "odds_faults.h"
#include "patterns.h"
#include "rule_faults.h"
#include "rule_search.h"

#include <stdlib.h>

static void fail_with(outcome *result, const fault_class *fault) {
    result->status = CASE_FAILED;
    result->cause = copy_text(fault->cause);
    result->explanation = copy_text(fault->explanation);
    result->profile_line = profile_line_for(fault->cause, result->id);
    for (size_t i = 0; i < fault->also.count; i++) {
        words_add(&result->also, fault->also.items[i]);
    }
}

bool generator_passes(const rerunner *rerun, const call_list *list, const rule_config *config,
                      rule_set *needed, outcome *result) {
    if (config->rules.value[DT_RULE_ROUNDING] != DT_ROUND_STOCHASTIC ||
        starts_with(result->id, "promote/")) { /* which is about dtypes */
        return true;
    }
    generator_report report = test_generator(rerun, list, config);
    result->checked += report.checked;
    *needed |= report.was_tested ? DT_BY(ROUNDING) : 0;
    if (report.unchecked) {
        words_add_once(&result->unchecked, report.unchecked);
    }
    if (report.fault.cause) {
        fail_with(result, &report.fault);
        add_odds_class(result, &report.fault);
    }
    return !report.fault.cause;
}

static bool tally_mismatch(const placed_mismatch *each, void *context) {
    add_to_tally(context, each);
    return true;
}

static void add_rule_class(const call_list *list, const rule_config *given, const char *cause,
                           outcome *result) {
    class_tally tally = {0};
    each_mismatch(list, given, tally_mismatch, &tally);
    fault_class fault = class_of_tally(&tally, cause);
    fault.explanation = explain_rules(cause);
    fault.varies = true;
    /* What a known-failure list of an earlier release calls it. */
    words_add(&fault.also, stochastic.cause);
    words_add(&fault.also, not_repeatable.cause);
    fail_with(result, &fault);
    outcome_add_class(result, &fault);
    add_case_examples((const class_tally *[]){&tally}, 1, result);
}

/* Chips that round stochastically often flush too. Returns the rules that it changed, or 0. */
static rule_set fit_neighbours(const call_list *list, rule_config *config) {
    rule_search search = {.list = list};
    const rule_config random = with_rule(*config, DT_RULE_ROUNDING, DT_ROUND_STOCHASTIC);
    *config = random;
    if (resolve_choices(&search, config)) {
        return DT_BY(ROUNDING);
    }
    for (int value = 0; value < dt_rule_of(DT_RULE_SUBNORMALS)->value_count; value++) {
        *config = with_rule(random, DT_RULE_SUBNORMALS, value);
        if (resolve_choices(&search, config)) {
            return DT_BY(ROUNDING) | DT_BY(SUBNORMALS);
        }
    }
    return 0;
}

/* Few of the results of a flaky kernel are wrong, and a third of those that are rounded at random.
 * This spares most faults the long calls. */
static bool may_be_random(const call_list *list, const rule_config *config) {
    enum { FEW = 8 };
    const rule_config random = with_rule(*config, DT_RULE_ROUNDING, DT_ROUND_STOCHASTIC);
    bool has_odds = false;
    for (size_t i = 0; i < list->count && !has_odds; i++) {
        has_odds =
            list->items[i]->status == DT_OK && has_pinned_odds(&list->items[i]->args, &random);
    }
    return has_odds && count_mismatches(list, config).count > FEW;
}

bool name_stochastic_rounding(const rerunner *rerun, const call_list *list,
                              const rule_config *config, outcome *result, char **note) {
    if (!rerun || config->rules.value[DT_RULE_ROUNDING] == DT_ROUND_STOCHASTIC ||
        starts_with(result->id, "promote/") || !may_be_random(list, config)) {
        return false;
    }
    rule_config passing = *config;
    rule_set changed = fit_neighbours(list, &passing);
    if (!changed) {
        return false;
    }
    generator_report report = test_generator(rerun, list, &passing);
    bool is_cause = report.was_tested && !report.fault.cause;
    if (is_cause) {
        char *cause = cause_of_settings(changed, &passing);
        add_rule_class(list, config, cause, result);
        free(cause);
    } else if (report.is_random && report.fault.cause) {
        append(note,
               "%sDeclared as stochastic rounding, it would still fail, with the cause %s. %s",
               *note ? " " : "", report.fault.cause, report.fault.explanation);
    }
    class_free(&report.fault);
    return is_cause;
}
