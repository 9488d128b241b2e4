/* The exact result of one real element of a call. */
#ifndef DTCHECK_EXACT_RESULTS_H
#define DTCHECK_EXACT_RESULTS_H

#include "function_bounds.h"
#include "test_call.h"

/* Whether dt_function_value knows the call's operation, and its operands and result are real. */
bool has_function_value(const test_call *call);

/* What the expectation holds for an element that is marked as bounded. Of a complex one, `value`
 * is the modulus. */
exact_result stored_exact_result(element_ref at);

/* The stored one where the rules leave it as it is, and else one from the reference. False where
 * there is neither. */
bool find_exact_result(element_ref at, const rule_config *config, exact_result *exact);

#endif
