/* The user's own elementwise function: the operation DT_OP_OWN, which is in no table, and whose
 * values come from the user's reference. A process has one at a time; see docs/own-functions.md. */
#ifndef DTCHECK_OWN_FUNCTION_H
#define DTCHECK_OWN_FUNCTION_H

#include <dtcheck/rules.h>

/* What the reference says of one result. Python fills it as a row of doubles. */
typedef struct own_value {
    double value;
    double doubt;      /* how far the reference may itself be off; inf leaves the result open */
    double slack;      /* what the default bound allows beyond its ulps */
    double nan_passes; /* 1 where NaN is as good as `value` */
} own_value;

/* `inputs` has a row for each of `count` results. It writes an own_value for each if `in_full`,
 * and else a double. */
typedef dt_status own_reference(const double *inputs, int64_t count, int32_t in_full, void *results,
                                dt_error *error);

/* Takes the place of any earlier one. A name is cut at 63 characters. */
void describe_own_function(const char *name, int inputs, dt_dtype result, own_reference *reference);

dt_dtype own_result_dtype(void);

/* The message of the reference's first failure, or NULL. No verdict after it means anything. */
const char *own_reference_failure(void);

/* Calls the reference, and remembers nothing. After a failure every result is NaN, and open. */
void ask_own_reference(const double *inputs, int64_t count, bool in_full, void *results);

/* A call of the reference costs as much as a thousand results, so these are fetched together and
 * remembered. `inputs` has a row for each. */
void fetch_own_values(const double *inputs, int64_t count);

/* The same for function_value alone, at inputs that the reference need not take. It forgets the
 * last guesses. */
void fetch_own_guesses(const double *inputs, int64_t count);

/* NULL unless it has been fetched. It is valid until the next fetch. */
const own_value *fetched_own_value(const double *inputs);

/* dt_function_value for any operation, DT_OP_OWN included. `inputs` has at least two. */
long double function_value(dt_op op, const double *inputs);

#endif
