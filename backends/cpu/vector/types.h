/* Vectors of VECTOR_BYTES, on which C's operators work lane by lane, and the few functions that
 * each instruction set's simd.h adds for what those cannot say. */
#ifndef DTCHECK_CPU_VECTOR_TYPES_H
#define DTCHECK_CPU_VECTOR_TYPES_H

#include "portable/loops.h"

typedef i8 vi8 __attribute__((vector_size(VECTOR_BYTES)));
typedef u8 vu8 __attribute__((vector_size(VECTOR_BYTES)));
typedef i16 vi16 __attribute__((vector_size(VECTOR_BYTES)));
typedef u16 vu16 __attribute__((vector_size(VECTOR_BYTES)));
typedef i32 vi32 __attribute__((vector_size(VECTOR_BYTES)));
typedef u32 vu32 __attribute__((vector_size(VECTOR_BYTES)));
typedef u64 vu64 __attribute__((vector_size(VECTOR_BYTES)));
typedef f32 vf32 __attribute__((vector_size(VECTOR_BYTES)));
typedef f64 vf64 __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES = VECTOR_BYTES / 4 };

INLINE vu8 load_vector(const void *from) {
    vu8 vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

INLINE void store_vector(void *to, vu8 vector) {
    memcpy(to, &vector, sizeof vector);
}

/* Hides where a vector came from. Otherwise GCC 12 loads it again for each use, keeps a total in a
 * register for each type that it is read as, or turns a loop of copies into memcpy. */
INLINE vu8 held(vu8 x) {
#if defined(VECTOR_REGISTER)
    __asm__("" : "+" VECTOR_REGISTER(x));
#endif
    return x;
}

INLINE u64 unsigned_at(const void *element, int size) {
    u64 value = 0;
    memcpy(&value, element, size);
    return value;
}

INLINE vu32 splat(u32 value) {
    return (vu32){0} + value;
}

/* `a` where the mask is all ones, and `b` where it is zero. */
INLINE vu32 choose(vi32 mask, vu32 a, vu32 b) {
    return ((vu32)mask & a) | (~(vu32)mask & b);
}

/* The vector `x` with each lane and the one `distance` away exchanged, for a power of two. */
#define SWAPPED_LANES(x, distance)                                                                 \
    __extension__({                                                                                \
        __typeof__(x) swapped;                                                                     \
        UNROLLED(lane, (int)(sizeof(x) / sizeof(x)[0])) {                                          \
            swapped[lane] = (x)[lane ^ (distance)];                                                \
        }                                                                                          \
        swapped;                                                                                   \
    })

/* Loads that widen each element to a lane. */
INLINE vf32 load_halves(const u16 *from);
INLINE vf64 load_as_doubles(const f32 *from);
INLINE vu32 load_u16_lanes(const u16 *from);
INLINE vu32 load_u8_lanes(const u8 *from);
INLINE vi32 load_i8_lanes(const u8 *from);
INLINE vu16 load_u8_half_lanes(const u8 *from);

/* The first and second half of a vector of f16, as f32. */
INLINE vf32 first_halves(vu16 halves);
INLINE vf32 second_halves(vu16 halves);

/* These round to nearest even. */
INLINE void store_halves(u16 *to, vf32 values);
INLINE vf32 narrow_doubles(vf64 first, vf64 second);
INLINE vi32 round_to_i32(vf32 values);

/* The high 16 bits of each lane, in order. */
INLINE vu16 high_halves(vu32 first, vu32 second);

/* These saturate. The order of their lanes is the instruction set's own, until `in_order` has
 * been applied to the bytes packed from four vectors of words, or `two_in_order` to those from two
 * of half words. */
INLINE vi16 pack_i16(vi32 first, vi32 second);
INLINE vi8 pack_i8(vi16 first, vi16 second);
INLINE vu8 pack_u8(vi16 first, vi16 second);
INLINE vu8 in_order(vu8 packed);
INLINE vu8 two_in_order(vu8 packed);

/* Each lane's two signed halves times those of `weights`, added. */
INLINE vi32 weigh_halves(vu32 values, vu32 weights);

INLINE vu8 max_u8(vu8 a, vu8 b);
INLINE vu16 min_u16(vu16 a, vu16 b);
INLINE vu16 max_u16(vu16 a, vu16 b);
INLINE vi32 min_i32(vi32 a, vi32 b);
INLINE vi32 max_i32(vi32 a, vi32 b);
INLINE vu32 min_u32(vu32 a, vu32 b);
INLINE vu32 max_u32(vu32 a, vu32 b);

/* The result is NaN if `b` is, and is open if only `a` is. */
INLINE vf32 min_f32(vf32 a, vf32 b);
INLINE vf32 max_f32(vf32 a, vf32 b);
INLINE vf64 min_f64(vf64 a, vf64 b);
INLINE vf64 max_f64(vf64 a, vf64 b);

INLINE vf32 limit_magnitude(vf32 values, vf32 limit); /* min(|values|, limit); not for NaN */

INLINE vf32 multiply_add(vf32 a, vf32 b, vf32 c);

/* The sum of a vector's lanes. */
INLINE f32 sum_f32_lanes(vf32 values);
INLINE u32 sum_u32_lanes(vu32 values);

/* Lane i of the results, taken in order, gets element i of each input, the first lowest. */
INLINE void zip_u16(const vu8 rows[2], vu32 lanes[2]);
INLINE void zip_u8(const vu8 rows[4], vu32 lanes[4]);

INLINE void transpose_lanes(vu32 square[LANES]);

INLINE bool any(vi8 mask); /* of the result of a comparison */
INLINE bool any_zero(vu32 values);
INLINE bool any_nan(vf32 a, vf32 b, vf32 c, vf32 d);

/* Stores to an aligned address, past the caches if CAN_STREAM. */
INLINE void stream_vector(void *to, vu8 vector);

/* add_dot_products(sums, a, b) may need an extension, for which dot.c alone is compiled. It adds to
 * each lane the four products of its bytes in `a` and in `b`. Those of `b` are signed, and those of
 * `a` if DOT_IS_SIGNED. */

/* The registers hold a tile of sums, of TILE_ROWS by TILE_VECTORS, beside its factors. */

#endif
