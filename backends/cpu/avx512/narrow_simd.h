/* The functions of vector/narrow_lanes.h in AVX-512. */
#ifndef DTCHECK_CPU_NARROW_SIMD_H
#define DTCHECK_CPU_NARROW_SIMD_H

#define DEFINE_LANE_FUNCTION(name, type, x86, neon, neon_type)                                     \
    INLINE type name(type a, type b) {                                                             \
        return (type)_mm512_##x86((__m512i)a, (__m512i)b);                                         \
    }
NARROW_LANE_FUNCTIONS(DEFINE_LANE_FUNCTION)

INLINE vu8 by_nibble(vu8 table, vu8 index) {
    return (vu8)_mm512_shuffle_epi8((__m512i)table, (__m512i)index);
}

INLINE __m512i side_by_side(__m256i first, __m256i second) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(first), second, 1);
}

INLINE vf64 as_doubles(vf32 values, int half) {
    return _mm512_cvtps_pd(half ? _mm512_extractf32x8_ps(values, 1)
                                : _mm512_castps512_ps256(values));
}

INLINE vu16 joined_halves(vu32 low, vu32 high) {
    return (vu16)_mm512_mask_mov_epi16((__m512i)low, 0xaaaaaaaa, (__m512i)high);
}

INLINE void split_halves(vu32 first, vu32 second, vu16 *low, vu16 *high) {
    const __m512i lows_first = _mm512_set4_epi32(0x0f0e0b0a, 0x07060302, 0x0d0c0908, 0x05040100);
    __m512i a = _mm512_shuffle_epi8((__m512i)first, lows_first);
    __m512i b = _mm512_shuffle_epi8((__m512i)second, lows_first);
    *low = (vu16)_mm512_unpacklo_epi64(a, b);
    *high = (vu16)_mm512_unpackhi_epi64(a, b);
}

INLINE vu16 pack_u16(vi32 first, vi32 second) {
    return (vu16)_mm512_packus_epi32((__m512i)first, (__m512i)second);
}

INLINE vu8 even_elements(vu8 first, vu8 second, int size) {
    const vu32 words = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    const vu64 pairs = {0, 2, 4, 6, 8, 10, 12, 14};
    __m512i a = (__m512i)first, b = (__m512i)second;
    return (vu8)(size == 4 ? _mm512_permutex2var_epi32(a, (__m512i)words, b)
                           : _mm512_permutex2var_epi64(a, (__m512i)pairs, b));
}

INLINE vu8 spaced_elements(vu8 elements, int half, int size) {
    const vu32 words = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7};
    const vu64 pairs = {0, 0, 1, 1, 2, 2, 3, 3};
    __m512i all = (__m512i)elements;
    return (vu8)(size == 4
                     ? _mm512_maskz_permutexvar_epi32(0x5555, (__m512i)(words + 8 * half), all)
                     : _mm512_maskz_permutexvar_epi64(0x55, (__m512i)(pairs + 4 * half), all));
}

INLINE vi32 floats_to_i32(vf32 values) {
    return (vi32)_mm512_cvttps_epi32(values);
}

INLINE vi32 doubles_to_i32(vf64 first, vf64 second) {
    return (vi32)side_by_side(_mm512_cvttpd_epi32(first), _mm512_cvttpd_epi32(second));
}

INLINE vu32 floats_to_u32(vf32 values) {
    return (vu32)_mm512_cvttps_epu32(values);
}

INLINE vu32 doubles_to_u32(vf64 first, vf64 second) {
    return (vu32)side_by_side(_mm512_cvttpd_epu32(first), _mm512_cvttpd_epu32(second));
}

INLINE vu64 doubles_to_wide(vf64 values, bool is_signed) {
    return (vu64)(is_signed ? _mm512_cvttpd_epi64(values) : _mm512_cvttpd_epu64(values));
}

INLINE vu64 modest_doubles_to_wide(vf64 values) {
    return doubles_to_wide(values, true);
}

INLINE vf32 root_f32(vf32 values) {
    return _mm512_sqrt_ps(values);
}

INLINE vf32 whole_f32(vf32 values, dt_op op) {
    return op == DT_OP_FLOOR   ? _mm512_roundscale_ps(values, _MM_FROUND_TO_NEG_INF)
           : op == DT_OP_CEIL  ? _mm512_roundscale_ps(values, _MM_FROUND_TO_POS_INF)
           : op == DT_OP_TRUNC ? _mm512_roundscale_ps(values, _MM_FROUND_TO_ZERO)
                               : _mm512_roundscale_ps(values, _MM_FROUND_TO_NEAREST_INT);
}

INLINE vi8 signed_as_i8(vi8 values, vi8 signs) {
    return (vi8)_mm512_mask_sub_epi8((__m512i)values, _mm512_movepi8_mask((__m512i)signs),
                                     (__m512i){0}, (__m512i)values);
}

INLINE vi16 signed_as_i16(vi16 values, vi16 signs) {
    return (vi16)_mm512_mask_sub_epi16((__m512i)values, _mm512_movepi16_mask((__m512i)signs),
                                       (__m512i){0}, (__m512i)values);
}

#endif
