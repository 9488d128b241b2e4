/* A narrow matrix times a vector of f32. The matrix is decoded in registers, a quad at a time. */
#include "codecs.h"

enum { DOT_ROWS = 4, COMBINED_ROWS = 8 };

typedef enum codec { F16, BF16, SMALL, E5M2_FNUZ, INTEGER } codec;

/* Its top exponent holds numbers, so as an f16 a code would be twice its value, or else inf or NaN.
 * To halve a magnitude is to lower its exponent, or near zero to shift it: whichever leaves more.
 */
INLINE vu16 e5m2_fnuz_as_f16(const u8 *from) {
    vu16 top = load_u8_half_lanes(from) << 8, magnitude = top & 0x7fff;
    vu16 halved = magnitude - min_u16(magnitude >> 1, (vu16){0} + 0x400);
    return halved | (top & 0x8000) | (vu16)(top == 0x8000);
}

/* With its sign flipped a code counts up from the least value, and so it does in the last bits of
 * the float 2^23. */
INLINE vf32 load_integers(const u8 *from, const cpu_format *format) {
    const u32 zero = f32_bits(0x1p23f) + (u32)-format->least;
    return (vf32)(load_u8_lanes(from) ^ zero) - f32_from_bits(zero);
}

INLINE int size_of(codec codec) {
    return codec == F16 || codec == BF16 ? 2 : 1;
}

INLINE quad load_whole(codec codec, const void *from, const cpu_format *format) {
    if (codec == F16) {
        return load_f16(from, format);
    }
    if (codec == BF16) {
        return load_bf16(from, format);
    }
    if (codec == SMALL) {
        return load_small(from, format);
    }
    if (codec == E5M2_FNUZ) {
        vu16 first = e5m2_fnuz_as_f16(from),
             second = e5m2_fnuz_as_f16((const u8 *)from + 2 * LANES);
        return (quad){{first_halves(first), second_halves(first), first_halves(second),
                       second_halves(second)}};
    }
    quad x;
    EACH_PART(k) {
        x.part[k] = load_integers((const u8 *)from + k * LANES, format);
    }
    return x;
}

/* `count` elements of a row from `at`, and then zeros. */
INLINE quad load(codec codec, const char *row, int64_t at, int64_t count,
                 const cpu_format *format) {
    if (count >= QUAD) {
        return load_whole(codec, row + at * size_of(codec), format);
    }
    u16 padded[QUAD] = {0};
    memcpy(padded, row + at * size_of(codec), count * size_of(codec));
    return load_whole(codec, padded, format);
}

INLINE void dot_step(codec codec, bool scaled, const cpu_by_vector *work,
                     const int64_t rows[DOT_ROWS], int64_t at, int64_t count,
                     vf32 sums[DOT_ROWS][2]) {
    const quad factors = load_f32((const f32 *)work->vector + at, NULL);
    UNROLLED(r, DOT_ROWS) {
        quad x = load(codec, work->matrix + rows[r] * work->pitch, at, count, work->format);
        EACH_PART(k) {
            if (scaled) {
                int group = work->groups[(u64)at / CPU_SCALED_RUN + k * LANES / CPU_SCALED_RUN];
                x.part[k] *= (work->scales + rows[r] * work->scale_pitch)[group];
            }
            sums[r][k % 2] = multiply_add(x.part[k], factors.part[k], sums[r][k % 2]);
        }
    }
}

/* The rows of one pass are far apart, so that each continues its own run of memory in the next. */
INLINE void dot_rows(codec codec, bool scaled, const cpu_by_vector *work) {
    const int64_t passes = (work->rows + DOT_ROWS - 1) / DOT_ROWS;
    for (int64_t pass = 0; pass < passes; pass++) {
        int64_t rows[DOT_ROWS], at = 0;
        UNROLLED(r, DOT_ROWS) {
            rows[r] = cpu_min(pass + r * passes, work->rows - 1);
        }
        vf32 sums[DOT_ROWS][2] = {0};
        for (; at + QUAD <= work->length; at += QUAD) {
            dot_step(codec, scaled, work, rows, at, QUAD, sums);
        }
        if (at < work->length) {
            dot_step(codec, scaled, work, rows, at, work->length - at, sums);
        }
        UNROLLED(r, DOT_ROWS) {
            if (pass + r * passes < work->rows) {
                ((f32 *)work->sums)[rows[r]] += sum_f32_lanes(sums[r][0] + sums[r][1]);
            }
        }
    }
}

INLINE void combine_step(codec codec, const cpu_by_vector *work, int64_t first, int64_t rows,
                         int64_t at, int64_t count) {
    quad sums = {0};
    for (int64_t row = first; row < first + rows; row++) {
        const vf32 factor = (vf32)splat(((const u32 *)work->vector)[row]);
        quad x = load(codec, work->matrix + row * work->pitch, at, count, work->format);
        EACH_PART(k) {
            sums.part[k] = multiply_add(x.part[k], factor, sums.part[k]);
        }
    }
    vf32 *totals = (vf32 *)((f32 *)work->sums + at);
    EACH_PART(k) {
        totals[k] = work->scales
                        ? multiply_add(sums.part[k],
                                       (vf32)load_vector(work->scales + at + k * LANES), totals[k])
                        : sums.part[k] + totals[k];
    }
}

INLINE void combine_rows(codec codec, const cpu_by_vector *work) {
    for (int64_t first = 0; first < work->rows; first += COMBINED_ROWS) {
        int64_t rows = cpu_min(COMBINED_ROWS, work->rows - first), at = 0;
        for (; at + QUAD <= work->length; at += QUAD) {
            combine_step(codec, work, first, rows, at, QUAD);
        }
        if (at < work->length) {
            combine_step(codec, work, first, rows, at, work->length - at);
        }
    }
}

/* The work and its format are copied, so that no store seems to change them. */
#define DEFINE_KERNELS(codec)                                                                      \
    static void dot_##codec(const cpu_by_vector *given) {                                          \
        const cpu_format format = *given->format;                                                  \
        cpu_by_vector work = *given;                                                               \
        work.format = &format;                                                                     \
        if (work.scales) {                                                                         \
            dot_rows(codec, true, &work);                                                          \
        } else {                                                                                   \
            dot_rows(codec, false, &work);                                                         \
        }                                                                                          \
    }                                                                                              \
    static void combine_##codec(const cpu_by_vector *given) {                                      \
        const cpu_format format = *given->format;                                                  \
        cpu_by_vector work = *given;                                                               \
        work.format = &format;                                                                     \
        combine_rows(codec, &work);                                                                \
    }

DEFINE_KERNELS(F16)
DEFINE_KERNELS(BF16)
DEFINE_KERNELS(SMALL)
DEFINE_KERNELS(E5M2_FNUZ)
DEFINE_KERNELS(INTEGER)

#define KERNELS(codec) ((cpu_vector_kernels){dot_##codec, combine_##codec})

void CPU_PER_ISA(cpu_fill_by_floats)(cpu_kernels *table) {
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        if (fits_in_f16(dt_format_of(dtype))) {
            table->by_floats[dtype] = KERNELS(SMALL);
        } else if (dt_is(dtype, DT_INTEGERS) && dt_size(dtype) == 1) {
            table->by_floats[dtype] = KERNELS(INTEGER);
        }
    }
    table->by_floats[DT_F16] = KERNELS(F16);
    table->by_floats[DT_BF16] = KERNELS(BF16);
    table->by_floats[DT_F8E5M2FNUZ] = KERNELS(E5M2_FNUZ);
}
