/* The error bounds of docs/operations.md, from an operation's accuracy. The oracle works them out
 * by itself, and tests/bounds_agreement.c compares the two. Nothing here allocates. */
#ifndef DTCHECK_BOUNDS_H
#define DTCHECK_BOUNDS_H

#include "test_call.h"

typedef struct element_bound {
    mark_set marks; /* MARK_BOUNDED, or the `accumulate` rule; 0 where the element is pinned */
    double exact[2];
    double exact_rest;
    double bounds[MAX_RULE_VALUES]; /* by value of `accumulate`; 0 where that value adds nothing */
} element_bound;

enum { MOST_BOUNDS_AT_ONCE = 128, TF32_PRECISION = 11 };

/* The greatest power of two that divides the value; inf for a zero. */
double lowest_bit(double value);

/* Bounds `count` elements of a pointwise call, from `first` on, as results of `dtype`. `rules`
 * govern the casts of the operands, and may be NULL. Fails as dt_compute does. */
dt_status bound_pointwise(element_ref first, int64_t count, dt_dtype dtype,
                          const dt_accuracy *accuracy, const dt_rules *rules, element_bound *found);

/* The operands of a real pointwise element, after their casts for a result of `dtype`. */
dt_status read_real_operands(element_ref at, dt_dtype dtype, const dt_rules *rules, double *inputs);

/* Bounds one element of a sum, a mean or a matrix product, as a result of `dtype`. The caller has
 * set `found->exact`. */
void bound_sum(element_ref at, dt_dtype dtype, const dt_accuracy *accuracy, element_bound *found);

#endif
