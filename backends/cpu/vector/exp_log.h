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
 * log_tail is (log(1 + f) - f) / f^2 for f from -0.25 to 0.5, within 0.2 u.
 * atanh_series is (atanh s - s) / s^3 in s^2 for |s| <= 0.2005; it is a minimax fit, within 0.2 u.
 */
/* clang-format off */
#if REAL_BITS == 32
static const real exp_tail[] = {
    0.5f, 0.16666667f, 0.041666463f, 0.0083333105f, 0.0013933751f, 0.00019891103f};
static const real log_tail[] = {
    -0.5f, 0.33333334f, -0.25000152f, 0.19999926f, -0.16656667f, 0.14270462f, -0.12699309f,
    0.11716111f, -0.09291869f, 0.03944223f};
static const real atanh_series[] = {0.33333474f, 0.19978802f, 0.15183139f};
#else
static const real exp_tail[] = {
    0.5, 0.1666666666666667, 0.04166666666666667, 0.00833333333332607, 0.0013888888888883703,
    0.00019841269875048905, 2.480158732571076e-05, 2.755725511097889e-06, 2.755727343657049e-07,
    2.510533724466521e-08, 2.091477283224809e-09};
static const real atanh_series[] = {
    0.3333333333333645, 0.19999999998027992, 0.1428571470722201, 0.11111068462427742,
    0.09093210528904858, 0.0762444063441703, 0.07689202668217789};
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

/* x + x^3 P(x^2). A short P is quicker without the fourth power. */
INLINE vreal odd_series(const real *terms, int count, vreal x, vreal square) {
    return fused(x * square,
                 count > 8 ? polynomial(terms, count, square) : horner(terms, count, 0, 1, square),
                 x);
}

/* An exponential is e^rest * 2^power, with the rest in the interval of exp_tail. */
typedef struct exponential {
    vreal rest, power;
    vreal scale; /* 2^power, if that is normal */
} exponential;

/* For an x between the logarithms of 2^LEAST_POWER and 2^GREATEST_POWER, or NaN. Below them the
 * power is at least negative. The first step of the reduction is exact. */
INLINE exponential reduced_exp(vreal x) {
    const vreal shift = all(1.5 * FIRST_WITHOUT_FRACTION + EXPONENT_BIAS);
    vreal biased = fused(x, all(LOG2_E), shift), power = biased - shift;
    return (exponential){fused(power, all(-LN_2_REST), fused(power, all(-LN_2), x)), power,
                         (vreal)((vbits)biased << FRACTION_BITS)};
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

/* In f64 a division saves 14 terms. With s = f / (2 + f), it is 2 atanh s, and 2s is f - sf. */
INLINE logarithm logarithm_from(vreal f, vreal power) {
#if REAL_BITS == 32
    return (logarithm){fused(f * f, polynomial(WITH_COUNT(log_tail), f), f), power};
#else
    vreal s = f / (2 + f), z = s * s;
    return (logarithm){fused(s, fused(z + z, polynomial(WITH_COUNT(atanh_series), z), -f), f),
                       power};
#endif
}

INLINE logarithm reduced_log(vreal x) {
    parts split = parts_of(x);
    return logarithm_from(split.mantissa - 1, split.exponent);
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
