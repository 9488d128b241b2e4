/* The functions of blocks/lanes.h in AVX2. */
#ifndef DTCHECK_CPU_BLOCK_SIMD_H
#define DTCHECK_CPU_BLOCK_SIMD_H

INLINE vf32 look_up(sixteen table, vu32 index) {
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(table.part[0], (__m256i)index),
                            _mm256_permutevar8x32_ps(table.part[1], (__m256i)index),
                            (vf32)(index << 28));
}

INLINE vf32 splat_half(u16 half) {
    return _mm256_cvtph_ps(_mm_set1_epi16((i16)half));
}

INLINE vf32 greater(vf32 a, vf32 b) {
    return _mm256_max_ps(a, b);
}

INLINE vf32 lesser(vf32 a, vf32 b) {
    return _mm256_min_ps(a, b);
}

#endif
