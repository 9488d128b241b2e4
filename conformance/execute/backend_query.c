#include "backend_query.h"

#include "dense_operands.h"
#include "result_dtype.h"
#include "words.h"

#include <string.h>

const char *cause_of_bug(dt_status status) {
    switch (status) {
    case BACKEND_BUG | DT_ERROR_DTYPE:
        return "result_dtype";
    case BACKEND_BUG | DT_ERROR_SHAPE:
        return "result_shape";
    case BACKEND_BUG | DT_ERROR_INTERNAL:
        return "error";
    default:
        return NULL;
    }
}

void record_error(test_call *call, dt_status status, const dt_error *error) {
    call->violation = cause_of_bug(status);
    call->status = call->violation ? status & ~BACKEND_BUG : status;
    call->message = copy_text(error->message);
}

/* Whether a hook that only answers a question has failed, as opposed to saying no. */
static bool hook_failed(dt_status status) {
    return status == DT_ERROR_INTERNAL || status == DT_ERROR_DEVICE || status == DT_ERROR_MEMORY;
}

static dt_status blame_hook(const char *hook, dt_error *error) {
    const dt_error given = *error;
    return dt_fail(error, BACKEND_BUG | DT_ERROR_INTERNAL, "%s failed: %.2000s", hook,
                   *given.message ? given.message : "it gave no message");
}

/* Takes the answer of a hook that started with an empty message. */
static dt_status read_answer(const char *hook, dt_status status, dt_error *error) {
    if (hook_failed(status)) {
        return blame_hook(hook, error);
    }
    return *error->message ? status : dt_fail(error, status, "the backend lacks it");
}

dt_status ask_backend(const dt_backend *backend, dt_call *call, dt_error *error) {
    error->message[0] = '\0';
    const dt_call asked = wants_dense(backend) ? with_dense_views(call) : *call;
    dt_status status = read_answer("supports", backend->supports(&asked, error), error);
    if (status != DT_OK) {
        return cause_of_bug(status) ? status : DT_UNSUPPORTED;
    }
    if (op_promotes(call->op) && backend->result_dtype) {
        dt_dtype dtype = DT_NO_DTYPE;
        error->message[0] = '\0';
        status = read_answer("result_dtype", backend->result_dtype(&asked, &dtype, error), error);
        if (status == DT_UNSUPPORTED || status == DT_ERROR_DTYPE || cause_of_bug(status)) {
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

bool support_varies_by_call(dt_op op) {
    return op == DT_OP_QUANTIZE_BLOCKED || op == DT_OP_DEQUANTIZE_BLOCKED ||
           op == DT_OP_CHOOSE_QPARAMS || op == DT_OP_CAST_STOCHASTIC;
}

bool same_query(const dt_call *a, const dt_call *b) {
    if (support_varies_by_call(a->op)) {
        return false;
    }
    bool same = a->op == b->op && a->dtype == b->dtype && a->block_format == b->block_format;
    for (int i = 0; same && i < dt_operation_of(a->op)->inputs; i++) {
        const dt_view *x = &a->in[i], *y = &b->in[i];
        same = x->dtype == y->dtype && x->flags == y->flags && (x->rank == 0) == (y->rank == 0) &&
               (!x->flags || memcmp(x->data, y->data, bytes_of(x)) == 0);
    }
    return same;
}
