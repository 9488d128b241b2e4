#include "generator_verdict.h"

#include "call_list.h"
#include "causes.h"
#include "class_tally.h"
#include "element.h"
#include "experiments.h"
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
                           bool has_tested_odds, outcome *result) {
    class_tally tally = {0};
    each_mismatch(list, given, tally_mismatch, &tally);
    fault_class fault = class_of_tally(&tally, cause);
    fault.explanation = explain_rules(cause);
    append(&fault.explanation, "%s", has_tested_odds ? "" : " Its odds were not tested.");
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

/* What came of running again some calls that have mismatches. */
typedef struct reruns {
    int64_t inexact;             /* pinned results that have two neighbours */
    int64_t wrong;               /* not the nearest */
    int64_t were_wrong, changed; /* in the first run; and of those, now right */
} reruns;

static int64_t count_inexact(const test_call *call, const rule_config *config) {
    const dt_view *out = &call->args.out[0];
    const mark_set *marks = call->expected[0].marks;
    neighbours found;
    int64_t count = find_neighbours(&call->args, &config->rules, &found) ? dt_view_count(out) : 0;
    int64_t inexact = 0;
    for (int64_t i = 0; i < count; i++) {
        inexact += !(marks && (marks[i] & MARK_BOUNDED)) &&
                   !same_element(out->dtype, element_at(found.of[LOWER][0], out->dtype, i),
                                 element_at(found.of[UPPER][0], out->dtype, i), false);
    }
    neighbours_free(&found);
    return inexact;
}

static void rerun_call(const rerunner *rerun, test_call *call, const rule_config *config,
                       reruns *seen) {
    enum { RUNS = 8 };
    const size_t places = (size_t)count_places_of_call(call);
    const int64_t inexact = count_inexact(call, config);
    uint8_t *before = map_mismatches(&(call_list){&call, 1}, config);
    for (int run = 0; run < RUNS && memchr(before, TO_TEST, places); run++) {
        call_list again = {0};
        const test_call *made = add_again(&again, call);
        rerun->run(rerun->context, &again);
        bool has_run = made->status == DT_OK && made->args.out[0].dtype == call->args.out[0].dtype;
        uint8_t *after = has_run ? map_mismatches(&again, config) : NULL;
        for (size_t i = 0; after && i < places; i++) {
            seen->wrong += after[i] != 0;
            seen->were_wrong += before[i] != 0;
            seen->changed += before[i] && !after[i];
        }
        seen->inexact += has_run ? inexact : 0;
        free(after);
        call_list_free(&again);
    }
    free(before);
}

/* A generator gives the farther neighbour for about a quarter of the inexact results, and for each
 * at most half the time. A fixed fault never changes, and a flaky kernel is wrong more rarely. */
static bool looks_random(const rerunner *rerun, const call_list *list, const rule_config *config) {
    enum { ENOUGH = 1 << 12, FEW = 12 };
    reruns seen = {0};
    for (size_t i = 0; i < list->count && seen.inexact < ENOUGH; i++) {
        test_call *call = list->items[i];
        if (call->status == DT_OK && !call->enlargement) {
            rerun_call(rerun, call, config, &seen);
        }
    }
    return seen.wrong >= FEW && 10 * seen.wrong >= seen.inexact &&
           4 * seen.changed >= seen.were_wrong;
}

/* One run cannot show that results vary, so this names no cause. NULL if the odds do not fit. */
static char *suggest_stochastic_rounding(const call_list *list, const rule_config *passing) {
    generator_report report = test_generator(NULL, list, passing);
    bool fits = !report.fault.cause && !report.unchecked;
    class_free(&report.fault);
    return fits
               ? copy_text("If it rounds at random, declare `rounding: stochastic`: each result is "
                           "a neighbour of the exact value.")
               : NULL;
}

bool name_stochastic_rounding(const rerunner *rerun, const call_list *list,
                              const rule_config *config, outcome *result, char **note) {
    if (config->rules.value[DT_RULE_ROUNDING] == DT_ROUND_STOCHASTIC ||
        starts_with(result->id, "promote/") || !(rules_of_calls(list) & DT_BY(ROUNDING))) {
        return false;
    }
    rule_config passing = *config;
    rule_set changed = fit_neighbours(list, &passing);
    const rule_config nearest = with_rule_of(passing, DT_RULE_ROUNDING, &config->rules);
    if (changed && !rerun) {
        *note = suggest_stochastic_rounding(list, &passing);
    }
    if (!changed || !rerun || !looks_random(rerun, list, &nearest)) {
        return false;
    }
    generator_report report = test_generator(rerun, list, &passing);
    if (report.fault.cause) {
        *note =
            format("Declared as stochastic rounding, it would still fail, with the cause %s. %s",
                   report.fault.cause, report.fault.explanation);
        class_free(&report.fault);
        return false;
    }
    char *cause = cause_of_settings(changed, &passing);
    add_rule_class(list, config, cause, report.was_tested, result);
    free(cause);
    return true;
}
