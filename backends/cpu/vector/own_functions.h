/* The functions that follow from exp_log.h in a few steps, where that beats a call to a library,
 * and the activations. own_f32.c and own_f64.c each compile it. */

/* GCC interleaves the steps of independent vectors only when asked. */
#if !defined(__clang__)
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include "exp_log.h"
#include "functions/functions.h"

/* From here on, 1 + x is x, and so is sqrt(1 + x^2). */
#define HUGE_REAL (4 * FIRST_WITHOUT_FRACTION)

/* Past this, e^-x is less than a quarter of an ulp of 1. */
#define NEGLIGIBLE_EXP 40

INLINE vreal exp2_of(vreal x) {
    return modest_exp2(at_most(x, GREATEST_POWER));
}

INLINE vreal expm1_of(vreal x) {
    exponential e = reduced_exp(at_least(below_overflow(x), -NEGLIGIBLE_EXP));
    return signed_as(scaled(small_expm1(e.rest) + (1 - scaled(all(1), -e.power)), e.power), x);
}

INLINE vreal log_of(vreal x) {
    return natural(reduced_log(x));
}

INLINE vreal log2_of(vreal x) {
    logarithm log = reduced_log(x);
    return fused(log.rest, all(LOG2_E), log.power);
}

/* The two terms cancel just below 0.75, so log10(2) comes in two parts. */
INLINE vreal log10_of(vreal x) {
    logarithm log = reduced_log(x);
    vreal small = log.power * all(BY_WIDTH(1.5481333e-8, 5.270742310347266e-17));
    return fused(log.power, all(BY_WIDTH(0.30102998f, 0.30102999566398114)),
                 fused(log.rest, all(0.43429448190325182765), small));
}

INLINE vreal log1p_of(vreal x) {
    return signed_as(natural(reduced_log1p(x)), x);
}

INLINE vreal rsqrt_of(vreal x) {
    return reciprocal_root(x);
}

/* With |x| = r + n ln(2) and q = 4^-n, sinh |x| is 2^(n - 1) ((1 - q) cosh r + (1 + q) sinh r). For
 * cosh x, the weights change places. */
INLINE vreal hyperbolic(vreal x, real sign) {
    exponential e = reduced_exp(below_overflow(magnitude(x)));
    vreal r = e.rest, square = r * r;
    vreal cosh_less_1 = square * horner(WITH_COUNT(exp_tail), 0, 2, square);
    vreal sinh = fused(r * square, horner(WITH_COUNT(exp_tail), 1, 2, square), r);
    vreal q = scaled(all(sign), -2 * at_most(e.power, NEGLIGIBLE_EXP));
    return scaled(fused(1 - q, sinh, (1 + q) * cosh_less_1) + (1 + q), e.power - 1);
}

INLINE vreal sinh_of(vreal x) {
    return signed_as(hyperbolic(x, -1), x);
}

INLINE vreal cosh_of(vreal x) {
    return hyperbolic(x, 1);
}

/* With e = expm1(2 |x|), it is e / (e + 2). */
INLINE vreal tanh_of(vreal x) {
    exponential reduced = reduced_exp(at_most(magnitude(x + x), NEGLIGIBLE_EXP));
    vreal scale = scaled(all(1), reduced.power);
    vreal e = fused(scale, small_expm1(reduced.rest), scale - 1);
    return signed_as(e / (e + 2), x);
}

/* log(1 + excess), or log(2x) where x is huge. */
INLINE vreal inverse_hyperbolic(vreal x, vreal excess) {
    logarithm log = reduced_log1p(if_less(x, all(HUGE_REAL), excess, x));
    return natural((logarithm){log.rest, if_less(x, all(HUGE_REAL), log.power, log.power + 1)});
}

INLINE vreal asinh_of(vreal x) {
    vreal size = magnitude(x), ratio = size / (1 + root(fused(x, x, all(1))));
    return signed_as(inverse_hyperbolic(size, fused(size, ratio, size)), x);
}

INLINE vreal acosh_of(vreal x) {
    vreal d = at_least(x, 0) - 1; /* below 1, the root is NaN */
    return inverse_hyperbolic(x, d + root(fused(d, d, d + d)));
}

INLINE vreal sigmoid_of(vreal x) {
    vreal e = modest_exp(-magnitude(x));
    return if_less(x, all(0), e, all(1)) / (1 + e);
}

/* x times a weight, which is 0 at -inf. The limit there is -0. */
INLINE vreal weighted(vreal x, vreal weight) {
    return at_least(x, -HUGE_REAL) * weight;
}

INLINE vreal silu_of(vreal x) {
    return weighted(x, sigmoid_of(x));
}

INLINE vreal gelu_tanh_of(vreal x) {
    return weighted(x, sigmoid_of(x * fused(x * x, all(CPU_GELU_CUBIC), all(CPU_GELU_LINEAR))));
}

INLINE vreal softplus_of(vreal x) {
    return at_least(x, 0) + unit_log1p(modest_exp(-magnitude(x)));
}

/* The difference of equal infinities is NaN, and is replaced. The sum keeps a NaN of an operand. */
INLINE vreal logaddexp_of(vreal a, vreal b) {
    vreal larger = if_less(a, b, b, a), gap = if_less(a, b, a, b) - larger;
    vreal result = larger + unit_log1p(modest_exp(gap));
    return if_less(magnitude(larger), all(INFINITY), result, larger + at_least(at_most(b, 0), 0));
}

/* Several vectors go through a function together, so that their long chains of steps overlap. */
enum { TOGETHER = 4 };

#define DEFINE_KERNEL(name, expression)                                                            \
    static void name##_kernel(const cpu_work *work) {                                              \
        const real *const in[] = {work->in[0], work->in[1]};                                       \
        real *out = work->out;                                                                     \
        for (int64_t i = 0, count = work->count; i < count; i += TOGETHER * REAL_LANES) {          \
            vreal results[TOGETHER];                                                               \
            UNROLLED(k, TOGETHER) {                                                                \
                results[k] = expression;                                                           \
            }                                                                                      \
            UNROLLED(k, TOGETHER) {                                                                \
                store_vector(out + i + k * REAL_LANES, (vu8)results[k]);                           \
            }                                                                                      \
        }                                                                                          \
    }
#define INPUT(index) (vreal) load_vector(in[index] + i + k * REAL_LANES)

#if REAL_BITS == 32

/* gelu(x) is max(x, 0) - |x| Q(|x|), where Q is the upper tail of the normal distribution. This is
 * a minimax fit of log2(Q), weighted so that Q is within 1.1 u. It falls past -152 before 14. */
static const real log2_normal_tail[] = {-1.0f,          -1.1511109f,    -0.45914498f,
                                        -0.052721903f,  0.0074251136f,  -0.00043106993f,
                                        -6.117732e-05f, 1.3138023e-05f, -7.024643e-07f};

INLINE vreal gelu_of(vreal x) {
    vreal size = at_most(magnitude(x), 14);
    return fused(-size, modest_exp2(horner(WITH_COUNT(log2_normal_tail), 0, 1, size)),
                 at_least(x, -0.0));
}

DEFINE_KERNEL(gelu, gelu_of(INPUT(0)))

/* Of the functions of f16, this alone is simple enough to beat its table, and only on the widest
 * vectors. The polynomial is 1 + r q(r), where q interpolates (2^r - 1) / r at the Chebyshev nodes
 * of |r| <= 0.5. Setting the last bit keeps a result off the ties of f16, and 2^-25, the one true
 * tie, is made smaller. The tests show that every result is correctly rounded. */
INLINE vreal exp2_for_halves(vreal x) {
    static const real terms[] = {1, 0.6931472f, 0.2402235f, 0.05550381f, 0.00966637f, 0.00133813f};
    x = if_less(x, all(-24.99), all(-26), at_most(x, 17));
    vreal power = rounded_product(x, 1);
    return scaled((vreal)((vbits)horner(WITH_COUNT(terms), 0, 1, x - power) | 1), power);
}

static void exp2_of_halves(const cpu_work *work) {
    const u16 *in = work->in[0];
    u16 *out = work->out;
    for (int64_t i = 0, count = work->count; i < count; i += TOGETHER * LANES) {
        vreal results[TOGETHER];
        UNROLLED(k, TOGETHER) {
            results[k] = exp2_for_halves(load_halves(in + i + k * LANES));
        }
        UNROLLED(k, TOGETHER) {
            store_halves(out + i + k * LANES, results[k]);
        }
    }
}

#else

DEFINE_KERNEL(erf_argument, INPUT(0) * CPU_SQRT_HALF)
DEFINE_KERNEL(gelu_from_erf, weighted(INPUT(0), fused(INPUT(1), all(0.5), all(0.5))))

static void gelu_kernel(const cpu_work *work) {
    _Alignas(CPU_LINE) real erfs[CPU_GRANULE];
    for (int64_t i = 0; i < work->count; i += CPU_GRANULE) {
        const real *x = (const real *)work->in[0] + i;
        erf_argument_kernel(&(cpu_work){.out = erfs, .in = {x}, .count = CPU_GRANULE});
        cpu.op[DT_OP_ERF][DT_F64](&(cpu_work){erfs, {erfs}, work->from, work->to, CPU_GRANULE});
        gelu_from_erf_kernel(
            &(cpu_work){.out = (real *)work->out + i, .in = {x, erfs}, .count = CPU_GRANULE});
    }
}

#endif

/* clang-format off */
#define UNARY_FUNCTIONS(X)                                                                         \
    X(EXP, exp) X(EXP2, exp2) X(EXPM1, expm1) X(LOG, log) X(LOG2, log2) X(LOG10, log10)            \
    X(LOG1P, log1p) X(RSQRT, rsqrt) X(SINH, sinh) X(COSH, cosh) X(TANH, tanh) X(ASINH, asinh)      \
    X(ACOSH, acosh) X(SIGMOID, sigmoid) X(SILU, silu) X(GELU_TANH, gelu_tanh) X(SOFTPLUS, softplus)
/* clang-format on */

#define DEFINE_UNARY(id, name) DEFINE_KERNEL(name, name##_of(INPUT(0)))
UNARY_FUNCTIONS(DEFINE_UNARY)
DEFINE_KERNEL(logaddexp, logaddexp_of(INPUT(0), INPUT(1)))

void CPU_PER_ISA(BY_WIDTH(cpu_fill_own_f32, cpu_fill_own_f64))(cpu_kernels *table) {
#define FILL(id, name) table->op[DT_OP_##id][REAL_DTYPE] = name##_kernel;
    UNARY_FUNCTIONS(FILL)
    FILL(GELU, gelu)
    FILL(LOGADDEXP, logaddexp)
#if REAL_BITS == 32
    table->op[DT_OP_EXP2][DT_F16] = VECTOR_BYTES == 64 ? exp2_of_halves : NULL;
#endif
}
