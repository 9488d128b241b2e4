/* The functions of vector/types.h in AVX-512 (F, BW, DQ and VL; VNNI for the dot products). */
#ifndef DTCHECK_CPU_SIMD_H
#define DTCHECK_CPU_SIMD_H

#define VECTOR_BYTES 64
#define VECTOR_REGISTER "v"
#include "vector/types.h"

#include <immintrin.h>

enum { CAN_STREAM = true, DOT_IS_SIGNED = false, TILE_ROWS = 8, TILE_VECTORS = 2 };

INLINE vf32 load_halves(const u16 *from) {
    return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)from));
}

INLINE vf64 load_as_doubles(const f32 *from) {
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
}

INLINE vu32 load_u16_lanes(const u16 *from) {
    return (vu32)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)from));
}

INLINE vu32 load_u8_lanes(const u8 *from) {
    return (vu32)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)from));
}

INLINE vi32 load_i8_lanes(const u8 *from) {
    return (vi32)_mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)from));
}

INLINE vu16 load_u8_half_lanes(const u8 *from) {
    return (vu16)_mm512_cvtepu8_epi16(_mm256_loadu_si256((const __m256i *)from));
}

INLINE vf32 first_halves(vu16 halves) {
    return _mm512_cvtph_ps(_mm512_castsi512_si256((__m512i)halves));
}

INLINE vf32 second_halves(vu16 halves) {
    return _mm512_cvtph_ps(_mm512_extracti64x4_epi64((__m512i)halves, 1));
}

INLINE void store_halves(u16 *to, vf32 values) {
    _mm256_storeu_si256((__m256i *)to, _mm512_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

INLINE vf32 narrow_doubles(vf64 first, vf64 second) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(first)),
                              _mm512_cvtpd_ps(second), 1);
}

INLINE vi32 round_to_i32(vf32 values) {
    return (vi32)_mm512_cvtps_epi32(values);
}

INLINE vu16 high_halves(vu32 first, vu32 second) {
    const vu16 odd = {1,  3,  5,  7,  9,  11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31,
                      33, 35, 37, 39, 41, 43, 45, 47, 49, 51, 53, 55, 57, 59, 61, 63};
    return (vu16)_mm512_permutex2var_epi16((__m512i)first, (__m512i)odd, (__m512i)second);
}

INLINE vi16 pack_i16(vi32 first, vi32 second) {
    return (vi16)_mm512_packs_epi32((__m512i)first, (__m512i)second);
}

INLINE vi8 pack_i8(vi16 first, vi16 second) {
    return (vi8)_mm512_packs_epi16((__m512i)first, (__m512i)second);
}

INLINE vu8 pack_u8(vi16 first, vi16 second) {
    return (vu8)_mm512_packus_epi16((__m512i)first, (__m512i)second);
}

INLINE vu8 in_order(vu8 packed) {
    /* Packing works within each 128 bits, and so deals out four bytes of each vector in turn. */
    const vu32 order = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    return (vu8)_mm512_permutexvar_epi32((__m512i)order, (__m512i)packed);
}

INLINE vu8 two_in_order(vu8 packed) {
    const vu64 order = {0, 2, 4, 6, 1, 3, 5, 7};
    return (vu8)_mm512_permutexvar_epi64((__m512i)order, (__m512i)packed);
}

INLINE vi32 weigh_halves(vu32 values, vu32 weights) {
    return (vi32)_mm512_madd_epi16((__m512i)values, (__m512i)weights);
}

INLINE vu8 max_u8(vu8 a, vu8 b) {
    return (vu8)_mm512_max_epu8((__m512i)a, (__m512i)b);
}

INLINE vu16 min_u16(vu16 a, vu16 b) {
    return (vu16)_mm512_min_epu16((__m512i)a, (__m512i)b);
}

INLINE vu16 max_u16(vu16 a, vu16 b) {
    return (vu16)_mm512_max_epu16((__m512i)a, (__m512i)b);
}

INLINE vi32 min_i32(vi32 a, vi32 b) {
    return (vi32)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

INLINE vi32 max_i32(vi32 a, vi32 b) {
    return (vi32)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

INLINE vu32 min_u32(vu32 a, vu32 b) {
    return (vu32)_mm512_min_epu32((__m512i)a, (__m512i)b);
}

INLINE vu32 max_u32(vu32 a, vu32 b) {
    return (vu32)_mm512_max_epu32((__m512i)a, (__m512i)b);
}

INLINE vf32 min_f32(vf32 a, vf32 b) {
    return _mm512_min_ps(a, b);
}

INLINE vf32 max_f32(vf32 a, vf32 b) {
    return _mm512_max_ps(a, b);
}

INLINE vf64 min_f64(vf64 a, vf64 b) {
    return _mm512_min_pd(a, b);
}

INLINE vf64 max_f64(vf64 a, vf64 b) {
    return _mm512_max_pd(a, b);
}

INLINE vf32 limit_magnitude(vf32 values, vf32 limit) {
    /* Operation 0b1010 picks the lesser magnitude, and clears the sign. */
    return _mm512_range_ps(values, limit, 10);
}

INLINE vf32 multiply_add(vf32 a, vf32 b, vf32 c) {
    return _mm512_fmadd_ps(a, b, c);
}

/* Rounds to odd. Of the results rounded down and up, one is odd unless they are equal. */
#define HAS_MULTIPLY_ADD_ODD
INLINE vf32 multiply_add_odd(vf32 a, vf32 b, vf32 c) {
    __m512 down = _mm512_fmadd_round_ps(a, b, c, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
    __m512 up = _mm512_fmadd_round_ps(a, b, c, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC);
    return _mm512_mask_mov_ps(up, _mm512_test_epi32_mask((__m512i)down, (__m512i)splat(1)), down);
}

INLINE f32 sum_f32_lanes(vf32 values) {
    return _mm512_reduce_add_ps(values);
}

/* The intrinsic for this adds signed integers in C, which may overflow. */
INLINE u32 sum_u32_lanes(vu32 values) {
    __m256i half = _mm256_add_epi32(_mm512_castsi512_si256((__m512i)values),
                                    _mm512_extracti64x4_epi64((__m512i)values, 1));
    __m128i sums = _mm_add_epi32(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1));
    sums = _mm_add_epi32(sums, _mm_unpackhi_epi64(sums, sums));
    return (u32)_mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_srli_epi64(sums, 32)));
}

/* Unpacking works within each 128 bits, so each row is first dealt out among those. */
INLINE void zip_u16(const vu8 rows[2], vu32 lanes[2]) {
    const vu64 order = {0, 4, 1, 5, 2, 6, 3, 7};
    __m512i first = _mm512_permutexvar_epi64((__m512i)order, (__m512i)rows[0]);
    __m512i second = _mm512_permutexvar_epi64((__m512i)order, (__m512i)rows[1]);
    lanes[0] = (vu32)_mm512_unpacklo_epi16(first, second);
    lanes[1] = (vu32)_mm512_unpackhi_epi16(first, second);
}

INLINE void zip_u8(const vu8 rows[4], vu32 lanes[4]) {
    __m512i low[2], high[2];
    UNROLLED(i, 2) {
        __m512i first = (__m512i)in_order(rows[2 * i]), second = (__m512i)in_order(rows[2 * i + 1]);
        low[i] = _mm512_unpacklo_epi8(first, second);
        high[i] = _mm512_unpackhi_epi8(first, second);
    }
    lanes[0] = (vu32)_mm512_unpacklo_epi16(low[0], low[1]);
    lanes[1] = (vu32)_mm512_unpackhi_epi16(low[0], low[1]);
    lanes[2] = (vu32)_mm512_unpacklo_epi16(high[0], high[1]);
    lanes[3] = (vu32)_mm512_unpackhi_epi16(high[0], high[1]);
}

/* Transposes each 4 by 4 square of lanes, and then the 4 by 4 arrangement of those. */
INLINE void transpose_lanes(vu32 square[LANES]) {
    __m512i parts[LANES];
    UNROLLED(i, 4) {
        const vu32 *rows = square + 4 * i;
        __m512i a = _mm512_unpacklo_epi32((__m512i)rows[0], (__m512i)rows[1]);
        __m512i b = _mm512_unpacklo_epi32((__m512i)rows[2], (__m512i)rows[3]);
        __m512i c = _mm512_unpackhi_epi32((__m512i)rows[0], (__m512i)rows[1]);
        __m512i d = _mm512_unpackhi_epi32((__m512i)rows[2], (__m512i)rows[3]);
        parts[i] = _mm512_unpacklo_epi64(a, b);
        parts[i + 4] = _mm512_unpackhi_epi64(a, b);
        parts[i + 8] = _mm512_unpacklo_epi64(c, d);
        parts[i + 12] = _mm512_unpackhi_epi64(c, d);
    }
    UNROLLED(i, 4) {
        const __m512i *rows = parts + 4 * i;
        __m512i a = _mm512_shuffle_i32x4(rows[0], rows[1], _MM_SHUFFLE(1, 0, 1, 0));
        __m512i b = _mm512_shuffle_i32x4(rows[2], rows[3], _MM_SHUFFLE(1, 0, 1, 0));
        __m512i c = _mm512_shuffle_i32x4(rows[0], rows[1], _MM_SHUFFLE(3, 2, 3, 2));
        __m512i d = _mm512_shuffle_i32x4(rows[2], rows[3], _MM_SHUFFLE(3, 2, 3, 2));
        square[i] = (vu32)_mm512_shuffle_i32x4(a, b, _MM_SHUFFLE(2, 0, 2, 0));
        square[i + 4] = (vu32)_mm512_shuffle_i32x4(a, b, _MM_SHUFFLE(3, 1, 3, 1));
        square[i + 8] = (vu32)_mm512_shuffle_i32x4(c, d, _MM_SHUFFLE(2, 0, 2, 0));
        square[i + 12] = (vu32)_mm512_shuffle_i32x4(c, d, _MM_SHUFFLE(3, 1, 3, 1));
    }
}

INLINE bool any(vi8 mask) {
    return _mm512_movepi8_mask((__m512i)mask) != 0;
}

INLINE bool any_zero(vu32 values) {
    return _mm512_testn_epi32_mask((__m512i)values, (__m512i)values) != 0;
}

INLINE bool any_nan(vf32 a, vf32 b, vf32 c, vf32 d) {
    return !_kortestz_mask16_u8(_mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q),
                                _mm512_cmp_ps_mask(c, d, _CMP_UNORD_Q));
}

INLINE void stream_vector(void *to, vu8 vector) {
    _mm512_stream_si512(to, (__m512i)vector);
}

#if defined(__AVX512VNNI__)
INLINE vi32 add_dot_products(vi32 sums, vu8 a, vi8 b) {
    return (vi32)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)a, (__m512i)b);
}
#endif

#endif
