/* The functions of blocks/lanes.h in AVX-512. */
#ifndef DTCHECK_CPU_BLOCK_SIMD_H
#define DTCHECK_CPU_BLOCK_SIMD_H

INLINE vf32 look_up(sixteen table, vu32 index) {
    return _mm512_permutexvar_ps((__m512i)index, table.part[0]);
}

INLINE vf32 splat_half(u16 half) {
    return _mm512_cvtph_ps(_mm256_set1_epi16((i16)half));
}

INLINE vf32 greater(vf32 a, vf32 b) {
    return _mm512_max_ps(a, b);
}

INLINE vf32 lesser(vf32 a, vf32 b) {
    return _mm512_min_ps(a, b);
}

#endif
