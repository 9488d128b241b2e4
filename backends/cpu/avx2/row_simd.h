/* The functions of vector/row_vectors.h in AVX2. */
#ifndef DTCHECK_CPU_ROW_SIMD_H
#define DTCHECK_CPU_ROW_SIMD_H

#include "vector/row_vectors.h"

INLINE vu8 load_low(const void *from, int width) {
    return width == 32 ? load_vector(from)
                       : (vu8)_mm256_castsi128_si256(width == 16  ? _mm_loadu_si128(from)
                                                     : width == 8 ? _mm_loadl_epi64(from)
                                                                  : _mm_loadu_si32(from));
}

/* A masked load takes whole words, so up to three bytes are put in after it. */
INLINE vu8 load_first(const void *from, int bytes, int width) {
    (void)width;
    const int in_words = bytes & -4, odd = bytes & 3;
    const vu8 words = first_bytes(in_words);
    vu8 x = (vu8)_mm256_maskload_epi32(from, (__m256i)words);
    if (odd) {
        const u8 *last = (const u8 *)from + in_words;
        const u32 word = last[0] | last[odd / 2] << odd / 2 * 8 | last[odd - 1] << (odd - 1) * 8;
        x |= (vu8)splat(word) & (first_bytes(bytes) ^ words);
    }
    return x;
}

/* In pieces, since a masked store takes a dozen cycles on AMD's processors. Elements that are
 * stored have two bytes or more. */
INLINE void store_first(void *to, vu8 x, int bytes, int width) {
    char *at = to;
    __m128i rest = _mm256_castsi256_si128((__m256i)x);
    if (width == 32 && bytes == 32) {
        store_vector(to, x);
        return;
    }
    if (bytes & 16) {
        _mm_storeu_si128(to, rest);
        rest = _mm256_extracti128_si256((__m256i)x, 1);
        at += 16;
    }
    if (bytes & 8) {
        _mm_storel_epi64((void *)at, rest);
        rest = _mm_unpackhi_epi64(rest, rest);
        at += 8;
    }
    if (bytes & 4) {
        memcpy(at, &rest, 4);
        rest = _mm_srli_epi64(rest, 32);
        at += 4;
    }
    if (bytes & 2) {
        memcpy(at, &rest, 2);
    }
}

INLINE vu8 widened(vu8 x, int size, int wider) {
    const __m128i half = _mm256_castsi256_si128((__m256i)x);
    if (wider == 4) {
        return (vu8)(size == 1 ? _mm256_cvtepu8_epi32(half) : _mm256_cvtepu16_epi32(half));
    }
    return (vu8)(size == 1   ? _mm256_cvtepu8_epi64(half)
                 : size == 2 ? _mm256_cvtepu16_epi64(half)
                 : size == 4 ? _mm256_cvtepu32_epi64(half)
                             : (__m256i)x);
}

INLINE vf64 as_doubles(vf32 x, int half) {
    return _mm256_cvtps_pd(half ? _mm256_extractf128_ps(x, 1) : _mm256_castps256_ps128(x));
}

INLINE vu8 as_halves(vf32 x) {
    return (vu8)_mm256_castsi128_si256(_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

INLINE vu8 lesser_i64(vu8 a, vu8 b) {
    return (vu8)_mm256_blendv_pd((vf64)a, (vf64)b, (vf64)is_greater(a, b, 8));
}

INLINE vu8 greater_lanes(vu8 a, vu8 b, int size) {
    return (vu8)(size == 1   ? _mm256_max_epi8((__m256i)a, (__m256i)b)
                 : size == 2 ? _mm256_max_epi16((__m256i)a, (__m256i)b)
                 : size == 4
                     ? _mm256_max_epi32((__m256i)a, (__m256i)b)
                     : (__m256i)_mm256_blendv_pd((vf64)b, (vf64)a, (vf64)is_greater(a, b, 8)));
}

INLINE vu8 lesser_bytes(vu8 a, vu8 b) {
    return (vu8)_mm256_min_epu8((__m256i)a, (__m256i)b);
}

INLINE vu64 sums_of_bytes(vu8 x) {
    return (vu64)_mm256_sad_epu8((__m256i)x, _mm256_setzero_si256());
}

INLINE int first_equal(vu8 a, vu8 b, int size) {
    const u32 bits = (u32)_mm256_movemask_epi8((__m256i)is_equal(a, b, size));
    return (bits ? __builtin_ctz(bits) : VECTOR_BYTES) / size;
}

#endif
