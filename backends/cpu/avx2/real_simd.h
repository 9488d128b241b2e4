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

INLINE vreal if_negative(vreal sign, vreal then, vreal otherwise) {
    return INTRINSIC(blendv)(otherwise, then, sign);
}

INLINE vreal truncated(vreal x) {
    return INTRINSIC(round)(x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

/* An estimate of 1 / sqrt(x) to 11 bits, where x is in the normal range of f32. */
#define HAS_ROOT_ESTIMATE
INLINE vreal root_estimate(vreal x) {
    return BY_WIDTH(_mm256_rsqrt_ps(x), _mm256_cvtps_pd(_mm_rsqrt_ps(_mm256_cvtpd_ps(x))));
}

INLINE vreal at_least(vreal x, f64 least) {
    return INTRINSIC(max)(all(least), x);
}

INLINE vreal at_most(vreal x, f64 most) {
    return INTRINSIC(min)(all(most), x);
}

#endif
