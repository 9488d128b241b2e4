/* The weights of one step of each format, as byte codes and f32 scales. */
#ifndef DTCHECK_CPU_BLOCK_PRODUCTS_UNPACKING_H
#define DTCHECK_CPU_BLOCK_PRODUCTS_UNPACKING_H

#include "groups.h"

/* A weight is scale * (code - offset) + minimum. The first vector has the first 16 codes of each
 * group, so each lane has eight codes with one scale. Where scales are for 16 weights,
 * `pair_halves` keeps that true. */
typedef struct weights {
    vu8 codes[2];
    vf32 scale, minimum;
} weights;

typedef struct traits {
    int offset;
    bool has_minimum, has_halves, has_signed_codes;
} traits;

INLINE traits traits_of(dt_block_format format) {
    enum { WIDE = TAKES_WIDE_CODES ? 128 : 0 };
    static const traits rows[DT_BLOCK_FORMAT_END] = {
        [DT_BLOCK_Q4_0] = {.offset = 8},
        [DT_BLOCK_Q4_1] = {.has_minimum = true},
        [DT_BLOCK_Q5_0] = {.offset = 16},
        [DT_BLOCK_Q5_1] = {.has_minimum = true},
        [DT_BLOCK_Q8_0] = {.offset = WIDE, .has_signed_codes = !WIDE},
        [DT_BLOCK_Q2_K] = {.has_minimum = true, .has_halves = true},
        [DT_BLOCK_Q3_K] = {.offset = 4, .has_halves = true},
        [DT_BLOCK_Q4_K] = {.has_minimum = true},
        [DT_BLOCK_Q5_K] = {.has_minimum = true},
        [DT_BLOCK_Q6_K] = {.offset = 32, .has_halves = true},
        [DT_BLOCK_IQ4_NL] = {.offset = WIDE, .has_signed_codes = !WIDE},
        [DT_BLOCK_MXFP4] = {.offset = 12}};
    return rows[format];
}

INLINE vu8 shifted(vu8 bytes, by_group bits) {
    return (vu8)((vu32)bytes >> in_lanes(bits));
}

/* Formats whose block is one group. */

INLINE void read_nibbles(weights *w, const u8 *from, int stride) {
    const vu8 bytes = gather_groups(from, BY_GROUP(0, g * stride));
    w->codes[0] = bytes & 15;
    w->codes[1] = (vu8)((vu32)bytes >> 4) & 15;
}

INLINE void add_fifth_bits(weights *w, const u8 *from, int stride) {
    const vu8 heads = gather_groups(from, BY_GROUP(0, g * stride));
    const vu8 bits = (vu8)((vu64){0} + 0x8040201008040201);
    const vu8 index = in_every_group(_mm_set_epi64x(0x0101010101010101, 0));
    UNROLLED(i, 2) {
        w->codes[i] = add_where_set(w->codes[i], pick_bytes(heads, index + (u8)(2 * i)), bits, 16);
    }
}

INLINE void look_up_codes(weights *w, __m128i levels, int offset) {
    UNROLLED(i, 2) {
        w->codes[i] = pick_bytes(in_every_group(levels) + (u8)offset, w->codes[i]);
    }
}

/* 2^(e - 128) of the first byte e of each block. That of the two least bytes is subnormal. */
INLINE vf32 gather_powers(const u8 *from, int stride) {
    const vu32 words = pick_lanes((vu32)load_vector(from), in_lanes(BY_GROUP(0, g * stride / 4)));
    const vu32 e = words >> in_lanes(BY_GROUP(0, g * stride % 4 * 8)) & 255;
    return (vf32)max_i32((vi32)((e - 1) << 23), (vi32)((e + 1) << 21));
}

INLINE weights read_small_blocks(dt_block_format format, const u8 *from) {
    const int stride = dt_block_of(format)->bytes;
    const traits how = traits_of(format);
    weights w = {0};
    w.scale =
        format == DT_BLOCK_MXFP4 ? gather_powers(from, stride) : gather_halves(from, stride, 0);
    if (how.has_minimum) {
        w.minimum = gather_halves(from, stride, 2);
    }
    if (format == DT_BLOCK_Q8_0) {
        UNROLLED(i, 2) {
            w.codes[i] = gather_groups(from + 2 + 16 * i, BY_GROUP(0, g * stride)) ^ (u8)how.offset;
        }
        return w;
    }
    read_nibbles(&w, from + stride - 16, stride);
    if (format == DT_BLOCK_Q5_0 || format == DT_BLOCK_Q5_1) {
        add_fifth_bits(&w, from + stride - 20, stride);
    } else if (format == DT_BLOCK_IQ4_NL) {
        look_up_codes(
            &w,
            _mm_setr_epi8(-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113),
            how.offset);
    } else if (format == DT_BLOCK_MXFP4) {
        look_up_codes(&w, _mm_setr_epi8(0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12),
                      how.offset);
    }
    return w;
}

/* The K formats, whose block is eight groups. */

INLINE vf32 half_at(const u8 *from) {
    u16 half;
    memcpy(&half, from, sizeof half);
    return splat_half(half);
}

typedef u32 four_words __attribute__((vector_size(16)));
#define WORDS(words, a, b, c, d)                                                                   \
    ((four_words)_mm_shuffle_epi32((__m128i)(words), _MM_SHUFFLE(d, c, b, a)))

/* Signed bytes: 16 scales and 16 minimums; or in the first, 8 of each. The minimum is negated. */
typedef struct stored_scales {
    __m128i first, second;
    vf32 scale, minimum;
} stored_scales;

INLINE stored_scales read_stored_scales(dt_block_format format, const u8 *block) {
    const u32 nibbles = 0x0f0f0f0f, high_pair = 0x30303030, six = nibbles | high_pair;
    if (format == DT_BLOCK_Q2_K) {
        const four_words both = (four_words)sixteen_bytes(block);
        return (stored_scales){(__m128i)(both & nibbles), (__m128i)(both >> 4 & nibbles),
                               half_at(block + 80), -half_at(block + 82)};
    }
    if (format == DT_BLOCK_Q3_K) { /* the load ends with the scales' last byte */
        const four_words words = (four_words)sixteen_bytes(block + 92);
        const four_words low = WORDS(words, 1, 2, 1, 2) >> (four_words){0, 0, 4, 4} & nibbles;
        const four_words high =
            (WORDS(words, 3, 3, 3, 3) >> (four_words){0, 2, 4, 6}) << 4 & high_pair;
        return (stored_scales){.first = _mm_sub_epi8((__m128i)(low | high), _mm_set1_epi8(32)),
                               .scale = half_at(block + 108)};
    }
    if (format == DT_BLOCK_Q6_K) {
        return (stored_scales){.first = sixteen_bytes(block + 192), .scale = half_at(block + 208)};
    }
    const four_words words = (four_words)sixteen_bytes(block);
    const four_words low = WORDS(words, 1, 3, 2, 3) >> (four_words){0, 0, 0, 4} &
                           (four_words){six, nibbles, six, nibbles};
    const four_words high =
        WORDS(words, 1, 1, 2, 2) >> 2 & (four_words){0, high_pair, 0, high_pair};
    return (stored_scales){
        .first = (__m128i)(low | high), .scale = half_at(block), .minimum = -half_at(block + 2)};
}

/* 16 of the codes of each group from `first` on; `block` has moved on by 16 for the others. */
INLINE vu8 read_codes(dt_block_format format, const u8 *block, int first) {
    const by_group plane = BY_GROUP(first, (int)(0x01010101U << g % 8)), start = {{0}};
    const by_group pairs_at = BY_GROUP(first, g / 4 * 32), pair = BY_GROUP(first, g % 4 * 2);
    if (format == DT_BLOCK_Q2_K) {
        return shifted(gather_groups(block + 16, pairs_at), pair) & 3;
    }
    if (format == DT_BLOCK_Q3_K) {
        return add_where_set(shifted(gather_groups(block + 32, pairs_at), pair) & 3,
                             gather_groups(block, start), (vu8)in_lanes(plane), 4);
    }
    if (format == DT_BLOCK_Q6_K) {
        const vu8 low = shifted(gather_groups(block, BY_GROUP(first, g / 4 * 64 + g % 2 * 32)),
                                BY_GROUP(first, g / 2 % 2 * 4));
        const vu32 high = (vu32)shifted(gather_groups(block + 128, pairs_at), pair) << 4;
        return (low & 15) | ((vu8)high & 48);
    }
    const vu8 bytes =
        gather_groups(block + (format == DT_BLOCK_Q4_K ? 16 : 48), BY_GROUP(first, g / 2 * 32));
    const vu8 low = shifted(bytes, BY_GROUP(first, g % 2 * 4)) & 15;
    return format == DT_BLOCK_Q4_K
               ? low
               : add_where_set(low, gather_groups(block + 16, start), (vu8)in_lanes(plane), 16);
}

/* AVX2 takes these formats in whole_blocks.h. */
#if VECTOR_BYTES == 64

/* With eight of each, the minimums follow the scales in the first table. */
typedef struct block_scales {
    vf32 scales, minimums;
} block_scales;

/* Signed bytes: eight times `first`, and eight times `second`. */
INLINE vf32 scaled_bytes(__m128i bytes, vf32 first, vf32 second) {
    return as_floats((vu32)_mm512_cvtepi8_epi32(bytes)) * _mm512_mask_mov_ps(first, 0xff00, second);
}

INLINE block_scales read_block_scales(dt_block_format format, const u8 *block) {
    const stored_scales stored = read_stored_scales(format, block);
    const vf32 later = traits_of(format).has_halves ? stored.scale : stored.minimum;
    return (block_scales){scaled_bytes(stored.first, stored.scale, later),
                          scaled_bytes(stored.second, stored.minimum, stored.minimum)};
}

/* For each lane, the table's entry for its group or its half of one, from entry `first` on. */
INLINE vf32 spread(vf32 table, int first, bool has_halves) {
    const vu32 second_half = (vu32)in_every_group(_mm_setr_epi32(0, 0, 1, 1));
    const vu32 place = in_lanes(BY_GROUP(0, g));
    const vu32 index = (has_halves ? 2 * place + second_half : place) + (u32)first;
    return (vf32)pick_lanes((vu32)table, index);
}

INLINE weights read_groups(dt_block_format format, const u8 *block, const block_scales *tables,
                           int first) {
    const traits how = traits_of(format);
    weights w = {
        .codes = {read_codes(format, block, first), read_codes(format, block + 16, first)}};
    if (how.has_halves) {
        pair_halves(w.codes);
        w.scale = spread(tables->scales, 2 * first, true);
        w.minimum = spread(tables->minimums, 2 * first, true);
    } else {
        w.scale = spread(tables->scales, first, false);
        w.minimum = spread(tables->scales, 8 + first, false);
    }
    return w;
}

#endif

#endif
