/* How common each feature is among all the elements of a case, correct and wrong. A feature that
 * the mismatches share means something only if they were unlikely to share it by chance. */
#ifndef DTCHECK_BASE_RATES_H
#define DTCHECK_BASE_RATES_H

#include "element_features.h"

typedef struct base_rates {
    int64_t elements;
    int64_t calls;
    int64_t calls_with[FEATURE_END];
    double share[FEATURE_END]; /* of the elements, from a sample of each call */
    feature_set varies;        /* within some call */
    bool pointwise;
    bool many_terms;
} base_rates;

/* Looks at up to `most_samples` elements of each call. */
base_rates measure_base_rates(const call_list *list, int64_t most_samples);

double share_of(const base_rates *rates, feature_set bit);
int64_t calls_with(const base_rates *rates, feature_set bit);

/* Whether fewer elements have one feature than another. Of sums it is enough that fewer calls do,
 * since a long sum is likely to have a term of any kind. */
bool is_rarer(const base_rates *rates, feature_set bit, feature_set other);

/* The chance that `count` mismatches in `calls` calls, placed at random, would all have the one
 * feature. */
double chance_of_sharing(const base_rates *rates, feature_set bit, int64_t count, int64_t calls);

#endif
