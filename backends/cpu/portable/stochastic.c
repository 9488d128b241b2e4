/* Stochastic casts from f32, of variant a: the random bits are added below the last kept bit, and a
 * carry rounds away. in[2] holds the shift that moves them to the top of a word. */
#include "loops.h"

/* The fraction has 16 bits, so no lower random bit can start a carry. That of inf is zero. */
INLINE u32 round_bf16(f32 value, u32 random) {
    u32 bits = f32_bits(value);
    return (value != value ? bits | 0x400000 : bits + (random >> 16)) >> 16;
}

/* As in encode_narrow, the code is a count of ulps plus the binades below. Scaling by a power of
 * two and taking off a whole part are exact, and give the fraction's top 32 bits in two halves with
 * no shift that varies from lane to lane. */
INLINE u32 round_narrow(f32 value, u32 random, const cpu_format *format) {
    const int kept = format->row.mantissa_bits;
    i32 magnitude = (i32)(f32_bits(value) & 0x7fffffff);
    i32 limited = MIN(magnitude, (i32)format->ceiling);
    u32 binade = MAX(limited & 0x7f800000, (i32)format->least_normal);
    f32 scaled = f32_from_bits(limited) * f32_from_bits(((254u + 16 + kept) << 23) - binade);
    i32 high = (i32)scaled;
    i32 low = (i32)((scaled - (f32)high) * 0x1p16f);
    u32 ulps = ((u32)high + (random >> 16) + (((u32)low + (random & 0xffff)) >> 16)) >> 16;
    u32 code = ulps + ((binade - format->least_normal) >> (23 - kept));
    u32 sign = (u32)((i32)f32_bits(value) >> 31) & format->sign_bit;
    u32 unsigned_code = format->row.specials == DT_FNUZ ? 0 : CPU_NO_CODE;
    code |= code == unsigned_code ? 0 : sign;
    return magnitude > 0x7f800000 ? format->nan_code : code;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): an argument is a type */
#define STOCHASTIC(name, type, expression)                                                         \
    static void name(const cpu_work *work) {                                                       \
        type *out = work->out;                                                                     \
        const f32 *values = work->in[0];                                                           \
        const u32 *bits = work->in[1];                                                             \
        const int shift = *(const int *)work->in[2];                                               \
        __attribute__((unused)) const cpu_format to = *work->to;                                   \
        const int64_t count = cpu_padded(work->count);                                             \
        INDEPENDENT for (int64_t i = 0; i < count; i++) {                                          \
            const f32 value = values[i];                                                           \
            const u32 random = bits[i] << shift;                                                   \
            out[i] = (type)(expression);                                                           \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

STOCHASTIC(to_bf16, u16, round_bf16(value, random))
STOCHASTIC(to_f16, u16, round_narrow(value, random, &to))
STOCHASTIC(to_byte, u8, round_narrow(value, random, &to))

void CPU_PER_ISA(cpu_fill_stochastic)(cpu_kernels *table) {
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        if (dt_op_takes_target(DT_OP_CAST_STOCHASTIC, dtype)) {
            table->op[DT_OP_CAST_STOCHASTIC][dtype] = dtype == DT_BF16  ? to_bf16
                                                      : dtype == DT_F16 ? to_f16
                                                                        : to_byte;
        }
    }
}
