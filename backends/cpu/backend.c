/* The plugin table of the `cpu` backend. */
#include "described/widened.h"
#include "functions/libraries.h"
#include "lookups.h"
#include "operations.h"
#include "short_calls.h"
#include "threads.h"

#include <stdlib.h>

static dt_status open_backend(const char *const *options, dt_error *error) {
    if (options && options[0]) {
        return dt_fail(error, DT_ERROR_VALUE, "cpu has no option \"%s\"; leave it out", options[0]);
    }
    cpu_drop_programs();
    cpu_fill_formats();
    dt_status status = cpu_load_libraries(getenv("DTCHECK_CPU_MATH"), error);
    status = status == DT_OK ? cpu_choose_isa(getenv("DTCHECK_CPU_ISA"), error) : status;
    cpu_fill_lookups();
    return status;
}

/* Elementwise operations work in any output's dtype; these forms only in the promoted one. */
static dt_status check_promoted(const dt_call *call, dt_error *error) {
    dt_dtype promoted = DT_NO_DTYPE;
    dt_status status = dt_support_checked_dtype(call, &promoted, error);
    if (status == DT_OK && promoted != call->out[0].dtype) {
        return dt_fail(error, DT_UNSUPPORTED, "%s gives %s here, not %s; cast its result",
                       dt_operation_of(call->op)->name, dt_name(promoted),
                       dt_name(call->out[0].dtype));
    }
    return status;
}

static dt_status multiply(const dt_call *call, dt_error *error) {
    dt_status status = check_promoted(call, error);
    return status == DT_OK ? cpu_matmul(call, error) : status;
}

static dt_status cast(const dt_call *call, dt_error *error) {
    (void)error;
    cpu_pointwise(call, DT_NO_DTYPE);
    return DT_OK;
}

/* The operations that are not elementwise; those are in the table of kernels. A row sets one. */
static const struct {
    dt_status (*run)(const dt_call *call, dt_error *error);
    void (*run_on_rows)(const dt_call *call);    /* to the promoted dtype */
    void (*run_with_codes)(const dt_call *call); /* once any scales have been checked */
} operations[DT_OP_END] = {
    [DT_OP_CAST] = {.run = cast},
    [DT_OP_SATURATE_CAST] = {.run = cast},
    [DT_OP_CAST_STOCHASTIC] = {.run_with_codes = cpu_cast_stochastic},
    [DT_OP_SUM] = {.run_on_rows = cpu_reduction},
    [DT_OP_MEAN] = {.run_on_rows = cpu_reduction},
    [DT_OP_MAX] = {.run_on_rows = cpu_reduction},
    [DT_OP_MIN] = {.run_on_rows = cpu_reduction},
    [DT_OP_PROD] = {.run_on_rows = cpu_reduction},
    [DT_OP_ARGMAX] = {.run_on_rows = cpu_search},
    [DT_OP_ARGMIN] = {.run_on_rows = cpu_search},
    [DT_OP_CUMULATIVE_SUM] = {.run_on_rows = cpu_scan},
    [DT_OP_SOFTMAX] = {.run_on_rows = cpu_row_statistic},
    [DT_OP_LOG_SOFTMAX] = {.run_on_rows = cpu_row_statistic},
    [DT_OP_LOGSUMEXP] = {.run_on_rows = cpu_row_statistic},
    [DT_OP_VAR] = {.run_on_rows = cpu_row_statistic},
    [DT_OP_RMS_NORM] = {.run_on_rows = cpu_row_statistic},
    [DT_OP_LAYER_NORM] = {.run_on_rows = cpu_row_statistic},
    [DT_OP_MATMUL] = {.run = multiply},
    [DT_OP_SCALED_MATMUL] = {.run = multiply},
    [DT_OP_BLOCK_MATMUL] = {.run = cpu_block_matmul},
    [DT_OP_QUANTIZE] = {.run_with_codes = cpu_quantize},
    [DT_OP_DEQUANTIZE] = {.run_with_codes = cpu_dequantize},
    [DT_OP_QUANTIZE_BLOCKED] = {.run_with_codes = cpu_quantize},
    [DT_OP_DEQUANTIZE_BLOCKED] = {.run_with_codes = cpu_dequantize},
    [DT_OP_CHOOSE_QPARAMS] = {.run_with_codes = cpu_choose_qparams},
    [DT_OP_MX_QUANTIZE] = {.run_with_codes = cpu_mx_quantize},
    [DT_OP_MX_DEQUANTIZE] = {.run_with_codes = cpu_mx_dequantize},
    [DT_OP_NVFP4_QUANTIZE] = {.run_with_codes = cpu_nvfp4_quantize},
    [DT_OP_NVFP4_DEQUANTIZE] = {.run_with_codes = cpu_mx_dequantize},
    [DT_OP_BLOCK_QUANTIZE] = {.run_with_codes = cpu_block_quantize},
    [DT_OP_BLOCK_DEQUANTIZE] = {.run_with_codes = cpu_block_dequantize},
    [DT_OP_PACK] = {.run_with_codes = cpu_pack},
    [DT_OP_UNPACK] = {.run_with_codes = cpu_unpack},
};

static bool has_kernel(dt_op op, dt_dtype dtype) {
    if (dt_operation_of(op)->form == DT_FORM_ELEMENTWISE) {
        return cpu_has_elementwise(op, dtype);
    }
    return operations[op].run || operations[op].run_on_rows || operations[op].run_with_codes;
}

static dt_status compute(const dt_call *call, dt_dtype operand_dtype, dt_error *error) {
    if (dt_operation_of(call->op)->form == DT_FORM_ELEMENTWISE) {
        cpu_pointwise(call, operand_dtype);
        return DT_OK;
    }
    if (operations[call->op].run) {
        return operations[call->op].run(call, error);
    }
    if (operations[call->op].run_on_rows) {
        dt_status status = check_promoted(call, error);
        if (status == DT_OK) {
            operations[call->op].run_on_rows(call);
        }
        return status;
    }
    dt_status status = dt_support_check_scales(call, error);
    if (status == DT_OK) {
        operations[call->op].run_with_codes(call);
    }
    return status;
}

typedef struct request {
    const dt_call *call;
    dt_dtype operand_dtype;
    dt_error *error;
    dt_status status;
} request;

static void serve(void *context, int64_t begin, int64_t end) {
    (void)begin;
    (void)end;
    request *r = context;
    r->status = compute(r->call, r->operand_dtype, r->error);
}

static dt_status run_built_in(const dt_call *call, dt_error *error) {
    if (cpu_run_short_call(call) || cpu_run_short_search(call)) {
        return DT_OK;
    }
    request r = {.call = call, .error = error};
    r.status = dt_hook_check_run(call, has_kernel, &r.operand_dtype, error);
    if (r.status == DT_OK) {
        cpu_in_default_mode(serve, &r, 0, 1);
    }
    return r.status;
}

static dt_status supports_built_in(const dt_call *call, dt_error *error) {
    return dt_hook_supports(call, has_kernel, error);
}

static dt_status built_in_result(const dt_call *call, dt_dtype *result, dt_error *error) {
    return dt_hook_result_dtype(call, has_kernel, result, error);
}

static dt_status run(const dt_call *call, dt_error *error) {
    return cpu_has_described(call) ? cpu_run_widened(call, run_built_in, error)
                                   : run_built_in(call, error);
}

static dt_status supports(const dt_call *call, dt_error *error) {
    return cpu_has_described(call) ? cpu_supports_widened(call, supports_built_in, error)
                                   : supports_built_in(call, error);
}

static dt_status result_dtype(const dt_call *call, dt_dtype *result, dt_error *error) {
    return cpu_has_described(call) ? cpu_widened_result_dtype(call, built_in_result, result, error)
                                   : built_in_result(call, result, error);
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static const dt_backend backend = {.size = sizeof backend,
                                       .abi_version = DT_ABI_VERSION,
                                       .name = "cpu",
                                       .version = DTCHECK_VERSION,
                                       .supports = supports,
                                       .run = run,
                                       .result_dtype = result_dtype,
                                       .open = open_backend,
                                       .device = cpu_isa_name,
                                       .set_threads = cpu_set_threads};
    return abi_version == DT_ABI_VERSION ? &backend : NULL;
}
