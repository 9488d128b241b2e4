/* Products of integers of up to 8 bits, with the instruction that adds four products to a lane.
 *
 * That instruction fixes the signs of its operands. Flipping a code's top bit changes its sign and
 * moves its value, so let a = a' + p and b = b' + q, where the primed ones suit it. Then
 * sum(a b) = sum(a' b') + p sum(b') + q sum(a), all modulo 2^32. */
#include "simd.h"

/* AVX2 takes several instructions for that, so its panels are those of i16_tiles.c. */
#define HAS_PANELS (VECTOR_BYTES != 32)

enum { ELEMENT_SIZE = 1, SUMS_ARE_INTEGERS = true, ONES = 0x01010101, ROWS = 4 };

typedef vi32 lane_sums;

INLINE lane_sums add_products(lane_sums sums, vu32 a, vu32 b) {
    return add_dot_products(sums, (vu8)a, (vi8)b);
}

/* A value is its code, with `flip` flipped in each byte, plus `offset`. */
typedef struct recoding {
    u32 flip, offset;
} recoding;

static recoding recoding_of(dt_dtype dtype, bool is_b) {
    const int bits = dt_format_of(dtype)->bits;
    if (bits < 8 && dt_is(dtype, DT_KIND_SIGNED)) {
        const u32 sign = 1u << (bits - 1);
        return (recoding){sign * ONES, -sign};
    }
    if (bits < 8 || (dtype == DT_I8) == (is_b || DOT_IS_SIGNED)) {
        return (recoding){0, 0};
    }
    return (recoding){0x80u * ONES, dtype == DT_I8 ? -128 : 128};
}

#if HAS_PANELS

#include "tiles.h"

INLINE void offsets_of_side(cpu_panel panel, bool is_b, recoding own, recoding other) {
    lane_sums sums[STRIPS] = {0};
    for (int64_t step = 0; step < panel.steps && other.offset; step++) {
        UNROLLED(strip, STRIPS) {
            vu32 codes = strip_of(&panel, strip)[step];
            sums[strip] = is_b ? add_products(sums[strip], splat(ONES), codes)
                               : add_products(sums[strip], codes, splat(ONES));
        }
    }
    const u32 moved = is_b ? 0 : own.offset * (u32)(panel.steps * STEP_ELEMENTS);
    UNROLLED(strip, STRIPS) {
        store_vector(panel.offsets + strip * LANES,
                     (vu8)(((vu32)sums[strip] + moved) * other.offset));
    }
}

static uint32_t flip_for(dt_dtype dtype, bool is_b) {
    return recoding_of(dtype, is_b).flip;
}

static void set_offsets(const cpu_panel *panel, bool is_b, dt_dtype dtype, dt_dtype other) {
    if (is_b) {
        offsets_of_side(*panel, true, recoding_of(dtype, true), recoding_of(other, false));
    } else {
        offsets_of_side(*panel, false, recoding_of(dtype, false), recoding_of(other, true));
    }
}

#endif

/* In the products by a vector, the matrix is a and the vector b. Here a' is summed rather than a,
 * so that sum(a b) = sum(a' b') + q sum(a') + p sum(b). */

static u32 sum_of_vector(const cpu_by_vector *work, int64_t count) {
    const u8 *codes = work->vector, flip = work->vector_is_signed ? 0x80 : 0;
    u32 sum = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += (u8)(codes[i] ^ flip);
    }
    return sum - flip * (u32)count;
}

INLINE void dot_step(const char *const rows[ROWS], vu8 vector, int64_t at, u32 flip, bool is_signed,
                     lane_sums sums[2][ROWS]) {
    const vu32 factors = (vu32)vector ^ (is_signed ? 0 : 0x80u * ONES);
    UNROLLED(r, ROWS) {
        vu32 codes = (vu32)load_vector(rows[r] + at) ^ flip;
        sums[0][r] = add_products(sums[0][r], codes, factors);
        sums[1][r] = is_signed ? sums[1][r] : add_products(sums[1][r], codes, splat(ONES));
    }
}

/* The vector's last bytes, with zeros for those that whole steps have taken. */
INLINE vu8 last_factors(const cpu_by_vector *work) {
    vu8 places;
    for (int i = 0; i < VECTOR_BYTES; i++) {
        places[i] = (u8)i;
    }
    return load_vector((const char *)work->vector + work->length - VECTOR_BYTES) &
           (vu8)(places >= (u8)(-work->length & (VECTOR_BYTES - 1)));
}

/* The rows of one pass are far apart, so that each continues its own run of memory in the next. */
INLINE void dot_rows(cpu_by_vector work, bool is_signed) {
    const recoding matrix = recoding_of(work.format->row.dtype, false);
    const u32 moved = matrix.offset * sum_of_vector(&work, work.length);
    const int64_t last = work.length - VECTOR_BYTES;
    const vu8 rest = last_factors(&work);
    const int64_t passes = (work.rows + ROWS - 1) / ROWS;
    for (int64_t pass = 0; pass < passes; pass++) {
        const char *rows[ROWS];
        UNROLLED(r, ROWS) {
            rows[r] = work.matrix + cpu_min(pass + r * passes, work.rows - 1) * work.pitch;
        }
        lane_sums sums[2][ROWS] = {0};
        for (int64_t at = 0; at < last; at += VECTOR_BYTES) {
            dot_step(rows, load_vector((const char *)work.vector + at), at, matrix.flip, is_signed,
                     sums);
        }
        dot_step(rows, rest, last, matrix.flip, is_signed, sums);
        UNROLLED(r, ROWS) {
            if (pass + r * passes < work.rows) {
                ((u32 *)work.sums)[pass + r * passes] +=
                    sum_u32_lanes((vu32)sums[0][r] + 128 * (vu32)sums[1][r]) + moved;
            }
        }
    }
}

static void dot(const cpu_by_vector *work) {
    if (work->vector_is_signed) {
        dot_rows(*work, true);
    } else {
        dot_rows(*work, false);
    }
}

enum { COMBINED_STEPS = 2, COMBINED_ROWS = COMBINED_STEPS * CPU_STEP_BYTES };

INLINE void combine_step(const char *const rows[COMBINED_ROWS], const u32 *factors, int64_t ahead,
                         int64_t at, u32 flip, bool is_signed, u32 *sums) {
    lane_sums parts[2][4] = {0};
    UNROLLED(step, COMBINED_STEPS) {
        vu8 codes[4];
        vu32 lanes[4];
        UNROLLED(i, 4) {
            __builtin_prefetch(rows[4 * step + i] + ahead + at, 0, 2);
            codes[i] = (vu8)((vu32)load_vector(rows[4 * step + i] + at) ^ flip);
        }
        zip_u8(codes, lanes);
        UNROLLED(i, 4) {
            parts[0][i] = add_products(parts[0][i], lanes[i],
                                       splat(factors[step] ^ (is_signed ? 0 : 0x80u * ONES)));
            parts[1][i] =
                is_signed ? parts[1][i] : add_products(parts[1][i], lanes[i], splat(ONES));
        }
    }
    UNROLLED(i, 4) {
        ((vu32 *)(sums + at))[i] += (vu32)parts[0][i] + 128 * (vu32)parts[1][i];
    }
}

/* Past the last row the vector is zero, so that row serves again. */
INLINE void combine_rows(cpu_by_vector work, bool is_signed) {
    const recoding matrix = recoding_of(work.format->row.dtype, false);
    for (int64_t first = 0; first < work.rows; first += COMBINED_ROWS) {
        const char *rows[COMBINED_ROWS];
        UNROLLED(r, COMBINED_ROWS) {
            rows[r] = work.matrix + cpu_min(first + r, work.rows - 1) * work.pitch;
        }
        const int64_t ahead =
            first + 2 * COMBINED_ROWS <= work.rows ? COMBINED_ROWS * work.pitch : 0;
        u32 factors[COMBINED_STEPS];
        memcpy(factors, (const u8 *)work.vector + first, sizeof factors);
        for (int64_t at = 0; at < work.length; at += VECTOR_BYTES) {
            combine_step(rows, factors, ahead, at, matrix.flip, is_signed, work.sums);
        }
    }
    const u32 moved = matrix.offset * sum_of_vector(&work, work.rows);
    for (int64_t i = 0; i < work.length; i++) {
        ((u32 *)work.sums)[i] += moved;
    }
}

static void combine(const cpu_by_vector *work) {
    if (work->vector_is_signed) {
        combine_rows(*work, true);
    } else {
        combine_rows(*work, false);
    }
}

void CPU_PER_ISA(cpu_fill_dot)(cpu_kernels *table) {
#if HAS_PANELS
    static const cpu_packed_kernels kernels = {.element_size = ELEMENT_SIZE,
                                               .transpose = transpose,
                                               .interleave = interleave,
                                               .flip_for = flip_for,
                                               .set_offsets = set_offsets,
                                               .multiply = multiply};
    table->packed_bytes = &kernels;
#endif
    table->by_bytes = (cpu_vector_kernels){dot, combine};
}
