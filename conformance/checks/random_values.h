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

/* Powers of two from 2^-6 to 2^-3, which every dtype of a scale has. */
void *random_scales(dt_dtype dtype, int64_t count);

/* Elements whose bits are a number below `end`. */
void *random_codes(dt_dtype dtype, int64_t count, uint32_t end);

#endif
