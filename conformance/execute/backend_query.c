#include "backend_query.h"

#include "result_dtype.h"

#include <string.h>

dt_status ask_backend(const dt_backend *backend, dt_call *call, dt_error *error) {
    dt_fail(error, DT_OK, "the backend lacks it");
    if (backend->supports(call, error) != DT_OK) {
        return DT_UNSUPPORTED;
    }
    if (op_promotes(call->op) && backend->result_dtype) {
        dt_dtype dtype = DT_NO_DTYPE;
        dt_status status = backend->result_dtype(call, &dtype, error);
        if (status == DT_UNSUPPORTED || status == DT_ERROR_DTYPE) {
            return status;
        }
        /* Any other error is left for `run` to show. */
        if (status == DT_OK && dt_size(dtype) == 0) {
            return dt_fail(error, DT_ERROR_DTYPE, "its result has no dtype of the specification");
        }
        call->out[0].dtype = status == DT_OK ? dtype : call->out[0].dtype;
    }
    return call->out[0].dtype == DT_NO_DTYPE ? DT_ERROR_DTYPE : DT_OK;
}

bool same_query(const dt_call *a, const dt_call *b) {
    bool same = a->op == b->op && a->dtype == b->dtype;
    for (int i = 0; same && i < dt_operation_of(a->op)->inputs; i++) {
        const dt_view *x = &a->in[i], *y = &b->in[i];
        same = x->dtype == y->dtype && x->flags == y->flags && (x->rank == 0) == (y->rank == 0) &&
               (!x->flags || memcmp(x->data, y->data, bytes_of(x)) == 0);
    }
    return same;
}
