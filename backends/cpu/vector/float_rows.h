/* A narrow matrix times a vector of f32. The matrix is decoded in registers, a quad at a time.
 *
 * The file that includes this first defines the types `codec` and `decoder`, decoder_for(format),
 * size_of(codec) and decode(codec, decoder, from). Then DEFINE_KERNELS makes a codec's kernels. */
#ifndef DTCHECK_CPU_VECTOR_FLOAT_ROWS_H
#define DTCHECK_CPU_VECTOR_FLOAT_ROWS_H

#include "codecs.h"
#include "passes.h"

/* A quad of a row. It prefetches the one that is `ahead` bytes further, into the second level of
 * cache: rows of the next pass would push this one's vector out of the first. */
INLINE quad load(codec codec, const decoder *decoder, const char *row, int64_t ahead, int64_t at) {
    const char *from = row + at * size_of(codec);
    for (int byte = 0; byte < QUAD * size_of(codec); byte += CPU_LINE) {
        __builtin_prefetch(from + ahead + byte, 0, 2);
    }
    return decode(codec, decoder, from);
}

/* `sharing` is how many parts of a quad have one scale. */
INLINE void dot_step(codec codec, const decoder *decoder, int sharing, const cpu_by_vector *work,
                     pass *pass, int64_t at) {
    const quad factors = load_f32((const f32 *)work->vector + at, NULL);
    UNROLLED(r, DOT_ROWS) {
        quad x = load(codec, decoder, pass->rows[r], pass->ahead, at);
        vf32 *sums = pass->sums[r], group = {0};
        EACH_PART(k) {
            if (sharing == UNSCALED) {
                sums[k % 2] = multiply_add(x.part[k], factors.part[k], sums[k % 2]);
                continue;
            }
            group = k % sharing == 0 ? x.part[k] * factors.part[k]
                                     : multiply_add(x.part[k], factors.part[k], group);
            if (k % sharing == sharing - 1) {
                sums[0] = multiply_add(group, scale_at(work, pass, r, at + k * LANES), sums[0]);
            }
        }
    }
}

INLINE void dot_rows(codec codec, int sharing, cpu_by_vector work) {
    const decoder decoder = decoder_for(work.format);
    for (int64_t index = 0; index < passes_of(&work); index++) {
        pass pass = begin_pass(&work, index, sharing != UNSCALED);
        for (int64_t at = 0; at < work.length; at += QUAD) {
            dot_step(codec, &decoder, sharing, &work, &pass, at);
        }
        end_pass(&work, index, &pass);
    }
}

INLINE void dot_any_rows(codec codec, const cpu_by_vector *work) {
    if (!work->scales) {
        dot_rows(codec, UNSCALED, *work);
    } else if (work->group % QUAD == 0) {
        dot_rows(codec, 4, *work);
    } else if (work->group % (QUAD / 2) == 0) {
        dot_rows(codec, 2, *work);
    } else {
        dot_rows(codec, 1, *work);
    }
}

INLINE void combine_step(codec codec, const decoder *decoder, const cpu_by_vector *work,
                         int64_t first, int64_t rows, int64_t at) {
    const int64_t ahead = ahead_of(work, first, rows);
    quad sums = {0};
    for (int64_t row = first; row < first + rows; row++) {
        const vf32 factor = (vf32)splat(((const u32 *)work->vector)[row]);
        quad x = load(codec, decoder, work->matrix + row * work->pitch, ahead, at);
        EACH_PART(k) {
            sums.part[k] = multiply_add(x.part[k], factor, sums.part[k]);
        }
    }
    add_combined(work, at, sums.part);
}

INLINE void combine_rows(codec codec, cpu_by_vector work) {
    const decoder decoder = decoder_for(work.format);
    for (int64_t first = 0; first < work.rows; first += COMBINED_ROWS) {
        int64_t rows = cpu_min(COMBINED_ROWS, work.rows - first);
        for (int64_t at = 0; at < work.length; at += QUAD) {
            combine_step(codec, &decoder, &work, first, rows, at);
        }
    }
}

#define DEFINE_KERNELS(codec)                                                                      \
    static void dot_##codec(const cpu_by_vector *work) {                                           \
        dot_any_rows(codec, work);                                                                 \
    }                                                                                              \
    static void combine_##codec(const cpu_by_vector *work) {                                       \
        combine_rows(codec, *work);                                                                \
    }

#define KERNELS(codec) ((cpu_vector_kernels){dot_##codec, combine_##codec})

#endif
