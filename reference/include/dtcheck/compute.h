/* The reference result of any call. Nothing here keeps state, so any thread may call it. */
#ifndef DTCHECK_COMPUTE_H
#define DTCHECK_COMPUTE_H

#include <dtcheck/rules.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A call may come from an older or a newer header: these functions fail as dt_call_check does, and
 * touch nothing past `size`. dt_prepare and dt_compute need `size` to be set. */

/* DT_OK, or DT_UNSUPPORTED if the reference has no arithmetic for the operation, or none in the
 * dtype that the operands promote to. It reads no data, and does not say that the call is valid. */
DT_API dt_status dt_can_compute(const dt_call *call, const dt_rules *rules, dt_error *error);

/* Gives each output of the call its dtype, its shape and row-major strides, from the inputs and
 * parameters. The caller then sets the outputs' data. Fails with DT_ERROR_DTYPE or
 * DT_ERROR_SHAPE, or as dt_result_dtype does. */
DT_API dt_status dt_prepare(dt_call *call, const dt_rules *rules, dt_error *error);

/* Writes the outputs, which the caller owns, as it does the inputs.
 *
 * Promotion is the caller's business: an elementwise operation, reduction or matmul works in
 * whichever dtype the output has. A call that is not valid fails, before anything is written, with
 * DT_ERROR_DTYPE, DT_ERROR_SHAPE or DT_ERROR_VALUE, and one that the reference has no arithmetic
 * for with DT_UNSUPPORTED. An input that an output overlaps is copied first, and `scaled_matmul`,
 * an operation on rows or an accumulator model needs room for a few rows; either may fail with
 * DT_ERROR_MEMORY. The floating-point mode has no effect. */
DT_API dt_status dt_compute(const dt_call *call, const dt_rules *rules, dt_error *error);

/* dt_compute under the reference's rules, for a reduction, a scan, a product or an operation on
 * rows whose output is f64 or c128. It lets `scaled_matmul` give f64 too, whatever the call's
 * `dtype`. */
DT_API dt_status dt_compute_wide(const dt_call *call, dt_error *error);

/* One element as the nearest double; of a complex element, the real part. */
DT_API double dt_to_double(dt_dtype dtype, const void *element);

#ifdef __cplusplus
}
#endif

#endif
