/* The functions of vector/integer_lanes.h in AVX-512. */
#ifndef DTCHECK_CPU_INTEGER_SIMD_H
#define DTCHECK_CPU_INTEGER_SIMD_H

#include "vector/integer_lanes.h"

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

/* A lane of 64 bits is packed as two of 32, which leaves the elements in pairs. */
INLINE vu8 packed_masks(const vu8 *masks, int size) {
    if (size <= 2) {
        return size == 1 ? masks[0] : two_in_order((vu8)pack_i8((vi16)masks[0], (vi16)masks[1]));
    }
    vi32 words[4];
    UNROLLED(k, 4) {
        words[k] =
            size == 4 ? (vi32)masks[k] : (vi32)pack_i16((vi32)masks[2 * k], (vi32)masks[2 * k + 1]);
    }
    vu8 bytes = (vu8)pack_i8(pack_i16(words[0], words[1]), pack_i16(words[2], words[3]));
    const vu16 pairs = {0, 8,  16, 24, 1, 9,  17, 25, 2, 10, 18, 26, 3, 11, 19, 27,
                        4, 12, 20, 28, 5, 13, 21, 29, 6, 14, 22, 30, 7, 15, 23, 31};
    return size == 4 ? in_order(bytes)
                     : (vu8)_mm512_permutexvar_epi16((__m512i)pairs, (__m512i)bytes);
}

#endif
