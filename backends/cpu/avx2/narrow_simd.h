/* The functions of vector/narrow_lanes.h in AVX2. */
#ifndef DTCHECK_CPU_NARROW_SIMD_H
#define DTCHECK_CPU_NARROW_SIMD_H

#define DEFINE_LANE_FUNCTION(name, type, x86, neon, neon_type)                                     \
    INLINE type name(type a, type b) {                                                             \
        return (type)_mm256_##x86((__m256i)a, (__m256i)b);                                         \
    }
NARROW_LANE_FUNCTIONS(DEFINE_LANE_FUNCTION)

INLINE vu8 by_nibble(vu8 table, vu8 index) {
    return (vu8)_mm256_shuffle_epi8((__m256i)table, (__m256i)index);
}

INLINE vf64 as_doubles(vf32 values, int half) {
    return _mm256_cvtps_pd(half ? _mm256_extractf128_ps(values, 1)
                                : _mm256_castps256_ps128(values));
}

INLINE vu16 joined_halves(vu32 low, vu32 high) {
    return (vu16)_mm256_blend_epi16((__m256i)low, (__m256i)high, 0xaa);
}

INLINE void split_halves(vu32 first, vu32 second, vu16 *low, vu16 *high) {
    const vu8 lows_first = {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15,
                            0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15};
    __m256i a = (__m256i)by_nibble((vu8)first, lows_first);
    __m256i b = (__m256i)by_nibble((vu8)second, lows_first);
    *low = (vu16)_mm256_unpacklo_epi64(a, b);
    *high = (vu16)_mm256_unpackhi_epi64(a, b);
}

INLINE vu16 pack_u16(vi32 first, vi32 second) {
    return (vu16)_mm256_packus_epi32((__m256i)first, (__m256i)second);
}

INLINE vu8 even_elements(vu8 first, vu8 second, int size) {
    return two_in_order(size == 4 ? (vu8)_mm256_shuffle_ps((vf32)first, (vf32)second, 0x88)
                                  : (vu8)_mm256_unpacklo_pd((vf64)first, (vf64)second));
}

INLINE vu8 spaced_elements(vu8 elements, int half, int size) {
    __m256i dealt = (__m256i)two_in_order(elements), zero = {0};
    if (size == 4) {
        return (vu8)(half ? _mm256_unpackhi_epi32(dealt, zero)
                          : _mm256_unpacklo_epi32(dealt, zero));
    }
    return (vu8)(half ? _mm256_unpackhi_epi64(dealt, zero) : _mm256_unpacklo_epi64(dealt, zero));
}

INLINE vi32 floats_to_i32(vf32 values) {
    return (vi32)_mm256_cvttps_epi32(values);
}

INLINE vi32 doubles_to_i32(vf64 first, vf64 second) {
    return (vi32)_mm256_set_m128i(_mm256_cvttpd_epi32(second), _mm256_cvttpd_epi32(first));
}

/* From 2^31 the signed conversion gives the leading one, and the mantissa is the rest. */
INLINE vu32 floats_to_u32(vf32 values) {
    vi32 words = floats_to_i32(values);
    return (vu32)words | ((vu32)values << 8 & (vu32)(words >> 31));
}

/* At 2^52 an ulp is 1, so a whole number added to that is in the low bits. */
INLINE vu32 doubles_to_u32(vf64 first, vf64 second) {
    return (vu32)even_elements((vu8)(_mm256_round_pd(first, _MM_FROUND_TO_ZERO) + 0x1p52),
                               (vu8)(_mm256_round_pd(second, _MM_FROUND_TO_ZERO) + 0x1p52), 4);
}

/* The significand is put on top, and shifted down by the exponent; by 64 or more, that gives 0. */
INLINE vu64 doubles_to_wide(vf64 values, bool is_signed) {
    vu64 bits = (vu64)values, places = 1023 + 63 - (bits << 1 >> 53);
    vu64 size = (vu64)_mm256_srlv_epi64((__m256i)(bits << 11 | 1ull << 63), (__m256i)places);
    return is_signed ? (vu64)_mm256_blendv_pd((vf64)size, (vf64)-size, values) : size;
}

INLINE vu64 modest_doubles_to_wide(vf64 values) {
    return (vu64)(_mm256_round_pd(values, _MM_FROUND_TO_ZERO) + 0x1.8p52) - f64_bits(0x1.8p52);
}

INLINE vf32 root_f32(vf32 values) {
    return _mm256_sqrt_ps(values);
}

INLINE vf32 whole_f32(vf32 values, dt_op op) {
    return op == DT_OP_FLOOR   ? _mm256_round_ps(values, _MM_FROUND_TO_NEG_INF)
           : op == DT_OP_CEIL  ? _mm256_round_ps(values, _MM_FROUND_TO_POS_INF)
           : op == DT_OP_TRUNC ? _mm256_round_ps(values, _MM_FROUND_TO_ZERO)
                               : _mm256_round_ps(values, _MM_FROUND_TO_NEAREST_INT);
}

INLINE vi8 signed_as_i8(vi8 values, vi8 signs) {
    return (vi8)_mm256_sign_epi8((__m256i)values, (__m256i)signs);
}

INLINE vi16 signed_as_i16(vi16 values, vi16 signs) {
    return (vi16)_mm256_sign_epi16((__m256i)values, (__m256i)signs);
}

#endif
