/* The functions of vector/reals.h in NEON. */
#ifndef DTCHECK_CPU_REAL_SIMD_H
#define DTCHECK_CPU_REAL_SIMD_H

#include "vector/exponent_bits.h"

#define INTRINSIC(name) BY_WIDTH(name##q_f32, name##q_f64)

typedef BY_WIDTH(float32x4_t, float64x2_t) native;

INLINE vreal fused(vreal a, vreal b, vreal c) {
    return (vreal)INTRINSIC(vfma)((native)c, (native)a, (native)b);
}

INLINE vreal root(vreal x) {
    return (vreal)INTRINSIC(vsqrt)((native)x);
}

INLINE vreal if_less(vreal a, vreal b, vreal then, vreal otherwise) {
    return (vreal)INTRINSIC(vbsl)(INTRINSIC(vclt)((native)a, (native)b), (native)then,
                                  (native)otherwise);
}

INLINE vreal if_negative(vreal sign, vreal then, vreal otherwise) {
    return if_less(signed_as(all(1), sign), all(0), then, otherwise);
}

INLINE vreal truncated(vreal x) {
    return (vreal)INTRINSIC(vrnd)((native)x);
}

INLINE vreal at_least(vreal x, f64 least) {
    return (vreal)INTRINSIC(vmax)((native)x, (native)all(least));
}

INLINE vreal at_most(vreal x, f64 most) {
    return (vreal)INTRINSIC(vmin)((native)x, (native)all(most));
}

#endif
