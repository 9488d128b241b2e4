#include "mismatch_stats.h"

#include "element.h"
#include "expected_values.h"
#include "mismatch_groups.h"
#include "mx_faults.h"
#include "result_dtype.h"
#include "rule_search.h"
#include "single_element.h"

#include <math.h>
#include <stdlib.h>

typedef struct counter {
    mismatch_stats stats;
    const void *expected_scales;
    int64_t enough;
} counter;

static bool count_mismatch(const mismatch *found, void *context) {
    counter *work = context;
    mismatch_stats *stats = &work->stats;
    element_ref at = found->at;
    stats->count++;
    if (stats->common) {
        stats->common &= features_of_inputs(at, found->expected) |
                         features_of_error(found, work->expected_scales);
    }
    stats->worst_ulps =
        fmax(stats->worst_ulps, ulp_distance(dtype_at(at), actual_at(at), found->expected));
    bool power_of_two = (stats->count & (stats->count - 1)) == 0;
    if ((stats->count < 4 || power_of_two) && stats->sample_count < MOST_SAMPLES) {
        stats->samples[stats->sample_count++] = *found;
    }
    return stats->count < work->enough;
}

static mismatch_stats count_up_to(const call_list *list, const rule_config *config,
                                  int64_t enough) {
    counter work = {.stats.common = UINT64_MAX, .enough = enough};
    for (size_t i = 0; i < list->count && work.stats.count < enough; i++) {
        test_call *call = list->items[i];
        bool has_scales = operation_of(call)->form == DT_FORM_MX_QUANTIZE && call->status == DT_OK;
        work.expected_scales = has_scales ? expected_under(call, config).of[1] : NULL;
        work.stats.calls += !values_pass(call, config, count_mismatch, &work);
    }
    return work.stats;
}

mismatch_stats count_mismatches(const call_list *list, const rule_config *config) {
    return count_up_to(list, config, INT64_MAX);
}

int64_t count_common_mismatches(const call_list *list, const rule_config *one,
                                const rule_config *other) {
    uint8_t *first = map_mismatches(list, one), *second = map_mismatches(list, other);
    int64_t common = 0;
    for (int64_t i = 0, count = count_places(list); i < count; i++) {
        common += first[i] & second[i];
    }
    free(first);
    free(second);
    return common;
}

/* How many of the samples pass under another config. All, where they cannot be judged alone. */
static int count_passing_samples(const mismatch_stats *stats, const rule_config *config) {
    int passing = 0;
    for (int i = 0; i < stats->sample_count; i++) {
        element_ref at = stats->samples[i].at;
        single_element alone;
        passing += !is_per_element(at.call->args.op) ||
                   values_pass(isolate_element(&alone, at), config, NULL, NULL);
    }
    return passing;
}

dt_rule change_best_rule(const call_list *list, rule_config *config, rule_set rules,
                         value_filter *may_try, mismatch_stats *stats) {
    const rule_config start = *config;
    const mismatch_stats before = *stats;
    dt_rule changed = -1;
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        int count = rules & rule_bit(rule) ? dt_rule_of(rule)->value_count : 0;
        for (int value = 0; value < count; value++) {
            rule_config tried = start;
            tried.rules.value[rule] = (uint8_t)value;
            if (value == start.rules.value[rule] || !is_searched(rule, value) ||
                (may_try && !may_try(list, rule, value)) ||
                !count_passing_samples(&before, &tried)) {
                continue;
            }
            mismatch_stats after = count_up_to(list, &tried, stats->count);
            if (after.count < stats->count) {
                *stats = after;
                *config = tried;
                changed = rule;
            }
        }
    }
    return changed;
}

mismatch_stats fit_choices(const call_list *list, rule_config *config) {
    mismatch_stats stats = count_mismatches(list, config);
    /* So many blocks are just below a power of two that `rceil` would fit such a backend best. */
    const rule_set settled = rounds_mx_logarithm(list, config) ? DT_BY(MX_SCALE) : 0;
    while (change_best_rule(list, config, free_choices(list, config) & ~settled, NULL, &stats) >=
           0) {
    }
    resolve_dtype_choice(list->items[0], config);
    return stats;
}
