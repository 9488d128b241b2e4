/* Which dtype an operation gives, under each profile of the `promotion` rule. */
#ifndef DTCHECK_PROMOTION_H
#define DTCHECK_PROMOTION_H

#include <dtcheck/rules.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Both functions fail with DT_ERROR_DTYPE where the profile's system refuses the operands, and
 * with DT_UNSUPPORTED where it has no such dtype, operand or operation, and so no opinion.
 * `result` is the caller's, and is written only on success. */

/* The common dtype of two tensors: one cell of the profile's table. */
DT_API dt_status dt_promote(dt_dtype a, dt_dtype b, const dt_rules *rules, dt_dtype *result,
                            dt_error *error);

/* The dtype of the call's first output. Reads the dtypes, ranks and flags of the inputs, and the
 * value of a host scalar, unless its data is NULL. An integer scalar out of range fails with
 * DT_ERROR_VALUE. Where the operation alone decides, as in a cast, every profile agrees; and
 * `int_matmul` acts under every profile. Three values are joined tensors first, and among equals
 * complex, float, integer, then bool. It also fails as dt_call_check does. */
DT_API dt_status dt_result_dtype(const dt_call *call, const dt_rules *rules, dt_dtype *result,
                                 dt_error *error);

#ifdef __cplusplus
}
#endif

#endif
