/* The expected values of a call under a backend's rules, and in the dtype that it chose. */
#ifndef DTCHECK_EXPECTED_VALUES_H
#define DTCHECK_EXPECTED_VALUES_H

#include "test_call.h"

/* By output. They are NULL only for a dtype that nothing can be cast to, which dtype_passes
 * refuses. */
typedef struct expected_values {
    const void *of[DT_MAX_OUTPUTS];
} expected_values;

/* The call's own, or the reference's where a rule value or the dtype differs from theirs. Where the
 * operation cannot work in that dtype, they are the reference's result cast to it. The call owns
 * them, and asking again for the same call may overwrite them. */
expected_values expected_under(const test_call *call, const rule_config *config);

#endif
