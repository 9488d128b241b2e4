/* Elementwise operations on bool and integers. Each finds its result in 128 bits, then fits it. */
#include "kernel.h"

static dt_int128 magnitude(dt_int128 value) {
    return value < 0 ? -value : value;
}

static dt_int128 add(dt_int128 a, dt_int128 b, const dt_kernel *kernel) {
    (void)kernel;
    return a + b;
}

static dt_int128 subtract(dt_int128 a, dt_int128 b, const dt_kernel *kernel) {
    (void)kernel;
    return a - b;
}

/* Wrapping needs the low 64 bits, and clamping whether there are more: bit 64 stands for those. */
static dt_int128 multiply(dt_int128 a, dt_int128 b, const dt_kernel *kernel) {
    (void)kernel;
    dt_uint128 x = (dt_uint128)magnitude(a), y = (dt_uint128)magnitude(b);
    dt_uint128 product = (dt_uint128)(uint64_t)x * (uint64_t)y;
    dt_int128 capped = (dt_int128)((product | x | y) >> 64 != 0) << 64 | (uint64_t)product;
    return (a < 0) != (b < 0) ? -capped : capped;
}

static dt_int128 floor_divide(dt_int128 a, dt_int128 b, const dt_kernel *kernel) {
    (void)kernel;
    if (b == 0) {
        return 0;
    }
    uint64_t x = (uint64_t)magnitude(a), y = (uint64_t)magnitude(b);
    return (a < 0) != (b < 0) ? -((dt_int128)(x / y) + (x % y != 0)) : (dt_int128)(x / y);
}

static dt_int128 floor_remainder(dt_int128 a, dt_int128 b, const dt_kernel *kernel) {
    return b == 0 ? 0 : a - b * floor_divide(a, b, kernel);
}

static dt_int128 trunc_divide(dt_int128 a, dt_int128 b, const dt_kernel *kernel) {
    dt_int128 quotient = floor_divide(magnitude(a), magnitude(b), kernel);
    return (a < 0) != (b < 0) ? -quotient : quotient;
}

static dt_int128 trunc_remainder(dt_int128 a, dt_int128 b, const dt_kernel *kernel) {
    return b == 0 ? 0 : a - b * trunc_divide(a, b, kernel);
}

static dt_int128 square(dt_int128 a, const dt_kernel *kernel) {
    return multiply(a, a, kernel);
}

static dt_int128 power(dt_int128 base, dt_int128 exponent, const dt_kernel *kernel) {
    if (exponent < 0 && magnitude(base) != 1) {
        return 0;
    }
    dt_int128 result = 1;
    for (uint64_t bits = (uint64_t)magnitude(exponent); bits != 0; bits >>= 1) {
        result = bits & 1 ? multiply(result, base, kernel) : result;
        base = multiply(base, base, kernel);
    }
    return result;
}

static dt_int128 extreme(dt_int128 a, dt_int128 b, const dt_kernel *kernel) {
    return (a < b) == (kernel->op == DT_OP_MAXIMUM) ? b : a;
}

static dt_int128 relu(dt_int128 a, const dt_kernel *kernel) {
    (void)kernel;
    return a < 0 ? 0 : a;
}

static dt_int128 clip(dt_int128 a, dt_int128 low, dt_int128 high, const dt_kernel *kernel) {
    (void)kernel;
    a = a < low ? low : a;
    return a > high ? high : a;
}

static dt_int128 negative(dt_int128 a, const dt_kernel *kernel) {
    (void)kernel;
    return -a;
}

static dt_int128 absolute(dt_int128 a, const dt_kernel *kernel) {
    (void)kernel;
    return magnitude(a);
}

static dt_int128 sign(dt_int128 a, const dt_kernel *kernel) {
    (void)kernel;
    return (a > 0) - (a < 0);
}

static dt_int128 unchanged(dt_int128 a, const dt_kernel *kernel) {
    (void)kernel;
    return a;
}

static dt_int128 bits_and(dt_int128 a, dt_int128 b, const dt_kernel *kernel) {
    (void)kernel;
    return a & b;
}

static dt_int128 bits_or(dt_int128 a, dt_int128 b, const dt_kernel *kernel) {
    (void)kernel;
    return a | b;
}

static dt_int128 bits_xor(dt_int128 a, dt_int128 b, const dt_kernel *kernel) {
    (void)kernel;
    return a ^ b;
}

static dt_int128 invert(dt_int128 a, const dt_kernel *kernel) {
    return kernel->dtype == DT_BOOL ? !a : ~a;
}

static dt_int128 shift(dt_int128 value, dt_int128 count, const dt_kernel *kernel) {
    int width = kernel->range.bits;
    if (kernel->rules->value[DT_RULE_WIDE_SHIFT] == DT_SHIFT_MASK) {
        count &= width - 1;
    } else if (count < 0 || count > width) {
        count = width;
    }
    return kernel->op == DT_OP_BITWISE_LEFT_SHIFT ? (dt_int128)((dt_uint128)value << count)
                                                  : value >> count;
}

/* A row sets the member for the operation's count of values. */
typedef struct row {
    dt_int128 (*unary)(dt_int128 a, const dt_kernel *kernel);
    dt_int128 (*binary)(dt_int128 a, dt_int128 b, const dt_kernel *kernel);
    dt_int128 (*ternary)(dt_int128 a, dt_int128 b, dt_int128 c, const dt_kernel *kernel);
    bool may_saturate; /* `int_overflow` acts on it */
} row;

static const row rows[DT_OP_END] = {
    [DT_OP_ADD] = {.binary = add, .may_saturate = true},
    [DT_OP_SUBTRACT] = {.binary = subtract, .may_saturate = true},
    [DT_OP_MULTIPLY] = {.binary = multiply, .may_saturate = true},
    [DT_OP_FLOOR_DIVIDE] = {.binary = floor_divide},
    [DT_OP_REMAINDER] = {.binary = floor_remainder},
    [DT_OP_POW] = {.binary = power, .may_saturate = true},
    [DT_OP_MINIMUM] = {.binary = extreme},
    [DT_OP_MAXIMUM] = {.binary = extreme},
    [DT_OP_NEGATIVE] = {.unary = negative, .may_saturate = true},
    [DT_OP_ABS] = {.unary = absolute, .may_saturate = true},
    [DT_OP_SIGN] = {.unary = sign},
    [DT_OP_FLOOR] = {.unary = unchanged},
    [DT_OP_CEIL] = {.unary = unchanged},
    [DT_OP_TRUNC] = {.unary = unchanged},
    [DT_OP_ROUND] = {.unary = unchanged},
    [DT_OP_LOGICAL_AND] = {.binary = bits_and},
    [DT_OP_LOGICAL_OR] = {.binary = bits_or},
    [DT_OP_LOGICAL_XOR] = {.binary = bits_xor},
    [DT_OP_LOGICAL_NOT] = {.unary = invert},
    [DT_OP_BITWISE_AND] = {.binary = bits_and},
    [DT_OP_BITWISE_OR] = {.binary = bits_or},
    [DT_OP_BITWISE_XOR] = {.binary = bits_xor},
    [DT_OP_BITWISE_INVERT] = {.unary = invert},
    [DT_OP_BITWISE_LEFT_SHIFT] = {.binary = shift},
    [DT_OP_BITWISE_RIGHT_SHIFT] = {.binary = shift},
    [DT_OP_SQUARE] = {.unary = square, .may_saturate = true},
    [DT_OP_RELU] = {.unary = relu},
    [DT_OP_CLIP] = {.ternary = clip},
    [DT_OP_TRUNC_DIVIDE] = {.binary = trunc_divide},
    [DT_OP_FMOD] = {.binary = trunc_remainder},
};

bool dt_integers_have(dt_op op) {
    return rows[op].unary || rows[op].binary || rows[op].ternary;
}

static dt_int128 result_at(const row *of, const dt_chunk *values, int i, const dt_range *range,
                           const dt_kernel *kernel) {
    dt_int128 a = dt_range_value(values[0].part[0][i], range);
    if (of->unary) {
        return of->unary(a, kernel);
    }
    dt_int128 b = dt_range_value(values[1].part[0][i], range);
    return of->binary ? of->binary(a, b, kernel)
                      : of->ternary(a, b, dt_range_value(values[2].part[0][i], range), kernel);
}

static void apply(const dt_kernel *kernel, dt_chunk *values, int count) {
    const row of = rows[kernel->op];
    const dt_range range = kernel->range;
    const bool to_bool = kernel->dtype == DT_BOOL;
    const bool clamps =
        of.may_saturate && kernel->rules->value[DT_RULE_INT_OVERFLOW] == DT_INT_SATURATE;
    for (int i = 0; i < count; i++) {
        dt_int128 result = result_at(&of, values, i, &range, kernel);
        values[0].part[0][i] = to_bool  ? result != 0
                               : clamps ? dt_range_clamp(result, &range)
                                        : dt_range_wrap((uint64_t)result, &range);
    }
}

void dt_kernel_for_integers(dt_kernel *kernel) {
    kernel->range = dt_range_of(kernel->dtype);
    kernel->apply = apply;
}
