#include "older_calls.h"

static dt_backend older;
static bool has_first_tables;

static bool is_first_integer_code(dt_dtype dtype) {
    return dtype == DT_I4 || dtype == DT_U4 || dtype == DT_QINT8 || dtype == DT_QUINT8;
}

static bool is_first_code(dt_dtype dtype) {
    return is_first_integer_code(dtype) || (dtype >= DT_F8E4M3FN && dtype <= DT_F8E5M2FNUZ);
}

/* Whether release 0.1.0 lacked the operation, or lacked it on these dtypes. The Python host's
 * newer_calls.py has the same test. */
static bool is_newer(const dt_call *call) {
    const dt_operation *operation = dt_operation_of(call->op);
    switch (operation->form) {
    case DT_FORM_QUANTIZE:
        return !is_first_code(call->dtype) || call->in[1].dtype != DT_F32;
    case DT_FORM_DEQUANTIZE:
        return !is_first_code(call->in[0].dtype) || call->in[1].dtype != DT_F32 ||
               dt_call_float_result(call) != DT_F32;
    case DT_FORM_QPARAMS:
        return !is_first_integer_code(call->dtype);
    default:
        break;
    }
    bool newer = call->op > DT_OP_LAYER_NORM ||
                 (operation->gives == DT_GIVES_REQUESTED && call->dtype > DT_QUINT8);
    for (int i = 0; i < operation->inputs; i++) {
        newer |= dt_call_input(call, i)->dtype > DT_QUINT8;
    }
    return newer;
}

static dt_status shorten(const dt_call *call, dt_call *shorter, dt_error *error) {
    dt_status status = dt_call_check(call, error);
    if (status != DT_OK) {
        return status;
    }
    *shorter = dt_call_copy(call);
    if (has_first_tables && is_newer(shorter)) {
        return dt_fail(error, DT_UNSUPPORTED,
                       "%s on these dtypes is newer than the backend; rebuild it with this "
                       "dtcheck's plugin.h",
                       dt_operation_of(call->op)->name);
    }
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

void shorten_calls_for(dt_backend *backend, size_t table_size) {
    /* `flags` came with the first dtypes and signatures that the release lacked. */
    bool is_first = table_size <= offsetof(dt_backend, flags);
    bool is_shorter = backend->call_size != 0 && backend->call_size < sizeof(dt_call);
    if (!is_first && !is_shorter) {
        return;
    }
    has_first_tables = is_first;
    older = *backend;
    older.call_size = is_shorter ? backend->call_size : sizeof(dt_call);
    backend->supports = supports;
    backend->run = run;
    backend->result_dtype = older.result_dtype ? result_dtype : NULL;
}
