/* The dtype and shape that an operand must have, and the messages for one that does not. */
#ifndef DTCHECK_OUTLINE_H
#define DTCHECK_OUTLINE_H

#include <dtcheck/call.h>

typedef struct dt_outline {
    dt_dtype dtype; /* DT_NO_DTYPE where promotion decides */
    int rank;
    int64_t shape[DT_MAX_RANK];
} dt_outline;

typedef struct dt_shape_text {
    char text[DT_MAX_RANK * 22 + 3];
} dt_shape_text;

/* "[2, 3]" */
dt_shape_text dt_shape_text_of(int rank, const int64_t *shape);

dt_outline dt_outline_like(const dt_view *view, dt_dtype dtype);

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
