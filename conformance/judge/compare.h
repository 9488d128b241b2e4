/* Comparing a call's actual outputs with the expected ones. */
#ifndef DTCHECK_COMPARE_H
#define DTCHECK_COMPARE_H

#include "test_call.h"

/* An element that differs from its expected value in a way that nothing allows. */
typedef struct mismatch {
    element_ref at;
    uint64_t expected[2];
    const void *among_expected; /* the same in its array, until that is computed again */
} mismatch;

/* Returns whether to go on. */
typedef bool mismatch_visitor(const mismatch *found, void *context);

/* Whether the call has no mismatch. Without a visitor it stops at the first. A call that did not
 * return DT_OK has no values, and so no mismatch. One whose dtype has no expected values fails,
 * with nothing to visit, as does a `cast_stochastic` that gives neighbours with the wrong odds. */
bool values_pass(test_call *call, const rule_config *config, mismatch_visitor *visit,
                 void *context);

#endif
