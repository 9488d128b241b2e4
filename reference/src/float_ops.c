/* Elementwise operations on floats. Each finds its exact result, which is then rounded once. */
#include "kernel.h"
#include "long_double.h"

#include <dtcheck/function.h>

static dt_exact add(dt_exact a, dt_exact b, const dt_kernel *kernel) {
    return dt_exact_add(a, b, kernel->rules->value[DT_RULE_ROUNDING] == DT_ROUND_DOWN);
}

static dt_exact subtract(dt_exact a, dt_exact b, const dt_kernel *kernel) {
    return add(a, dt_exact_negate(b), kernel);
}

static dt_exact multiply(dt_exact a, dt_exact b, const dt_kernel *kernel) {
    (void)kernel;
    return dt_exact_multiply(a, b);
}

static dt_exact reciprocal_of(dt_exact a, const dt_kernel *kernel) {
    (void)kernel;
    return dt_exact_divide(dt_exact_of(false, 1, 0), a);
}

static dt_exact divide(dt_exact a, dt_exact b, const dt_kernel *kernel) {
    if (kernel->rules->value[DT_RULE_DIVISION] == DT_DIVISION_EXACT) {
        return dt_exact_divide(a, b);
    }
    dt_exact reciprocal = dt_rounded(reciprocal_of(b, kernel), &kernel->step);
    dt_exact product = dt_exact_multiply(a, reciprocal);
    bool is_last_step = kernel->step.mantissa_bits == kernel->target.mantissa_bits &&
                        kernel->step.min_exponent == kernel->target.min_exponent;
    return is_last_step ? product : dt_rounded(product, &kernel->step);
}

static dt_exact floor_divide(dt_exact a, dt_exact b, const dt_kernel *kernel) {
    (void)kernel;
    return dt_exact_floor_divide(a, b);
}

static dt_exact floor_remainder(dt_exact a, dt_exact b, const dt_kernel *kernel) {
    (void)kernel;
    return dt_exact_remainder(a, b);
}

static dt_exact trunc_divide(dt_exact a, dt_exact b, const dt_kernel *kernel) {
    int choice = kernel->rules->value[DT_RULE_TRUNC_QUOTIENT];
    if (choice == DT_QUOTIENT_EXACT) {
        dt_exact size = dt_exact_floor_divide(dt_exact_signed(a, false), dt_exact_signed(b, false));
        return dt_exact_signed(size, a.negative != b.negative);
    }
    const dt_codec *format = choice == DT_QUOTIENT_WIDE ? &kernel->step : &kernel->target;
    return dt_round_to_whole(dt_rounded(dt_exact_divide(a, b), format), DT_TOWARD_ZERO);
}

static dt_exact trunc_remainder(dt_exact a, dt_exact b, const dt_kernel *kernel) {
    (void)kernel;
    return dt_exact_remainder(a, dt_exact_signed(b, a.negative));
}

static dt_exact square(dt_exact a, const dt_kernel *kernel) {
    return multiply(a, a, kernel);
}

static dt_exact multiply_add(dt_exact a, dt_exact b, dt_exact c, const dt_kernel *kernel) {
    if (kernel->rules->value[DT_RULE_FMA] == DT_FMA_UNFUSED) {
        return add(dt_rounded(dt_exact_multiply(a, b), &kernel->target), c, kernel);
    }
    return dt_exact_multiply_add(a, b, c, kernel->rules->value[DT_RULE_ROUNDING] == DT_ROUND_DOWN);
}

/* For a result from libm whose true value is finite and not zero. The rules tell a result past
 * libm's range from a true zero or inf. */
static dt_exact kept_finite(dt_exact result) {
    if (result.kind == DT_EXACT_ZERO || result.kind == DT_EXACT_INF) {
        int exponent = result.kind == DT_EXACT_INF ? DT_FAR_EXPONENT : -DT_FAR_EXPONENT;
        return dt_exact_of(result.negative, 1, exponent);
    }
    return result;
}

static dt_exact unary_function(dt_exact a, const dt_kernel *kernel) {
    double x = dt_exact_to_double(a, &kernel->step);
    dt_exact result = dt_exact_of_long_double(dt_function_value(kernel->op, x, 0));
    /* Every pole and every root at a double is at 0, 1 or -1. */
    return a.kind == DT_EXACT_FINITE && fabs(x) != 1 ? kept_finite(result) : result;
}

static dt_exact binary_function(dt_exact a, dt_exact b, const dt_kernel *kernel) {
    const dt_codec *f64 = &kernel->step;
    dt_exact result = dt_exact_of_long_double(
        dt_function_value(kernel->op, dt_exact_to_double(a, f64), dt_exact_to_double(b, f64)));
    bool has_no_root = kernel->op == DT_OP_LOGADDEXP;
    return has_no_root && dt_exact_is_number(a) && dt_exact_is_number(b) ? kept_finite(result)
                                                                         : result;
}

/* libm's pow is within an ulp of a double: a sixteenth of the bound in f64, and in narrower formats
 * correctly rounded but for about one result in 2^28. */
static dt_exact power(dt_exact a, dt_exact b, const dt_kernel *kernel) {
    const dt_codec *f64 = &kernel->step;
    double estimate = pow(dt_exact_to_double(a, f64), dt_exact_to_double(b, f64));
    dt_exact result = dt_exact_of_double(estimate, f64);
    return a.kind == DT_EXACT_FINITE && b.kind == DT_EXACT_FINITE ? kept_finite(result) : result;
}

static dt_exact extreme(dt_exact a, dt_exact b, const dt_kernel *kernel) {
    return dt_exact_extreme(a, b, kernel->op == DT_OP_MAXIMUM);
}

static dt_exact relu(dt_exact a, const dt_kernel *kernel) {
    (void)kernel;
    return dt_exact_extreme(a, dt_exact_zero(false), true);
}

static dt_exact clip(dt_exact a, dt_exact low, dt_exact high, const dt_kernel *kernel) {
    (void)kernel;
    return dt_exact_extreme(dt_exact_extreme(a, low, true), high, false);
}

/* The codes of one sign are in the order of their magnitudes. */
static dt_exact next_after(dt_exact a, dt_exact b, const dt_kernel *kernel) {
    const dt_codec *format = &kernel->step;
    if (a.kind == DT_EXACT_NAN || b.kind == DT_EXACT_NAN) {
        return dt_exact_nan();
    }
    if (a.kind == DT_EXACT_ZERO) {
        return b.kind == DT_EXACT_ZERO ? b : dt_exact_signed(dt_decode(1, format), b.negative);
    }
    if (!dt_exact_below(a, b) && !dt_exact_below(b, a)) {
        return b;
    }
    uint64_t code = dt_round(dt_exact_signed(a, false), format);
    bool outward = dt_exact_below(a, b) != a.negative;
    if (outward && code >= format->largest) {
        return dt_exact_inf(a.negative);
    }
    code = outward ? code + 1 : code - (code > 0);
    return dt_exact_signed(dt_decode(code, format), a.negative);
}

static dt_exact square_root(dt_exact a, const dt_kernel *kernel) {
    (void)kernel;
    return dt_exact_sqrt(a);
}

static dt_exact negative(dt_exact a, const dt_kernel *kernel) {
    (void)kernel;
    return dt_exact_negate(a);
}

static dt_exact magnitude(dt_exact a, const dt_kernel *kernel) {
    (void)kernel;
    return dt_exact_signed(a, false);
}

static dt_exact sign(dt_exact a, const dt_kernel *kernel) {
    (void)kernel;
    return a.kind == DT_EXACT_NAN ? a : dt_exact_of(a.negative, a.kind != DT_EXACT_ZERO, 0);
}

static dt_exact whole_below(dt_exact a, const dt_kernel *kernel) {
    (void)kernel;
    return dt_round_to_whole(a, DT_ROUND_DOWN);
}

static dt_exact whole_above(dt_exact a, const dt_kernel *kernel) {
    (void)kernel;
    return dt_round_to_whole(a, DT_ROUND_UP);
}

static dt_exact whole_part(dt_exact a, const dt_kernel *kernel) {
    (void)kernel;
    return dt_round_to_whole(a, DT_TOWARD_ZERO);
}

static dt_exact nearest_whole(dt_exact a, const dt_kernel *kernel) {
    bool away = kernel->rules->value[DT_RULE_ROUNDING] == DT_TIES_AWAY;
    return dt_round_to_whole(a, away ? DT_TIES_AWAY : DT_NEAREST_EVEN);
}

/* A row sets the member for the operation's count of values. */
typedef struct row {
    dt_exact (*unary)(dt_exact a, const dt_kernel *kernel);
    dt_exact (*binary)(dt_exact a, dt_exact b, const dt_kernel *kernel);
    dt_exact (*ternary)(dt_exact a, dt_exact b, dt_exact c, const dt_kernel *kernel);
} row;

static const row rows[DT_OP_END] = {
    [DT_OP_ADD] = {.binary = add},
    [DT_OP_SUBTRACT] = {.binary = subtract},
    [DT_OP_MULTIPLY] = {.binary = multiply},
    [DT_OP_DIVIDE] = {.binary = divide},
    [DT_OP_FLOOR_DIVIDE] = {.binary = floor_divide},
    [DT_OP_REMAINDER] = {.binary = floor_remainder},
    [DT_OP_POW] = {.binary = power},
    [DT_OP_MINIMUM] = {.binary = extreme},
    [DT_OP_MAXIMUM] = {.binary = extreme},
    [DT_OP_SQRT] = {.unary = square_root},
    [DT_OP_NEGATIVE] = {.unary = negative},
    [DT_OP_ABS] = {.unary = magnitude},
    [DT_OP_SIGN] = {.unary = sign},
    [DT_OP_FLOOR] = {.unary = whole_below},
    [DT_OP_CEIL] = {.unary = whole_above},
    [DT_OP_TRUNC] = {.unary = whole_part},
    [DT_OP_ROUND] = {.unary = nearest_whole},
    [DT_OP_SQUARE] = {.unary = square},
    [DT_OP_RECIPROCAL] = {.unary = reciprocal_of},
    [DT_OP_FMA] = {.ternary = multiply_add},
    [DT_OP_NEXTAFTER] = {.binary = next_after},
    [DT_OP_RELU] = {.unary = relu},
    [DT_OP_CLIP] = {.ternary = clip},
    [DT_OP_TRUNC_DIVIDE] = {.binary = trunc_divide},
    [DT_OP_FMOD] = {.binary = trunc_remainder},
};

/* A function needs no row: dt_function_value has it. */
static row row_of(dt_op op) {
    if (rows[op].unary || rows[op].binary || !dt_op_is_function(op)) {
        return rows[op];
    }
    return dt_value_count(op) == 1 ? (row){.unary = unary_function}
                                   : (row){.binary = binary_function};
}

bool dt_floats_have(dt_op op) {
    const row of = row_of(op);
    return of.unary || of.binary || of.ternary || op == DT_OP_COPYSIGN;
}

/* Three short loops overlap more elements in the processor than one long one. */
static void apply(const dt_kernel *kernel, dt_chunk *values, int count) {
    const row of = row_of(kernel->op);
    for (int p = 0; p < dt_part_count(kernel->dtype); p++) {
        dt_exact x[DT_CHUNK], y[DT_CHUNK], z[DT_CHUNK];
        dt_decode_words(&kernel->source[0], values[0].part[p], x, count);
        if (of.unary) {
            for (int i = 0; i < count; i++) {
                x[i] = of.unary(x[i], kernel);
            }
        } else if (of.binary) {
            dt_decode_words(&kernel->source[1], values[1].part[p], y, count);
            for (int i = 0; i < count; i++) {
                x[i] = of.binary(x[i], y[i], kernel);
            }
        } else {
            dt_decode_words(&kernel->source[0], values[1].part[p], y, count);
            dt_decode_words(&kernel->source[0], values[2].part[p], z, count);
            for (int i = 0; i < count; i++) {
                x[i] = of.ternary(x[i], y[i], z[i], kernel);
            }
        }
        dt_round_values(&kernel->target, x, values[0].part[p], count);
    }
}

/* It works on codes, since an exact value does not keep the sign of a NaN. */
static void copy_signs(const dt_kernel *kernel, dt_chunk *values, int count) {
    const dt_codec *to = &kernel->target;
    for (int i = 0; i < count; i++) {
        bool negative = dt_code_is_negative(values[1].part[0][i], &kernel->source[1].codec);
        dt_exact a = dt_decode_word(values[0].part[0][i], &kernel->source[0]);
        uint64_t code = dt_round(dt_exact_signed(a, negative), to);
        values[0].part[0][i] = a.kind == DT_EXACT_NAN && negative ? code | to->sign : code;
    }
}

static void apply_in_default_mode(const dt_kernel *kernel, dt_chunk *values, int count) {
    fenv_t callers = dt_enter_default_mode();
    apply(kernel, values, count);
    fesetenv(&callers);
}

void dt_kernel_for_floats(dt_kernel *kernel) {
    /* Only a result that is bounded, not pinned, may come from libm. */
    int accuracy = dt_operation_of(kernel->op)->accuracy.kind;
    bool uses_libm = dt_op_is_function(kernel->op);
    bool rounds = accuracy != DT_ACCURACY_EXACT && accuracy != DT_ACCURACY_SIGN;
    dt_dtype step = uses_libm ? DT_F64 : dt_step_dtype(kernel->dtype);
    kernel->source[0] = kernel->source[1] = dt_decoder_of(kernel->dtype, kernel->rules);
    kernel->target = rounds ? dt_codec_of(kernel->dtype, kernel->rules, false)
                            : dt_codec_unrounded(kernel->dtype, kernel->rules);
    kernel->step = dt_codec_plain(kernel->op == DT_OP_NEXTAFTER ? kernel->dtype : step);
    kernel->apply = uses_libm                      ? apply_in_default_mode
                    : kernel->op == DT_OP_COPYSIGN ? copy_signs
                                                   : apply;
}

void dt_kernel_read_as(dt_kernel *kernel, dt_dtype first, dt_dtype second) {
    kernel->source[0] = dt_decoder_of(first, kernel->rules);
    kernel->source[1] = dt_decoder_of(second, kernel->rules);
    /* Even `minimum` then has to round. */
    kernel->target = dt_codec_of(kernel->dtype, kernel->rules, false);
}
