/* Kernels of two operands, of which one is the same throughout the call. */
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

#endif
