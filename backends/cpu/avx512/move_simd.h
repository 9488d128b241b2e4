/* The functions of moves/segments.h in AVX-512. */
#ifndef DTCHECK_CPU_MOVE_SIMD_H
#define DTCHECK_CPU_MOVE_SIMD_H

#define NARROWER avx2

INLINE vu8 zip(vu8 a, vu8 b, int size, bool second) {
#define ZIP(bits)                                                                                  \
    (second ? _mm512_unpackhi_epi##bits((__m512i)a, (__m512i)b)                                    \
            : _mm512_unpacklo_epi##bits((__m512i)a, (__m512i)b))
    return (vu8)(size == 1 ? ZIP(8) : size == 2 ? ZIP(16) : size == 4 ? ZIP(32) : ZIP(64));
#undef ZIP
}

/* Each round takes the even segments of two vectors, and the odd ones. */
INLINE void transpose_segments(vu8 square[SEGMENTS]) {
    UNROLLED(round, 2) {
        const __m512i in[] = {(__m512i)square[0], (__m512i)square[1], (__m512i)square[2],
                              (__m512i)square[3]};
        UNROLLED(i, 2) {
            square[i] = (vu8)_mm512_shuffle_i32x4(in[2 * i], in[2 * i + 1], 0x88);
            square[2 + i] = (vu8)_mm512_shuffle_i32x4(in[2 * i], in[2 * i + 1], 0xdd);
        }
    }
}

INLINE vu8 load_segments(const char *from, int64_t pitch) {
    __m512i vector = _mm512_castsi128_si512(_mm_loadu_si128((const __m128i_u *)from));
    vector = _mm512_inserti32x4(vector, _mm_loadu_si128((const __m128i_u *)(from + pitch)), 1);
    vector = _mm512_inserti32x4(vector, _mm_loadu_si128((const __m128i_u *)(from + 2 * pitch)), 2);
    vector = _mm512_inserti32x4(vector, _mm_loadu_si128((const __m128i_u *)(from + 3 * pitch)), 3);
    return (vu8)vector;
}

INLINE void store_segments(char *to, int64_t pitch, vu8 vector) {
    _mm_storeu_si128((__m128i_u *)to, _mm512_castsi512_si128((__m512i)vector));
    _mm_storeu_si128((__m128i_u *)(to + pitch), _mm512_extracti32x4_epi32((__m512i)vector, 1));
    _mm_storeu_si128((__m128i_u *)(to + 2 * pitch), _mm512_extracti32x4_epi32((__m512i)vector, 2));
    _mm_storeu_si128((__m128i_u *)(to + 3 * pitch), _mm512_extracti32x4_epi32((__m512i)vector, 3));
}

INLINE vu8 shuffle_bytes(vu8 vector, segment places) {
    return (vu8)_mm512_shuffle_epi8((__m512i)vector, _mm512_broadcast_i32x4((__m128i)places));
}

#endif
