#include "older_calls.h"

static dt_backend older;

static dt_status shorten(const dt_call *call, dt_call *shorter, dt_error *error) {
    dt_status status = dt_call_check(call, error);
    if (status != DT_OK) {
        return status;
    }
    *shorter = dt_call_copy(call);
    shorter->size = (uint32_t)older.call_size;
    for (size_t at = older.call_size; at < sizeof *shorter; at++) {
        if (((const unsigned char *)shorter)[at] != 0) {
            return dt_fail(error, DT_UNSUPPORTED,
                           "the call has a field that is newer than the backend; rebuild it with "
                           "this dtcheck's plugin.h");
        }
    }
    return DT_OK;
}

static dt_status supports(const dt_call *call, dt_error *error) {
    dt_call shorter;
    dt_status status = shorten(call, &shorter, error);
    return status == DT_OK ? older.supports(&shorter, error) : status;
}

static dt_status run(const dt_call *call, dt_error *error) {
    dt_call shorter;
    dt_status status = shorten(call, &shorter, error);
    return status == DT_OK ? older.run(&shorter, error) : status;
}

static dt_status result_dtype(const dt_call *call, dt_dtype *result, dt_error *error) {
    dt_call shorter;
    dt_status status = shorten(call, &shorter, error);
    return status == DT_OK ? older.result_dtype(&shorter, result, error) : status;
}

void shorten_calls_for(dt_backend *backend) {
    if (backend->call_size == 0 || backend->call_size >= sizeof(dt_call)) {
        return;
    }
    older = *backend;
    backend->supports = supports;
    backend->run = run;
    backend->result_dtype = older.result_dtype ? result_dtype : NULL;
}
