#include "mismatch_stats.h"

#include "element.h"
#include "expected_values.h"
#include "fatal.h"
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

typedef struct mismatch_map {
    uint8_t *times_seen[DT_MAX_OUTPUTS];
    int64_t seen_twice;
} mismatch_map;

static bool map_mismatch(const mismatch *found, void *context) {
    mismatch_map *map = context;
    map->seen_twice += map->times_seen[found->at.output][found->at.index]++;
    return true;
}

int64_t count_common_mismatches(const call_list *list, const rule_config *one,
                                const rule_config *other) {
    mismatch_map map = {0};
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        for (int output = 0; output < DT_MAX_OUTPUTS; output++) {
            map.times_seen[output] = allocate((size_t)dt_view_count(&call->args.out[output]), 1);
        }
        if (!values_pass(call, one, map_mismatch, &map)) {
            values_pass(call, other, map_mismatch, &map);
        }
        for (int output = 0; output < DT_MAX_OUTPUTS; output++) {
            free(map.times_seen[output]);
        }
    }
    return map.seen_twice;
}

int count_passing_samples(const mismatch_stats *stats, const rule_config *config) {
    int passing = 0;
    for (int i = 0; i < stats->sample_count; i++) {
        element_ref at = stats->samples[i].at;
        single_element alone;
        passing += !dt_op_is_pointwise(at.call->args.op) ||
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
            if (value == start.rules.value[rule] || (may_try && !may_try(list, rule, value)) ||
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
    while (change_best_rule(list, config, free_choices(list, config), NULL, &stats) >= 0) {
    }
    resolve_dtype_choice(list->items[0], config);
    return stats;
}
