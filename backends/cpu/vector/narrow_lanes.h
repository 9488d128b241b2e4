/* More functions of vectors, for casts and for narrow floats. Each instruction set's narrow_simd.h
 * defines them. */
#ifndef DTCHECK_CPU_VECTOR_NARROW_LANES_H
#define DTCHECK_CPU_VECTOR_NARROW_LANES_H

#include "simd.h"

/* Each byte of `index` picks, by its low four bits, one of the 16 bytes that `table` repeats. It
 * gives 0 if its top bit is set. */
INLINE vu8 by_nibble(vu8 table, vu8 index);

/* The first or second half of a vector, as f64. */
INLINE vf64 as_doubles(vf32 values, int half);

/* The low half of each lane of `low`, with the high half of that of `high`. */
INLINE vu16 joined_halves(vu32 low, vu32 high);

/* The low and the high halves of the lanes, in the order of pack_i16. */
INLINE void split_halves(vu32 first, vu32 second, vu16 *low, vu16 *high);
INLINE vu16 pack_u16(vi32 first, vi32 second);

/* For elements of 4 or 8 bytes: every second one; and half of them, each followed by a zero. */
INLINE vu8 even_elements(vu8 first, vu8 second, int size);
INLINE vu8 spaced_elements(vu8 elements, int half, int size);

/* These truncate. Out of range or NaN, an i32 is the saturated one or else INT32_MIN, and a wide
 * integer is open. The unsigned ones take no negative value. */
INLINE vi32 floats_to_i32(vf32 values);
INLINE vi32 doubles_to_i32(vf64 first, vf64 second);
INLINE vu32 floats_to_u32(vf32 values);
INLINE vu32 doubles_to_u32(vf64 first, vf64 second);
INLINE vu64 doubles_to_wide(vf64 values, bool is_signed);
INLINE vu64 modest_doubles_to_wide(vf64 values); /* within 2^51 of zero */

INLINE vf32 root_f32(vf32 values);
INLINE vf32 whole_f32(vf32 values, dt_op op); /* floor, ceil, trunc or round */

/* `values`, negated where `signs` is negative. A value must be 0 where its sign is. */
INLINE vi8 signed_as_i8(vi8 values, vi8 signs);
INLINE vi16 signed_as_i16(vi16 values, vi16 signs);

/* These saturate. */
INLINE vi8 saturated_sum_i8(vi8 a, vi8 b);
INLINE vi8 saturated_difference_i8(vi8 a, vi8 b);
INLINE vu8 saturated_sum_u8(vu8 a, vu8 b);
INLINE vu8 excess_u8(vu8 a, vu8 b); /* a - b */
INLINE vu16 excess_u16(vu16 a, vu16 b);

INLINE vu8 mean_u8(vu8 a, vu8 b); /* rounded up */
INLINE vu8 lesser_u8(vu8 a, vu8 b);
INLINE vi8 lesser_i8(vi8 a, vi8 b);
INLINE vi8 greater_i8(vi8 a, vi8 b);
INLINE vi16 lesser_i16(vi16 a, vi16 b);
INLINE vi16 greater_i16(vi16 a, vi16 b);

/* X(name, type, the x86 intrinsic, that of NEON, its type): those that are one instruction */
#define NARROW_LANE_FUNCTIONS(X)                                                                   \
    X(saturated_sum_i8, vi8, adds_epi8, vqaddq_s8, int8x16_t)                                      \
    X(saturated_difference_i8, vi8, subs_epi8, vqsubq_s8, int8x16_t)                               \
    X(saturated_sum_u8, vu8, adds_epu8, vqaddq_u8, uint8x16_t)                                     \
    X(excess_u8, vu8, subs_epu8, vqsubq_u8, uint8x16_t)                                            \
    X(excess_u16, vu16, subs_epu16, vqsubq_u16, uint16x8_t)                                        \
    X(mean_u8, vu8, avg_epu8, vrhaddq_u8, uint8x16_t)                                              \
    X(lesser_u8, vu8, min_epu8, vminq_u8, uint8x16_t)                                              \
    X(lesser_i8, vi8, min_epi8, vminq_s8, int8x16_t)                                               \
    X(greater_i8, vi8, max_epi8, vmaxq_s8, int8x16_t)                                              \
    X(lesser_i16, vi16, min_epi16, vminq_s16, int16x8_t)                                           \
    X(greater_i16, vi16, max_epi16, vmaxq_s16, int16x8_t)

#include "narrow_simd.h"

#endif
