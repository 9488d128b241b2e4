/* Counting the mismatches of a case, and what they have in common. */
#ifndef DTCHECK_MISMATCH_STATS_H
#define DTCHECK_MISMATCH_STATS_H

#include "element_features.h"

enum { MOST_SAMPLES = 32 };

typedef struct mismatch_stats {
    int64_t count;
    int64_t calls;                  /* that have a mismatch */
    feature_set common;             /* the features that every mismatch has */
    double worst_ulps;              /* the largest error; in units for integers */
    mismatch samples[MOST_SAMPLES]; /* the first few, then further and further apart */
    int sample_count;
} mismatch_stats;

mismatch_stats count_mismatches(const call_list *list, const rule_config *config);

/* How many elements are a mismatch under both configs. */
int64_t count_common_mismatches(const call_list *list, const rule_config *one,
                                const rule_config *other);

typedef bool value_filter(const call_list *list, dt_rule rule, int value);

/* Changes at most one value of one of `rules` in `*config`, to leave the fewest mismatches, and
 * updates `*stats`. Returns the rule that it changed, or -1. `may_try` may be NULL. */
dt_rule change_best_rule(const call_list *list, rule_config *config, rule_set rules,
                         value_filter *may_try, mismatch_stats *stats);

/* Gives `*config` the values of its free choices that leave the fewest mismatches. */
mismatch_stats fit_choices(const call_list *list, rule_config *config);

#endif
