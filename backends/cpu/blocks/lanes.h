/* What the kernels of the block formats share. They are written once on vector types, and compiled
 * for every instruction set, `baseline` included. */
#ifndef DTCHECK_CPU_BLOCKS_LANES_H
#define DTCHECK_CPU_BLOCKS_LANES_H

#include "simd.h"

/* Sixteen floats, in as many vectors as they take. */
typedef struct sixteen {
    vf32 part[16 / LANES];
} sixteen;

/* Each instruction set's block_simd.h defines these. */
INLINE vf32 look_up(sixteen table, vu32 index); /* by the low four bits */
INLINE vf32 splat_half(u16 half);
INLINE vf32 greater(vf32 a, vf32 b); /* a > b ? a : b, and so b if a is NaN */
INLINE vf32 lesser(vf32 a, vf32 b);

#include "block_simd.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name */
#define EACH_VECTOR(index, count) for (int index = 0; index < (count); index += LANES)

static const f32 iq4_levels[16] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                   1,    13,   25,  38,  53,  69,  89,  113};

/* Twice the values of f4e2m1, but with no -0. */
static const f32 mxfp4_levels[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

/* clang-format off */
static const f32 nf4_levels[16] = {
    -1, -0.6961928009986877f, -0.5250730514526367f, -0.39491748809814453f, -0.28444138169288635f,
    -0.18477343022823334f, -0.09105003625154495f, 0, 0.07958029955625534f, 0.16093020141124725f,
    0.24611230194568634f, 0.33791524171829224f, 0.44070982933044434f, 0.5626170039176941f,
    0.7229568362236023f, 1};
/* clang-format on */

INLINE vf32 load_floats(const f32 *from) {
    return (vf32)load_vector(from);
}

INLINE void store_floats(f32 *to, vf32 values) {
    store_vector(to, (vu8)values);
}

INLINE vf32 splat_f32(f32 value) {
    return (vf32)splat(f32_bits(value));
}

INLINE vf32 as_floats(vu32 integers) {
    return __builtin_convertvector((vi32)integers, vf32);
}

INLINE sixteen scaled_levels(const f32 levels[16], vf32 scale) {
    sixteen table;
    EACH_VECTOR(i, 16) {
        table.part[i / LANES] = load_floats(levels + i) * scale;
    }
    return table;
}

INLINE u32 word_at(const u8 *from) {
    u32 word;
    memcpy(&word, from, sizeof word);
    return word;
}

#endif
