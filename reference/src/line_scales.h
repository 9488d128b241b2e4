/* The scales along one row of `a`, or one column of `b`, in a `scaled_matmul`. */
#ifndef DTCHECK_LINE_SCALES_H
#define DTCHECK_LINE_SCALES_H

#include "chunk.h"

/* Gives the scale of each element of line `index` of operand `side`, which is 0 or 1. */
static inline void dt_load_line_scales(const dt_call *call, int side, int64_t index,
                                       const dt_decoder *from, dt_exact *scales) {
    const dt_view *all = &call->in[2 + side];
    dt_line along = {all->data, 0, all->dtype};
    if (all->rank) {
        int64_t block = index / dt_scale_span(call, side, side);
        along = dt_line_along(all, 1 - side);
        along.data = dt_line_from(dt_line_along(all, side), block).data;
    }
    int64_t span = dt_scale_span(call, side, 1 - side);
    for (int64_t start = 0; start < call->in[0].shape[1]; start += span) {
        uint64_t word = dt_word_load(all->dtype, dt_line_from(along, start / span).data);
        dt_exact scale = dt_decode_word(word, from);
        for (int64_t k = start; k < start + span; k++) {
            scales[k] = scale;
        }
    }
}

#endif
