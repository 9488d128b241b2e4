/* The functions of vector/integer_lanes.h in C alone. They serve NEON too. */
#ifndef DTCHECK_CPU_INTEGER_SIMD_H
#define DTCHECK_CPU_INTEGER_SIMD_H

#include "vector/integer_lanes.h"

enum { LEAST_SHIFTED_SIZE = 4 };

INLINE vu16 high_product_u16(vu16 a, vu16 b) {
    UNROLLED(lane, VECTOR_BYTES / 2) {
        a[lane] = (u16)((u32)a[lane] * b[lane] >> 16);
    }
    return a;
}

INLINE vu64 product_of_low_words(vu64 a, vu64 b) {
    return (a & UINT32_MAX) * (b & UINT32_MAX);
}

INLINE bool has_bits(vu8 vector) {
    return (((vu64)vector)[0] | ((vu64)vector)[1]) != 0;
}

INLINE vu8 picked_by_sign(vu8 signs, vu8 then, vu8 otherwise) {
    return picked(is_negative(signs, 1), then, otherwise);
}

INLINE vu8 shifted_lanes(vu8 a, vu8 counts, bool left, int size) {
    const vu8 n = counts & each(8 * size - 1, size);
    return is_equal(n, counts, size) &
           (size == 4 ? (vu8)(left ? (vu32)a << (vu32)n : (vu32)a >> (vu32)n)
                      : (vu8)(left ? (vu64)a << (vu64)n : (vu64)a >> (vu64)n));
}

INLINE vu8 even_bytes(vu8 first, vu8 second) {
#if defined(__clang__)
    return __builtin_shufflevector(first, second, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26,
                                   28, 30);
#else
    return __builtin_shuffle(first, second,
                             (vu8){0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30});
#endif
}

INLINE vu8 packed_four(const vu8 *masks) {
    return even_bytes(even_bytes(masks[0], masks[1]), even_bytes(masks[2], masks[3]));
}

INLINE vu8 packed_masks(const vu8 *masks, int size) {
    return size == 1   ? masks[0]
           : size == 2 ? even_bytes(masks[0], masks[1])
           : size == 4 ? packed_four(masks)
                       : even_bytes(packed_four(masks), packed_four(masks + 4));
}

#endif
