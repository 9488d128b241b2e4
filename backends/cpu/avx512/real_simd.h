/* The functions of vector/reals.h in AVX-512. */
#ifndef DTCHECK_CPU_REAL_SIMD_H
#define DTCHECK_CPU_REAL_SIMD_H

#include "vector/reals.h"

#define INTRINSIC(name) BY_WIDTH(_mm512_##name##_ps, _mm512_##name##_pd)
#define COMPARE BY_WIDTH(_mm512_cmp_ps_mask, _mm512_cmp_pd_mask)

enum { HAS_SCALING = true };

INLINE vreal fused(vreal a, vreal b, vreal c) {
    return INTRINSIC(fmadd)(a, b, c);
}

INLINE vreal root(vreal x) {
    return INTRINSIC(sqrt)(x);
}

INLINE vreal if_less(vreal a, vreal b, vreal then, vreal otherwise) {
    return INTRINSIC(mask_blend)(COMPARE(a, b, _CMP_LT_OQ), otherwise, then);
}

INLINE vreal if_negative(vreal sign, vreal then, vreal otherwise) {
    return INTRINSIC(mask_blend)(
        BY_WIDTH(_mm512_movepi32_mask, _mm512_movepi64_mask)((__m512i)sign), otherwise, then);
}

INLINE vreal truncated(vreal x) {
    return INTRINSIC(roundscale)(x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

INLINE vreal at_least(vreal x, f64 least) {
    return INTRINSIC(max)(all(least), x);
}

INLINE vreal at_most(vreal x, f64 most) {
    return INTRINSIC(min)(all(most), x);
}

INLINE vreal scaled(vreal x, vreal power) {
    return INTRINSIC(scalef)(x, power);
}

INLINE vreal scaled_unless_less(vreal a, vreal b, vreal x, vreal power) {
    return INTRINSIC(maskz_scalef)(COMPARE(a, b, _CMP_NLT_UQ), x, power);
}

/* The mantissa of a negative number is NaN, and makes its exponent NaN. */
INLINE parts parts_of(vreal x) {
    vreal mantissa = BY_WIDTH(_mm512_getmant_ps(x, _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_nan),
                              _mm512_getmant_pd(x, _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_nan));
    return (parts){mantissa, INTRINSIC(getexp)(x) - INTRINSIC(getexp)(mantissa)};
}

INLINE vreal power_of_two(vreal power) {
    return scaled(all(1), power);
}

INLINE vreal exponent_of(vreal x) {
    return INTRINSIC(getexp)(x);
}

INLINE parts usual_parts_of(vreal x) {
    return parts_of(x);
}

/* With an estimate y and d = 1 - x y^2, which is below 2^-13, the result is y / sqrt(1 - d). One
 * term of that series is enough for f32, and four for f64. At 0 and inf, d is NaN and y exact. */
INLINE vreal reciprocal_root(vreal x) {
    vreal y = INTRINSIC(rsqrt14)(x), d = fused(-(x * y), y, all(1));
    vreal series =
        BY_WIDTH(all(0.5), fused(fused(fused(all(35.0 / 128), d, all(5.0 / 16)), d, all(3.0 / 8)),
                                 d, all(0.5)));
    return if_less(d, all(1), fused(y * d, series, y), y);
}

#endif
