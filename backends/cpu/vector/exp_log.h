/* The exponential and the logarithm of a vector of reals, with C's special values.
 *
 * Each has one polynomial, which interpolates its function at the Chebyshev nodes of its interval.
 * Coefficients start with the constant term, and u is the unit roundoff. */
#ifndef DTCHECK_CPU_VECTOR_EXP_LOG_H
#define DTCHECK_CPU_VECTOR_EXP_LOG_H

#include "real_simd.h"

#define LN_2 0.69314718055994530942
#define LOG2_E 1.44269504088896340736

/* ln(2) less the real nearest to it. */
#define LN_2_REST BY_WIDTH(-1.904654299957768e-9, 2.3190468138462996e-17)

/* Beyond these, 2^x is 0 or inf, even if it is halved or doubled. */
#define LEAST_POWER BY_WIDTH(-152, -1077)
#define GREATEST_POWER BY_WIDTH(130, 1026)

/* exp_tail is (e^r - 1 - r) / r^2 for |r| <= 0.347, within 0.1 u.
 * log_tail is (log(1 + f) - f) / f^2 for f from -0.25 to 0.5, within 0.2 u. */
/* clang-format off */
#if REAL_BITS == 32
static const real exp_tail[] = {
    0.5f, 0.16666667f, 0.041666463f, 0.0083333105f, 0.0013933751f, 0.00019891103f};
static const real log_tail[] = {
    -0.5f, 0.33333334f, -0.25000152f, 0.19999926f, -0.16656667f, 0.14270462f, -0.12699309f,
    0.11716111f, -0.09291869f, 0.03944223f};
#else
static const real exp_tail[] = {
    0.5, 0.1666666666666667, 0.04166666666666667, 0.00833333333332607, 0.0013888888888883703,
    0.00019841269875048905, 2.480158732571076e-05, 2.755725511097889e-06, 2.755727343657049e-07,
    2.510533724466521e-08, 2.091477283224809e-09};
static const real log_tail[] = {
    -0.5, 0.33333333333333304, -0.25000000000000977, 0.2000000000001956, -0.16666666666415234,
    0.142857142818774, -0.12500000021551733, 0.11111111456324255, -0.09999999398402744,
    0.09090892824759697, -0.08333322326707127, 0.07692715826526243, -0.07143886072817202,
    0.06661910466085627, -0.062268648401621086, 0.05886248597008304, -0.05758217924727411,
    0.056544328388157955, -0.04774183553310944, 0.02738880962002591, -0.0074517766465232015};
#endif
/* clang-format on */

/* Horner's rule on the terms from `first`, taken `step` apart. */
INLINE vreal horner(const real *terms, int count, int first, int step, vreal x) {
    const int steps = (count - 1 - first) / step;
    vreal sum = all(terms[first + steps * step]);
    UNROLLED(k, steps) {
        sum = fused(sum, x, all(terms[first + (steps - 1 - k) * step]));
    }
    return sum;
}

/* The even and the odd terms go side by side, which halves the latency. The constant term comes
 * last, so that the result is rounded once at its size. */
INLINE vreal polynomial(const real *terms, int count, vreal x) {
    vreal odd = horner(terms, count, 1, 2, x * x);
    vreal even = horner(terms, count, 2, 2, x * x);
    return fused(fused(even, x, odd), x, all(terms[0]));
}

#define WITH_COUNT(terms) terms, sizeof(terms) / sizeof(real)

/* An exponential is e^rest * 2^power, with the rest in the interval of exp_tail. */
typedef struct exponential {
    vreal rest, power;
} exponential;

/* For an x between the logarithms of 2^LEAST_POWER and 2^GREATEST_POWER, or NaN. Below them the
 * power is at least negative. The first step of the reduction is exact. */
INLINE exponential reduced_exp(vreal x) {
    vreal power = rounded_product(x, LOG2_E);
    return (exponential){fused(power, all(-LN_2_REST), fused(power, all(-LN_2), x)), power};
}

INLINE vreal small_expm1(vreal r) {
    return fused(r * r, polynomial(WITH_COUNT(exp_tail), r), r);
}

/* Plain Horner's rule, which never squares a tiny r into a subnormal. */
INLINE vreal small_exp(vreal r) {
    return fused(fused(horner(WITH_COUNT(exp_tail), 0, 1, r), r, all(1)), r, all(1));
}

INLINE vreal below_overflow(vreal x) {
    return at_most(x, GREATEST_POWER * LN_2);
}

/* For an x that is not above below_overflow(x). */
INLINE vreal modest_exp(vreal x) {
    exponential e = reduced_exp(x);
    return scaled_unless_less(x, all(LEAST_POWER * LN_2), small_exp(e.rest), e.power);
}

INLINE vreal exp_of(vreal x) {
    return modest_exp(below_overflow(x));
}

/* For an x that is not above GREATEST_POWER. */
INLINE vreal modest_exp2(vreal x) {
    vreal power = rounded_product(x, 1);
    return scaled_unless_less(x, all(LEAST_POWER), small_exp((x - power) * all(LN_2)), power);
}

/* A logarithm is that of 2^power, plus `rest`. The power alone has any special value. */
typedef struct logarithm {
    vreal rest, power;
} logarithm;

INLINE logarithm logarithm_from(vreal f, vreal power) {
    return (logarithm){fused(f * f, polynomial(WITH_COUNT(log_tail), f), f), power};
}

INLINE logarithm reduced_log(vreal x) {
    parts split = parts_of(x);
    return logarithm_from(split.mantissa - 1, split.exponent);
}

/* The rounded 1 + x only gives the power. The mantissa less 1 is worked out from x itself, and is
 * exact unless x is huge. A zero loses its sign. */
INLINE logarithm reduced_log1p(vreal x) {
    vreal power = parts_of(1 + x).exponent, scale = scaled(all(1), -power);
    vreal f = fused(x, scale, scale - 1);
    return logarithm_from(if_less(magnitude(f), all(1), f, all(0)), power);
}

INLINE vreal natural(logarithm log) {
    return fused(log.power, all(LN_2), log.rest);
}

/* For x from 0 to 1. */
INLINE vreal unit_log1p(vreal x) {
    const vreal half = all(0.5);
    return natural(logarithm_from(if_less(x, half, x, fused(x, half, -half)),
                                  if_less(x, half, all(0), all(1))));
}

#endif
