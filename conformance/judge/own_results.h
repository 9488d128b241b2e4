/* What the reference library is to a call of a built-in operation, these are to one of DT_OP_OWN.
 */
#ifndef DTCHECK_OWN_RESULTS_H
#define DTCHECK_OWN_RESULTS_H

#include "function_bounds.h"
#include "own_function.h"
#include "test_call.h"

/* dt_prepare and dt_compute, for either kind of call. */
dt_status prepare_call(dt_call *call, const dt_rules *rules, dt_error *error);
dt_status compute_call(const dt_call *call, const dt_rules *rules, dt_error *error);

/* What the reference says of an element, and the inputs as they are read under `rules`. */
own_value own_value_at(element_ref at, const dt_rules *rules, double inputs[DT_MAX_INPUTS]);

/* The same as a result of `dtype`, with its default bound. */
exact_result own_exact_result(const own_value *given, const double inputs[DT_MAX_INPUTS],
                              dt_dtype dtype);

/* Fills the expectation of a prepared call, which the call then owns. Fails with DT_ERROR_MEMORY.
 */
dt_status expect_own_results(test_call *call, dt_error *error);

#endif
