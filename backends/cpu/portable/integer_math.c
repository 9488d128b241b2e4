/* Elementwise operations on bool and integers. Whatever wraps is done on unsigned types. */
#include "loops.h"

/* Multiplying by 1u first keeps a narrow operand from being promoted to int, which may overflow. */
#define DEFINE_WRAPPING(id, type, unsigned_type)                                                   \
    BINARY(add_##type, type, type, type, a + b)                                                    \
    BINARY(subtract_##type, type, type, type, a - b)                                               \
    BINARY(multiply_##type, type, type, type, 1u * a * b)                                          \
    STORE_BOUND(square_##type, type, 1u * a * a)                                                   \
    UNARY(negative_##type, type, type, 0u - a)                                                     \
    BINARY(and_##type, type, type, type, a &b)                                                     \
    BINARY(or_##type, type, type, type, a | b)                                                     \
    BINARY(xor_##type, type, type, type, a ^ b)                                                    \
    UNARY(invert_##type, type, type, ~a)                                                           \
    BINARY(left_shift_##type, type, type, type,                                                    \
           b < 8 * sizeof a ? 1u * a << b % (8 * sizeof a) : 0)                                    \
    BINARY(equal_##type, u8, type, type, a == b)                                                   \
    BINARY(not_equal_##type, u8, type, type, a != b)
UNSIGNED_TYPES(DEFINE_WRAPPING)

#define DEFINE_ORDERED(id, type, unsigned_type)                                                    \
    BINARY(minimum_##type, type, type, type, MIN(a, b))                                            \
    BINARY(maximum_##type, type, type, type, MAX(a, b))                                            \
    TERNARY(clip_##type, type, type, type, type, MIN(MAX(a, b), c))                                \
    LIMITED(clip_to_##type, type, MIN(MAX(a, low), high))                                          \
    BINARY(less_##type, u8, type, type, a < b)                                                     \
    BINARY(less_equal_##type, u8, type, type, a <= b)
INTEGER_TYPES(DEFINE_ORDERED)

static u64 power(u64 base, u64 exponent) {
    u64 result = 1;
    for (; exponent; exponent >>= 1, base *= base) {
        result *= exponent & 1 ? base : 1;
    }
    return result;
}

static u64 signed_power(i64 base, i64 exponent) {
    if (exponent < 0) {
        return base == 1 || base == -1 ? power(base, exponent & 1) : 0;
    }
    return power(base, exponent);
}

/* A negative count, read as unsigned, is past the width too. */
#define DEFINE_SIGNED(id, type, unsigned_type)                                                     \
    UNARY(abs_##type, unsigned_type, type, a < 0 ? 0u - (unsigned_type)a : (unsigned_type)a)       \
    UNARY(relu_##type, type, type, MAX(a, 0))                                                      \
    UNARY(sign_##type, type, type, (type)((a > 0) - (a < 0)))                                      \
    BINARY(right_shift_##type, type, type, unsigned_type,                                          \
           a >> (b < 8 * sizeof a ? b : ~0u) % (8 * sizeof a))                                     \
    SCALAR_BINARY(pow_##type, type, (type)signed_power(a, b))
SIGNED_TYPES(DEFINE_SIGNED) /* NOLINT(bugprone-signed-char-misuse): i8 is a number */

#define DEFINE_UNSIGNED(id, type, unsigned_type)                                                   \
    UNARY(sign_##type, type, type, a != 0)                                                         \
    BINARY(right_shift_##type, type, type, type, b < 8 * sizeof a ? a >> b % (8 * sizeof a) : 0)   \
    SCALAR_BINARY(pow_##type, type, (type)power(a, b))
UNSIGNED_TYPES(DEFINE_UNSIGNED)

/* Vectors divide floats only. A quotient that is not whole is at least 1/|b| from any integer, and
 * a float with more bits than `a` errs by less than that, so its floor is the true one. The result
 * is taken from the low bits of its sum with 1.5 * 2^mantissa, which also wraps MIN / -1. */
#define DEFINE_DIVISION(type, unsigned_type, real, shifter)                                        \
    INLINE unsigned_type quotient_##type(type a, type b) {                                         \
        real exact = (real)a / (real)(b | (b == 0)), nearest = exact + (shifter);                  \
        unsigned_type floored =                                                                    \
            (unsigned_type)(real##_bits(nearest) - (nearest - (shifter) > exact));                 \
        return b == 0 ? 0 : floored;                                                               \
    }                                                                                              \
    BINARY(floor_divide_##type, unsigned_type, type, type, quotient_##type(a, b))                  \
    BINARY(remainder_##type, unsigned_type, type, type,                                            \
           ((unsigned_type)a - 1u * quotient_##type(a, b) * (unsigned_type)b) & (0u - (b != 0)))
DEFINE_DIVISION(i8, u8, f32, 0x1.8p23f)
DEFINE_DIVISION(u8, u8, f32, 0x1.8p23f)
DEFINE_DIVISION(i16, u16, f32, 0x1.8p23f)
DEFINE_DIVISION(u16, u16, f32, 0x1.8p23f)
DEFINE_DIVISION(i32, u32, f64, 0x1.8p52)
DEFINE_DIVISION(u32, u32, f64, 0x1.8p52)

/* For the same reason such a quotient truncates as the true one does. Only MIN / -1 is too large
 * for i32, and negation wraps it. */
#define DEFINE_TRUNCATION(type, unsigned_type, real)                                               \
    INLINE unsigned_type truncated_##type(type a, type b) {                                        \
        bool by_product = (b == 0) | (b == -1);                                                    \
        i32 quotient = (i32)((real)a / (real)(by_product ? 1 : b));                                \
        return b == 0 ? 0 : b == -1 ? 0u - (unsigned_type)a : (unsigned_type)quotient;             \
    }                                                                                              \
    BINARY(trunc_divide_##type, unsigned_type, type, type, truncated_##type(a, b))                 \
    BINARY(fmod_##type, unsigned_type, type, type,                                                 \
           ((unsigned_type)a - 1u * truncated_##type(a, b) * (unsigned_type)b) & (0u - (b != 0)))
DEFINE_TRUNCATION(i8, u8, f32)
DEFINE_TRUNCATION(i16, u16, f32)
DEFINE_TRUNCATION(i32, u32, f64)

INLINE u64 quotient_i64(i64 a, i64 b) {
    if (b == 0 || b == -1) {
        return (u64)a * (u64)b;
    }
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

SCALAR_BINARY(floor_divide_i64, i64, (i64)quotient_i64(a, b))
SCALAR_BINARY(remainder_i64, i64, b ? (i64)((u64)a - quotient_i64(a, b) * (u64)b) : 0)
SCALAR_BINARY(trunc_divide_i64, i64, b == 0 || b == -1 ? (i64)quotient_i64(a, b) : a / b)
SCALAR_BINARY(fmod_i64, i64, b == 0 || b == -1 ? 0 : a % b)
SCALAR_BINARY(floor_divide_u64, u64, b ? a / b : 0)
SCALAR_BINARY(remainder_u64, u64, b ? a % b : 0)

BINARY(order_mixed, i8, i64, u64, (i8)(1 - ((a < 0) | ((u64)a < b)) - ((a < 0) | ((u64)a <= b))))

BINARY(logical_and, u8, u8, u8, (a != 0) & (b != 0))
BINARY(logical_or, u8, u8, u8, (a | b) != 0)
BINARY(logical_xor, u8, u8, u8, (a != 0) ^ (b != 0))
UNARY(logical_not, u8, u8, a == 0)

static void all_false(const cpu_work *work) {
    memset(work->out, 0, cpu_padded(work->count));
}

static void all_true(const cpu_work *work) {
    memset(work->out, 1, cpu_padded(work->count));
}

static void unchanged(const cpu_work *work) {
    memmove(work->out, work->in[0], cpu_padded(work->count) * work->from->row.size);
}

void CPU_PER_ISA(cpu_fill_integer_math)(cpu_kernels *table) {
    cpu_kernel(*op)[DT_DTYPE_END] = table->op;
#define FILL_INTEGER(id, type, unsigned_type)                                                      \
    op[DT_OP_ADD][id] = add_##unsigned_type;                                                       \
    op[DT_OP_SUBTRACT][id] = subtract_##unsigned_type;                                             \
    op[DT_OP_MULTIPLY][id] = multiply_##unsigned_type;                                             \
    op[DT_OP_NEGATIVE][id] = negative_##unsigned_type;                                             \
    op[DT_OP_BITWISE_AND][id] = and_##unsigned_type;                                               \
    op[DT_OP_BITWISE_OR][id] = or_##unsigned_type;                                                 \
    op[DT_OP_BITWISE_XOR][id] = xor_##unsigned_type;                                               \
    op[DT_OP_BITWISE_INVERT][id] = invert_##unsigned_type;                                         \
    op[DT_OP_BITWISE_LEFT_SHIFT][id] = left_shift_##unsigned_type;                                 \
    op[DT_OP_EQUAL][id] = equal_##unsigned_type;                                                   \
    op[DT_OP_NOT_EQUAL][id] = not_equal_##unsigned_type;                                           \
    op[DT_OP_BITWISE_RIGHT_SHIFT][id] = right_shift_##type;                                        \
    op[DT_OP_MINIMUM][id] = minimum_##type;                                                        \
    op[DT_OP_MAXIMUM][id] = maximum_##type;                                                        \
    op[DT_OP_LESS][id] = less_##type;                                                              \
    op[DT_OP_LESS_EQUAL][id] = less_equal_##type;                                                  \
    op[DT_OP_SIGN][id] = sign_##type;                                                              \
    op[DT_OP_POW][id] = pow_##type;                                                                \
    op[DT_OP_FLOOR_DIVIDE][id] = op[DT_OP_TRUNC_DIVIDE][id] = floor_divide_##type;                 \
    op[DT_OP_REMAINDER][id] = op[DT_OP_FMOD][id] = remainder_##type;                               \
    op[DT_OP_SQUARE][id] = square_##unsigned_type;                                                 \
    op[DT_OP_CLIP][id] = clip_##type;                                                              \
    table->clip_to[id] = clip_to_##type;                                                           \
    op[DT_OP_ISFINITE][id] = all_true;                                                             \
    op[DT_OP_ISNAN][id] = op[DT_OP_ISINF][id] = all_false;                                         \
    op[DT_OP_ABS][id] = op[DT_OP_FLOOR][id] = op[DT_OP_CEIL][id] = unchanged;                      \
    op[DT_OP_TRUNC][id] = op[DT_OP_ROUND][id] = op[DT_OP_RELU][id] = unchanged;
    INTEGER_TYPES(FILL_INTEGER)
#define FILL_SIGNED(id, type, unsigned_type)                                                       \
    op[DT_OP_ABS][id] = abs_##type;                                                                \
    op[DT_OP_RELU][id] = relu_##type;                                                              \
    op[DT_OP_TRUNC_DIVIDE][id] = trunc_divide_##type;                                              \
    op[DT_OP_FMOD][id] = fmod_##type;
    SIGNED_TYPES(FILL_SIGNED)

    op[DT_OP_LOGICAL_AND][DT_BOOL] = op[DT_OP_BITWISE_AND][DT_BOOL] = logical_and;
    op[DT_OP_LOGICAL_OR][DT_BOOL] = op[DT_OP_BITWISE_OR][DT_BOOL] = logical_or;
    op[DT_OP_LOGICAL_XOR][DT_BOOL] = op[DT_OP_BITWISE_XOR][DT_BOOL] = logical_xor;
    op[DT_OP_LOGICAL_NOT][DT_BOOL] = op[DT_OP_BITWISE_INVERT][DT_BOOL] = logical_not;
    op[DT_OP_ISNAN][DT_BOOL] = op[DT_OP_ISINF][DT_BOOL] = all_false;
    op[DT_OP_ISFINITE][DT_BOOL] = all_true;
    table->order_mixed = order_mixed;
    table->copy = unchanged;
}
