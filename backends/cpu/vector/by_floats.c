/* The decoders of narrow matrices that multiply a vector of f32. */
#include "codecs.h"

typedef enum codec { F16, BF16, SMALL, E5M2_FNUZ, I8, INTEGER } codec;

/* A copy, so that no store seems to change it. */
typedef cpu_format decoder;

INLINE decoder decoder_for(const cpu_format *format) {
    return *format;
}

/* Its top exponent holds numbers, so as an f16 a code would be twice its value, or else inf or NaN.
 * To halve a magnitude is to lower its exponent, or near zero to shift it: whichever leaves more.
 */
INLINE vu16 e5m2_fnuz_as_f16(const u8 *from) {
    vu16 top = load_u8_half_lanes(from) << 8, magnitude = top & 0x7fff;
    vu16 halved = magnitude - min_u16(magnitude >> 1, (vu16){0} + 0x400);
    return halved | (top & 0x8000) | (vu16)(top == 0x8000);
}

/* With its sign flipped a code counts up from the least value, and so it does in the last bits of
 * the float 2^23. */
INLINE vf32 load_integers(const u8 *from, const cpu_format *format) {
    const u32 zero = f32_bits(0x1p23f) + (u32)-format->least;
    return (vf32)(load_u8_lanes(from) ^ zero) - f32_from_bits(zero);
}

INLINE int size_of(codec codec) {
    return codec == F16 || codec == BF16 ? 2 : 1;
}

INLINE quad decode(codec codec, const decoder *format, const void *from) {
    if (codec == F16) {
        return load_f16(from, format);
    }
    if (codec == BF16) {
        return load_bf16(from, format);
    }
    if (codec == SMALL) {
        return load_small(from, format);
    }
    if (codec == E5M2_FNUZ) {
        vu16 first = e5m2_fnuz_as_f16(from),
             second = e5m2_fnuz_as_f16((const u8 *)from + 2 * LANES);
        return (quad){{first_halves(first), second_halves(first), first_halves(second),
                       second_halves(second)}};
    }
    quad x;
    EACH_PART(k) {
        const u8 *codes = (const u8 *)from + k * LANES;
        x.part[k] = codec == I8 ? __builtin_convertvector(load_i8_lanes(codes), vf32)
                                : load_integers(codes, format);
    }
    return x;
}

#include "float_rows.h"

DEFINE_KERNELS(F16)
DEFINE_KERNELS(BF16)
DEFINE_KERNELS(SMALL)
DEFINE_KERNELS(E5M2_FNUZ)
DEFINE_KERNELS(I8)
DEFINE_KERNELS(INTEGER)

void CPU_PER_ISA(cpu_fill_by_floats)(cpu_kernels *table) {
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        if (fits_in_f16(dt_format_of(dtype))) {
            table->by_floats[dtype] = KERNELS(SMALL);
        } else if (dt_is(dtype, DT_INTEGERS) && dt_size(dtype) == 1) {
            table->by_floats[dtype] = KERNELS(INTEGER);
        }
    }
    table->by_floats[DT_I8] = KERNELS(I8);
    table->by_floats[DT_F16] = KERNELS(F16);
    table->by_floats[DT_BF16] = KERNELS(BF16);
    table->by_floats[DT_F8E5M2FNUZ] = KERNELS(E5M2_FNUZ);
}
