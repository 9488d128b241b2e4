/* The functions of vector/integer_lanes.h in AVX2. */
#ifndef DTCHECK_CPU_INTEGER_SIMD_H
#define DTCHECK_CPU_INTEGER_SIMD_H

#include "vector/packed_masks.h"

enum { LEAST_SHIFTED_SIZE = 4 };

INLINE vu16 high_product_u16(vu16 a, vu16 b) {
    return (vu16)_mm256_mulhi_epu16((__m256i)a, (__m256i)b);
}

INLINE vu64 product_of_low_words(vu64 a, vu64 b) {
    return (vu64)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

INLINE bool has_bits(vu8 vector) {
    return !_mm256_testz_si256((__m256i)vector, (__m256i)vector);
}

INLINE vu8 picked_by_sign(vu8 signs, vu8 then, vu8 otherwise) {
    return (vu8)_mm256_blendv_epi8((__m256i)otherwise, (__m256i)then, (__m256i)signs);
}

INLINE vu8 shifted_lanes(vu8 a, vu8 counts, bool left, int size) {
    const __m256i x = (__m256i)a, n = (__m256i)counts;
    return (vu8)(size == 4 ? left ? _mm256_sllv_epi32(x, n) : _mm256_srlv_epi32(x, n)
                 : left ? _mm256_sllv_epi64(x, n)
                           : _mm256_srlv_epi64(x, n));
}

INLINE vu8 pairs_in_order(vu8 bytes) {
    const vu8 pairs = {0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15,
                       0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15};
    return (vu8)_mm256_shuffle_epi8((__m256i)two_in_order(bytes), (__m256i)pairs);
}

#endif
