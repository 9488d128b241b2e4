/* The order in which a matrix's rows meet a vector of floats. */
#ifndef DTCHECK_CPU_VECTOR_PASSES_H
#define DTCHECK_CPU_VECTOR_PASSES_H

#include "simd.h"

enum { DOT_ROWS = 4, COMBINED_ROWS = 8, UNSCALED = 0 };

/* The rows of one pass are far apart, so that each continues its own run of memory in the next. */
typedef struct pass {
    const char *rows[DOT_ROWS];
    const f32 *scales[DOT_ROWS];
    int64_t ahead; /* the bytes to the rows that it prefetches */
    vf32 sums[DOT_ROWS][2];
} pass;

INLINE int64_t passes_of(const cpu_by_vector *work) {
    return (work->rows + DOT_ROWS - 1) / DOT_ROWS;
}

/* Where rows run out, the last serves again. */
INLINE pass begin_pass(const cpu_by_vector *work, int64_t index, bool scaled) {
    const int64_t passes = passes_of(work);
    pass pass = {.ahead = index + (DOT_ROWS - 1) * passes + 1 < work->rows ? work->pitch : 0};
    UNROLLED(r, DOT_ROWS) {
        int64_t row = cpu_min(index + r * passes, work->rows - 1);
        pass.rows[r] = work->matrix + row * work->pitch;
        pass.scales[r] = scaled ? work->scales + row * work->scale_pitch : NULL;
    }
    return pass;
}

INLINE void end_pass(const cpu_by_vector *work, int64_t index, const pass *pass) {
    UNROLLED(r, DOT_ROWS) {
        int64_t row = index + r * passes_of(work);
        if (row < work->rows) {
            ((f32 *)work->sums)[row] += sum_f32_lanes(pass->sums[r][0] + pass->sums[r][1]);
        }
    }
}

/* The scale of the element `at` of a row of the pass. */
INLINE vf32 scale_at(const cpu_by_vector *work, const pass *pass, int row, int64_t at) {
    return (vf32)splat(f32_bits(pass->scales[row][work->groups[(u64)at / CPU_SCALED_RUN]]));
}

/* The bytes from some combined rows to those that they prefetch. */
INLINE int64_t ahead_of(const cpu_by_vector *work, int64_t first, int64_t rows) {
    return first + 2 * rows <= work->rows + work->rows_after ? rows * work->pitch : 0;
}

/* Adds four vectors of combined rows, times their scales, to the sums from `at`. */
INLINE void add_combined(const cpu_by_vector *work, int64_t at, const vf32 parts[4]) {
    vf32 *sums = (vf32 *)((f32 *)work->sums + at);
    UNROLLED(k, 4) {
        sums[k] =
            work->scales
                ? multiply_add(parts[k], (vf32)load_vector(work->scales + at + k * LANES), sums[k])
                : parts[k] + sums[k];
    }
}

#endif
