/* What a narrow accumulator or TF32 can give, in any order of summation. */
#ifndef DTCHECK_ACCUMULATORS_H
#define DTCHECK_ACCUMULATORS_H

#include "test_call.h"

/* Whether the actual value of a sum, a mean or a product lies in the range that its terms
 * allow under the config's `accumulate`. The element has a stored bound for that value, so its
 * terms are real and finite. */
bool accumulator_can_give(element_ref at, const rule_config *config);

/* Whether a product that overflows has finite terms of both signs, and a narrow accumulator can
 * give its actual value. Such an accumulator may overflow the other way first, or lose enough not
 * to. In a described format the same goes for a sum, and for terms of one sign. */
bool narrow_can_miss_overflow(element_ref at, const void *expected, const rule_config *config);

#endif
