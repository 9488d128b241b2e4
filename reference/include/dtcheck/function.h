/* The real functions of the operation table, before any rounding to a dtype. */
#ifndef DTCHECK_FUNCTION_H
#define DTCHECK_FUNCTION_H

#include <dtcheck/call.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The value of an operation for which dt_op_is_function holds, or of `divide`, `sqrt` or
 * `reciprocal`; NaN for any other. One of a single input ignores `b`. The special values are C99's.
 * It is within a few ulps of a long double, in the default floating-point mode; for `logaddexp`, of
 * the larger of the result and its operands' maximum. A true value that is very near a simple one,
 * as silu(x) is to x / 2 for a tiny x, is given on the right side of it, so no tie is false. */
DT_API long double dt_function_value(dt_op op, double a, double b);

#ifdef __cplusplus
}
#endif

#endif
