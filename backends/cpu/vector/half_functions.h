/* The few functions of f16 that beat their tables, and only on the widest vectors. Each polynomial
 * is a fit, adjusted until every result rounds correctly, as the tests show. */
#include "real_kernels.h"

/* Setting the last bit keeps a result off the ties of f16, and 2^-25, the one true tie, is made
 * smaller. */
INLINE vreal exp2_for_halves(vreal x) {
    static const real terms[] = {1, 0.6931472f, 0.2402235f, 0.05550381f, 0.00966637f, 0.00133813f};
    x = if_less(x, all(-24.99), all(-26), at_most(x, 17));
    vreal power = rounded_product(x, 1);
    return scaled((vreal)((vbits)horner(WITH_COUNT(terms), 0, 1, x - power) | 1), power);
}

INLINE vreal exp_for_halves(vreal x) {
    static const real terms[] = {0.99999994f,  1,          0.5000411f,   0.1666711f,
                                 0.040841363f, 0.0082803f, 0.0057610446f};
    x = at_least(at_most(x, 12), -18);
    vreal power = rounded_product(x, LOG2_E);
    return scaled(horner(WITH_COUNT(terms), 0, 1, fused(power, all(-LN_2), x)), power);
}

INLINE vreal any_log_for_halves(vreal x, const real *terms, int count, f64 log_of_2) {
    parts split = parts_of(x);
    vreal f = split.mantissa - 1;
    return fused(horner(terms, count, 0, 1, f), f, split.exponent * all(log_of_2));
}

INLINE vreal log_for_halves(vreal x) {
    static const real terms[] = {1.0000004f, -0.50000083f, 0.33327705f, -0.24981111f,
                                 0.2017569f, -0.17363736f, 0.13499877f, -0.05829343f};
    return any_log_for_halves(x, WITH_COUNT(terms), LN_2);
}

INLINE vreal log2_for_halves(vreal x) {
    static const real terms[] = {1.4426951f,  -0.721352f,  0.48085722f, -0.36025563f,
                                 0.29007655f, -0.2516561f, 0.20388444f, -0.09307119f};
    return any_log_for_halves(x, WITH_COUNT(terms), 1);
}

/* One logarithm is closer to a tie than f32 can show, so its input is moved away from the tie. */
INLINE vreal log10_for_halves(vreal x) {
    static const real terms[] = {1.4426947f,  -0.72133565f, 0.48093933f, -0.3612026f,
                                 0.28956944f, -0.24238339f, 0.19815086f, -0.103411324f};
    x = chosen((vbits)(x == 0x1.fep-3f), all(0x1.fep-3 * (1 - 0x1p-18)), x);
    return any_log_for_halves(x, WITH_COUNT(terms), 1) * 0.30102998f;
}

#define HALF_FUNCTIONS(X) X(EXP, exp) X(EXP2, exp2) X(LOG, log) X(LOG2, log2) X(LOG10, log10)

#define DEFINE_HALF_KERNEL(id, name)                                                               \
    static void name##_of_halves(const cpu_work *work) {                                           \
        const u16 *in = work->in[0];                                                               \
        u16 *out = work->out;                                                                      \
        for (int64_t i = 0, count = work->count; i < count; i += TOGETHER * LANES) {               \
            vreal results[TOGETHER];                                                               \
            UNROLLED(k, TOGETHER) {                                                                \
                results[k] = name##_for_halves(load_halves(in + i + k * LANES));                   \
            }                                                                                      \
            UNROLLED(k, TOGETHER) {                                                                \
                store_halves(out + i + k * LANES, results[k]);                                     \
            }                                                                                      \
        }                                                                                          \
    }
HALF_FUNCTIONS(DEFINE_HALF_KERNEL)

static void fill_half_functions(cpu_kernels *table) {
#define FILL_HALF(id, name)                                                                        \
    table->op[DT_OP_##id][DT_F16] = VECTOR_BYTES == 64 ? name##_of_halves : NULL;
    HALF_FUNCTIONS(FILL_HALF)
}
