/* The functions of vector/row_vectors.h in AVX-512. */
#ifndef DTCHECK_CPU_ROW_SIMD_H
#define DTCHECK_CPU_ROW_SIMD_H

#include "vector/row_vectors.h"

INLINE vu8 load_low(const void *from, int width) {
    return width == 64   ? load_vector(from)
           : width == 32 ? (vu8)_mm512_castsi256_si512(_mm256_loadu_si256(from))
           : width == 16 ? (vu8)_mm512_castsi128_si512(_mm_loadu_si128(from))
                         : (vu8)_mm512_castsi128_si512(_mm_loadl_epi64(from));
}

INLINE vu8 load_first(const void *from, int bytes, int width) {
    const u64 mask = UINT64_MAX >> (-bytes & 63);
    return (vu8)(width == 64   ? _mm512_maskz_loadu_epi8(mask, from)
                 : width == 32 ? _mm512_castsi256_si512(_mm256_maskz_loadu_epi8((u32)mask, from))
                               : _mm512_castsi128_si512(_mm_maskz_loadu_epi8((u16)mask, from)));
}

INLINE void store_first(void *to, vu8 x, int bytes, int width) {
    const u64 mask = UINT64_MAX >> (-bytes & 63);
    if (width == 64) {
        _mm512_mask_storeu_epi8(to, mask, (__m512i)x);
    } else {
        _mm256_mask_storeu_epi8(to, (u32)mask, _mm512_castsi512_si256((__m512i)x));
    }
}

INLINE vu8 widened(vu8 x, int size, int wider) {
    const __m128i quarter = _mm512_castsi512_si128((__m512i)x);
    const __m256i half = _mm512_castsi512_si256((__m512i)x);
    if (wider == 4) {
        return (vu8)(size == 1 ? _mm512_cvtepu8_epi32(quarter) : _mm512_cvtepu16_epi32(half));
    }
    return (vu8)(size == 1   ? _mm512_cvtepu8_epi64(quarter)
                 : size == 2 ? _mm512_cvtepu16_epi64(quarter)
                 : size == 4 ? _mm512_cvtepu32_epi64(half)
                             : (__m512i)x);
}

INLINE vf64 as_doubles(vf32 x, int half) {
    return _mm512_cvtps_pd(half ? _mm512_extractf32x8_ps(x, 1) : _mm512_castps512_ps256(x));
}

INLINE vu8 as_halves(vf32 x) {
    return (vu8)_mm512_castsi256_si512(_mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

INLINE vu8 lesser_i64(vu8 a, vu8 b) {
    return (vu8)_mm512_min_epi64((__m512i)a, (__m512i)b);
}

INLINE vu8 greater_lanes(vu8 a, vu8 b, int size) {
    return (vu8)(size == 1   ? _mm512_max_epi8((__m512i)a, (__m512i)b)
                 : size == 2 ? _mm512_max_epi16((__m512i)a, (__m512i)b)
                 : size == 4 ? _mm512_max_epi32((__m512i)a, (__m512i)b)
                             : _mm512_max_epi64((__m512i)a, (__m512i)b));
}

INLINE vu8 lesser_bytes(vu8 a, vu8 b) {
    return (vu8)_mm512_min_epu8((__m512i)a, (__m512i)b);
}

INLINE vu64 sums_of_bytes(vu8 x) {
    return (vu64)_mm512_sad_epu8((__m512i)x, _mm512_setzero_si512());
}

INLINE int first_equal(vu8 a, vu8 b, int size) {
    const u64 bits = size == 1   ? _mm512_cmpeq_epi8_mask((__m512i)a, (__m512i)b)
                     : size == 2 ? _mm512_cmpeq_epi16_mask((__m512i)a, (__m512i)b)
                     : size == 4 ? _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b)
                                 : _mm512_cmpeq_epi64_mask((__m512i)a, (__m512i)b);
    return bits ? __builtin_ctzll(bits) : VECTOR_BYTES / size;
}

#endif
