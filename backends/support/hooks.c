/* Limits a backend's hooks to the calls that it has a kernel for. */
#include "support.h"

static dt_status check_kernel(dt_op op, dt_dtype dtype, dt_has_kernel *has_kernel,
                              dt_error *error) {
    if (has_kernel(op, dtype)) {
        return DT_OK;
    }
    return dt_fail(error, DT_UNSUPPORTED, "this backend has no kernel for %s of %s",
                   dt_operation_of(op)->name, dt_name(dtype));
}

/* `dtype` is that of an elementwise call's operands once cast, or DT_NO_DTYPE if they are not. */
static dt_status check_kernels(const dt_call *call, dt_dtype dtype, dt_has_kernel *has_kernel,
                               dt_error *error) {
    const dt_operation *operation = dt_operation_of(call->op);
    if (dtype != DT_NO_DTYPE) {
        return check_kernel(call->op, dtype, has_kernel, error);
    }
    int inputs = operation->form == DT_FORM_ELEMENTWISE ? operation->inputs : 1;
    dt_status status = DT_OK;
    for (int input = 0; status == DT_OK && input < inputs; input++) {
        status = check_kernel(call->op, dt_call_input(call, input)->dtype, has_kernel, error);
    }
    return status;
}

/* For a call that has failed some check: an operation that the backend lacks altogether is
 * unsupported, whatever else is wrong. Otherwise `status` and its message stand. */
static dt_status unless_absent(dt_status status, const dt_call *call, dt_has_kernel *has_kernel,
                               dt_error *error) {
    dt_status known = dt_support_knows(call, error);
    if (known != DT_OK) {
        return known;
    }
    if (dt_operation_of(call->op)->form == 0) {
        return DT_UNSUPPORTED;
    }
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        if (has_kernel(call->op, dtype)) {
            return status;
        }
    }
    return dt_fail(error, DT_UNSUPPORTED, "this backend has no kernel for %s",
                   dt_operation_of(call->op)->name);
}

static dt_status check_promoted(const dt_call *call, dt_has_kernel *has_kernel, dt_error *error) {
    const dt_operation *operation = dt_operation_of(call->op);
    bool casts = operation->form == DT_FORM_ELEMENTWISE && operation->gives != DT_GIVES_TRUTH;
    return check_kernels(call, casts ? dt_support_promoted_dtype(call) : DT_NO_DTYPE, has_kernel,
                         error);
}

dt_status dt_hook_supports(const dt_call *call, dt_has_kernel *has_kernel, dt_error *error) {
    dt_status status = dt_support_takes(call, error);
    return status == DT_OK ? check_promoted(call, has_kernel, error) : status;
}

dt_status dt_hook_result_dtype(const dt_call *call, dt_has_kernel *has_kernel, dt_dtype *result,
                               dt_error *error) {
    dt_status status = dt_support_result_dtype(call, result, error);
    return status == DT_OK ? check_promoted(call, has_kernel, error)
                           : unless_absent(status, call, has_kernel, error);
}

dt_status dt_hook_check_run(const dt_call *call, dt_has_kernel *has_kernel, dt_dtype *operands,
                            dt_error *error) {
    *operands = DT_NO_DTYPE;
    dt_status status = dt_support_check(call, error);
    if (status == DT_OK && dt_operation_of(call->op)->form == DT_FORM_ELEMENTWISE) {
        status = dt_support_operand_dtype(call, operands, error);
    }
    return status == DT_OK ? check_kernels(call, *operands, has_kernel, error)
                           : unless_absent(status, call, has_kernel, error);
}
