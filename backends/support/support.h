/* What the optimised backends share: promotion, the checking of a call, and loop plans.
 * Nothing here allocates or keeps state, and the caller owns every argument. */
#ifndef DTCHECK_SUPPORT_H
#define DTCHECK_SUPPORT_H

#include <dtcheck/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether a backend has a kernel for a row of the table. For an elementwise operation, `dtype` is
 * that in which it computes, or that of an operand that stays as it is. For any other it is that of
 * the first input. */
typedef bool dt_has_kernel(dt_op op, dt_dtype dtype);

/* A backend's `supports` and `result_dtype` hooks, and the checks that start its `run`. Each fails
 * as dt_call_check does, and with DT_UNSUPPORTED where the backend has no kernel. Otherwise they
 * fail as dt_support_takes, dt_support_result_dtype and dt_support_check do. `*operands` gets what
 * dt_support_operand_dtype gives, or DT_NO_DTYPE if the call is not elementwise. */
dt_status dt_hook_supports(const dt_call *call, dt_has_kernel *has_kernel, dt_error *error);
dt_status dt_hook_result_dtype(const dt_call *call, dt_has_kernel *has_kernel, dt_dtype *result,
                               dt_error *error);
dt_status dt_hook_check_run(const dt_call *call, dt_has_kernel *has_kernel, dt_dtype *operands,
                            dt_error *error);

/* The first output's dtype under the `reference` promotion profile. Fails with DT_ERROR_DTYPE. */
dt_status dt_support_result_dtype(const dt_call *call, dt_dtype *result, dt_error *error);

/* The same for a call that has passed dt_support_takes. */
dt_status dt_support_checked_dtype(const dt_call *call, dt_dtype *result, dt_error *error);

/* The dtype to which an elementwise call's value operands are cast before it computes. It is
 * DT_NO_DTYPE where each stays as it is: in a test of truth, and in a comparison of bool and
 * integer operands, which is exact. Fails with DT_ERROR_DTYPE. */
dt_status dt_support_operand_dtype(const dt_call *call, dt_dtype *result, dt_error *error);

/* The dtype in which an elementwise call computes if its output has the promoted dtype. It reads no
 * data. Values that do not mix count as the first of them. */
dt_dtype dt_support_promoted_dtype(const dt_call *call);

/* Fails as dt_call_check does, and with DT_UNSUPPORTED for a call with a described format. */
dt_status dt_support_knows(const dt_call *call, dt_error *error);

/* Whether the specification has the call. Fails as dt_support_knows does, and with DT_UNSUPPORTED
 * for an unknown operation and for a dtype that the operation does not take. */
dt_status dt_support_takes(const dt_call *call, dt_error *error);

/* Checks all that `run` relies on, without reading data: dtypes, ranks, shapes and parameters.
 * Fails with DT_UNSUPPORTED as dt_support_takes does, with DT_ERROR_DTYPE or DT_ERROR_SHAPE, and
 * with DT_ERROR_VALUE where an output collides with an input. A pointwise operation may work in
 * place, and one that keeps the shape of its rows may write over its first input. */
dt_status dt_support_check(const dt_call *call, dt_error *error);

/* Checks the scales and zero points of a call that passed dt_support_check, if it has any. They
 * must be in host memory. Fails with DT_ERROR_VALUE. */
dt_status dt_support_check_scales(const dt_call *call, dt_error *error);

/* The least and greatest value of bool, an integer dtype or a quantized one. */
int64_t dt_support_least(dt_dtype dtype);
uint64_t dt_support_greatest(dt_dtype dtype);

enum { DT_LOOP_OPERANDS = 4 };

/* A nest of loops that visits each element of the leading operand once, in the order of memory.
 * Axis 0 is the innermost. There is always one axis, and no axis of length 1 beside others. */
typedef struct dt_loop {
    int32_t rank;
    int32_t operands;
    int64_t count;                /* of elements: the product of `shape` */
    char *data[DT_LOOP_OPERANDS]; /* where the loops start, which may not be a view's index 0 */
    int64_t shape[DT_MAX_RANK];
    int64_t strides[DT_LOOP_OPERANDS][DT_MAX_RANK]; /* in elements; 0 where it is broadcast */
} dt_loop;

/* Plans a loop over `operands` views, which all broadcast to the shape of the first. Axes are
 * turned and sorted so that the first view is walked upward, and then joined where every view
 * allows. So dense views of one shape, however permuted, give rank 1. */
void dt_loop_plan(dt_loop *loop, const dt_view *const *views, int operands);

/* The offset from `data`, in elements, of an operand at step `index` of a loop. */
int64_t dt_loop_offset(const dt_loop *loop, int operand, int64_t index);

#ifdef __cplusplus
}
#endif

#endif
