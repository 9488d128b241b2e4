/* The codecs that only casts need: those of integers and of complex numbers, and those whose values
 * are f64. */
#ifndef DTCHECK_CPU_VECTOR_CAST_CODECS_H
#define DTCHECK_CPU_VECTOR_CAST_CODECS_H

#include "vector/codecs.h"

/* As many elements as a quad. */
typedef struct doubles {
    vf64 part[8];
} doubles;

typedef struct words {
    vi32 part[4];
} words;

#define EACH_DOUBLE(k) UNROLLED(k, 8)

INLINE vu8 vector_at(const void *from, int index) {
    return load_vector((const char *)from + index * VECTOR_BYTES);
}

INLINE void set_vector(void *to, int index, vu8 vector) {
    store_vector((char *)to + index * VECTOR_BYTES, vector);
}

INLINE quad load_integers(const void *from, dt_dtype dtype) {
    quad x;
    EACH_PART(k) {
        const u8 *bytes = (const u8 *)from + k * LANES;
        const u16 *halves = (const u16 *)from + k * LANES;
        vi32 lanes = dtype == DT_BOOL  ? (vi32)min_u32(load_u8_lanes(bytes), splat(1))
                     : dtype == DT_I8  ? load_i8_lanes(bytes)
                     : dtype == DT_U8  ? (vi32)load_u8_lanes(bytes)
                     : dtype == DT_I16 ? weigh_halves(load_u16_lanes(halves), splat(1))
                     : dtype == DT_U16 ? (vi32)load_u16_lanes(halves)
                                       : (vi32)vector_at(from, k);
        x.part[k] = dtype == DT_U32 ? __builtin_convertvector((vu32)lanes, vf32)
                                    : __builtin_convertvector(lanes, vf32);
    }
    return x;
}

/* Whether rounding an integer to f32 may have landed on a tie of bf16: the low 12 bits are then
 * zero, and the value is past 2^24. Any of those bits outweighs the exponent in this sum. */
INLINE bool may_be_false_tie(quad x) {
    vi32 weights[4];
    EACH_PART(k) {
        weights[k] = weigh_halves((vu32)x.part[k] & 0x7f800fff, splat(0x18000));
    }
    vi32 greatest = max_i32(max_i32(weights[0], weights[1]), max_i32(weights[2], weights[3]));
    return __builtin_expect(any((vi8)(greatest >= (i32)(f32_bits(0x1p24f) >> 16))), 0);
}

/* A code of f8e8m0 is an exponent field, but for 0, which is subnormal in f32, and 255, NaN. */
INLINE quad load_scales(const u8 *from) {
    quad x;
    EACH_PART(k) {
        vu32 codes = load_u8_lanes(from + k * LANES);
        x.part[k] = (vf32)(max_u32(codes << 23, splat(0x400000)) | (vu32)(codes == 255));
    }
    return x;
}

INLINE quad load_real_floats(const void *from) {
    quad x;
    EACH_PART(k) {
        x.part[k] = (vf32)even_elements(vector_at(from, 2 * k), vector_at(from, 2 * k + 1), 4);
    }
    return x;
}

INLINE doubles load_doubles(const void *from, bool is_complex) {
    doubles x;
    EACH_DOUBLE(k) {
        x.part[k] =
            (vf64)(is_complex ? even_elements(vector_at(from, 2 * k), vector_at(from, 2 * k + 1), 8)
                              : vector_at(from, k));
    }
    return x;
}

/* At 2^52 an ulp is 1, so a word in the mantissa adds its own value. */
INLINE doubles load_words_as_doubles(const void *from, bool is_signed) {
    const u64 offset = f64_bits(is_signed ? 0x1p52 + 0x1p31 : 0x1p52);
    doubles x;
    EACH_DOUBLE(k) {
        vu64 bits = (vu64)spaced_elements(vector_at(from, k / 2), k % 2, 4);
        x.part[k] = (vf64)(bits ^ offset) - f64_from_bits(offset);
    }
    return x;
}

INLINE doubles widened(quad x) {
    doubles wide;
    EACH_DOUBLE(k) {
        wide.part[k] = as_doubles(x.part[k / 2], k % 2);
    }
    return wide;
}

INLINE quad narrowed(doubles wide) {
    quad x;
    EACH_PART(k) {
        x.part[k] = narrow_doubles(wide.part[2 * k], wide.part[2 * k + 1]);
    }
    return x;
}

/* For a float that is narrower than f32. */
INLINE quad narrowed_further(doubles wide) {
    return load_f64((const f64 *)wide.part, NULL);
}

INLINE void store_floats(void *to, quad x, bool is_complex) {
    const int vectors = is_complex ? 8 : 4;
    UNROLLED(k, vectors) {
        set_vector(to, k,
                   is_complex ? spaced_elements((vu8)x.part[k / 2], k % 2, 4) : (vu8)x.part[k]);
    }
}

INLINE void store_doubles(void *to, doubles x, bool is_complex) {
    const int vectors = is_complex ? 16 : 8;
    UNROLLED(k, vectors) {
        set_vector(to, k,
                   is_complex ? spaced_elements((vu8)x.part[k / 2], k % 2, 8) : (vu8)x.part[k]);
    }
}

INLINE bool has_least_word(words w) {
    vi32 least = min_i32(min_i32(w.part[0], w.part[1]), min_i32(w.part[2], w.part[3]));
    return __builtin_expect(any((vi8)(least == INT32_MIN)), 0);
}

/* Puts right the words of floats that were too large, or NaN. */
INLINE words saturated(words w, quad x) {
    EACH_PART(k) {
        w.part[k] = (w.part[k] ^ ((w.part[k] < 0) & (x.part[k] > 0))) & ~nan_mask(x.part[k]);
    }
    return w;
}

INLINE words floats_as_words(quad x) {
    words w;
    EACH_PART(k) {
        w.part[k] = floats_to_i32(x.part[k]);
    }
    return has_least_word(w) ? saturated(w, x) : w;
}

INLINE words doubles_as_words(doubles x) {
    words w;
    EACH_PART(k) {
        w.part[k] = doubles_to_i32(x.part[2 * k], x.part[2 * k + 1]);
    }
    return has_least_word(w) ? saturated(w, narrowed(x)) : w;
}

/* To i32, or with saturation to a narrower integer. */
INLINE void store_words(void *to, words w, dt_dtype dtype) {
    if (dtype == DT_I8 || dtype == DT_U8) {
        store_words_as_bytes(to, w.part, dtype == DT_I8);
    } else if (dtype == DT_I32) {
        EACH_PART(k) {
            set_vector(to, k, (vu8)w.part[k]);
        }
    } else {
        UNROLLED(k, 2) {
            vi32 first = w.part[2 * k], second = w.part[2 * k + 1];
            set_vector(to, k,
                       two_in_order(dtype == DT_I16 ? (vu8)pack_i16(first, second)
                                                    : (vu8)pack_u16(first, second)));
        }
    }
}

/* As unsigned integers, the bits of negative floats and of NaN are above those of the rest. */
INLINE void store_floats_as_u32(void *to, quad x) {
    vu32 greatest = {0};
    EACH_PART(k) {
        set_vector(to, k, (vu8)floats_to_u32(x.part[k]));
        greatest = max_u32(greatest, (vu32)x.part[k]);
    }
    if (__builtin_expect(any((vi8)(greatest >= f32_bits(0x1p32f))), 0)) {
        EACH_PART(k) {
            vu32 inside = (vu32)vector_at(to, k) & (vu32)(x.part[k] > 0);
            set_vector(to, k, (vu8)(inside | (vu32)(x.part[k] >= 0x1p32f)));
        }
    }
}

INLINE void store_doubles_as_u32(void *to, doubles x) {
    EACH_DOUBLE(k) {
        x.part[k] = (vf64)((vu64)min_f64(x.part[k], (vf64){0} + UINT32_MAX) & (x.part[k] > 0));
    }
    EACH_PART(k) {
        set_vector(to, k, (vu8)doubles_to_u32(x.part[2 * k], x.part[2 * k + 1]));
    }
}

/* The greatest of the high words tells which way the values need. */
INLINE void store_wide_integers(void *to, doubles x, bool is_signed) {
    const f64 end = is_signed ? 0x1p63 : 0x1p64;
    const u64 greatest = is_signed ? INT64_MAX : UINT64_MAX;
    const int sign_bits = is_signed;
    vu32 high = {0};
    EACH_DOUBLE(k) {
        high = max_u32(high, (vu32)((vu64)x.part[k] << sign_bits));
    }
    if (__builtin_expect(!any((vi8)((vu64)high >= f64_bits(0x1p51) << sign_bits)), 1)) {
        EACH_DOUBLE(k) {
            set_vector(to, k, (vu8)modest_doubles_to_wide(x.part[k]));
        }
        return;
    }
    EACH_DOUBLE(k) {
        set_vector(to, k, (vu8)doubles_to_wide(x.part[k], is_signed));
    }
    if (any((vi8)((vu64)high >= f64_bits(end) << sign_bits))) {
        EACH_DOUBLE(k) {
            vu64 above = (vu64)(x.part[k] >= end);
            vu64 below = (vu64)(x.part[k] <= (is_signed ? -end : 0));
            vu64 inside = (vu64)(x.part[k] < end) & ~below & (vu64)vector_at(to, k);
            set_vector(to, k, (vu8)(inside | (above & greatest) | (below & ~greatest)));
        }
    }
}

/* To f8e8m0 from the high words of floats, which are odd where a lower bit is set. Adding the top
 * bit of the mantissa carries into the exponent from 1.5 up, and the least code ends at 1.5 *
 * 2^-127. */
INLINE void store_scales(void *to, words w, const dt_format *source, const cpu_format *format) {
    const int mantissa_bits = 31 - source->exponent_bits, excess = source->bias - 127;
    const i32 inf = INT32_MAX >> mantissa_bits << mantissa_bits;
    const i32 past_least =
        excess ? (2 * excess + 1) << (mantissa_bits - 1) : 3 << (mantissa_bits - 2);
    const i32 top = 255 - format->saturates, not_positive = format->saturates ? 0 : 255;
    EACH_PART(k) {
        vi32 bits = w.part[k], code = (((bits >> (mantissa_bits - 1)) + 1) >> 1) - excess;
        code = min_i32(code, (vi32){0} + top) & (bits >= past_least);
        w.part[k] = code | ((bits <= 0) & not_positive) | (((bits & INT32_MAX) > inf) & 255);
    }
    store_words_as_bytes(to, w.part, false);
}

INLINE words high_words(doubles x) {
    words w;
    EACH_PART(k) {
        vu64 first = (vu64)x.part[2 * k], second = (vu64)x.part[2 * k + 1];
        vu32 low = (vu32)even_elements((vu8)first, (vu8)second, 4);
        w.part[k] = (vi32)even_elements((vu8)(first >> 32), (vu8)(second >> 32), 4) |
                    (vi32)min_u32(low, splat(1));
    }
    return w;
}

INLINE words float_bits(quad x) {
    return (words){{(vi32)x.part[0], (vi32)x.part[1], (vi32)x.part[2], (vi32)x.part[3]}};
}

#endif
