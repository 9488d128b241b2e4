#include "former_cause.h"

#include "base_rates.h"
#include "call_faults.h"
#include "call_list.h"
#include "causes.h"
#include "excerpts.h"
#include "fatal.h"
#include "mismatch_stats.h"
#include "names.h"
#include "patterns.h"
#include "result_dtype.h"
#include "rule_faults.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES_OF_A_CALL = 256 };

typedef struct pattern_search {
    const rerunner *rerun;
    const rule_config *config;
    const mismatch_stats *stats;
    base_rates rates;
} pattern_search;

static const pattern *first_match(const pattern *table, const pattern_search *search,
                                  feature_set among, double most_chance) {
    const mismatch_stats *stats = search->stats;
    for (; table->feature; table++) {
        if ((stats->common & among & table->feature) &&
            chance_of_sharing(&search->rates, table->feature, stats->count, stats->calls) <=
                most_chance) {
            return table;
        }
    }
    return NULL;
}

/* Runs the one call in `again`, and frees it. */
static bool passes(const pattern_search *search, call_list *again) {
    search->rerun->run(search->rerun->context, again);
    test_call *only = again->items[0];
    bool passed = only->status == DT_OK && values_pass(only, search->config, NULL, NULL);
    call_list_free(again);
    return passed;
}

static bool passes_repeated(const pattern_search *search, int64_t count) {
    call_list again = {0};
    add_repeat(&again, search->stats->samples[0].at, count);
    return passes(search, &again);
}

static bool passes_in_short_call(const pattern_search *search) {
    call_list again = {0};
    add_short_excerpt(&again, search->stats->samples[0].at, 0, 0);
    return passes(search, &again);
}

static const pattern *position_by_experiment(const pattern_search *search) {
    if (!passes_repeated(search, (int64_t)2 * WIDEST_VECTOR)) {
        return passes_repeated(search, 1)
                   ? &in_body
                   : first_match(position_patterns, search, FEATURE_BIT(ZERO_D), UNLIKELY);
    }
    const feature_set length = FEATURE_BIT(LONG) | FEATURE_BIT(TAIL);
    const pattern *row = first_match(position_patterns, search, ~length, NOT_CERTAIN);
    if (!row && (search->stats->common & FEATURE_BIT(LONG)) && passes_in_short_call(search)) {
        row = first_match(position_patterns, search, FEATURE_BIT(LONG), INFINITY);
    }
    row = row ? row : first_match(position_patterns, search, FEATURE_BIT(TAIL), NOT_CERTAIN);
    return row ? row : &by_position;
}

static const pattern *find_pattern(const rerunner *rerun, const call_list *list,
                                   const rule_config *config, const mismatch_stats *stats) {
    if ((stats->common & FEATURE_BIT(UNWRITTEN)) && !(stats->common & VIEW_IN_PLACE)) {
        return &not_written;
    }
    const pattern_search search = {rerun, config, stats,
                                   measure_base_rates(list, SAMPLES_OF_A_CALL)};
    feature_set later = FEATURE_BIT(TINY_SCALE);
    if (list->items[0]->args.op == DT_OP_MX_QUANTIZE) {
        later |= FEATURE_BIT(TIE) | FEATURE_BIT(NEAR_TIE);
    }
    const pattern *values = first_match(value_patterns, &search, ~later, UNLIKELY), *position;
    if (search.rates.pointwise && rerun) {
        position = position_by_experiment(&search);
    } else {
        position = first_match(position_patterns, &search, UINT64_MAX, UNLIKELY);
        if (position && values && !is_rarer(&search.rates, position->feature, values->feature)) {
            position = NULL;
        }
    }
    return position                 ? position
           : values                 ? values
           : stats->worst_ulps <= 1 ? &off_by_one
                                    : &wrong_values;
}

/* Whether the release had the rule value, and applied it to the operation. */
static bool is_released(const call_list *list, dt_rule rule, int value) {
    return rule < DT_RULE_MATMUL_RESULT && !(rule == DT_RULE_CAST_VIA && value > DT_VIA_F64) &&
           !(rule == DT_RULE_ROUNDING && value > DT_ROUND_DOWN) &&
           !(rule == DT_RULE_ROUNDING && list->items[0]->args.op == DT_OP_ROUND);
}

typedef struct cause_list {
    const call_list *list;
    words causes;
} cause_list;

static void add_released_cause(rule_set changed, const rule_config *passing, void *context) {
    cause_list *found = context;
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        if ((changed & rule_bit(rule)) &&
            !is_released(found->list, rule, passing->rules.value[rule])) {
            return;
        }
    }
    words_take(&found->causes, cause_of_settings(changed, passing));
}

/* One rule value that explains most of the mismatches, with the pattern of the rest; or NULL. */
static char *rule_and_pattern(const rerunner *rerun, const call_list *list, rule_config config,
                              const mismatch_stats *stats) {
    const rule_config before = config;
    mismatch_stats rest = *stats;
    rule_set candidates = candidate_rules(list, &config) & ~DT_BY(ACCUMULATE);
    dt_rule rule = change_best_rule(list, &config, candidates, is_released, &rest);
    if (rule < 0 || rest.count == 0 || rest.count > stats->count / 2 ||
        count_common_mismatches(list, &before, &config) < rest.count) {
        return NULL;
    }
    const pattern *found = find_pattern(rerun, list, &config, &rest);
    char *cause = is_specific(found) ? setting_text(rule, config.rules.value[rule]) : NULL;
    if (cause) {
        append(&cause, ",%s", found->cause);
    }
    return cause;
}

static char *cause_without_rules(const rerunner *rerun, const call_list *list, rule_config config) {
    mismatch_stats stats = fit_choices(list, &config);
    for (size_t i = 0; i < list->count; i++) {
        if (dtype_cause(list->items[i], &config)) {
            return copy_text(dtype_cause(list->items[i], &config));
        }
    }
    char *cause = rule_and_pattern(rerun, list, config, &stats);
    return cause ? cause : copy_text(find_pattern(rerun, list, &config, &stats)->cause);
}

words find_former_causes(const rerunner *rerun, const call_list *list, rule_config config) {
    if (list->items[0]->args.op >= DT_OP_SCALED_MATMUL) { /* the release had no such case */
        return (words){0};
    }
    call_list released = {allocate(list->count, sizeof(test_call *)), 0};
    cause_list found = {.list = &released};
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        if (!call->added_later) {
            released.items[released.count++] = call;
            if (!found.causes.count && error_cause(call, &config)) {
                words_add(&found.causes, error_cause(call, &config));
            }
        }
    }
    rule_search search = {.list = &released};
    if (!found.causes.count && !resolve_choices(&search, &config)) {
        rule_config searched = config;
        find_rule_causes(&search, &searched, add_released_cause, &found);
        if (!found.causes.count) {
            words_take(&found.causes, cause_without_rules(rerun, &released, config));
        }
    }
    free(released.items);
    return found.causes;
}

void add_wider_cause(fault_class *fault) {
    if (wider_cause_of(fault->cause)) {
        words_add(&fault->also, wider_cause_of(fault->cause));
    }
}
