/* The exact result of a real function at one input, and the error that is allowed around it.
 * docs/functions.md derives the bounds. */
#ifndef DTCHECK_FUNCTION_BOUNDS_H
#define DTCHECK_FUNCTION_BOUNDS_H

#include "rule_config.h"

typedef struct exact_result {
    double inputs[DT_MAX_INPUTS];
    int input_count; /* 0 where many elements go into the result */
    double value;    /* rounded to f64 */
    double rest;     /* what that rounding took away, in ulps of f64 */
    double doubt;    /* how far a user's reference may itself be off, which no error includes */
    double ulp;      /* of the result's dtype, at `value` */
    double bound;    /* the specification's, as an absolute error */
    bool is_special; /* C99 fixes it, so it has no bound */
} exact_result;

/* Of an operation that dt_function_value knows, as a result of `dtype`. `config` may be NULL, and
 * matters only if it flushes subnormals. */
exact_result exact_function_result(dt_op op, dt_dtype dtype, double a, double b,
                                   const rule_config *config);

/* The `bound` of that alone, for a caller that knows the `value`. */
double function_bound(dt_op op, dt_dtype dtype, double a, double b, double value,
                      const rule_config *config);

/* The distance of a finite `actual` from the exact result, in its ulps. */
double error_in_ulps(const exact_result *exact, double actual);

/* The error that is allowed, in those ulps. */
double allowed_ulps(const exact_result *exact, const declared_accuracy *accuracy);

#endif
