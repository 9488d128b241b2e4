/* The functions of reals.h for which only AVX-512 has instructions. */
#ifndef DTCHECK_CPU_VECTOR_EXPONENT_BITS_H
#define DTCHECK_CPU_VECTOR_EXPONENT_BITS_H

#include "reals.h"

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

INLINE parts parts_of(vreal x) {
    const vreal least_normal = all(BY_WIDTH(0x1p-126, 0x1p-1022)), zero = all(0);
    const vreal integers = all(FIRST_WITHOUT_FRACTION);
    vbits bits = (vbits)if_less(x, least_normal, x * integers, x);
    /* The difference carries into the exponent from a significand of 1.5 on. */
    vbits biased = (bits + ((vbits)all(1) - (vbits)all(0.75))) >> FRACTION_BITS;
    vreal exponent = (vreal)(biased | (vbits)integers) - (integers + all(EXPONENT_BIAS));
    exponent -= if_less(x, least_normal, all(FRACTION_BITS), zero);
    exponent = if_less(zero, x, exponent, if_less(x, zero, all(NAN), all(-INFINITY)));
    return (parts){(vreal)(bits - ((biased - EXPONENT_BIAS) << FRACTION_BITS)),
                   if_less(x, all(INFINITY), exponent, x)};
}

INLINE vreal reciprocal_root(vreal x) {
    return 1 / root(x);
}

#endif
