/* The arithmetic of each form of operation.
 *
 * Each function gets rules that are not NULL, and a call whose dtypes and shapes have been checked
 * and whose outputs are safe to write. It fails, for what only it can judge, before it writes. */
#ifndef DTCHECK_FORMS_H
#define DTCHECK_FORMS_H

#include <dtcheck/rules.h>

typedef dt_status dt_form_function(const dt_call *call, const dt_rules *rules, dt_error *error);

dt_form_function dt_compute_cast;
dt_form_function dt_compute_cast_stochastic;
dt_form_function dt_compute_elementwise;
dt_form_function dt_compute_reduction;
dt_form_function dt_compute_cumulative_sum;
dt_form_function dt_compute_rows;
dt_form_function dt_compute_matmul;
dt_form_function dt_compute_scaled_matmul;
dt_form_function dt_compute_block_matmul;
dt_form_function dt_compute_quantize;
dt_form_function dt_compute_dequantize;
dt_form_function dt_compute_qparams;
dt_form_function dt_compute_mx_quantize;
dt_form_function dt_compute_mx_dequantize;
dt_form_function dt_compute_nvfp4_dequantize;
dt_form_function dt_compute_nvfp4_quantize;
dt_form_function dt_compute_block_dequantize;
dt_form_function dt_compute_block_quantize;
dt_form_function dt_compute_pack;
dt_form_function dt_compute_unpack;

/* A product into real floats, with its operands as they stand, or as `matmul_operands` and the
 * accumulator have them. `addend` may be NULL. */
dt_status dt_compute_real_product(const dt_call *call, const dt_view *addend, const dt_rules *rules,
                                  dt_error *error);

/* DT_UNSUPPORTED if no kernel serves an elementwise call. It reads dtypes and flags alone. */
dt_status dt_check_elementwise(const dt_call *call, const dt_rules *rules, dt_error *error);

#endif
