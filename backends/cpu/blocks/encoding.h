/* The steps that the encoders share. An encoder finds the scales of a batch with a lane for each
 * block, then writes a code to a byte for each element, and then packs those. */
#ifndef DTCHECK_CPU_BLOCKS_ENCODING_H
#define DTCHECK_CPU_BLOCKS_ENCODING_H

#include "lanes.h"

#define ALIGNED _Alignas(VECTOR_BYTES)

INLINE vf32 pick(vi32 mask, vf32 a, vf32 b) {
    return (vf32)choose(mask, (vu32)a, (vu32)b);
}

INLINE vf32 magnitude_of(vf32 x) {
    return (vf32)((vu32)x & 0x7fffffff);
}

INLINE vi32 is_nan(vf32 x) {
    return (vi32)magnitude_of(x) > F32_INF;
}

/* NaN gives `low`. */
INLINE vf32 clamped(vf32 x, f32 low, f32 high) {
    return lesser(greater(x, splat_f32(low)), splat_f32(high));
}

INLINE vi32 truncated(vf32 x) {
    return __builtin_convertvector(x, vi32);
}

/* a / b, or 0 where b is 0. */
INLINE vf32 quotient_or_zero(vf32 a, vf32 b) {
    return (vf32)((vu32)(a / b) & (vu32)(b != 0));
}

typedef enum extreme {
    /* These pass over NaN, and count a 0 in. The first is of magnitudes. */
    LARGEST,
    HIGHEST,
    LOWEST,
    /* These compare bits as integers: of magnitudes, or else in an order that has -0 below +0, and
     * each NaN at the end that has its sign. */
    FARTHEST,
    LAST,
    FIRST
} extreme;

/* It is its own inverse. */
INLINE vf32 order_key(vf32 x) {
    return (vf32)((vu32)x ^ (vu32)((vi32)x >> 31) >> 1);
}

INLINE vf32 more_extreme(extreme kind, vf32 a, vf32 b) {
    return kind == LAST || kind == FARTHEST ? (vf32)max_i32((vi32)a, (vi32)b)
           : kind == FIRST                  ? (vf32)min_i32((vi32)a, (vi32)b)
           : kind == LOWEST                 ? lesser(a, b)
                                            : greater(a, b);
}

/* Of each of LANES runs of `length` elements. */
INLINE vf32 extremes_of(extreme kind, const f32 *x, int length) {
    const bool ordered = kind == LAST || kind == FIRST;
    const bool of_magnitudes = kind == LARGEST || kind == FARTHEST;
    vu32 square[LANES];
    for (int run = 0; run < LANES; run++) {
        vf32 found = {0};
        EACH_VECTOR(i, length) {
            vf32 next = load_floats(x + run * length + i);
            next = ordered ? order_key(next) : of_magnitudes ? magnitude_of(next) : next;
            found = kind >= FARTHEST && i == 0 ? next : more_extreme(kind, next, found);
        }
        square[run] = (vu32)found;
    }
    transpose_lanes(square);
    for (int i = LANES - 1; i > 0; i--) { /* as a tree, whose steps can overlap */
        square[(i - 1) & i] = (vu32)more_extreme(kind, (vf32)square[i], (vf32)square[(i - 1) & i]);
    }
    return ordered ? order_key((vf32)square[0]) : (vf32)square[0];
}

/* Each word is from -128 to 127. */
INLINE void store_as_bytes(u8 *to, const vi32 words[4]) {
#if defined(VECTOR_IS_PLAIN)
    for (int i = 0; i < VECTOR_BYTES; i++) {
        to[i] = (u8)((const i32 *)words)[i];
    }
#else
    vi16 first = pack_i16(words[0], words[1]), second = pack_i16(words[2], words[3]);
    store_vector(to, in_order((vu8)pack_i8(first, second)));
#endif
}

/* The first pass over a batch does too little arithmetic to hide its reads, so the last pass over
 * the one before fetches it. The address may be past the operand, which a prefetch allows. */
INLINE void fetch_from_next_batch(const f32 *x) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)((uintptr_t)x + CPU_BATCH * sizeof *x));
}

/* Fills a batch of bytes. `expression` gives the codes of the vector of elements from `at`. */
#define WRITE_CODES(codes, batch, at, expression)                                                  \
    for (int start = 0; start < CPU_BATCH; start += VECTOR_BYTES) {                                \
        vi32 words[4];                                                                             \
        for (int part = 0; part < 4; part++) {                                                     \
            const unsigned(at) = start + part * LANES;                                             \
            if (part * LANES % 16 == 0) {                                                          \
                fetch_from_next_batch((batch) + (at));                                             \
            }                                                                                      \
            words[part] = (vi32)(expression);                                                      \
        }                                                                                          \
        store_as_bytes((codes) + start, words);                                                    \
    }

/* The midpoints of ascending levels, from the second place on. */
static inline sixteen midpoints_of(const f32 levels[16]) {
    f32 midpoints[16] = {0};
    for (int i = 1; i < 16; i++) {
        midpoints[i] = (levels[i - 1] + levels[i]) / 2;
    }
    return scaled_levels(midpoints, splat_f32(1));
}

/* The index of the nearest level. Ties go down, and NaN gives 0. */
INLINE vu32 nearest_level(sixteen midpoints, vf32 x) {
    vu32 index = {0};
    for (u32 step = 8; step > 0; step /= 2) {
        index = choose(x > look_up(midpoints, index + step), index + step, index);
    }
    return index;
}

/* Fills `length` bytes with the `width` bits from bit `shift` of each code. The first `length`
 * codes get the lowest bits, the next as many the bits above, and so on. */
INLINE void pack_fields(u8 *to, const u8 *codes, int length, int shift, int width) {
    typedef u16 pairs __attribute__((vector_size(16)));
    const u16 mask = (u16)(0x101 * ((1 << width) - 1));
    for (int i = 0; i < length; i += (int)sizeof(pairs)) {
        pairs packed = {0}, next;
        for (int field = 0; field < 8 / width; field++) {
            memcpy(&next, codes + field * length + i, sizeof next);
            packed |= (next >> shift & mask) << field * width;
        }
        memcpy(to + i, &packed, sizeof packed);
    }
}

#endif
