/* Calls with a described format. Its operands are widened to f64, the backend's f64 kernel runs,
 * and the result is rounded once more. Operations in which that could change a result are
 * unsupported. Each of these takes the backend's hook for calls of built-in dtypes. */
#ifndef DTCHECK_CPU_DESCRIBED_WIDENED_H
#define DTCHECK_CPU_DESCRIBED_WIDENED_H

#include <dtcheck/plugin.h>

typedef dt_status cpu_call_hook(const dt_call *call, dt_error *error);
typedef dt_status cpu_dtype_hook(const dt_call *call, dt_dtype *result, dt_error *error);

static inline bool cpu_has_described(const dt_call *call) {
    return DT_CALL_HAS(call, descriptions) && call->descriptions[0].dtype != DT_NO_DTYPE;
}

dt_status cpu_supports_widened(const dt_call *call, cpu_call_hook *supports, dt_error *error);
dt_status cpu_run_widened(const dt_call *call, cpu_call_hook *run, dt_error *error);
dt_status cpu_widened_result_dtype(const dt_call *call, cpu_dtype_hook *result_dtype,
                                   dt_dtype *result, dt_error *error);

#endif
