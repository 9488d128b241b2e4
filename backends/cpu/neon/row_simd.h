/* The functions of vector/row_vectors.h in NEON: those in plain C, and one more. */
#ifndef DTCHECK_CPU_ROW_SIMD_H
#define DTCHECK_CPU_ROW_SIMD_H

#include "baseline/row_simd.h"

INLINE vu8 as_halves(vf32 x) {
    const float16x4_t halves = vcvt_f16_f32((float32x4_t)x);
    return (vu8)vcombine_f16(halves, halves);
}

#endif
