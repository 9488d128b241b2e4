/* Quantizes and dequantizes groups of elements that share a scale and a zero point. */
#include "../affine.h"

#include "codecs.h"

typedef enum codec { BYTES, WORDS, SMALL } codec;
typedef enum direction { QUANTIZE, DEQUANTIZE, DEQUANTIZE_TO_ODD } direction;

/* A group's, in every lane. */
typedef struct parameters {
    vf32 scale, reciprocal;
    vi32 zero_point; /* counted from the least code */
} parameters;

INLINE vf32 splat_float(f32 value) {
    return (vf32)splat(f32_bits(value));
}

/* The reciprocal is NaN for a scale so far from 1 that a step of `estimated` could underflow. */
INLINE parameters parameters_of(const cpu_groups *groups, int64_t group, const cpu_format *codes) {
    const f32 scale = groups->scales[group * groups->scale_stride];
    const u32 zero_point = groups->zero_points[group * groups->zero_point_stride];
    const bool is_moderate = f32_bits(scale) - f32_bits(0x1p-60f) < 120u << 23;
    return (parameters){splat_float(scale), splat_float(is_moderate ? 1 / scale : NAN),
                        (vi32)(splat(zero_point) - (u32)codes->least)};
}

INLINE quad divided(quad x, const parameters p[4]) {
    EACH_PART(k) {
        x.part[k] /= p[k].scale;
    }
    return x;
}

/* A product by the rounded reciprocal, corrected once by its exact remainder, is the correctly
 * rounded quotient (Markstein). Where that may not hold it is NaN, or far below any code. */
INLINE quad estimated(quad x, const parameters p[4]) {
    EACH_PART(k) {
        const vf32 near = x.part[k] * p[k].reciprocal;
        x.part[k] =
            multiply_add(-multiply_add(near, p[k].scale, -x.part[k]), p[k].reciprocal, near);
    }
    return x;
}

/* Bytes count up from the least code. Packing saturates them, and then their sign is flipped. */
INLINE void store_counts(u8 *to, const vi32 words[4], const cpu_format *codes) {
    const vu8 counts =
        in_order(pack_u8(pack_i16(words[0], words[1]), pack_i16(words[2], words[3])));
    const vu8 inverted = max_u8(~counts, ~(vu8){0} - (u8)codes->value_bits);
    store_vector(to, inverted ^ (u8) ~-codes->least);
}

/* A quotient below the range of i32 converts to its least value, to which a count can be added. */
INLINE void store_bytes(u8 *to, quad x, const parameters p[4], const cpu_format *codes) {
    vi32 words[4];
    EACH_PART(k) {
        words[k] = round_to_i32(min_f32(x.part[k], splat_float(0x1p17f))) + p[k].zero_point;
    }
    store_counts(to, words, codes);
}

/* The quotient lies between the products by a reciprocal that is a little too small and one a
 * little too large. At 1.5 * 2^23 an ulp is 1, so adding that rounds them to integers. Those differ
 * beside a tie, and where the quotient is huge or no number; it then returns false. */
INLINE bool store_bracketed(u8 *to, quad x, const parameters *p, const cpu_format *codes) {
    const vf32 shift = splat_float(0x1.8p23f);
    const vf32 start = (vf32)((vi32)shift + p->zero_point);
    vi32 words[4];
    vu32 differences = {0};
    EACH_PART(k) {
        const vf32 count = multiply_add(x.part[k], p->reciprocal * (1 - 0x1p-22f), start);
        differences |=
            (vu32)(count - multiply_add(x.part[k], p->reciprocal * (1 + 0x1p-22f), start));
        words[k] = (vi32)((vu32)count - (vu32)shift);
    }
    store_counts(to, words, codes);
    return __builtin_expect(!any((vi8)(differences != 0)), 1);
}

/* Packing saturates to signed codes, so unsigned ones are moved down, and flipped back. */
INLINE void store_words(u16 *to, quad x, const parameters p[4], const cpu_format *codes) {
    vi32 words[4];
    EACH_PART(k) {
        const vf32 limit = splat_float(0x1p17f);
        words[k] =
            round_to_i32(max_f32(min_f32(x.part[k], limit), -limit)) + (p[k].zero_point - 0x8000);
    }
    UNROLLED(half, 2) {
        const vu8 packed = two_in_order((vu8)pack_i16(words[2 * half], words[2 * half + 1]));
        store_vector(to + 2 * half * LANES, (vu8)((vu16)packed ^ (u16)(codes->least + 0x8000)));
    }
}

INLINE void quantize(codec codec, const cpu_work *work, int64_t at, const parameters p[4],
                     bool estimates) {
    const f32 *from = (const f32 *)work->in[0] + at;
    if (codec == BYTES && estimates &&
        store_bracketed((u8 *)work->out + at, load_f32(from, NULL), p, work->to)) {
        return;
    }
    quad x = estimates && codec != BYTES ? estimated(load_f32(from, NULL), p)
                                         : divided(load_f32(from, NULL), p);
    if (has_nan(x)) {
        x = divided(load_f32(from, NULL), p);
        x = codec == SMALL ? x : replace_nan(x, 0);
    }
    if (codec == BYTES) {
        store_bytes((u8 *)work->out + at, x, p, work->to);
        return;
    }
    if (codec == WORDS) {
        store_words((u16 *)work->out + at, x, p, work->to);
        return;
    }
    if (work->to->row.bits == 4) { /* it adds its zero point, which turns -0 into +0 */
        EACH_PART(k) {
            x.part[k] += 0;
        }
    }
    store_small((u8 *)work->out + at, x, work->to);
}

/* A product that overflows gives the greatest f32, which overflows every narrower float in turn. */
INLINE vf32 odd_product(vf32 a, vf32 b) {
    const vf32 product = a * b, lost = multiply_add(a, b, -product);
    const vu32 inexact = (vu32)(lost != 0) >> 31;
    return (vf32)(((vu32)product - (((vu32)product ^ (vu32)lost) >> 31 & inexact)) | inexact);
}

/* With its sign flipped a code counts up from the least value, and so it does in the last bits of
 * the float 2^23. */
INLINE void dequantize(codec codec, const cpu_work *work, int64_t at, const parameters p[4],
                       bool to_odd) {
    const u8 *from = (const u8 *)work->in[0] + (at << (codec == WORDS));
    const u32 zero = f32_bits(0x1p23f) + (u32)-work->from->least;
    quad x = codec == SMALL ? load_small(from, work->from) : (quad){0};
    EACH_PART(k) {
        if (codec != SMALL) {
            const vu32 codes = codec == BYTES ? load_u8_lanes(from + k * LANES)
                                              : load_u16_lanes((const u16 *)from + k * LANES);
            x.part[k] = (vf32)(codes ^ zero) - (vf32)((vu32)p[k].zero_point + f32_bits(0x1p23f));
        }
        x.part[k] = to_odd ? odd_product(x.part[k], p[k].scale) : x.part[k] * p[k].scale;
    }
    store_f32((f32 *)work->out + at, x, NULL);
}

INLINE void convert(codec codec, direction direction, const cpu_work *work, int64_t at,
                    const parameters p[4], bool is_one_group) {
    if (direction == QUANTIZE) {
        quantize(codec, work, at, p, is_one_group);
    } else {
        dequantize(codec, work, at, p, direction == DEQUANTIZE_TO_ODD);
    }
}

/* A last quad overlaps the one before it. */
INLINE void convert_groups(codec codec, direction direction, const cpu_work *given) {
    const cpu_groups groups = *(const cpu_groups *)given->in[1];
    const cpu_format codes = *given->to; /* copies, so that no store seems to change them */
    const cpu_work work = {given->out, {given->in[0]}, &codes, &codes, given->count};
    if (groups.length < CPU_GRANULE) {
        const int shift = __builtin_ctzll(groups.length);
        for (int64_t next = 0; next < work.count; next += QUAD) {
            const int64_t at = cpu_min(next, work.count - QUAD);
            parameters p[4];
            EACH_PART(k) {
                p[k] = parameters_of(&groups, (at + k * LANES / 16 * 16) >> shift, &codes);
            }
            convert(codec, direction, &work, at, p, false);
        }
        return;
    }
    for (int64_t start = 0, group = 0; start < work.count; start += groups.length, group++) {
        const parameters own = parameters_of(&groups, group, &codes), p[] = {own, own, own, own};
        const int64_t last = start + groups.length - QUAD;
        for (int64_t at = start; at < last; at += QUAD) {
            convert(codec, direction, &work, at, p, true);
        }
        convert(codec, direction, &work, last, p, true);
    }
}

#define DEFINE_KERNELS(codec)                                                                      \
    static void quantize_##codec(const cpu_work *work) {                                           \
        convert_groups(codec, QUANTIZE, work);                                                     \
    }                                                                                              \
    static void dequantize_##codec(const cpu_work *work) {                                         \
        if ((codec) != SMALL && ((const cpu_groups *)work->in[1])->rounds_to_odd) {                \
            convert_groups(codec, DEQUANTIZE_TO_ODD, work);                                        \
        } else {                                                                                   \
            convert_groups(codec, DEQUANTIZE, work);                                               \
        }                                                                                          \
    }
DEFINE_KERNELS(BYTES)
DEFINE_KERNELS(WORDS)
DEFINE_KERNELS(SMALL)

void CPU_PER_ISA(cpu_fill_affine)(cpu_kernels *table) {
    cpu_kernel *encoders = table->op[DT_OP_QUANTIZE_BLOCKED];
    cpu_kernel *decoders = table->op[DT_OP_DEQUANTIZE_BLOCKED];
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        if (dt_is(dtype, DT_KIND_SMALL_FLOAT)) {
            encoders[dtype] = quantize_SMALL;
            decoders[dtype] = fits_in_f16(dt_format_of(dtype)) ? dequantize_SMALL : NULL;
        } else if (dt_op_has_codes(DT_OP_QUANTIZE, dtype)) {
            encoders[dtype] = dt_size(dtype) == 1 ? quantize_BYTES : quantize_WORDS;
            decoders[dtype] = dt_size(dtype) == 1 ? dequantize_BYTES : dequantize_WORDS;
        }
    }
}
