/* Vectors in C alone, with the functions of vector/types.h that the passes over rows need. Those
 * for the block formats are in block_simd.h. */
#ifndef DTCHECK_CPU_SIMD_H
#define DTCHECK_CPU_SIMD_H

#pragma GCC diagnostic ignored "-Wunused-function"

#define VECTOR_BYTES 16
#define VECTOR_IS_PLAIN
#include "vector/types.h"

INLINE vf32 max_f32(vf32 a, vf32 b) {
    return (vf32)choose(a > b, (vu32)a, (vu32)b);
}

INLINE vf64 max_f64(vf64 a, vf64 b) {
    return (vf64)choose((vi32)(a > b), (vu32)a, (vu32)b);
}

#endif
