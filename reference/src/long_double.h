/* Between exact values and long doubles, for the results that are bounded and not pinned. */
#ifndef DTCHECK_LONG_DOUBLE_H
#define DTCHECK_LONG_DOUBLE_H

#include "exact.h"

#include <fenv.h>
#include <math.h>

/* The caller's rounding direction and flushing must not reach the processor's arithmetic. Returns
 * the caller's mode, for fesetenv. */
static inline fenv_t dt_enter_default_mode(void) {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static inline dt_exact dt_exact_of_long_double(long double value) {
    bool negative = signbit(value) != 0;
    if (!isfinite(value)) {
        return isnan(value) ? dt_exact_nan() : dt_exact_inf(negative);
    }
    int exponent;
    long double scaled = frexpl(fabsl(value), &exponent) * 0x1p64L;
    uint64_t significand = (uint64_t)scaled;
    return dt_exact_of(negative, significand | (significand != scaled), exponent - 64);
}

#endif
