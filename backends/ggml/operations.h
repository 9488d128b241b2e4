/* The operations that ggml has. Each function gives the job for a call's operation and dtypes, or
 * NULL. The lists of dtypes are here because ggml's CPU device says that it supports nearly any,
 * and then aborts. */
#ifndef DTCHECK_GGML_OPERATIONS_H
#define DTCHECK_GGML_OPERATIONS_H

#include "job.h"

job_function *elementwise_job(const dt_call *call);
job_function *row_job(const dt_call *call);
job_function *product_job(const dt_call *call);
job_function *block_job(const dt_call *call);

/* NO_TYPE if ggml lacks the call's block format. */
enum ggml_type block_type(const dt_call *call);

static inline tensor *as_type(graph_context *context, tensor *x, enum ggml_type type) {
    return x->type == type ? x : ggml_cast(context, x, type);
}

#endif
