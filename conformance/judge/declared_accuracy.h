/* The accuracy that a profile declares in place of the specification's; see docs/functions.md. */
#ifndef DTCHECK_DECLARED_ACCURACY_H
#define DTCHECK_DECLARED_ACCURACY_H

#include <dtcheck/call.h>

enum {
    DECLARES_MAX_ULP = 1 << 0,
    DECLARES_ULP_GROWTH = 1 << 1,
    DECLARES_ABS_ERROR = 1 << 2, /* with its domain */
    DECLARES_DOMAIN = 1 << 3,
    DECLARES_END = 1 << 4
};

/* A `max_ulp` of this alone allows nothing but the expected value. */
#define CORRECTLY_ROUNDED 0.5

/* All zeros declares nothing. A member counts only if `keys` has it. Intervals include their ends.
 */
typedef struct declared_accuracy {
    unsigned keys;
    double max_ulp;
    double ulp_growth; /* further ulps for each unit of the first input's magnitude */
    double abs_error;
    double abs_error_domain[2]; /* of the first input */
    double domain[2];           /* of every input */
} declared_accuracy;

/* The keys that mean something for the real float results of an operation. */
unsigned accuracy_keys_of(dt_op op);

/* Takes from `later` the keys that it has. */
void override_accuracy(declared_accuracy *accuracy, const declared_accuracy *later);

/* A NaN is outside every domain. */
bool is_outside_domain(const declared_accuracy *accuracy, const double *inputs, int count);

/* The absolute error that is declared at the first input `x`, or 0. */
double declared_abs_error(const declared_accuracy *accuracy, double x);

/* The error that is allowed at the first input `x`, in ulps of the size `ulp`. `usual` is the
 * specification's bound there, in the same ulps. */
double declared_ulps(const declared_accuracy *accuracy, double x, double ulp, double usual);

#endif
