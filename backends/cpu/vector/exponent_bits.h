/* The functions of reals.h for which only AVX-512 has instructions. */
#ifndef DTCHECK_CPU_VECTOR_EXPONENT_BITS_H
#define DTCHECK_CPU_VECTOR_EXPONENT_BITS_H

#include "reals.h"

enum { HAS_SCALING = false };

/* The sum has the biased exponent in its lowest bits. */
INLINE vreal power_of_two(vreal power) {
    return (vreal)((vbits)(power + all(FIRST_WITHOUT_FRACTION + EXPONENT_BIAS)) << FRACTION_BITS);
}

INLINE vreal scaled(vreal x, vreal power) {
    vreal half = rounded_product(power, 0.5);
    return x * power_of_two(half) * power_of_two(power - half);
}

INLINE vreal scaled_unless_less(vreal a, vreal b, vreal x, vreal power) {
    return scaled(if_less(a, b, all(0), x), at_least(power, 2 - 2 * EXPONENT_BIAS));
}

INLINE vreal exponent_of(vreal x) {
    const vreal integers = all(FIRST_WITHOUT_FRACTION);
    return (vreal)((vbits)x >> FRACTION_BITS | (vbits)integers) - (integers + all(EXPONENT_BIAS));
}

INLINE parts usual_parts_of(vreal x) {
    vbits fraction = (vbits)carried(x) & ~(vbits)all(-INFINITY);
    return (parts){(vreal)(fraction + (vbits)all(0.75)), exponent_of(carried(x))};
}

INLINE parts parts_of(vreal x) {
    const vreal least_normal = all(BY_WIDTH(0x1p-126, 0x1p-1022)), zero = all(0);
    parts split = usual_parts_of(if_less(x, least_normal, x * all(FIRST_WITHOUT_FRACTION), x));
    vreal exponent = split.exponent - if_less(x, least_normal, all(FRACTION_BITS), zero);
    exponent = if_less(zero, x, exponent, if_less(x, zero, all(NAN), all(-INFINITY)));
    return (parts){split.mantissa, if_less(x, all(INFINITY), exponent, x)};
}

INLINE vreal reciprocal_root(vreal x) {
    return 1 / root(x);
}

#endif
