#ifndef DTCHECK_SWEEP_FUNCTION_H
#define DTCHECK_SWEEP_FUNCTION_H

#include "checks.h"

/* Whether the sweep of this call measures errors, and so has no use for checksums. */
bool is_function_sweep(const dt_call *call, const rule_config *config);

/* Runs the one call of `hard`, and then all 2^32 inputs, or a search where there are more. */
void sweep_function(check_context *context, call_list *hard, outcome *result);

#endif
