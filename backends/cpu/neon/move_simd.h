/* The functions of moves/segments.h in NEON, whose vector is one segment. */
#ifndef DTCHECK_CPU_NEON_MOVE_SIMD_H
#define DTCHECK_CPU_NEON_MOVE_SIMD_H

#include "baseline/move_simd.h"

INLINE void store_segments(char *to, int64_t pitch, vu8 vector) {
    (void)pitch;
    store_vector(to, vector);
}

INLINE vu8 shuffle_bytes(vu8 vector, segment places) {
    return (vu8)vqtbl1q_u8((uint8x16_t)vector, (uint8x16_t)places);
}

#endif
