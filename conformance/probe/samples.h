/* Results that the backend gave, kept so that the reference can try a model on them. */
#ifndef DTCHECK_SAMPLES_H
#define DTCHECK_SAMPLES_H

#include "dot_table.h"

#include <dtcheck/accumulator.h>

/* How a backend may add up: a model, and the rules beside it. */
typedef struct hypothesis {
    dt_rules rules;       /* its `accumulator` is not read */
    dt_accumulator model; /* exact where `block` is 0 */
    bool in_f64;          /* the running sum has more bits than f32, though the result has not */
} hypothesis;

/* The rules with the model set. Returns false if no model has those values. */
bool rules_of_hypothesis(const hypothesis *tried, dt_rules *rules);

typedef struct sample {
    dt_call call;
    double actual;
    double small_term; /* unless it is 0, all that counts is whether the result equals it */
    bool is_error;     /* the exact sum is 0 */
} sample;

/* All zeros is the empty set. */
typedef struct sample_set {
    sample **items;
    size_t count;
} sample_set;

sample *add_sample(sample_set *set, const probe_site *site, const dot_table *table, int64_t index,
                   double small_term);
void samples_free(sample_set *set);

/* How many of the samples the hypothesis does not reproduce; it stops at `most` + 1. It moves those
 * to the front, since they are likely to refute the next hypothesis too. */
size_t count_misses(sample_set *set, const hypothesis *tried, size_t most);

/* The same, but where the result is all error, it is enough to have its first few bits. */
size_t count_clear_misses(sample_set *set, const hypothesis *tried, size_t most);

/* The sum of the errors of those whose exact sum is 0: the backend's, or with `tried` its own. */
double total_error(sample_set *set, const hypothesis *tried);

#endif
