/* What `choose_qparams` may give for input that is all zeros, by the rule `qparams_zero`. */
#ifndef DTCHECK_ZERO_RANGE_H
#define DTCHECK_ZERO_RANGE_H

#include "test_call.h"

/* Whether the element is the scale or the zero point of such a call, and as good as the expected
 * one. */
bool is_allowed_for_zero_range(element_ref at, const rule_config *config);

#endif
