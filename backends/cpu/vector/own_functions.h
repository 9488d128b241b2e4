/* The functions that follow from exp_log.h in a few steps, and the activations.
 *
 * An argument `usual` says that the input is in the range which the function's row names. There the
 * steps for special values and subnormals can be left out, and the result is the same. */
#ifndef DTCHECK_CPU_VECTOR_OWN_FUNCTIONS_H
#define DTCHECK_CPU_VECTOR_OWN_FUNCTIONS_H

#include "functions/functions.h"
#include "functions/libraries.h"
#include "real_kernels.h"

/* From here on, 1 + x is x, and so is sqrt(1 + x^2). */
#define HUGE_REAL (4 * FIRST_WITHOUT_FRACTION)

/* Past this, e^-x is less than a quarter of an ulp of 1. */
#define NEGLIGIBLE_EXP 40

/* Below this magnitude, e^x and its half are normal. */
#define USUAL_EXP BY_WIDTH(86, 707)

#define BELOW(high) ((range){0, high})
#define FROM_ONE ((range){1, HUGE_REAL})
#define USUAL_POSITIVE ((range){0x1p-126, 0x1p126})

INLINE vreal exp_if(vreal x, bool usual) {
    exponential e = reduced_exp(x);
    return usual ? small_exp(e.rest) * e.scale : exp_of(x);
}

/* e^-|x| */
INLINE vreal decay(vreal x, bool usual) {
    return usual ? exp_if(-magnitude(x), true) : modest_exp(-magnitude(x));
}

INLINE vreal exp2_of(vreal x, bool usual) {
    vreal power = rounded_product(x, 1);
    return usual ? small_exp((x - power) * all(LN_2)) * power_of_two(power)
                 : modest_exp2(at_most(x, GREATEST_POWER));
}

INLINE vreal expm1_of(vreal x, bool usual) {
    exponential e = reduced_exp(at_least(usual ? x : below_overflow(x), -NEGLIGIBLE_EXP));
    vreal sum =
        small_expm1(e.rest) + (1 - (usual ? power_of_two(-e.power) : scaled(all(1), -e.power)));
    return signed_as(usual ? sum * e.scale : scaled(sum, e.power), x);
}

INLINE logarithm log_if(vreal x, bool usual) {
    parts split = usual_parts_of(x);
    return usual ? logarithm_from(split.mantissa - 1, split.exponent) : reduced_log(x);
}

INLINE vreal log_of(vreal x, bool usual) {
    return natural(log_if(x, usual));
}

INLINE vreal log2_of(vreal x, bool usual) {
    logarithm log = log_if(x, usual);
    return fused(log.rest, all(LOG2_E), log.power);
}

/* The two terms cancel just below 0.75, so log10(2) comes in two parts. */
INLINE vreal log10_of(vreal x, bool usual) {
    logarithm log = log_if(x, usual);
    vreal small = log.power * all(BY_WIDTH(1.5481333e-8, 5.270742310347266e-17));
    return fused(log.power, all(BY_WIDTH(0.30102998f, 0.30102999566398114)),
                 fused(log.rest, all(0.43429448190325182765), small));
}

/* The rounded 1 + x only gives the power. The mantissa less 1 is worked out from x itself, and is
 * exact unless x is huge. A zero loses its sign. */
INLINE logarithm reduced_log1p(vreal x, bool usual) {
    vreal power = usual ? exponent_of(carried(1 + x)) : parts_of(1 + x).exponent;
    vreal scale = usual ? inverse_power(carried(1 + x)) : scaled(all(1), -power);
    vreal f = fused(x, scale, scale - 1);
    return logarithm_from(usual ? f : if_less(magnitude(f), all(1), f, all(0)), power);
}

INLINE vreal log1p_of(vreal x, bool usual) {
    return signed_as(natural(reduced_log1p(x, usual)), x);
}

/* With an estimate y and d = 1 - x y^2, the result is y / sqrt(1 - d), whose series is short. */
INLINE vreal rsqrt_of(vreal x, __attribute__((unused)) bool usual) {
#if defined(HAS_ROOT_ESTIMATE)
    static const real series[] = {0.5f, 0.375f, 0.3125f, 0.2734375f, 0.24609375f};
    vreal y = root_estimate(x), d = fused(-(x * y), y, all(1));
    vreal result = fused(y * d, horner(series, BY_WIDTH(2, 5), 0, 1, d), y);
    return usual
               ? result
               : if_within(USUAL_POSITIVE, place_in(USUAL_POSITIVE, x), result, reciprocal_root(x));
#else
    return reciprocal_root(x);
#endif
}

/* With |x| = r + n ln(2) and q = 4^-n, sinh |x| is 2^(n - 1) ((1 - q) cosh r + (1 + q) sinh r). For
 * cosh x, the weights change places. */
INLINE vreal hyperbolic(vreal x, real sign, bool usual) {
    exponential e = reduced_exp(usual ? magnitude(x) : below_overflow(magnitude(x)));
    vreal r = e.rest, square = r * r;
    vreal cosh_less_1 = square * horner(WITH_COUNT(exp_tail), 0, 2, square);
    vreal sinh = fused(r * square, horner(WITH_COUNT(exp_tail), 1, 2, square), r);
    vreal q = sign * power_of_two(-2 * at_most(e.power, NEGLIGIBLE_EXP));
    vreal sum = fused(1 - q, sinh, (1 + q) * cosh_less_1) + (1 + q);
    return usual ? sum * power_of_two(e.power - 1) : scaled(sum, e.power - 1);
}

INLINE vreal sinh_of(vreal x, bool usual) {
    return signed_as(hyperbolic(x, -1, usual), x);
}

INLINE vreal cosh_of(vreal x, bool usual) {
    return hyperbolic(x, 1, usual);
}

/* With e = expm1(2 |x|), it is e / (e + 2). */
INLINE vreal tanh_of(vreal x) {
    exponential reduced = reduced_exp(at_most(magnitude(x + x), NEGLIGIBLE_EXP));
    vreal e = fused(reduced.scale, small_expm1(reduced.rest), reduced.scale - 1);
    return signed_as(e / (e + 2), x);
}

/* log(1 + excess), or log(2x) where x is huge. */
INLINE vreal inverse_hyperbolic(vreal x, vreal excess, bool usual) {
    if (usual) {
        return natural(reduced_log1p(excess, true));
    }
    logarithm log = reduced_log1p(if_less(x, all(HUGE_REAL), excess, x), false);
    return natural((logarithm){log.rest, if_less(x, all(HUGE_REAL), log.power, log.power + 1)});
}

INLINE vreal asinh_of(vreal x, bool usual) {
    vreal size = magnitude(x), ratio = size / (1 + root(fused(x, x, all(1))));
    return signed_as(inverse_hyperbolic(size, fused(size, ratio, size), usual), x);
}

INLINE vreal acosh_of(vreal x, bool usual) {
    vreal d = (usual ? x : at_least(x, 0)) - 1; /* below 1, the root is NaN */
    return inverse_hyperbolic(x, d + root(fused(d, d, d + d)), usual);
}

/* (1 + x) / (1 - x) is m 2^n, where the difference of their bits gives an n that leaves m from 2/3
 * to 3/2. The result is n ln(2) / 2 + atanh s, with s = (m - 1) / (m + 1). That is x if n is 0. */
INLINE vreal atanh_of(vreal x, bool usual) {
    vreal size = magnitude(x), below = 1 - size;
    vbits gap = ((vbits)(1 + size) - (vbits)below + (vbits)all(1.5)) & (vbits)all(INFINITY);
    vreal part = below * (vreal)gap, n = exponent_of((vreal)gap);
    vreal s = if_less(n, all(1), size, ((1 - part) + size) / ((1 + part) + size));
    vreal result = fused(n, all(LN_2 / 2), odd_series(WITH_COUNT(atanh_series), s, s * s));
    return signed_as(
        usual ? result
              : if_less(size, all(1), result, if_less(all(1), size, all(NAN), size * INFINITY)),
        x);
}

INLINE vreal sigmoid_of(vreal x, bool usual) {
    vreal e = decay(x, usual);
    return if_negative(x, e, all(1)) / (1 + e);
}

/* x times a weight, which is 0 at -inf. The limit there is -0. */
INLINE vreal weighted(vreal x, vreal weight, bool usual) {
    return (usual ? x : at_least(x, -HUGE_REAL)) * weight;
}

INLINE vreal silu_of(vreal x, bool usual) {
    return weighted(x, sigmoid_of(x, usual), usual);
}

INLINE vreal gelu_tanh_of(vreal x, bool usual) {
    vreal z = x * fused(x * x, all(CPU_GELU_CUBIC), all(CPU_GELU_LINEAR));
    return weighted(x, sigmoid_of(z, usual), usual);
}

INLINE vreal softplus_of(vreal x, bool usual) {
    return at_least(x, 0) + unit_log1p(decay(x, usual));
}

/* The difference of equal infinities is NaN, and is replaced. The sum keeps a NaN of an operand. */
INLINE vreal logaddexp_of(vreal a, vreal b, bool usual) {
    vreal larger = BY_WIDTH(max_f32, max_f64)(b, a);
    vreal result = larger + unit_log1p(decay(a - b, usual));
    return usual ? result
                 : if_less(magnitude(larger), all(INFINITY), result,
                           larger + at_least(at_most(b, 0), 0));
}

/* A kernel of the function `of`, whose usual inputs `x` are those with a `measure` in the range. */
#define DEFINE_UNARY(name, of, unguarded, usual_range, measure)                                    \
    INLINE vbits name##_places(vreal x) {                                                          \
        return place_in(usual_range, measure);                                                     \
    }                                                                                              \
    DEFINE_GUARDED(name, 1, unguarded, usual_range, name##_places(INPUT(0)), of(INPUT(0), usual))

#if REAL_BITS == 32

/* gelu(x) is max(x, 0) - |x| Q(|x|), where Q is the upper tail of the normal distribution. This is
 * a minimax fit of log2(Q), weighted so that Q is within 1.1 u. It falls past -152 before 14. */
static const real log2_normal_tail[] = {-1.0f,          -1.1511109f,    -0.45914498f,
                                        -0.052721903f,  0.0074251136f,  -0.00043106993f,
                                        -6.117732e-05f, 1.3138023e-05f, -7.024643e-07f};

INLINE vreal gelu_of(vreal x, bool usual) {
    vreal size = usual ? magnitude(x) : at_most(magnitude(x), 14);
    vreal power = horner(WITH_COUNT(log2_normal_tail), 0, 1, size);
    return fused(-size, usual ? exp2_of(power, true) : modest_exp2(power), at_least(x, -0.0));
}

DEFINE_UNARY(gelu, gelu_of, HAS_SCALING, BELOW(10), magnitude(x))

/* Minimax fits: of log2(erfc x) / x up to 4, weighted so that erf is within 0.7 u, and of
 * (2^r - 1) / r for |r| <= 0.5. */
static const real log2_erfc_tail[] = {-1.627907f,    -0.9184447f,     -0.14832157f,
                                      0.027852207f,  -0.00026510408f, -0.0018281766f,
                                      0.0005573589f, -5.9754817e-05f};
static const real exp2_tail[] = {0.6931472f,   0.2402265f,   0.055503666f,
                                 0.009618071f, 0.001338773f, 0.00015459332f};

INLINE vreal erf_of(vreal x) {
    const vreal size = at_most(magnitude(x), 4),
                shift = all(1.5 * FIRST_WITHOUT_FRACTION + EXPONENT_BIAS);
    vreal slope = polynomial(WITH_COUNT(log2_erfc_tail), size), biased = fused(size, slope, shift);
    vreal r = fused(size, slope, shift - biased), scale = (vreal)((vbits)biased << FRACTION_BITS);
    return signed_as(fused(-(scale * r), horner(WITH_COUNT(exp2_tail), 0, 1, r), 1 - scale), x);
}

DEFINE_KERNEL(erf, erf_of(INPUT(0)))

#else

static cpu_library_function library_erf;

static void erf_kernel(const cpu_work *work) {
    if (!library_erf) {
        cpu_plain_functions[DT_OP_ERF].f64(work);
        return;
    }
    const real *in = work->in[0];
    real *out = work->out;
    for (int64_t i = 0, count = work->count; i < count; i += REAL_LANES) {
        store_vector(out + i, (vu8)((vreal(*)(vreal))library_erf)(load_reals(in + i)));
    }
}

DEFINE_KERNEL(erf_argument, INPUT(0) * CPU_SQRT_HALF)
DEFINE_KERNEL(gelu_from_erf, weighted(INPUT(0), fused(INPUT(1), all(0.5), all(0.5)), false))

static void gelu_kernel(const cpu_work *work) {
    _Alignas(CPU_LINE) real erfs[CPU_GRANULE];
    for (int64_t i = 0; i < work->count; i += CPU_GRANULE) {
        const real *x = (const real *)work->in[0] + i;
        erf_argument_kernel(&(cpu_work){.out = erfs, .in = {x}, .count = CPU_GRANULE});
        erf_kernel(&(cpu_work){erfs, {erfs}, work->from, work->to, CPU_GRANULE});
        gelu_from_erf_kernel(
            &(cpu_work){.out = (real *)work->out + i, .in = {x, erfs}, .count = CPU_GRANULE});
    }
}

#endif

/* X(id, name, function, whether it goes unguarded, the range of usual inputs, what of an input `x`
 * must lie in it) */
/* clang-format off */
#define UNARY_FUNCTIONS(X)                                                                         \
    X(EXP,       exp,       exp_if,       HAS_SCALING, BELOW(USUAL_EXP), magnitude(x))             \
    X(EXP2,      exp2,      exp2_of,      HAS_SCALING, BELOW(USUAL_EXP), magnitude(x))             \
    X(EXPM1,     expm1,     expm1_of,     HAS_SCALING, BELOW(USUAL_EXP), magnitude(x))             \
    X(LOG,       log,       log_of,       HAS_SCALING, NORMAL,           x)                        \
    X(LOG2,      log2,      log2_of,      HAS_SCALING, NORMAL,           x)                        \
    X(LOG10,     log10,     log10_of,     HAS_SCALING, NORMAL,           x)                        \
    X(LOG1P,     log1p,     log1p_of,     false,       USUAL_POSITIVE,   1 + x)                    \
    X(RSQRT,     rsqrt,     rsqrt_of,     HAS_SCALING, USUAL_POSITIVE,   x)                        \
    X(SINH,      sinh,      sinh_of,      HAS_SCALING, BELOW(USUAL_EXP), magnitude(x))             \
    X(COSH,      cosh,      cosh_of,      HAS_SCALING, BELOW(USUAL_EXP), magnitude(x))             \
    X(ASINH,     asinh,     asinh_of,     false,       BELOW(HUGE_REAL), magnitude(x))             \
    X(ACOSH,     acosh,     acosh_of,     false,       FROM_ONE,         x)                        \
    X(ATANH,     atanh,     atanh_of,     false,       BELOW(1),         magnitude(x))             \
    X(SIGMOID,   sigmoid,   sigmoid_of,   HAS_SCALING, BELOW(USUAL_EXP), magnitude(x))             \
    X(SILU,      silu,      silu_of,      HAS_SCALING, BELOW(USUAL_EXP), magnitude(x))             \
    X(GELU_TANH, gelu_tanh, gelu_tanh_of, HAS_SCALING, BELOW(9),         magnitude(x))             \
    X(SOFTPLUS,  softplus,  softplus_of,  HAS_SCALING, BELOW(USUAL_EXP), magnitude(x))
/* clang-format on */

#define DEFINE_ROW(id, ...) DEFINE_UNARY(__VA_ARGS__)
UNARY_FUNCTIONS(DEFINE_ROW)
DEFINE_KERNEL(tanh, tanh_of(INPUT(0)))
DEFINE_GUARDED(logaddexp, 1, HAS_SCALING, BELOW(USUAL_EXP), (vbits)magnitude(INPUT(0) - INPUT(1)),
               logaddexp_of(INPUT(0), INPUT(1), usual))

/* To the power of a half, -0 and -inf count as positive. */
INLINE vreal radicand(vreal x) {
    return if_less(x, all(-LARGEST_REAL), all(INFINITY), x + 0);
}

INLINE vreal inverse_half_power_of(vreal x, bool usual) {
    return rsqrt_of(usual ? x : radicand(x), usual);
}

DEFINE_KERNEL(half_power, root(radicand(INPUT(0))))
DEFINE_UNARY(inverse_half_power, inverse_half_power_of, HAS_SCALING, USUAL_POSITIVE, x)

static void fill_functions(cpu_kernels *table) {
#define FILL(id, name, ...) table->op[DT_OP_##id][REAL_DTYPE] = name##_kernel;
    UNARY_FUNCTIONS(FILL)
    FILL(TANH, tanh, )
    FILL(ERF, erf, )
    FILL(GELU, gelu, )
    FILL(LOGADDEXP, logaddexp, )
#if REAL_BITS == 64
    library_erf = cpu_find_in_libraries(DT_OP_ERF, DT_F64, VECTOR_BYTES);
#endif
}

#endif
