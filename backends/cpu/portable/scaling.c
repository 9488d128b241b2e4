/* The kernels of quantization and of the block formats. */
#include "loops.h"

/* Clamps, with 0 for NaN, and rounds to nearest even. At 1.5 * 2^23 an ulp is 1, so the addition
 * does the rounding, and leaves the integer in the low bits. */
INLINE i32 round_within(f32 value, f32 least, f32 greatest) {
    value = value == value ? value : 0;
    value = MAX(value, least);
    return (i32)(f32_bits(MIN(value, greatest) + 0x1.8p23f) - f32_bits(0x1.8p23f));
}

/* In these, `a` is the data, `b` the scale and `c` the zero point. */
#define CODE (round_within(a / b, (f32)((i32)to.least - c), (f32)((i32)to.greatest - c)) + c)
TERNARY(quantize_byte, u8, f32, f32, i32, CODE)
TERNARY(quantize_u16, u16, f32, f32, i32, CODE)
/* Only f4 adds its zero point, which turns -0 into +0. Adding -0 changes nothing. */
BINARY(quantize_float, f32, f32, f32, a / b + (to.row.bits == 4 ? 0.0f : -0.0f))

/* The product is exact in f64. With 13 bits it is exact in f32 too, or far below what bf16 holds.
 */
INLINE f32 odd_product(f64 steps, f64 scale) {
    return (f32)f64_from_bits(round_to_odd(f64_bits(steps * scale), BELOW_13_BITS));
}

#define INTEGER_CODES(X) X(DT_I8, i8) X(DT_U8, u8) X(DT_I16, i16) X(DT_U16, u16)
#define DEFINE_DEQUANTIZE(id, type)                                                                \
    TERNARY(dequantize_##type, f32, type, f32, i32, (f32)(a - c) * b)                              \
    TERNARY(dequantize_odd_##type, f32, type, f32, i32, odd_product(a - c, b))
INTEGER_CODES(DEFINE_DEQUANTIZE)
BINARY(dequantize_odd_f32, f32, f32, f32, odd_product(a, b))

static void mx_largest(const cpu_work *work) {
    i32 *out = work->out;
    const i32 *in = work->in[0];
    const int64_t blocks = cpu_padded(work->count / DT_MX_BLOCK);
    for (int64_t block = 0; block < blocks; block++, in += DT_MX_BLOCK) {
        i32 largest = 0;
        for (int i = 0; i < DT_MX_BLOCK; i++) {
            i32 magnitude = in[i] & INT32_MAX;
            largest = MAX(largest, magnitude);
        }
        out[block] = largest;
    }
}

/* f8e8m0 has the bias of f32, so the code is the exponent field of the largest magnitude, less
 * emax. The field of a subnormal is 0, which is also where the scale is clamped. */
INLINE i32 scale_code(i32 largest, const cpu_format *elements) {
    i32 emax =
        elements->row.kind == DT_KIND_SIGNED ? 0 : (i32)(f64_bits(elements->largest) >> 52) - 1023;
    i32 code = (largest >> 23) - emax;
    return largest >= 0x7f800000 ? 255 : MAX(code, 0);
}

UNARY(mx_scale, u8, i32, scale_code(a, &to))

/* 1 / scale has the code 254 - code, and is subnormal where that is 0. The product is exact unless
 * it is far below the least element. A NaN scale clears every bit. */
INLINE u32 divide_by_scale(f32 value, i32 code) {
    i32 reciprocal = (254 - code) * (1 << 23);
    return f32_bits(value * f32_from_bits(MAX(reciprocal, 0x400000))) & (code == 255 ? 0 : ~0u);
}

BINARY(mx_divide, u32, f32, u8, divide_by_scale(a, b))
UNARY(mx_round, i8, f32, (i8)round_within(a * 64, -127, 127))
UNARY(mx_fraction, f32, i8, (f32)a / 64)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* A kernel whose `expression` is of an element `a`, and of `b`, the scale of its block. */
#define BY_BLOCK(name, length, out_type, scale_type, expression)                                   \
    static void name(const cpu_work *work) {                                                       \
        out_type *out = work->out;                                                                 \
        const f32 *in = work->in[0];                                                               \
        const scale_type *scales = work->in[1];                                                    \
        const int64_t blocks = cpu_padded(work->count) / (length);                                 \
        for (int64_t block = 0; block < blocks; block++, in += (length), out += (length)) {        \
            const scale_type b = scales[block];                                                    \
            ROLLED INDEPENDENT for (int i = 0; i < (length); i++) {                                \
                const f32 a = in[i];                                                               \
                out[i] = expression;                                                               \
            }                                                                                      \
        }                                                                                          \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

BY_BLOCK(mx_divide_blocks, DT_MX_BLOCK, u32, u8, divide_by_scale(a, b))
BY_BLOCK(scale_mx_blocks, DT_MX_BLOCK, f32, f32, a *b)
BY_BLOCK(scale_nvfp4_blocks, DT_NVFP4_BLOCK, f32, f32, a *b)

/* Needs the float kernels in the table already. */
void CPU_PER_ISA(cpu_fill_scaling)(cpu_kernels *table) {
    table->quantize[DT_I8] = table->quantize[DT_QINT8] = quantize_byte;
    table->quantize[DT_U8] = table->quantize[DT_QUINT8] = quantize_byte;
    table->quantize[DT_I16] = table->quantize[DT_U16] = quantize_u16;
#define FILL_DEQUANTIZE(id, type)                                                                  \
    table->op[DT_OP_DEQUANTIZE][id] = dequantize_##type;                                           \
    table->dequantize_odd[id] = dequantize_odd_##type;
    INTEGER_CODES(FILL_DEQUANTIZE)
    /* Float codes have no zero point. */
    table->dequantize_odd[DT_F32] = dequantize_odd_f32;
    table->quantize[DT_F32] = quantize_float;
    table->op[DT_OP_DEQUANTIZE][DT_F32] = table->scale_blocks[1] =
        table->op[DT_OP_MULTIPLY][DT_F32];
    table->scale_blocks[DT_MX_BLOCK] = scale_mx_blocks;
    table->scale_blocks[DT_NVFP4_BLOCK] = scale_nvfp4_blocks;
    table->mx_largest = mx_largest;
    table->mx_scale = mx_scale;
    table->mx_divide = mx_divide;
    table->mx_divide_blocks = mx_divide_blocks;
    table->mx_round = mx_round;
    table->mx_fraction = mx_fraction;
}
