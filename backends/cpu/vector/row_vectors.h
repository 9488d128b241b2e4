/* What the kernels of rows do with one vector, and the few functions that each instruction set's
 * row_simd.h adds for that. Sizes and widths count bytes, and are constants. */
#ifndef DTCHECK_CPU_VECTOR_ROW_VECTORS_H
#define DTCHECK_CPU_VECTOR_ROW_VECTORS_H

#include "rows/row_kernels.h"
#include "simd.h"

typedef i64 vi64 __attribute__((vector_size(VECTOR_BYTES)));

/* The first `width` bytes of a vector, which are all, a half, a quarter or an eighth of it. The
 * other bytes are open. */
INLINE vu8 load_low(const void *from, int width);

/* These touch only `bytes` of memory, from 1 to `width`. The rest of the width is loaded as 0. */
INLINE vu8 load_first(const void *from, int bytes, int width);
INLINE void store_first(void *to, vu8 x, int bytes, int width);

/* The first lanes of `size`, as unsigned lanes of `wider`, which is 4 or 8. */
INLINE vu8 widened(vu8 x, int size, int wider);

/* The first or the second half of the lanes. */
INLINE vf64 as_doubles(vf32 x, int half);

INLINE vu8 greater_lanes(vu8 a, vu8 b, int size); /* the maximum of signed lanes */
INLINE vu8 lesser_bytes(vu8 a, vu8 b);            /* unsigned */
INLINE vu8 lesser_i64(vu8 a, vu8 b);
INLINE vu64 sums_of_bytes(vu8 x);

/* The first lane in which they are equal, or else the count of lanes. */
INLINE int first_equal(vu8 a, vu8 b, int size);

/* as_halves(x), which `baseline` lacks, rounds to f16 in the first half of a vector. */

/* All ones in the first `bytes` bytes. */
INLINE vu8 first_bytes(int bytes) {
    static const u64 ones[2 * CPU_LINE / 8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                               UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    return load_vector((const char *)ones + CPU_LINE - bytes);
}

INLINE vu8 repeated(u64 bits, int size) {
    return size == 1   ? (vu8){0} + (u8)bits
           : size == 2 ? (vu8)((vu16){0} + (u16)bits)
           : size == 4 ? (vu8)splat((u32)bits)
                       : (vu8)((vu64){0} + bits);
}

INLINE u64 sign_bit_of(int size) {
    return (u64)1 << (8 * size - 1);
}

/* All ones in the signed lanes where a > b. */
INLINE vu8 is_greater(vu8 a, vu8 b, int size) {
    return size == 1   ? (vu8)((vi8)a > (vi8)b)
           : size == 2 ? (vu8)((vi16)a > (vi16)b)
           : size == 4 ? (vu8)((vi32)a > (vi32)b)
                       : (vu8)((vi64)a > (vi64)b);
}

INLINE vu8 is_equal(vu8 a, vu8 b, int size) {
    return size == 1   ? (vu8)(a == b)
           : size == 2 ? (vu8)((vu16)a == (vu16)b)
           : size == 4 ? (vu8)((vu32)a == (vu32)b)
                       : (vu8)((vu64)a == (vu64)b);
}

INLINE vu8 choose_bytes(vu8 mask, vu8 a, vu8 b) {
    return (vu8)choose((vi32)mask, (vu32)a, (vu32)b);
}

/* The first `bytes` bytes are those that follow them in x. `bytes` is a power of two. */
INLINE vu8 moved_down(vu8 x, int bytes) {
    return bytes < 4 ? (vu8)((vu32)x >> 8 * bytes) : (vu8)SWAPPED_LANES((vu32)x, bytes / 4);
}

#endif
