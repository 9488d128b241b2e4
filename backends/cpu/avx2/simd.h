/* The functions of vector/types.h in AVX2 with F16C. */
#ifndef DTCHECK_CPU_SIMD_H
#define DTCHECK_CPU_SIMD_H

#define VECTOR_BYTES 32
#define VECTOR_REGISTER "x"
#include "vector/types.h"

#include <immintrin.h>

enum { CAN_STREAM = true, DOT_IS_SIGNED = false, TILE_ROWS = 4, TILE_VECTORS = 2 };

INLINE vf32 load_halves(const u16 *from) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)from));
}

INLINE vf64 load_as_doubles(const f32 *from) {
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
}

INLINE vu32 load_u16_lanes(const u16 *from) {
    return (vu32)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from));
}

INLINE vu32 load_u8_lanes(const u8 *from) {
    return (vu32)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from));
}

INLINE vi32 load_i8_lanes(const u8 *from) {
    return (vi32)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)from));
}

INLINE vu16 load_u8_half_lanes(const u8 *from) {
    return (vu16)_mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)from));
}

INLINE vf32 first_halves(vu16 halves) {
    return _mm256_cvtph_ps(_mm256_castsi256_si128((__m256i)halves));
}

INLINE vf32 second_halves(vu16 halves) {
    return _mm256_cvtph_ps(_mm256_extracti128_si256((__m256i)halves, 1));
}

INLINE void store_halves(u16 *to, vf32 values) {
    _mm_storeu_si128((__m128i *)to, _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

INLINE vf32 narrow_doubles(vf64 first, vf64 second) {
    return _mm256_set_m128(_mm256_cvtpd_ps(second), _mm256_cvtpd_ps(first));
}

INLINE vi32 round_to_i32(vf32 values) {
    return (vi32)_mm256_cvtps_epi32(values);
}

INLINE vu16 high_halves(vu32 first, vu32 second) {
    __m256i packed = _mm256_packus_epi32((__m256i)(first >> 16), (__m256i)(second >> 16));
    return (vu16)_mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0));
}

INLINE vi16 pack_i16(vi32 first, vi32 second) {
    return (vi16)_mm256_packs_epi32((__m256i)first, (__m256i)second);
}

INLINE vi8 pack_i8(vi16 first, vi16 second) {
    return (vi8)_mm256_packs_epi16((__m256i)first, (__m256i)second);
}

INLINE vu8 pack_u8(vi16 first, vi16 second) {
    return (vu8)_mm256_packus_epi16((__m256i)first, (__m256i)second);
}

INLINE vu8 in_order(vu8 packed) {
    /* Packing works within each 128 bits, and so deals out four bytes of each vector in turn. */
    const vu32 order = {0, 4, 1, 5, 2, 6, 3, 7};
    return (vu8)_mm256_permutevar8x32_epi32((__m256i)packed, (__m256i)order);
}

INLINE vu8 two_in_order(vu8 packed) {
    return (vu8)_mm256_permute4x64_epi64((__m256i)packed, _MM_SHUFFLE(3, 1, 2, 0));
}

INLINE vi32 weigh_halves(vu32 values, vu32 weights) {
    return (vi32)_mm256_madd_epi16((__m256i)values, (__m256i)weights);
}

INLINE vu8 max_u8(vu8 a, vu8 b) {
    return (vu8)_mm256_max_epu8((__m256i)a, (__m256i)b);
}

INLINE vu16 min_u16(vu16 a, vu16 b) {
    return (vu16)_mm256_min_epu16((__m256i)a, (__m256i)b);
}

INLINE vu16 max_u16(vu16 a, vu16 b) {
    return (vu16)_mm256_max_epu16((__m256i)a, (__m256i)b);
}

INLINE vi32 min_i32(vi32 a, vi32 b) {
    return (vi32)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

INLINE vi32 max_i32(vi32 a, vi32 b) {
    return (vi32)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

INLINE vu32 min_u32(vu32 a, vu32 b) {
    return (vu32)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

INLINE vu32 max_u32(vu32 a, vu32 b) {
    return (vu32)_mm256_max_epu32((__m256i)a, (__m256i)b);
}

INLINE vf32 min_f32(vf32 a, vf32 b) {
    return _mm256_min_ps(a, b);
}

INLINE vf32 max_f32(vf32 a, vf32 b) {
    return _mm256_max_ps(a, b);
}

INLINE vf64 min_f64(vf64 a, vf64 b) {
    return _mm256_min_pd(a, b);
}

INLINE vf64 max_f64(vf64 a, vf64 b) {
    return _mm256_max_pd(a, b);
}

INLINE vf32 limit_magnitude(vf32 values, vf32 limit) {
    return _mm256_min_ps((vf32)((vu32)values & 0x7fffffff), limit);
}

INLINE vf32 multiply_add(vf32 a, vf32 b, vf32 c) {
    return _mm256_fmadd_ps(a, b, c);
}

INLINE f32 sum_f32_lanes(vf32 values) {
    __m128 sums = _mm256_castps256_ps128(values) + _mm256_extractf128_ps(values, 1);
    sums += _mm_movehl_ps(sums, sums);
    return sums[0] + sums[1];
}

INLINE u32 sum_u32_lanes(vu32 values) {
    __m128i sums = _mm_add_epi32(_mm256_castsi256_si128((__m256i)values),
                                 _mm256_extracti128_si256((__m256i)values, 1));
    sums = _mm_add_epi32(sums, _mm_unpackhi_epi64(sums, sums));
    return (u32)_mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_srli_epi64(sums, 32)));
}

/* Unpacking works within each 128 bits, so each row is first dealt out among those. */
INLINE void zip_u16(const vu8 rows[2], vu32 lanes[2]) {
    __m256i first = (__m256i)two_in_order(rows[0]), second = (__m256i)two_in_order(rows[1]);
    lanes[0] = (vu32)_mm256_unpacklo_epi16(first, second);
    lanes[1] = (vu32)_mm256_unpackhi_epi16(first, second);
}

INLINE void zip_u8(const vu8 rows[4], vu32 lanes[4]) {
    const vu32 order = {0, 2, 4, 6, 1, 3, 5, 7};
    __m256i low[2], high[2];
    UNROLLED(i, 2) {
        __m256i first = _mm256_permutevar8x32_epi32((__m256i)rows[2 * i], (__m256i)order);
        __m256i second = _mm256_permutevar8x32_epi32((__m256i)rows[2 * i + 1], (__m256i)order);
        low[i] = _mm256_unpacklo_epi8(first, second);
        high[i] = _mm256_unpackhi_epi8(first, second);
    }
    lanes[0] = (vu32)_mm256_unpacklo_epi16(low[0], low[1]);
    lanes[1] = (vu32)_mm256_unpackhi_epi16(low[0], low[1]);
    lanes[2] = (vu32)_mm256_unpacklo_epi16(high[0], high[1]);
    lanes[3] = (vu32)_mm256_unpackhi_epi16(high[0], high[1]);
}

/* Transposes each 4 by 4 square of lanes, and then the 2 by 2 arrangement of those. */
INLINE void transpose_lanes(vu32 square[LANES]) {
    __m256i parts[2][4];
    UNROLLED(i, 2) {
        const vu32 *rows = square + 4 * i;
        __m256i a = _mm256_unpacklo_epi32((__m256i)rows[0], (__m256i)rows[1]);
        __m256i b = _mm256_unpacklo_epi32((__m256i)rows[2], (__m256i)rows[3]);
        __m256i c = _mm256_unpackhi_epi32((__m256i)rows[0], (__m256i)rows[1]);
        __m256i d = _mm256_unpackhi_epi32((__m256i)rows[2], (__m256i)rows[3]);
        parts[i][0] = _mm256_unpacklo_epi64(a, b);
        parts[i][1] = _mm256_unpackhi_epi64(a, b);
        parts[i][2] = _mm256_unpacklo_epi64(c, d);
        parts[i][3] = _mm256_unpackhi_epi64(c, d);
    }
    UNROLLED(i, 4) {
        square[i] = (vu32)_mm256_permute2x128_si256(parts[0][i], parts[1][i], 0x20);
        square[i + 4] = (vu32)_mm256_permute2x128_si256(parts[0][i], parts[1][i], 0x31);
    }
}

INLINE bool any(vi8 mask) {
    return _mm256_movemask_epi8((__m256i)mask) != 0;
}

INLINE bool any_zero(vu32 values) {
    return any((vi8)(values == 0));
}

INLINE bool any_nan(vf32 a, vf32 b, vf32 c, vf32 d) {
    return _mm256_movemask_ps(_mm256_or_ps(_mm256_cmp_ps(a, b, _CMP_UNORD_Q),
                                           _mm256_cmp_ps(c, d, _CMP_UNORD_Q))) != 0;
}

INLINE void stream_vector(void *to, vu8 vector) {
    _mm256_stream_si256(to, (__m256i)vector);
}

INLINE vi32 add_dot_products(vi32 sums, vu8 a, vi8 b) {
    /* vpmaddubsw would saturate, so the even and the odd bytes are widened and taken apart. */
    vi32 even = weigh_halves((vu32)((vu16)a & 0xff), (vu32)((vi16)((vu16)b << 8) >> 8));
    return sums + even + weigh_halves((vu32)((vu16)a >> 8), (vu32)((vi16)b >> 8));
}

#endif
