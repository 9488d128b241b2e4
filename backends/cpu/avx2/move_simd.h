/* The functions of moves/segments.h in AVX2. */
#ifndef DTCHECK_CPU_MOVE_SIMD_H
#define DTCHECK_CPU_MOVE_SIMD_H

#define NARROWER baseline

INLINE vu8 zip(vu8 a, vu8 b, int size, bool second) {
#define ZIP(bits)                                                                                  \
    (second ? _mm256_unpackhi_epi##bits((__m256i)a, (__m256i)b)                                    \
            : _mm256_unpacklo_epi##bits((__m256i)a, (__m256i)b))
    return (vu8)(size == 1 ? ZIP(8) : size == 2 ? ZIP(16) : size == 4 ? ZIP(32) : ZIP(64));
#undef ZIP
}

INLINE void transpose_segments(vu8 square[SEGMENTS]) {
    const __m256i a = (__m256i)square[0], b = (__m256i)square[1];
    square[0] = (vu8)_mm256_inserti128_si256(a, _mm256_castsi256_si128(b), 1);
    square[1] = (vu8)_mm256_permute2x128_si256(a, b, 0x31);
}

INLINE vu8 load_segments(const char *from, int64_t pitch) {
    return (vu8)_mm256_loadu2_m128i((const __m128i_u *)(from + pitch), (const __m128i_u *)from);
}

INLINE void store_segments(char *to, int64_t pitch, vu8 vector) {
    _mm256_storeu2_m128i((__m128i_u *)(to + pitch), (__m128i_u *)to, (__m256i)vector);
}

INLINE vu8 shuffle_bytes(vu8 vector, segment places) {
    return (vu8)_mm256_shuffle_epi8((__m256i)vector, _mm256_broadcastsi128_si256((__m128i)places));
}

#endif
