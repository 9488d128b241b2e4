#include "dense_copy.h"

#include <string.h>

static void transfer(const dt_view *view, char *dense, bool to_view) {
    int64_t count = dt_view_count(view), size = dt_size(view->dtype);
    bool contiguous = dt_view_is_dense(view);
    int64_t row = contiguous ? count : view->shape[view->rank - 1];
    int64_t stride = contiguous ? 1 : view->strides[view->rank - 1];
    size_t piece = (size_t)(stride == 1 ? row * size : size);
    for (int64_t first = 0; first < count; first += row) {
        char *start = dt_view_at(view, view, first);
        for (int64_t i = 0; i < (stride == 1 ? 1 : row); i++, dense += piece) {
            char *element = start + i * stride * size;
            memcpy(to_view ? element : dense, to_view ? dense : element, piece);
        }
    }
}

void scatter(const dt_view *view, const void *dense) {
    transfer(view, (char *)dense, true);
}

void gather(const dt_view *view, void *dense) {
    transfer(view, dense, false);
}
