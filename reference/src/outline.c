#include "outline.h"

#include <inttypes.h>
#include <string.h>

dt_shape_text dt_shape_text_of(int rank, const int64_t *shape) {
    dt_shape_text result = {"["};
    size_t used = 1;
    for (int axis = 0; axis < rank; axis++) {
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64,
                                 axis > 0 ? ", " : "", shape[axis]);
    }
    result.text[used] = ']';
    return result;
}

dt_outline dt_outline_like(const dt_view *view, dt_dtype dtype) {
    dt_outline outline = {dtype, view->rank, {0}};
    memcpy(outline.shape, view->shape, sizeof outline.shape);
    return outline;
}

dt_status dt_outline_check_size(const dt_call *call, int rank, const int64_t *shape, dt_dtype dtype,
                                dt_error *error) {
    if (rank < 0 || rank > DT_MAX_RANK) {
        return dt_fail(error, DT_ERROR_SHAPE, "%s: a view has rank %d; ranks run from 0 to %d",
                       dt_call_name(call), rank, DT_MAX_RANK);
    }
    int64_t bytes = dt_size(dtype) > 0 ? dt_size(dtype) : 1;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0) {
            return dt_fail(error, DT_ERROR_SHAPE, "%s: shape %s has a negative extent",
                           dt_call_name(call), dt_shape_text_of(rank, shape).text);
        }
        if (shape[axis] > 0 && __builtin_mul_overflow(bytes, shape[axis], &bytes)) {
            return dt_fail(error, DT_ERROR_SHAPE,
                           "%s: shape %s has too many elements; the limit is 2^63 - 1 bytes",
                           dt_call_name(call), dt_shape_text_of(rank, shape).text);
        }
    }
    return DT_OK;
}

dt_status dt_outline_match(const dt_call *call, const char *role, const dt_view *view,
                           const dt_outline *outline, dt_error *error) {
    if (outline->dtype != DT_NO_DTYPE && view->dtype != outline->dtype) {
        return dt_fail(error, DT_ERROR_DTYPE, "%s: the %s is %s, but must be %s",
                       dt_call_name(call), role, dt_name(view->dtype), dt_name(outline->dtype));
    }
    bool same = view->rank == outline->rank;
    for (int axis = 0; same && axis < view->rank; axis++) {
        same = view->shape[axis] == outline->shape[axis];
    }
    if (!same) {
        return dt_fail(error, DT_ERROR_SHAPE, "%s: the %s has shape %s, but must have %s",
                       dt_call_name(call), role, dt_shape_text_of(view->rank, view->shape).text,
                       dt_shape_text_of(outline->rank, outline->shape).text);
    }
    return DT_OK;
}
