/* Complex multiply, divide and abs by the textbook formulas. Intermediates keep over 60 bits and
 * cannot overflow, so the error is little more than the one unit roundoff of the last rounding. */
#include "kernel.h"

typedef struct pair {
    dt_exact re, im;
} pair;

static dt_exact sum_of_products(dt_exact a, dt_exact b, dt_exact c, dt_exact d) {
    return dt_exact_add(dt_exact_multiply(a, b), dt_exact_multiply(c, d), false);
}

static dt_exact squared_modulus(pair z) {
    return sum_of_products(z.re, z.re, z.im, z.im);
}

static pair multiply(pair a, pair b) {
    return (pair){sum_of_products(a.re, b.re, dt_exact_negate(a.im), b.im),
                  sum_of_products(a.re, b.im, a.im, b.re)};
}

static pair divide(pair a, pair b) {
    dt_exact divisor = squared_modulus(b);
    /* Over zero, the formula would make every part 0 / 0. */
    pair top = divisor.kind == DT_EXACT_ZERO ? a : multiply(a, (pair){b.re, dt_exact_negate(b.im)});
    return (pair){dt_exact_divide(top.re, divisor), dt_exact_divide(top.im, divisor)};
}

/* As with hypot, an infinite part outweighs a NaN. */
static pair modulus(pair z) {
    bool inf = z.re.kind == DT_EXACT_INF || z.im.kind == DT_EXACT_INF;
    return (pair){inf ? dt_exact_inf(false) : dt_exact_sqrt(squared_modulus(z)),
                  dt_exact_zero(false)};
}

/* A row sets one member. */
typedef struct row {
    pair (*unary)(pair z);
    pair (*binary)(pair a, pair b);
    bool by_part; /* the operation on floats, for each part */
} row;

static const row rows[DT_OP_END] = {
    [DT_OP_ADD] = {.by_part = true},         [DT_OP_SUBTRACT] = {.by_part = true},
    [DT_OP_MULTIPLY] = {.binary = multiply}, [DT_OP_DIVIDE] = {.binary = divide},
    [DT_OP_NEGATIVE] = {.by_part = true},    [DT_OP_ABS] = {.unary = modulus},
};

bool dt_complex_has(dt_op op) {
    return rows[op].unary || rows[op].binary || rows[op].by_part;
}

static pair pair_at(const dt_chunk *chunk, int index, const dt_codec *codec) {
    return (pair){dt_decode(chunk->part[0][index], codec), dt_decode(chunk->part[1][index], codec)};
}

static void apply(const dt_kernel *kernel, dt_chunk *values, int count) {
    const row of = rows[kernel->op];
    const dt_codec *source = &kernel->source[0].codec;
    dt_chunk *a = &values[0];
    for (int i = 0; i < count; i++) {
        pair x = pair_at(a, i, source);
        pair result = of.unary ? of.unary(x) : of.binary(x, pair_at(&values[1], i, source));
        a->part[0][i] = dt_round(result.re, &kernel->target);
        a->part[1][i] = dt_round(result.im, &kernel->target);
    }
}

void dt_kernel_for_complex(dt_kernel *kernel, dt_dtype result) {
    if (rows[kernel->op].by_part) {
        dt_kernel_for_floats(kernel);
        return;
    }
    kernel->source[0] = dt_decoder_of(kernel->dtype, kernel->rules);
    kernel->target = dt_codec_of(result, kernel->rules, false);
    kernel->apply = apply;
}
