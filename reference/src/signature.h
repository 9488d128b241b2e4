/* What each form of operation asks of its operands, and the outputs that follow from them. */
#ifndef DTCHECK_SIGNATURE_H
#define DTCHECK_SIGNATURE_H

#include <dtcheck/call.h>

typedef struct dt_outline {
    dt_dtype dtype; /* DT_NO_DTYPE where promotion decides */
    int rank;
    int64_t shape[DT_MAX_RANK];
} dt_outline;

/* What must hold before anything else of a call is read. */
dt_status dt_check_size_and_op(const dt_call *call, dt_error *error);

/* Checks the parameters and the dtypes and shapes of the inputs, and outlines each output. Reads no
 * data. */
dt_status dt_outline_outputs(const dt_call *call, dt_outline *outputs, dt_error *error);

/* Checks that a view, which `role` names, has the dtype and shape of the outline. */
dt_status dt_outline_match(const dt_call *call, const char *role, const dt_view *view,
                           const dt_outline *outline, dt_error *error);

/* Checks that the shape is one, and that an array of it could be addressed in bytes. */
dt_status dt_outline_check_size(const dt_call *call, int rank, const int64_t *shape, dt_dtype dtype,
                                dt_error *error);

static inline const char *dt_call_name(const dt_call *call) {
    return dt_operation_of(call->op)->name;
}

#endif
