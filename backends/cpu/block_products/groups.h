/* Vectors in which each 128 bits belong to one group of 32 weights, in AVX2 and in AVX-512 with
 * VNNI. A step takes as many groups as a vector has such parts. */
#ifndef DTCHECK_CPU_BLOCK_PRODUCTS_GROUPS_H
#define DTCHECK_CPU_BLOCK_PRODUCTS_GROUPS_H

#include "blocks/lanes.h"

enum { GROUP = 32, GROUPS = VECTOR_BYTES / 16, STEP = GROUP * GROUPS };

/* A number for each group of a step. Those past GROUPS are not used. */
typedef struct by_group {
    int of[4];
} by_group;

/* `formula` of `g`, which counts groups from `first`. */
#define BY_GROUP(first, formula)                                                                   \
    __extension__({                                                                                \
        by_group each;                                                                             \
        UNROLLED(place, 4) {                                                                       \
            const int g = (first) + place;                                                         \
            each.of[place] = (formula);                                                            \
        }                                                                                          \
        each;                                                                                      \
    })

INLINE __m128i sixteen_bytes(const u8 *from) {
    return _mm_loadu_si128((const __m128i *)from);
}

/* Returns the greatest magnitude. One that is not finite makes every result of the column so,
 * whatever the codes. Activations whose scale would be subnormal count as zeros. */
INLINE vf32 quantize_activations(const f32 *x, int count, vi32 *codes) {
    enum { LEAST_AMAX = (127 - 119) << 23 };
    vu32 amax = {0};
    EACH_VECTOR(i, count) {
        amax = max_u32(amax, (vu32)load_floats(x + i) & INT32_MAX);
    }
    UNROLLED(level, __builtin_ctz(LANES)) {
        amax = max_u32(amax, SWAPPED_LANES(amax, 1 << level));
    }
    const vf32 factor = (vf32)((vu32)(127 / (vf32)amax) & (vu32)((vi32)amax >= LEAST_AMAX));
    EACH_VECTOR(i, count) {
        codes[i / LANES] = round_to_i32(load_floats(x + i) * factor);
    }
    return (vf32)amax;
}

INLINE void prefetch_weights(const u8 *from, int bytes) {
    enum { AHEAD = 1024 };
    const int lines = (bytes + CPU_LINE / 2) / CPU_LINE;
    UNROLLED(line, lines) {
        const uintptr_t ahead = (uintptr_t)from + (uintptr_t)(AHEAD + line * CPU_LINE);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the weights */
        __builtin_prefetch((const void *)ahead);
    }
}

#if VECTOR_BYTES == 64

/* Whether `add_products` takes any unsigned codes. If not, it takes those below 64, or signed ones.
 */
enum { TAKES_WIDE_CODES = true };

INLINE vu32 in_lanes(by_group n) {
    const int *of = n.of;
    return (vu32)(vi32){of[0], of[0], of[0], of[0], of[1], of[1], of[1], of[1],
                        of[2], of[2], of[2], of[2], of[3], of[3], of[3], of[3]};
}

INLINE vu8 in_every_group(__m128i bytes) {
    return (vu8)_mm512_broadcast_i32x4(bytes);
}

/* 16 bytes for each group, from offsets that are constants. */
INLINE vu8 gather_groups(const u8 *from, by_group at) {
    __m512i all = (__m512i)in_every_group(sixteen_bytes(from + at.of[0]));
    UNROLLED(g, GROUPS) {
        unsigned lanes = 0;
        UNROLLED(other, GROUPS) {
            lanes |= at.of[other] == at.of[g] ? 15U << 4 * other : 0;
        }
        if (g > 0 && (lanes & ((1U << 4 * g) - 1)) == 0) {
            all =
                _mm512_mask_broadcast_i32x4(all, (__mmask16)lanes, sixteen_bytes(from + at.of[g]));
        }
    }
    return (vu8)all;
}

/* The f16 at `at` in each group's block. */
INLINE vf32 gather_halves(const u8 *from, int stride, int at) {
    const int second = 3 * stride + at + 2 - 64; /* where a load starts that ends with the last */
    const by_group place = BY_GROUP(0, g * stride + at < 64 ? (g * stride + at) / 2
                                                            : 32 + (g * stride + at - second) / 2);
    vu64 index = {0};
    UNROLLED(g, GROUPS) {
        index[g] = (u64)place.of[g] * 0x0001000100010001;
    }
    const __m512i first = (__m512i)load_vector(from);
    return first_halves((vu16)(second > 0
                                   ? _mm512_permutex2var_epi16(first, (__m512i)index,
                                                               (__m512i)load_vector(from + second))
                                   : _mm512_permutexvar_epi16((__m512i)index, first)));
}

INLINE vu32 pick_lanes(vu32 from, vu32 index) {
    return (vu32)_mm512_permutexvar_epi32((__m512i)index, (__m512i)from);
}

INLINE vu8 pick_bytes(vu8 from, vu8 index) { /* within each group */
    return (vu8)_mm512_shuffle_epi8((__m512i)from, (__m512i)index);
}

/* Adds `value` to each code whose byte in `bytes` has the one bit that it has in `bits`. */
INLINE vu8 add_where_set(vu8 codes, vu8 bytes, vu8 bits, char value) {
    return (vu8)_mm512_mask_add_epi8((__m512i)codes,
                                     _mm512_test_epi8_mask((__m512i)bytes, (__m512i)bits),
                                     (__m512i)codes, _mm512_set1_epi8(value));
}

/* Gives the first 8 bytes of each group all that `both[0]` had, and the last 8 all of `both[1]`. */
INLINE void pair_halves(vu8 both[2]) {
    const __m512i a = (__m512i)both[0], b = (__m512i)both[1];
    both[0] = (vu8)_mm512_unpacklo_epi64(a, b);
    both[1] = (vu8)_mm512_unpackhi_epi64(a, b);
}

/* Adds eight products to each lane. */
INLINE vi32 add_products(vi32 sums, const vu8 codes[2], const vi8 x[2], bool are_signed) {
    (void)are_signed;
    return add_dot_products(add_dot_products(sums, codes[0], x[0]), codes[1], x[1]);
}

#else

enum { TAKES_WIDE_CODES = false };

INLINE vu32 in_lanes(by_group n) {
    const int *of = n.of;
    return (vu32)(vi32){of[0], of[0], of[0], of[0], of[1], of[1], of[1], of[1]};
}

INLINE vu8 in_every_group(__m128i bytes) {
    return (vu8)_mm256_broadcastsi128_si256(bytes);
}

INLINE vu8 gather_groups(const u8 *from, by_group at) {
    const __m128i first = sixteen_bytes(from + at.of[0]);
    return at.of[1] == at.of[0] ? in_every_group(first)
                                : (vu8)_mm256_set_m128i(sixteen_bytes(from + at.of[1]), first);
}

INLINE vf32 gather_halves(const u8 *from, int stride, int at) {
    i16 first, second;
    memcpy(&first, from + at, sizeof first);
    memcpy(&second, from + stride + at, sizeof second);
    return _mm256_cvtph_ps(_mm_blend_epi32(_mm_set1_epi16(first), _mm_set1_epi16(second), 12));
}

INLINE vu32 pick_lanes(vu32 from, vu32 index) {
    return (vu32)_mm256_permutevar8x32_epi32((__m256i)from, (__m256i)index);
}

INLINE vu8 pick_bytes(vu8 from, vu8 index) {
    return (vu8)_mm256_shuffle_epi8((__m256i)from, (__m256i)index);
}

INLINE vu8 add_where_set(vu8 codes, vu8 bytes, vu8 bits, char value) {
    return codes + ((vu8)((bytes & bits) == bits) & (u8)value);
}

INLINE void pair_halves(vu8 both[2]) {
    const __m256i a = (__m256i)both[0], b = (__m256i)both[1];
    both[0] = (vu8)_mm256_unpacklo_epi64(a, b);
    both[1] = (vu8)_mm256_unpackhi_epi64(a, b);
}

/* No activation is -128. So 16 bits hold four products with codes below 64, or two with any
 * magnitude. */
INLINE vi32 add_products(vi32 sums, const vu8 codes[2], const vi8 x[2], bool are_signed) {
    vi16 pairs[2];
    UNROLLED(i, 2) {
        const __m256i w = (__m256i)codes[i], factor = (__m256i)x[i];
        pairs[i] = (vi16)(are_signed ? _mm256_maddubs_epi16(_mm256_abs_epi8(w),
                                                            _mm256_sign_epi8(factor, w))
                                     : _mm256_maddubs_epi16(w, factor));
    }
    const vu32 ones = splat(0x10001);
    return sums + (are_signed
                       ? weigh_halves((vu32)pairs[0], ones) + weigh_halves((vu32)pairs[1], ones)
                       : weigh_halves((vu32)((vu16)pairs[0] + (vu16)pairs[1]), ones));
}

#endif

#endif
