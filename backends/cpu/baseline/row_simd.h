/* The functions of vector/row_vectors.h in C alone, for vectors of 16 bytes. */
#ifndef DTCHECK_CPU_PLAIN_ROW_SIMD_H
#define DTCHECK_CPU_PLAIN_ROW_SIMD_H

#include "vector/row_vectors.h"

INLINE vu8 load_low(const void *from, int width) {
    vu64 x = {0};
    u64 first = 0;
    memcpy(&first, from, MIN(width, 8));
    x[0] = first;
    return width == VECTOR_BYTES ? load_vector(from) : (vu8)x;
}

INLINE vu8 load_first(const void *from, int bytes, int width) {
    (void)width;
    vu8 x = {0};
    memcpy(&x, from, bytes);
    return x;
}

INLINE void store_first(void *to, vu8 x, int bytes, int width) {
    (void)width;
    memcpy(to, &x, bytes);
}

INLINE u32 unsigned_lane(vu8 x, int size, int lane) {
    return size == 1 ? x[lane] : size == 2 ? ((vu16)x)[lane] : ((vu32)x)[lane];
}

INLINE vu8 widened(vu8 x, int size, int wider) {
    const u32 a = unsigned_lane(x, size, 0), b = unsigned_lane(x, size, 1);
    return size == 8    ? x
           : wider == 8 ? (vu8)(vu64){a, b}
                        : (vu8)(vu32){a, b, unsigned_lane(x, size, 2), unsigned_lane(x, size, 3)};
}

INLINE vf64 as_doubles(vf32 x, int half) {
    return (vf64){x[2 * half], x[2 * half + 1]};
}

INLINE vu8 lesser_i64(vu8 a, vu8 b) {
    return choose_bytes(is_greater(a, b, 8), b, a);
}

INLINE vu8 greater_lanes(vu8 a, vu8 b, int size) {
    return choose_bytes(is_greater(a, b, size), a, b);
}

INLINE vu8 lesser_bytes(vu8 a, vu8 b) {
    return choose_bytes((vu8)(a < b), a, b);
}

INLINE vu64 sums_of_bytes(vu8 x) {
    const vu16 pairs = ((vu16)x & 0xff) + ((vu16)x >> 8);
    const vu32 fours = ((vu32)pairs & 0xffff) + ((vu32)pairs >> 16);
    return ((vu64)fours & UINT32_MAX) + ((vu64)fours >> 32);
}

INLINE int first_equal(vu8 a, vu8 b, int size) {
    const vu64 equal = (vu64)is_equal(a, b, size);
    const int bit = equal[0]   ? __builtin_ctzll(equal[0])
                    : equal[1] ? 64 + __builtin_ctzll(equal[1])
                               : 128;
    return bit / 8 / size;
}

#endif
