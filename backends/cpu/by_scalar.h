/* Calls in which an operand is the same throughout, or along each row. */
#ifndef DTCHECK_CPU_BY_SCALAR_H
#define DTCHECK_CPU_BY_SCALAR_H

#include "kernels.h"

/* A kernel finds the tensor at in[0], and the scalar, in the same dtype, at in[2]. An entry is NULL
 * where there is nothing to gain. cpu_choose_isa fills them. */
extern cpu_kernel cpu_by_scalar[DT_OP_END][DT_DTYPE_END];    /* x - 1 */
extern cpu_kernel cpu_scalar_first[DT_OP_END][DT_DTYPE_END]; /* 1 - x */

/* `clip`, of which the low limit (bit 0 of the index), the high one (bit 1) or both are one
 * element. */
extern cpu_kernel cpu_clip_by[DT_DTYPE_END][4];

/* Makes -0 and -inf positive, so that a square root is a power of a half. For f16 and bf16. */
extern cpu_kernel cpu_radicand[DT_DTYPE_END];

typedef union cpu_scalar {
    uint8_t truth;
    float f32;
    double parts[2];
} cpu_scalar;

/* Writes the one element of `view` to `out`, cast to `dtype` and then widened to `working`. */
void cpu_cast_scalar(const dt_view *view, dt_dtype dtype, dt_dtype working, void *out);

/* Runs an elementwise call that has a scalar or a broadcast column, if there is a kernel for it. */
bool cpu_run_by_scalars(const dt_call *call, dt_dtype operand_dtype);

#endif
