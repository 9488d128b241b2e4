/* ggml as a backend. A block of memory is a ggml_backend_buffer_t of the chosen device. */
#include "devices.h"
#include "operations.h"

#include <stdlib.h>

#define DEVICE_OPTION "device="

static void log_warnings(enum ggml_log_level level, const char *text, void *unused) {
    (void)unused;
    if (level == GGML_LOG_LEVEL_WARN || level == GGML_LOG_LEVEL_ERROR) {
        fputs(text, stderr);
    }
}

static dt_status open_backend(const char *const *options, dt_error *error) {
    const char *name = "CPU";
    for (; *options; options++) {
        if (strncmp(*options, DEVICE_OPTION, strlen(DEVICE_OPTION)) != 0) {
            return dt_fail(error, DT_ERROR_VALUE, "unknown option \"%s\"; it takes device=NAME",
                           *options);
        }
        name = *options + strlen(DEVICE_OPTION);
    }
    setenv("GGML_NO_BACKTRACE", "1", 0); /* or it starts a debugger before it aborts */
    ggml_log_set(log_warnings, NULL);
    ggml_backend_dev_t found;
    dt_status status = find_device(name, &found, error);
    if (status != DT_OK) {
        return status;
    }
    device_backend = ggml_backend_dev_init(found, NULL);
    return device_backend ? DT_OK : dt_fail(error, DT_ERROR_DEVICE, "ggml cannot start %s", name);
}

static const char *device(void) {
    return describe_device(ggml_backend_get_device(device_backend));
}

static void set_threads(int32_t count) {
    ggml_backend_set_n_threads_t set;
    find_device_function(ggml_backend_get_device(device_backend), "ggml_backend_set_n_threads",
                         &set);
    if (set) {
        set(device_backend, count < GGML_MAX_N_THREADS ? count : GGML_MAX_N_THREADS);
    }
}

static job_function *job_for(const dt_call *call) {
    if (dt_op_is_pointwise(call->op)) {
        return elementwise_job(call);
    }
    if (dt_op_has_rows(call->op)) {
        return row_job(call);
    }
    return product_job(call) ? product_job(call) : block_job(call);
}

static dt_status supports(const dt_call *call, dt_error *error) {
    dt_status status = dt_call_check(call, error);
    if (status != DT_OK || job_for(call)) {
        return status;
    }
    return dt_fail(error, DT_UNSUPPORTED, "ggml lacks this operation, or lacks it on these dtypes");
}

static dt_status result_dtype(const dt_call *call, dt_dtype *result, dt_error *error) {
    *result = call->op == DT_OP_MATMUL   ? DT_F32
              : call->op == DT_OP_ARGMAX ? DT_I64
                                         : call->in[call->in[0].flags ? 1 : 0].dtype;
    return supports(call, error);
}

static dt_status run(const dt_call *call, dt_error *error) {
    dt_status status = supports(call, error);
    if (status != DT_OK || dt_view_count(&call->out[0]) == 0) {
        return status;
    }
    if (dt_view_count(&call->in[0]) == 0) {
        return dt_fail(error, DT_UNSUPPORTED, "ggml has no result for an empty row");
    }
    return run_job(job_for(call), call, error);
}

static dt_status allocate(uint64_t bytes, void **memory, dt_error *error) {
    *memory = ggml_backend_alloc_buffer(device_backend, bytes);
    return *memory ? DT_OK : dt_fail(error, DT_ERROR_MEMORY, "no memory on ggml's device");
}

static void release(void *memory) {
    forget_job();
    ggml_backend_buffer_free(memory);
}

static dt_status upload_at(void *memory, uint64_t offset, const void *host, uint64_t bytes,
                           dt_error *error) {
    (void)error;
    transfer(memory, offset, (void *)host, bytes, true);
    return DT_OK;
}

static dt_status download_at(void *host, void *memory, uint64_t offset, uint64_t bytes,
                             dt_error *error) {
    (void)error;
    transfer(memory, offset, host, bytes, false);
    return DT_OK;
}

static dt_status synchronise(dt_error *error) {
    (void)error;
    ggml_backend_synchronize(device_backend);
    return DT_OK;
}

static dt_status copy(void *to, const void *from, uint64_t bytes, dt_error *error) {
    (void)error;
    graph_context *context = new_context(2, 0);
    ggml_backend_tensor_copy(bytes_in(context, (void *)from, bytes), bytes_in(context, to, bytes));
    ggml_free(context);
    return DT_OK;
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static dt_backend backend = {
        .size = sizeof backend,
        .abi_version = DT_ABI_VERSION,
        .name = "ggml",
        .flags = DT_DENSE_OPERANDS | DT_OPAQUE_MEMORY,
        .open = open_backend,
        .device = device,
        .set_threads = set_threads,
        .supports = supports,
        .result_dtype = result_dtype,
        .run = run,
        .allocate = allocate,
        .release = release,
        .upload_at = upload_at,
        .download_at = download_at,
        .synchronise = synchronise,
        .copy = copy,
    };
    backend.version = ggml_version();
    return abi_version == DT_ABI_VERSION ? &backend : NULL;
}
