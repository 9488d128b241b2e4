/* Loads and stores that convert between a dtype and f32, four vectors at a time: as many elements
 * as one vector has bytes. portable/float_casts.c derives the methods that are not derived here. */
#ifndef DTCHECK_CPU_VECTOR_CODECS_H
#define DTCHECK_CPU_VECTOR_CODECS_H

#include "vector/narrow_lanes.h"

typedef struct quad {
    vf32 part[4];
} quad;

enum { QUAD = 4 * LANES };

#define EACH_PART(k) UNROLLED(k, 4)

/* A codec NAME is the type NAME_element, with load_NAME, store_NAME or both. */
typedef f64 f64_element;
typedef f32 f32_element;
typedef u16 f16_element;
typedef u16 bf16_element;
typedef u16 bf16_pairs_element;
typedef u8 small_element;

/* NaN is rare, so a branch around its handling is cheaper than a select. */
INLINE bool has_nan(quad x) {
    return __builtin_expect(any_nan(x.part[0], x.part[1], x.part[2], x.part[3]), 0);
}

INLINE vi32 nan_mask(vf32 x) {
    return x != x; /* NOLINT(misc-redundant-expression) */
}

INLINE quad replace_nan(quad x, u32 bits) {
    if (has_nan(x)) {
        EACH_PART(k) {
            x.part[k] = (vf32)choose(nan_mask(x.part[k]), splat(bits), (vu32)x.part[k]);
        }
    }
    return x;
}

INLINE quad load_f32(const f32 *from, const cpu_format *format) {
    (void)format;
    quad x;
    EACH_PART(k) {
        x.part[k] = (vf32)load_vector(from + k * LANES);
    }
    return x;
}

INLINE void store_f32(f32 *to, quad x, const cpu_format *format) {
    (void)format;
    EACH_PART(k) {
        store_vector(to + k * LANES, (vu8)x.part[k]);
    }
}

INLINE vf64 odd_doubles(vf64 values) {
    vu64 bits = (vu64)values;
    return (vf64)((bits | ((bits & BELOW_13_BITS) + BELOW_13_BITS)) & ~BELOW_13_BITS);
}

/* For a narrower float than f32. Rounding to nearest first does harm only by landing on a tie of
 * that float, and the low 12 bits of every such tie are zero. Only then does it round to odd. */
INLINE quad load_f64(const f64 *from, const cpu_format *format) {
    (void)format;
    quad x;
    vu32 least = splat(UINT32_MAX);
    EACH_PART(k) {
        x.part[k] = narrow_doubles((vf64)load_vector(from + k * LANES),
                                   (vf64)load_vector(from + k * LANES + LANES / 2));
        least = min_u32(least, (vu32)x.part[k] & 0xfff);
    }
    if (__builtin_expect(any_zero(least), 0)) {
        EACH_PART(k) {
            x.part[k] =
                narrow_doubles(odd_doubles((vf64)load_vector(from + k * LANES)),
                               odd_doubles((vf64)load_vector(from + k * LANES + LANES / 2)));
        }
    }
    return x;
}

INLINE quad load_f16(const u16 *from, const cpu_format *format) {
    (void)format;
    quad x;
    EACH_PART(k) {
        x.part[k] = load_halves(from + k * LANES);
    }
    return x;
}

INLINE void store_f16(u16 *to, quad x, const cpu_format *format) {
    (void)format;
    EACH_PART(k) {
        store_halves(to + k * LANES, x.part[k]);
    }
}

INLINE quad load_bf16(const u16 *from, const cpu_format *format) {
    (void)format;
    quad x;
    EACH_PART(k) {
        x.part[k] = (vf32)(load_u16_lanes(from + k * LANES) << 16);
    }
    return x;
}

/* The high half is the result. A NaN must have a low half of zero. */
INLINE vu32 round_to_bf16(vf32 x) {
    return (vu32)x + 0x7fff + ((vu32)x >> 16 & 1);
}

/* The same from the two halves of each f32. A tie carries only into an odd high half. */
INLINE vu16 rounded_halves(vu16 low, vu16 high) {
    return high + (excess_u16(low, ~high & 1) >> 15);
}

INLINE void store_bf16_numbers(u16 *to, quad x) {
    for (int k = 0; k < 4; k += 2) {
        vu16 low, high;
        split_halves((vu32)x.part[k], (vu32)x.part[k + 1], &low, &high);
        store_vector(to + k * LANES, two_in_order((vu8)rounded_halves(low, high)));
    }
}

INLINE void store_bf16(u16 *to, quad x, const cpu_format *format) {
    (void)format;
    store_bf16_numbers(to, replace_nan(x, 0x7fc00000));
}

/* Where the order of lanes does not matter, the even and the odd elements need no shuffle. */
INLINE quad load_bf16_pairs(const u16 *from, const cpu_format *format) {
    (void)format;
    vu32 first = (vu32)load_vector(from), second = (vu32)load_vector(from + 2 * LANES);
    return (quad){{(vf32)(first << 16), (vf32)(first & 0xffff0000), (vf32)(second << 16),
                   (vf32)(second & 0xffff0000)}};
}

/* For results of arithmetic on bf16, whose NaNs are an operand's or the default one. */
INLINE void store_bf16_pairs(u16 *to, quad x, const cpu_format *format) {
    (void)format;
    for (int k = 0; k < 4; k += 2) {
        vu32 even = (vu32)x.part[k], odd = (vu32)x.part[k + 1];
        store_vector(to + k * LANES, (vu8)rounded_halves(joined_halves(even, odd << 16),
                                                         joined_halves(even >> 16, odd)));
    }
}

/* Whether load_small serves: a top exponent of five bits must mean inf and NaN, as it does in f16.
 */
static inline bool fits_in_f16(const dt_format *row) {
    return row->kind == DT_KIND_SMALL_FLOAT && row->exponent_bits < 5 + (row->specials == DT_IEEE);
}

/* With its fields moved to where f16 has them, a code is an f16 that is too small by the
 * difference of the biases, subnormals included. */
INLINE vu16 small_as_f16(const u8 *from, const cpu_format *format) {
    const dt_format *row = &format->row;
    vu16 top = load_u8_half_lanes(from) << (16 - row->bits);
    u16 fields = 0x8000 | (format->sign_bit - 1) << (10 - row->mantissa_bits);
    return (vu16)((vi16)top >> (5 - row->exponent_bits)) & fields;
}

/* Whether a code is inf or NaN. Inverted, the NaN in the place of -0 is the greatest signed byte.
 */
INLINE bool has_specials(vu8 codes, const cpu_format *format) {
    const bool is_fnuz = format->row.specials == DT_FNUZ;
    const u8 kept = is_fnuz ? 0xff : (u8)(format->sign_bit - 1), inverted = is_fnuz ? 0xff : 0;
    const i8 last = (i8)(format->largest_magnitude - is_fnuz);
    return __builtin_expect(any((vi8)((codes & kept) ^ inverted) > last), 0);
}

/* The bits that those lack in small_as_f16. */
INLINE vu16 special_bits(const u8 *from, const cpu_format *format) {
    const dt_format *row = &format->row;
    vu16 top = load_u8_half_lanes(from) << 8;
    /* What is not a number is one exponent, which becomes f16's top one, or else one magnitude or
     * one code, which becomes all ones. */
    bool is_ieee = row->specials == DT_IEEE;
    u16 exponent = (u16)(format->inf_magnitude << 8);
    u16 tested = is_ieee ? exponent : row->specials == DT_NAN_ONLY ? 0x7f00 : 0xff00;
    u16 special = is_ieee ? exponent : format->nan_code << 8;
    u16 filled = is_ieee ? 0x7c00 : 0xffff;
    return (vu16)((top & tested) == special) & filled;
}

INLINE quad load_small(const u8 *from, const cpu_format *format) {
    f32 rebias = f32_from_bits((u32)(127 + 15 - format->row.bias) << 23);
    vu16 first = small_as_f16(from, format), second = small_as_f16(from + 2 * LANES, format);
    if (has_specials(load_vector(from), format)) {
        first |= special_bits(from, format);
        second |= special_bits(from + 2 * LANES, format);
    }
    return (quad){{first_halves(first) * rebias, second_halves(first) * rebias,
                   first_halves(second) * rebias, second_halves(second) * rebias}};
}

INLINE vi8 pack_signed(const vi32 words[4]) {
    return pack_i8(pack_i16(words[0], words[1]), pack_i16(words[2], words[3]));
}

/* Each byte of `signs` has its code's sign on top. */
INLINE vu8 with_signs(vu8 codes, vi8 signs, const cpu_format *format) {
    if (format->row.specials == DT_FNUZ) {
        signs &= codes != 0;
    }
    return codes | ((vu8)(signs < 0) & (u8)format->sign_bit);
}

INLINE vu8 with_nans(vu8 codes, vi8 mask, const cpu_format *format) {
    return (codes & ~(vu8)mask) | ((vu8)mask & (u8)format->nan_code);
}

/* As encode_narrow. The sum's high half is its exponent, at bit 7, and its low half the count of
 * ulps, so one weighted addition puts the code together, shifted up and with a known excess. */
INLINE void store_small(u8 *to, quad x, const cpu_format *format) {
    int shift = 7 - format->row.mantissa_bits;
    u32 dropped = (u32)(23 - format->row.mantissa_bits) << 23;
    vi32 words[4];
    EACH_PART(k) {
        vf32 size = (vf32)((vu32)x.part[k] & 0x7fffffff);
        vu32 binade = max_u32((vu32)size & 0x7f800000, splat(format->least_normal));
        vf32 sum = multiply_add((vf32)binade, (vf32)splat(f32_bits(1) + dropped), size);
        words[k] = weigh_halves((vu32)sum, splat(0x10000 | 1 << shift));
    }
    u16 excess = (format->least_normal + dropped) >> 16;
    vu8 codes = pack_u8((vi16)(((vu16)pack_i16(words[0], words[1]) - excess) >> shift),
                        (vi16)(((vu16)pack_i16(words[2], words[3]) - excess) >> shift));
    u8 last = (u8)(((format->ceiling - format->least_normal) >> (16 + shift)) + (128 >> shift));
    codes = lesser_u8(codes, (vu8){0} + last);
    /* Saturation keeps the sign of the bits, read as integers. */
    EACH_PART(k) {
        words[k] = (vi32)x.part[k];
    }
    codes = with_signs(codes, pack_signed(words), format);
    if (has_nan(x)) {
        EACH_PART(k) {
            words[k] = nan_mask(x.part[k]);
        }
        codes = with_nans(codes, pack_signed(words), format);
    }
    store_vector(to, in_order(codes));
}

/* The same again from bf16, where all but the rounding addition fits in 16-bit lanes. */
INLINE vi16 bf16_as_small(vu16 magnitudes, const cpu_format *format) {
    int shift = 7 - format->row.mantissa_bits;
    u16 least_normal = format->least_normal >> 16;
    vu16 limited = min_u16(magnitudes, (vu16){0} + (u16)(format->ceiling >> 16));
    vu16 binade = max_u16(limited & 0x7f80, (vu16){0} + least_normal);
    vf32 to_rounder = (vf32)splat(f32_bits(1) + ((u32)(16 + shift) << 23));
    vf32 even = multiply_add((vf32)((vu32)binade << 16), to_rounder, (vf32)((vu32)limited << 16));
    vf32 odd = multiply_add((vf32)((vu32)binade & 0xffff0000), to_rounder,
                            (vf32)((vu32)limited & 0xffff0000));
    vu16 ulps = (vu16)(((vu32)even & 0xffff) | (vu32)odd << 16);
    return (vi16)(ulps + ((binade - least_normal) >> shift));
}

INLINE void store_small_from_bf16(u8 *to, const u16 *from, const cpu_format *format) {
    vi16 first = (vi16)load_vector(from), second = (vi16)load_vector(from + 2 * LANES);
    vu16 magnitudes[] = {(vu16)first & 0x7fff, (vu16)second & 0x7fff};
    vu8 codes = pack_u8(bf16_as_small(magnitudes[0], format), bf16_as_small(magnitudes[1], format));
    codes = with_signs(codes, pack_i8(first, second), format);
    if (__builtin_expect(any((vi8)((vi16)max_u16(magnitudes[0], magnitudes[1]) > 0x7f80)), 0)) {
        vi8 nans = pack_i8((vi16)magnitudes[0] > 0x7f80, (vi16)magnitudes[1] > 0x7f80);
        codes = with_nans(codes, nans, format);
    }
    store_vector(to, two_in_order(codes));
}

/* Into the range where converting to i32 is safe, with 0 for NaN. Packing does the rest. */
INLINE quad limit_for_bytes(quad x) {
    x = replace_nan(x, 0);
    EACH_PART(k) {
        x.part[k] = max_f32(min_f32(x.part[k], (vf32){0} + 512), (vf32){0} - 512);
    }
    return x;
}

INLINE void store_words_as_bytes(u8 *to, const vi32 words[4], bool is_signed) {
    vi16 first = pack_i16(words[0], words[1]), second = pack_i16(words[2], words[3]);
    store_vector(to, in_order(is_signed ? (vu8)pack_i8(first, second) : pack_u8(first, second)));
}

#endif
