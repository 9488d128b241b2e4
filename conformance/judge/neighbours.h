/* The two results between which stochastic rounding chooses; see docs/stochastic.md. */
#ifndef DTCHECK_NEIGHBOURS_H
#define DTCHECK_NEIGHBOURS_H

#include "expected_values.h"

enum { LOWER, UPPER, SIDES };

/* Dense, and in the dtypes of the call's outputs. */
typedef struct neighbours {
    void *of[SIDES][DT_MAX_OUTPUTS]; /* the same where the result is exact */
    double *exact; /* to f64's precision; NULL unless the call is per element, and real */
} neighbours;

/* Whether the call is one that the config has the backend's own generator round. */
bool uses_own_generator(const dt_call *call, const rule_config *config);

/* False if the reference cannot compute the call, or memory is short. Free `found` either way. */
bool find_neighbours(const dt_call *call, const dt_rules *rules, neighbours *found);
void neighbours_free(neighbours *found);

/* The part of an ulp of `dtype` that truncating the magnitude of a finite value loses. */
double fraction_in(dt_dtype dtype, double value);

/* `usual`, but with the actual value wherever that is a neighbour which the backend may pick. */
expected_values with_chosen_neighbours(const test_call *call, const rule_config *config,
                                       expected_values usual);

/* Whether the one result of a real call is a neighbour. Its inputs may have any strides. */
bool only_result_is_neighbour(const dt_call *call, const dt_rules *rules);

#endif
