/* The sum of any number of floats, or of their products, with no rounding on the way. */
#ifndef DTCHECK_TOTAL_H
#define DTCHECK_TOTAL_H

#include "rounding.h"

/* Fixed point, from the last bit of the least product of two doubles to past 2^63 of the greatest.
 */
enum { DT_TOTAL_LEAST_EXPONENT = -2304, DT_TOTAL_LIMBS = 72 };

typedef struct dt_total {
    /* Limb i counts units of 2^(64 i). Its upper half is room for carries, which wait to the end.
     */
    dt_int128 limbs[DT_TOTAL_LIMBS];
    dt_exact running;       /* the sum of the terms that are inf or NaN; of all, if narrow */
    const dt_codec *narrow; /* borrowed; NULL for an exact sum */
} dt_total;

/* Whether `accumulate` has each step of a result of `dtype` rounded to that dtype. */
static inline bool dt_accumulates_narrow(dt_dtype dtype, const dt_rules *rules) {
    return rules->value[DT_RULE_ACCUMULATE] == DT_ACCUMULATE_NARROW && dt_is_narrow(dtype);
}

/* Starts at zero. `result` is the codec of `dtype`, which `accumulate` may choose to add in. */
void dt_total_start(dt_total *total, dt_dtype dtype, const dt_codec *result, const dt_rules *rules);

void dt_total_add(dt_total *total, const dt_exact *terms, int count);

/* Adds each a[i] * b[i], or with `subtract` takes it away. */
void dt_total_add_products(dt_total *total, const dt_exact *a, const dt_exact *b, int count,
                           bool subtract);

/* The sum over `divisor`. A sum of exactly zero is +0. */
dt_exact dt_total_value(const dt_total *total, uint64_t divisor);

#endif
