/* Vectors of integers whose `size` in bytes is a constant argument, so that one function serves
 * every width. Arithmetic wraps, and a comparison gives lanes of all ones or zeros. */
#ifndef DTCHECK_CPU_VECTOR_INTEGER_LANES_H
#define DTCHECK_CPU_VECTOR_INTEGER_LANES_H

#include "simd.h"

typedef i64 vi64 __attribute__((vector_size(VECTOR_BYTES)));

/* Each instruction set's integer_simd.h has the next functions. */
INLINE vu16 high_product_u16(vu16 a, vu16 b);
INLINE vu64 product_of_low_words(vu64 a, vu64 b);
INLINE bool has_bits(vu8 vector);

/* Each byte of `then` where that of `signs` has its top bit, and of `otherwise` elsewhere. */
INLINE vu8 picked_by_sign(vu8 signs, vu8 then, vu8 otherwise);

/* Shifts each lane by its own count, and gives 0 for the width or more. The size is at least
 * LEAST_SHIFTED_SIZE. */
INLINE vu8 shifted_lanes(vu8 a, vu8 counts, bool left, int size);

/* A byte for each lane of `size` vectors of masks, in order. */
INLINE vu8 packed_masks(const vu8 *masks, int size);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are an operator and part of a type */
#define BY_SIZE(name, sign, operator)                                                              \
    INLINE vu8 name(vu8 a, vu8 b, int size) {                                                      \
        return size == 1   ? (vu8)((v##sign##8)a operator(v##sign##8) b)                           \
               : size == 2 ? (vu8)((v##sign##16)a operator(v##sign##16) b)                         \
               : size == 4 ? (vu8)((v##sign##32)a operator(v##sign##32) b)                         \
                           : (vu8)((v##sign##64)a operator(v##sign##64) b);                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

BY_SIZE(plus, u, +)
BY_SIZE(minus, u, -)
BY_SIZE(plain_product, u, *)
BY_SIZE(is_equal, u, ==)
BY_SIZE(is_less, i, <)
BY_SIZE(is_below, u, <)

#define NO_BITS ((vu8){0})

INLINE u64 all_ones(int size) {
    return UINT64_MAX >> (64 - 8 * size);
}

/* The low bytes of `value` in every lane. */
INLINE vu8 each(u64 value, int size) {
    return (vu8)((vu64){0} + (value & all_ones(size)) * (UINT64_MAX / all_ones(size)));
}

INLINE vu8 is_negative(vu8 a, int size) {
    return is_less(a, NO_BITS, size);
}

INLINE vu8 negated_where(vu8 mask, vu8 a, int size) {
    return minus(a ^ mask, mask, size);
}

INLINE vu8 picked(vu8 mask, vu8 then, vu8 otherwise) {
    return (mask & then) | (~mask & otherwise);
}

/* x86 multiplies no bytes, so the even and the odd ones go apart. */
INLINE vu8 times(vu8 a, vu8 b, int size) {
    const vu16 x = (vu16)a, y = (vu16)b;
    return size == 1 ? (vu8)((x * y & 0xff) | (x >> 8) * (y & 0xff00)) : plain_product(a, b, size);
}

/* These shift every lane by one count, which is less than the width, and fill with zeros. */
INLINE vu8 all_left(vu8 a, int count, int size) {
    return size == 1   ? (vu8)((vu16)a << count) & each(0xff << count, 1)
           : size == 2 ? (vu8)((vu16)a << count)
           : size == 4 ? (vu8)((vu32)a << count)
                       : (vu8)((vu64)a << count);
}

INLINE vu8 all_right(vu8 a, int count, int size) {
    return size == 1   ? (vu8)((vu16)a >> count) & each(0xff >> count, 1)
           : size == 2 ? (vu8)((vu16)a >> count)
           : size == 4 ? (vu8)((vu32)a >> count)
                       : (vu8)((vu64)a >> count);
}

#endif
