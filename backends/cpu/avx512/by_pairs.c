/* A matrix of 4-bit codes times a vector of bf16. Each code becomes a bf16 in one permutation, and
 * the bf16 instruction adds two products to a lane; the caller checks the vector's exponents. */
#include "lookups.h"
#include "vector/passes.h"

enum { PAIRS = 2 * LANES };

static __m512i table_for(const cpu_format *format) {
    const cpu_lookup *table = cpu_lookups[false][format->row.dtype][DT_BF16];
    return (__m512i)(load_u8_half_lanes(table->top) << 8 | load_u8_half_lanes(table->next));
}

/* The low five bits of each half of a lane are a code. */
INLINE vf32 add_pairs(vf32 sums, __m512i table, __m512i codes, vu32 factors) {
    return _mm512_dpbf16_ps(sums, (__m512bh)_mm512_permutexvar_epi16(codes, table),
                            (__m512bh)factors);
}

/* `sharing` is how many halves of a granule have one scale. */
INLINE void dot_step(const cpu_by_vector *work, __m512i table, int sharing, pass *pass,
                     int64_t at) {
    UNROLLED(r, DOT_ROWS) {
        __builtin_prefetch(pass->rows[r] + pass->ahead + at, 0, 2);
        const u8 *from = (const u8 *)pass->rows[r] + at;
        vf32 *sums = pass->sums[r], group = {0};
        UNROLLED(half, 2) {
            __m512i codes = (__m512i)load_u8_half_lanes(from + half * PAIRS);
            vu32 factors = (vu32)load_vector((const u16 *)work->vector + at + half * PAIRS);
            if (sharing == UNSCALED) {
                sums[half] = add_pairs(sums[half], table, codes, factors);
                continue;
            }
            group = add_pairs(sharing == 1 ? (vf32){0} : group, table, codes, factors);
            if (half % sharing == sharing - 1) {
                sums[half] =
                    multiply_add(group, scale_at(work, pass, r, at + half * PAIRS), sums[half]);
            }
        }
    }
}

INLINE void dot_rows(cpu_by_vector work, int sharing) {
    const __m512i table = table_for(work.format);
    for (int64_t index = 0; index < passes_of(&work); index++) {
        pass pass = begin_pass(&work, index, sharing != UNSCALED);
        for (int64_t at = 0; at < work.length; at += CPU_GRANULE) {
            dot_step(&work, table, sharing, &pass, at);
        }
        end_pass(&work, index, &pass);
    }
}

static void dot(const cpu_by_vector *work) {
    if (!work->scales) {
        dot_rows(*work, UNSCALED);
    } else if (work->group % CPU_GRANULE == 0) {
        dot_rows(*work, 2);
    } else {
        dot_rows(*work, 1);
    }
}

/* Past the last row the vector is zero, so that row serves again. */
INLINE void combine_step(const cpu_by_vector *work, __m512i table, int64_t first, int64_t rows,
                         int64_t at) {
    /* Lane i takes byte i of the first row, and byte i of the second, whose bytes count from 64. */
    const vu32 lane = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const vu32 places = lane * 0x10001 + (64 << 16);
    const int64_t ahead = ahead_of(work, first, rows);
    vf32 sums[4] = {0};
    for (int64_t row = first; row < first + rows; row += 2) {
        const char *even = work->matrix + row * work->pitch;
        const char *odd = row + 1 < work->rows ? even + work->pitch : even;
        __builtin_prefetch(even + ahead + at, 0, 2);
        __builtin_prefetch(odd + ahead + at, 0, 2);
        __m512i evens = _mm512_loadu_si512(even + at), odds = _mm512_loadu_si512(odd + at);
        u32 factors;
        memcpy(&factors, (const u16 *)work->vector + row, sizeof factors);
        UNROLLED(k, 4) {
            __m512i codes =
                _mm512_permutex2var_epi8(evens, (__m512i)(places + k * LANES * 0x10001), odds);
            sums[k] = add_pairs(sums[k], table, codes, splat(factors));
        }
    }
    add_combined(work, at, sums);
}

static void combine(const cpu_by_vector *given) {
    const cpu_by_vector work = *given;
    const __m512i table = table_for(work.format);
    for (int64_t first = 0; first < work.rows; first += COMBINED_ROWS) {
        int64_t rows = cpu_min(COMBINED_ROWS, work.rows - first);
        for (int64_t at = 0; at < work.length; at += CPU_GRANULE) {
            combine_step(&work, table, first, rows, at);
        }
    }
}

void cpu_fill_by_pairs_avx512(cpu_kernels *table) {
    table->by_pairs = (cpu_vector_kernels){dot, combine};
}
