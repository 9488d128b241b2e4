/* The errors that a backend made in the bounded elements of a case, whether or not they pass. */
#ifndef DTCHECK_ERROR_STATS_H
#define DTCHECK_ERROR_STATS_H

#include "function_bounds.h"
#include "test_call.h"

/* Which inputs were measured. Unless it is all of them, the largest error is a lower bound. */
typedef enum input_coverage { INPUTS_SOME, INPUTS_ALL, INPUTS_SEARCH, INPUTS_END } input_coverage;

/* The inputs of one sign, and of one binade or several. */
typedef struct error_bin {
    bool is_used;
    double low, high; /* the least and greatest input that it has seen */
    double max_ulp;
    double bound; /* in ulps, at the input of `max_ulp` */
} error_bin;

enum { ERROR_BINS = 2 * 53 };

/* All zeros is empty. */
typedef struct error_stats {
    int64_t measured;
    int64_t enough;            /* if set: past that many, an expected value is only counted */
    int64_t correctly_rounded; /* of those */
    int64_t not_finite;        /* wrong results that have no finite error, and are not measured */
    double max_ulp;
    double worst_inputs[DT_MAX_INPUTS];
    int input_count;   /* of `worst_inputs` */
    double bound_used; /* the largest error over its bound */
    input_coverage inputs;
    double meets_ulp;   /* a `max_ulp` under which a failed case passes, if a probe found one */
    int meets_flushing; /* the value of `subnormals` that goes with it */
    error_bin bins[ERROR_BINS]; /* of a function, by its first input, in rising order */
} error_stats;

/* The place in `bins` of an input that is not NaN. */
int error_bin_of(double input);

/* Counts one result, with its error and what is allowed, both in ulps. */
void add_error(error_stats *stats, const exact_result *exact, double error, double allowed,
               bool correctly_rounded);

/* A round `max_ulp` that covers the errors. It leaves room unless `all` inputs were measured. */
double ulps_to_declare(const error_stats *stats, bool all);

/* Adds the elements of a call that has run. It leaves out those that are open or special, and those
 * that a rule, such as flushing, has taken away from the exact result. `pinned_too` asks for the
 * errors of `divide`, `sqrt` and `reciprocal`. */
void measure_errors(error_stats *stats, test_call *call, const rule_config *config,
                    bool pinned_too);

#endif
