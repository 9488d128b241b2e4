/* Elementwise operations on f32 and f64. */
#include "loops.h"

#include <tgmath.h>

/* The two orders of a comparison pick different operands only if those are zeros, or one is NaN.
 * The bits that either has then make the lesser zero, or a NaN. */
#define DEFINE_FLOAT_MATH(id, type, bits_type)                                                     \
    INLINE type least_##type(type a, type b) {                                                     \
        return type##_from_bits(type##_bits(MIN(a, b)) | type##_bits(MIN(b, a)));                  \
    }                                                                                              \
    INLINE type floored_remainder_##type(type a, type b) {                                         \
        type rest = fmod(a, b);                                                                    \
        return rest == 0 ? copysign(rest, b) : (rest < 0) != (b < 0) ? rest + b : rest;            \
    }                                                                                              \
    BINARY(add_##type, type, type, type, a + b)                                                    \
    BINARY(subtract_##type, type, type, type, a - b)                                               \
    BINARY(multiply_##type, type, type, type, a *b)                                                \
    BINARY(divide_##type, type, type, type, a / b)                                                 \
    BINARY(minimum_##type, type, type, type, least_##type(a, b))                                   \
    BINARY(maximum_##type, type, type, type, -least_##type(-a, -b))                                \
    SCALAR_BINARY(any_remainder_##type, type, floored_remainder_##type(a, b))                      \
    SCALAR_BINARY(pow_##type, type, pow(quiet_##type(a), quiet_##type(b)))                         \
    SCALAR_BINARY(any_fmod_##type, type, fmod(a, b))                                               \
    TERNARY(fma_##type, type, type, type, type, fma(a, b, c))                                      \
    STORE_BOUND(square_##type, type, a *a)                                                         \
    UNARY(reciprocal_##type, type, type, 1 / a)                                                    \
    UNARY(sqrt_##type, type, type, sqrt(a))                                                        \
    UNARY(plus_zero_##type, type, type, a + 0)                                                     \
    UNARY(negative_##type, type, type, -a)                                                         \
    UNARY(abs_##type, type, type, fabs(a))                                                         \
    UNARY(sign_##type, type, type, fabs(a) > 0 ? copysign((type)1, a) : a)                         \
    UNARY(floor_##type, type, type, floor(a))                                                      \
    UNARY(ceil_##type, type, type, ceil(a))                                                        \
    UNARY(trunc_##type, type, type, trunc(a))                                                      \
    UNARY(round_##type, type, type, nearbyint(a))

/* C has pow(1, NaN) and pow(NaN, 0) be 1, but libraries make an exception of a signalling NaN. */
#define DEFINE_QUIET(id, type, bits_type)                                                          \
    INLINE type quiet_##type(type value) {                                                         \
        return value != value ? NAN : value;                                                       \
    }
FLOAT_TYPES(DEFINE_QUIET)
FLOAT_TYPES(DEFINE_FLOAT_MATH)

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
enum { HAS_FMA = true };
#else
enum { HAS_FMA = false };
#endif

/* The quotient may have rounded up to an integer. The sign of a - floor * b tells, which a fused
 * multiply-add gives exactly. With operands that are not finite it is NaN, and changes nothing. */
#define DEFINE_FLOORED(type, exact_to)                                                             \
    INLINE type floored_##type(type a, type b) {                                                   \
        type floored = floor(a / b);                                                               \
        type rest = fma(-floored, b, a) * copysign((type)1, b);                                    \
        return ((rest < 0) & (fabs(floored) < (exact_to))) ? floored - 1 : floored;                \
    }
DEFINE_FLOORED(f32, 0x1p24f)
DEFINE_FLOORED(f64, 0x1p53)

/* In f64 the quotient of two f32 cannot underflow, nor round to an integer below 2^29. */
BINARY(floor_divide_f32, f32, f32, f32, HAS_FMA ? floored_f32(a, b) : (f32)floor((f64)a / (f64)b))
BINARY(floor_divide_f64, f64, f64, f64, floored_f64(a, b))

/* The quotient of magnitudes, rounded and truncated, is right or one step too high. The rest that
 * it leaves is exact, and tells which. Where every integer is a value, a negative rest says so.
 * Above that, truncation matters only if it lands on the tie below an odd quotient. */
#define DEFINE_TRUNC_DIVIDE(type, exact_to)                                                        \
    INLINE type truncated_##type(type a, type b) {                                                 \
        type divisor = fabs(b), quotient = trunc(fabs(a) / divisor);                               \
        type rest = fma(-quotient, divisor, fabs(a));                                              \
        type below = type##_from_bits(type##_bits(quotient) & ~1ull);                              \
        bool lands = fma((quotient - below) / 2, divisor, rest) < divisor;                         \
        type small = rest < 0 ? quotient - 1 : quotient, large = lands ? below : quotient;         \
        return copysign(quotient <= (exact_to) ? small : large,                                    \
                        type##_from_bits(type##_bits(a) ^ type##_bits(b)));                        \
    }                                                                                              \
    INLINE type rest_##type(type a, type b) {                                                      \
        type rest = fma(-trunc(fabs(a) / fabs(b)), fabs(b), fabs(a));                              \
        return copysign(rest < 0 ? rest + fabs(b) : rest, a);                                      \
    }                                                                                              \
    BINARY(trunc_divide_##type, type, type, type, truncated_##type(a, b))
DEFINE_TRUNC_DIVIDE(f32, 0x1p24f)
DEFINE_TRUNC_DIVIDE(f64, 0x1p53)

/* With the exact whole quotient q, a - q * b is the remainder, and a fused multiply-add rounds it
 * once. C's fmod is many times slower, so it is kept for granules where q may not be exact. */
#define DEFINE_REMAINDER(name, type, expression, exact_below)                                      \
    BINARY(modest_##name, type, type, type, expression)                                            \
    static void name(const cpu_work *work) {                                                       \
        for (int64_t start = 0; start < work->count; start += CPU_GRANULE) {                       \
            const type *a = (const type *)work->in[0] + start,                                     \
                       *b = (const type *)work->in[1] + start;                                     \
            cpu_work granule = {(type *)work->out + start,                                         \
                                {a, b},                                                            \
                                work->from,                                                        \
                                work->to,                                                          \
                                cpu_min(CPU_GRANULE, work->count - start)};                        \
            int modest = 0;                                                                        \
            ROLLED for (int i = 0; i < CPU_GRANULE; i++) {                                         \
                modest +=                                                                          \
                    (int)(fabs(a[i]) < fabs(b[i]) * (exact_below)) & (fabs(b[i]) < INFINITY);      \
            }                                                                                      \
            (HAS_FMA && modest == CPU_GRANULE ? modest_##name : any_##name)(&granule);             \
        }                                                                                          \
    }

DEFINE_REMAINDER(remainder_f32, f32, copysign(fma(-floored_f32(a, b), b, a), b), 0x1p23f)
DEFINE_REMAINDER(remainder_f64, f64, copysign(fma(-floored_f64(a, b), b, a), b), 0x1p52)
DEFINE_REMAINDER(fmod_f32, f32, rest_f32(a, b), 0x1p23f)
DEFINE_REMAINDER(fmod_f64, f64, rest_f64(a, b), 0x1p52)

/* The sum rounded to odd. `lost` is exactly what rounding to nearest took from it, or else NaN. */
INLINE f64 odd_sum(f64 a, f64 b) {
    f64 sum = a + b, added = sum - a, lost = (a - (sum - added)) + (b - added);
    u64 toward_zero = f64_bits(sum) - ((f64_bits(sum) ^ f64_bits(lost)) >> 63);
    return fabs(lost) > 0 ? f64_from_bits(toward_zero | 1) : sum;
}

TERNARY(fma_odd, f64, f64, f64, f64, odd_sum(a *b, c))

/* A power of f8e8m0 values may leave even the range of f64, so it is worked out as a logarithm. */
static u8 power_of_scales(u8 a, u8 b) {
    if (a == 127 || a == 255 || b == 255) {
        return a == 127 ? a : 255;
    }
    f64 code = floor(ldexp(a - 127.0, b - 127) + 1 - log2(1.5)) + 127;
    return code < 0 ? 0 : code > 255 ? 255 : (u8)code;
}

SCALAR_BINARY(pow_e8m0, u8, power_of_scales(a, b))

void CPU_PER_ISA(cpu_fill_float_math)(cpu_kernels *table) {
    cpu_kernel(*op)[DT_DTYPE_END] = table->op;
#define FILL_FLOAT_MATH(id, type, bits_type)                                                       \
    op[DT_OP_ADD][id] = add_##type;                                                                \
    op[DT_OP_SUBTRACT][id] = subtract_##type;                                                      \
    op[DT_OP_MULTIPLY][id] = multiply_##type;                                                      \
    op[DT_OP_DIVIDE][id] = divide_##type;                                                          \
    op[DT_OP_FLOOR_DIVIDE][id] = floor_divide_##type;                                              \
    op[DT_OP_REMAINDER][id] = remainder_##type;                                                    \
    op[DT_OP_POW][id] = pow_##type;                                                                \
    op[DT_OP_TRUNC_DIVIDE][id] = trunc_divide_##type;                                              \
    op[DT_OP_FMOD][id] = fmod_##type;                                                              \
    op[DT_OP_FMA][id] = fma_##type;                                                                \
    op[DT_OP_SQUARE][id] = square_##type;                                                          \
    op[DT_OP_RECIPROCAL][id] = reciprocal_##type;                                                  \
    op[DT_OP_MINIMUM][id] = minimum_##type;                                                        \
    op[DT_OP_MAXIMUM][id] = maximum_##type;                                                        \
    op[DT_OP_SQRT][id] = sqrt_##type;                                                              \
    table->plus_zero[id] = plus_zero_##type;                                                       \
    op[DT_OP_NEGATIVE][id] = negative_##type;                                                      \
    op[DT_OP_ABS][id] = abs_##type;                                                                \
    op[DT_OP_SIGN][id] = sign_##type;                                                              \
    op[DT_OP_FLOOR][id] = floor_##type;                                                            \
    op[DT_OP_CEIL][id] = ceil_##type;                                                              \
    op[DT_OP_TRUNC][id] = trunc_##type;                                                            \
    op[DT_OP_ROUND][id] = round_##type;
    FLOAT_TYPES(FILL_FLOAT_MATH)
    table->fma_odd = fma_odd;
    op[DT_OP_POW][DT_F8E8M0] = pow_e8m0;
}
