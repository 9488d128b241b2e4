/* The functions of vector/integer_lanes.h in AVX-512. */
#ifndef DTCHECK_CPU_INTEGER_SIMD_H
#define DTCHECK_CPU_INTEGER_SIMD_H

#include "vector/packed_masks.h"

enum { LEAST_SHIFTED_SIZE = 2 };

INLINE vu16 high_product_u16(vu16 a, vu16 b) {
    return (vu16)_mm512_mulhi_epu16((__m512i)a, (__m512i)b);
}

INLINE vu64 product_of_low_words(vu64 a, vu64 b) {
    return (vu64)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

INLINE bool has_bits(vu8 vector) {
    return _mm512_test_epi64_mask((__m512i)vector, (__m512i)vector) != 0;
}

INLINE vu8 picked_by_sign(vu8 signs, vu8 then, vu8 otherwise) {
    return (vu8)_mm512_mask_mov_epi8((__m512i)otherwise, _mm512_movepi8_mask((__m512i)signs),
                                     (__m512i)then);
}

INLINE vu8 shifted_lanes(vu8 a, vu8 counts, bool left, int size) {
    const __m512i x = (__m512i)a, n = (__m512i)counts;
    return (vu8)(size == 2   ? left ? _mm512_sllv_epi16(x, n) : _mm512_srlv_epi16(x, n)
                   : size == 4 ? left ? _mm512_sllv_epi32(x, n) : _mm512_srlv_epi32(x, n)
                   : left ? _mm512_sllv_epi64(x, n)
                             : _mm512_srlv_epi64(x, n));
}

INLINE vu8 pairs_in_order(vu8 bytes) {
    const vu16 pairs = {0, 8,  16, 24, 1, 9,  17, 25, 2, 10, 18, 26, 3, 11, 19, 27,
                        4, 12, 20, 28, 5, 13, 21, 29, 6, 14, 22, 30, 7, 15, 23, 31};
    return (vu8)_mm512_permutexvar_epi16((__m512i)pairs, (__m512i)bytes);
}

#endif
