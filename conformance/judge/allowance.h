/* The ways in which an element may differ from its expected value and still pass. */
#ifndef DTCHECK_ALLOWANCE_H
#define DTCHECK_ALLOWANCE_H

#include "test_call.h"

/* Whether the element is open, or within its bound, or differs only where chips may. `expected` is
 * its value under `config`. */
bool difference_is_allowed(element_ref at, const void *expected, const rule_config *config);

#endif
