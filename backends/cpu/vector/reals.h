/* Vectors of `real`, which is f32 or f64 as REAL_BITS says, and the few functions that each
 * instruction set's real_simd.h adds for them. */
#ifndef DTCHECK_CPU_VECTOR_REALS_H
#define DTCHECK_CPU_VECTOR_REALS_H

#include "simd.h"

#if REAL_BITS == 32
#define BY_WIDTH(for_f32, for_f64) for_f32
#else
#define BY_WIDTH(for_f32, for_f64) for_f64
#endif

typedef BY_WIDTH(f32, f64) real;
typedef BY_WIDTH(vf32, vf64) vreal;
typedef BY_WIDTH(vu32, vu64) vbits;

enum {
    REAL_DTYPE = BY_WIDTH(DT_F32, DT_F64),
    REAL_LANES = VECTOR_BYTES / sizeof(real),
    FRACTION_BITS = BY_WIDTH(23, 52),
    EXPONENT_BIAS = BY_WIDTH(127, 1023)
};

/* From here on, reals are integers. */
#define FIRST_WITHOUT_FRACTION BY_WIDTH(0x1p23f, 0x1p52)

/* `value`, rounded to a real, in every lane. */
INLINE vreal all(f64 value) {
    return (real)value - (vreal){0};
}

INLINE vbits sign_of(vreal x) {
    return (vbits)x & (vbits)all(-0.0);
}

INLINE vreal magnitude(vreal x) {
    return (vreal)((vbits)x & ~(vbits)all(-0.0));
}

/* Makes `y` negative where `x` is. */
INLINE vreal signed_as(vreal y, vreal x) {
    return (vreal)((vbits)y | sign_of(x));
}

INLINE vreal fused(vreal a, vreal b, vreal c); /* a * b + c, rounded once */
INLINE vreal root(vreal x);
INLINE vreal if_less(vreal a, vreal b, vreal then, vreal otherwise);
INLINE vreal if_negative(vreal sign, vreal then, vreal otherwise); /* by the sign bit */
INLINE vreal truncated(vreal x);

/* These keep a NaN. */
INLINE vreal at_least(vreal x, f64 least);
INLINE vreal at_most(vreal x, f64 most);

/* x * 2^power, rounded once, for an x near 1 or a result that is normal. The power is an integer,
 * less than twice the bias in magnitude. */
INLINE vreal scaled(vreal x, vreal power);

/* The same, but 0 where a < b, whatever x and the negative power are there. Those lanes do not
 * underflow, which some processors handle many times slower. */
INLINE vreal scaled_unless_less(vreal a, vreal b, vreal x, vreal power);

/* x is mantissa * 2^exponent, with a mantissa from 0.75 to 1.5. Where x has no finite logarithm,
 * the exponent is that logarithm, and the mantissa is not infinite unless the exponent is NaN. */
typedef struct parts {
    vreal mantissa, exponent;
} parts;
INLINE parts parts_of(vreal x);

INLINE vreal reciprocal_root(vreal x); /* within 1.5 ulp */

#if defined(VECTOR_IS_PLAIN)
/* It rounds twice here. */
INLINE vreal fused(vreal a, vreal b, vreal c) {
    return a * b + c;
}
#endif

/* Shorter ways for usual values. Where HAS_SCALING is true, instructions make `scaled` and
 * `parts_of` as short. */
INLINE vreal power_of_two(vreal power); /* that is normal */
INLINE parts usual_parts_of(vreal x);   /* of a positive normal number */
INLINE vreal exponent_of(vreal x);      /* floor(log2 x), of the same */

/* A positive normal number, moved into the next binade if its significand is 1.5 or more. */
INLINE vreal carried(vreal x) {
    return (vreal)((vbits)x + ((vbits)all(1) - (vbits)all(0.75)));
}

/* 2^-floor(log2 |x|), where that is normal. */
INLINE vreal inverse_power(vreal x) {
    return (vreal)(((vbits)all(1) << 1) - ((vbits)x & (vbits)all(INFINITY)));
}

/* The integer nearest to a * b, which must be far below FIRST_WITHOUT_FRACTION. */
INLINE vreal rounded_product(vreal a, f64 b) {
    const vreal shift = all(1.5 * FIRST_WITHOUT_FRACTION);
    return fused(a, all(b), shift) - shift;
}

#endif
