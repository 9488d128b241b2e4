/* The functions of vector/reals.h in AVX2. */
#ifndef DTCHECK_CPU_REAL_SIMD_H
#define DTCHECK_CPU_REAL_SIMD_H

#include "vector/exponent_bits.h"

#define INTRINSIC(name) BY_WIDTH(_mm256_##name##_ps, _mm256_##name##_pd)

INLINE vreal fused(vreal a, vreal b, vreal c) {
    return INTRINSIC(fmadd)(a, b, c);
}

INLINE vreal root(vreal x) {
    return INTRINSIC(sqrt)(x);
}

INLINE vreal if_less(vreal a, vreal b, vreal then, vreal otherwise) {
    return INTRINSIC(blendv)(otherwise, then, (vreal)(a < b));
}

INLINE vreal at_least(vreal x, f64 least) {
    return INTRINSIC(max)(all(least), x);
}

INLINE vreal at_most(vreal x, f64 most) {
    return INTRINSIC(min)(all(most), x);
}

#endif
