/* Loads and stores of the first bytes of a vector: whole elements of `size`, from one to all. They
 * touch no other memory, and a load gives zeros for the rest. */
#ifndef DTCHECK_CPU_VECTOR_PARTIAL_H
#define DTCHECK_CPU_VECTOR_PARTIAL_H

#include "simd.h"

#if VECTOR_BYTES == 64

INLINE __mmask32 first_lanes(int64_t count) {
    return (__mmask32)(((u64)1 << count) - 1);
}

INLINE vu8 load_first_bytes(const void *from, int64_t bytes, int size) {
    return (vu8)(size == 2 ? _mm512_maskz_loadu_epi16(first_lanes(bytes >> 1), from)
                           : _mm512_maskz_loadu_epi32((__mmask16)first_lanes(bytes >> 2), from));
}

INLINE void store_first_bytes(void *to, vu8 vector, int64_t bytes, int size) {
    if (size == 2) {
        _mm512_mask_storeu_epi16(to, first_lanes(bytes >> 1), (__m512i)vector);
    } else {
        _mm512_mask_storeu_epi32(to, (__mmask16)first_lanes(bytes >> 2), (__m512i)vector);
    }
}

#elif VECTOR_BYTES == 32

INLINE vu8 load_first_bytes(const void *from, int64_t bytes, int size) {
    const vi32 ends = {4, 8, 12, 16, 20, 24, 28, 32};
    vu32 words = (vu32)_mm256_maskload_ps(from, (__m256i)(ends <= (i32)bytes));
    if (size == 2 && (bytes & 2)) {
        words |= (vu32)(ends == (i32)bytes + 2) & ((const u16 *)from)[bytes / 2 - 1];
    }
    return (vu8)words;
}

/* A masked store takes tens of cycles on AMD's processors. */
INLINE void store_first_bytes(void *start, vu8 vector, int64_t bytes, int size) {
    char *to = start;
    if (bytes == VECTOR_BYTES) {
        store_vector(to, vector);
        return;
    }
    __m128i rest = _mm256_castsi256_si128((__m256i)vector);
    if (bytes & 16) {
        _mm_storeu_si128((__m128i *)to, rest);
        rest = _mm256_extracti128_si256((__m256i)vector, 1);
    }
    if (bytes & 8) {
        memcpy(to + (bytes & 16), &rest, 8);
        rest = _mm_unpackhi_epi64(rest, rest);
    }
    if (bytes & 4) {
        memcpy(to + (bytes & 24), &rest, 4);
        rest = _mm_srli_epi64(rest, 32);
    }
    if (size == 2 && (bytes & 2)) {
        memcpy(to + (bytes & 28), &rest, 2);
    }
}

#else

INLINE vu8 load_first_bytes(const void *from, int64_t bytes, int size) {
    (void)size;
    vu8 vector = {0};
    if (bytes == VECTOR_BYTES) {
        return load_vector(from);
    }
    memcpy(&vector, from, bytes);
    return vector;
}

INLINE void store_first_bytes(void *to, vu8 vector, int64_t bytes, int size) {
    (void)size;
    if (bytes == VECTOR_BYTES) {
        store_vector(to, vector);
    } else {
        memcpy(to, &vector, bytes);
    }
}

#endif

#endif
