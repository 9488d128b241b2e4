/* The plugin table of a GPU backend: what it takes, and which planner gets each call. */
#include "job.h"

static void reduce(gpu_job *job, const dt_call *call) {
    gpu_reduce(job, call->op, &call->out[0], &call->in[0], call->axis);
}

/* The operations that are not elementwise; those are in elementwise.h. */
static void (*const planners[DT_OP_END])(gpu_job *job, const dt_call *call) = {
    [DT_OP_CAST] = gpu_cast_call,
    [DT_OP_SATURATE_CAST] = gpu_cast_call,
    [DT_OP_CAST_STOCHASTIC] = gpu_cast_stochastic,
    [DT_OP_SUM] = reduce,
    [DT_OP_MEAN] = reduce,
    [DT_OP_MAX] = reduce,
    [DT_OP_MIN] = reduce,
    [DT_OP_PROD] = reduce,
    [DT_OP_ARGMAX] = gpu_search,
    [DT_OP_ARGMIN] = gpu_search,
    [DT_OP_CUMULATIVE_SUM] = gpu_scan,
    [DT_OP_SOFTMAX] = gpu_normalise,
    [DT_OP_LOG_SOFTMAX] = gpu_normalise,
    [DT_OP_LOGSUMEXP] = gpu_normalise,
    [DT_OP_VAR] = gpu_normalise,
    [DT_OP_RMS_NORM] = gpu_normalise,
    [DT_OP_LAYER_NORM] = gpu_normalise,
    [DT_OP_MATMUL] = gpu_matmul,
    [DT_OP_SCALED_MATMUL] = gpu_scaled_matmul,
    [DT_OP_QUANTIZE] = gpu_scaled,
    [DT_OP_DEQUANTIZE] = gpu_scaled,
    [DT_OP_QUANTIZE_BLOCKED] = gpu_scaled,
    [DT_OP_DEQUANTIZE_BLOCKED] = gpu_scaled,
    [DT_OP_CHOOSE_QPARAMS] = gpu_choose_qparams,
    [DT_OP_MX_QUANTIZE] = gpu_scaled,
    [DT_OP_MX_DEQUANTIZE] = gpu_scaled,
    [DT_OP_NVFP4_QUANTIZE] = gpu_scaled,
    [DT_OP_NVFP4_DEQUANTIZE] = gpu_scaled,
    [DT_OP_BLOCK_QUANTIZE] = gpu_blocks,
    [DT_OP_BLOCK_DEQUANTIZE] = gpu_blocks,
    [DT_OP_BLOCK_MATMUL] = gpu_block_matmul,
    [DT_OP_PACK] = gpu_repack,
    [DT_OP_UNPACK] = gpu_repack,
};

static bool has_kernel(dt_op op, dt_dtype dtype) {
    return dt_operation_of(op)->form == DT_FORM_ELEMENTWISE ? gpu_has_elementwise(op, dtype)
                                                            : planners[op] != NULL;
}

static dt_status check_width(dt_dtype dtype, dt_error *error) {
    if (gpu_this_device.has_64_bits || dt_size(dt_format_of(dtype)->part) < 8) {
        return DT_OK;
    }
    return dt_fail(error, DT_UNSUPPORTED,
                   "%s has no %s, and never narrows it; use a dtype of 32 bits or fewer",
                   gpu_this_device.table.name, dt_name(dtype));
}

/* What turns on the dtype of the first output. An index is only stored, which any device can do. */
static dt_status check_result(const dt_call *call, dt_dtype result, dt_error *error) {
    const gpu_library *library = &gpu_this_device.library;
    bool is_index = dt_operation_of(call->op)->gives == DT_GIVES_INDEX;
    dt_status status = is_index ? DT_OK : check_width(result, error);
    if (status == DT_OK && call->op == DT_OP_MATMUL && !library->multiply &&
        !dt_is(result, DT_INTEGERS) && library->factor_dtype(result) != DT_NO_DTYPE) {
        return dt_fail(error, DT_UNSUPPORTED, "%s", library->absence);
    }
    dt_dtype common = DT_NO_DTYPE;
    if (status == DT_OK && dt_operation_of(call->op)->gives == DT_GIVES_COMPARISON &&
        dt_support_operand_dtype(call, &common, NULL) == DT_OK) {
        return check_width(common, error);
    }
    return status;
}

static dt_status check_inputs(const dt_call *call, bool *has_scalar, dt_error *error) {
    dt_status status = dt_support_takes(call, error);
    *has_scalar = false;
    for (int input = 0; status == DT_OK && input < dt_operation_of(call->op)->inputs; input++) {
        const dt_view *view = dt_call_input(call, input);
        if (view->flags & DT_HOST_SCALAR) {
            *has_scalar = true;
        } else {
            status = check_width(view->dtype, error);
        }
    }
    return status;
}

/* Promoting a host scalar reads it, which this hook may not do; `run` then has the last word. */
static dt_status supports(const dt_call *call, dt_error *error) {
    bool has_scalar;
    dt_dtype result;
    dt_status status = dt_hook_supports(call, has_kernel, error);
    if (status != DT_OK) {
        return status;
    }
    status = check_inputs(call, &has_scalar, error);
    if (status != DT_OK || has_scalar || dt_support_result_dtype(call, &result, NULL) != DT_OK) {
        return status;
    }
    return check_result(call, result, error);
}

static dt_status result_dtype(const dt_call *call, dt_dtype *result, dt_error *error) {
    bool has_scalar;
    dt_status status = dt_hook_result_dtype(call, has_kernel, result, error);
    return status == DT_OK ? check_inputs(call, &has_scalar, error) : status;
}

static dt_status run(const dt_call *call, dt_error *error) {
    bool has_scalar;
    dt_dtype common = DT_NO_DTYPE;
    gpu_job job = {check_inputs(call, &has_scalar, error), error, 0};
    if (job.status == DT_OK) {
        job.status = dt_hook_check_run(call, has_kernel, &common, error);
    }
    if (job.status == DT_OK) {
        job.status = check_result(call, call->out[0].dtype, error);
    }
    if (job.status == DT_OK && dt_view_count(&call->out[0]) > 0) {
        if (planners[call->op]) {
            planners[call->op](&job, call);
        } else {
            gpu_elementwise(&job, call, common);
        }
    }
    return gpu_finish(&job);
}

static dt_status open_device(const char *const *options, dt_error *error) {
    if (options && options[0]) {
        return dt_fail(error, DT_ERROR_VALUE, "%s takes no options; leave out \"%s\"",
                       gpu_this_device.table.name, options[0]);
    }
    return gpu_this_device.table.open(NULL, error);
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static dt_backend table;
    table = gpu_this_device.table;
    table.size = sizeof table;
    table.abi_version = DT_ABI_VERSION;
    table.supports = supports;
    table.run = run;
    table.result_dtype = result_dtype;
    table.open = open_device;
    return abi_version == DT_ABI_VERSION ? &table : NULL;
}
