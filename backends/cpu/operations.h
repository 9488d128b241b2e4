/* The operations, by form. Each takes a call that has been checked, in the default floating-point
 * mode. Those that return a status fail before they write anything. */
#ifndef DTCHECK_CPU_OPERATIONS_H
#define DTCHECK_CPU_OPERATIONS_H

#include "support.h"

/* Whether the table of kernels serves an elementwise operation; `dtype` is as in dt_has_kernel. */
bool cpu_has_elementwise(dt_op op, dt_dtype dtype);

/* `operand_dtype` is what dt_support_operand_dtype gives; a cast ignores it. */
void cpu_pointwise(const dt_call *call, dt_dtype operand_dtype);

/* It ignores the bits of a random value from the bit count up. */
void cpu_cast_stochastic(const dt_call *call);

void cpu_reduction(const dt_call *call);
void cpu_search(const dt_call *call);        /* argmax and argmin */
void cpu_scan(const dt_call *call);          /* cumulative_sum */
void cpu_row_statistic(const dt_call *call); /* the operations whose accuracy is ROW */

/* In a search of a few dense rows, the checks and the plan take longer than the work. This takes
 * a call that has not been checked, in any mode, and runs it if it is such a one and is valid.
 * Otherwise it returns false, and has done nothing. */
bool cpu_run_short_search(const dt_call *call);

void cpu_quantize(const dt_call *call);
void cpu_dequantize(const dt_call *call);
void cpu_choose_qparams(const dt_call *call);
void cpu_mx_quantize(const dt_call *call);
void cpu_mx_dequantize(const dt_call *call); /* NVFP4 too */
void cpu_nvfp4_quantize(const dt_call *call);
void cpu_block_quantize(const dt_call *call);
void cpu_block_dequantize(const dt_call *call);
void cpu_pack(const dt_call *call);
void cpu_unpack(const dt_call *call);

/* With scales or without. Fails with DT_ERROR_MEMORY, and may then have written part of the output.
 */
dt_status cpu_matmul(const dt_call *call, dt_error *error);

/* Fails with DT_ERROR_MEMORY, before it writes. */
dt_status cpu_block_matmul(const dt_call *call, dt_error *error);

/* Writes the MX scale, for `elements`, of each run of `x` along `axis`. */
void cpu_reduce_to_mx_scales(const dt_view *scales, const dt_view *x, int axis, dt_dtype elements);

/* Encodes each run of `x` along `axis`, which is one block of NVFP4 or less. */
void cpu_encode_nvfp4_blocks(const dt_view *codes, const dt_view *x, const dt_view *scales,
                             int axis, float tensor_scale);

#endif
