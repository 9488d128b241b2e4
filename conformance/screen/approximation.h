/* A function's values on a span, in f64, from a few calls of dt_function_value. No vector library
 * has a part in them, so they share no arithmetic with a backend. */
#ifndef DTCHECK_APPROXIMATION_H
#define DTCHECK_APPROXIMATION_H

#include "span.h"

#include <dtcheck/op.h>

/* The relative error of any value. */
#define APPROXIMATION_ERROR 0x1p-40

/* Values are asked for in pieces, which stay in the first level of cache. */
enum { PIECE = 512, POLYNOMIAL_TERMS = 6, ANGLE_STEPS = 4096 };

/* Start with all zeros but `op`, and use it for span after span. There is nothing to free. */
typedef struct approximation {
    dt_op op;
    span inputs;
    bool adds_angles;

    double coefficients[POLYNOMIAL_TERMS]; /* of the distance from the middle, in inputs */
    double least, most;                    /* the values are held between these */

    double step; /* from one input to the next; the tables are of its multiples */
    double step_sines[ANGLE_STEPS], step_cosines[ANGLE_STEPS];
    double sines[LONGEST_SPAN / ANGLE_STEPS], cosines[LONGEST_SPAN / ANGLE_STEPS];
} approximation;

/* Whether the function only rises or only falls on the span, wherever it is not NaN. */
bool is_monotonic(dt_op op, span inputs);

/* Whether the span may hold many periods of the function. */
bool is_oscillating(dt_op op, span inputs);

/* Prepares for a span of finite inputs. False if it is too long to be approximated. */
bool approximate(approximation *function, span inputs);

/* The same for a span whose values are all as good as `value`. */
void approximate_by_constant(approximation *function, span inputs, double value);

/* Writes the values of the piece that starts at index `first`, or of a whole span that is shorter.
 * A NaN stands for one that is not known well enough. */
void approximate_values(const approximation *function, int first, double *values);

#endif
