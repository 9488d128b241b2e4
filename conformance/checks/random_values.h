/* Inputs for the calls that a check makes without the pack. They are the same in every run. */
#ifndef DTCHECK_RANDOM_VALUES_H
#define DTCHECK_RANDOM_VALUES_H

#include <dtcheck/call.h>

/* Each returns `count` elements, which the caller frees. */

/* Floats or complex numbers with parts between -1 and 1, which use the whole significand. */
void *random_values(dt_dtype dtype, int64_t count);

/* The same, but the first `half` are positive and the next `half` are their negatives. The sum is
 * small, so it shows every rounding of the large sums on the way. */
void *cancelling_values(dt_dtype dtype, int64_t count, int64_t half);

/* Elements whose bits are `least` plus a number below `range`, taken `step` times. */
void *random_bits(dt_dtype dtype, int64_t count, uint64_t least, uint64_t range, uint64_t step);

#endif
